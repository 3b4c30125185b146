//! All that a set of files holds, before it becomes a report.

use crate::formats::prow_json::Records;
use crate::formats::{Finding, Findings, names};
use crate::labels::{counted, thousands};
use crate::limits;
use crate::model::{Error, Gap, Masked, Outcome, Purpose, Retrieved};
use crate::related::Issue;
use crate::sources::{File, Files};
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Contents {
    pub findings: Findings,
    pub records: Records,
    pub issues: Vec<Issue>,
    /// With the members of archives in place of the archives.
    pub files: Files,
    pub main_log: Option<MainLog>,
    /// A passing run of the same tests that came with the failing one.
    pub passing_run: Files,
    /// Whether any of the files was text.
    pub has_text: bool,
    pub binaries: Vec<Masked>,
    pub gaps: Vec<Gap>,
    pub warnings: Vec<String>,
}

/// How much claim a log has to be shown first. The fields count in this order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct MainLog {
    pub is_build_log: bool,
    pub has_failures: bool,
    pub size: u64,
    pub path: Masked,
}

impl Contents {
    /// As much as was read of one file, with a gap for the rest.
    pub(super) fn of_file(path: &str, retrieved: Retrieved<Self>) -> Self {
        let gap = Gap::in_file(path, Purpose::Failures, &retrieved);
        let (contents, fault) = retrieved.into_parts();
        let mut contents = contents.unwrap_or_default();
        contents.gaps.extend(gap);
        if let Some(fault) = fault {
            contents.findings.forget_ending(fault.cause);
        }
        contents
    }

    pub fn absorb(&mut self, other: Self) {
        self.findings.absorb(other.findings);
        self.records.absorb(other.records);
        self.issues.extend(other.issues);
        self.files.extend(other.files);
        self.main_log = self.main_log.take().max(other.main_log);
        self.has_text |= other.has_text;
        self.binaries.extend(other.binaries);
        self.gaps.extend(other.gaps);
        self.warnings.extend(other.warnings);
    }

    /// What a CI system's API says of a build is its word on the outcome.
    pub fn take_stated(&mut self, stated: Findings) {
        let outcome = stated.outcome;
        self.findings.absorb(stated);
        if outcome != Outcome::Unknown {
            (self.findings.outcome, self.has_text) = (outcome, true);
        }
    }

    /// Whether this passed where the other failed. Files of one run name each test once.
    pub(super) fn is_passing_run_of(&self, red: &Self) -> bool {
        let passes = &self.findings.passes;
        let has_passed = |failed: &Finding| {
            passes.tests.contains(&failed.test_id())
                || passes.whole_suites.contains(&names::suite_id(failed.suite.as_deref()))
                || failed.runner.is_some_and(|runner| passes.whole_runners.contains(runner.name))
        };
        self.findings.outcome == Outcome::Passed
            && self.findings.failures.list.is_empty()
            && self.main_log.is_some()
            && red.findings.failures.list.iter().any(has_passed)
    }

    pub(super) fn set_aside(&mut self, green: Self) {
        let note = |file: &Rc<File>| {
            format!("{} passed the tests that failed, so it is the passing run to compare with.", file.path)
        };
        self.warnings.extend(green.files.first().map(note));
        self.passing_run = green.files;
    }

    /// Beside the gaps.
    pub fn all_warnings(&self) -> Vec<String> {
        let mut warnings = [&self.warnings[..], &self.findings.doubts].concat();
        match self.binaries.as_slice() {
            [] => {}
            [one] => warnings.push(format!(
                "{one} is a binary file, not a log. Open a text log, a JUnit file, or a gzip, zstd, zip or tar of them."
            )),
            all @ [first, second, ..] => {
                let files = counted(all.len(), "binary file");
                warnings.push(format!("{files} were skipped, among them {first} and {second}."));
            }
        }
        let failures = &self.findings.failures;
        if failures.left_out > 0 {
            let limit = thousands(limits::FAILURES as u64);
            warnings
                .push(format!("{} past the limit of {limit} were left out.", counted(failures.left_out, "failure")));
        }
        if failures.shortened > 0 {
            let failures = counted(failures.shortened, "failure");
            warnings.push(format!("The text of {failures} was shortened to save memory. The log has all of it."));
        }
        warnings
    }

    /// Its gaps and warnings, for when they are all that there is to say.
    pub fn problems(&self) -> Vec<Error> {
        let of_gaps = self.gaps.iter().map(|gap| gap.error.clone());
        of_gaps.chain(self.all_warnings().into_iter().map(crate::sources::link::refused)).collect()
    }
}
