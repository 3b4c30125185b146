//! Gives a text to the parser that its content calls for.

use super::read::Meter;
use super::reading::{MainLog, Reading};
use super::{Analysis, Notice};
use crate::formats::prow_json::Record;
use crate::formats::{Findings, LogParser, changes, junit};
use crate::limits;
use crate::protocol::Row;
use crate::related::Issue;
use crate::report::{Outcome, counted, size_label};
use crate::scan::prefix::plain_text;
use crate::scan::{LineIndex, Splitter, decode};
use crate::sources::Opened;
use crate::viewer::paint;
use serde_json::Value;
use std::ops::ControlFlow;
use std::rc::Rc;

/// A smaller log is read before a preview could be drawn.
const PREVIEW_FROM_BYTES: u64 = 16 << 20;
const LARGEST_RECORD_BYTES: u64 = 8 << 20;

impl Analysis {
    pub(super) async fn read_text(&self, path: &str, opened: &Opened, meter: &Meter<'_>) -> std::io::Result<Reading> {
        let (head, size) = (opened.head.trim_start_matches('\u{feff}').trim_start(), opened.blob.size());
        let whole = || std::io::read_to_string(decode::utf8(&opened.blob));
        let has_issues = head.contains("\"number\"") && head.contains("\"title\"") && size <= limits::DOCUMENT_BYTES;
        if Record::by_name(path).is_some()
            || unfenced(head).starts_with(['{', '[']) && (has_issues || size <= LARGEST_RECORD_BYTES)
        {
            let text = if size <= limits::DOCUMENT_BYTES { whole()? } else { String::new() };
            if let Some(reading) = read_json(path, &text, has_issues && regex!(r#"^[\[\s]*\{\s*""#).is_match(head)) {
                return Ok(reading);
            }
        }
        let mut reading = Reading::default();
        if junit::is_junit(head) {
            reading.found = junit::read(decode::utf8(&opened.blob), path);
            meter.add(&format!("Reading {path}"), size);
            return Ok(reading);
        }
        if size == 0 || regex!(r"^(?i-u:<!doctype html|<html)").is_match(head) {
            let what = if size == 0 { "it is empty" } else { "it is a web page, not a log. Open the raw log instead" };
            reading = Reading::warning(path, what);
        }
        let mut found = self.read_log(path, opened, meter).await?;
        if changes::is_merge_log(&plain_text(&head[..head.floor_char_boundary(2000)])) && size <= limits::DOCUMENT_BYTES
        {
            let text = plain_text(&whole()?);
            // A message may quote a failure, but a job may also print its commit before it runs.
            if found.outcome == Outcome::Unknown || changes::is_all_from_git(&text) {
                found = Findings::default();
            }
            found.changes = changes::read_log(&text);
        }
        let (is_build_log, has_failures) = (path == "build-log.txt", !found.failures.is_empty());
        reading.main_log = Some(MainLog { is_build_log, has_failures, size, path: path.to_owned() });
        reading.found.absorb(found);
        Ok(reading)
    }

    async fn read_log(&self, path: &str, opened: &Opened, meter: &Meter<'_>) -> std::io::Result<Findings> {
        if opened.blob.size() >= PREVIEW_FROM_BYTES && meter.analysis.is_some() {
            let row =
                |(line, text): (u32, &str)| Row { line, spans: paint::spans(text.as_bytes(), None), ..Row::default() };
            (self.listener)(self, Notice::Preview((1..=40).zip(opened.head.lines()).map(row).collect()));
        }
        let (mut parser, mut index, mut splitter) =
            (LogParser::new(self.site.error_pattern()), LineIndex::default(), Splitter::default());
        let (task, mut told) = (format!("Reading {path}"), 0);
        let block = |offset: u64, block: &[u8]| {
            index.add_block(offset, parser.block(block));
            if offset - told > 8 << 20 {
                meter.add(&task, offset - std::mem::replace(&mut told, offset));
            }
            ControlFlow::Continue(())
        };
        splitter.run(&opened.blob, block).await?;
        meter.add(&task, opened.blob.size() - told);
        opened.index.get_or_init(|| Rc::new(index));
        opened.is_log.set(true);
        let mut found = parser.finish(path);
        if splitter.cut_lines > 0 {
            let limit = size_label(limits::LINE_BYTES as u64);
            found
                .warnings
                .push(format!("{path}: {} cut at the limit of {limit}.", counted(splitter.cut_lines, "line")));
        }
        Ok(found)
    }
}

fn unfenced(text: &str) -> &str {
    let inner = text.trim_start().strip_prefix("```").and_then(|rest| rest.split_once('\n'));
    inner.map_or(text, |(_, inner)| inner.trim().trim_end_matches('`'))
}

/// Unlike a log of JSON lines, or one that only starts with some JSON.
fn is_one_object(text: &str) -> bool {
    let is_inside = |line: &str| line.starts_with([' ', '\t']) || line == "}";
    regex!(r#"^\{\s*""#).is_match(text)
        && text.trim_end().ends_with('}')
        && text.trim_end().lines().skip(1).all(is_inside)
}

/// `None` for JSON that is neither issues nor one of Prow's records, and so may be a log.
fn read_json(path: &str, text: &str, has_issues: bool) -> Option<Reading> {
    let text = unfenced(text.trim_start_matches('\u{feff}'));
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let (mut reading, named) = (Reading::default(), Record::by_name(path));
    let first = match values.next() {
        Some(Ok(value)) => value,
        Some(Err(error)) if named.is_some() || has_issues || is_one_object(text) => {
            return Some(Reading::warning(path, &format!("it is not valid JSON ({error})")));
        }
        None => return Some(reading),
        _ => return None,
    };
    let is_alone = text[values.byte_offset()..].trim().is_empty();
    if let Some(record) = named.or_else(|| Record::by_content(&first).filter(|_| is_alone)) {
        reading.records.add(record, path, first);
        return Some(reading);
    }
    reading.issues = Issue::list_from_json(&first)?;
    // `gh api --paginate` writes one list after another.
    for page in values {
        match page.ok().as_ref().and_then(Issue::list_from_json) {
            Some(issues) => reading.issues.extend(issues),
            None => {
                return Some(Reading {
                    issues: reading.issues,
                    ..Reading::warning(path, "only its first issues could be read")
                });
            }
        }
    }
    Some(reading)
}
