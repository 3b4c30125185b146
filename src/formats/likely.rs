//! The likeliest lines of a run that failed with no failed test, and the signs that it did fail.
//!
//! ```text
//! pkg/a.go:17:28: undefined: config.Manager        a compiler or linter
//! ERROR: /src/BUILD:3:1: no such package           a tool
//! ./test.sh: line 9: kind: command not found       the shell
//! make: *** [Makefile:50: test] Error 1            only says that something failed
//! ```

use super::{Collector, Finding, Format, Line};
use crate::model::Kind;
use crate::pattern::rule;
use crate::text::{dedent, line_start, lossy};
use crate::vocabulary::endings::{CLOSINGS, PASSES};
use crate::vocabulary::klog;
use crate::vocabulary::trouble::ERROR_LABELS;
use std::collections::VecDeque;

const KEPT_CANDIDATES: usize = 400;
/// An error this far above the line that closes the run can still be its cause.
const REACH_LINES: u32 = 300;
const LINE_BYTES: usize = 2000;
const SHOWN_LINES: usize = 40;

rules! {
    static DIAGNOSTICS = [
        rule("a place with a column", "go, clang", r"^\S+\.[a-zA-Z]+:\d+:\d+: ", "a.go:17:28: undefined: x"),
        rule("a place with a label", "javac, mypy", r"^\S+\.[a-zA-Z]+:\d+: (fatal )?error: ", "a.py:3: error: no"),
        rule("a place in brackets", "tsc, MSVC", r"^\S+\.[a-zA-Z]+\(\d+,\d+\): ", "a.ts(3,9): error TS2322: no"),
        rule("a code", "rustc", r"^error\[E\d+\]: ", "error[E0308]: mismatched types"),
    ];
}

rules! {
    static CRASHES = [
        rule("a failed test", "TAP", r"^not ok \d+ [^#]*$", "not ok 2 the till opens"),
        rule("a crash", "Go's runtime", r"^(panic|fatal error): ", "panic: no disk"),
        rule("a killed test", "go test", r"^\*\*\* Test killed", "*** Test killed: ran too long (10m0s)."),
        rule(
            "a last word",
            "kubetest",
            r"^\S+ \S+ main\.go:\d+: Something went wrong",
            "2027/01/02 10:00:00 main.go:316: Something went wrong: starting e2e cluster",
        ),
    ];
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Weight {
    /// Says that the run failed, but not why.
    Closing,
    Error,
    Crash,
    Diagnostic,
}

#[derive(Default)]
pub struct Likely {
    pub pattern: Option<regex::bytes::Regex>,
    candidates: VecDeque<(u32, Weight, Vec<u8>)>,
    /// The latest line that shows failure, and the output before it if that was a closing line.
    failed: Option<(u32, String)>,
    /// GitHub Actions goes on to other jobs and to clean-up after an error.
    is_final: bool,
    last_text: u32,
}

impl Format for Likely {
    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        let Some(first) = line.text.first() else { return };
        self.last_text = line.number;
        if self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(line.text)) {
            self.keep(line, Weight::Diagnostic, false);
        } else if !matches!(first, b' ' | b'\t') && may_matter(line.text) {
            self.read(line, found);
        }
    }

    fn finish(&mut self, end: &Line, found: &mut Collector) {
        // A script that stops at an error prints nothing after it.
        let last = self.candidates.back().map(|(line, ..)| *line).filter(|line| line + 2 >= self.last_text);
        let (failed_at, output) = self.failed.take().unzip();
        found.failed_at = found.failed_at.max(failed_at).max(last).max(self.is_final.then_some(u32::MAX));
        let anchor = failed_at.unwrap_or(end.number);
        let start = anchor.saturating_sub(REACH_LINES).max(found.passed_at.filter(|line| *line < anchor).unwrap_or(0));
        let near: Vec<_> =
            self.candidates.iter().filter(|(line, ..)| (start..anchor.saturating_add(20)).contains(line)).collect();
        // Compilers print the cause first; in a script, earlier errors were survived.
        let weight = near.iter().map(|(_, weight, _)| *weight).max();
        let mut heaviest = near.iter().filter(|(_, other, _)| Some(*other) == weight);
        let best = if weight == Some(Weight::Error) { heaviest.next_back() } else { heaviest.next() };
        let output =
            dedent(&output.filter(|text| !text.is_empty()).unwrap_or_else(|| end.before.last_lines(SHOWN_LINES)));
        let shown = near.iter().filter(|(line, ..)| best.is_some_and(|best| line + 20 >= best.0)).take(SHOWN_LINES);
        let mut lines: Vec<String> = shown.map(|(.., text)| lossy(text)).collect();
        lines.dedup();
        let message = lines.join("\n");
        let is_build = weight == Some(Weight::Diagnostic) && self.pattern.is_none();
        found.fallback = (!output.is_empty()).then(|| Finding {
            kind: if is_build { Kind::Build } else { Kind::Log },
            name: if is_build { "Compiler or linter errors" } else { "The likeliest lines of the log" }.to_owned(),
            headline: best.filter(|_| weight > Some(Weight::Closing)).map(|(.., text)| lossy(text)),
            message: if weight > Some(Weight::Closing) { message } else { output.clone() },
            output: if weight > Some(Weight::Closing) { output } else { String::new() },
            line: best.map_or(self.last_text, |(line, ..)| *line),
            ..Finding::default()
        });
    }
}

/// A cheap first look, which most lines fail.
#[inline]
fn may_matter(text: &[u8]) -> bool {
    match text {
        [b'F', b'0' | b'1', ..] => true,
        [b'I' | b'W' | b'E', b'0' | b'1', ..] | [b'=' | b'-' | b'[' | b'"', ..] | [b'S', b'T', b'E', b'P', ..] => false,
        [_, _, _, b' ', b' ' | b'0'..=b'3', ..] => false,
        [b'{', ..] => text.starts_with(br#"{"component":"entrypoint""#),
        [b'2', _, _, _, b'/', _, _, b'/', rest @ ..] => {
            rest.get(12..).is_some_and(|rest| rest.starts_with(b"main.go:"))
        }
        [b'#' | b'!' | b'+' | b'*', ..] => true,
        _ => {
            let word = &text[..memchr::memchr(b' ', text).unwrap_or(text.len())];
            word.ends_with(b":")
                || matches!(
                    word,
                    b"exit" | b"ERROR" | b"Error" | b"error" | b"FATAL" | b"npm" | b"Build" | b"FAILED" | b"BUILD"
                )
                || matches!(word, b"level=error" | b"level=fatal" | b"Traceback" | b"not")
        }
    }
}

impl Likely {
    fn read(&mut self, line: &Line, found: &mut Collector) {
        let text = String::from_utf8_lossy(line_start(line.text, LINE_BYTES));
        let annotated = text.strip_prefix("##[error]");
        self.is_final |= annotated.is_some();
        let text = annotated.unwrap_or(&text);
        if PASSES.is_match(text) {
            found.passed_at = Some(line.number);
        } else if CLOSINGS.is_match(text) {
            self.keep(line, Weight::Closing, true);
        } else if DIAGNOSTICS.is_match(text) && !regex!(r"(?i-u): (warning|note|info)\b").is_match(text) {
            self.keep(line, Weight::Diagnostic, true);
        } else if CRASHES.is_match(text) || klog::is_fatal(text) {
            self.keep(line, Weight::Crash, true);
        } else if annotated.is_some() || ERROR_LABELS.is_match(text) {
            self.keep(line, Weight::Error, annotated.is_some());
        }
    }

    fn keep(&mut self, line: &Line, weight: Weight, shows_failure: bool) {
        if self.candidates.len() == KEPT_CANDIDATES {
            self.candidates.pop_front();
        }
        let text = line.text.strip_prefix(b"##[error]").unwrap_or(line.text);
        self.candidates.push_back((line.number, weight, line_start(text, LINE_BYTES).to_vec()));
        // A failure is often passed up through several closing lines, with clean-up between.
        let repeats = weight == Weight::Closing && self.failed.as_ref().is_some_and(|(at, _)| at + 10 > line.number);
        if shows_failure && !(repeats && self.failed.as_ref().is_some_and(|(_, output)| !output.is_empty())) {
            let output = match weight {
                Weight::Closing | Weight::Error => line.before.last_lines(SHOWN_LINES) + &lossy(text),
                _ => String::new(),
            };
            self.failed = Some((line.number, output));
        }
    }
}
