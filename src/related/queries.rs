//! Text for GitHub's search, which ignores punctuation, reads `word:word` as a qualifier, and refuses
//! more than 256 characters.

use crate::explain::Symptom;
use crate::formats::names::is_go_test;
use crate::model::{Clue, Failure, Kind};
use crate::text::untagged;
use crate::vocabulary::said;
use crate::vocabulary::tokens::{all_words, sentence_words, stable_words};
use crate::vocabulary::words::is_generic;

const MOST_WORDS: usize = 10;
const MOST_BYTES: usize = 200;

/// A quoted run of whole words: the last ones, which in a test's name tell most.
fn phrase<'a>(words: impl DoubleEndedIterator<Item = &'a str>) -> Option<String> {
    let parts = words.rev().flat_map(|word| word.rsplit(|c: char| !c.is_alphanumeric() && !"_-.'".contains(c)));
    let mut length = 0;
    let fits = |word: &&str| {
        length += word.len() + 1;
        length <= MOST_BYTES
    };
    let mut kept: Vec<&str> = parts.filter(|word| !word.is_empty()).take(MOST_WORDS).take_while(fits).collect();
    kept.reverse();
    (!kept.is_empty()).then(|| format!("\"{}\"", kept.join(" ")))
}

pub fn for_test(failure: &Failure) -> Option<String> {
    let name =
        if is_go_test(&failure.name) { failure.name.split('/').next()?.to_owned() } else { untagged(&failure.name) };
    phrase(name.split(' ')).filter(|_| failure.kind == Kind::Test)
}

/// The longest run of words that do not vary, unless they are generic.
pub fn for_symptom(symptom: &Symptom) -> Option<String> {
    let words = sentence_words(&symptom.text);
    let run = words.split(|word| word.key.is_none()).max_by_key(|run| run.len())?;
    phrase(run.iter().take(MOST_WORDS).map(|word| word.text)).filter(|_| !symptom.is_generic && run.len() >= 2)
}

pub fn for_cause(cause: &Clue) -> Option<String> {
    for_symptom(&Symptom::stated(said::root(&cause.gist)))
}

pub fn in_repo(phrase: &str, repo: Option<&str>) -> String {
    format!("{}is:issue {phrase}", repo.map_or_default(|repo| format!("repo:{repo} ")))
}

pub fn for_text(text: &str) -> String {
    phrase(text.split(' ')).unwrap_or_default()
}

/// The telling words of a failure's name and clues that a change's title has too.
pub fn shared_words(title: &str, failure: &Failure) -> Vec<String> {
    let clues = failure.clues.iter().take(1).flat_map(|clue| stable_words(&clue.gist));
    let own: Vec<String> = super::terms::name_words(&failure.name).into_iter().chain(clues).collect();
    let is_telling = |word: &String| word.len() > 3 && !is_generic(word) && own.contains(word);
    let mut shared: Vec<String> = all_words(title).filter(is_telling).collect();
    shared.dedup();
    shared
}
