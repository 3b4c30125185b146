//! Finds the lines that match a text, a regular expression or one of several names.

use crate::model::{Cause, Error};
use memchr::{memchr, memmem::Finder, memrchr};
use regex::bytes::{Regex, RegexBuilder};
use std::ops::Range;

/// Up to this many, a SIMD pass for each word beats one automaton for all, which has no SIMD in WASM.
const SEPARATE_PASSES: usize = 10;
/// Enough text to tell which word is rarest.
const SAMPLE_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct Matcher {
    patterns: Vec<Pattern>,
    /// The patterns are in lower case, and see the text lowered.
    lowers: bool,
    /// Words that each match of a regular expression holds. The rarest is looked for first.
    required: Vec<Finder<'static>>,
    scratch: Vec<u8>,
}

enum Pattern {
    Word(Box<Finder<'static>>),
    Regex(Regex),
}

/// A user's or a site's pattern. Its classes, such as `\w`, are those of ASCII.
pub fn user_regex(pattern: &str) -> Result<Regex, Error> {
    let build = |unicode| {
        RegexBuilder::new(pattern).multi_line(true).crlf(true).unicode(unicode).dfa_size_limit(32 << 20).build()
    };
    // Only Unicode mode allows other letters within brackets.
    build(false).or_else(|error| build(true).map_err(|_| error)).map_err(|error| {
        let text = error.to_string();
        let reason = text.rsplit("error: ").next().unwrap_or(&text);
        Error::new(Cause::Input, format!("Not a valid regular expression: {reason}"))
    })
}

impl Pattern {
    fn find(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        match self {
            Self::Word(word) => word.find(&text[from..]).map(|at| from + at..from + at + word.needle().len()),
            Self::Regex(regex) => regex.find_at(text, from).map(|found| found.range()),
        }
    }
}

impl Matcher {
    /// A user's search. It ignores case unless it holds a capital letter.
    pub fn new(pattern: &str, is_regex: bool) -> Result<Self, Error> {
        let unescaped = if is_regex { regex!(r"\\.").replace_all(pattern, "") } else { pattern.into() };
        let any_case = !unescaped.chars().any(char::is_uppercase);
        let lowers = any_case && unescaped.chars().any(char::is_lowercase);
        let words: Vec<&str> = if is_regex { pattern.split('|').collect() } else { vec![pattern] };
        let is_plain =
            |word: &&str| !word.is_empty() && (!is_regex || !word.contains(|c| r"\.+*?()[]{}^$".contains(c)));
        if pattern.is_ascii() && words.iter().all(is_plain) {
            return Ok(Self { lowers, ..Self::any_of(&words)? });
        }
        // Only ASCII is lowered in the text, so other letters are looked for in both cases.
        let both_cases = |letter: char| match letter.is_ascii() || !any_case {
            true => regex::escape(letter.encode_utf8(&mut [0; 4])),
            false => format!("(?:{letter}|{})", letter.to_uppercase()),
        };
        let pattern: String = if is_regex { pattern.to_owned() } else { pattern.chars().map(both_cases).collect() };
        let patterns = vec![Pattern::Regex(user_regex(&pattern)?)];
        Ok(Self { patterns, lowers, required: required_words(&pattern), ..Self::default() })
    }

    /// Exact words.
    pub fn any_of(words: &[impl AsRef<str>]) -> Result<Self, Error> {
        let words = words.iter().map(AsRef::as_ref).filter(|word| !word.is_empty());
        let patterns = if words.clone().count() <= SEPARATE_PASSES {
            words.map(|word| Pattern::Word(Box::new(Finder::new(word).into_owned()))).collect()
        } else {
            vec![Pattern::Regex(user_regex(&words.map(regex::escape).collect::<Vec<_>>().join("|"))?)]
        };
        Ok(Self { patterns, ..Self::default() })
    }

    fn prepare<'a>(lowers: bool, scratch: &'a mut Vec<u8>, text: &'a [u8]) -> &'a [u8] {
        if !lowers {
            return text;
        }
        scratch.clear();
        scratch.extend_from_slice(text);
        lower(scratch);
        scratch
    }

    /// Calls `each` with every matching line of a block, and the number of lines before it there.
    pub fn lines(&mut self, block: &[u8], mut each: impl FnMut(u32, &[u8])) {
        if self.required.len() > 1 && block.len() >= SAMPLE_BYTES {
            let text = Self::prepare(self.lowers, &mut self.scratch, block);
            self.required.sort_by_cached_key(|word| word.find_iter(text).count());
            self.required.truncate(1);
        }
        // A word with no letters is found as it is, and then only its lines need lowering.
        let is_caseless = self.required.first().is_some_and(|word| !word.needle().iter().any(u8::is_ascii_alphabetic));
        let text = Self::prepare(self.lowers && !is_caseless, &mut self.scratch, block);
        let (mut lines, mut line_scratch) = (Vec::new(), Vec::new());
        for pattern in &self.patterns {
            let next = |from: usize| match self.required.first() {
                Some(word) => word.find(&text[from..]).map(|at| from + at..from + at),
                None => pattern.find(text, from).filter(|found| found.start < text.len()),
            };
            let mut from = 0;
            while from < text.len()
                && let Some(found) = next(from)
            {
                let start = memrchr(b'\n', &text[..found.start]).map_or(0, |at| at + 1);
                let end = memchr(b'\n', &text[found.start..]).map_or(text.len(), |at| found.start + at);
                if found.end > end {
                    // It matches across lines, so going on over the whole block could take quadratic time.
                    let mut at = start;
                    for line in text[start..].split(|&byte| byte == b'\n') {
                        lines.extend(pattern.find(line, 0).filter(|_| at < text.len()).map(|_| (at, at + line.len())));
                        at += line.len() + 1;
                    }
                    break;
                }
                let line = Self::prepare(self.lowers && is_caseless, &mut line_scratch, &text[start..end]);
                if self.required.is_empty() || pattern.find(line, 0).is_some() {
                    lines.push((start, end));
                }
                from = end + 1;
            }
        }
        if self.patterns.len() > 1 {
            lines.sort_by_key(|(start, _)| *start);
            lines.dedup();
        }
        let (mut before, mut counted) = (0, 0);
        for (start, end) in lines {
            before += super::count_lines(&block[std::mem::replace(&mut counted, start)..start]);
            each(before, &block[start..end]);
        }
    }

    pub fn is_in(&mut self, line: &[u8]) -> bool {
        let text = Self::prepare(self.lowers, &mut self.scratch, line);
        self.patterns.iter().any(|pattern| pattern.find(text, 0).is_some())
    }

    /// The matches within one line.
    pub fn ranges(&mut self, line: &[u8]) -> Vec<Range<usize>> {
        let text = Self::prepare(self.lowers, &mut self.scratch, line);
        let mut ranges = Vec::new();
        for pattern in &self.patterns {
            let mut from = 0;
            while from < text.len()
                && let Some(found) = pattern.find(text, from)
            {
                from = found.end.max(found.start + 1);
                ranges.push(found);
            }
        }
        ranges
    }
}

/// The literals in a pattern's outermost sequence.
fn required_words(pattern: &str) -> Vec<Finder<'static>> {
    use regex_syntax::hir::{HirKind, Literal};
    let parsed = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build().parse(pattern);
    let Ok(HirKind::Concat(parts)) = parsed.map(|pattern| pattern.into_kind()) else { return Vec::new() };
    let word = |part: &regex_syntax::hir::Hir| match part.kind() {
        HirKind::Literal(Literal(word)) if word.len() >= 3 => Some(Finder::new(word).into_owned()),
        _ => None,
    };
    parts.iter().filter_map(word).collect()
}

/// Eight bytes at a time, since a build for size does not vectorise the standard loop.
fn lower(text: &mut [u8]) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let (words, rest) = text.as_chunks_mut();
    for word in words {
        let bytes = u64::from_ne_bytes(*word);
        let ascii = bytes & (0x7f * EACH);
        let is_capital = (ascii + (0x80 - 0x41) * EACH) & !(ascii + (0x80 - 0x5b) * EACH) & !bytes & (0x80 * EACH);
        *word = (bytes | is_capital >> 2).to_ne_bytes();
    }
    rest.make_ascii_lowercase();
}

impl From<Regex> for Matcher {
    fn from(regex: Regex) -> Self {
        Self { patterns: vec![Pattern::Regex(regex)], ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(pattern: &str, is_regex: bool) -> Vec<u32> {
        let mut lines = Vec::new();
        let block = "Pod a.b ready\npod axb failed\r\n\nÉté Pods/x 404\n".as_bytes();
        Matcher::new(pattern, is_regex).unwrap().lines(block, |line, _| lines.push(line));
        lines
    }

    #[test]
    fn case_matters_only_with_a_capital() {
        assert_eq!(found("pod", false), [0, 1, 3]);
        assert_eq!(found("Pod", false), [0, 3]);
        assert_eq!(found("été", false), [3]);
        assert_eq!(found(r"p\S+ 404", true), [3]);
        assert_eq!(found(r"PODS/\S+", true), [0u32; 0]);
    }

    #[test]
    fn text_is_not_a_pattern() {
        assert_eq!(found("a.b", false), [0]);
        assert_eq!(found("a.b", true), [0, 1]);
        assert_eq!(found("404|ready", true), [0, 3]);
    }

    #[test]
    fn a_match_stays_within_its_line() {
        assert_eq!(found(r"ready\s+pod", true), [0u32; 0]);
        assert_eq!(found(r"b[^4]*", true), [0, 1]);
        assert_eq!(found(r"failed$", true), [1]);
    }

    #[test]
    fn a_bad_pattern_names_its_fault() {
        assert!(Matcher::new("(a", true).err().unwrap().message.contains("unclosed group"));
    }
}
