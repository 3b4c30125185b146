//! Verdicts from a job's earlier builds.

mod grid;
mod record;
mod verdict;

pub use grid::grid;
pub use record::{PastFailure, RunRecord, Test};

use crate::model::{Build, CommitRange, Failure, History, Kind, Mark, Masked, Onset, Run, Verdict};
use crate::related::repo::KUBERNETES;
use std::collections::BTreeSet;

/// `earlier` is newest first.
pub fn judge(test: &Test, build: &Build, earlier: &[RunRecord]) -> History {
    let marks: Vec<Mark> = earlier.iter().map(|record| record.mark(test)).collect();
    let runs: Vec<(Mark, &Run)> = marks.iter().copied().zip(earlier.iter().map(|record| &record.run)).collect();
    let verdict = verdict::of(test.failure.status, &marks);
    let mut history = History { verdict, other_pulls: other_pulls(build, &runs), marks, ..History::default() };

    let is_red = |mark: Mark| matches!(mark, Mark::Failed | Mark::Differed);
    let Some(green_at) = runs.iter().position(|(mark, _)| mark.counts() && !is_red(*mark)) else { return history };
    let (since_green, green) = (&runs[..green_at], runs[green_at].1);
    let gap_at = since_green.iter().position(|(mark, _)| *mark == Mark::Unread);
    if gap_at.is_none() {
        history.last_passed = Some(green.id.clone());
    }
    // A gap may hide either verdict, and leaves the same range for both.
    let has_onset =
        matches!(verdict, Verdict::Regressed | Verdict::New) || verdict == Verdict::Unknown && gap_at.is_some();
    if !has_onset {
        return history;
    }
    // The oldest build of the streak that is known to reach this one.
    let red = since_green[..gap_at.unwrap_or(green_at)].iter().rfind(|(mark, _)| is_red(*mark)).map(|(_, run)| *run);
    let red_id = red.map_or(build.id.as_ref(), |run| Some(&run.id));
    if gap_at.is_none() {
        history.first_failed = red_id.cloned();
    }
    history.onset = red_id.map(|red| Onset { green: green.id.clone(), red: red.clone() });
    // No commit evicts a pod, and the builds of a pull request's job test other people's changes.
    if test.failure.kind != Kind::Infra && build.pull.is_none() {
        history.range = range(build, green, red);
    }
    history
}

/// A problem's verdict is that of most of its failures. Tests that fell to an outage have none of their own.
pub fn judge_together(members: &mut [Failure]) -> Option<Verdict> {
    let known = [Verdict::Flaky, Verdict::New, Verdict::AlwaysFailing, Verdict::Regressed];
    let count =
        |verdict: &Verdict| members.iter().flat_map(|one| &one.history).filter(|own| own.verdict == *verdict).count();
    let verdict = known.into_iter().filter(|verdict| count(verdict) > 0).max_by_key(count);
    let fallen = members.iter_mut().filter(|failure| failure.outage);
    fallen.filter_map(|failure| failure.history.as_mut()).for_each(|history| history.verdict = Verdict::Outage);
    verdict.or(members[0].history.as_ref().map(|_| Verdict::Unknown))
}

/// `red` is absent where the build itself is the first that failed.
fn range(build: &Build, green: &Run, red: Option<&Run>) -> Option<CommitRange> {
    let red_kubernetes = red.map_or(&build.kubernetes_commit, |run| &run.kubernetes_commit);
    if *red_kubernetes != green.kubernetes_commit {
        return between(Masked::literal(KUBERNETES), &green.kubernetes_commit, red_kubernetes);
    }
    between(build.repo.clone()?, &green.commit, red.map_or(&build.commit, |run| &run.commit))
}

fn between(repo: Masked, from: &Option<Masked>, to: &Option<Masked>) -> Option<CommitRange> {
    let (from, to) = from.clone().zip(to.clone()).filter(|(from, to)| from != to)?;
    Some(CommitRange { url: Masked::new(format!("https://github.com/{repo}/compare/{from}...{to}")), repo, from, to })
}

/// `None` where nothing can be said of other pull requests.
fn other_pulls(build: &Build, runs: &[(Mark, &Run)]) -> Option<Vec<u64>> {
    let own = build.pull?;
    let others = || runs.iter().filter(|(mark, run)| mark.counts() && run.pull != Some(own));
    others().next()?;
    let failed: BTreeSet<u64> =
        others().filter(|(mark, _)| *mark != Mark::Passed).filter_map(|(_, run)| run.pull).collect();
    let has_gaps = runs.iter().any(|(mark, _)| *mark == Mark::Unread);
    (!has_gaps || !failed.is_empty()).then(|| failed.into_iter().collect())
}
