//! Folds away what failed only because something else did.

use super::{Merged, Reconciled, merge};
use crate::formats::likely::{Guess, Tail};
use crate::formats::{Finding, Role, names, pasted};
use crate::model::{Kind, Outcome, Status};
use crate::vocabulary::trouble::sounds_bad;
use foldhash::{HashMap, HashSet};

impl Reconciled {
    fn fold(&mut self, is_folded: impl Fn(&Merged) -> bool) -> Vec<Merged> {
        let folded: Vec<Merged> = self.failures.extract_if(.., |entry| is_folded(entry)).collect();
        self.folded.extend(folded.iter().map(|entry| entry.best().name.clone()));
        folded
    }

    /// A Go test fails with any of its subtests.
    pub(super) fn fold_parents(&mut self) {
        let subtests = self.failures.iter().filter(|entry| !entry.best().name.contains(' '));
        let parents: HashSet<u64> = subtests.flat_map(ancestor_ids).collect();
        let folded = self.fold(|entry| parents.contains(&entry.test_id()) && !speaks_for_itself(entry.best()));

        // What a parent logged may be an error all the same, so its first failed subtest shows it too.
        let has_logged = |entry: &Merged| !entry.best().from_junit && entry.best().message.contains("_test.go:");
        let mut logged: HashMap<u64, Finding> = folded
            .into_iter()
            .filter(has_logged)
            .map(|mut entry| (entry.test_id(), entry.findings.remove(0)))
            .collect();
        for entry in &mut self.failures {
            let inherited: Vec<Finding> = ancestor_ids(entry).filter_map(|id| logged.remove(&id)).collect();
            entry.findings.extend(inherited);
        }
    }

    pub(super) fn fold_what_ran_tests(&mut self, outcome: Outcome) {
        let tests = || self.failures.iter().filter(|entry| entry.kind() == Kind::Test && entry.role() == Role::Own);
        let tests_failed = tests().any(|test| test.is_hard() || outcome == Outcome::Passed);
        let failed_suites: HashSet<String> = tests().filter_map(Merged::suite).map(str::to_owned).collect();
        let repeats_its_tests = |entry: &Merged| {
            let is_suite = entry.kind() == Kind::Log && entry.runner().fails_suites;
            let has_failed_tests = entry.suite().is_some_and(|suite| failed_suites.contains(suite));
            is_suite && has_failed_tests && !entry.best().message.contains("panic: ")
        };
        self.fold(|entry| entry.role() == Role::RunsTests && tests_failed || repeats_its_tests(entry));
    }

    /// The harness that reports a failed step fails too; a compiler's error needs no word from `go test`.
    pub(super) fn fold_summaries(&mut self) {
        let specific = || self.failures.iter().filter(|entry| entry.is_hard() && entry.role() != Role::Summary);
        let has_any = specific().next().is_some();
        let has_build = specific().any(|entry| entry.kind() == Kind::Build);
        self.fold(|entry| {
            entry.role() == Role::Summary && if entry.kind() == Kind::Build { has_build } else { has_any }
        });
    }

    /// Adds a failure that was pasted without its heading, or else the likeliest lines, unless something says more.
    pub(super) fn fall_back_on(&mut self, tails: &[Tail], outcome: Outcome) {
        let says_little = |entry: &Merged| {
            let is_summary = entry.role() == Role::Summary && entry.kind() == Kind::Build;
            // A suite may fail with no failed test, when it is killed.
            !entry.is_hard() || is_summary || entry.role() == Role::RunsTests && entry.kind() == Kind::Log
        };
        if !self.failures.iter().all(says_little) {
            return;
        }
        let bodies: Vec<Finding> = tails.iter().flat_map(pasted::bodies).collect();
        if self.failures.is_empty() && !bodies.is_empty() {
            self.failures = merge::merge(bodies);
            return;
        }
        let nothing_usual = HashSet::default();
        let has_failed = tails.iter().any(|tail| tail.has_failed);
        let guesses =
            tails.iter().filter(|tail| tail.has_failed == has_failed).filter_map(|tail| tail.guess(&nothing_usual));
        let worthy = guesses.filter(|guess| outcome == Outcome::Failed || guess.is_plain_error);
        let Some(Guess { mut finding, others, is_plain_error, .. }) = worthy.min_by(|a, b| b.score.total_cmp(&a.score))
        else {
            return;
        };
        if !is_plain_error && self.failures.iter().any(|entry| entry.is_hard() && entry.kind() == Kind::Log) {
            return;
        }
        let is_explained =
            |entry: &Merged| entry.is_hard() && (entry.kind() == Kind::Log || finding.kind == Kind::Build);
        // The errors are those of the one package that did not build.
        if let [unbuilt] = &self.fold(is_explained)[..]
            && unbuilt.kind() == Kind::Build
        {
            let Finding { name, suite, runner, .. } = unbuilt.best().clone();
            finding = Finding { name, suite, runner, checker: None, ..finding };
            self.folded.pop();
        }
        let card = |finding| Merged { status: Status::Failed, findings: vec![finding] };
        self.failures.extend([finding].into_iter().chain(others).map(card));
    }
}

fn ancestor_ids(entry: &Merged) -> impl Iterator<Item = u64> {
    let name = &entry.best().name;
    name.match_indices('/').map(|(at, _)| names::test_id(entry.suite(), &name[..at]))
}

/// Go does not tell `t.Log` from `t.Error`, so the words must.
fn speaks_for_itself(parent: &Finding) -> bool {
    let complains = |line: &str| line.contains("_test.go:") && sounds_bad(line);
    parent.message.lines().any(complains) || parent.message.contains("Error Trace:")
}
