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

/// A problem's verdict is that of most of its failures, but none hides one that lasts, and it has recovered only if
/// all have. Tests that fell to an outage have no verdict of their own.
pub fn judge_together(members: &mut [Failure]) -> Option<Verdict> {
    use Verdict::*;
    let has =
        |failure: &Failure, verdict: &Verdict| failure.history.as_ref().is_some_and(|own| own.verdict == *verdict);
    let count = |verdict: &Verdict| members.iter().filter(|one| has(one, verdict)).count();
    let is_lasting = |verdict: &Verdict| members.iter().any(|one| !one.outage && has(one, verdict));
    // Of those that are as common, the last wins.
    let known = [Infra, Flaky, Inherited, New, AlwaysFailing, Regressed, ThisPull];
    let commonest = known.into_iter().filter(|verdict| count(verdict) > 0).max_by_key(count);
    let verdict = [ThisPull, Regressed, AlwaysFailing].into_iter().find(is_lasting).or(commonest);
    let verdict = verdict.or((count(&Recovered) > 0 && count(&Unknown) == 0).then_some(Recovered));
    let fallen = members.iter_mut().filter(|failure| failure.outage && verdict != Some(ThisPull));
    fallen.filter_map(|failure| failure.history.as_mut()).for_each(|history| history.verdict = Outage);
    verdict.or(members[0].history.as_ref().map(|_| Unknown))
}
