//! Makes one entry of each test, however many files and attempts report it, and folds away what failed
//! only because something else did.

mod fold;
mod merge;

use super::finding::Passes;
use super::likely::Tail;
use super::{Finding, Role, Runner, names};
use crate::model::{Kind, Outcome, Status};

/// Every finding of one failure, the most telling first.
pub struct Merged {
    pub status: Status,
    pub findings: Vec<Finding>,
}

impl Merged {
    pub fn is_in_junit(&self) -> bool {
        self.findings.iter().any(|finding| finding.from_junit)
    }

    pub fn best(&self) -> &Finding {
        &self.findings[0]
    }

    pub fn suite(&self) -> Option<&str> {
        self.findings.iter().find_map(|finding| finding.suite.as_deref())
    }

    pub fn runner(&self) -> &'static Runner {
        self.findings.iter().find_map(|finding| finding.runner).unwrap_or(&Runner::PLAIN)
    }

    pub fn test_id(&self) -> u64 {
        names::test_id(self.suite(), &self.best().name)
    }

    pub fn is_blocking(&self) -> bool {
        !self.findings.iter().any(|finding| finding.is_informing)
    }

    fn kind(&self) -> Kind {
        self.best().kind
    }

    fn role(&self) -> Role {
        self.findings.iter().map(|finding| finding.role).max().unwrap_or_default()
    }

    /// Whether it can be why the run failed.
    fn is_hard(&self) -> bool {
        self.status != Status::Flaky && self.is_blocking()
    }
}

pub struct Reconciled {
    pub failures: Vec<Merged>,
    /// The names of what was folded away.
    pub folded: Vec<String>,
}

/// `outcome` is that of the whole run.
pub fn reconcile(mut findings: Vec<Finding>, tails: &[Tail], passes: &Passes, outcome: Outcome) -> Reconciled {
    if outcome == Outcome::Passed {
        let retried = findings.iter_mut().filter(|finding| finding.has_passed_since);
        retried.for_each(|finding| finding.status = Status::Flaky);
    }
    let mut failures = merge::merge(findings);
    failures.retain(|entry| !is_disproved(entry, passes, outcome));
    let mut reconciled = Reconciled { failures, folded: Vec::new() };
    reconciled.fold_parents();
    reconciled.fold_what_ran_tests(outcome);
    reconciled.fold_summaries();
    if matches!(outcome, Outcome::Failed | Outcome::Unknown) {
        reconciled.fall_back_on(tails, outcome);
    }
    reconciled
}

fn is_disproved(entry: &Merged, passes: &Passes, outcome: Outcome) -> bool {
    if entry.status == Status::Unfinished {
        return matches!(outcome, Outcome::Passed | Outcome::Running) || passes.tests.contains(&entry.test_id());
    }
    outcome == Outcome::Passed && entry.role() == Role::Suspect
}
