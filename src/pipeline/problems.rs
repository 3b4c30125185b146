//! Puts a report's failures into problems. It is done again when their causes or their histories are known.

use super::{Evidence, verdict};
use crate::explain::{Symptom, groups};
use crate::investigate::history;
use crate::model::Report;

/// Sets the groups, the order of the failures and the verdict.
pub fn arrange(report: &mut Report, evidence: &Evidence) {
    report.failures.sort_by_cached_key(|failure| evidence.of(failure).order);
    let symptoms: Vec<&Symptom> = report.failures.iter().map(|failure| &evidence.of(failure).symptom).collect();
    report.groups = groups::assign(&mut report.failures, &symptoms);
    let job = report.build().and_then(|build| build.job.clone());
    report.groups.iter_mut().for_each(|group| group.jobs.extend(job.clone()));
    report.failures.sort_by_key(|failure| (failure.group, failure.status));
    for members in report.failures.chunk_by_mut(|a, b| a.group == b.group) {
        report.groups[members[0].group].verdict = history::judge_together(members);
    }
    report.verdict = verdict::line(report, &evidence.extras);
}
