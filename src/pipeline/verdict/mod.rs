//! The report in one line.

mod survey;
mod tests_failed;

pub use tests_failed::reason;

use crate::formats::Runner;
use crate::labels::{counted, file_name};
use crate::model::{Failure, Kind, Masked, Outcome, Purpose, Report, Status};
use crate::text::capitalised;

/// What the line needs beside the report.
#[derive(Clone, Default)]
pub struct Extras {
    /// How many were given in a file.
    pub issues: usize,
    pub was_abandoned: bool,
    pub now: i64,
}

pub fn line(report: &Report, extras: &Extras) -> Masked {
    if report.is_survey() {
        return Masked::new(survey::line(report, extras.now));
    }
    let subject = if report.build().is_some() { "The build" } else { "The run" };
    let mut parts = Vec::from_iter(ending(report, subject, extras));
    parts.extend(tests_failed::clauses(report));
    parts.extend(count(tests(report, Status::Unfinished), "test", "never finished"));
    parts.extend(of_kind(report, Kind::Build).next().map(unbuilt));
    parts.extend(count(of_kind(report, Kind::Step), "step", "failed"));
    if of_kind(report, Kind::Infra).next().is_none() {
        parts.extend(other_errors(report, subject, parts.is_empty()));
    }
    parts.extend(count(tests(report, Status::Flaky), "test", "passed on retry"));
    parts.extend(count(report.failures.iter().filter(|failure| !failure.blocking), "non-blocking test", "failed"));

    if parts.is_empty() {
        parts.push(without_failures(report, subject, extras));
    } else if report.result == Outcome::Passed && parts.len() == 1 && report.tests > 0 {
        parts[0] += &format!(": {} ran", counted(report.tests, "test"));
    }
    parts.extend(unread(report));
    // A component's name keeps its small letter.
    let line = parts.join("; ");
    Masked::new(if regex!(r"^(the|at|a) ").is_match(&line) { capitalised(&line) } else { line })
}

fn of_kind(report: &Report, kind: Kind) -> impl Iterator<Item = &Failure> {
    report.failures.iter().filter(move |failure| failure.blocking && failure.kind == kind)
}

fn tests(report: &Report, status: Status) -> impl Iterator<Item = &Failure> {
    of_kind(report, Kind::Test).filter(move |failure| failure.status == status)
}

fn count<'a>(failures: impl Iterator<Item = &'a Failure>, noun: &str, predicate: &str) -> Option<String> {
    let count = failures.count();
    (count > 0).then(|| format!("{} {predicate}", counted(count, noun)))
}

fn ending(report: &Report, subject: &str, extras: &Extras) -> Option<String> {
    match (report.result, of_kind(report, Kind::Infra).next()) {
        (Outcome::Passed, _) => Some(format!("{subject} passed")),
        (Outcome::Running, _) => Some(format!("{subject} is still running")),
        (_, Some(fault)) => Some(fault.name.to_string()),
        (Outcome::Aborted, _) => Some(format!("{subject} was aborted")),
        _ => extras.was_abandoned.then(|| format!("{subject} never reported its result")),
    }
}

/// Without a runner's word, the line may be a linter's.
fn unbuilt(fault: &Failure) -> String {
    let is_certain = *Runner::named(&fault.runner) != Runner::PLAIN;
    match (is_certain, fault.guess) {
        (true, _) => "the code did not build",
        (false, false) => "the code did not build, or failed a check",
        (false, true) => "the likeliest reason is an error of a compiler or linter",
    }
    .to_owned()
}

fn other_errors(report: &Report, subject: &str, is_first: bool) -> Option<String> {
    if of_kind(report, Kind::Log).any(|failure| failure.guess) {
        return Some(match report.result {
            Outcome::Failed => format!("{subject} failed, and this is the likeliest reason"),
            _ => "the log does not say how the run ended, and this is its likeliest error".to_owned(),
        });
    }
    let errors = of_kind(report, Kind::Log).count();
    // What was not read may name the test.
    let place = if report.is_whole() { " outside any test" } else { "" };
    match errors {
        0 => None,
        _ if is_first && report.result == Outcome::Failed => Some(format!("{subject} failed{place}")),
        _ => Some(format!("{}{place}", counted(errors, "error"))),
    }
}

fn without_failures(report: &Report, subject: &str, extras: &Extras) -> String {
    match report.result {
        Outcome::Failed if report.is_whole() => format!("{subject} failed, and left nothing that says why"),
        Outcome::Failed => format!("{subject} failed"),
        _ if !report.changes.is_empty() => counted(report.changes.len(), "change"),
        _ if extras.issues > 0 => format!("{}, and no log to match them to", counted(extras.issues, "issue")),
        _ if report.all_warnings().next().is_some() => "No failures found in what could be read".to_owned(),
        _ => "No failure was recognised, and the input does not say how the run ended".to_owned(),
    }
}

fn unread(report: &Report) -> Option<String> {
    let gaps: Vec<_> = report.gaps_in(Purpose::Failures).collect();
    let (first, others) = gaps.split_first()?;
    let name = file_name(&first.source);
    let extent = if gaps.iter().any(|gap| gap.partial) { " in full" } else { "" };
    Some(match others {
        [] => format!("{name} could not be read{extent}"),
        [second] => format!("{name} and {} could not be read{extent}", file_name(&second.source)),
        _ => format!("{name} and {} could not be read{extent}", counted(others.len(), "other file")),
    })
}
