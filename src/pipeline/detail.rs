//! What is made only for a failure that is shown or looked up.

use super::summary::{output, statement_in, timeline};
use super::{Case, Evidence};
use crate::formats::{Finding, Rerun, StepRun};
use crate::investigate::causes::Test;
use crate::investigate::observe::{Observed, tables};
use crate::investigate::{clues, objects};
use crate::model::{Clue, Detail, Failure, Masked, Occurrence};
use crate::sources::Site;

const OUTPUT_BYTES: usize = 12 << 10;

pub fn of(failure: &Failure, case: &Case) -> Detail {
    let timeline = timeline(&case.merged);
    Detail {
        steps: timeline.steps(),
        output: Masked::new(timeline.until_failure).edited(last_lines),
        objects: objects(failure, case),
        occurrences: occurrences(failure, case),
    }
}

pub fn occurrences(failure: &Failure, case: &Case) -> Vec<Occurrence> {
    let occurrence = |finding: &Finding| {
        let is_best = finding.message == case.merged.best().message;
        let message = if is_best { failure.message.clone() } else { Masked::new(&finding.message) };
        Occurrence { source: Masked::new(&finding.source), line: finding.line, message }
    };
    places(case).map(occurrence).collect()
}

/// The findings that are worth going to. An entry in a closing list is not, unless it is all that there is.
pub fn places(case: &Case) -> impl Iterator<Item = &Finding> {
    let has_text = !case.merged.best().message.is_empty();
    case.merged
        .findings
        .iter()
        .filter(move |finding| !finding.source.is_empty() && (!has_text || !finding.message.is_empty()))
}

/// Its namespace comes first.
pub fn objects(failure: &Failure, case: &Case) -> Vec<Masked> {
    let timeline = timeline(&case.merged);
    let (lead, namespaces) = (Masked::new(timeline.lead), objects::namespaces_in(timeline.attempt));
    objects::named_in(&failure.message, &lead, namespaces).iter().map(Masked::new).collect()
}

/// What the search for its cause needs. The rows of its output stand at its own line, until theirs are looked up.
pub fn test(failure: &Failure, evidence: &Evidence) -> Test {
    let case = evidence.of(failure);
    let output = output(&case.merged);
    let owner = case.merged.findings.iter().find(|finding| finding.output == output).unwrap_or(case.merged.best());
    let mut printed = Observed::default();
    (printed.source, printed.sightings) = (Masked::new(&owner.source), tables::unhealthy_rows(output, owner.line));
    let stated = statement_in(output).and_then(|statement| statement.trim_start().lines().next()).unwrap_or_default();
    let is_own_step =
        |step: &&StepRun| step.has_failed && case.merged.findings.iter().any(|finding| finding.name == step.name);
    Test {
        names: objects(failure, case).iter().map(Masked::to_string).collect(),
        message: Masked::new(format!("{stated}\n{}", failure.message)),
        window: window(failure, case, evidence.near),
        step: evidence.steps.iter().find(is_own_step).map(|step| (step.from, step.to)),
        output: printed,
    }
}

/// When it began and when it failed.
fn window(failure: &Failure, case: &Case, near: i64) -> Option<(i64, i64)> {
    let (start, end) = timeline(&case.merged).times(near).filter(|_| !failure.guess)?;
    let took = failure.seconds.map(|seconds| (seconds.min(1e7) * 1000.0) as i64);
    match took {
        // The times in a monitor's output are those of what it saw, and not its own.
        Some(took) if failure.seconds == Some(0.0) || end - start > took + 1000 => None,
        Some(took) if start == end => Some((start, start + took)),
        _ => (start < end).then_some((start, end)),
    }
}

/// For a guess, the lines that came next.
pub fn runners_up(case: &Case) -> Vec<Clue> {
    let best = case.merged.best();
    best.runners_up.iter().map(|(line, text)| clues::new(&Masked::new(&best.source), *line, text, 1)).collect()
}

pub fn rerun(failure: &Failure, case: &Case, site: &Site) -> Option<String> {
    let suite = failure.suite.as_deref();
    let naming = case.merged.findings.iter().find(|finding| finding.suite.is_some());
    let folder = match naming {
        Some(finding) if finding.is_suite_folder => suite,
        _ => suite.and_then(|suite| site.suite(suite)).map(|(_, folder)| folder),
    };
    let rerun = Rerun { kind: failure.kind, name: &failure.name, message: &failure.message, suite, folder };
    (case.merged.runner().rerun)(&rerun).or_else(|| case.merged.best().checker?.rerun.map(str::to_owned))
}

fn last_lines(text: &str) -> String {
    if text.len() <= OUTPUT_BYTES {
        return text.trim_end().to_owned();
    }
    let tail = &text[text.ceil_char_boundary(text.len() - OUTPUT_BYTES)..];
    let whole_lines = tail.split_once('\n').map_or(tail, |(_, rest)| rest);
    format!("[… earlier output is in the log …]\n{}", whole_lines.trim_end())
}
