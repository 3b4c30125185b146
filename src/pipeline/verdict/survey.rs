//! A survey in one line.

use crate::labels::counted;
use crate::model::{Failure, Group, Outcome, Report, Subject, Verdict};
use crate::vocabulary::time::{self, HOUR};

pub fn line(report: &Report, now: i64) -> String {
    let count = |result| report.latest_runs().filter(|run| run.result == result).count();
    let (red, all) = (count(Outcome::Failed), report.latest_runs().count());
    let members = report.failures.chunk_by(|a, b| a.group == b.group);
    let is_hard = |members: &&[Failure]| members.iter().any(Failure::is_hard);
    let problems: Vec<Problem> =
        members.filter(is_hard).map(|members| (&report.groups[members[0].group], members)).collect();
    let mut parts = match &report.subject {
        Subject::Jobs(_) => of_jobs(report, red, &problems, now),
        Subject::Pull(pull) if red == 0 => {
            let which = if !report.is_whole() { " that was read" } else { "" };
            let passed = format!("No job{which} has failed on the latest push to pull request {}", pull.number);
            [passed].into_iter().chain(some(count(Outcome::Passed), "passed")).collect()
        }
        Subject::Pull(pull) => vec![format!(
            "{red} of {} failed on pull request {}{}",
            counted(all, "job"),
            pull.number,
            by_verdict(&problems)
        )],
        _ if problems.is_empty() => vec![format!("{red} of {} failed", counted(all, "build"))],
        _ => vec![format!("{red} of {} failed, with {}", counted(all, "build"), counted(problems.len(), "problem"))],
    };
    if !matches!(report.subject, Subject::Jobs(_)) {
        parts.extend(some(count(Outcome::Running), "still running"));
        parts.extend(some(count(Outcome::Aborted), "aborted"));
        parts.extend(some(report.runs.iter().filter(|run| run.superseded).count(), "ran only on an earlier push"));
    }
    let unread = report.jobs.iter().filter(|job| job.error.is_some()).count();
    parts.extend((unread > 0).then(|| format!("{} could not be read", counted(unread, "job"))));
    if !report.gaps.is_empty() {
        let unread = report.runs.iter().filter(|run| run.failures.is_none()).count();
        parts.extend((unread > 0).then(|| format!("{} could not be read in full", counted(unread, "build"))));
    }
    parts.join("; ")
}

type Problem<'a> = (&'a Group, &'a [Failure]);

fn some(count: usize, predicate: &str) -> Option<String> {
    (count > 0).then(|| format!("{count} {predicate}"))
}

fn is_or_are(count: usize, one: &str, many: &str) -> Option<String> {
    some(count, if count == 1 { one } else { many })
}

fn by_verdict(problems: &[Problem]) -> String {
    let kinds = [
        (Verdict::ThisPull, "points to this change", "point to this change"),
        (Verdict::Inherited, "is inherited", "are inherited"),
        (Verdict::Flaky, "is a flake", "are flakes"),
        (Verdict::Infra, "is the infrastructure's", "are the infrastructure's"),
        (Verdict::Unknown, "is unclear", "are unclear"),
    ];
    let count = |verdict| problems.iter().filter(|(group, _)| group.verdict == Some(verdict)).count();
    let told: Vec<String> =
        kinds.into_iter().filter_map(|(verdict, one, many)| is_or_are(count(verdict), one, many)).collect();
    match (problems.len(), told.is_empty()) {
        (0, _) => String::new(),
        (1, false) => format!(", and its problem{}", &told[0][1..]),
        (all, true) => format!(", with {}", counted(all, "problem")),
        (all, false) => format!(", with {}: {}", counted(all, "problem"), told.join(", ")),
    }
}

fn of_jobs(report: &Report, red: usize, problems: &[Problem], now: i64) -> Vec<String> {
    let (present, past): (Vec<Problem>, Vec<Problem>) =
        problems.iter().partition(|(group, _)| group.trend.as_ref().is_none_or(|trend| trend.quiet_runs == 0));
    let mut lead = match &report.jobs[..] {
        [only] => {
            let failed = report.runs.iter().filter(|run| run.result == Outcome::Failed).count();
            format!("{failed} of the last {} of {} failed", counted(report.runs.len(), "build"), only.name)
        }
        jobs => format!("{red} of {} {} red", counted(jobs.len(), "job"), if red == 1 { "is" } else { "are" }),
    };
    if !present.is_empty() {
        let is_tracked = |(_, members): &&Problem| members.iter().any(Failure::is_tracked);
        let is_untracked = |problem: &&Problem| !is_tracked(problem) && problem.1.iter().any(|one| one.searched);
        let is_new = |(group, _): &&Problem| {
            let first = group.trend.as_ref().and_then(|trend| time::rfc3339(trend.first_seen.as_ref()?));
            matches!(group.verdict, Some(Verdict::New | Verdict::Regressed))
                && first.is_some_and(|first| now - first < 24 * HOUR)
        };
        let told = [
            is_or_are(present.iter().filter(is_tracked).count(), "is tracked", "are tracked"),
            is_or_are(present.iter().filter(is_untracked).count(), "has no issue", "have no issue"),
            is_or_are(present.iter().filter(is_new).count(), "is new since yesterday", "are new since yesterday"),
        ];
        let told: Vec<String> = told.into_iter().flatten().collect();
        lead += &format!(
            ", with {}{}{}",
            counted(present.len(), "problem"),
            if told.is_empty() { "" } else { ": " },
            told.join(", ")
        );
    }
    let earlier = (!past.is_empty()).then(|| {
        format!("{} in earlier runs", counted(past.len(), if present.is_empty() { "problem" } else { "more problem" }))
    });
    [lead].into_iter().chain(earlier).collect()
}
