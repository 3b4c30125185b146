//! The terms by which failures and issues are compared: words, and pairs of words in a row.

use crate::text::stable_hash;
use crate::vocabulary::tokens::all_words;

/// The words of a test's name, wherever its tags stand and whatever a dashboard put before it.
pub fn name_words(name: &str) -> Vec<String> {
    let name = regex!(r"^.*\b[Ss]uite(: (\S+:\S+: )?|\.)| ?\{[^{}]*\}$").replace_all(name, "");
    all_words(&crate::text::untagged(&name)).collect()
}

/// The hashes of a text's words, in order.
pub fn phrase(text: &str) -> Vec<u64> {
    all_words(text).map(|token| word(&token)).collect()
}

pub fn word(token: &str) -> u64 {
    stable_hash(token)
}

pub fn pair(first: u64, second: u64) -> u64 {
    first.rotate_left(23).wrapping_mul(31) ^ second
}

/// Each word, and each pair in a row.
pub fn of(tokens: impl Iterator<Item = impl AsRef<str>>) -> Vec<u64> {
    let mut terms: Vec<u64> = tokens.map(|token| word(token.as_ref())).collect();
    let pairs: Vec<u64> = terms.windows(2).map(|two| pair(two[0], two[1])).collect();
    terms.extend(pairs);
    terms.sort_unstable();
    terms.dedup();
    terms
}
