//! Reads files, a few at a time, each with the parser that its content calls for.

use super::{Analysis, Notice, layout};
use crate::formats::prow_json::{Record, Records};
use crate::formats::{Findings, LogParser, changes, junit};
use crate::limits;
use crate::protocol::Row;
use crate::related::Issue;
use crate::report::{counted, size_label, thousands};
use crate::scan::{LineIndex, Splitter, colour, decode, unpack};
use crate::sources::{File, Files, Form, Opened};
use crate::viewer::paint;
use futures::StreamExt;
use serde_json::Value;
use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

const FILES_AT_ONCE: usize = 12;
/// A smaller log is read before a preview could be drawn.
const PREVIEW_FROM_BYTES: u64 = 4 << 20;
const LARGEST_RECORD_BYTES: u64 = 8 << 20;

/// All that a set of files holds.
#[derive(Clone, Default)]
pub struct Reading {
    pub found: Findings,
    pub records: Records,
    pub issues: Vec<Issue>,
    /// With the members of archives in place of the archives.
    pub files: Files,
    /// The log with most claim to be shown first, and that claim.
    pub main_log: Option<(String, (bool, bool, u64))>,
    pub read_files: usize,
    /// Whether the end of a file is missing.
    pub is_cut: bool,
    binaries: Vec<String>,
    /// The members of an archive, still to be read.
    members: Files,
}

impl Reading {
    fn warning(path: &str, text: &str) -> Self {
        let mut reading = Self::default();
        reading.found.warnings.push(format!("{path}: {}.", text.trim_end_matches('.')));
        reading
    }

    fn absorb(&mut self, other: Self) {
        self.found.absorb(other.found);
        self.records.absorb(other.records);
        self.issues.extend(other.issues);
        self.files.extend(other.files);
        self.main_log = [other.main_log, self.main_log.take()].into_iter().flatten().max_by_key(|(_, claim)| *claim);
        self.read_files += other.read_files;
        self.is_cut |= other.is_cut;
        self.binaries.extend(other.binaries);
        self.members.extend(other.members);
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.found.warnings.clone();
        warnings.extend(match self.binaries.as_slice() {
            [] => None,
            [one] => Some(format!(
                "{one} is a binary file, not a log. Open a text log, a JUnit file, or a gzip, zstd, zip or tar of them."
            )),
            all => Some(format!(
                "{} were skipped, among them {}.",
                counted(all.len(), "binary file"),
                all[..2].join(" and ")
            )),
        });
        let (left_out, shortened) = (self.found.left_out, self.found.shortened);
        let limit = thousands(limits::FAILURES as u64);
        warnings.extend(
            (left_out > 0)
                .then(|| format!("{} past the limit of {limit} were left out.", counted(left_out, "failure"))),
        );
        warnings.extend((shortened > 0).then(|| {
            format!(
                "The text of {} was shortened to save memory. The log has all of it.",
                counted(shortened, "failure")
            )
        }));
        warnings
    }
}

/// Counts the bytes of all files that are being read.
struct Meter<'a> {
    analysis: Option<&'a Analysis>,
    done: Cell<u64>,
    total: Cell<u64>,
}

impl Meter<'_> {
    fn add(&self, task: &str, bytes: u64) {
        self.done.set(self.done.get() + bytes);
        let total = if self.done.get() > self.total.get() { 0 } else { self.total.get() };
        self.analysis.inspect(|analysis| analysis.progress(task, self.done.get(), total));
    }
}

impl Analysis {
    /// With `publish`, this is what the user waits for: progress is told, and so are the cards found so far.
    pub(super) async fn read_files(&self, mut files: Files, publish: Option<&dyn Fn(&Reading)>) -> Reading {
        let meter = &Meter { analysis: publish.map(|_| self), done: Cell::new(0), total: Cell::new(0) };
        let mut reading = Reading::default();
        for depth in 0..=limits::NESTING {
            if reading.files.len() + files.len() > limits::FILES {
                files.truncate(limits::FILES.saturating_sub(reading.files.len()));
                reading
                    .found
                    .warnings
                    .push(format!("Only the first {} files were read.", thousands(limits::FILES as u64)));
            }
            let (for_cards, is_alone) = (layout::for_cards(&files), depth == 0 && files.len() == 1);
            let named = self.state().main_log.clone();
            let (wanted, others): (Files, Files) =
                files.into_iter().partition(|file| for_cards(file) || Some(&file.path) == named.as_ref());
            reading.files.extend(others);
            meter.total.update(|total| total + wanted.iter().map(|file| file.size + file.download_size()).sum::<u64>());

            let read = |(at, file): (usize, Rc<File>)| async move { (at, self.read_file(file, is_alone, meter).await) };
            let mut parts: Vec<Option<Reading>> = vec![None; wanted.len()];
            let mut pending =
                futures::stream::iter(wanted.into_iter().enumerate()).map(read).buffer_unordered(FILES_AT_ONCE);
            let (mut left, mut next_publication) = (parts.len(), 0);
            while let Some((at, part)) = pending.next().await {
                let (has_cards, start) = (!part.found.failures.is_empty(), self.host.now());
                (parts[at], left) = (Some(part), left - 1);
                if let Some(publish) = publish.filter(|_| has_cards && left > 0 && start >= next_publication) {
                    let mut so_far = reading.clone();
                    parts.iter().flatten().for_each(|part| so_far.absorb(part.clone()));
                    publish(&so_far);
                    // Interim reports may take a small share of the time, however many files there are.
                    next_publication = self.host.now() + 300 + 8 * (self.host.now() - start);
                }
            }
            // In the order given, so that the report does not depend on which download ends first.
            parts.into_iter().flatten().for_each(|part| reading.absorb(part));
            files = std::mem::take(&mut reading.members);
        }
        if !files.is_empty() {
            reading
                .found
                .warnings
                .push(format!("Archives nested deeper than the limit of {} were not opened.", limits::NESTING));
        }
        reading
    }

    async fn read_file(&self, file: Rc<File>, is_alone: bool, meter: &Meter<'_>) -> Reading {
        let task = format!("{} {}", if file.download_size() > 0 { "Downloading" } else { "Opening" }, file.path);
        let opened = match file.open(&*self.host, &|bytes| meter.add(&task, bytes)).await {
            Ok(opened) => opened,
            Err(cause) => return Reading { files: vec![file.clone()], ..Reading::warning(&file.path, &cause) },
        };
        meter.total.update(|total| total + opened.blob.size().saturating_sub(file.size));
        let mut reading =
            opened.warning.as_ref().map(|warning| Reading::warning(&file.path, warning)).unwrap_or_default();
        reading.is_cut = opened.warning.is_some();
        match opened.form {
            Form::Zip | Form::Tar => reading.absorb(list_archive(&file.path, &opened, is_alone)),
            Form::Binary => reading.binaries.push(file.path.clone()),
            Form::Text => match self.read_text(&file.path, &opened, meter).await {
                Ok(text) => reading.absorb(Reading { read_files: 1, ..text }),
                Err(error) => reading.absorb(Reading::warning(&file.path, &format!("it cannot be read ({error})"))),
            },
        }
        if reading.members.is_empty() {
            reading.files.push(file);
        }
        reading
    }

    async fn read_text(&self, path: &str, opened: &Opened, meter: &Meter<'_>) -> std::io::Result<Reading> {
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
        if changes::is_merge_log(head) && size <= limits::DOCUMENT_BYTES {
            found = Findings::default();
            found.changes = changes::read_log(&colour::clean_text(whole()?.trim_start_matches('\u{feff}')));
        }
        reading.main_log = Some((path.to_owned(), (path == "build-log.txt", !found.failures.is_empty(), size)));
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

/// `None` for JSON that is neither issues nor one of Prow's records, and so may be a log.
fn read_json(path: &str, text: &str, has_issues: bool) -> Option<Reading> {
    let text = unfenced(text.trim_start_matches('\u{feff}'));
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let (mut reading, named) = (Reading::default(), Record::by_name(path));
    let first = match values.next() {
        Some(Ok(value)) => value,
        Some(Err(error)) if named.is_some() || has_issues => {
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

fn list_archive(path: &str, opened: &Opened, is_alone: bool) -> Reading {
    let folder = if is_alone { String::new() } else { format!("{path}/") };
    let mut members = Files::new();
    let list = if opened.form == Form::Zip { unpack::list_zip } else { unpack::list_tar };
    let listed = list(&opened.blob, &mut |member| members.push(File::member(&folder, member)));
    let reading = match listed {
        Err(error) => Reading::warning(path, &format!("the archive cannot be read to its end ({error})")),
        Ok(()) if members.is_empty() => Reading::warning(path, "the archive is empty"),
        Ok(()) => Reading::default(),
    };
    let mut members = if is_alone { layout::without_common_folder(members) } else { members };
    layout::make_paths_unique(&mut members);
    Reading { members, ..reading }
}
