//! The report in one line.

use crate::report::{Failure, Kind, Outcome, Report, Runner, Status, counted, thousands};
use foldhash::HashSet;

/// `issues` is how many were given in a file.
pub fn line(report: &Report, issues: usize) -> String {
    let tests =
        |status| report.failures.iter().filter(move |failure| failure.kind == Kind::Test && failure.status == status);
    let others: Vec<&Failure> = report.failures.iter().filter(|failure| failure.kind != Kind::Test).collect();
    let (failed, unfinished, flaky) =
        (tests(Status::Failed).count(), tests(Status::Unfinished).count(), tests(Status::Flaky).count());
    let subject = if report.build.is_some() { "The build" } else { "The run" };

    let mut parts = Vec::new();
    let infra = others.iter().find(|failure| failure.kind == Kind::Infra);
    match (report.result, infra) {
        (Outcome::Passed, _) => parts.push(format!("{subject} passed")),
        (Outcome::Running, _) => parts.push(format!("{subject} is still running")),
        (_, Some(fault)) => parts.push(fault.name.clone()),
        (Outcome::Aborted, _) => parts.push(format!("{subject} was aborted")),
        _ => {}
    }
    if failed > 0 {
        let count = match report.tests {
            total if total > failed => format!("{} of {}", thousands(failed as u64), counted(total, "test")),
            _ => counted(failed, "test"),
        };
        let symptoms = tests(Status::Failed).map(|failure| failure.group).collect::<HashSet<_>>().len();
        parts.push(if failed > 1 {
            format!("{count} failed, with {}", counted(symptoms, "symptom"))
        } else {
            format!("{count} failed")
        });
    }
    parts.extend((unfinished > 0).then(|| format!("{} never finished", counted(unfinished, "test"))));
    let count = |kind| others.iter().filter(|failure| failure.kind == kind).count();
    let unbuilt = others.iter().find(|failure| failure.kind == Kind::Build);
    parts.extend(unbuilt.map(|fault| {
        format!("the code did not {}", if fault.runner == Runner::Go { "build" } else { "build, or failed a check" })
    }));
    parts.extend((count(Kind::Step) > 0).then(|| format!("{} failed", counted(count(Kind::Step), "step"))));
    if count(Kind::Log) > 0 && infra.is_none() {
        parts.push(if parts.is_empty() {
            format!("{subject} failed outside any test")
        } else {
            format!("{} outside any test", counted(count(Kind::Log), "error"))
        });
    }
    parts.extend((flaky > 0).then(|| format!("{} flaked", counted(flaky, "test"))));
    match report.result {
        Outcome::Passed if parts.len() == 1 && report.tests > 0 => {
            format!("{}: {} ran", parts[0], counted(report.tests, "test"))
        }
        _ if !parts.is_empty() => capitalised(&parts.join("; ")),
        Outcome::Failed => format!("{subject} failed, and left nothing that says why"),
        _ if !report.changes.is_empty() => counted(report.changes.len(), "change"),
        _ if issues > 0 => format!("{}, and no log to match them to", counted(issues, "issue")),
        _ if !report.warnings.is_empty() => "No failures found in what could be read".to_owned(),
        _ => "No failures found".to_owned(),
    }
}

fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

pub fn next_step(report: &Report) -> Option<String> {
    (report.result == Outcome::Running)
        .then(|| "Prow uploads a build's logs and artifacts when it ends. Open it again then.".to_owned())
}
