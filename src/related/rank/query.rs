//! A failure as the terms that an issue about it would hold.

use super::Sought;
use crate::explain::Symptom;
use crate::formats::names::is_go_test;
use crate::labels::file_name;
use crate::model::{Failure, Kind};
use crate::related::index::{Entry, Index};
use crate::related::terms::{self, Term};
use crate::vocabulary::said;
use crate::vocabulary::tokens::{all_words, stable_words};
use crate::vocabulary::words::is_generic;

const MOST_NAME_WORDS: usize = 80;
const MOST_ERROR_WORDS: usize = 40;
/// "Overall" or "Unit tests" is a name that any issue may hold.
const FEWEST_NAME_WORDS: usize = 3;
/// A shorter error may stand word for word in an issue by chance.
const FEWEST_PHRASE_WORDS: usize = 6;
const CAUSE_BYTES: usize = 120;
const SHORTEST_BUILD_ID: usize = 10;
const MOST_LOGGED_FILES: usize = 3;
/// A file that more issues quote is a helper's, and not a test's own.
const MOST_HOLDERS_OF_A_RARE_FILE: usize = 3;

/// A term, with how much it tells (up to 1 for one that a single issue holds) and the issues that hold it.
pub struct Weight<'a> {
    pub weight: f32,
    pub holders: &'a [(Term, u32)],
}

pub struct Weighted<'a>(pub Vec<Weight<'a>>);

impl<'a> Weighted<'a> {
    fn new(index: &'a Index, words: impl IntoIterator<Item = String>) -> Self {
        let weigh = |word: String| (terms::word(&word), if is_generic(&word) || word.len() < 2 { 0.0 } else { 1.0 });
        let words: Vec<(Term, f32)> = words.into_iter().map(weigh).collect();
        let pairs = words.windows(2).map(|two| (terms::pair(two[0].0, two[1].0), f32::midpoint(two[0].1, two[1].1)));
        let mut all: Vec<(Term, f32)> =
            words.iter().copied().chain(pairs).filter(|(_, weight)| *weight > 0.0).collect();
        all.sort_by_key(|(term, _)| *term);
        all.dedup_by_key(|(term, _)| *term);
        let with_holders = all.into_iter().map(|(term, weight)| (weight, index.holders(term)));
        Self(
            with_holders
                .map(|(weight, holders)| Weight { weight: weight * index.rarity(holders.len()), holders })
                .collect(),
        )
    }

    pub fn total(&self) -> f32 {
        self.0.iter().map(|term| term.weight).sum()
    }

    /// The weight of the terms that an issue holds.
    pub fn found_in(&self, entry: &Entry) -> f32 {
        let is_held = |term: &&Weight| term.holders.binary_search_by_key(&entry.at, |(_, at)| *at).is_ok();
        self.0.iter().filter(is_held).map(|term| term.weight).sum()
    }

    pub fn share_in(&self, entry: &Entry) -> f32 {
        self.found_in(entry) / self.total().max(f32::EPSILON)
    }
}

/// A phrase is the hashes of its words, in order.
pub struct Query<'a> {
    pub name: Vec<Term>,
    pub name_terms: Weighted<'a>,
    /// The top-level test of a Go subtest, or the `TestType` of a `TestType_Case`.
    pub parent: Option<(String, Vec<Term>)>,
    pub parent_terms: Weighted<'a>,
    pub is_subtest: bool,
    /// The error's words, if it has enough of them.
    pub phrase: Vec<Term>,
    /// The error's last clauses, and all that the failure says.
    pub root: Weighted<'a>,
    pub error: Weighted<'a>,
    pub symptom: &'a Symptom,
    pub is_race: bool,
    /// What was found in the cluster.
    pub cause: Weighted<'a>,
    /// The last folders of its Go package.
    pub package: Vec<Term>,
    pub package_terms: Weighted<'a>,
    /// The source files that the message names.
    pub files: Vec<Vec<Term>>,
    pub file_terms: Weighted<'a>,
    pub is_file_rare: bool,
    pub job: Option<Vec<Term>>,
    /// How a link to any build of the job reads, and this build's ID if no other number is likely to be the same.
    pub builds_folder: Option<String>,
    pub build: Weighted<'a>,
}

impl<'a> Query<'a> {
    pub fn new(index: &'a Index, sought: &Sought<'a>) -> Self {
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
        let (job, id) = sought.build.map_or((None, None), |build| (build.job.as_deref(), build.id.as_deref()));
        let cause = failure.cause.as_ref().map_or("", |cause| said::ending(&cause.gist, CAUSE_BYTES));
        let package = package_of(failure).unwrap_or_default();
        Self {
            name: name.iter().map(|word| terms::word(word)).collect(),
            name_terms: Weighted::new(index, name),
            parent: parent.map(|parent| (parent.to_owned(), terms::phrase(parent))),
            parent_terms: Weighted::new(index, all_words(parent.unwrap_or_default())),
            is_subtest: go_name.is_some_and(|name| name.contains('/')),
            phrase,
            symptom,
            is_race: failure.message.contains("DATA RACE") || failure.message.contains("race detected"),
            cause: Weighted::new(index, stable_words(cause).take(MOST_ERROR_WORDS)),
            package: terms::phrase(package),
            package_terms: Weighted::new(index, all_words(package)),
            builds_folder: job.map(|job| format!("/{job}/")),
            build: Weighted::new(index, id.filter(|id| id.len() >= SHORTEST_BUILD_ID).map(str::to_owned)),
            root: Weighted::new(index, stable_words(&symptom.text).take(MOST_ERROR_WORDS)),
            error: Weighted::new(index, stable_words(&symptom.sentence).take(MOST_ERROR_WORDS)),
            file_terms: Weighted::new(index, all_words(&files.join(" "))),
            is_file_rare: own_file.is_some_and(|file| terms::with_pairs(&terms::phrase(file)).any(is_rare)),
            files: files.into_iter().map(terms::phrase).collect(),
            job: job.map(terms::phrase),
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

/// From its suite, from a dashboard's row that names only the package, or from the first frame of a data race.
fn package_of(failure: &Failure) -> Option<&str> {
    let last_folders = regex!(r"^\S*?([\w-]+[/.][\w-]+)$");
    let named = failure.suite.iter().chain([&failure.name]).filter(|name| name.matches('/').count() >= 2);
    let in_race = || regex!(r"DATA RACE\n(?:.*\n)+?\s+\S*/([\w-]+/[\w-]+)\.\S+\(\)").captures(&failure.message);
    let found = named.filter_map(|name| last_folders.captures(name)).next().or_else(in_race)?;
    Some(found.get(1)?.as_str())
}

fn parent_of(go_name: &str) -> Option<&str> {
    let (parent, _) = go_name.split_once('/').or(go_name.split_once('_'))?;
    (parent != "Test").then_some(parent)
}

fn logged_files(message: &str) -> Vec<&str> {
    regex!(r"\b[\w-]+\.go\b").find_iter(message).take(MOST_LOGGED_FILES).map(|file| file.as_str()).collect()
}
