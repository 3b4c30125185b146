//! The terms by which failures and issues are compared: words, and pairs of words in a row.

use crate::text::stable_hash;

/// Lower-case words. Go's subtests write `_` for a space, and their names are split like sentences.
pub fn tokens(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The words of a test's name, wherever its tags stand and whatever a dashboard put before it.
pub fn name_tokens(name: &str) -> Vec<String> {
    let name = regex!(r"^.*\b[Ss]uite(: (\S+:\S+: )?|\.)| ?\{[^{}]*\}$").replace_all(name, "");
    tokens(&crate::text::untagged(&name)).collect()
}

/// The words of an error, without the names and numbers that change from run to run.
pub fn error_tokens(text: &str) -> impl Iterator<Item = String> {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '-' | '.' | '_');
    let is_stable =
        |word: &&str| !word.contains(|c: char| c.is_ascii_digit()) || word.len() == 3 && word.starts_with(['4', '5']);
    text.split(move |c| !is_part(c)).filter(is_stable).flat_map(tokens)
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
