//! Finds the findings that are of one failure, and settles its status.

use super::Merged;
use crate::formats::{Finding, Role, names};
use crate::model::{Kind, Status};
use foldhash::HashMap;

/// Of the entries that share a name, only the latest are compared, which keeps the time linear.
const MOST_NAMESAKES: usize = 1000;

pub fn merge(mut findings: Vec<Finding>) -> Vec<Merged> {
    // JUnit first: it has the proper names and suites, against which a console's are matched.
    findings.sort_by_key(|finding| !finding.from_junit);
    let mut entries = Entries::default();
    findings.into_iter().for_each(|finding| entries.add(finding));
    entries.all.iter_mut().for_each(settle);
    entries.all
}

#[derive(Default)]
struct Entries {
    all: Vec<Merged>,
    by_name: HashMap<String, Vec<usize>>,
    by_test_id: HashMap<u64, usize>,
}

impl Entries {
    fn add(&mut self, finding: Finding) {
        let name = finding.alias.as_deref().unwrap_or(&finding.name);
        // Two tests may share a short alias.
        let name = if finding.is_of_guest() && !self.is_in_junit(name) { &finding.name } else { name };
        let test_id = names::test_id(finding.suite.as_deref(), name);
        let known = self.by_test_id.get(&test_id).copied().or_else(|| self.spelled_otherwise(&finding, name));
        if let Some(at) = known {
            return self.all[at].findings.push(finding);
        }
        self.by_name.entry(name.to_owned()).or_default().push(self.all.len());
        self.by_test_id.insert(test_id, self.all.len());
        self.all.push(Merged { status: finding.status, findings: vec![finding] });
    }

    fn is_in_junit(&self, name: &str) -> bool {
        self.latest(name, |entry| entry.best().from_junit).is_some()
    }

    /// A console may cut the suite's name, or add labels to the test's.
    fn spelled_otherwise(&self, finding: &Finding, name: &str) -> Option<usize> {
        if finding.from_junit {
            return None;
        }
        // A spec's name is long enough to be its own, whatever a reporter calls the suite.
        let is_telling = name.contains(' ') || finding.kind == Kind::Step || finding.is_of_guest();
        let is_same = |entry: &Merged| {
            names::same_suite(entry.suite(), finding.suite.as_deref()) || entry.best().from_junit && is_telling
        };
        self.latest(name, is_same).or_else(|| {
            finding.runner.filter(|runner| runner.appends_labels)?;
            let (unlabelled, _) = names::split_last_tag(name)?;
            self.latest(unlabelled, |entry| entry.best().from_junit && is_same(entry))
        })
    }

    fn latest(&self, name: &str, is_wanted: impl Fn(&Merged) -> bool) -> Option<usize> {
        let namesakes = self.by_name.get(name)?.iter().rev().take(MOST_NAMESAKES);
        namesakes.copied().find(|&at| is_wanted(&self.all[at]))
    }
}

fn settle(entry: &mut Merged) {
    entry.status = status(&entry.findings);
    entry.findings.sort_by_key(|finding| (finding.message.is_empty(), finding.role == Role::Summary));
    if entry.best().role != Role::Summary {
        entry.findings.retain(|finding| finding.role != Role::Summary);
    }
}

fn status(findings: &[Finding]) -> Status {
    // An entry in a closing list is no report of its own.
    let (listed, telling): (Vec<&Finding>, Vec<_>) = findings.iter().partition(|finding| finding.message.is_empty());
    // A job may run a test in two suites, and a flake in one does not excuse a failure in the other.
    if findings.iter().any(|finding| finding.is_final && finding.status == Status::Failed) {
        return Status::Failed;
    }
    if listed.iter().any(|finding| finding.status == Status::Flaky) {
        return Status::Flaky;
    }
    let voters = if telling.is_empty() { &listed } else { &telling };
    let worst = |from_junit: bool| {
        voters.iter().filter(|finding| finding.from_junit == from_junit).map(|finding| finding.status).min()
    };
    // Either kind of file may be the only one to show a retry.
    match (worst(true), worst(false)) {
        (Some(Status::Flaky), _) | (_, Some(Status::Flaky)) => Status::Flaky,
        (junit, console) => junit.or(console).unwrap_or_default(),
    }
}
