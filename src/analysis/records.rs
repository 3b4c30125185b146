//! Reads other builds, with few requests, into the records that history needs.

use super::assemble::{FailureFacts, assemble};
use super::{Analysis, State, input};
use crate::explain::words::shape;
use crate::formats::junit::is_named_as_report;
use crate::formats::prow_json::Record;
use crate::investigate::history::{Fallen, RunRecord};
use crate::order::Order;
use crate::report::{Build, Failure, Kind, Outcome, Run, counted, file_name};
use crate::sources::Files;
use crate::sources::url::Place;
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
        /// The shapes of the paths of JUnit files.
        reports: BTreeSet<u64>,
        log: bool,
    },
}

impl Wanted {
    /// Files like those in which this build's failures were seen.
    pub fn to_judge(state: &State) -> Self {
        let failures = state.report.failures.iter().zip(&state.facts.failures);
        let paths = state.facts.failures.iter().flat_map(|facts| &facts.reports);
        Self::Like {
            reports: paths.map(|path| shape(path.as_bytes())).collect(),
            log: failures.into_iter().any(|(failure, facts)| failure.kind == Kind::Test && facts.reports.is_empty()),
        }
    }

    pub fn keep(&self, files: &mut Files) {
        let is_report = |path: &str| match self {
            Self::Result => false,
            Self::Like { reports, .. } if !reports.is_empty() => reports.contains(&shape(path.as_bytes())),
            _ => is_named_as_report(path),
        };
        let needs_log = match self {
            Self::Result => false,
            Self::Like { log: true, .. } => true,
            _ => !files.iter().any(|file| is_report(&file.path)),
        };
        files.retain(|file| match Record::by_name(&file.path) {
            Some(Record::Pod | Record::Clones) => needs_log,
            Some(_) => true,
            None => {
                is_report(&file.path)
                    || needs_log && file.path.ends_with("build-log.txt") && file.download_size() <= LARGEST_LOG_BYTES
            }
        });
    }
}

impl Analysis {
    /// Also tells whether every file could be read.
    pub(super) async fn record(&self, files: Files, from_path: &Build, url: Option<String>) -> (RunRecord, bool) {
        let reading = self.read_files(files, None).await;
        let (report, facts) = assemble(&reading, Some(from_path), self.host.now());
        let build = report.build.unwrap_or_default();
        let run = Run {
            id: from_path.id.clone().unwrap_or_default(),
            job: build.job.unwrap_or_default(),
            url,
            result: report.result,
            started: build.started,
            commit: build.commit,
            pull: build.pull,
            failures: report.failures.len(),
        };
        let fallen = |(failure, facts): (Failure, FailureFacts)| {
            let Failure { id, kind, status, name, suite, location, group, .. } = failure;
            let failure = Failure { id, kind, status, name, suite, location, ..Failure::default() };
            Fallen { failure, test_id: facts.test_id, symptom: facts.symptom, together: report.groups[group].count }
        };
        let is_whole = reading.read_files == reading.files.len() && !reading.is_cut;
        if !is_whole {
            self.warn(format!("Some files of build {} could not be read, so its tests may show as not run.", run.id));
        }
        let found = reading.found;
        let finished_suites = if found.junit_tests == 0 { found.finished_suites } else { Default::default() };
        let mut failed: Vec<Fallen> = report.failures.into_iter().zip(facts.failures).map(fallen).collect();
        failed.order_by(|fallen| fallen.failure.name.clone());
        (RunRecord { run, failed, passed: found.passed, finished_suites }, is_whole)
    }

    async fn remote_record(&self, place: Place, wanted: &Wanted) -> Result<RunRecord, String> {
        let key = format!("run-2/{}/{place}/{:x}", self.site.endpoints.storage, crate::text::hash(wanted));
        if let Some(record) = self.host.cached(&key).await {
            return Ok(record);
        }
        let mut build = self.storage().find_build(&[place]).await?;
        wanted.keep(&mut build.files);
        let from_path = input::build_at(&build.place, &self.site);
        let (record, is_whole) = self.record(build.files, &from_path, Some(build.place.to_string())).await;
        if is_whole && !matches!(record.run.result, Outcome::Running | Outcome::Unknown) {
            self.host.cache(&key, &record).await;
        }
        Ok(record)
    }

    /// Fails if there are builds and none can be read.
    pub(super) async fn remote_records(&self, places: Vec<Place>, wanted: &Wanted) -> Result<Vec<RunRecord>, String> {
        let (total, mut records, mut unread) = (places.len() as u64, Vec::new(), Vec::new());
        let read = async |place: Place| (file_name(&place.path).to_owned(), self.remote_record(place, wanted).await);
        let mut pending = futures::stream::iter(places).map(read).buffered(BUILDS_AT_ONCE);
        while let Some((id, record)) = pending.next().await {
            self.progress("Reading builds", (records.len() + unread.len()) as u64 + 1, total);
            match record {
                Ok(record) => records.push(record),
                Err(problem) if unread.len() as u64 + 1 == total => return Err(problem),
                Err(_) => unread.push(id),
            }
        }
        if !unread.is_empty() {
            self.warn(format!(
                "History leaves out {} that could not be read: {}.",
                counted(unread.len(), "build"),
                unread.join(", ")
            ));
        }
        Ok(records)
    }
}
