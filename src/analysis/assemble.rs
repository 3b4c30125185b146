//! From findings to a report: explained, masked, grouped and in order.

use super::explained::{explained, trace};
use super::reading::Reading;
use super::verdict;
use crate::explain::secrets::safe;
use crate::explain::{Symptom, groups};
use crate::formats::reconcile::reconcile;
use crate::formats::{Mention, prow_json};
use crate::order::Order;
use crate::report::{Build, Change, Outcome, Report, VERSION};
use crate::scan::time;

/// Clues are looked for on behalf of this many failures.
pub const TRACED_FAILURES: usize = 200;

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
    if records.are_of_several_builds() {
        report.warnings.push(
            "These files are of several builds, and their results are mixed. Open one build's folder.".to_owned(),
        );
    }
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
        job_folder: path.job_folder.as_deref().map(safe),
        id: own.id.or(path.id).as_deref().map(safe),
        url: own.url.or(path.url).as_deref().map(safe),
        repo: own.repo.or(path.repo).filter(|repo| crate::related::repo::is_valid(repo)),
        module: own.module.as_deref().map(safe),
        pull: own.pull.or(path.pull),
        testgrid: own.testgrid.map(|(dashboard, tab)| (safe(&dashboard), safe(&tab))),
        ..own
    })
}
