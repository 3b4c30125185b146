//! What parsers produce.

use super::names;
use crate::limits;
use crate::report::{Change, IssueRef, Kind, Location, Outcome, Runner, Status};
use crate::text::cut_middle;
use foldhash::HashSet;
use std::ops::RangeInclusive;

/// One sighting of a failure.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub kind: Kind,
    pub status: Status,
    pub runner: Runner,
    pub role: Role,
    pub name: String,
    /// What other formats call the same thing.
    pub alias: Option<String>,
    pub suite: Option<String>,
    pub message: String,
    pub output: String,
    /// Set only where the parser knows better than the message tells.
    pub headline: Option<String>,
    pub location: Option<Location>,
    pub seconds: Option<f64>,
    pub source: String,
    pub line: u32,
    /// The line on which the test began, where that is known.
    pub started: Option<u32>,
    pub from_junit: bool,
    /// The runner's own last word on the test, after any retries.
    pub is_final: bool,
    pub mentions: Vec<Mention>,
}

/// When a finding deserves a card.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Always.
    #[default]
    Own,
    /// Unless the run passed: such text also turns up in healthy logs.
    Suspect,
    /// Unless tests failed, since running them was its job.
    RunsTests,
    /// Only if nothing more specific was found.
    Summary,
}

/// An issue that the text names.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub issue: IssueRef,
    pub why: &'static str,
    pub line: u32,
}

/// Lines that belong to one runner, whatever other formats they resemble.
#[derive(Clone, Debug)]
pub struct Span {
    pub runner: Runner,
    pub lines: RangeInclusive<u32>,
    pub failed: bool,
}

/// All that was learned from one file, or from several.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub failures: Vec<Finding>,
    /// The likeliest error lines, for a failed run in which nothing else was found.
    pub fallback: Option<Finding>,
    /// Tests that passed, by `names::test_id`.
    pub passed: HashSet<u64>,
    /// Suites that ran to their end on a console that does not name the tests that pass.
    pub finished_suites: HashSet<u64>,
    pub console_tests: usize,
    pub junit_tests: usize,
    /// The last line that spoke of success, and the last that spoke of failure.
    pub passed_at: Option<u32>,
    pub failed_at: Option<u32>,
    pub outcome: Outcome,
    pub mentions: Vec<Mention>,
    pub suite_mentions: Vec<Mention>,
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
    /// Failures past the limit.
    pub left_out: usize,
    /// Failures whose text was cut to stay within the limit for all.
    pub shortened: usize,
    pub(super) spans: Vec<Span>,
    kept_bytes: usize,
}

impl Findings {
    pub fn add(&mut self, mut finding: Finding) {
        if self.failures.len() >= limits::FAILURES {
            self.left_out += 1;
            return;
        }
        let (mut message, mut output) = (2 * limits::MESSAGE_BYTES, 2 * limits::OUTPUT_BYTES);
        if self.kept_bytes > limits::KEPT_TEXT_BYTES {
            (message, output) = (limits::SPARE_TEXT_BYTES, limits::SPARE_TEXT_BYTES);
            self.shortened += usize::from(finding.message.len().max(finding.output.len()) > message + 64);
        }
        finding.message = cut_middle(finding.message, message);
        finding.output = cut_middle(finding.output, output);
        finding.name = crate::text::shorten(&finding.name, limits::NAME_BYTES);
        self.kept_bytes += finding.message.len() + finding.output.len();
        self.failures.push(finding);
    }

    pub fn pass(&mut self, suite: Option<&str>, name: &str) {
        self.passed.insert(names::test_id(suite, name));
    }

    pub fn absorb(&mut self, other: Self) {
        other.failures.into_iter().for_each(|finding| self.add(finding));
        // A file that shows its own failure has the better lines.
        if self.fallback.is_none() || (other.outcome == Outcome::Failed && self.outcome != Outcome::Failed) {
            self.fallback = other.fallback.or(self.fallback.take());
        }
        self.passed.extend(other.passed);
        self.finished_suites.extend(other.finished_suites);
        self.console_tests += other.console_tests;
        self.junit_tests += other.junit_tests;
        self.passed_at = self.passed_at.max(other.passed_at);
        self.failed_at = self.failed_at.max(other.failed_at);
        if self.outcome == Outcome::Unknown || other.outcome == Outcome::Failed {
            self.outcome = other.outcome;
        }
        self.mentions.extend(other.mentions);
        self.suite_mentions.extend(other.suite_mentions);
        self.changes.extend(other.changes);
        self.warnings.extend(other.warnings);
        self.left_out += other.left_out;
        self.shortened += other.shortened;
    }

    /// Ends one file: names its findings' source, and tells flakes and the outcome from all of it.
    pub fn close(mut self, source: &str) -> Self {
        for finding in self.failures.iter_mut().chain(&mut self.fallback) {
            finding.source = source.to_owned();
            let also_passed = self.passed.contains(&names::test_id(finding.suite.as_deref(), &finding.name));
            // A suite's set-up runs once in each process, so a pass beside a failure is no retry.
            if also_passed
                && !finding.is_final
                && finding.status == Status::Failed
                && !names::is_suite_node(&finding.name)
            {
                finding.status = Status::Flaky;
            }
        }
        let is_hard = |finding: &Finding| finding.status == Status::Failed && finding.role != Role::Suspect;
        let is_open = |finding: &Finding| finding.status != Status::Flaky && Some(finding.line) > self.passed_at;
        let flaked = self.failures.iter().any(|finding| finding.status == Status::Flaky);
        self.outcome = if self.failed_at > self.passed_at || self.failures.iter().any(|f| is_hard(f) || is_open(f)) {
            Outcome::Failed
        } else if self.passed_at.is_some() || self.junit_tests > 0 || flaked {
            Outcome::Passed
        } else {
            Outcome::Unknown
        };
        self.warnings.iter_mut().for_each(|warning| *warning = format!("{source}: {warning}"));
        self
    }
}
