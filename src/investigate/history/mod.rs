//! Verdicts from a job's earlier builds.

mod onset;
pub mod presubmit;
mod record;
pub mod trend;
mod verdict;

pub use onset::shared_range;
pub use record::{PastFailure, RunRecord, Test};

use crate::model::{Failure, History, Kind, Mark, Run, Verdict};

/// `earlier` is newest first.
pub fn judge(test: &Test, own: &RunRecord, earlier: &[RunRecord]) -> History {
    let marks: Vec<Mark> = earlier.iter().map(|record| record.mark(test)).collect();
    let mut history = History { verdict: verdict::of(test.failure.status, &marks), ..History::default() };
    let runs: Vec<(Mark, &Run)> = marks.iter().copied().zip(earlier.iter().map(|record| &record.run)).collect();
    onset::find(&mut history, own, &runs);
    // No commit evicts a pod.
    history.range.take_if(|_| test.failure.kind == Kind::Infra);
    History { marks, ..history }
}

/// A problem's verdict is that of most of its failures. Tests that fell to an outage have none of their own.
pub fn judge_together(members: &mut [Failure]) -> Option<Verdict> {
    use Verdict::*;
    // Of those that are as common, the last wins.
    let known = [Recovered, Infra, Flaky, Inherited, New, AlwaysFailing, Regressed, ThisPull];
    let count =
        |verdict: &Verdict| members.iter().flat_map(|one| &one.history).filter(|own| own.verdict == *verdict).count();
    let verdict = known.into_iter().filter(|verdict| count(verdict) > 0).max_by_key(count);
    let fallen = members.iter_mut().filter(|failure| failure.outage && verdict != Some(ThisPull));
    fallen.filter_map(|failure| failure.history.as_mut()).for_each(|history| history.verdict = Outage);
    verdict.or(members[0].history.as_ref().map(|_| Unknown))
}
