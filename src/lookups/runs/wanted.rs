//! Which files of another build are worth their download.

use crate::formats::prow_json::Record;
use crate::model::{Failure, Kind, Report};
use crate::pipeline::Evidence;
use crate::sources::{File, Files, layout};
use crate::vocabulary::tokens::shape;
use std::collections::BTreeSet;

/// With more result files than this, a listing is cheaper than asking for each by name.
const NAMED_REPORTS: usize = 2;

#[derive(Clone, Hash)]
pub enum Wanted {
    /// All that cards are made from.
    All,
    Tests,
    Like {
        /// The shapes of the paths of the files, other than the log, that reported failures.
        reports: BTreeSet<u64>,
        log: bool,
        job_records: bool,
        /// Paths to try without a listing, and the tests that those must then name.
        shortcut: Option<(BTreeSet<String>, BTreeSet<u64>)>,
    },
}

impl Wanted {
    /// Files like those in which this report's failures were seen.
    pub fn to_judge(report: &Report, evidence: &Evidence) -> Self {
        let reports_of = |failure: &Failure| {
            let findings = evidence.of(failure).merged.findings.iter();
            let sources = findings.map(|finding| finding.source.as_str());
            sources.filter(|path| layout::may_hold_results(path)).map(str::to_owned).collect::<Vec<_>>()
        };
        let paths: BTreeSet<String> = report.failures.iter().flat_map(reports_of).collect();
        let log = report.failures.iter().any(|failure| reports_of(failure).is_empty());
        let tests = report.failures.iter().map(|failure| evidence.of(failure).merged.test_id()).collect();
        let has_shortcut =
            !log && paths.len() <= NAMED_REPORTS && report.build().is_some_and(|build| build.pull.is_some());
        Self::Like {
            reports: paths.iter().map(|path| shape(path.as_bytes())).collect(),
            log,
            job_records: report.failures.iter().any(|failure| failure.kind == Kind::Infra),
            shortcut: has_shortcut.then_some((paths, tests)),
        }
    }

    fn is_report(&self, path: &str) -> bool {
        match self {
            Self::Like { reports, .. } if !reports.is_empty() => reports.contains(&shape(path.as_bytes())),
            _ => layout::may_hold_results(path),
        }
    }

    pub(super) fn choose(&self, files: &Files) -> Files {
        let has_reports = files.iter().any(|file| self.is_report(&file.path));
        let needs_log = match self {
            Self::All | Self::Like { log: true, .. } => true,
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
