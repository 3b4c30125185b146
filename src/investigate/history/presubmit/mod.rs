//! Whether a presubmit's failure is its pull request's own, from its other runs, those of other pull requests, and
//! those of the base branch.

mod verdict;
mod wording;

use super::{RunRecord, Test, onset};
use crate::model::{History, Lineage, Mark, Masked, Run, Strip, Verdict};
use std::cmp::Ordering;
use std::collections::BTreeSet;

/// How the test fared in one run.
#[derive(Clone, Copy)]
struct Seen<'a> {
    mark: Mark,
    record: &'a RunRecord,
}

impl Seen<'_> {
    /// It passed, or failed this way.
    fn tells(&self) -> bool {
        self.mark == Mark::Passed || self.mark.is_sighting()
    }
}

/// Each list is newest first.
#[derive(Clone)]
struct Runs<'a> {
    judged: &'a RunRecord,
    /// With the judged one.
    own: Vec<Seen<'a>>,
    others: Vec<Seen<'a>>,
    base: Vec<Seen<'a>>,
}

/// `of_job` are other builds of the same job, and `base` those of the base branch's.
pub fn judge(test: &Test, judged: &RunRecord, of_job: &[&RunRecord], base: &[RunRecord]) -> History {
    let see = |record| Seen { record, mark: RunRecord::mark(record, test) };
    // A batch tests several changes at once, so it speaks of none.
    let alone = of_job.iter().copied().filter(|record| !record.facts.batch).map(see);
    let (mut own, others): (Vec<Seen>, Vec<Seen>) = alone.partition(|seen| seen.record.run.pull == judged.run.pull);
    own.push(Seen { record: judged, mark: Mark::Failed });
    let mut runs = Runs { judged, own, others, base: base.iter().map(see).collect() };
    for list in [&mut runs.own, &mut runs.others, &mut runs.base] {
        list.sort_by(|a, b| by_age(&a.record.run, &b.record.run));
    }
    let verdict = verdict::of(test.failure, &runs);
    let mut history = History {
        verdict,
        marks: of_job.iter().map(|record| record.mark(test)).collect(),
        other_pulls: other_pulls(&runs.others),
        evidence: Some(Masked::new(wording::of(verdict, &runs))),
        strips: strips(&runs),
        ..History::default()
    };
    if let Some(at) = runs.base_at().filter(|&at| verdict == Verdict::Inherited && runs.base[at].mark == Mark::Failed) {
        let earlier: Vec<(Mark, &Run)> = runs.base[at + 1..].iter().map(|seen| (seen.mark, &seen.record.run)).collect();
        onset::find(&mut history, runs.base[at].record, &earlier);
    }
    history
}

/// The newer comes first. IDs that hold a time compare across jobs, and counters only within one.
pub fn by_age(a: &Run, b: &Run) -> Ordering {
    const TIMED_ID_DIGITS: usize = 19;
    let are_comparable = a.job == b.job || a.id.len() == TIMED_ID_DIGITS && b.id.len() == TIMED_ID_DIGITS;
    if are_comparable { (b.id.len(), &b.id).cmp(&(a.id.len(), &a.id)) } else { b.time().cmp(&a.time()) }
}

impl Runs<'_> {
    /// Which of the base branch's runs tells how it stood: one of the very commit, or else the last before.
    fn base_at(&self) -> Option<usize> {
        let is_earlier = |seen: &Seen| by_age(&self.judged.run, &seen.record.run).is_lt();
        let exact = self.base.iter().position(|seen| seen.tells() && self.is_base_commit(seen));
        exact.or_else(|| self.base.iter().position(|seen| seen.tells() && is_earlier(seen)))
    }

    fn is_base_commit(&self, seen: &Seen) -> bool {
        let Run { commit, kubernetes_commit, .. } = &seen.record.run;
        let base = self.judged.run.base_commit.as_deref();
        [commit, kubernetes_commit]
            .into_iter()
            .flatten()
            .any(|own| base.is_some_and(|base| base.starts_with(own.as_str())))
    }

    fn is_same_base(&self, seen: &Seen) -> bool {
        seen.record.run.base_commit == self.judged.run.base_commit
    }

    /// It ran after the judged one.
    fn is_later(&self, seen: &Seen) -> bool {
        by_age(&seen.record.run, &self.judged.run).is_lt()
    }

    fn is_same_push(&self, seen: &Seen) -> bool {
        self.judged.run.commit.is_some() && seen.record.run.commit == self.judged.run.commit
    }
}

fn pulls(runs: &[Seen], is_wanted: fn(Mark) -> bool) -> BTreeSet<u64> {
    runs.iter().filter(|seen| is_wanted(seen.mark)).filter_map(|seen| seen.record.run.pull).collect()
}

/// `None` where nothing can be said of other pull requests.
fn other_pulls(others: &[Seen]) -> Option<Vec<u64>> {
    let failed = pulls(others, Mark::is_sighting);
    let is_all_read = others.iter().all(|seen| seen.mark != Mark::Unread);
    (!failed.is_empty() || is_all_read && others.iter().any(|seen| seen.mark.counts()))
        .then(|| failed.into_iter().collect())
}

fn strips(runs: &Runs) -> Vec<Strip> {
    let strip = |(of, all): (Lineage, &Vec<Seen>)| {
        let job = all.iter().map(|seen| &seen.record.run.job).find(|job| !job.is_empty())?.clone();
        let (runs, marks) = all.iter().map(|seen| (seen.record.run.id.clone(), seen.mark)).unzip();
        Some(Strip { of, job, runs, marks })
    };
    [(Lineage::ThisPull, &runs.own), (Lineage::OtherPulls, &runs.others), (Lineage::Base, &runs.base)]
        .into_iter()
        .filter_map(strip)
        .collect()
}
