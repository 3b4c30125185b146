//! Weighs the evidence that an issue is about a failure: its test, its error, its source file and its job.

use super::index::{Entry, Index};
use super::terms;
use crate::explain::{Symptom, words::is_generic};
use crate::formats::names::is_go_test;
use crate::order::Order;
use crate::report::{Failure, IssueMatch, Kind, Strength, file_name};
use std::cmp::Reverse;

/// How many issues get the close reading.
const CANDIDATES: usize = 30;
const MOST_MATCHES: usize = 5;
const MOST_ERROR_WORDS: usize = 40;

pub struct Subject<'a> {
    pub failure: &'a Failure,
    pub symptom: &'a Symptom,
    pub job: Option<&'a str>,
    pub repo: Option<&'a str>,
}

/// Terms, each with how much it tells.
struct Weighted(Vec<(u64, f32)>);

impl Weighted {
    fn new(index: &Index, tokens: &[String]) -> Self {
        let word = |token: &String| (terms::word(token), if is_generic(token) || token.len() < 2 { 0.0 } else { 1.0 });
        let words: Vec<(u64, f32)> = tokens.iter().map(word).collect();
        let pairs = words.windows(2).map(|two| (terms::pair(two[0].0, two[1].0), (two[0].1 + two[1].1) / 2.0));
        let mut all: Vec<(u64, f32)> = words.iter().copied().chain(pairs).filter(|(_, weight)| *weight > 0.0).collect();
        all.order_by(|(term, _)| *term);
        all.dedup_by_key(|(term, _)| *term);
        Self(all.into_iter().map(|(term, weight)| (term, weight * index.rarity(term))).collect())
    }

    fn total(&self) -> f32 {
        self.0.iter().map(|(_, weight)| weight).sum()
    }

    /// The weight of the terms that an issue holds.
    fn found_in(&self, entry: &Entry) -> f32 {
        self.0.iter().filter(|(term, _)| entry.terms.binary_search(term).is_ok()).map(|(_, weight)| weight).sum()
    }

    fn share_in(&self, entry: &Entry) -> f32 {
        self.found_in(entry) / self.total().max(f32::EPSILON)
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Test {
    Other,
    /// It shares much of the name, or names a sibling of the test.
    Similar,
    /// Its title names the top-level test, and it names none of the subtests.
    Parent,
    InBody,
    InTitle,
}

struct Query {
    name: Vec<u64>,
    /// The top-level test of a Go subtest, or the `TestType` of a `TestType_Case`.
    parent: Option<(String, Vec<u64>)>,
    is_subtest: bool,
    parent_terms: Weighted,
    /// The error's words in order, if it has enough of them.
    phrase: Vec<u64>,
    name_terms: Weighted,
    /// The root cause, and all that the failure says.
    cause: Weighted,
    error: Weighted,
    /// The source files that the message names.
    files: Vec<Vec<u64>>,
    file_terms: Weighted,
    is_file_rare: bool,
    job: Option<Vec<u64>>,
}

struct Judgement {
    strength: Strength,
    score: f32,
    why: String,
    same_error: bool,
}

pub fn rank(index: &Index, subject: &Subject) -> Vec<IssueMatch> {
    let query = Query::new(index, subject);
    let mut scores = vec![0f32; index.entries.len()];
    for terms in [&query.name_terms, &query.parent_terms, &query.error, &query.file_terms] {
        let total = terms.total().max(1.0);
        for &(term, weight) in terms.0.iter().filter(|(_, weight)| *weight > 0.05) {
            index.holders(term).iter().for_each(|&at| scores[at as usize] += weight / total);
        }
    }
    let mut candidates: Vec<usize> =
        (0..scores.len()).filter(|&at| scores[at] > 0.0 && !index.entries[at].is_stale).collect();
    if candidates.len() > CANDIDATES {
        candidates.select_nth_unstable_by(CANDIDATES, |a, b| scores[*b].total_cmp(&scores[*a]).then(b.cmp(a)));
        candidates.truncate(CANDIDATES);
    }
    let entries = candidates.into_iter().map(|at| &index.entries[at]);
    let mut judged: Vec<_> = entries.filter_map(|entry| Some((query.judge(entry)?, &entry.issue))).collect();
    judged.order_by(|(judged, issue)| (judged.strength, Reverse(((judged.score * 1e4) as u32, issue.number))));
    judged
        .into_iter()
        .take(MOST_MATCHES)
        .map(|(Judgement { strength, why, same_error, .. }, issue)| IssueMatch {
            same_error,
            ..issue.matched(subject.repo, strength, why)
        })
        .collect()
}

fn holds(text: &[u64], phrase: &[u64]) -> bool {
    !phrase.is_empty() && text.windows(phrase.len()).any(|window| window == phrase)
}

/// The most words of the name that stand in a row in the text.
fn longest_run(text: &[u64], name: &[u64]) -> usize {
    let run = |from: usize, at: usize| name[from..].iter().zip(&text[at..]).take_while(|(a, b)| a == b).count();
    (0..text.len()).flat_map(|at| (0..name.len()).map(move |from| run(from, at))).max().unwrap_or(0)
}

impl Query {
    fn new(index: &Index, subject: &Subject) -> Self {
        let Subject { failure, symptom, .. } = subject;
        let hashes = |tokens: &[String]| tokens.iter().map(|token| terms::word(token)).collect::<Vec<_>>();
        let phrase = |text: &str| hashes(&terms::tokens(text).collect::<Vec<_>>());
        // Dashboards put the package before a Go test.
        let go_name = regex!(r"(?:^|[ .:])(Test[A-Z_]\S*)$").captures(&failure.name).map(|name| name[1].to_owned());
        let mut name = terms::name_tokens(go_name.as_deref().unwrap_or(&failure.name));
        // "Overall" or "Test" is a name that any issue may hold.
        if failure.kind != Kind::Test || name.len() < 3 && !is_go_test(&failure.name) && go_name.is_none() {
            name.clear();
        }
        name.truncate(80);
        let words = |text: &str| terms::error_tokens(text).take(MOST_ERROR_WORDS).collect::<Vec<_>>();
        let place = symptom.place.as_ref().or(failure.location.as_ref()).map(|place| file_name(&place.file));
        let logged =
            || regex!(r"\b[\w-]+\.go\b").find_iter(&failure.message).take(3).map(|file| file.as_str()).collect();
        let files: Vec<&str> = place.map_or_else(logged, |place| vec![place]);
        let parent =
            go_name.as_deref().and_then(|name| name.split_once('/').or(name.split_once('_'))).map(|(parent, _)| parent);
        let parent = parent.filter(|parent| parent.len() > "Test".len());
        let sentence: Vec<String> = terms::tokens(&symptom.sentence).take(MOST_ERROR_WORDS).collect();
        Self {
            parent: parent.map(|parent| (parent.to_owned(), phrase(parent))),
            is_subtest: go_name.as_ref().is_some_and(|name| name.contains('/')),
            parent_terms: Weighted::new(index, &terms::tokens(parent.unwrap_or_default()).collect::<Vec<_>>()),
            phrase: if sentence.len() >= 6 && !symptom.is_generic { hashes(&sentence) } else { Vec::new() },
            file_terms: Weighted::new(index, &terms::tokens(&files.join(" ")).collect::<Vec<_>>()),
            name_terms: Weighted::new(index, &name),
            name: hashes(&name),
            cause: Weighted::new(index, &words(&symptom.text)),
            error: Weighted::new(index, &words(&symptom.sentence)),
            is_file_rare: place.is_some_and(|place| {
                terms::of(terms::tokens(place)).into_iter().any(|term| (1..=3).contains(&index.holders(term).len()))
            }),
            files: files.into_iter().map(phrase).collect(),
            job: subject.job.map(phrase),
        }
    }

    fn test(&self, entry: &Entry) -> Test {
        let run = longest_run(&entry.title, &self.name);
        // Titles are cut at either end, and drop the containers that lead a name.
        let is_cut = run >= 5 && (run * 10 >= self.name.len() * 8 || self.is_all_but_cut(entry, run));
        if run > 0 && (run == self.name.len() || is_cut) {
            Test::InTitle
        } else if holds(&entry.text, &self.name) {
            Test::InBody
        } else if let Some((name, parent)) = self.parent.as_ref().filter(|(_, parent)| holds(&entry.text, parent)) {
            let names_subtest =
                [&entry.issue.title, &entry.issue.body].iter().any(|text| text.contains(&format!("{name}/")));
            if self.is_subtest && holds(&entry.title, parent) && !names_subtest { Test::Parent } else { Test::Similar }
        } else if self.name_terms.share_in(entry) >= 0.5 {
            Test::Similar
        } else {
            Test::Other
        }
    }

    /// The title ends with the start of the name, or holds its whole end.
    fn is_all_but_cut(&self, entry: &Entry, run: usize) -> bool {
        run * 2 >= self.name.len()
            && (entry.title.ends_with(&self.name[..run]) || holds(&entry.title, &self.name[self.name.len() - run..]))
    }

    fn judge(&self, entry: &Entry) -> Option<Judgement> {
        let test = self.test(entry);
        let share = self.error.share_in(entry).max(self.cause.share_in(entry) * 0.9);
        let found = self.error.found_in(entry);
        let is_same_error = share >= 0.6 && found >= 1.0;
        let is_distinctive = share >= 0.7 && found >= 4.0 || holds(&entry.text, &self.phrase);
        let can_differ = entry.quotes_error && self.error.total() >= 1.0;
        let same_file = self.files.iter().any(|file| holds(&entry.text, file));
        let same_job = self.job.as_ref().is_some_and(|job| holds(&entry.text, job));
        let bonus = |applies: bool, points: f32| if applies { points } else { 0.0 };
        let shared = self.name_terms.found_in(entry) + found + self.file_terms.found_in(entry);
        let (strength, why) = match test {
            Test::InTitle | Test::InBody if is_same_error => (Strength::Strong, "same test and same error"),
            Test::InTitle | Test::InBody if can_differ && share < 0.35 => {
                (Strength::Weak, "same test, different error")
            }
            Test::InTitle | Test::InBody if can_differ => (Strength::Strong, "same test, similar error"),
            Test::InTitle | Test::InBody => (Strength::Strong, "same test"),
            Test::Similar | Test::Parent if is_same_error => (Strength::Strong, "same error in a related test"),
            _ if is_distinctive || is_same_error && same_file && found >= 2.0 => (Strength::Strong, "same error"),
            Test::Parent if !can_differ => (Strength::Strong, "same top-level test"),
            Test::Similar | Test::Parent => (Strength::Weak, "a related test"),
            _ if share >= 0.4 && found >= 1.5 => (Strength::Weak, "similar error"),
            _ if shared >= 2.0 && self.name_terms.share_in(entry) + share + bonus(same_file, 0.15) >= 0.25 => {
                (Strength::Weak, "shares some distinctive words")
            }
            // A helper that many issues quote tells nothing; a test's own file does.
            _ if same_file && self.is_file_rare => (Strength::Weak, "different test and error"),
            _ => return None,
        };
        let by_test = match test {
            Test::InTitle => 1.0,
            Test::InBody => 0.9,
            Test::Parent => 0.7,
            _ => 0.7 * self.name_terms.share_in(entry).max(bonus(test == Test::Similar, 0.4)),
        };
        let score = by_test
            + share * (found / 4.0).min(1.0) * 1.2
            + bonus(same_file, 0.15)
            + bonus(same_job, 0.1)
            + bonus(entry.issue.open, 0.03);
        let also = [(same_file, ", same source file"), (same_job, ", same job")]
            .map(|(applies, text)| if applies { text } else { "" });
        let same_error = strength == Strength::Strong && (is_same_error || is_distinctive);
        Some(Judgement { strength, score, why: format!("{why}{}", also.concat()), same_error })
    }
}
