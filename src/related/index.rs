//! Issues, and for each term the issues that hold it.

use super::{Issue, terms};
use crate::text::untagged;
use crate::vocabulary::tokens::{all_words, stable_words};
use foldhash::HashMap;

#[derive(Clone, Default)]
pub struct Index {
    pub(super) entries: Vec<Entry>,
    by_number: HashMap<(Option<String>, u64), usize>,
    postings: HashMap<u64, Vec<u32>>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub issue: Issue,
    /// Hashes of the words, in order, without tags.
    pub title: Vec<u64>,
    pub text: Vec<u64>,
    /// Sorted.
    pub terms: Vec<u64>,
    /// It quotes an error, so that a failure's own can be said to differ.
    pub quotes_error: bool,
    /// A newer copy has been added.
    pub is_stale: bool,
}

impl Index {
    pub fn add(&mut self, issue: &Issue) {
        let key = (issue.repo.clone(), issue.number);
        if let Some(old) = self.by_number.get(&key).map(|&at| &mut self.entries[at]) {
            if old.issue.title == issue.title && old.issue.body == issue.body {
                old.issue.open = issue.open;
                return;
            }
            old.is_stale = true;
        }
        let whole = format!("{}\n{}", issue.title, issue.body);
        let plain = untagged(&whole);
        let mut terms = terms::of(all_words(&plain));
        terms.extend(terms::of(stable_words(&whole)));
        terms.sort_unstable();
        terms.dedup();
        terms.iter().for_each(|term| self.postings.entry(*term).or_default().push(self.entries.len() as u32));
        let quoted = issue.body.split("```").skip(1).step_by(2).flat_map(str::lines);
        let is_error = |line: &str| {
            !regex!(r"^\s*(=== |--- |FAIL\b|\[Fail\]|\[FAIL\])").is_match(line) && stable_words(line).count() >= 3
        };
        let quotes_error = quoted.into_iter().any(is_error)
            || regex!(r"Expected\s+<|Unexpected error:|\.go:\d+: \w").is_match(&issue.body);
        self.by_number.insert(key, self.entries.len());
        self.entries.push(Entry {
            title: terms::phrase(&untagged(&issue.title)),
            text: terms::phrase(&plain),
            terms,
            quotes_error,
            is_stale: false,
            issue: issue.clone(),
        });
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// An issue that was saved without its URL stands for any repository.
    pub fn get(&self, repo: Option<&str>, number: u64) -> Option<&Issue> {
        let at = self.by_number.get(&(repo.map(str::to_owned), number)).or(self.by_number.get(&(None, number)))?;
        Some(&self.entries[*at].issue)
    }

    pub(super) fn holders(&self, term: u64) -> &[u32] {
        self.postings.get(&term).map_or(&[], Vec::as_slice)
    }

    /// From 0 for a term that every issue has to 1 for one that only one has. A small pool is read as a
    /// sample of a larger one, so that it does not make common words look rare.
    pub(super) fn rarity(&self, term: u64) -> f32 {
        let issues = self.entries.len().max(30) as f32;
        (issues / self.holders(term).len().max(1) as f32).ln() / issues.ln()
    }
}
