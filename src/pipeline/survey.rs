//! From the records of many builds to one report.

use super::{Assessment, Case, Evidence, problems};
use crate::explain::{Symptom, groups};
use crate::formats::reconcile::Merged;
use crate::formats::{Finding, Runner};
use crate::investigate::history::{PastFailure, RunRecord, trend};
use crate::limits;
use crate::model::{Build, Failure, Gap, Job, Masked, Outcome, Report, Run, Sighting, Subject};
use foldhash::HashSet;
use std::rc::Rc;

/// What is known so far of a set of jobs.
#[derive(Default)]
pub struct Survey {
    pub subject: Subject,
    pub jobs: Vec<JobRuns>,
    pub gaps: Vec<Gap>,
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub struct JobRuns {
    pub job: Job,
    /// Newest first. One that is yet to come is like one that could not be read.
    pub records: Vec<RunRecord>,
}

/// A failure of the record at `at`.
struct Seen<'a> {
    job: &'a JobRuns,
    at: usize,
    past: &'a PastFailure,
    failure: Failure,
}

impl Survey {
    /// Of a pull request's job, only a run on the latest push speaks for it.
    pub fn is_superseded(&self, run: &Run) -> bool {
        let Subject::Pull(pull) = &self.subject else { return false };
        pull.commit.as_ref().zip(run.commit.as_ref()).is_some_and(|(latest, own)| latest != own)
    }

    fn sightings(&self) -> Vec<Seen<'_>> {
        let mut all = Vec::new();
        for job in &self.jobs {
            for (at, record) in job.records.iter().enumerate() {
                let has_ended = !matches!(record.run.result, Outcome::Aborted | Outcome::Running);
                if record.failed.is_empty()
                    || self.is_superseded(&record.run)
                    || !has_ended && self.subject != Subject::Builds
                {
                    continue;
                }
                let build = Rc::new(Build { job: Some(job.job.name.clone()), ..record.facts.clone() });
                all.extend(record.failed.iter().map(|past| {
                    let (link, card) = (record.run.url.clone(), past.failure.id);
                    let sighting = Some(Sighting { build: build.clone(), link, card, is_outdated: false });
                    Seen { job, at, past, failure: Failure { sighting, ..past.failure.clone() } }
                }));
            }
        }
        all
    }
}

pub fn assess(survey: &Survey, now: i64) -> Assessment {
    let is_of_jobs = matches!(survey.subject, Subject::Jobs(_));
    let mut seen = survey.sightings();
    if is_of_jobs {
        seen = newest_of_each_problem(seen);
    }
    let mut warnings = survey.warnings.clone();
    if seen.len() > limits::FAILURES {
        seen.truncate(limits::FAILURES);
        warnings.push("Failures past the limit were left out.".to_owned());
    }
    let mut evidence = Evidence::at(now);
    let judged = |(order, Seen { job, at, past, mut failure }): (usize, Seen)| {
        failure.id = failure.id.in_job(&job.job.name);
        while evidence.shared(failure.id).is_some() {
            failure.id = failure.id.next();
        }
        evidence.replace(failure.id, case_of(past, order));
        Failure { history: is_of_jobs.then(|| trend::judge(past, &job.records, at)), ..failure }
    };
    let failures = seen.into_iter().enumerate().map(judged).collect();
    let runs_of = |job: &JobRuns| {
        let run = |record: &RunRecord| Run {
            job: job.job.name.clone(),
            superseded: survey.is_superseded(&record.run),
            ..record.run.clone()
        };
        job.records.iter().map(run).collect::<Vec<_>>()
    };
    let mut report = Report {
        subject: survey.subject.clone(),
        failures,
        runs: survey.jobs.iter().flat_map(runs_of).collect(),
        jobs: survey.jobs.iter().map(|job| job.job.clone()).collect(),
        gaps: survey.gaps.clone(),
        warnings: warnings.iter().map(Masked::new).collect(),
        ..Report::default()
    };
    report.result = result(&report);
    problems::arrange(&mut report, &evidence);
    Assessment { report, evidence }
}

/// For each test in each job.
fn newest_of_each_problem<'a>(mut seen: Vec<Seen<'a>>) -> Vec<Seen<'a>> {
    let mut failures: Vec<Failure> = seen.iter_mut().map(|seen| std::mem::take(&mut seen.failure)).collect();
    groups::assign(&mut failures, &seen.iter().map(|seen| &seen.past.symptom).collect::<Vec<&Symptom>>());
    let (mut tests, mut problems) = (HashSet::default(), HashSet::default());
    let kept = |(seen, mut failure): (Seen<'a>, Failure)| {
        let test = (&seen.job.job.name, failure.id);
        failure.sighting.as_mut()?.is_outdated = !tests.insert(test);
        problems.insert((test, failure.group)).then_some(Seen { failure, ..seen })
    };
    seen.into_iter().zip(failures).filter_map(kept).collect()
}

/// As much of a case as a record keeps.
fn case_of(past: &PastFailure, order: usize) -> Case {
    let failure = &past.failure;
    let finding = Finding {
        kind: failure.kind,
        runner: Some(Runner::named(&failure.runner)),
        name: failure.name.to_string(),
        suite: failure.suite.as_deref().map(str::to_owned),
        message: failure.message.to_string(),
        source: past.place.0.to_string(),
        line: past.place.1,
        from_junit: past.from_junit,
        ..Finding::default()
    };
    Case { merged: Merged { status: failure.status, findings: vec![finding] }, symptom: past.symptom.clone(), order }
}

fn result(report: &Report) -> Outcome {
    let latest: Vec<Outcome> = report.latest_runs().map(|run| run.result).collect();
    let is_all_read = report.is_whole() && !latest.is_empty();
    let gravest = [Outcome::Failed, Outcome::Unknown, Outcome::Running, Outcome::Aborted]
        .into_iter()
        .find(|one| latest.contains(one));
    gravest.unwrap_or(if is_all_read { Outcome::Passed } else { Outcome::Unknown })
}
