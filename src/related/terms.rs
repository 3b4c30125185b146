//! The terms by which failures and issues are compared: words, and pairs of words in a row.

use crate::vocabulary::tokens::all_words;

/// A hash.
pub type Term = u32;

/// The words of a test's name, wherever its tags stand and whatever a dashboard put before it.
pub fn name_words(name: &str) -> Vec<String> {
    let name = regex!(r"^.*\b[Ss]uite(: (\S+:\S+: )?|\.)| ?\{[^{}]*\}$").replace_all(name, "");
    all_words(&crate::text::untagged(&name)).collect()
}

pub fn phrase(text: &str) -> Vec<Term> {
    words(text).collect()
}

/// Those of `all_words`.
pub fn words(text: &str) -> impl Iterator<Item = Term> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|token| !token.is_empty()).map(word)
}

/// In any case.
pub fn word(token: &str) -> Term {
    token
        .chars()
        .flat_map(char::to_lowercase)
        .fold(0x811c_9dc5, |hash, letter| (hash ^ Term::from(letter)).wrapping_mul(0x0100_0193))
}

pub fn pair(first: Term, second: Term) -> Term {
    first.rotate_left(13).wrapping_mul(0x9e37_79b9) ^ second
}

/// Each word, and each pair in a row.
pub fn with_pairs(words: &[Term]) -> impl Iterator<Item = Term> {
    words.iter().copied().chain(words.windows(2).map(|two| pair(two[0], two[1])))
}

pub fn holds(text: &[Term], phrase: &[Term]) -> bool {
    !phrase.is_empty() && text.windows(phrase.len()).any(|window| window == phrase)
}
