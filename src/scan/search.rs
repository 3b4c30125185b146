//! Finds the lines that match a text, a regular expression or one of several names.

use crate::model::{Cause, Error};
use memchr::{memchr, memchr_iter, memmem::Finder, memrchr};
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind, Literal};
use std::ops::Range;

/// Up to this many, a SIMD pass for each word beats one automaton for all, which has no SIMD in WASM.
const SEPARATE_PASSES: usize = 10;
/// Enough text to tell which word is rarest.
const SAMPLE_BYTES: usize = 16 << 10;
const MOST_RANGES: usize = 100;

#[derive(Default)]
pub struct Matcher {
    patterns: Vec<Pattern>,
    reading: Reading,
    /// Words that each match of a regular expression holds. The rarest is looked for first.
    required: Vec<Finder<'static>>,
    scratch: Vec<u8>,
}

/// How the patterns see the text. No byte moves.
#[derive(Clone, Copy, Default)]
struct Reading {
    lowers: bool,
    /// To `^` and `$`, a carriage return within a line would end it.
    hides_returns: bool,
}

impl Reading {
    fn of<'a>(self, text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        let returns = memchr_iter(b'\r', if self.hides_returns { text } else { &[] });
        let mut within = returns.filter(|&at| text.get(at + 1).is_some_and(|&next| next != b'\n')).peekable();
        if !self.lowers && within.peek().is_none() {
            return text;
        }
        scratch.clear();
        scratch.extend_from_slice(text);
        within.for_each(|at| scratch[at] = b' ');
        if self.lowers {
            lower(scratch);
        }
        scratch
    }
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

    fn is_in(&self, line: &[u8]) -> bool {
        self.find(line.trim_suffix(b"\r"), 0).is_some()
    }
}

impl Matcher {
    /// A user's search. It ignores case unless it holds a capital letter, or otherwise tells the cases apart.
    pub fn new(pattern: &str, is_regex: bool) -> Result<Self, Error> {
        let unescaped = if is_regex { regex!(r"\\.").replace_all(pattern, "") } else { pattern.into() };
        let tells_cases = is_regex
            && (regex!(r":lower:\]|\(\?\w*-\w*i").is_match(pattern)
                || parsed(pattern).is_some_and(|all| needs_capital(&all)));
        let any_case = !tells_cases && !unescaped.chars().any(char::is_uppercase);
        let reading = Reading {
            lowers: any_case && unescaped.chars().any(char::is_lowercase),
            hides_returns: is_regex && unescaped.contains(['^', '$', '.']),
        };
        let words: Vec<&str> = if is_regex { pattern.split('|').collect() } else { vec![pattern] };
        let is_plain =
            |word: &&str| !word.is_empty() && (!is_regex || !word.contains(|c| r"\.+*?()[]{}^$".contains(c)));
        if pattern.is_ascii() && words.iter().all(is_plain) {
            return Ok(Self { reading, ..Self::any_of(&words)? });
        }
        // Only ASCII is lowered in the text, so other letters are looked for in both cases.
        let both_cases = |letter: char| match letter.is_ascii() || !any_case {
            true => regex::escape(letter.encode_utf8(&mut [0; 4])),
            false => format!("(?:{letter}|{})", letter.to_uppercase()),
        };
        let pattern: String = if is_regex { pattern.to_owned() } else { pattern.chars().map(both_cases).collect() };
        let patterns = vec![Pattern::Regex(user_regex(&pattern)?)];
        Ok(Self { patterns, reading, required: required_words(&pattern), ..Self::default() })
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

    /// Calls `each` with every matching line of a block, and the number of lines before it there.
    pub fn lines(&mut self, block: &[u8], mut each: impl FnMut(u32, &[u8])) {
        if self.required.len() > 1 && block.len() >= SAMPLE_BYTES {
            let text = self.reading.of(block, &mut self.scratch);
            self.required.sort_by_cached_key(|word| word.find_iter(text).count());
            self.required.truncate(1);
        }
        // A word with no letters is found as it is, and then only its lines need lowering.
        let is_caseless = self.required.first().is_some_and(|word| !word.needle().iter().any(u8::is_ascii_alphabetic));
        let (of_block, of_line) =
            if is_caseless { (Reading::default(), self.reading) } else { (self.reading, Reading::default()) };
        let text = of_block.of(block, &mut self.scratch);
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
                        lines.extend((at < text.len() && pattern.is_in(line)).then_some((at, at + line.len())));
                        at += line.len() + 1;
                    }
                    break;
                }
                if self.required.is_empty() || pattern.is_in(of_line.of(&text[start..end], &mut line_scratch)) {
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

    pub fn may_match(&self, sketch: &super::Sketch) -> bool {
        let may_match = |pattern: &Pattern| match pattern {
            Pattern::Word(word) => sketch.may_hold(word.needle()),
            // To a pattern, a carriage return may have become a space.
            Pattern::Regex(_) => self
                .required
                .iter()
                .flat_map(|word| word.needle().split(|byte| *byte == b' '))
                .all(|word| sketch.may_hold(word)),
        };
        self.patterns.iter().any(may_match)
    }

    pub fn is_in(&mut self, line: &[u8]) -> bool {
        let text = self.reading.of(line, &mut self.scratch);
        self.patterns.iter().any(|pattern| pattern.is_in(text))
    }

    /// The matches within one line, up to a number that nobody would read.
    pub fn ranges(&mut self, line: &[u8]) -> Vec<Range<usize>> {
        let text = self.reading.of(line, &mut self.scratch);
        let mut ranges = Vec::new();
        for pattern in &self.patterns {
            let (mut from, most) = (0, ranges.len() + MOST_RANGES);
            while from < text.len()
                && ranges.len() < most
                && let Some(found) = pattern.find(text, from)
            {
                from = found.end.max(found.start + 1);
                ranges.push(found);
            }
        }
        ranges
    }
}

fn parsed(pattern: &str) -> Option<Hir> {
    regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build().parse(pattern).ok()
}

/// Whether some part matches a capital letter, and not its small one.
fn needs_capital(pattern: &Hir) -> bool {
    match pattern.kind() {
        HirKind::Literal(Literal(bytes)) => bytes.iter().any(u8::is_ascii_uppercase),
        HirKind::Class(Class::Bytes(class)) => {
            let has = |byte: u8| class.iter().any(|range| (range.start()..=range.end()).contains(&byte));
            (b'A'..=b'Z').any(|capital| has(capital) && !has(capital.to_ascii_lowercase()))
        }
        kind => kind.subs().iter().any(needs_capital),
    }
}

/// The literals in a pattern's outermost sequence.
fn required_words(pattern: &str) -> Vec<Finder<'static>> {
    let Some(HirKind::Concat(parts)) = parsed(pattern).map(Hir::into_kind) else { return Vec::new() };
    let word = |part: &Hir| match part.kind() {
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
    fn a_pattern_that_tells_the_cases_apart_sees_them() {
        for capital in ["[[:upper:]]od", r"\x50od", "[^a-z ]od"] {
            assert_eq!(found(capital, true), [0, 3], "{capital}");
        }
        assert_eq!(found("[[:lower:]]od", true), [1]);
        assert_eq!(found("(?-i)pod", true), [1]);
        assert_eq!(found(r"p\w+ [a-z]", true), [0, 1]);
    }

    #[test]
    fn only_a_line_feed_ends_a_line() {
        let block = b"10%\r\r20%\n\r\ndone\r\r\n\n";
        for (pattern, expected) in [("^$", &[1, 3][..]), ("^20", &[]), ("10.*20", &[0]), (r"^\s*$", &[1, 3])] {
            let mut lines = Vec::new();
            Matcher::new(pattern, true).unwrap().lines(block, |line, _| lines.push(line));
            assert_eq!(lines, expected, "{pattern}");
        }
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
