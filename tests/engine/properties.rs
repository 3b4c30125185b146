//! What must hold for any input. The seed is fixed; `PROPTEST_CASES` makes a run longer.

use crate::support::{analyse, cases, report};
use futures::future::LocalBoxFuture;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use prowlight::present;
use prowlight::protocol::Scope;
use prowlight::scan::{Blob, Matcher, Sink, Store, user_regex};
use std::ops::Range;

fn any_case() -> impl Strategy<Value = String> {
    select(cases().into_iter().map(|(_, text)| text).collect::<Vec<_>>())
}

fn any_log() -> impl Strategy<Value = String> {
    let is_log = |text: &String| {
        !text.starts_with(['<', '{']) && !text.contains("<?xml") && !text.contains("Z ") && !text.starts_with("Merge")
    };
    any_case().prop_filter("console logs", is_log)
}

/// Streams its bytes in chunks of the given sizes.
struct Chunked(Vec<u8>, Vec<usize>);

impl Store for Chunked {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> std::io::Result<()> {
        self.0.read_at(offset, buffer)
    }

    fn stream<'a>(&'a self, range: Range<u64>, sink: Sink<'a>) -> LocalBoxFuture<'a, std::io::Result<()>> {
        let (mut rest, mut sizes) = (&self.0[range.start as usize..range.end as usize], self.1.iter().cycle());
        while let Some(chunk) =
            rest.split_off(..rest.len().min(*sizes.next().unwrap())).filter(|chunk| !chunk.is_empty())
        {
            let _ = sink(chunk);
        }
        Box::pin(async { Ok(()) })
    }
}

const PREFIXES: [&str; 7] = [
    "2027-01-02T10:00:00.1234567Z ",
    "build\tRun tests\t2027-01-02T10:00:00.1234567Z ",
    "2027-01-02T10:00:00.123456789+02:00 stderr F ",
    "[2027-01-02T10:00:00.123Z] ",
    "10:00:00 ",
    "[10:00:00] ",
    "I0102 10:00:00.123] ",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn chunk_boundaries_change_nothing(text in any_log(), sizes in prop::collection::vec(1..40usize, 1..8)) {
        let bytes = text.replace('\n', "\x1b[0m\r\n").into_bytes();
        prop_assert_eq!(report(Blob::new(Chunked(bytes.clone(), sizes), bytes.len() as u64)), report(bytes));
    }

    #[test]
    fn line_ends_change_nothing(text in any_case(), ends in prop::collection::vec(select(&["\n", "\r\n"][..]), 1..5)) {
        let mixed: String = text.lines().zip(ends.iter().cycle()).flat_map(|(line, end)| [line, end]).collect();
        prop_assert_eq!(report(mixed), report(text.lines().flat_map(|line| [line, "\n"]).collect::<String>()));
    }

    #[test]
    fn colour_changes_nothing(text in any_log(), codes in prop::collection::vec((any::<Index>(), "\x1b\\[(1;)?(38;5;)?[0-9]{1,2}m"), 1..60)) {
        let mut pieces: Vec<String> = text.chars().map(String::from).collect();
        codes.iter().for_each(|(at, code)| at.get_mut(&mut pieces).insert_str(0, code));
        prop_assert_eq!(report(pieces.concat()), report(text));
    }

    #[test]
    fn colour_without_its_escape_byte_changes_nothing(text in any_log(), code in "\\[(1;)?3[0-7]m") {
        // `[30m]` is a range in a Prometheus query.
        prop_assume!(!text.contains("\n]"));
        prop_assert_eq!(report(text.lines().map(|line| format!("{code}{line}[0m\n")).collect::<String>()), report(text));
    }

    #[test]
    fn prefixes_change_nothing(text in any_log(), prefix in select(&PREFIXES[..])) {
        prop_assert_eq!(report(text.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>()), report(text));
    }

    #[test]
    fn no_input_panics(first in any_case(), second in any_case(), edits in prop::collection::vec(any::<(Index, Index, u8, u8)>(), 0..20)) {
        let (mut bytes, other) = (first.into_bytes(), second.as_bytes());
        for (at, from, length, byte) in edits {
            let (at, from) = (at.index(bytes.len() + 1), from.index(other.len()));
            match byte % 3 {
                0 => bytes.insert(at, length),
                1 => drop(bytes.drain(at..bytes.len().min(at + usize::from(length)))),
                _ => drop(bytes.splice(at..at, other[from..].iter().take(length.into()).copied())),
            }
        }
        if let Ok(session) = analyse(vec![("input", bytes.into())]) {
            let markdown = present::markdown::of(Scope::Report, "", &session.material());
            prop_assert!(markdown.matches("\n#### ").count() >= session.state().report.failures.len());
        }
    }

    #[test]
    fn search_agrees_with_testing_each_line(
        text in "([abAB \n]|aba|1-2){1,100}",
        // From 16 KiB on, a search looks first for the rarest of a pattern's words.
        least_bytes in select(&[0, 17 << 10][..]),
        pattern in "(\\^|aba|1-2|b|\\.|\\\\s|\\[\\^a\\]|a\\*|\\||\\$){1,4}|(aba|1-2)(\\.|a\\*|\\s)(aba|1-2)",
    ) {
        let text = text.repeat(1 + least_bytes / text.len()) + "\n";
        let regex = user_regex(&pattern).unwrap();
        let ignores_case = pattern.replace("\\s", "").contains(char::is_lowercase) && !pattern.contains("[^a]");
        let lowered = if ignores_case { text.to_lowercase() } else { text.clone() };
        let expected: Vec<u32> = (0..).zip(lowered.lines()).filter(|(_, line)| regex.is_match(line.as_bytes())).map(|(at, _)| at).collect();
        let mut found = Vec::new();
        Matcher::new(&pattern, true).unwrap().lines(text.as_bytes(), |line, _| found.push(line));
        prop_assert_eq!(found, expected);
    }
}
