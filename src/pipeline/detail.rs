//! What is made only for a failure that is shown or looked up.

use super::Case;
use super::summary::{output, timeline};
use crate::formats::{Finding, Rerun};
use crate::investigate::{clues, dumps, objects};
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
    case.merged.findings.iter().filter(move |finding| !has_text || !finding.message.is_empty())
}

pub fn objects(failure: &Failure, case: &Case) -> Vec<Masked> {
    let lead = Masked::new(timeline(&case.merged).lead);
    objects::named_in(&failure.message, &lead).iter().map(Masked::new).collect()
}

/// When it began and when it failed.
pub fn window(case: &Case, near: i64) -> Option<(i64, i64)> {
    timeline(&case.merged).times(near)
}

/// They stand at the failure's own line, until theirs are looked up.
pub fn clues_in_output(case: &Case) -> Vec<Clue> {
    let best = case.merged.best();
    if best.is_guess() {
        let source = Masked::new(&best.source);
        return best.runners_up.iter().map(|(line, text)| clues::new(&source, *line, text, 1)).collect();
    }
    let output = output(&case.merged);
    let owner = case.merged.findings.iter().find(|finding| finding.output == output).unwrap_or(case.merged.best());
    dumps::unhealthy_rows(output, &Masked::new(&owner.source), owner.line)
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
