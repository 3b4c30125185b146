//! Gives a text to the parser that its content calls for.

use super::contents::MainLog;
use super::pass::Pass;
use super::read::Meter;
use super::{Contents, json};
use crate::formats::{Finding, Findings, LogParser, changes, junit};
use crate::labels::{counted, size_label};
use crate::limits;
use crate::model::{Cause, Error, Kind, Outcome, Retrieved};
use crate::protocol::Row;
use crate::scan::prefix::plain_text;
use crate::scan::{Blob, LearnedPrefixes, Splitter, decode, without_last_stump};
use crate::sources::{File, Opened, Platform};
use crate::viewer::paint;
use std::ops::ControlFlow;
use std::rc::Rc;

/// A smaller log is read before a preview could be drawn.
const PREVIEW_FROM_BYTES: u64 = 16 << 20;
const PREVIEW_LINES: u32 = 40;
/// Prefixes are learned from this much of each end of a log.
const SAMPLE_BYTES: u64 = 256 << 10;
/// A larger log is read again only for a runner's lines: a component's own log has a prefix too.
const SMALL_LOG_BYTES: u64 = 16 << 20;
const PROGRESS_BYTES: u64 = 8 << 20;

/// `is_cut` says that the text ends early. `pass` is one that has been over all of it.
pub(super) async fn text(
    platform: &Platform,
    file: &File,
    opened: &Opened,
    is_cut: bool,
    pass: Option<Pass>,
    meter: &Meter<'_>,
) -> Retrieved<Contents> {
    let text = Text { platform, file, opened, is_cut, meter };
    let retrieved = text.parse(pass).await.unwrap_or_else(Retrieved::Unreadable);
    retrieved.map(|contents| Contents { has_text: true, ..contents })
}

struct Text<'a> {
    platform: &'a Platform,
    file: &'a File,
    opened: &'a Opened,
    is_cut: bool,
    meter: &'a Meter<'a>,
}

impl Text<'_> {
    async fn parse(&self, pass: Option<Pass>) -> Result<Retrieved<Contents>, Error> {
        let (path, blob) = (&self.file.path, &self.opened.blob);
        let head = self.opened.head()?.replace('\u{a0}', " ");
        let start = head.trim_start_matches('\u{feff}').trim_start();
        if let Some(contents) = json::read(path, start, blob)? {
            return Ok(contents);
        }
        if junit::is_junit(start) {
            let findings = junit::read(blob, start, path);
            self.meter.add(&format!("Reading {path}"), blob.size());
            return Ok(findings.map(|findings| Contents { findings, ..Contents::default() }));
        }
        if is_web_page(start) {
            return Err(Error::new(Cause::Input, "it is a web page, not a log. Open the raw log instead"));
        }
        preview(&head, blob.size(), self.meter);
        let mut contents = self.read_log(pass).await?;
        if changes::is_merge_log(&plain_text(&start[..start.floor_char_boundary(2000)])) {
            self.read_changes(&mut contents)?;
        }
        if blob.size() == 0 {
            contents.warnings.push(format!("{path}: it is empty."));
        }
        Ok(Retrieved::new(contents, foreign_report(start)))
    }

    async fn read_log(&self, pass: Option<Pass>) -> Result<Contents, Error> {
        let path = &self.file.path;
        let blob = &if self.is_cut { without_last_stump(&self.opened.blob)? } else { self.opened.blob.clone() };
        let mut pass = pass.unwrap_or_else(|| Pass::new(&self.platform.site));
        let (task, mut told) = (format!("Reading {path}"), 0);
        let rest = blob.slice(pass.bytes..blob.size());
        let mut feed = |chunk: &[u8]| {
            pass.feed(chunk);
            if pass.bytes - told > PROGRESS_BYTES {
                self.meter.add(&task, pass.bytes - std::mem::replace(&mut told, pass.bytes));
            }
            ControlFlow::Continue(())
        };
        rest.stream(&mut feed).await?;
        self.meter.add(&task, blob.size() - told);
        pass.finish();
        let Pass { parser, index, splitter, .. } = pass;
        if !self.is_cut {
            self.opened.index.get_or_init(|| Rc::new(index));
        }
        self.opened.is_log.set(true);

        let mut findings = parser.finish(path);
        if let Some(without_prefixes) = self.read_again(blob, &findings).await? {
            findings = without_prefixes;
        }
        let main_log = MainLog {
            is_build_log: *path == "build-log.txt",
            has_failures: !findings.failures.list.is_empty(),
            size: blob.size(),
            path: path.clone(),
        };
        let mut contents = Contents { findings, main_log: Some(main_log), ..Contents::default() };
        if splitter.cut_lines > 0 {
            let limit = size_label(limits::LINE_BYTES as u64);
            contents
                .warnings
                .push(format!("{path}: {} cut at the limit of {limit}.", counted(splitter.cut_lines, "line")));
        }
        Ok(contents)
    }

    /// A prefix that no one listed hides a log from the parsers, so one is looked for when they find no test.
    async fn read_again(&self, blob: &Blob, findings: &Findings) -> Result<Option<Findings>, Error> {
        let tests =
            |findings: &Findings| findings.failures.list.iter().filter(|found| found.kind == Kind::Test).count();
        // A verdict may be told through a prefix, but its start and its suite are not.
        let is_framed =
            |found: &Finding| found.kind == Kind::Test && (found.suite.is_some() || found.started.is_some());
        if findings.failures.list.iter().any(is_framed) || findings.outcome == Outcome::Passed {
            return Ok(None);
        }
        let size = blob.size();
        let ends = [0..SAMPLE_BYTES.min(size), size.saturating_sub(SAMPLE_BYTES).max(SAMPLE_BYTES).min(size)..size];
        let sample = ends.map(|end| decode::to_string(&blob.slice(end))).into_iter().collect::<Result<String, _>>()?;
        let learned = LearnedPrefixes::from_sample(&plain_text(&sample), size <= SMALL_LOG_BYTES);
        if learned.streams() == 0 {
            return Ok(None);
        }
        let mut parser = LogParser::new(self.platform.site.error_pattern(), learned);
        let block = |_, block: &[u8]| {
            parser.block(block);
            ControlFlow::Continue(())
        };
        Splitter::default().run(blob, block).await?;
        Ok(Some(parser.finish(&self.file.path)).filter(|again| tests(again) >= tests(findings)))
    }

    fn read_changes(&self, contents: &mut Contents) -> Result<(), Error> {
        if self.opened.blob.size() > limits::DOCUMENT_BYTES {
            let limit = size_label(limits::DOCUMENT_BYTES);
            contents
                .warnings
                .push(format!("{}: its commits were not listed, since it is over {limit}.", self.file.path));
            return Ok(());
        }
        let text = plain_text(&decode::to_string(&self.opened.blob)?);
        // A message may quote a failure, but a job may also print its commit before it runs.
        if contents.findings.outcome == Outcome::Unknown || changes::is_all_from_git(&text) {
            contents.findings = Findings::default();
        }
        contents.findings.changes = changes::read_log(&text);
        Ok(())
    }
}

/// `bytes` is about how long the log is.
pub(super) fn preview(head: &str, bytes: u64, meter: &Meter) {
    if bytes >= PREVIEW_FROM_BYTES {
        let row =
            |(line, text): (u32, &str)| Row { line, spans: paint::spans(text.as_bytes(), None), ..Row::default() };
        meter.observer.preview((1..=PREVIEW_LINES).zip(head.lines()).map(row).collect());
    }
}

/// Its markup and line wrapping would garble the names and messages of a log within it.
fn is_web_page(start: &str) -> bool {
    let is_archive = start.starts_with(['F', 'M']) && regex!(r"(?m)^Content-Type: multipart/related").is_match(start);
    is_archive || regex!(r"^(<!--(?s:.*?)-->\s*)*(?i-u:<!doctype html|<html)").is_match(start)
}

/// A text that may hold results, which reading it as a log does not find.
fn foreign_report(start: &str) -> Option<Error> {
    let tool = junit::foreign_report(start)?;
    Some(Error::new(
        Cause::Input,
        format!("it is a report of {tool}, which is not read. Have the tests write JUnit XML"),
    ))
}
