//! Issues, and for each term the issues that hold it.

use super::terms::{self, Term};
use super::{Issue, quoted};
use crate::explain::Symptom;
use crate::text::untagged;
use crate::vocabulary::tokens::stable_tokens;
use foldhash::HashMap;
use std::cell::OnceCell;

#[derive(Clone, Default)]
pub struct Index {
    pub(super) entries: Vec<Entry>,
    by_number: HashMap<(Option<String>, u64), usize>,
    /// Each term with an entry that holds it, sorted. Most terms are in one issue, so a map would be mostly overhead.
    postings: Vec<(Term, u32)>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub issue: Issue,
    /// Its place among the entries.
    pub at: u32,
    /// The words in order, without tags.
    pub title: Vec<Term>,
    pub text: Box<[Term]>,
    /// A newer copy has been added.
    pub is_stale: bool,
    errors: OnceCell<Vec<Symptom>>,
}

impl Entry {
    /// They are read only for an issue that comes close.
    pub fn errors(&self) -> &[Symptom] {
        self.errors.get_or_init(|| quoted::errors(&self.issue.body))
    }
}

impl Index {
    pub fn add(&mut self, issues: &[Issue]) {
        issues.iter().for_each(|issue| self.add_one(issue));
        self.postings.sort_unstable_by_key(|&(term, at)| u64::from(term) << 32 | u64::from(at));
    }

    fn add_one(&mut self, issue: &Issue) {
        let key = (issue.repo.clone(), issue.number);
        if let Some(old) = self.by_number.get(&key).map(|&at| &mut self.entries[at]) {
            if old.issue.title == issue.title && old.issue.body == issue.body {
                return old.issue = issue.clone();
            }
            old.is_stale = true;
        }
        let whole = format!("{}\n{}", issue.title, issue.body);
        let (at, text) = (self.entries.len() as u32, terms::phrase(&untagged(&whole)));
        // An error's words are also neighbours across the names and numbers between them.
        let stable: Vec<Term> = stable_tokens(&whole).flat_map(terms::words).collect();
        let mut terms: Vec<Term> = terms::with_pairs(&text).chain(terms::with_pairs(&stable)).collect();
        terms.sort_unstable();
        terms.dedup();
        self.postings.extend(terms.into_iter().map(|term| (term, at)));
        self.by_number.insert(key, self.entries.len());
        let title = terms::phrase(&untagged(&issue.title));
        self.entries.push(Entry {
            issue: issue.clone(),
            at,
            title,
            text: text.into(),
            is_stale: false,
            errors: OnceCell::new(),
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

    pub(super) fn holders(&self, term: Term) -> &[(Term, u32)] {
        let from_term = &self.postings[self.postings.partition_point(|(other, _)| *other < term)..];
        &from_term[..from_term.partition_point(|(other, _)| *other == term)]
    }

    /// From 0 for a term that every issue has to 1 for one that only one has. A small pool is read as a
    /// sample of a larger one, so that it does not make common words look rare.
    pub(super) fn rarity(&self, holders: usize) -> f32 {
        let issues = self.entries.len().max(30) as f32;
        (issues / holders.max(1) as f32).ln() / issues.ln()
    }
}
