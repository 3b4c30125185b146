//! `go test` as text, with or without `-v`, as `-json` events, and through gotestsum. `marker` tells the
//! framing lines; this file gives each other line to the test that printed it; `package` makes the findings.

mod crash;
mod marker;
mod package;
mod runner;

pub use runner::GO;

use super::json_lines::GoEvent;
use super::{Collector, Format, Line, Runner};
use crate::text::{contains, lossy};
use crash::Crash;
use marker::{Marker, Verdict};
use package::Package;

#[derive(Default)]
pub struct GoTest {
    package: Package,
    /// The test that is printing.
    current: Option<usize>,
    /// Verdicts whose indented output may follow, outermost first: the indent, and the test if it failed.
    verdicts: Vec<(usize, Option<usize>)>,
    /// Inside one of gotestsum's sections, which quotes framing lines.
    quoting: bool,
    /// With `-json`, the package and the test that the latest event names.
    event: Option<(String, String)>,
}

impl Format for GoTest {
    const RUNNER: Option<&'static Runner> = Some(GO);

    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        if marker::may_be_marker(line.trimmed)
            && let Some(marker) = str::from_utf8(line.trimmed).ok().and_then(marker::parse)
            && self.marker(marker, line, found)
        {
            return;
        }
        if let Some((before, verdict)) = marker::glued_package(line.trimmed) {
            self.glued_package(before, verdict, line, found);
        } else if line.text.starts_with(b"goleak: Errors on successful test run") {
            self.package.crash = Some(Crash::new(line.number, None));
            self.package.has_leaked = true;
        } else if let Some((before, verdict)) = marker::glued(line.trimmed) {
            self.glued(before, verdict, line, found);
        }
        if self.current.is_some() || self.package.crash.is_some() || !self.verdicts.is_empty() {
            self.output(line);
        }
    }

    fn finish(&mut self, end: &Line, found: &mut Collector) {
        let name = self.event.take().map(|(package, _)| package);
        self.end_package(name.as_deref(), None, end, found);
    }
}

impl GoTest {
    /// Comes before the event's own text.
    pub fn event(&mut self, event: &GoEvent, line: &Line, found: &mut Collector) {
        if self.event.as_ref().is_none_or(|(_, test)| *test != event.test) {
            self.event = Some((event.package.to_string(), event.test.to_string()));
            self.current = self.package.find(&event.test);
        }
        match (Verdict::parse(&event.action), event.test.is_empty()) {
            (Some(verdict), true) if !self.package.has_ended => {
                self.end_package(Some(&event.package), Some(verdict), line, found);
            }
            (Some(verdict), false) => {
                if let Some(test) = self.package.find(&event.test) {
                    self.package.conclude(test, verdict, line.number, event.elapsed);
                } else if verdict == Verdict::Fail {
                    let test = self.package.start(&event.test, None);
                    self.package.conclude(test, verdict, line.number, event.elapsed);
                }
                self.current = self.package.find(&event.test);
            }
            (None, false) if event.action == "run" => {
                self.calm();
                self.current = Some(self.package.start(&event.test, Some(line.number)));
            }
            _ => {}
        }
    }

    #[inline]
    fn output(&mut self, line: &Line) {
        if let Some(crash) = &mut self.package.crash {
            return crash.text.push_line(line.text);
        }
        if !line.trimmed.is_empty() {
            while self.verdicts.pop_if(|(indent, _)| *indent >= line.indent).is_some() {}
        }
        if !self.verdicts.is_empty() {
            self.package.quiet_from = line.end_position();
        }
        if let Some(test) = self.verdicts.last().map_or(self.current, |(_, test)| *test) {
            self.package.print(test, line.text);
        }
    }

    /// Whether the marker was real, rather than something that a test printed.
    fn marker(&mut self, marker: Marker, line: &Line, found: &mut Collector) -> bool {
        if self.package.is_full() {
            self.end_package(None, None, line, found);
        }
        let is_nested = line.indent > 0 && (self.current.is_some() || !self.verdicts.is_empty());
        match marker {
            Marker::Run(_) | Marker::Pause(_) | Marker::Resume(_) | Marker::Verdict { .. } if self.quoting => {}
            Marker::Verdict { verdict, name, seconds } => return self.verdict(verdict, name, seconds, line),
            _ if is_nested => return false,
            Marker::Run(_) if self.event.is_some() => {}
            Marker::Resume(name) if self.event.is_some() => drop(self.package.resume(name)),
            Marker::Run(name) => {
                self.calm();
                self.current = Some(self.package.start(name, Some(line.number)));
            }
            Marker::Pause(name) => self.package.pause(name),
            Marker::Resume(name) => {
                self.calm();
                self.current = self.package.resume(name);
            }
            Marker::Crash if self.package.crash.is_some() || self.quoting => return false,
            Marker::Crash => {
                let victim = self.package.last_failed.filter(|_| !line.trimmed.starts_with(b"panic: test timed out"));
                self.package.crash = Some(Crash::new(line.number, victim));
                return false;
            }
            // A test binary does not end while its test runs.
            Marker::Break if line.trimmed == b"FAIL" && !self.quoting && self.package.is_running(self.current) => {
                return false;
            }
            Marker::Break => {
                if std::mem::take(&mut self.quoting) {
                    self.current = None;
                    // What was quoted is no output of a test that comes later.
                    self.package.quiet_from = line.end_position();
                }
                self.verdicts.clear();
                match line.trimmed {
                    // gotestsum's `DONE 2 runs, 9 tests`.
                    [b'D', ..] => found.has_retries |= contains(line.trimmed, " runs, "),
                    b"PASS" => found.passed_at = Some(line.number),
                    b"FAIL" if self.package.is_idle() => found.failed_at = Some(line.number),
                    _ => {}
                }
            }
            Marker::Package { .. } if self.quoting => return false,
            Marker::Package { verdict: Verdict::Pass, is_empty, .. } if self.event.is_some() => {
                self.package.is_empty |= is_empty;
                return false;
            }
            Marker::Package { verdict, name, unbuilt, is_empty } => {
                self.package.unbuilt = unbuilt;
                self.package.is_empty |= is_empty;
                self.end_package(Some(name), Some(verdict), line, found);
            }
            Marker::Listed { verdict, package, name } => {
                found.has_retries |= contains(line.trimmed, " (re-run ");
                let test = self.package.find(name).unwrap_or_else(|| self.package.start(name, None));
                self.package.assign(test, package);
                self.package.conclude(test, verdict, line.number, None);
                self.package.forget(name);
                self.current = None;
                self.verdicts.clear();
            }
            Marker::Heading { verdict, package, name, seconds, ended } => {
                self.calm();
                let test = self.package.start(name, None);
                self.package.assign(test, package);
                if ended || verdict != Verdict::Fail {
                    self.package.conclude(test, verdict, line.number, seconds);
                } else {
                    self.package.abandon(test, line.number);
                }
                self.package.forget(name);
                (self.current, self.quoting) = ((verdict == Verdict::Fail).then_some(test), true);
            }
        }
        true
    }

    fn verdict(&mut self, verdict: Verdict, name: &str, seconds: Option<f64>, line: &Line) -> bool {
        // In text, a second verdict is a second run; `-json` gives each verdict twice.
        let test = match self.package.find(name).filter(|test| self.event.is_some() || !self.package.has_verdict(*test))
        {
            Some(test) => test,
            // In verbose output a real test was announced; a line that only looks like a verdict was not.
            None if self.event.is_some() || self.package.is_running(self.current) && !self.package.has_parent(name) => {
                return false;
            }
            None if !name.contains('/') && self.verdicts.first().is_some_and(|(indent, _)| *indent < line.indent) => {
                return false;
            }
            None => self.package.start_unannounced(name, line),
        };
        self.calm_unless_failing(verdict);
        self.package.conclude(test, verdict, line.number, seconds);
        self.package.quiet_from = line.end_position();
        if self.event.is_none() {
            self.current = None;
            while self.verdicts.pop_if(|(indent, _)| *indent >= line.indent).is_some() {}
            self.verdicts.push((line.indent, (verdict == Verdict::Fail).then_some(test)));
            // An example's output is not indented.
            self.current = (verdict == Verdict::Fail && name.starts_with("Example")).then_some(test);
        }
        true
    }

    fn glued(&mut self, before: &[u8], verdict: &[u8], line: &Line, found: &mut Collector) {
        // gotestsum misses a verdict that follows output with no newline, and lists the test as `(unknown)`.
        if self.quoting && verdict.starts_with(b"--- PASS: ") && self.package.clear_if_abandoned(self.current, verdict)
        {
            (self.current, found.passed_at) = (None, Some(line.number));
            return;
        }
        if let Some(Marker::Verdict { verdict, name, seconds }) = str::from_utf8(verdict).ok().and_then(marker::parse)
            && !before.is_empty()
            && (self.package.find(name).is_some()
                || before.ends_with(b"Skipped ")
                || !before.ends_with(b" ") && self.current.is_none())
        {
            self.verdict(verdict, name, seconds, &Line { indent: 0, ..*line });
        }
    }

    fn glued_package(&mut self, before: &[u8], verdict: &[u8], line: &Line, found: &mut Collector) {
        if let Some(Marker::Package { name, .. }) = str::from_utf8(verdict).ok().and_then(marker::parse) {
            self.package.last_words = lossy(before);
            self.end_package(Some(name), Some(Verdict::Fail), line, found);
        }
    }

    /// The run goes on, so what looked like a crash was something that a test printed.
    fn calm(&mut self) {
        self.calm_unless_failing(Verdict::Pass);
        self.verdicts.clear();
        self.package.last_failed = None;
    }

    fn calm_unless_failing(&mut self, verdict: Verdict) {
        if let Some(crash) = self.package.crash.take_if(|crash| verdict != Verdict::Fail || crash.victim.is_none())
            && let Some(test) = self.current.or(crash.victim)
        {
            self.package.print(test, crash.text.into_text().trim_end().as_bytes());
        }
    }

    fn end_package(&mut self, name: Option<&str>, verdict: Option<Verdict>, line: &Line, found: &mut Collector) {
        let next = Package::after(line);
        std::mem::replace(&mut self.package, next).report(name.filter(|name| !name.is_empty()), verdict, line, found);
        self.current = None;
        self.verdicts.clear();
    }
}
