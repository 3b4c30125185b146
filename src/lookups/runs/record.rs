//! What is kept of a build once it has been read.

use crate::investigate::history::{PastFailure, RunRecord};
use crate::model::{Failure, Masked, Report, Run};
use crate::pipeline::Evidence;
use crate::sources::ci::BuildRef;
use crate::text::cut_middle;

/// So many failures of a build keep so much of their messages.
const KEPT_MESSAGES: usize = 200;
const MESSAGE_BYTES: usize = 3000;

pub fn of_assessment(report: &Report, evidence: &Evidence, build: &BuildRef) -> RunRecord {
    let facts = report.build().cloned().unwrap_or_default();
    let is_whole = report.is_whole();
    let run = Run {
        id: if build.id.is_empty() { facts.id.clone().unwrap_or_default() } else { Masked::new(&build.id) },
        job: facts.job.clone().unwrap_or_default(),
        url: build.link.as_ref().map(Masked::new),
        result: report.result,
        started: facts.started.clone(),
        ended: facts.ended.clone(),
        commit: facts.commit.clone(),
        base_commit: facts.base_commit.clone(),
        kubernetes_commit: facts.kubernetes_commit.clone(),
        pull: facts.pull,
        superseded: false,
        failures: is_whole.then_some(report.failures.len()),
    };
    let past = |(at, failure): (usize, &Failure)| {
        let case = evidence.of(failure);
        let message = match at < KEPT_MESSAGES {
            true => failure.message.edited(|text| cut_middle(text.to_owned(), MESSAGE_BYTES)),
            false => failure.headline.clone(),
        };
        PastFailure {
            failure: Failure { message, ..failure.clone() },
            place: (Masked::new(&case.merged.best().source), case.merged.best().line),
            test_id: case.merged.test_id(),
            symptom: case.symptom.clone(),
            from_junit: case.merged.is_in_junit(),
            together: report.groups[failure.group].count,
        }
    };
    let mut failed: Vec<PastFailure> = report.failures.iter().enumerate().map(past).collect();
    failed.sort_by(|a, b| a.failure.name.cmp(&b.failure.name));
    let passes = &evidence.passes;
    RunRecord {
        run,
        facts,
        is_result_only: false,
        is_whole,
        failed,
        passed: passes.tests.clone(),
        whole_runners: passes.whole_runners.difference(&passes.partial_runners).map(|&name| name.to_owned()).collect(),
        whole_suites: passes.whole_suites.clone(),
    }
}
