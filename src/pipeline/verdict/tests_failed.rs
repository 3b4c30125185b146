//! What the verdict says of the tests that failed: the chief problem, and then what history makes of the rest.

use super::tests;
use crate::labels::{counted, thousands};
use crate::model::{Failure, Group, Report, Status, Verdict};
use crate::text::elide;
use crate::vocabulary::said;

const REASON_BYTES: usize = 110;

pub fn clauses(report: &Report) -> Vec<String> {
    let failed: Vec<&Failure> = tests(report, Status::Failed).collect();
    let problems: Vec<&[&Failure]> = failed.chunk_by(|a, b| a.group == b.group).collect();
    let Some(&chief) = problems.first() else { return Vec::new() };
    let (group, rest) = (&report.groups[chief[0].group], &failed[chief.len()..]);
    let reason = reason(group);
    let some = if report.is_whole() { counted(chief.len(), "test") } else { share(report, chief.len()) };
    if reason.is_empty() {
        return vec![format!("{} failed", share(report, failed.len()))];
    }
    let lead = match &group.cause {
        Some(_)
            if chief[0].outage
                && let Some(event) = event(group.title()) =>
        {
            format!("{event}, and {some} fell with it")
        }
        Some(_) if chief[0].outage => format!("{some} fell to an outage: {reason}"),
        None if rest.is_empty() && chief.len() > 1 => format!("{} failed alike: {reason}", share(report, failed.len())),
        _ if rest.is_empty() => format!("{} failed: {reason}", share(report, failed.len())),
        Some(_) if chief.len() > 1 => format!("{some} failed with one cause: {reason}"),
        None if chief.len() > rest.len() => format!("{some} failed alike: {reason}"),
        _ => return vec![without_chief(report, &failed, problems.len(), &reason)],
    };
    let whose = match group.verdict {
        Some(Verdict::ThisPull) => Some("it points to this pull request"),
        Some(Verdict::Inherited) => Some("it is inherited, and not this pull request's"),
        _ => None,
    };
    let (mut others, unjudged) = by_history(rest);
    let other = if others.is_empty() { "other test" } else { "more test" };
    others.extend((unjudged > 0).then(|| format!("{} failed", counted(unjudged, other))));
    [lead].into_iter().chain(whose.map(str::to_owned)).chain((!others.is_empty()).then(|| others.join(", "))).collect()
}

/// The words of a log that a verdict may quote of a problem.
pub fn reason(group: &Group) -> String {
    elide(said::ending(group.title(), REASON_BYTES).trim_end_matches('.'), REASON_BYTES + 30)
}

fn share(report: &Report, failed: usize) -> String {
    match report.tests {
        _ if !report.is_whole() => format!("at least {}", counted(failed, "test")),
        total if total > failed => format!("{} of {}", thousands(failed as u64), counted(total, "test")),
        _ => counted(failed, "test"),
    }
}

/// An outage that is told in our own words, rather than quoted.
fn event(cause: &str) -> Option<&str> {
    Some(regex!(r"^\S+ (went down|(stopped at|did not renew its lease after) [\d:]{8})").find(cause)?.as_str())
}

fn without_chief(report: &Report, failed: &[&Failure], problems: usize, reason: &str) -> String {
    let all = format!("{} failed", share(report, failed.len()));
    let (mut judged, unjudged) = by_history(failed);
    if !judged.is_empty() {
        judged.extend((unjudged > 0).then(|| counted(unjudged, "other")));
        return format!("{all}: {}", judged.join(", "));
    }
    let ways = if report.is_whole() { format!(", in {}", counted(problems, "way")) } else { String::new() };
    format!("{all}{ways}. The first: {reason}")
}

/// With how many it says nothing of.
fn by_history(failed: &[&Failure]) -> (Vec<String>, usize) {
    let kinds = [
        (Verdict::ThisPull, "failure"),
        (Verdict::Inherited, "inherited failure"),
        (Verdict::New, "new failure"),
        (Verdict::Regressed, "older regression"),
        (Verdict::AlwaysFailing, "lasting failure"),
        (Verdict::Flaky, "known flake"),
    ];
    let count = |verdict| failed.iter().filter(|failure| failure.telling_verdict() == Some(verdict)).count();
    let tell = |(verdict, noun)| {
        let own = if verdict == Verdict::ThisPull { " of this pull request's own" } else { "" };
        (count(verdict) > 0).then(|| counted(count(verdict), noun) + own)
    };
    let judged: usize = kinds.iter().map(|(verdict, _)| count(*verdict)).sum();
    (kinds.into_iter().filter_map(tell).collect(), failed.len() - judged)
}
