//! Makes one entry of each test, however many files and attempts report it, and folds away what failed
//! only because something else did.

use super::{Finding, Findings, Role, names};
use crate::order::Order;
use crate::report::{Kind, Outcome, Runner, Status};
use crate::text::sounds_bad;
use foldhash::{HashMap, HashSet};

/// Every sighting of one failure, the most telling first.
pub struct Sightings<'a> {
    pub status: Status,
    pub all: Vec<&'a Finding>,
}

impl<'a> Sightings<'a> {
    pub fn best(&self) -> &'a Finding {
        self.all[0]
    }

    pub fn suite(&self) -> Option<&'a str> {
        self.all.iter().find_map(|finding| finding.suite.as_deref())
    }

    pub fn test_id(&self) -> u64 {
        names::test_id(self.suite(), &self.best().name)
    }

    fn role(&self) -> Role {
        self.all.iter().map(|finding| finding.role).max().unwrap_or_default()
    }

    fn is_hard(&self) -> bool {
        self.status != Status::Flaky
    }
}

pub struct Reconciled<'a> {
    pub failures: Vec<Sightings<'a>>,
    /// The names of what was folded away.
    pub folded: Vec<String>,
}

/// `job_faults` come from Prow's records, and `outcome` is that of the whole run.
pub fn reconcile<'a>(found: &'a Findings, job_faults: &'a [Finding], outcome: Outcome) -> Reconciled<'a> {
    let mut failures = merge(found.failures.iter().chain(job_faults));
    failures.retain(|entry| {
        let passed_elsewhere = || found.passed.contains(&entry.test_id());
        let is_doubtful = entry.role() == Role::Suspect || entry.status == Status::Unfinished;
        let is_disproved = outcome == Outcome::Passed && is_doubtful;
        !is_disproved && (entry.status != Status::Unfinished || !passed_elsewhere())
    });

    let mut folded = Vec::new();
    let mut fold = |failures: &mut Vec<Sightings>, is_folded: &dyn Fn(&Sightings) -> bool| {
        folded.extend(failures.extract_if(.., |entry| is_folded(entry)).map(|entry| entry.best().name.clone()));
    };
    let parents = parents(&failures);
    let is_mere_parent =
        |entry: &Sightings| parents.contains(&(entry.suite(), &entry.best().name)) && !speaks_for_itself(entry.best());
    hand_down_messages(&mut failures, &is_mere_parent);
    fold(&mut failures, &is_mere_parent);

    let is_test = |entry: &&Sightings| entry.best().kind == Kind::Test && entry.role() == Role::Own;
    let tests_failed = failures.iter().filter(is_test).any(|test| test.is_hard() || outcome == Outcome::Passed);
    let failed_suites: HashSet<_> = failures.iter().filter(is_test).filter_map(Sightings::suite).collect();
    fold(&mut failures, &|entry| {
        let is_package = entry.best().kind == Kind::Log && entry.best().runner == Runner::Go;
        let repeats_tests = is_package && entry.suite().is_some_and(|suite| failed_suites.contains(suite));
        entry.role() == Role::RunsTests && tests_failed || repeats_tests && !entry.best().message.contains("panic: ")
    });

    // The harness that reports a failed step fails too; a compiler's error needs no word from `go test`.
    let specific = |entry: &&Sightings| entry.is_hard() && entry.role() != Role::Summary;
    let (any, builds) =
        (failures.iter().any(|e| specific(&e)), failures.iter().filter(specific).any(|e| e.best().kind == Kind::Build));
    fold(&mut failures, &|entry| {
        entry.role() == Role::Summary && if entry.best().kind == Kind::Build { builds } else { any }
    });

    let says_little =
        |entry: &Sightings| !entry.is_hard() || entry.best().kind == Kind::Build && entry.role() == Role::Summary;
    if outcome == Outcome::Failed && failures.iter().all(says_little) {
        failures.extend(found.fallback.iter().map(|finding| Sightings { status: Status::Failed, all: vec![finding] }));
        let names_the_error = found.fallback.as_ref().is_some_and(|finding| finding.kind == Kind::Build);
        fold(&mut failures, &|entry| names_the_error && entry.role() == Role::Summary);
    }
    Reconciled { failures, folded }
}

fn merge<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Sightings<'a>> {
    let mut entries: Vec<Sightings> = Vec::new();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::default();
    let mut by_suite: HashMap<(&str, Option<&str>), usize> = HashMap::default();
    // JUnit first: it has the proper names and suites, against which a console's are matched.
    let (junit, console): (Vec<_>, Vec<_>) = findings.partition(|finding| finding.from_junit);
    for finding in junit.into_iter().chain(console) {
        let name = finding.alias.as_deref().unwrap_or(&finding.name);
        let unlabelled = names::split_last_tag(name).map(|(rest, _)| rest).filter(|_| finding.runner == Runner::Ginkgo);
        let is_same = |entry: &Sightings, is_exact: bool| {
            let crosses = entry.best().from_junit && !finding.from_junit;
            // A spec's name is long enough to be its own, whatever a reporter calls the suite.
            let suite_agrees = names::same_suite(entry.suite(), finding.suite.as_deref()) && !finding.from_junit;
            (is_exact || crosses) && (suite_agrees || crosses && (name.contains(' ') || finding.kind == Kind::Step))
        };
        let find = |name: &str, is_exact| {
            let candidates = by_name.get(name).filter(|_| !finding.from_junit)?;
            candidates.iter().rev().take(1000).copied().find(|&at| is_same(&entries[at], is_exact))
        };
        let exact = by_suite.get(&(name, finding.suite.as_deref())).copied();
        match exact.or_else(|| find(name, true)).or_else(|| find(unlabelled?, false)) {
            Some(at) => entries[at].all.push(finding),
            None => {
                by_name.entry(name).or_default().push(entries.len());
                by_suite.insert((name, finding.suite.as_deref()), entries.len());
                entries.push(Sightings { status: finding.status, all: vec![finding] });
            }
        }
    }
    entries.iter_mut().for_each(settle);
    entries
}

fn settle(entry: &mut Sightings) {
    // An entry in a closing list is no sighting of its own.
    let (telling, listed): (Vec<&Finding>, Vec<_>) = entry.all.iter().partition(|finding| !finding.message.is_empty());
    let voters = if telling.is_empty() { &listed } else { &telling };
    let vote = |from_junit| voters.iter().filter(|f| f.from_junit == from_junit).map(|finding| finding.status).min();
    // Either kind of file may be the only one to show a retry.
    entry.status = match (vote(true), vote(false)) {
        // A job may run a test in two suites, and a flake in one does not excuse a failure in the other.
        _ if listed.iter().any(|finding| finding.is_final && finding.status == Status::Failed) => Status::Failed,
        _ if listed.iter().any(|finding| finding.status == Status::Flaky) => Status::Flaky,
        (Some(Status::Flaky), _) | (_, Some(Status::Flaky)) => Status::Flaky,
        (junit, console) => junit.or(console).unwrap_or_default(),
    };
    entry.all.order_by(|finding| (finding.message.is_empty(), finding.role == Role::Summary));
    if entry.best().role != Role::Summary {
        entry.all.retain(|finding| finding.role != Role::Summary);
    }
}

/// The Go tests that have a failed subtest.
fn parents<'a>(failures: &[Sightings<'a>]) -> HashSet<(Option<&'a str>, &'a str)> {
    let mut parents = HashSet::default();
    for entry in failures.iter().filter(|entry| !entry.best().name.contains(' ')) {
        let name = &entry.best().name;
        parents.extend(name.match_indices('/').map(|(at, _)| (entry.suite(), &name[..at])));
    }
    parents
}

/// What a folded parent logged may be an error all the same, so its first failed subtest shows it too.
fn hand_down_messages<'a>(failures: &mut [Sightings<'a>], is_folded: &dyn Fn(&Sightings) -> bool) {
    let has_logged = |entry: &&Sightings| !entry.best().from_junit && entry.best().message.contains("_test.go:");
    let parents = failures.iter().filter(|entry| is_folded(entry)).filter(has_logged);
    let mut messages: HashMap<_, &'a Finding> =
        parents.map(|entry| ((entry.suite(), entry.best().name.as_str()), entry.best())).collect();
    for entry in failures.iter_mut().filter(|entry| !is_folded(entry)) {
        let (suite, name) = (entry.suite(), &entry.best().name);
        entry.all.extend(name.match_indices('/').filter_map(|(at, _)| messages.remove(&(suite, &name[..at]))));
    }
}

/// Go does not tell `t.Log` from `t.Error`, so the words must.
fn speaks_for_itself(parent: &Finding) -> bool {
    parent.message.lines().any(|line| line.contains("_test.go:") && sounds_bad(line))
        || parent.message.contains("Error Trace:")
}
