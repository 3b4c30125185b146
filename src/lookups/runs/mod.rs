//! Reads other builds, with few requests, into the records that history needs.

mod record;
mod wanted;

pub use record::of_assessment;
pub use wanted::Wanted;

use super::{Input, remembered};
use crate::formats::junit::is_named_as_report;
use crate::investigate::history::RunRecord;
use crate::labels::size_label;
use crate::model::{Cause, Error, Failure, Gap, Masked, Outcome, Purpose, Retrieved, Run};
use crate::pipeline::{self, Assessment, Circumstances, Unobserved};
use crate::protocol::Progress;
use crate::sources::ci::{BuildRef, CiSystem, FoundBuild};
use crate::sources::{File, Files, Platform, layout};
use crate::text::hash;
use futures::StreamExt;
use std::rc::Rc;

const BUILDS_AT_ONCE: usize = 6;
/// A log stands in for missing JUnit files only up to this size.
const LARGEST_LOG_BYTES: u64 = 20 << 20;

/// How much is read of a build that passed.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Green {
    Result,
    ResultAndCommit,
    /// As much as of one that failed.
    Tests,
}

#[derive(Default)]
pub struct Runs {
    /// One for each build that was asked for.
    pub records: Vec<RunRecord>,
    pub gaps: Vec<Gap>,
}

#[derive(Clone)]
pub struct RunReader<'a> {
    pub platform: &'a Platform,
    pub system: &'a dyn CiSystem,
    pub wanted: Wanted,
    pub green: Green,
}

/// A build as it was read, for look-ups of its own.
pub struct Opened {
    pub assessment: Assessment,
    pub input: Input,
}

impl RunReader<'_> {
    pub fn with(&self, green: Green) -> Self {
        Self { green, ..self.clone() }
    }

    pub async fn read_all(&self, builds: &[BuildRef], listener: &dyn Fn(Progress)) -> Runs {
        let mut runs = Runs::default();
        let mut pending = futures::stream::iter(builds).map(|build| self.read(build)).buffered(BUILDS_AT_ONCE);
        while let Some((record, gap)) = pending.next().await {
            runs.records.push(record);
            runs.gaps.extend(gap);
            let task = "Reading builds".to_owned();
            listener(Progress { task, done: runs.records.len() as u64, total: builds.len() as u64 });
        }
        runs
    }

    pub async fn read(&self, build: &BuildRef) -> (RunRecord, Option<Gap>) {
        let key = build.link.as_ref().map(|link| format!("run/{link}/{:x}", hash((&self.wanted, self.green))));
        if let Some(record) = remembered::get(self.platform, key.as_deref()).await {
            return (record, None);
        }
        let (record, gap) = self.read_uncached(build).await;
        remembered::put(self.platform, key.as_deref().filter(|_| record.is_final()), &record).await;
        (record, gap)
    }

    pub async fn read_uncached(&self, build: &BuildRef) -> (RunRecord, Option<Gap>) {
        let retrieved = self.read_anew(build).await.unwrap_or_else(Retrieved::failed);
        let gap = Gap::in_file(&format!("Build {}", build.id), Purpose::History, &retrieved);
        (retrieved.into_parts().0.unwrap_or_else(|| unread(build)), gap)
    }

    /// Each step costs more requests than the one before, and is taken only if that has left something open.
    async fn read_anew(&self, build: &BuildRef) -> Result<Retrieved<RunRecord>, Error> {
        let mut known = FoundBuild { build: build.clone(), ..FoundBuild::default() };
        let wants_commit = self.green == Green::ResultAndCommit;
        let first_files: &[&str] = match self.green {
            Green::Result => &["finished.json"],
            Green::ResultAndCommit => &["finished.json", "prowjob.json"],
            Green::Tests => &[],
        };
        self.peek(&mut known, first_files).await;
        let has_ended = known.files.iter().any(|file| file.path == "finished.json");
        if has_ended {
            let mut record = self.of_known(&known).await;
            if wants_commit && record.run.commit.is_none() && self.peek(&mut known, &["started.json"]).await {
                record = self.of_known(&known).await;
            }
            if record.is_whole && matches!(record.run.result, Outcome::Passed | Outcome::Aborted) {
                return Ok(Retrieved::Whole(RunRecord { is_result_only: true, ..record }));
            }
            if let Wanted::Like { shortcut: Some((paths, tests)), .. } = &self.wanted
                && self.peek(&mut known, &Vec::from_iter(paths.iter().map(String::as_str))).await
                && let record = self.of_known(&known).await
                && record.is_whole
                && tests.iter().all(|test| record.names(*test))
            {
                return Ok(Retrieved::Whole(record));
            }
        }
        if matches!(self.wanted, Wanted::Tests) && has_ended {
            let build = known.build.clone();
            let (_, results) = futures::join!(
                self.peek(&mut known, &["prowjob.json"]),
                self.system.files_like(&build, layout::RESULTS_GLOB)
            );
            known.files.extend(results?.into_iter().filter(|file| is_named_as_report(&file.path)));
            let record = self.of_known(&known).await;
            if record.is_whole && record.run.commit.is_some() && record.failed.iter().any(|past| past.failure.is_hard())
            {
                return Ok(Retrieved::Whole(record));
            }
        }
        let mut found = self.system.build(&known.build).await?;
        for fetched in known.files {
            found.files.iter_mut().filter(|file| file.path == fetched.path).for_each(|file| *file = fetched.clone());
        }
        let mut assessment = self.assess(&found, self.wanted.choose(&found.files)).await.0;
        let says_why = assessment.report.failures.iter().any(Failure::is_hard);
        if matches!(self.wanted, Wanted::Tests) && assessment.report.result == Outcome::Failed && !says_why {
            assessment = self.assess(&found, found.files.clone()).await.0;
        }
        let fault = assessment.report.gaps.first().map(|gap| gap.error.clone());
        Ok(Retrieved::new(of_assessment(&assessment.report, &assessment.evidence, &found.build), fault))
    }

    /// How a build ended and what it tested, if its last record tells that.
    pub async fn result_of(&self, build: &BuildRef) -> Option<RunRecord> {
        let mut known = FoundBuild { build: build.clone(), ..FoundBuild::default() };
        self.peek(&mut known, &["finished.json"]).await.then_some(())?;
        let mut record = self.of_known(&known).await;
        if record.run.commit.is_none() {
            self.peek(&mut known, &["prowjob.json"]).await;
            record = self.of_known(&known).await;
        }
        record.is_whole.then_some(RunRecord { is_result_only: true, ..record })
    }

    /// Says whether any of the files is there.
    async fn peek(&self, known: &mut FoundBuild, names: &[&str]) -> bool {
        if names.iter().all(|name| known.files.iter().any(|file| file.path == *name)) {
            return true;
        }
        let Ok(mut more) = self.system.peek(&known.build, names).await else { return false };
        more.files.retain(|file| names.contains(&file.path.as_str()));
        let has_any = !more.files.is_empty();
        *known = FoundBuild { files: [&known.files[..], &more.files].concat(), ..more };
        has_any
    }

    async fn of_known(&self, known: &FoundBuild) -> RunRecord {
        let Assessment { report, evidence } = self.assess(known, known.files.clone()).await.0;
        of_assessment(&report, &evidence, &known.build)
    }

    /// All of a build that cards are made from. It is not cached.
    pub async fn open(&self, build: &BuildRef, system: Rc<dyn CiSystem>) -> Result<Opened, Error> {
        let found = self.system.build(build).await?;
        let (assessment, files) = self.assess(&found, found.files.clone()).await;
        Ok(Opened { assessment, input: Input::of_build(system, found, files) })
    }

    async fn assess(&self, found: &FoundBuild, mut files: Files) -> (Assessment, Files) {
        let is_too_large = |file: &File| {
            !matches!(self.wanted, Wanted::All)
                && layout::is_build_log(&file.path)
                && file.download_size() > LARGEST_LOG_BYTES
        };
        let mut gaps = found.gaps.clone();
        for log in files.extract_if(.., |file| is_too_large(file)) {
            let message = format!("a log over {} is not downloaded for history", size_label(LARGEST_LOG_BYTES));
            gaps.push(Gap::new(&log.path, Purpose::Failures, Error::new(Cause::Limit, message).about(&log.path)));
        }
        let mut contents = pipeline::read(self.platform, files, &Files::new(), &Unobserved).await;
        contents.take_stated(found.stated.clone());
        let (files, now) = (std::mem::take(&mut contents.files), self.platform.host.now());
        (
            pipeline::assess(contents, &Circumstances { facts: Some(&found.facts), gaps: &gaps, warnings: &[], now }),
            files,
        )
    }
}

/// In place of a build that could not be read, or has not been yet.
pub fn unread(build: &BuildRef) -> RunRecord {
    let run = Run { id: Masked::new(&build.id), url: build.link.as_ref().map(Masked::new), ..Run::default() };
    RunRecord { run, ..RunRecord::default() }
}
