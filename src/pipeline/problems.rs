//! Puts a report's failures into problems. It is done again when their causes, histories or issues are known.

use super::{Evidence, verdict};
use crate::explain::{Symptom, groups};
use crate::investigate::history::{self, trend};
use crate::model::Report;

/// Sets the groups, the order of the failures and the verdict.
pub fn arrange(report: &mut Report, evidence: &Evidence) {
    report.failures.sort_by_cached_key(|failure| (failure.job().cloned(), evidence.of(failure).order));
    let symptoms: Vec<&Symptom> = report.failures.iter().map(|failure| &evidence.of(failure).symptom).collect();
    report.groups = groups::assign(&mut report.failures, &symptoms);
    let mut failures = std::mem::take(&mut report.failures);
    failures.sort_by_cached_key(|failure| (failure.group, failure.job().cloned(), failure.status));
    for members in failures.chunk_by_mut(|a, b| a.group == b.group) {
        let mut jobs: Vec<_> = members.iter().filter_map(|failure| report.build_of(failure)?.job.clone()).collect();
        jobs.dedup();
        let range = history::shared_range(members, report);
        let group = &mut report.groups[members[0].group];
        (group.jobs, group.range, group.trend) = (jobs, range, trend::of_problem(members));
        group.verdict = history::judge_together(members);
    }
    report.failures = failures;
    report.verdict = verdict::line(report, &evidence.extras);
}
