//! A component's log: its errors, and when it started and stopped.

use super::audit::Audit;
use super::clock::Clock;
use super::{Names, Observed, Sighting, Sort, names, wording};
use crate::investigate::objects::{self, stem};
use crate::model::Masked;
use crate::scan::lines_of;
use crate::text::{contains, hash, line_start, lossy};
use crate::vocabulary::klog::Level;
use crate::vocabulary::tokens::shape;
use crate::vocabulary::{said, time};
use std::borrow::Cow;
use std::collections::VecDeque;

const LINE_BYTES: usize = 4000;
/// A log's end is searched this far for its last words, since a crash is followed by every thread's stack.
const TAIL_BYTES: usize = 128 << 10;
/// A process that has said its last words logs for no longer than this. One that ends in good order takes a minute.
const DYING: i64 = 2000;
const CLOSING: i64 = 75_000;
/// Within this time, a port that is announced again is only another listener.
const STARTING: i64 = 5000;

pub struct LogReader<'a> {
    observed: Observed,
    names: &'a mut Names,
    clock: Clock,
    audit: Option<Audit>,
    /// When the process last began to serve.
    started: Option<i64>,
    /// The last blocks' ends, each with the number of its first line.
    tail: VecDeque<(u32, Vec<u8>)>,
}

impl<'a> LogReader<'a> {
    /// `near` is a time close to the build's.
    pub fn new(source: &Masked, names: &'a mut Names, near: i64) -> Self {
        Self {
            observed: Observed { source: source.clone(), ..Observed::default() },
            names,
            clock: Clock::new(near),
            audit: None,
            started: None,
            tail: VecDeque::new(),
        }
    }

    /// Takes whole lines, after `before` others.
    pub fn block(&mut self, before: u32, block: &[u8]) {
        if before == 0 && contains(&block[..block.len().min(LINE_BYTES)], "\"auditID\"") {
            self.audit = Some(Audit::default());
        }
        if let Some(audit) = &mut self.audit {
            let read = |(number, line)| audit.line(number, line, self.names, &mut self.observed);
            return (before + 1..).zip(lines_of(block)).for_each(read);
        }
        if before == 0 {
            self.observed.life.first_time =
                lines_of(block).take(20).find_map(|line| self.clock.second_of(&text_of(line)));
        }
        let (mut suspect, mut named) = (Vec::new(), Vec::new());
        self.names.suspects.lines(block, |at, _| suspect.push(at));
        self.names.matcher.lines(block, |at, _| named.push(at));
        let (mut suspect, mut named) = (suspect.into_iter().peekable(), named.into_iter().peekable());
        let (mut offset, mut tail) = (0, None);
        for (at, line) in (0..).zip(lines_of(block)) {
            let (is_suspect, is_named) = (suspect.next_if_eq(&at).is_some(), named.next_if_eq(&at).is_some());
            if is_suspect || is_named || wording::has_high_level(line) {
                self.line(before + at + 1, &text_of(line), is_named);
            }
            if tail.is_none() && block.len() - offset <= TAIL_BYTES {
                tail = Some((before + at + 1, offset));
            }
            offset += line.len() + 1;
        }
        self.tail.extend(tail.map(|(number, offset)| (number, block[offset..].to_vec())));
        let is_whole_block = tail.is_some_and(|(_, offset)| offset == 0);
        self.tail.drain(..self.tail.len().saturating_sub(1 + usize::from(is_whole_block)));
    }

    fn line(&mut self, number: u32, line: &str, is_named: bool) {
        let time = self.clock.second_of(line);
        let mut found = if is_named { self.names.within(line) } else { Vec::new() };
        if !found.is_empty() {
            self.observed.learn(line, &found, time);
        }
        let (namespace, object) = names::subject(line);
        self.observed.saw_namespace(namespace, time);
        if !found.is_empty() && wording::is_progress(line) {
            self.observed.saw_recovery(namespace, object, time);
        }
        if namespace.is_none() && wording::may_tell_port(line) {
            self.note_port(number, line, time);
        }
        // A line that names no object may still hold the UID of one, or a node.
        let (bare_uid, node) = match namespace {
            None => (objects::uid().find(line).map(|uid| uid.as_str()), names::named_node(line)),
            Some(_) => (None, None),
        };
        // Of the passing tests, it only matters which they are.
        let subject = if found.is_empty() { (namespace.map(stem), object.map(stem)) } else { (namespace, object) };
        let key = hash((shape(line.as_bytes()), subject, &found, bare_uid, node));
        let (near, is_wanted) = (self.clock.near, !found.is_empty());
        self.observed.note(key, time, is_wanted, || {
            let sort = wording::of_line(line, &said::of_line(line));
            found.extend(bare_uid.map(str::to_owned));
            (sort != Sort::Plain).then(|| Sighting {
                namespace: namespace.map(str::to_owned),
                object: object.or(node.filter(|_| sort == Sort::NodeDown)).map(str::to_owned),
                names: found,
                ..Sighting::of_line(sort, number, line, time::of_line(line, near).or(time))
            })
        });
    }

    fn note_port(&mut self, number: u32, line: &str, time: Option<i64>) {
        let Some(port) = wording::port(line).filter(|_| said::level(line) == Level::Info) else { return };
        let life = &mut self.observed.life;
        let is_later = self.started.zip(time).is_some_and(|(started, time)| time - started > STARTING);
        if !life.ports.insert(port) && is_later && life.restarts.len() < 100 {
            life.restarts.push(Sighting::of_line(Sort::Plain, number, line, time));
        }
        self.started = time;
    }

    /// A log that was not read to its end says nothing of how its process ended.
    pub fn finish(mut self, is_whole: bool) -> Observed {
        if !is_whole {
            return self.observed;
        }
        if let Some(audit) = self.audit.take() {
            audit.finish(&mut self.observed);
            return self.observed;
        }
        let lines = self.tail.iter().flat_map(|(first, text)| (*first..).zip(lines_of(text)));
        let mut clock = Clock::new(self.clock.near);
        let timed = |(number, line): (u32, &[u8])| {
            let line = lossy(line_start(line, LINE_BYTES));
            Some((number, clock.second_of(&line)?, line))
        };
        let lines: Vec<(u32, i64, String)> = lines.filter_map(timed).collect();
        let Some(&(_, end, _)) = lines.last() else { return self.observed };
        let sighting = |(number, second, line): &(u32, i64, String)| {
            Sighting::of_line(Sort::Error, *number, line, time::of_line(line, clock.near).or(Some(*second)))
        };
        let farewells = |within: i64| {
            let is_own = |line: &str| wording::is_farewell(line) && names::subject(line).0.is_none();
            lines.iter().filter(move |(_, time, line)| end - time <= within && is_own(line))
        };
        let life = &mut self.observed.life;
        life.last_line = lines.last().map(sighting);
        life.last_words = farewells(DYING).next().and(farewells(CLOSING).next()).map(sighting);
        self.observed
    }
}

fn text_of(line: &[u8]) -> Cow<'_, str> {
    let start = line_start(line, LINE_BYTES);
    str::from_utf8(start).map_or_else(|_| String::from_utf8_lossy(start), Cow::Borrowed)
}
