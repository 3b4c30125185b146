//! From the sightings of one failure to its entry in the report: explained and masked.

use crate::explain::secrets::safe;
use crate::explain::steps::Timeline;
use crate::explain::{Direction, Symptom, place};
use crate::formats::first_of_attempts;
use crate::formats::reconcile::Sightings;
use crate::investigate::{dumps, objects};
use crate::report::{Failure, Kind, Location, Occurrence, Status};
use crate::text::{sounds_bad, squeeze};

const OUTPUT_BYTES: usize = 12 << 10;
/// Longer than any credential, so that masking sees the whole of one that the cut would halve.
const MASKING_MARGIN: usize = 8 << 10;

/// Of all sightings, the output that tells most.
fn output<'a>(sightings: &Sightings<'a>) -> &'a str {
    let outputs = sightings.all.iter().map(|finding| finding.output.as_str());
    // JUnit's copy of a Ginkgo timeline is cluttered with every node's entry and exit.
    outputs.filter(|output| !output.is_empty()).min_by_key(|output| output.contains("> Enter [")).unwrap_or_default()
}

/// A retry often trips over what the first attempt left behind. If that failed elsewhere, it tells more.
fn telling_first_attempt(sightings: &Sightings) -> Option<String> {
    let first = first_of_attempts(output(sightings)).filter(|_| sightings.status == Status::Failed)?;
    (place::of(&first, None) != place::of(&sightings.best().message, None)).then_some(first)
}

fn timeline<'a>(sightings: &Sightings<'a>) -> Timeline<'a> {
    Timeline::of(output(sightings), sightings.status == Status::Flaky || telling_first_attempt(sightings).is_some())
}

pub fn explained(sightings: &Sightings) -> (Failure, Symptom) {
    let best = sightings.best();
    let first_attempt = telling_first_attempt(sightings);
    let mut message = safe(first_attempt.as_ref().unwrap_or(&best.message));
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
    let timeline = timeline(sightings);
    let mut steps = timeline.steps();
    steps.iter_mut().for_each(|step| step.text = safe(&step.text));
    let stated_place = || sightings.all.iter().find_map(|finding| finding.location.clone());
    let location = place::of(&message, symptom.place.clone()).or_else(stated_place);
    if first_attempt.is_some() {
        message += &format!("\n\nThe last attempt failed with:\n{}", safe(&best.message));
    }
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
pub fn trace(failure: &mut Failure, sightings: &Sightings, near: i64) -> Option<(i64, i64)> {
    let output = output(sightings);
    let timeline = timeline(sightings);
    failure.objects = objects::named_in(&failure.message, timeline.lead);
    failure.objects.retain(|name| safe(name) == *name);
    let owner = sightings.all.iter().find(|finding| finding.output == output).unwrap_or(&sightings.all[0]);
    failure.clues = dumps::unhealthy_rows(output, &owner.source, owner.line);
    timeline.times(near)
}
