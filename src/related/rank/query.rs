//! A failure as the terms that an issue about it would hold.

use super::Sought;
use crate::formats::names::is_go_test;
use crate::labels::file_name;
use crate::model::{Failure, Kind};
use crate::related::index::{Entry, Index};
use crate::related::terms;
use crate::vocabulary::tokens::{all_words, stable_words};
use crate::vocabulary::words::is_generic;

const MOST_NAME_WORDS: usize = 80;
const MOST_ERROR_WORDS: usize = 40;
/// "Overall" or "Unit tests" is a name that any issue may hold.
const FEWEST_NAME_WORDS: usize = 3;
/// A shorter error may stand word for word in an issue by chance.
const FEWEST_PHRASE_WORDS: usize = 6;
const MOST_LOGGED_FILES: usize = 3;
/// A file that more issues quote is a helper's, and not a test's own.
const MOST_HOLDERS_OF_A_RARE_FILE: usize = 3;

/// Terms, each with how much it tells: up to 1 for one that a single issue holds.
pub struct Weighted(pub Vec<(u64, f32)>);

impl Weighted {
    fn new(index: &Index, words: impl IntoIterator<Item = String>) -> Self {
        let weigh = |word: String| (terms::word(&word), if is_generic(&word) || word.len() < 2 { 0.0 } else { 1.0 });
        let words: Vec<(u64, f32)> = words.into_iter().map(weigh).collect();
        let pairs = words.windows(2).map(|two| (terms::pair(two[0].0, two[1].0), f32::midpoint(two[0].1, two[1].1)));
        let mut all: Vec<(u64, f32)> = words.iter().copied().chain(pairs).filter(|(_, weight)| *weight > 0.0).collect();
        all.sort_by_key(|(term, _)| *term);
        all.dedup_by_key(|(term, _)| *term);
        Self(all.into_iter().map(|(term, weight)| (term, weight * index.rarity(term))).collect())
    }

    pub fn total(&self) -> f32 {
        self.0.iter().map(|(_, weight)| weight).sum()
    }

    /// The weight of the terms that an issue holds.
    pub fn found_in(&self, entry: &Entry) -> f32 {
        self.0.iter().filter(|(term, _)| entry.terms.binary_search(term).is_ok()).map(|(_, weight)| weight).sum()
    }

    pub fn share_in(&self, entry: &Entry) -> f32 {
        self.found_in(entry) / self.total().max(f32::EPSILON)
    }
}

/// A phrase is the hashes of its words, in order.
pub struct Query {
    pub name: Vec<u64>,
    pub name_terms: Weighted,
    /// The top-level test of a Go subtest, or the `TestType` of a `TestType_Case`.
    pub parent: Option<(String, Vec<u64>)>,
    pub parent_terms: Weighted,
    pub is_subtest: bool,
    /// The error's words, if it has enough of them.
    pub phrase: Vec<u64>,
    /// The root cause, and all that the failure says.
    pub cause: Weighted,
    pub error: Weighted,
    /// The source files that the message names.
    pub files: Vec<Vec<u64>>,
    pub file_terms: Weighted,
    pub is_file_rare: bool,
    pub job: Option<Vec<u64>>,
}

impl Query {
    pub fn new(index: &Index, sought: &Sought) -> Self {
        let Sought { failure, symptom, .. } = sought;
        // Dashboards put the package before a Go test.
        let go_name = regex!(r"(?:^|[ .:])(Test[A-Z_]\S*)$").captures(&failure.name);
        let go_name = go_name.and_then(|name| name.get(1)).map(|name| name.as_str());
        let name = telling_name(failure, go_name);
        let parent = go_name.and_then(parent_of);
        let own_file = symptom.place_or(failure.location.as_ref()).map(|(file, _)| file_name(file));
        let files = own_file.map_or_else(|| logged_files(&failure.message), |file| vec![file]);
        let is_rare = |term| (1..=MOST_HOLDERS_OF_A_RARE_FILE).contains(&index.holders(term).len());
        let mut phrase = terms::phrase(&symptom.sentence);
        phrase.truncate(MOST_ERROR_WORDS);
        if phrase.len() < FEWEST_PHRASE_WORDS || symptom.is_generic {
            phrase.clear();
        }
        Self {
            name: name.iter().map(|word| terms::word(word)).collect(),
            name_terms: Weighted::new(index, name),
            parent: parent.map(|parent| (parent.to_owned(), terms::phrase(parent))),
            parent_terms: Weighted::new(index, all_words(parent.unwrap_or_default())),
            is_subtest: go_name.is_some_and(|name| name.contains('/')),
            phrase,
            cause: Weighted::new(index, stable_words(&symptom.text).take(MOST_ERROR_WORDS)),
            error: Weighted::new(index, stable_words(&symptom.sentence).take(MOST_ERROR_WORDS)),
            file_terms: Weighted::new(index, all_words(&files.join(" "))),
            is_file_rare: own_file.is_some_and(|file| terms::of(all_words(file)).into_iter().any(is_rare)),
            files: files.into_iter().map(terms::phrase).collect(),
            job: sought.job.map(terms::phrase),
        }
    }
}

fn telling_name(failure: &Failure, go_name: Option<&str>) -> Vec<String> {
    let mut words = terms::name_words(go_name.unwrap_or(&failure.name));
    let is_go = go_name.is_some() || is_go_test(&failure.name);
    if failure.kind != Kind::Test || words.len() < FEWEST_NAME_WORDS && !is_go {
        return Vec::new();
    }
    words.truncate(MOST_NAME_WORDS);
    words
}

fn parent_of(go_name: &str) -> Option<&str> {
    let (parent, _) = go_name.split_once('/').or(go_name.split_once('_'))?;
    (parent != "Test").then_some(parent)
}

fn logged_files(message: &str) -> Vec<&str> {
    regex!(r"\b[\w-]+\.go\b").find_iter(message).take(MOST_LOGGED_FILES).map(|file| file.as_str()).collect()
}
