//! Watches a log for the signs that it failed or passed, and keeps the text before its failure.
//!
//! ```text
//! pkg/a.go:17:28: undefined: config.Manager        a compiler or linter
//! make: *** [Makefile:50: test] Error 1            only says that something failed
//! ##[error]Process completed with exit code 2.     ends the failed step; clean-up follows
//! ```

use super::signs::{CRASHES, is_diagnostic};
use super::tally::counts_failures;
use super::{LINE_BYTES, Tail};
use crate::formats::{Collector, Format, Line};
use crate::scan::Recent;
use crate::text::{line_start, lossy};
use crate::vocabulary::endings::{CLOSINGS, PASSES, STEP_ENDS};
use crate::vocabulary::klog;
use crate::vocabulary::trouble::ERROR_LABELS;

#[derive(Default)]
pub struct Ending {
    /// The site's own, for lines that count as errors.
    pub pattern: Option<regex::bytes::Regex>,
    site_line: Option<String>,
    /// The latest line that shows failure, and the latest that is only labelled as an error.
    failed_at: Option<u32>,
    error_at: Option<u32>,
    /// GitHub Actions goes on to other jobs and to clean-up after an error.
    is_final: bool,
    last_text: u32,
    /// The position at which a dump would start to push the latest sign of failure out of memory.
    save_at: Option<u64>,
    saved: Option<Tail>,
    has_step_ended: bool,
}

impl Format for Ending {
    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        let Some(first) = line.text.first() else { return };
        self.last_text = line.number;
        if self.save_at.is_some_and(|position| line.before.position() > position) {
            self.save(line);
        }
        if self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(line.text)) {
            (self.site_line, self.error_at) = (Some(lossy(line.text)), Some(line.number));
        } else if !matches!(first, b' ' | b'\t') && may_matter(line.text) {
            self.read(line, found);
        }
    }

    fn finish(&mut self, end: &Line, found: &mut Collector) {
        // A script that stops at an error prints nothing after it.
        let last_error = self.error_at.filter(|line| line + 2 >= self.last_text);
        let failed_at = self.failed_at.max(last_error).max(self.is_final.then_some(u32::MAX));
        found.failed_at = found.failed_at.max(failed_at);
        let tail = self.saved.take().unwrap_or_else(|| tail(end.before.tail(), end.number));
        if !tail.text.trim().is_empty() {
            found.tails.push(Tail { has_failed: failed_at.is_some(), site_line: self.site_line.take(), ..tail });
        }
    }
}

/// In GitHub Actions.
fn starts_step(line: &str) -> bool {
    line.starts_with("##[group]Run ") || line.starts_with("Post job cleanup")
}

fn tail(text: String, last_line: u32) -> Tail {
    Tail { text: text.into(), last_line, ..Tail::default() }
}

/// A cheap first look, which most lines fail.
#[inline]
fn may_matter(text: &[u8]) -> bool {
    match text {
        [b'F', b'0' | b'1', ..] | [b'[', b'I', .., b'U', b'R', b'E'] => true,
        [b'I' | b'W' | b'E', b'0' | b'1', ..] | [b'=' | b'-' | b'[' | b'"', ..] | [b'S', b'T', b'E', b'P', ..] => false,
        [b'T', b'h', b'e', b' ', rest @ ..] => rest.starts_with(b"command \""),
        [_, _, _, b' ', b' ' | b'0'..=b'3', ..] => false,
        [b'{', ..] => text.starts_with(br#"{"component":"entrypoint""#),
        [b'2', _, _, _, b'/', _, _, b'/', rest @ ..] => {
            rest.get(12..).is_some_and(|rest| rest.starts_with(b"main.go:"))
        }
        [b'+', rest @ ..] => rest.starts_with(b" EXIT_VALUE"),
        [b'#' | b'!' | b'*', ..] => true,
        _ => {
            let word = &text[..memchr::memchr(b' ', text).unwrap_or(text.len())];
            word.ends_with(b":")
                || matches!(word, b"exit" | b"ERROR" | b"Error" | b"error" | b"FATAL" | b"npm" | b"Build" | b"FAILED")
                || matches!(word, b"BUILD" | b"level=error" | b"level=fatal" | b"Traceback" | b"Done." | b"Post")
        }
    }
}

impl Ending {
    fn read(&mut self, line: &Line, found: &mut Collector) {
        let text = String::from_utf8_lossy(line_start(line.text, LINE_BYTES));
        let annotated = text.strip_prefix("##[error]");
        self.is_final |= annotated.is_some();
        let text = annotated.unwrap_or(&text);
        if PASSES.is_match(text) || text.starts_with("Post job cleanup") && !self.is_final {
            found.passed_at = Some(line.number);
        } else if STEP_ENDS.is_match(text) || self.is_final && starts_step(text) {
            self.end_step(line, found.passed_at);
        } else if CLOSINGS.is_match(text) || is_diagnostic(text) || CRASHES.is_match(text) || klog::is_fatal(text) {
            self.failed_at = Some(line.number);
            if !self.has_step_ended {
                (self.saved, self.save_at) = (None, Some(line.before.position() + Recent::TAIL_BYTES as u64 / 2));
            }
        } else if ERROR_LABELS.is_match(text) && counts_failures(text) != Some(false) {
            self.error_at = Some(line.number);
        }
    }

    /// The first step that fails is the cause of the later ones, unless the run recovered from it.
    fn end_step(&mut self, line: &Line, passed_at: Option<u32>) {
        let has_recovered = !self.is_final && passed_at > self.failed_at;
        if !self.has_step_ended && self.saved.is_none() || self.has_step_ended && has_recovered {
            self.save(line);
        }
        (self.failed_at, self.has_step_ended) = (Some(line.number), true);
    }

    #[cold]
    fn save(&mut self, line: &Line) {
        let own = lossy(line.text);
        let (text, last_line) = if starts_step(&own) {
            (line.before.tail(), line.number - 1)
        } else {
            (line.before.tail() + &own, line.number)
        };
        (self.saved, self.save_at) = (Some(tail(text, last_line)), None);
    }
}
