//! Where parsers put what they see while one file is read.

use super::finding::{FindingList, Passes, keep_best_tails};
use super::likely::Tail;
use super::{Finding, Findings, Mention, Role, Runner, StepRun, names};
use crate::limits;
use crate::model::{Outcome, Status};
use foldhash::{HashMap, HashSet};
use std::ops::RangeInclusive;

#[derive(Clone, Default)]
pub struct Collector {
    pub failures: FindingList,
    pub tails: Vec<Tail>,
    pub passes: Passes,
    /// The last line that spoke of success, and the last that spoke of failure.
    pub passed_at: Option<u32>,
    pub failed_at: Option<u32>,
    /// Those that have yet to be given to a test.
    pub mentions: Vec<Mention>,
    pub suite_mentions: Vec<Mention>,
    pub spans: Vec<Span>,
    pub doubts: Vec<String>,
    pub steps: Vec<StepRun>,
    /// The harness runs failed tests again, and counts a test by its last run.
    pub has_retries: bool,
    /// For each test that has failed, whether its latest run passed.
    pub(super) latest_runs: HashMap<u64, bool>,
}

/// Lines that belong to one runner, whatever other formats they resemble.
#[derive(Clone)]
pub struct Span {
    pub runner: &'static Runner,
    pub lines: RangeInclusive<u32>,
    pub failed: bool,
}

impl Collector {
    pub fn add(&mut self, finding: Finding) {
        if self.latest_runs.len() < limits::FAILURES {
            self.latest_runs.insert(finding.test_id(), false);
        }
        self.failures.add(finding);
    }

    /// Says whether it is the test's first pass.
    pub fn pass(&mut self, test_id: u64) -> bool {
        self.note_later_pass(test_id);
        self.passes.tests.insert(test_id)
    }

    fn note_later_pass(&mut self, test_id: u64) {
        if let Some(has_passed) = self.latest_runs.get_mut(&test_id) {
            *has_passed = true;
        }
    }

    /// Takes in a later process of the same file.
    pub fn absorb(&mut self, other: Self) {
        other.passes.tests.iter().for_each(|&test| self.note_later_pass(test));
        self.latest_runs.extend(other.latest_runs);
        self.has_retries |= other.has_retries;
        self.failures.absorb(other.failures);
        keep_best_tails(&mut self.tails, other.tails);
        self.passes.absorb(other.passes);
        self.passed_at = self.passed_at.max(other.passed_at);
        self.failed_at = self.failed_at.max(other.failed_at);
        self.mentions.extend(other.mentions);
        self.steps.extend(other.steps);
        self.suite_mentions.extend(other.suite_mentions);
    }

    /// Ends the file: names its findings' source, and tells flakes and the outcome from all of it.
    pub fn close(mut self, source: &str) -> Findings {
        self.tails.iter_mut().for_each(|tail| tail.source = source.to_owned());
        for finding in &mut self.failures.list {
            finding.source = source.to_owned();
            // A suite's set-up runs once in each process, so a pass beside a failure is no retry.
            if finding.status != Status::Failed || finding.is_final || names::is_suite_node(&finding.name) {
                continue;
            }
            let test_id = finding.test_id();
            finding.has_passed_since = self.latest_runs.get(&test_id) == Some(&true);
            let is_any_pass_a_retry = self.has_retries || finding.runner.is_some_and(|runner| runner.pairs_flakes);
            // A console may go on to another job or build mode, where a JUnit file is of one run.
            if finding.has_passed_since && finding.from_junit
                || is_any_pass_a_retry && self.passes.tests.contains(&test_id)
            {
                finding.status = Status::Flaky;
            }
        }
        Findings {
            outcome: self.outcome(),
            failures: self.failures,
            tails: self.tails,
            passes: self.passes,
            suite_mentions: self.suite_mentions,
            changes: Vec::new(),
            steps: self.steps.into_iter().map(|step| StepRun { source: source.to_owned(), ..step }).collect(),
            doubts: self.doubts.iter().map(|doubt| format!("{source}: {doubt}.")).collect(),
        }
    }

    fn outcome(&self) -> Outcome {
        let informing = self.failures.list.iter().filter(|finding| finding.is_informing);
        let informing: HashSet<u64> = informing.map(Finding::test_id).collect();
        let fails_the_run = |finding: &Finding| {
            let is_certain = finding.status == Status::Failed && finding.role != Role::Suspect;
            let is_last_word = finding.status != Status::Flaky && Some(finding.line) > self.passed_at;
            (is_certain || is_last_word) && !informing.contains(&finding.test_id())
        };
        if self.failed_at > self.passed_at || self.failures.list.iter().any(fails_the_run) {
            return Outcome::Failed;
        }
        let has_flaked = self.failures.list.iter().any(|finding| finding.status == Status::Flaky);
        if self.passed_at.is_some() || self.passes.ran_in_junit > 0 || has_flaked {
            return Outcome::Passed;
        }
        Outcome::Unknown
    }
}
