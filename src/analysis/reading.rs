//! All that a set of files holds, before it becomes a report.

use crate::formats::Findings;
use crate::formats::prow_json::Records;
use crate::limits;
use crate::related::Issue;
use crate::report::{counted, thousands};
use crate::sources::Files;

/// How much claim a log has to be shown first. The fields count in this order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct MainLog {
    pub is_build_log: bool,
    pub has_failures: bool,
    pub size: u64,
    pub path: String,
}

#[derive(Clone, Default)]
pub struct Reading {
    pub found: Findings,
    pub records: Records,
    pub issues: Vec<Issue>,
    /// With the members of archives in place of the archives.
    pub files: Files,
    pub main_log: Option<MainLog>,
    pub read_files: usize,
    /// Whether the end of a file is missing.
    pub is_cut: bool,
    pub binaries: Vec<String>,
    /// The members of an archive, still to be read.
    pub members: Files,
}

impl Reading {
    pub fn warning(path: &str, text: &str) -> Self {
        let mut reading = Self::default();
        reading.found.warnings.push(format!("{path}: {}.", text.trim_end_matches('.')));
        reading
    }

    pub fn absorb(&mut self, other: Self) {
        self.found.absorb(other.found);
        self.records.absorb(other.records);
        self.issues.extend(other.issues);
        self.files.extend(other.files);
        self.main_log = self.main_log.take().max(other.main_log);
        self.read_files += other.read_files;
        self.is_cut |= other.is_cut;
        self.binaries.extend(other.binaries);
        self.members.extend(other.members);
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.found.warnings.clone();
        warnings.extend(match self.binaries.as_slice() {
            [] => None,
            [one] => Some(format!(
                "{one} is a binary file, not a log. Open a text log, a JUnit file, or a gzip, zstd, zip or tar of them."
            )),
            all => Some(format!(
                "{} were skipped, among them {}.",
                counted(all.len(), "binary file"),
                all[..2].join(" and ")
            )),
        });
        let (left_out, shortened) = (self.found.left_out, self.found.shortened);
        let limit = thousands(limits::FAILURES as u64);
        warnings.extend(
            (left_out > 0)
                .then(|| format!("{} past the limit of {limit} were left out.", counted(left_out, "failure"))),
        );
        warnings.extend((shortened > 0).then(|| {
            format!(
                "The text of {} was shortened to save memory. The log has all of it.",
                counted(shortened, "failure")
            )
        }));
        warnings
    }
}
