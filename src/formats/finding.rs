//! What parsers produce.

use super::likely::{Checker, Tail};
use super::{Runner, names};
use crate::limits;
use crate::model::{Cause, Change, IssueRef, Kind, Outcome, Status};
use crate::text::{cut_middle, shorten};
use crate::vocabulary::SourceLine;
use foldhash::HashSet;
use std::rc::Rc;

const MOST_TAILS: usize = 8;

/// One report of a failure, in one place of one file.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub kind: Kind,
    pub status: Status,
    pub runner: Option<&'static Runner>,
    pub role: Role,
    pub name: String,
    /// As a JUnit file or openshift-tests has it, where `name` is tidier.
    pub written_name: Option<String>,
    /// What other formats call the same thing.
    pub alias: Option<String>,
    pub suite: Option<String>,
    /// The suite is a folder below the one in which the tests ran, rather than a name.
    pub is_suite_folder: bool,
    pub message: String,
    pub output: String,
    /// Set only where the parser knows better than the message tells.
    pub headline: Option<String>,
    pub location: Option<SourceLine>,
    pub seconds: Option<f64>,
    pub source: String,
    pub line: u32,
    /// The line on which the test began, where that is known.
    pub started: Option<u32>,
    pub from_junit: bool,
    /// The runner's own last word on the test, after any retries.
    pub is_final: bool,
    /// A later run of it passed, which makes it a flake if the job accepted that.
    pub has_passed_since: bool,
    /// It is unfinished only in that the text ended first.
    pub is_open_ended: bool,
    /// It cannot fail its job.
    pub is_informing: bool,
    /// The ranker chose its line from this text, and these came next, each with its number.
    pub guessed_from: Option<Rc<Tail>>,
    pub runners_up: Vec<(u32, String)>,
    /// The compiler or linter whose error it is.
    pub checker: Option<&'static Checker>,
    /// The command or step in which it happened.
    pub step: Option<String>,
    pub mentions: Vec<Mention>,
}

impl Finding {
    pub fn is_guess(&self) -> bool {
        self.guessed_from.is_some()
    }

    pub fn is_of_guest(&self) -> bool {
        self.runner.is_some_and(|runner| runner.is_guest)
    }

    pub fn test_id(&self) -> u64 {
        names::test_id(self.suite.as_deref(), &self.name)
    }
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

/// One step of ci-operator. Its times are milliseconds since 1970.
#[derive(Clone, Debug)]
pub struct StepRun {
    pub name: String,
    pub from: i64,
    pub to: i64,
    pub has_failed: bool,
    pub source: String,
    pub line: u32,
}

/// All that was learned from one file, or from several.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub failures: FindingList,
    /// Where to look for the likeliest reason, if nothing else is found.
    pub tails: Vec<Tail>,
    pub passes: Passes,
    pub outcome: Outcome,
    pub suite_mentions: Vec<Mention>,
    pub changes: Vec<Change>,
    pub steps: Vec<StepRun>,
    /// What speaks against a pass, and is no failure that can be shown.
    pub doubts: Vec<String>,
}

impl Findings {
    /// For a file whose end is missing for this cause. What its last lines seem to say is not known.
    pub fn forget_ending(&mut self, cause: Cause) {
        self.failures.list.retain(|finding| !finding.is_open_ended);
        // The rest may hold a retry that passed, unless there is no rest to get.
        if self.outcome != Outcome::Failed || cause.may_pass() {
            self.outcome = Outcome::Unknown;
            self.tails.clear();
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.failures.absorb(other.failures);
        let is_first_failed = other.outcome == Outcome::Failed && self.outcome != Outcome::Failed;
        keep_best_tails(&mut self.tails, other.tails);
        self.passes.absorb(other.passes);
        if self.outcome == Outcome::Unknown || is_first_failed {
            self.outcome = other.outcome;
        }
        self.suite_mentions.extend(other.suite_mentions);
        self.changes.extend(other.changes);
        self.steps.extend(other.steps);
        self.doubts.extend(other.doubts);
    }
}

/// One that shows its own failure has the better lines.
pub(super) fn keep_best_tails(tails: &mut Vec<Tail>, more: Vec<Tail>) {
    tails.extend(more);
    tails.sort_by_key(|tail| !tail.has_failed);
    tails.truncate(MOST_TAILS);
}

/// What ran and did not fail.
#[derive(Clone, Debug, Default)]
pub struct Passes {
    /// By `names::test_id`.
    pub tests: HashSet<u64>,
    /// Suites that ran all their tests and named only those that failed, by `names::suite_id`.
    pub whole_suites: HashSet<u64>,
    /// Runners that name no passes, and passed with no test skipped, or with some.
    pub whole_runners: HashSet<&'static str>,
    pub partial_runners: HashSet<&'static str>,
    /// When each began and ended, where that is told.
    pub times: Vec<(i64, i64)>,
    /// How many tests ran, passed or not, by each kind of file's count.
    pub ran_on_console: usize,
    pub ran_in_junit: usize,
}

impl Passes {
    pub fn absorb(&mut self, other: Self) {
        self.tests.extend(other.tests);
        self.whole_suites.extend(other.whole_suites);
        self.whole_runners.extend(other.whole_runners);
        self.partial_runners.extend(other.partial_runners);
        self.times.extend(other.times);
        self.ran_on_console += other.ran_on_console;
        self.ran_in_junit += other.ran_in_junit;
    }

    /// The same tests are in both kinds of file, and JUnit's count is the better.
    pub fn ran(&self) -> usize {
        if self.ran_in_junit > 0 { self.ran_in_junit } else { self.ran_on_console }
    }
}

/// Findings, within the limits on their number and their text.
#[derive(Clone, Debug, Default)]
pub struct FindingList {
    pub list: Vec<Finding>,
    /// Those past the limit.
    pub left_out: usize,
    /// Those whose text was cut to stay within the limit for all.
    pub shortened: usize,
    kept_bytes: usize,
}

impl FindingList {
    pub fn add(&mut self, mut finding: Finding) {
        if self.list.len() >= limits::FAILURES {
            self.left_out += 1;
            return;
        }
        let is_full = self.kept_bytes > limits::KEPT_TEXT_BYTES;
        let room = |usual: usize| if is_full { limits::SPARE_TEXT_BYTES } else { 2 * usual };
        // A text that was cut before is a little longer than its room, by the mark of the cut.
        let is_long = finding.message.len().max(finding.output.len()) > limits::SPARE_TEXT_BYTES + 64;
        self.shortened += usize::from(is_full && is_long);
        finding.message = cut_middle(finding.message, room(limits::MESSAGE_BYTES));
        finding.output = cut_middle(finding.output, room(limits::OUTPUT_BYTES));
        finding.name = shorten(&finding.name, limits::NAME_BYTES);
        finding.written_name.take_if(|name| name.len() > limits::NAME_BYTES);
        self.kept_bytes += finding.message.len() + finding.output.len();
        self.list.push(finding);
    }

    pub fn absorb(&mut self, other: Self) {
        other.list.into_iter().for_each(|finding| self.add(finding));
        self.left_out += other.left_out;
        self.shortened += other.shortened;
    }
}
