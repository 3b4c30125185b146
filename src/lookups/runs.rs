//! Reads other builds, with few requests, into the records that history needs.

use super::remembered;
use crate::formats::prow_json::Record;
use crate::investigate::history::{PastFailure, RunRecord};
use crate::labels::size_label;
use crate::model::{Cause, Error, Failure, Gap, Kind, Masked, Outcome, Purpose, Report, Retrieved, Run};
use crate::pipeline::{self, Assessment, Circumstances, Evidence, Unobserved};
use crate::protocol::Progress;
use crate::sources::ci::{BuildRef, CiSystem, FoundBuild};
use crate::sources::{File, Files, Platform, layout};
use crate::text::hash;
use crate::vocabulary::tokens::shape;
use futures::StreamExt;
use std::collections::BTreeSet;

const BUILDS_AT_ONCE: usize = 4;
/// A log stands in for missing JUnit files only up to this size.
const LARGEST_LOG_BYTES: u64 = 20 << 20;

/// Which files of another build are worth their download.
#[derive(Hash)]
pub enum Wanted {
    Result,
    Tests,
    Like {
        /// The shapes of the paths of the files, other than the log, that reported failures.
        reports: BTreeSet<u64>,
        log: bool,
        job_records: bool,
    },
}

impl Wanted {
    /// Files like those in which this report's failures were seen.
    pub fn to_judge(report: &Report, evidence: &Evidence) -> Self {
        let reports_of = |failure: &Failure| {
            let findings = evidence.of(failure).merged.findings.iter();
            let sources = findings.map(|finding| finding.source.as_str());
            sources.filter(|path| layout::may_hold_results(path)).map(|path| shape(path.as_bytes())).collect::<Vec<_>>()
        };
        Self::Like {
            reports: report.failures.iter().flat_map(reports_of).collect(),
            log: report.failures.iter().any(|failure| reports_of(failure).is_empty()),
            job_records: report.failures.iter().any(|failure| failure.kind == Kind::Infra),
        }
    }

    fn is_report(&self, path: &str) -> bool {
        match self {
            Self::Result => false,
            Self::Like { reports, .. } if !reports.is_empty() => reports.contains(&shape(path.as_bytes())),
            _ => layout::may_hold_results(path),
        }
    }

    fn choose(&self, files: &Files) -> Files {
        let has_reports = files.iter().any(|file| self.is_report(&file.path));
        let needs_log = match self {
            Self::Result => false,
            Self::Like { log: true, .. } => true,
            _ => !has_reports,
        };
        let needs_job_records = needs_log || matches!(self, Self::Like { job_records: true, .. });
        let is_wanted = |file: &File| match Record::by_name(&file.path) {
            Some(Record::Pod | Record::Clones) => needs_job_records,
            Some(_) => true,
            None => self.is_report(&file.path) || needs_log && !layout::may_hold_results(&file.path),
        };
        files.iter().filter(|file| is_wanted(file)).cloned().collect()
    }
}

pub struct Runs {
    /// One for each build that was asked for.
    pub records: Vec<RunRecord>,
    pub gaps: Vec<Gap>,
}

pub struct RunReader<'a> {
    pub platform: &'a Platform,
    pub system: &'a dyn CiSystem,
    pub wanted: Wanted,
}

impl RunReader<'_> {
    pub async fn read_all(&self, builds: &[BuildRef], listener: &dyn Fn(Progress)) -> Runs {
        let mut runs = Runs { records: Vec::new(), gaps: Vec::new() };
        let read = async |build| (build, self.read(build).await);
        let mut pending = futures::stream::iter(builds).map(read).buffered(BUILDS_AT_ONCE);
        while let Some((build, retrieved)) = pending.next().await {
            runs.gaps.extend(Gap::in_file(&format!("Build {}", build.id), Purpose::History, &retrieved));
            let (record, _) = retrieved.into_parts();
            runs.records.push(record.unwrap_or_else(|| RunRecord { run: bare_run(build), ..RunRecord::default() }));
            let task = "Reading builds".to_owned();
            listener(Progress { task, done: runs.records.len() as u64, total: builds.len() as u64 });
        }
        runs
    }

    async fn read(&self, build: &BuildRef) -> Retrieved<RunRecord> {
        let key = build.link.as_ref().map(|link| format!("run/{link}/{:x}", hash(&self.wanted)));
        if let Some(record) = remembered::get(self.platform, key.as_deref()).await {
            return Retrieved::Whole(record);
        }
        let retrieved = match self.system.build(build).await {
            Ok(found) => self.record(found).await,
            Err(error) => Retrieved::failed(error),
        };
        if let Retrieved::Whole(record) = &retrieved
            && !matches!(record.run.result, Outcome::Running | Outcome::Unknown)
        {
            remembered::put(self.platform, key.as_deref(), record).await;
        }
        retrieved
    }

    async fn record(&self, mut found: FoundBuild) -> Retrieved<RunRecord> {
        let mut files = self.wanted.choose(&found.files);
        let is_too_large = |file: &File| layout::is_build_log(&file.path) && file.download_size() > LARGEST_LOG_BYTES;
        for log in files.extract_if(.., |file| is_too_large(file)) {
            let message = format!("a log over {} is not downloaded for history", size_label(LARGEST_LOG_BYTES));
            found.gaps.push(Gap::new(&log.path, Purpose::Failures, Error::new(Cause::Limit, message).about(&log.path)));
        }
        let contents = pipeline::read(self.platform, files.clone(), &files, &Unobserved).await;
        let now = self.platform.host.now();
        let circumstances = Circumstances { facts: Some(&found.facts), gaps: &found.gaps, warnings: &[], now };
        let assessment = pipeline::assess(contents, &circumstances);
        let fault = assessment.report.gaps.first().map(|gap| gap.error.clone());
        Retrieved::new(into_record(assessment, &found.build), fault)
    }
}

fn bare_run(build: &BuildRef) -> Run {
    Run { id: Masked::new(&build.id), url: build.link.as_ref().map(Masked::new), ..Run::default() }
}

fn into_record(Assessment { report, evidence }: Assessment, build: &BuildRef) -> RunRecord {
    let facts = report.build().cloned().unwrap_or_default();
    let is_whole = report.gaps.is_empty();
    let run = Run {
        job: facts.job.unwrap_or_default(),
        result: report.result,
        started: facts.started,
        commit: facts.commit,
        kubernetes_commit: facts.kubernetes_commit,
        pull: facts.pull,
        failures: is_whole.then_some(report.failures.len()),
        ..bare_run(build)
    };
    let passes = &evidence.passes;
    let whole_runners = passes.whole_runners.difference(&passes.partial_runners).map(|&name| name.to_owned()).collect();
    let past = |failure: &Failure| {
        let case = evidence.of(failure);
        PastFailure {
            failure: Failure { message: Masked::default(), ..failure.clone() },
            test_id: case.merged.test_id(),
            symptom: case.symptom.clone(),
            from_junit: case.merged.findings.iter().any(|finding| finding.from_junit),
            together: report.groups[failure.group].count,
        }
    };
    let mut failed: Vec<PastFailure> = report.failures.iter().map(past).collect();
    failed.sort_by(|a, b| a.failure.name.cmp(&b.failure.name));
    let passes = evidence.passes;
    RunRecord { run, is_whole, failed, passed: passes.tests, whole_runners, whole_suites: passes.whole_suites }
}
