//! Reads other builds: the earlier ones of this build's job, or all of a job or pull request.

use super::assemble::{assemble, safe_change};
use super::{Analysis, input, layout};
use crate::explain::secrets::safe;
use crate::explain::words::shape;
use crate::formats::prow_json::Record;
use crate::investigate::history::{self, Fallen, RunRecord};
use crate::order::Order;
use crate::protocol::Lookup;
use crate::related::queries;
use crate::report::{Build, Change, Failure, Outcome, Report, Run, VERSION, counted, file_name};
use crate::sources::bucket::Refusal;
use crate::sources::url::Place;
use crate::sources::{Files, job};
use futures::StreamExt;
use std::collections::BTreeSet;

const BUILDS_AT_ONCE: usize = 4;
const BUILDS_OF_A_JOB: usize = 20;
/// A log stands in for missing JUnit files only up to this size.
const LARGEST_LOG_BYTES: u64 = 20 << 20;
const JUDGED_FAILURES: usize = 1000;

/// Which files of another build are worth their download.
#[derive(Hash)]
enum Wanted {
    Result,
    Tests,
    /// JUnit files whose paths have these shapes.
    Reports(BTreeSet<u64>),
}

impl Wanted {
    fn keep(&self, files: &mut Files) {
        let is_report = |path: &str| match self {
            Self::Result => false,
            Self::Tests => path.ends_with(".xml"),
            Self::Reports(shapes) => path.ends_with(".xml") && shapes.contains(&shape(path.as_bytes())),
        };
        let needs_log = !matches!(self, Self::Result) && !files.iter().any(|file| is_report(&file.path));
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
    async fn record(&self, files: Files, from_path: &Build, url: Option<String>) -> (RunRecord, bool) {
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
        let fallen = |(failure, symptom): (Failure, _)| {
            let Failure { id, kind, status, name, suite, location, group, .. } = failure;
            let failure = Failure { id, kind, status, name, suite, location, ..Failure::default() };
            Fallen { failure, symptom, together: report.groups[group].count }
        };
        let is_whole = reading.read_files == reading.files.len() && !reading.is_cut;
        let found = reading.found;
        let finished_suites = if found.junit_tests == 0 { found.finished_suites } else { Default::default() };
        let failed = report.failures.into_iter().zip(facts.symptoms).map(fallen).collect();
        (RunRecord { run, failed, passed: found.passed, finished_suites }, is_whole)
    }

    async fn remote_record(&self, place: Place, wanted: &Wanted) -> Result<RunRecord, String> {
        let key = format!("run-1/{}/{place}/{:x}", self.site.endpoints.storage, crate::text::hash(wanted));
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

    async fn remote_records(&self, places: Vec<Place>, wanted: &Wanted) -> Vec<RunRecord> {
        let (total, mut records, mut unread) = (places.len() as u64, Vec::new(), Vec::new());
        let read = async |place: Place| (file_name(&place.path).to_owned(), self.remote_record(place, wanted).await);
        let mut pending = futures::stream::iter(places).map(read).buffered(BUILDS_AT_ONCE);
        while let Some((id, record)) = pending.next().await {
            self.progress("Reading builds", (records.len() + unread.len()) as u64 + 1, total);
            match record {
                Ok(record) => records.push(record),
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
        records
    }

    async fn earlier_records(&self, count: usize) -> Result<Vec<RunRecord>, String> {
        let sources: BTreeSet<u64> = {
            let failures = &self.state().report.failures;
            let sources = failures.iter().flat_map(|failure| &failure.occurrences).map(|occurrence| &occurrence.source);
            sources.filter(|source| source.ends_with(".xml")).map(|source| shape(source.as_bytes())).collect()
        };
        let wanted = if sources.is_empty() { Wanted::Tests } else { Wanted::Reports(sources) };
        let Some((place, _)) = self.state().bucket.clone() else {
            let (earlier, mut records) = (self.options.borrow().earlier.clone(), Vec::new());
            for (id, files) in earlier.into_iter().take(count) {
                let mut files = layout::without_common_folder(files);
                let for_cards = layout::for_cards(&files);
                files.retain(|file| for_cards(file));
                wanted.keep(&mut files);
                records.push(self.record(files, &Build { id: Some(id), ..Build::default() }, None).await.0);
            }
            return Ok(records);
        };
        let facts = job::facts(&place);
        let (folder, id) = facts
            .job_folder
            .zip(facts.id.parse().ok())
            .ok_or("This build's path does not say which job it belongs to.")?;
        let places =
            job::recent(self.storage(), &folder, Some(id), count).await.map_err(|refusal| refusal.explain(&folder))?;
        Ok(self.remote_records(places, &wanted).await)
    }

    pub(super) async fn read_history(&self) {
        let count = self.options.borrow().history;
        let has_job = self.state().bucket.is_some() || !self.options.borrow().earlier.is_empty();
        if count == 0 || !has_job || self.state().report.failures.is_empty() {
            return;
        }
        self.update(|state| state.lookups.history = Lookup::Busy);
        let records = self.earlier_records(count).await;
        self.update(|state| match records {
            Ok(records) => {
                let build = state.report.build.clone().unwrap_or_default();
                for (failure, symptom) in
                    state.report.failures.iter_mut().zip(&state.facts.symptoms).take(JUDGED_FAILURES)
                {
                    failure.history = Some(history::judge(failure, symptom, &build, &records));
                }
                state.report.runs = records.iter().map(|record| record.run.clone()).collect();
                state.lookups.history = Lookup::Done;
            }
            Err(problem) => state.lookups.history = Lookup::Stopped(problem),
        });
    }

    /// Tries each spelling of the folders until one has builds.
    async fn first_with_builds(
        &self,
        folders: &[Place],
        list: impl AsyncFn(&Place) -> Result<Vec<Place>, Refusal>,
    ) -> Result<Vec<Place>, String> {
        let mut problem = None;
        for folder in self.storage().spellings(folders) {
            match list(&folder).await {
                Ok(builds) if !builds.is_empty() => return Ok(builds),
                Ok(_) => problem = problem.or(Some(Refusal::Absent.explain(&folder))),
                Err(refusal) => problem = Some(refusal.explain(&folder)),
            }
        }
        Err(problem.unwrap_or_default())
    }

    pub(super) async fn read_job(&self, folder: &Place) -> Result<(), String> {
        let count = self.options.borrow().history.max(BUILDS_OF_A_JOB);
        let places = self
            .first_with_builds(std::slice::from_ref(folder), async |folder| {
                job::recent(self.storage(), folder, None, count).await
            })
            .await?;
        let records = self.remote_records(places, &Wanted::Tests).await;
        self.list_runs(
            &records,
            &format!("the last {} of {}", counted(records.len(), "build"), file_name(&folder.path)),
        );
        self.state.borrow_mut().report.grid = history::grid(&records);
        Ok(())
    }

    pub(super) async fn read_pull(&self, folders: &[Place]) -> Result<(), String> {
        let places = self.first_with_builds(folders, async |folder| job::of_pull(self.storage(), folder).await).await?;
        let records = self.remote_records(places, &Wanted::Result).await;
        self.list_runs(
            &records,
            &format!("{} of pull request {}", counted(records.len(), "build"), file_name(&folders[0].path)),
        );
        Ok(())
    }

    fn list_runs(&self, records: &[RunRecord], what: &str) {
        let runs: Vec<Run> = records.iter().map(|record| record.run.clone()).collect();
        let failed = runs.iter().filter(|run| run.result == Outcome::Failed).count();
        let report = &mut self.state.borrow_mut().report;
        let verdict = safe(&format!("{failed} of {what} failed"));
        *report = Report {
            version: VERSION,
            verdict,
            runs,
            warnings: std::mem::take(&mut report.warnings),
            ..Report::default()
        };
    }

    /// Lists what was merged between a failure's last green and first red builds, the likeliest first.
    pub async fn list_changes(&self, at: usize) {
        let Some(failure) = self.state().report.failures.get(at).cloned() else { return };
        let range = failure.history.as_ref().and_then(|history| history.range.as_ref());
        let Some(range) =
            range.and_then(|range| regex!(r"github\.com/(.+)/compare/(\w+)\.\.\.(\w+)").captures(&range.url))
        else {
            return;
        };
        match self.github().changes(&range[1], &range[2], &range[3]).await {
            Ok((changes, is_cut)) => {
                let mut changes: Vec<Change> = changes
                    .iter()
                    .map(|change| Change { why: concern(change, &failure), ..safe_change(change) })
                    .collect();
                changes.order_by(|change| change.why.is_none());
                if is_cut {
                    self.warn(
                        "GitHub lists only the first 250 commits of a range. Its own page has the rest.".to_owned(),
                    );
                }
                self.update(|state| {
                    state.report.failures[at]
                        .history
                        .iter_mut()
                        .for_each(|history| history.changes = Some(changes.clone()))
                });
            }
            Err(problem) => self.update(|state| state.lookups.history = Lookup::Stopped(problem)),
        }
    }
}

/// Why a change may concern a failure.
fn concern(change: &Change, failure: &Failure) -> Option<String> {
    let named = change
        .fixes
        .iter()
        .chain(&change.mentions)
        .find(|named| failure.issues.iter().any(|issue| issue.number == named.number));
    let shared = queries::shared_words(&change.title, failure);
    let by_words = (!shared.is_empty()).then(|| format!("mentions {}", shared.join(", ")));
    named.map(|issue| format!("mentions #{}", issue.number)).or(by_words)
}
