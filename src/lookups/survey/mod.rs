//! Reads many builds at once: of jobs, of a dashboard, of a pull request, or those that were named.

mod dashboard;
mod jobs;
pub mod parts;
mod pull;
mod table;

use super::Options;
use super::runs::{self, Green, Opened, RunReader, Wanted};
use crate::limits;
use crate::model::{Error, Gap, Job, Masked, Outcome, Purpose, Subject};
use crate::pipeline::Pace;
use crate::pipeline::survey::{JobRuns, Survey};
use crate::protocol::Progress;
use crate::sources::Platform;
use crate::sources::ci::{self, BuildRef, CiSystem, Many};
use crate::sources::link::refused;
use futures::StreamExt;
use parts::Parts;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const JOBS_AT_ONCE: usize = 32;

pub struct Surveyor<'a> {
    pub platform: &'a Rc<Platform>,
    pub options: &'a Options,
    pub survey: RefCell<Survey>,
    pub parts: &'a Parts,
    /// Some of it was read with a token, from a private repository.
    pub is_private: Cell<bool>,
    pub interim: &'a dyn Fn(&Survey),
    pub progress: &'a dyn Fn(Progress),
    pub pace: Pace,
}

impl Surveyor<'_> {
    /// Fails only if nothing could be read.
    pub async fn read(&self, wanted: &[Many]) -> Result<(), Error> {
        let is_of_jobs = |many: &Many| matches!(many, Many::Job(_) | Many::Dashboard { .. });
        let is_read = |many: &Many| match &wanted[0] {
            first @ Many::Pull { .. } => many == first,
            first => is_of_jobs(first) == is_of_jobs(many) && !matches!(many, Many::Pull { .. }),
        };
        if !wanted.iter().all(is_read) {
            self.warn(
                "Builds, jobs and a pull request cannot be shown together, so only links like the first were read.",
            );
        }
        match &wanted[0] {
            Many::Pull { repo, number, folders } => pull::read(self, repo.as_deref(), *number, folders).await?,
            Many::Builds(_) => self.read_builds(wanted).await,
            Many::Job(_) | Many::Dashboard { .. } => jobs::read(self, wanted).await,
        }
        let survey = self.survey.borrow();
        let mut records = survey.jobs.iter().flat_map(|job| &job.records);
        match records.any(|record| record.is_whole || record.run.result != Outcome::Unknown) {
            true => Ok(()),
            false => {
                Err(survey.gaps.first().map_or_else(|| refused("There are no builds here."), |gap| gap.error.clone()))
            }
        }
    }

    async fn read_builds(&self, wanted: &[Many]) {
        self.survey.borrow_mut().subject = Subject::Builds;
        let builds = wanted.iter().flat_map(|many| if let Many::Builds(builds) = many { &builds[..] } else { &[] });
        let mut builds: Vec<&BuildRef> = builds.collect();
        builds.dedup();
        let slots = self.add_jobs(builds.into_iter().map(|build| (format!("Build {}", build.id), build)).collect());
        futures::stream::iter(slots).for_each_concurrent(JOBS_AT_ONCE, |(at, build)| self.open(at, build)).await;
    }

    /// Gives each its place in the survey, up to the limit.
    fn add_jobs<T>(&self, mut jobs: Vec<(String, T)>) -> Vec<(usize, T)> {
        if jobs.len() > limits::JOBS {
            self.warn(&format!("Only the first {} of {} jobs were read.", limits::JOBS, jobs.len()));
            jobs.truncate(limits::JOBS);
        }
        let all = &mut self.survey.borrow_mut().jobs;
        let add = |(name, job): (String, T)| {
            all.push(JobRuns { job: Job { name: Masked::new(name), ..Job::default() }, records: Vec::new() });
            (all.len() - 1, job)
        };
        jobs.into_iter().map(add).collect()
    }

    /// Reads all of a build, as the only one of a job.
    async fn open(&self, at: usize, build: &BuildRef) {
        match open(self.platform, self.options, build).await {
            Ok(opened) => self.take(at, build, opened),
            Err(error) => self.fail(at, &error),
        }
    }

    fn take(&self, at: usize, build: &BuildRef, opened: Opened) {
        let (report, evidence) = (&opened.assessment.report, &opened.assessment.evidence);
        let record =
            runs::of_assessment(report, evidence, opened.input.origin.as_ref().map_or(build, |origin| &origin.build));
        self.survey.borrow_mut().gaps.extend(report.gaps.iter().map(|gap| gap.about(&record.run.job)));
        self.is_private.update(|is_private| is_private || opened.input.is_private);
        self.parts.keep(record.run.url.as_deref().unwrap_or_default(), opened);
        self.change(at, |job| {
            job.job.name = Some(record.run.job.clone()).filter(|name| !name.is_empty()).unwrap_or(job.job.name.clone());
            job.job.url = record.facts.job_folder.clone();
            job.records = vec![record];
        });
    }

    fn fail(&self, at: usize, error: &Error) {
        let survey = &mut *self.survey.borrow_mut();
        let job = &mut survey.jobs[at].job;
        job.error = Some(error.message.clone());
        survey.gaps.push(Gap::new(&job.name, Purpose::Failures, error.about(&job.name)));
    }

    fn warn(&self, warning: &str) {
        self.survey.borrow_mut().warnings.push(warning.to_owned());
    }

    fn change(&self, at: usize, change: impl FnOnce(&mut JobRuns)) {
        change(&mut self.survey.borrow_mut().jobs[at]);
        let (survey, host) = (self.survey.borrow(), &*self.platform.host);
        let records = || survey.jobs.iter().flat_map(|job| &job.records);
        let done =
            survey.jobs.iter().filter(|job| job.records.last().is_some_and(|oldest| oldest.is_whole)).count() as u64;
        (self.progress)(Progress { task: "Reading builds".to_owned(), done, total: survey.jobs.len() as u64 });
        if self.pace.is_due(host) && records().any(|record| !record.failed.is_empty()) {
            self.pace.run(host, || (self.interim)(&survey));
        }
    }
}

async fn open(platform: &Rc<Platform>, options: &Options, build: &BuildRef) -> Result<Opened, Error> {
    open_in(platform, ci::owner(platform, options.token.as_deref(), build.link.as_deref().unwrap_or_default())?, build)
        .await
}

async fn open_in(platform: &Platform, system: Rc<dyn CiSystem>, build: &BuildRef) -> Result<Opened, Error> {
    RunReader { platform, system: &*system, wanted: Wanted::All, green: Green::Tests }.open(build, system.clone()).await
}
