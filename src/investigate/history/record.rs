//! What history keeps of one build, and how a test fared in it.

use crate::explain::Symptom;
use crate::formats::names;
use crate::model::{Build, Failure, Kind, Mark, Masked, Outcome, Run, Status};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

/// This many tests with one symptom are an outage rather than each test's own failure.
const OUTAGE_TESTS: usize = 5;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RunRecord {
    pub run: Run,
    pub facts: Build,
    /// None of its tests were read, so if it is green, that is taken as a pass of each.
    pub is_result_only: bool,
    /// What is missing could overturn any pass or failure, so nothing else here counts without this.
    pub is_whole: bool,
    /// In the order of their names.
    pub failed: Vec<PastFailure>,
    /// As in `Passes`.
    pub passed: HashSet<u64>,
    pub whole_suites: HashSet<u64>,
    /// Runners that skipped no test in any of their runs.
    pub whole_runners: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PastFailure {
    /// With its message cut short.
    pub failure: Failure,
    pub place: (Masked, u32),
    pub test_id: u64,
    pub symptom: Symptom,
    pub from_junit: bool,
    /// How many failures of the build shared the symptom.
    pub together: usize,
}

/// A failure whose past is asked for.
pub struct Test<'a> {
    pub failure: &'a Failure,
    pub test_id: u64,
    pub symptom: &'a Symptom,
    /// Its file was cut, so it may lack its suite or the end of its message.
    pub may_be_cut: bool,
}

impl PastFailure {
    pub fn as_test(&self) -> Test<'_> {
        Test { failure: &self.failure, test_id: self.test_id, symptom: &self.symptom, may_be_cut: false }
    }

    pub(super) fn fell_with_many(&self) -> bool {
        self.together >= OUTAGE_TESTS
    }
}

impl RunRecord {
    /// Reading the build again would give the same.
    pub fn is_final(&self) -> bool {
        self.is_whole && !matches!(self.run.result, Outcome::Running | Outcome::Unknown)
    }

    /// Whether it tells how the test with this ID fared.
    pub fn names(&self, test_id: u64) -> bool {
        self.passed.contains(&test_id) || self.failed.iter().any(|past| past.test_id == test_id)
    }

    pub fn mark(&self, test: &Test) -> Mark {
        match self.compare(test) {
            _ if !self.is_whole => Mark::Unread,
            Mark::NotRun | Mark::Differed | Mark::Outage if test.may_be_cut => Mark::Unread,
            mark => mark,
        }
    }

    fn compare(&self, test: &Test) -> Mark {
        let Some(past) = self.failure_of(test.failure) else {
            return if self.shows_pass(test) { Mark::Passed } else { Mark::NotRun };
        };
        let differs = past.symptom.key != test.symptom.key;
        match past.failure.status {
            _ if differs && past.fell_with_many() => Mark::Outage,
            Status::Flaky => Mark::Flaked,
            // It was merely running when the job was stopped.
            Status::Unfinished if test.failure.status != Status::Unfinished => Mark::NotRun,
            // The job's own faults name their kind, and their details differ each time.
            _ if differs && test.failure.kind != Kind::Infra => Mark::Differed,
            _ => Mark::Failed,
        }
    }

    fn failure_of(&self, failure: &Failure) -> Option<&PastFailure> {
        let is_same = |past: &&PastFailure| {
            // A console prints labels that JUnit may leave out.
            let unlabelled = names::split_last_tag(&past.failure.name).filter(|_| !past.from_junit);
            let has_name =
                past.failure.name == failure.name || unlabelled.is_some_and(|(name, _)| failure.name == name);
            has_name && names::same_suite(past.failure.suite.as_deref(), failure.suite.as_deref())
        };
        let from_name = &self.failed[self.failed.partition_point(|past| past.failure.name < failure.name)..];
        from_name.iter().take_while(|past| past.failure.name.starts_with(failure.name.as_str())).find(is_same)
    }

    fn shows_pass(&self, test: &Test) -> bool {
        let is_named = self.passed.contains(&test.test_id);
        let is_in_whole_suite = self.whole_suites.contains(&names::suite_id(test.failure.suite.as_deref()));
        let has_whole_runner = self.whole_runners.iter().any(|runner| test.failure.runner == runner.as_str());
        match test.failure.kind {
            // A job passes whether or not a test that does not block it does.
            _ if self.is_result_only => self.run.result == Outcome::Passed && test.failure.blocking,
            Kind::Test => is_named || is_in_whole_suite || has_whole_runner && self.run.result == Outcome::Passed,
            // A build that ended without a fault of the job's own was spared this one, however its tests fared.
            Kind::Infra if self.run.result == Outcome::Failed => {
                self.failed.iter().all(|past| past.failure.kind != Kind::Infra)
            }
            _ => is_named || is_in_whole_suite || self.run.result == Outcome::Passed,
        }
    }
}
