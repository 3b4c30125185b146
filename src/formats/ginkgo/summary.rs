//! Ginkgo's closing list of failures.
//!
//! ```text
//! Summarizing 2 Failures:
//!   [FAIL] Pods [It] should start [sig-node]        v1: [Fail] Pods [It] should start
//!   /src/pods.go:31
//! ```

use super::{GINKGO, block};
use crate::formats::{Finding, Line, names};
use crate::model::Status;
use crate::text::{contains, lossy, untagged};
use foldhash::{HashMap, HashSet};

#[derive(Default)]
pub struct Summary {
    entries: Vec<Finding>,
    is_v1: bool,
}

impl Summary {
    pub const MOST_ENTRIES: usize = 5000;

    /// People often paste an entry with no heading.
    pub fn is_lone_entry(text: &[u8]) -> bool {
        (text.starts_with(b"[Fail] ") || text.starts_with(b"[FAIL] ")) && contains(text, " [It] ")
    }

    pub fn line(&mut self, line: &Line) {
        let entry = regex!(r"^\[(Fail|Panic!|Timeout\.\.\.|FAIL|PANICKED!?|TIMEDOUT|INTERRUPTED|ABORTED)\] (.*)");
        if line.trimmed.starts_with(b"[")
            && self.entries.len() < crate::limits::FAILURES
            && let Some(entry) = entry.captures(&lossy(line.trimmed))
        {
            self.is_v1 |= entry[1].contains(char::is_lowercase);
            self.entries.push(Finding {
                status: if &entry[1] == "INTERRUPTED" { Status::Unfinished } else { Status::Failed },
                runner: Some(GINKGO),
                name: names::spec_name(&entry[2]),
                line: line.number,
                ..Finding::default()
            });
        } else if let Some(entry) = self.entries.last_mut().filter(|entry| entry.line + 1 == line.number) {
            entry.location = block::location(&lossy(line.trimmed));
        }
    }

    /// Adds the failures that only the summary has, and marks v1's flakes. `verdict` is the closing line.
    pub fn apply(self, failures: &mut Vec<Finding>, verdict: &str) {
        let listed: HashSet<&str> = self.entries.iter().map(|entry| entry.name.as_str()).collect();
        let reported: HashSet<String> = failures.iter().map(|failure| failure.name.clone()).collect();
        // In a hierarchy, labels stand in the middle of the name, where nothing tells them from tags.
        let mut unreported: HashMap<String, &str> =
            listed.iter().filter(|name| !reported.contains(**name)).map(|name| (untagged(name), *name)).collect();
        for failure in failures.iter_mut().filter(|failure| !listed.contains(failure.name.as_str())) {
            if !unreported.is_empty()
                && let Some(name) = unreported.remove(&untagged(&failure.name))
            {
                failure.name = name.to_owned();
            }
        }

        let mut attempts: HashMap<String, usize> = HashMap::default();
        self.entries.iter().for_each(|entry| *attempts.entry(entry.name.clone()).or_default() += 1);
        let reported: HashSet<String> = failures.iter().map(|failure| failure.name.clone()).collect();
        failures.extend(self.entries.into_iter().filter(|entry| !reported.contains(&entry.name)));

        // v1 lists every failed attempt, so a spec that is listed less often than others passed in the end.
        let count = |word: &str| verdict.split(word).next()?.rsplit(' ').next()?.parse::<usize>().ok();
        if self.is_v1 && count(" Flaked").is_some_and(|flaked| flaked > 0) {
            let most = attempts.values().max().filter(|_| count(" Failed") != Some(0));
            for failure in failures.iter_mut().filter(|failure| attempts.get(&failure.name) != most) {
                failure.status = Status::Flaky;
            }
        }
    }
}
