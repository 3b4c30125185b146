//! A failure in one of a job's builds, against those before and after it.

use super::{PastFailure, RunRecord, presubmit};
use crate::model::{Failure, History, Kind, Mark, Outcome, Status, Trend, Verdict};

/// `records` are newest first, and `past` is of the one at `at`.
pub fn judge(past: &PastFailure, records: &[RunRecord], at: usize) -> History {
    let (test, own) = (past.as_test(), &records[at]);
    let marks: Vec<Mark> = records.iter().map(|record| record.mark(&test)).collect();
    let mut history = if own.run.pull.is_some() {
        let others: Vec<&RunRecord> = records.iter().filter(|other| other.run.id != own.run.id).collect();
        History { evidence: None, strips: Vec::new(), ..presubmit::judge(&test, own, &others, &[]) }
    } else {
        super::judge(&test, own, &records[at + 1..])
    };
    // A fault outside the tests has stopped if the job has got past it since, even to fail otherwise.
    let is_quiet = |(mark, record): (&Mark, &RunRecord)| match mark {
        Mark::Passed => true,
        Mark::Differed if past.fell_with_many() => true,
        Mark::NotRun | Mark::Differed => past.failure.kind != Kind::Test && record.run.result == Outcome::Failed,
        _ => false,
    };
    let last = marks.iter().position(|mark| mark.is_sighting()).unwrap_or(at);
    let quiet_runs = marks[..last].iter().zip(records).filter(|run| is_quiet(*run)).count();
    if own.run.pull.is_none() && quiet_runs > 0 && past.failure.status != Status::Flaky {
        let had_lasted = matches!(history.verdict, Verdict::Regressed | Verdict::AlwaysFailing);
        history.verdict = if had_lasted || past.fell_with_many() { Verdict::Recovered } else { Verdict::Flaky };
        (history.onset, history.range) = (history.onset.filter(|_| had_lasted), history.range.filter(|_| had_lasted));
    } else if marks[..at].contains(&Mark::Unread) {
        history.verdict = Verdict::Unknown;
    }
    History { trend: Some(of(&marks, records, quiet_runs, history.verdict)), marks, ..history }
}

fn of(marks: &[Mark], records: &[RunRecord], quiet_runs: usize, verdict: Verdict) -> Trend {
    let count = |marks: &[Mark], is_counted: fn(Mark) -> bool| marks.iter().filter(|mark| is_counted(**mark)).count();
    let last = marks.iter().position(|mark| mark.is_sighting()).unwrap_or(0);
    let first = marks.iter().rposition(|mark| mark.is_sighting()).unwrap_or(last);
    let failed = count(marks, Mark::is_sighting);
    // A regression's rate is that since it began. One more pass keeps a rate from being certain.
    let former = if verdict == Verdict::Recovered { &marks[last..=first] } else { &marks[last..] };
    let rate = failed as f64 / (count(former, Mark::counts) + 1) as f64;
    Trend {
        failed,
        runs: count(marks, Mark::counts),
        first_seen: records[first].run.time().cloned(),
        last_seen: records[last].run.time().cloned(),
        quiet_runs,
        chance: (quiet_runs > 0).then(|| (1.0 - rate).powi(quiet_runs as i32)),
    }
}

/// Each job counts once, by its test that failed most. `members` are in the order of their jobs.
pub fn of_problem(members: &[Failure]) -> Option<Trend> {
    let worst = |of_job: &[Failure]| {
        let trends = of_job.iter().filter_map(|failure| failure.history.as_ref()?.trend.clone());
        trends.max_by_key(|trend| (std::cmp::Reverse(trend.quiet_runs), trend.failed))
    };
    members.chunk_by(|a, b| a.job() == b.job()).filter_map(worst).reduce(|a, b| {
        let is_quiet = a.quiet_runs > 0 && b.quiet_runs > 0;
        Trend {
            failed: a.failed + b.failed,
            runs: a.runs + b.runs,
            first_seen: a.first_seen.into_iter().chain(b.first_seen).min(),
            last_seen: a.last_seen.max(b.last_seen),
            quiet_runs: if is_quiet { a.quiet_runs + b.quiet_runs } else { 0 },
            chance: a.chance.zip(b.chance).map(|(a, b)| a * b),
        }
    })
}
