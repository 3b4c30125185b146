//! Runs the lines of a console log through every format.

use super::json_lines::{self, Event, GoEvent, Pretty};
use super::{Collector, Findings, Format, Formats, Line, ginkgo, nesting};
use crate::limits::LINE_BYTES;
use crate::model::{Outcome, Status};
use crate::scan::prefix::Prefixes;
use crate::scan::{LearnedPrefixes, Recent, colour, lines_of};
use std::collections::BTreeMap;

/// More than this share the parsers of the plain text.
const OPEN_PROCESSES: usize = 256;

#[derive(Default)]
pub struct LogParser {
    number: u32,
    prefixes: Prefixes,
    learned: LearnedPrefixes,
    pretty: Pretty,
    scratch: Vec<u8>,
    /// The start of a line that a container runtime split.
    split_line: Vec<u8>,
    plain: Stream,
    /// `go test -json` interleaves packages, and `ginkgo -stream` nodes, so each has its own parsers.
    processes: BTreeMap<String, Stream>,
    closed: Collector,
}

impl LogParser {
    /// `error_pattern` is the site's own, for lines to show when no test failed.
    pub fn new(error_pattern: Option<regex::bytes::Regex>, learned: LearnedPrefixes) -> Self {
        let mut parser = Self { learned, ..Self::default() };
        parser.plain.formats.ending.pattern = error_pattern;
        parser
    }

    /// Takes whole lines, and says how many there were.
    pub fn block(&mut self, block: &[u8]) -> u32 {
        let first = self.number;
        let mut scratch = std::mem::take(&mut self.scratch);
        let has_controls = colour::may_need_cleaning(block);
        let block = if has_controls { colour::strip(block, &mut scratch) } else { block };
        let has_returns = has_controls && memchr::memchr(b'\r', block).is_some();
        for line in lines_of(block) {
            self.number = self.number.saturating_add(1);
            let line = if has_returns { line.trim_suffix(b"\r") } else { line };
            let stripped = self.prefixes.strip(line);
            let text = if has_returns { colour::last_written(stripped.text) } else { stripped.text };
            if stripped.continues || !self.split_line.is_empty() {
                self.rejoin(text, stripped.continues);
            } else if let Some((stream, text)) = self.learned.strip(text) {
                self.line_of_stream(stream, text);
            } else {
                self.line(text);
            }
        }
        self.scratch = scratch;
        self.number - first
    }

    #[cold]
    fn line_of_stream(&mut self, stream: usize, text: &[u8]) {
        let text = self.prefixes.strip(text).text;
        if self.learned.streams() == 1 || text.starts_with(b"{") {
            return self.line(text);
        }
        self.processes.entry(format!("stream {stream}")).or_default().line(self.number, text.trim_ascii_end());
    }

    #[cold]
    fn rejoin(&mut self, text: &[u8], continues: bool) {
        self.split_line.extend_from_slice(text);
        if !continues || self.split_line.len() > LINE_BYTES {
            let whole = std::mem::take(&mut self.split_line);
            self.line(&whole);
        }
    }

    #[inline]
    fn line(&mut self, text: &[u8]) {
        let (number, text) = (self.number, text.trim_ascii_end());
        let uncoloured = colour::has_bare_codes(text).then(|| colour::strip_bare(text));
        let text = uncoloured.as_deref().map_or(text, <[u8]>::trim_ascii_end);
        if (text.last() == Some(&b'}') || self.pretty.wants(text)) && self.json(text) {
            return;
        }
        if let Some((node, text)) = ginkgo::split_node(text)
            && let Some(stream) = self.node(node, text)
        {
            return stream.line(number, text);
        }
        self.plain.line(number, text);
    }

    #[cold]
    fn node(&mut self, node: &str, text: &[u8]) -> Option<&mut Stream> {
        if ginkgo::is_telltale(text) && self.processes.len() < OPEN_PROCESSES {
            self.processes.entry(node.to_owned()).or_default();
        }
        self.processes.get_mut(node)
    }

    /// Whether the line was a wrapper around other text.
    fn json(&mut self, text: &[u8]) -> bool {
        let gathered = self.pretty.push(text);
        match json_lines::parse(gathered.as_deref().unwrap_or(text)) {
            Some(Event::Text(text)) => self.plain.text(self.number, &text),
            Some(Event::Go(event)) => self.go_event(&event),
            None => return self.pretty.holds_event(),
        }
        true
    }

    fn go_event(&mut self, event: &GoEvent) {
        if event.action.starts_with("build-") {
            return self.plain.text(self.number, &event.output);
        }
        if !self.processes.contains_key(&*event.package) && self.processes.len() < OPEN_PROCESSES {
            self.processes.insert(event.package.to_string(), Stream::default());
        }
        let stream = self.processes.get_mut(&*event.package).unwrap_or(&mut self.plain);
        stream.formats.go_test.event(event, &Line::empty(self.number, &stream.recent), &mut stream.found);
        stream.text(self.number, &event.output);
        if event.ends_package()
            && let Some(stream) = self.processes.remove(&*event.package)
        {
            // A package that ended has had its say.
            self.closed.absorb(Collector { tails: Vec::new(), ..stream.finish(self.number) });
        }
    }

    /// What has failed by now, which the rest of the log may yet amend.
    pub fn so_far(&self, source: &str) -> Findings {
        let mut found = Collector::default();
        let streams = [&self.plain].into_iter().chain(self.processes.values());
        for own in streams.map(|stream| &stream.found).chain([&self.closed]) {
            let mut copy = Collector { tails: Vec::new(), ..own.clone() };
            nesting::resolve(&mut copy);
            found.absorb(copy);
        }
        let mut findings = found.close(source);
        if findings.outcome == Outcome::Passed {
            findings.outcome = Outcome::Unknown;
        }
        findings
    }

    pub fn finish(mut self, source: &str) -> Findings {
        if !self.split_line.is_empty() {
            self.rejoin(b"", false);
        }
        let mut found = self.plain.finish(self.number);
        found.absorb(self.closed);
        self.processes.into_values().for_each(|stream| found.absorb(stream.finish(self.number)));
        found.failures.list.sort_by_key(|finding| finding.line);
        super::mentions::attach(&mut found);
        found.close(source)
    }
}

/// The output of one process.
#[derive(Default)]
struct Stream {
    formats: Formats,
    recent: Recent,
    found: Collector,
    /// Wrapped text whose newline is in a later event.
    unfinished: Vec<u8>,
}

impl Stream {
    fn line(&mut self, number: u32, text: &[u8]) {
        let trimmed = text.trim_ascii_start();
        let line = Line { number, text, trimmed, indent: text.len() - trimmed.len(), before: &self.recent };
        self.formats.line(&line, &mut self.found);
        self.recent.push_line(text);
    }

    fn text(&mut self, number: u32, text: &str) {
        self.unfinished.extend_from_slice(text.as_bytes());
        if !text.ends_with('\n') && self.unfinished.len() < LINE_BYTES {
            return;
        }
        let mut whole = std::mem::take(&mut self.unfinished);
        whole.pop_if(|last| *last == b'\n');
        colour::clean_lines(&whole, |line| self.line(number, line.trim_ascii_end()));
        whole.clear();
        self.unfinished = whole;
    }

    fn finish(mut self, number: u32) -> Collector {
        if !self.unfinished.is_empty() {
            self.text(number, "\n");
        }
        let settled = self.found.failures.list.len();
        self.formats.finish(&Line::empty(number, &self.recent), &mut self.found);
        for finding in self.found.failures.list.iter_mut().skip(settled) {
            finding.is_open_ended = finding.status == Status::Unfinished;
        }
        nesting::resolve(&mut self.found);
        self.found
    }
}

impl<'a> Line<'a> {
    fn empty(number: u32, before: &'a Recent) -> Self {
        Self { number, text: b"", trimmed: b"", indent: 0, before }
    }
}
