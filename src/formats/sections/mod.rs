//! Runners that print a section for each failed test: a heading, then its text. Each is a `Dialect`, which tells
//! its marks; this file gathers the sections, and joins them with the entries of the runner's closing list.

mod bazel;
mod cargo;
mod gocheck;
mod javascript;
mod jvm;
mod python;
mod rspec;
mod tap;
mod verify;

use super::collector::Span;
use super::{Collector, Finding, Format, Line, Runner};
use crate::limits::{FAILURES, MESSAGE_BYTES};
use crate::model::Status;
use crate::scan::Excerpt;
use crate::text::{dedent, line_start, squeeze};
use crate::vocabulary::SourceLine;
use foldhash::{HashMap, HashSet};
use std::collections::VecDeque;

pub(super) const DIALECTS: [&Dialect; 14] = [
    &python::PYTEST,
    &python::UNITTEST,
    &javascript::JEST,
    &javascript::VITEST,
    &javascript::MOCHA,
    &cargo::CARGO,
    &jvm::MAVEN,
    &jvm::GRADLE,
    &bazel::GTEST,
    &bazel::BAZEL,
    &tap::TAP,
    &rspec::RSPEC,
    &gocheck::GOCHECK,
    &verify::VERIFY,
];

const MARK_BYTES: usize = 4000;
/// Past this much kept text, a section keeps little.
const KEPT_BYTES: usize = crate::limits::KEPT_TEXT_BYTES / 4;

pub(super) struct Dialect {
    pub runner: &'static Runner,
    /// Outside a section, only lines that start or end like one of these, without their indent, are read.
    starts: &'static [&'static str],
    ends: &'static [&'static str],
    extent: Extent,
    /// Takes a line without its indent, and the latest `Mark::Suite` that is in force.
    read: fn(&str, Option<&str>) -> Option<Mark>,
    /// Takes the headline and place from a section's text. It gives nothing if the text is not this runner's.
    explain: fn(Finding) -> Option<Finding>,
}

#[derive(PartialEq)]
enum Extent {
    /// To the next mark.
    Marked,
    /// Also to the next line that is no deeper than its heading.
    Indented,
    /// Every test has a section, and only `Mark::Failed` makes it a failure.
    Judged,
    /// Any test may have a section, and only an entry makes it a failure.
    Listed,
}

enum Mark {
    /// Headings may follow, of this suite or in this part of the report. Every line is read until `End`.
    Suite(String),
    Heading(Finding),
    /// A heading whose section quotes the report of an inner harness. It also counts as a `Suite`.
    Quoting(Finding),
    /// Names a failure in one line, whether or not it has a section.
    Entry(Finding),
    Failed,
    /// Ends the section alone.
    Break,
    End,
    /// The runner's last word.
    Passed,
}

/// For each byte, the dialects with a mark that has it at this place. A negative place counts from the end.
const fn by_byte(place: isize) -> [u16; 256] {
    let (mut table, mut dialect) = ([0; 256], 0);
    while dialect < DIALECTS.len() {
        let mut marks = if place < 0 { DIALECTS[dialect].ends } else { DIALECTS[dialect].starts };
        while let [mark, rest @ ..] = marks {
            table[mark.as_bytes()[place.rem_euclid(mark.len() as isize) as usize] as usize] |= 1 << dialect;
            marks = rest;
        }
        dialect += 1;
    }
    table
}

/// A bit for each dialect of which the line may be a mark. Nearly all lines have none.
#[inline]
fn suspected_dialects(text: &[u8]) -> u16 {
    static TABLES: [[u16; 256]; 3] = [by_byte(0), by_byte(-2), by_byte(-1)];
    let &[first, .., second_last, last] = text else { return 0 };
    TABLES[0][usize::from(first)] | TABLES[1][usize::from(second_last)] & TABLES[2][usize::from(last)]
}

#[derive(Default)]
pub struct Sections {
    readers: [Reader; DIALECTS.len()],
    /// A bit for each reader that wants every line.
    attentive: u16,
}

impl Format for Sections {
    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        let wanting = self.attentive | suspected_dialects(line.trimmed);
        if wanting != 0 {
            self.offer(wanting, line, found);
        }
    }

    fn finish(&mut self, end: &Line, found: &mut Collector) {
        for (reader, dialect) in self.readers.iter_mut().zip(DIALECTS) {
            reader.close(dialect, false, end, found);
            std::mem::take(reader).report(dialect, found);
        }
    }
}

impl Sections {
    #[inline(never)]
    fn offer(&mut self, wanting: u16, line: &Line, found: &mut Collector) {
        for at in (0..DIALECTS.len()).filter(|at| wanting & 1 << at != 0) {
            let reader = &mut self.readers[at];
            if reader.is_attentive() || DIALECTS[at].may_mark(line.trimmed) {
                reader.line(DIALECTS[at], line, found);
                self.attentive = self.attentive & !(1 << at) | u16::from(reader.is_attentive()) << at;
            }
        }
    }
}

impl Dialect {
    #[inline]
    fn may_mark(&self, text: &[u8]) -> bool {
        self.starts.iter().any(|start| text.starts_with(start.as_bytes()))
            || self.ends.iter().any(|end| text.ends_with(end.as_bytes()))
    }
}

#[derive(Default)]
struct Reader {
    suite: Option<String>,
    open: Option<Section>,
    sections: Vec<Finding>,
    entries: Vec<Finding>,
    kept_bytes: usize,
}

struct Section {
    finding: Finding,
    indent: usize,
    text: Excerpt,
}

impl Reader {
    fn is_attentive(&self) -> bool {
        self.open.is_some() || self.suite.is_some()
    }

    fn line(&mut self, dialect: &Dialect, line: &Line, found: &mut Collector) {
        let text = String::from_utf8_lossy(line_start(line.trimmed, MARK_BYTES));
        let is_within =
            |open: &Section| dialect.extent == Extent::Indented && (line.indent > open.indent || text.is_empty());
        let mark =
            if self.open.as_ref().is_some_and(is_within) { None } else { (dialect.read)(&text, self.suite.as_deref()) };
        let goes_on = |open: &&mut Section| mark.is_none() && (dialect.extent != Extent::Indented || is_within(open));
        if let Some(open) = self.open.as_mut().filter(goes_on) {
            return open.text.push_line(line.text);
        }
        self.close(dialect, matches!(mark, Some(Mark::Failed)), line, found);
        if matches!(mark, Some(Mark::Quoting(_))) {
            self.suite = Some(String::new());
        }
        let placed = |finding| Finding { runner: Some(dialect.runner), line: line.number, ..finding };
        match mark {
            Some(Mark::Suite(suite)) => self.suite = Some(suite),
            Some(Mark::Heading(finding) | Mark::Quoting(finding)) => {
                let room = if self.kept_bytes > KEPT_BYTES { crate::limits::SPARE_TEXT_BYTES } else { MESSAGE_BYTES };
                self.open = Some(Section { finding: placed(finding), indent: line.indent, text: Excerpt::new(room) });
            }
            Some(Mark::Entry(finding)) if self.entries.len() < FAILURES => self.entries.push(placed(finding)),
            Some(Mark::End) => self.suite = None,
            Some(Mark::Passed) => {
                (self.suite, found.passed_at) = (None, Some(line.number));
                let has_skipped =
                    regex!(r"\b[1-9]\d* (skipped|deselected|ignored|filtered|pending|todo)").is_match(&text);
                let counted_in =
                    if has_skipped { &mut found.passes.partial_runners } else { &mut found.passes.whole_runners };
                counted_in.insert(dialect.runner.name);
            }
            _ => {}
        }
    }

    fn close(&mut self, dialect: &Dialect, has_failed: bool, line: &Line, found: &mut Collector) {
        let Some(Section { finding, text, .. }) = self.open.take() else { return };
        if dialect.extent == Extent::Judged && !has_failed {
            return;
        }
        let Some(finding) = (dialect.explain)(Finding { message: dedent(&text.into_text()), ..finding }) else {
            return;
        };
        if dialect.runner.runs_within.is_some() {
            found.spans.push(Span { runner: dialect.runner, lines: finding.line..=line.number, failed: true });
        }
        if self.sections.len() == FAILURES {
            found.failures.left_out += 1;
            return;
        }
        self.kept_bytes += finding.message.len() + finding.output.len();
        self.sections.push(finding);
    }

    /// An entry may know the suite or the status that its section does not.
    fn report(mut self, dialect: &Dialect, found: &mut Collector) {
        let mut by_name: HashMap<String, VecDeque<usize>> = HashMap::default();
        (0..)
            .zip(&self.sections)
            .for_each(|(at, section)| by_name.entry(section.name.clone()).or_default().push_back(at));
        let listed: HashSet<String> = self.entries.iter().map(|entry| entry.name.clone()).collect();
        for entry in self.entries {
            let Some(namesakes) = by_name.get_mut(&entry.name) else {
                found.add(entry);
                continue;
            };
            if entry.status == Status::Flaky {
                namesakes.iter().for_each(|&at| self.sections[at].status = Status::Flaky);
            } else if let Some(at) = namesakes.pop_front() {
                let section = &mut self.sections[at];
                section.suite = section.suite.take().or(entry.suite);
            }
        }
        self.sections.retain(|section| dialect.extent != Extent::Listed || listed.contains(&section.name));
        self.sections.into_iter().for_each(|section| found.add(section));
    }
}

fn test(name: &str, suite: Option<&str>) -> Finding {
    Finding {
        name: squeeze(name),
        suite: suite.filter(|suite| !suite.is_empty()).map(str::to_owned),
        ..Finding::default()
    }
}

fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> Option<String> {
    Some(squeeze(&lines.collect::<Vec<_>>().join(" "))).filter(|text| !text.is_empty())
}

/// The places that a pattern's two groups give, but for those in libraries.
fn own_places<'a>(pattern: &'a regex::Regex, text: &'a str) -> impl Iterator<Item = SourceLine> + 'a {
    let libraries = regex!(r"node_modules/|^node:|^internal/|-packages/|/lib/python\d|/gems/|/\.cargo/|^/rustc/");
    let places = pattern.captures_iter(text).filter_map(|place| SourceLine::new(&place[1], &place[2]));
    places.filter(|place| !libraries.is_match(&place.file))
}

/// A name or path from a log, as one argument that cannot be taken for an option.
fn argument(text: &str) -> Option<String> {
    (!text.starts_with('-') && !text.contains(crate::secrets::MASK)).then(|| crate::text::shell_quoted(text))
}
