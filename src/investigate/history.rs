//! Verdicts from a job's earlier builds.

use crate::explain::{Symptom, groups};
use crate::formats::names;
use crate::order::Order;
use crate::report::{
    Build, CommitRange, Failure, GridGroup, GridRow, History, Kind, Mark, Outcome, Run, Status, Verdict,
};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

/// This many tests with one symptom are an outage rather than each test's own failure.
const OUTAGE_TESTS: usize = 5;

/// All that history needs of one build. A finished build's is cached.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RunRecord {
    pub run: Run,
    /// In the order of their names.
    pub failed: Vec<Fallen>,
    /// By `names::test_id`.
    pub passed: HashSet<u64>,
    /// Where no JUnit names the tests that passed, the suites that ran to their end.
    pub finished_suites: HashSet<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Fallen {
    /// Without its long texts.
    pub failure: Failure,
    pub test_id: u64,
    pub symptom: Symptom,
    /// How many failures of the build shared the symptom.
    pub together: usize,
}

impl RunRecord {
    fn mark(&self, failure: &Failure, test_id: u64, symptom: &Symptom) -> Mark {
        let is_same = |fallen: &&Fallen| {
            let (a, b) = (fallen.failure.name.as_str(), failure.name.as_str());
            // A console prints labels that JUnit may leave out.
            let unlabelled =
                |name| names::split_last_tag(name).map(|(rest, _)| rest).filter(|_| !self.finished_suites.is_empty());
            (a == b || unlabelled(a) == Some(b))
                && names::same_suite(fallen.failure.suite.as_deref(), failure.suite.as_deref())
        };
        let suite = failure.suite.as_deref();
        let passed = || {
            self.passed.contains(&test_id)
                || self.finished_suites.contains(&names::suite_id(suite))
                || failure.kind != Kind::Test && self.run.result == Outcome::Passed
        };
        let from_name = &self.failed[self.failed.partition_point(|fallen| fallen.failure.name < failure.name)..];
        match from_name.iter().take_while(|fallen| fallen.failure.name.starts_with(&failure.name)).find(is_same) {
            Some(fallen) if fallen.together >= OUTAGE_TESTS && fallen.symptom.key != symptom.key => Mark::Outage,
            Some(fallen) if fallen.failure.status == Status::Flaky => Mark::Flaked,
            // It was merely running when the job was stopped.
            Some(fallen) if fallen.failure.status == Status::Unfinished && failure.status != Status::Unfinished => {
                Mark::NotRun
            }
            Some(fallen) if fallen.symptom.key != symptom.key => Mark::Differed,
            Some(_) => Mark::Failed,
            None if passed() => Mark::Passed,
            None => Mark::NotRun,
        }
    }
}

/// `earlier` is newest first.
pub fn judge(failure: &Failure, test_id: u64, symptom: &Symptom, build: &Build, earlier: &[RunRecord]) -> History {
    let marks: Vec<Mark> = earlier.iter().map(|record| record.mark(failure, test_id, symptom)).collect();
    let runs = || marks.iter().copied().zip(earlier.iter().map(|record| &record.run));
    let counted: Vec<(Mark, &Run)> = runs().filter(|(mark, _)| mark.counts()).collect();
    let streak = counted.iter().take_while(|(mark, _)| matches!(mark, Mark::Failed | Mark::Differed)).count();
    let verdict = verdict(failure.status, streak, &counted[streak..].iter().map(|(mark, _)| *mark).collect::<Vec<_>>());

    let has_onset = matches!(verdict, Verdict::Regressed | Verdict::New);
    let green = counted.get(streak).map(|(_, run)| *run);
    let red = streak.checked_sub(1).map(|last| counted[last].1);
    let (red_id, red_commit) =
        red.map_or((build.id.clone(), build.commit.clone()), |run| (Some(run.id.clone()), run.commit.clone()));
    // The builds of a pull request's job test other people's changes, so they span no range of commits.
    let ends = green
        .and_then(|run| run.commit.clone())
        .zip(red_commit)
        .filter(|(from, to)| has_onset && build.pull.is_none() && from != to);
    let other_pulls = build.pull.map(|own| {
        let failed = runs().filter(|(mark, _)| mark.counts() && *mark != Mark::Passed);
        let pulls: std::collections::BTreeSet<u64> =
            failed.filter_map(|(_, run)| run.pull).filter(|pull| *pull != own).collect();
        pulls.into_iter().collect()
    });
    History {
        verdict,
        last_passed: green.map(|run| run.id.clone()),
        first_failed: red_id.filter(|_| has_onset),
        range: ends.zip(build.repo.clone()).map(|((from, to), repo)| CommitRange::new(repo, from, to)),
        other_pulls: other_pulls.filter(|_| runs().any(|(_, run)| run.pull != build.pull)),
        marks,
        changes: None,
    }
}

/// `streak` counts the failures just before this run, and `before` is what came before those.
fn verdict(status: Status, streak: usize, before: &[Mark]) -> Verdict {
    let worst_before = before.split(|mark| *mark == Mark::Passed).map(<[Mark]>::len).max().unwrap_or(0);
    match (streak, before.is_empty()) {
        _ if status == Status::Flaky => Verdict::Flaky,
        (0 | 1, true) => Verdict::Unknown,
        (_, true) => Verdict::AlwaysFailing,
        (0, _) if worst_before == 0 => Verdict::New,
        // A test that flaked before has regressed only once it fails for longer than it ever flaked.
        _ if worst_before == 0 || streak > worst_before => Verdict::Regressed,
        _ => Verdict::Flaky,
    }
}

/// Every test that failed in any of the builds, under each symptom that it showed. The latest come first.
pub fn grid(records: &[RunRecord]) -> Vec<GridGroup> {
    let fallen = records.iter().flat_map(|record| &record.failed);
    let (mut failures, symptoms): (Vec<Failure>, Vec<Symptom>) =
        fallen.clone().map(|fallen| (fallen.failure.clone(), fallen.symptom.clone())).unzip();
    let groups = groups::assign(&mut failures, &symptoms);
    let mut grid: Vec<GridGroup> = groups
        .into_iter()
        .map(|group| GridGroup { symptom: group.symptom, count: group.count, tests: Vec::new() })
        .collect();
    let mut listed = HashSet::default();
    for (failure, fallen) in
        failures.iter().zip(fallen).filter(|(failure, _)| listed.insert((failure.group, &failure.id)))
    {
        let marks = records.iter().map(|record| record.mark(failure, fallen.test_id, &fallen.symptom)).collect();
        grid[failure.group].tests.push(GridRow { id: failure.id.clone(), name: failure.name.clone(), marks });
    }
    let last_seen = |test: &GridRow| test.marks.iter().position(|mark| matches!(mark, Mark::Failed | Mark::Flaked));
    grid.order_by(|group| (group.tests.iter().filter_map(last_seen).min(), std::cmp::Reverse(group.count)));
    grid
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Earlier runs, newest first.
    fn of(runs: &str) -> Verdict {
        let streak = runs.chars().take_while(|&run| run == 'F').count();
        let before: Vec<Mark> =
            runs[streak..].chars().map(|run| if run == 'P' { Mark::Passed } else { Mark::Failed }).collect();
        verdict(Status::Failed, streak, &before)
    }

    #[test]
    fn verdicts_follow_their_definitions() {
        assert_eq!(["", "F"].map(of), [Verdict::Unknown; 2]);
        assert_eq!(of("FF"), Verdict::AlwaysFailing);
        assert_eq!(of("PPP"), Verdict::New);
        assert_eq!(["FP", "FFPFP"].map(of), [Verdict::Regressed; 2]);
        assert_eq!(["PFP", "FPFP", "PF"].map(of), [Verdict::Flaky; 3]);
    }
}
