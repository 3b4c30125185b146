//! From findings to a report: explained, masked, grouped and in order.

use super::reading::Reading;
use super::verdict;
use crate::explain::secrets::safe;
use crate::explain::steps::Timeline;
use crate::explain::{Direction, Symptom, groups, place};
use crate::formats::reconcile::{Sightings, reconcile};
use crate::formats::{Mention, prow_json};
use crate::investigate::{dumps, objects};
use crate::order::Order;
use crate::report::{Build, Change, Failure, Kind, Location, Occurrence, Outcome, Report, Status, VERSION};
use crate::scan::time;
use crate::text::{sounds_bad, squeeze};

/// Clues are looked for on behalf of this many failures.
pub const TRACED_FAILURES: usize = 200;
const OUTPUT_BYTES: usize = 12 << 10;
/// Longer than any credential, so that masking sees the whole of one that the cut would halve.
const MASKING_MARGIN: usize = 8 << 10;

/// What look-ups need to know, beyond the report.
#[derive(Default)]
pub struct Facts {
    /// One for each of the report's failures.
    pub failures: Vec<FailureFacts>,
    pub suite_mentions: Vec<Mention>,
    /// A time within months of the build's.
    pub near: i64,
}

pub struct FailureFacts {
    /// From the name before it was masked, as those of the tests that passed are.
    pub test_id: u64,
    pub symptom: Symptom,
    pub mentions: Vec<Mention>,
    /// When it began and when it failed.
    pub window: Option<(i64, i64)>,
    /// The JUnit files that report it.
    pub reports: Vec<String>,
}

/// `from_path` is what the build's address says of it.
pub fn assemble(reading: &Reading, from_path: Option<&Build>, now: i64) -> (Report, Facts) {
    let (found, records) = (&reading.found, &reading.records);
    let build = build_facts(reading, from_path);
    let near = build.as_ref().and_then(|build| time::rfc3339(build.started.as_deref()?)).unwrap_or(now);
    let job_faults = records.findings();
    let stated = if records.are_of_one_build() { records.outcome() } else { Outcome::Unknown };
    let result = match stated {
        Outcome::Unknown if !job_faults.is_empty() => Outcome::Failed,
        Outcome::Unknown if found.failures.iter().any(|finding| finding.name == prow_json::ABORTED) => Outcome::Aborted,
        Outcome::Unknown => found.outcome,
        stated => stated,
    };
    let reconciled = reconcile(found, &job_faults, result);
    let (mut failures, symptoms): (Vec<_>, Vec<_>) = reconciled.failures.iter().map(explained).unzip();
    let groups = groups::assign(&mut failures, &symptoms);
    let mut entries: Vec<_> = failures.into_iter().zip(symptoms).zip(&reconciled.failures).collect();
    entries.order_by(|((failure, _), _)| (failure.group, failure.status));

    let mut facts = Facts { suite_mentions: found.suite_mentions.clone(), near, ..Facts::default() };
    let mut failures = Vec::with_capacity(entries.len());
    for ((mut failure, symptom), sightings) in entries {
        let in_junit = sightings.all.iter().filter(|finding| finding.from_junit);
        facts.failures.push(FailureFacts {
            test_id: sightings.test_id(),
            symptom,
            mentions: sightings.all.iter().flat_map(|finding| finding.mentions.clone()).collect(),
            window: if failures.len() < TRACED_FAILURES { trace(&mut failure, sightings, near) } else { None },
            reports: in_junit.map(|finding| finding.source.clone()).collect(),
        });
        failures.push(failure);
    }
    let mut report = Report {
        version: VERSION,
        result,
        build,
        tests: if found.junit_tests > 0 { found.junit_tests } else { found.console_tests },
        failures,
        groups,
        folded: reconciled.folded.iter().map(|name| safe(name)).collect(),
        changes: found.changes.iter().map(safe_change).collect(),
        warnings: reading.warnings().iter().map(|warning| safe(warning)).collect(),
        ..Report::default()
    };
    report.warnings.extend(verdict::next_step(&report));
    report.verdict = verdict::line(&report, reading.issues.len());
    (report, facts)
}

pub fn safe_change(change: &Change) -> Change {
    Change { title: safe(&change.title), reverts: change.reverts.as_deref().map(safe), ..change.clone() }
}

fn build_facts(reading: &Reading, from_path: Option<&Build>) -> Option<Build> {
    let recorded = reading.records.are_of_one_build().then(|| reading.records.build());
    let (own, path) = (recorded.or(from_path.cloned())?, from_path.cloned().unwrap_or_default());
    Some(Build {
        job: own.job.or(path.job).as_deref().map(safe),
        id: own.id.or(path.id).as_deref().map(safe),
        url: own.url.or(path.url).as_deref().map(safe),
        repo: own.repo.or(path.repo).filter(|repo| crate::related::repo::is_valid(repo)),
        module: own.module.as_deref().map(safe),
        pull: own.pull.or(path.pull),
        testgrid: own.testgrid.map(|(dashboard, tab)| (safe(&dashboard), safe(&tab))),
        ..own
    })
}

/// Of all sightings, the output that tells most.
fn output<'a>(sightings: &Sightings<'a>) -> &'a str {
    let outputs = sightings.all.iter().map(|finding| finding.output.as_str());
    // JUnit's copy of a Ginkgo timeline is cluttered with every node's entry and exit.
    outputs.filter(|output| !output.is_empty()).min_by_key(|output| output.contains("> Enter [")).unwrap_or_default()
}

fn explained(sightings: &Sightings) -> (Failure, Symptom) {
    let best = sightings.best();
    let message = safe(&best.message);
    let direction = if best.kind == Kind::Test { Direction::FromStart } else { Direction::FromEnd };
    let mut symptom = best
        .headline
        .as_deref()
        .map_or_else(|| Symptom::of(&message, direction), |headline| Symptom::stated(&safe(headline)));
    if symptom.is_exit_status() && !output(sightings).is_empty() {
        let printed = Symptom::of(&safe(output(sightings)), Direction::FromEnd);
        symptom = if sounds_bad(&printed.headline) { printed } else { symptom };
    }
    if symptom.headline.is_empty() {
        let retried = if sightings.status == Status::Flaky { " It passed on a retry." } else { "" };
        symptom.headline = format!("The input does not say why it failed.{retried}");
        symptom.text.clone_from(&symptom.headline);
    }
    let timeline = Timeline::of(output(sightings), sightings.status == Status::Flaky);
    let mut steps = timeline.steps();
    steps.iter_mut().for_each(|step| step.text = safe(&step.text));
    let stated_place = || sightings.all.iter().find_map(|finding| finding.location.clone());
    let location = place::of(&message, symptom.place.clone()).or_else(stated_place);
    let has_text = sightings.all.iter().filter(|finding| !finding.message.is_empty() || best.message.is_empty());
    let occurrence = |finding: &&crate::formats::Finding| Occurrence {
        source: finding.source.clone(),
        line: finding.line,
        message: if finding.message == best.message { message.clone() } else { safe(&finding.message) },
    };
    let failure = Failure {
        id: format!("{:012x}", (sightings.test_id() ^ best.kind as u64) << 16 >> 16),
        kind: best.kind,
        status: sightings.status,
        runner: sightings
            .all
            .iter()
            .map(|finding| finding.runner)
            .find(|runner| *runner != Default::default())
            .unwrap_or_default(),
        headline: symptom.headline.clone(),
        location: location.map(|place| Location { file: safe(&place.file), ..place }),
        seconds: sightings.all.iter().find_map(|finding| finding.seconds),
        output: last_lines(&safe(&last_lines(timeline.until_failure, OUTPUT_BYTES + MASKING_MARGIN)), OUTPUT_BYTES),
        occurrences: has_text.map(occurrence).collect(),
        name: squeeze(&safe(&best.name)),
        suite: sightings.suite().map(safe),
        steps,
        message,
        ..Failure::default()
    };
    (failure, symptom)
}

fn last_lines(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.trim_end().to_owned();
    }
    let tail = &text[text.ceil_char_boundary(text.len() - bytes)..];
    format!("[… earlier output is in the log …]\n{}", tail.split_once('\n').map_or(tail, |(_, whole)| whole).trim_end())
}

/// Adds the failure's objects and the clues in its own output, and gives the time in which it ran.
fn trace(failure: &mut Failure, sightings: &Sightings, near: i64) -> Option<(i64, i64)> {
    let output = output(sightings);
    let timeline = Timeline::of(output, failure.status == Status::Flaky);
    failure.objects = objects::named_in(&failure.message, timeline.lead);
    failure.objects.retain(|name| safe(name) == *name);
    let owner = sightings.all.iter().find(|finding| finding.output == output).unwrap_or(&sightings.all[0]);
    failure.clues = dumps::unhealthy_rows(output, &owner.source, owner.line);
    timeline.times(near)
}
