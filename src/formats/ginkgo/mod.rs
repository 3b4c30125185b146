//! Ginkgo's console, v1 and v2. This file follows the suite from line to line; `block` reads the
//! report of one spec, and `summary` the list at the end.
//!
//! ```text
//! Running Suite: Fleet e2e suite - /src/test/e2e
//! ------------------------------
//! • [FAILED] [0.3 seconds]          v1: • Failure [0.3 seconds]
//! ...the spec's name, output and message...
//! ------------------------------
//! Summarizing 1 Failure:
//! Ran 23 of 27 Specs in 0.6 seconds
//! FAIL! -- 22 Passed | 1 Failed | 0 Pending | 4 Skipped
//! ```

mod block;
mod runner;
mod summary;

pub use block::{failure_in_timeline, first_of_attempts};
pub use runner::GINKGO;

use super::collector::Span;
use super::{Collector, Finding, Format, Line, Role, Runner, names};
use crate::limits::OUTPUT_BYTES;
use crate::model::{Kind, Status};
use crate::scan::{Excerpt, Recent};
use crate::text::{contains, dedent, lossy};
use block::Block;
use summary::Summary;

const SEPARATOR: &[u8] = b"------------------------------";
/// Enough for the header of a deeply nested spec.
const HEADER_LINES: usize = 16;
/// More than any real suite has.
const MOST_NAMED_PASSES: usize = 10_000;

#[derive(Default)]
pub struct Ginkgo {
    suite: Option<Suite>,
    segment: Segment,
    /// Progress reports interrupt a spec with separators of their own.
    interrupted: Option<Segment>,
    in_progress_report: bool,
    block: Option<Block>,
    summary: Option<Summary>,
    /// Failures wait here for the summary, which has their proper names and tells v1's flakes.
    pending: Vec<Finding>,
}

#[derive(Default)]
struct Suite {
    name: String,
    line: u32,
    indent: usize,
    succinct: bool,
    /// The line of "Ran 23 of 27 Specs".
    ran_at: Option<u32>,
    /// More than its first line was seen, which any test might print.
    is_confirmed: bool,
    /// Some specs are skipped or pending, so not failing is not passing.
    is_partial: bool,
    named_passes: usize,
}

/// The lines since the last separator.
#[derive(Default)]
struct Segment {
    position: u64,
    line: u32,
    header: Vec<u8>,
    lines: usize,
    has_verdict: bool,
    /// Where v1's clean-up began.
    clean_up: Option<u64>,
    /// The output so far, saved once the clean-up's dump of the cluster threatens to bury it.
    saved: Option<String>,
}

impl Segment {
    #[inline]
    fn save_if_buried(&mut self, before: &Recent) {
        if self.clean_up.is_some_and(|start| before.position() - start > OUTPUT_BYTES as u64 / 4) {
            self.saved.get_or_insert_with(|| before.since(self.position));
        }
    }

    fn output(&self, before: &Recent) -> String {
        let saved = self.saved.as_ref().filter(|_| before.position() - self.position > OUTPUT_BYTES as u64);
        saved.map_or_else(|| before.since(self.position), |saved| format!("{saved}[… more is in the log …]\n"))
    }
}

impl Format for Ginkgo {
    const RUNNER: Option<&'static Runner> = Some(GINKGO);

    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        let may_mark = match line.trimmed {
            [b'S', b'T', ..] => false,
            [b'W', b'i', ..] => true,
            [first, ..] => matches!(first, b'-' | 0xe2 | b'+' | b'[' | b'F' | b'P' | b'T' | b'R' | b'S' | b'o'),
            [] => false,
        };
        if may_mark && self.marker(line, found) {
            return;
        }
        if let Some(verdict) = block::glued_verdict(line.text).filter(|_| self.suite.is_some() && self.block.is_none())
            && self.marker(&Line { trimmed: verdict, ..*line }, found)
        {
            return;
        }
        if self.block.is_some() || self.summary.is_some() || self.suite.is_some() {
            self.text(line, found);
        }
    }

    fn finish(&mut self, end: &Line, found: &mut Collector) {
        self.end_suite(None, end, found);
    }
}

impl Ginkgo {
    #[inline]
    fn text(&mut self, line: &Line, found: &mut Collector) {
        if let Some(block) = &mut self.block {
            block.text.push_line(line.text);
        } else if let Some(summary) = &mut self.summary {
            summary.line(line);
        } else if self.suite.as_ref().is_some_and(|suite| suite.succinct) && contains(line.text, "SUCCESS!") {
            self.end_suite(Some("SUCCESS!"), line, found);
        } else if self.segment.lines < HEADER_LINES {
            self.header_line(line);
        } else {
            self.segment.save_if_buried(line.before);
        }
    }

    fn header_line(&mut self, line: &Line) {
        let is_report = |start: &str| line.trimmed.starts_with(start.as_bytes());
        if self.segment.lines == 0
            && ["Progress Report for", "Automatically polling", "Interrupted by"].into_iter().any(is_report)
            && let Some(segment) = self.interrupted.take()
        {
            (self.segment, self.in_progress_report) = (segment, true);
            return;
        }
        self.segment.header.extend_from_slice(&line.text[..line.text.len().min(4096)]);
        self.segment.header.push(b'\n');
        self.segment.lines += 1;
    }

    /// Whether the line was one of Ginkgo's own.
    fn marker(&mut self, line: &Line, found: &mut Collector) -> bool {
        let text = line.trimmed;
        // What a spec prints is indented, and may be another suite's report.
        let outer = self.block.as_ref().map(|block| block.indent).or(self.suite.as_ref().map(|suite| suite.indent));
        if outer.is_some_and(|indent| line.indent > indent) {
            return false;
        }
        if text.starts_with(b"[AfterEach]") {
            self.segment.clean_up.get_or_insert(line.before.position());
            return false;
        }
        if text == SEPARATOR {
            self.suite.iter_mut().for_each(|suite| suite.is_confirmed = true);
            self.separator(line, found);
        } else if text.starts_with(b"Will run ") {
            self.count_specs(text);
        } else if text.starts_with(b"--- ") && self.block.is_none() && self.summary.is_none() {
            self.suite.take_if(|suite| !suite.is_confirmed);
            return false;
        } else if let Some(status) = block::verdict(text) {
            self.end_block(found);
            self.suite.iter_mut().for_each(|suite| suite.is_confirmed = true);
            self.block = Some(Block {
                status,
                verdict: lossy(text),
                line: line.number,
                indent: line.indent,
                header: lossy(&self.segment.header),
                before: match self.segment.position {
                    1.. if self.segment.has_verdict && status == Status::Flaky => String::new(),
                    _ => self.segment.output(line.before),
                },
                text: Excerpt::new(OUTPUT_BYTES),
            });
            self.segment.has_verdict = true;
        } else if let Some((name, succinct)) = suite_start(text) {
            self.end_suite(None, line, found);
            self.suite = Some(Suite { name, line: line.number, indent: line.indent, succinct, ..Suite::default() });
            self.count_specs(text);
            self.separator(line, found);
            if succinct && contains(text, "SUCCESS!") {
                self.end_suite(Some("SUCCESS!"), line, found);
            }
        } else if text.starts_with(b"Summarizing ") && text.ends_with(b":") {
            self.end_block(found);
            self.summary = Some(Summary::default());
        } else if self.summary.is_none() && self.suite.is_none() && Summary::is_lone_entry(text) {
            self.end_block(found);
            self.summary.insert(Summary::default()).line(line);
        } else if text.starts_with(b"Ran ") && contains(text, " Specs in ") {
            self.end_block(found);
            // Outside a suite, this is likely a harness quoting the end of the log.
            if self.suite.is_some() || found.passes.ran_on_console == 0 {
                found.passes.ran_on_console +=
                    lossy(text).split(' ').nth(1).and_then(|count| count.parse().ok()).unwrap_or(0);
            }
            self.count_specs(text);
            self.suite.iter_mut().for_each(|suite| suite.ran_at = Some(line.number));
            if text.ends_with(b"Skipped") || contains(text, "! -- ") {
                self.end_suite(Some(&lossy(text)), line, found);
            }
        } else if text.starts_with(b"FAIL! -") || text.starts_with(b"SUCCESS! -") {
            self.end_suite(Some(&lossy(text)), line, found);
        } else if text.starts_with(b"FAIL\t") || text.starts_with(b"ok  \t") {
            self.end_suite(text.starts_with(b"ok").then_some("SUCCESS!"), line, found);
        } else {
            if !self.segment.has_verdict && block::is_pass(text) {
                self.note_pass(found);
            }
            self.segment.has_verdict |= block::is_other_verdict(text);
            return false;
        }
        true
    }

    /// From `Will run 3 of 9 specs`, `Ran 3 of 9 Specs` or `3/9 specs`.
    fn count_specs(&mut self, text: &[u8]) {
        let text = lossy(text);
        if let Some((suite, counts)) = self.suite.as_mut().zip(regex!(r"(\d+)(?: of |/)(\d+) [Ss]pecs").captures(&text))
        {
            suite.is_confirmed = true;
            suite.is_partial |= counts[1] != counts[2];
        }
    }

    /// A verbose run announces each spec. Its name is needed only where the suite's end does not vouch for all.
    fn note_pass(&mut self, found: &mut Collector) {
        if let Some(suite) =
            self.suite.as_mut().filter(|suite| suite.is_partial && suite.named_passes < MOST_NAMED_PASSES)
            && let Some(header) = block::header(&lossy(&self.segment.header))
        {
            suite.named_passes += 1;
            found.passes.tests.insert(names::test_id(Some(&suite.name), &header.name));
        }
    }

    fn separator(&mut self, line: &Line, found: &mut Collector) {
        self.end_block(found);
        if !std::mem::take(&mut self.in_progress_report) {
            let position = line.end_position();
            let mut header = self.interrupted.take().unwrap_or_default().header;
            header.clear();
            let next = Segment { position, line: line.number + 1, header, ..Segment::default() };
            self.interrupted = Some(std::mem::replace(&mut self.segment, next));
        }
    }

    fn end_block(&mut self, found: &mut Collector) {
        self.pending.extend(self.block.take().and_then(Block::into_finding));
        if self.pending.len() >= Summary::MOST_ENTRIES {
            self.flush(found);
        }
    }

    fn flush(&mut self, found: &mut Collector) {
        let suite = self.suite.as_ref().map(|suite| &suite.name);
        self.pending.drain(..).for_each(|finding| found.add(Finding { suite: suite.cloned(), ..finding }));
    }

    /// `verdict` is Ginkgo's closing line, if it got as far as that.
    fn end_suite(&mut self, verdict: Option<&str>, line: &Line, found: &mut Collector) {
        self.end_block(found);
        let summary = self.summary.take();
        let reached_end =
            verdict.is_some() || summary.is_some() || self.suite.as_ref().is_some_and(|s| s.ran_at.is_some());
        summary.unwrap_or_default().apply(&mut self.pending, verdict.unwrap_or_default());
        let passed = verdict.is_some_and(|verdict| verdict.contains("SUCCESS!"));
        if passed {
            found.passed_at = Some(line.number);
        }
        let unexplained = verdict.is_some() && !passed && self.pending.iter().all(|f| f.status == Status::Flaky);
        if self.suite.is_some() && (!reached_end || unexplained) {
            self.pending.push(self.unfinished(verdict, line));
        }
        let failed = !passed && (verdict.is_some() || !self.pending.is_empty());
        self.flush(found);
        let suite = self.suite.take();
        if verdict.is_some() || suite.is_some() {
            // Ending before this line leaves a Go verdict that is glued to it outside the span.
            let lines =
                suite.as_ref().map_or(line.number, |suite| suite.line)..=line.number.saturating_sub(reached_end.into());
            found.spans.push(Span { runner: GINKGO, lines, failed });
        }
        if let Some(suite) = suite.filter(|suite| !suite.is_partial)
            && verdict.is_some_and(|verdict| !verdict.starts_with("FAIL! - ") && !skipped_any(verdict))
        {
            found.passes.whole_suites.insert(names::suite_id(Some(&suite.name)));
        }
    }

    /// The spec that was running when the suite stopped, or else the suite itself.
    fn unfinished(&self, verdict: Option<&str>, end: &Line) -> Finding {
        let header = lossy(&self.segment.header);
        let running = block::header(&header).filter(|_| !self.segment.has_verdict);
        let finding = Finding { status: Status::Unfinished, runner: Some(GINKGO), ..Finding::default() };
        match running {
            Some(header) => Finding {
                name: header.name,
                location: header.location,
                message: "This test started and never ended.".to_owned(),
                output: dedent(&end.before.since(self.segment.position)),
                line: self.segment.line,
                ..finding
            },
            None => {
                let headline = verdict.unwrap_or("The suite stopped before it could report its result.");
                Finding {
                    kind: Kind::Log,
                    role: if verdict.is_some() { Role::RunsTests } else { Role::Own },
                    name: self.suite.as_ref().map_or_default(|suite| suite.name.clone()),
                    headline: Some(headline.to_owned()),
                    message: headline.to_owned(),
                    output: end.before.last_lines(60),
                    line: end.number,
                    ..finding
                }
            }
        }
    }
}

/// `ginkgo -stream` puts the number of each parallel node before its lines. Gives that and the rest.
#[inline]
pub fn split_node(text: &[u8]) -> Option<(&str, &[u8])> {
    let [b'[', b'1'..=b'9', ..] = text else { return None };
    let (node, rest) = text.split_at(text.iter().take(5).position(|&byte| byte == b']')? + 1);
    Some((str::from_utf8(node).ok()?, rest.trim_prefix(b" ")))
}

/// Whether a line shows that its process runs Ginkgo.
pub fn is_telltale(text: &[u8]) -> bool {
    text == SEPARATOR || text.starts_with(b"Running Suite: ")
}

/// `Running Suite: NAME - /path`, or the succinct `[seed] NAME - 25/27 specs`.
fn suite_start(text: &[u8]) -> Option<(String, bool)> {
    match text {
        [b'R', ..] => {
            let title = lossy(text.strip_prefix(b"Running Suite: ")?);
            Some((regex!(r" - (/|\w:[/\\]).*$").replace(&title, "").into_owned(), false))
        }
        [b'[', b'0'..=b'9', ..] => {
            Some((regex!(r"^\[\d+\] (.+?) - \d+/\d+ specs").captures(&lossy(text))?[1].to_owned(), true))
        }
        _ => None,
    }
}

fn skipped_any(verdict: &str) -> bool {
    regex!(r"\b[1-9]\d* (Pending|Skipped)").is_match(verdict)
}
