//! Ginkgo's report of one spec that failed or flaked.
//!
//! ```text
//! • [FAILED] [0.3 seconds]                    • Failure [0.3 seconds]
//! Pods [It] should start [sig-node]           Pods
//! /src/pods.go:27                             /src/pods.go:20
//!                                               should start [It]
//!   Timeline >>                                 /src/pods.go:27
//!   ...
//!   << Timeline                                 message
//!
//!   [FAILED] message                            /src/pods.go:31
//!   In [It] at: /src/pods.go:31 @ time
//! ```

use super::GINKGO;
use crate::formats::{Finding, names};
use crate::model::Status;
use crate::scan::Excerpt;
use crate::text::{dedent, indent_of};
use crate::vocabulary::SourceLine;

pub struct Block {
    pub status: Status,
    pub verdict: String,
    pub line: u32,
    pub indent: usize,
    /// In verbose runs, the header that announced the spec, and the output that was streamed after it.
    pub header: String,
    pub before: String,
    pub text: Excerpt,
}

/// What follows the bullet. Windows consoles get `+` and `R` in place of `•` and `↺`.
fn after_bullet(text: &[u8]) -> Option<&[u8]> {
    let mut rest = ["•", "↺", "+", "R"].iter().find_map(|bullet| text.strip_prefix(bullet.as_bytes()))?;
    while let Some(more) = rest.strip_prefix("•".as_bytes()) {
        rest = more;
    }
    Some(rest)
}

pub fn verdict(text: &[u8]) -> Option<Status> {
    if !text.ends_with(b"]") {
        return None;
    }
    let rest = match after_bullet(text) {
        Some([b' ', b'[', b'0'..=b'9' | b'S', ..]) => return None,
        Some(rest) => rest,
        None if text.ends_with(b" seconds]") => text,
        None => return None,
    };
    let pattern = regex!(concat!(
        r"^(?:(?:[!.]* |\[\w*Suite\] |\[DeferCleanup \(Suite\)\] )\[(FAILED|PANICKED!?|TIMEDOUT|INTERRUPTED|ABORTED|FLAKEY)\b|",
        r"[!.]* ?(?:Failure|Panic|Timeout)(?: in Spec \w+ \(\w+\))? \[[\d.]+ seconds\]$)"
    ));
    match pattern.captures(str::from_utf8(rest).ok()?)?.get(1).map(|word| word.as_str()) {
        Some("INTERRUPTED") => Some(Status::Unfinished),
        Some("FLAKEY") => Some(Status::Flaky),
        _ => Some(Status::Failed),
    }
}

/// A failure's verdict that follows output with no newline.
#[inline]
pub fn glued_verdict(text: &[u8]) -> Option<&[u8]> {
    let [.., b's', b']'] = text else { return None };
    Some(&text[memchr::memmem::rfind(text, "•".as_bytes())?..]).filter(|rest| verdict(rest).is_some())
}

/// `•`, or `• [0.3 seconds]`.
pub fn is_pass(text: &[u8]) -> bool {
    matches!(text.strip_prefix("•".as_bytes()), Some([] | [b' ', b'[', b'0'..=b'9', ..] | [b' ', b'[', b'S', b'L', ..]))
}

/// A spec passed, or was skipped or pending.
pub fn is_other_verdict(text: &[u8]) -> bool {
    text.starts_with("•".as_bytes())
        || text.ends_with(b" seconds]")
        || text.starts_with(b"P [PENDING]")
        || text.starts_with(b"S [SKIP")
        || text.iter().all(|byte| b"SP+".contains(byte))
}

pub struct Header {
    pub name: String,
    pub location: Option<SourceLine>,
    lines: usize,
}

/// A line that holds only a place in the source, perhaps after a node's type.
pub fn location(line: &str) -> Option<SourceLine> {
    let line = line.trim();
    let place = if line.starts_with('[') { line.split_once("] ")?.1 } else { line };
    let (file, number) = place.rsplit_once(':')?;
    let is_path = file.contains('.') && (!file.contains(' ') || file.starts_with('/') || file.get(1..3) == Some(":/"));
    if !is_path || file.contains("://") {
        return None;
    }
    SourceLine::new(file, number)
}

/// Reads texts and their locations, each level deeper than the last.
pub fn header(text: &str) -> Option<Header> {
    const TEXT_LINES: usize = 3;
    let lines: Vec<&str> = text.lines().take(64).collect();
    let mut at = lines.iter().take_while(|line| line.trim().is_empty()).count();
    let (mut name, mut place, mut depth) = (String::new(), None, None);
    while let Some(first) = lines.get(at).filter(|line| Some(indent_of(line)) > depth && !line.trim().is_empty()) {
        let reach = if depth.is_none() { TEXT_LINES } else { 1 };
        let Some(count) = lines[at + 1..].iter().take(reach).position(|line| location(line).is_some()) else { break };
        if first.trim_start().starts_with("STEP:") {
            break;
        }
        let level = lines[at..=at + count].iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ");
        name += " ";
        name += names::without_labels(&level, &format!("{name}{level}"));
        depth = Some(indent_of(first));
        at += count + 1;
        while let Some(found) = lines.get(at).and_then(|line| location(line)) {
            (place, at) = (Some(found), at + 1);
        }
    }
    Some(Header { name: names::spec_name(&name), location: Some(place?), lines: at })
}

impl Block {
    pub fn into_finding(self) -> Option<Finding> {
        let text = self.text.into_text();
        let own_header = header(&text);
        let body: Vec<&str> = text.lines().skip(own_header.as_ref().map_or(0, |header| header.lines)).collect();
        let first_line = || text.lines().map(str::trim).find(|line| !line.is_empty()).map(names::spec_name);
        let header = own_header.or_else(|| header(&self.header));
        let (message, captured) = split_captured(&body);
        let output = dedent(if captured.is_empty() { &self.before } else { &captured });
        let mut message = dedent(&message);
        if message.is_empty() {
            message = failure_in_timeline(&output, self.status).unwrap_or_default();
        }
        let seconds = self.verdict.strip_suffix(" seconds]").and_then(|rest| rest.rsplit('[').next()?.parse().ok());
        Some(Finding {
            status: self.status,
            runner: Some(GINKGO),
            name: header.map(|header| header.name).or_else(first_line).unwrap_or_else(|| "Unnamed spec".to_owned()),
            message,
            output,
            seconds,
            line: self.line,
            ..Finding::default()
        })
    }
}

/// Parts a v2 report into the failure's own text and the output that Ginkgo captured.
fn split_captured(body: &[&str]) -> (String, String) {
    let (mut message, mut captured) = (String::new(), String::new());
    let outer = body.iter().find(|line| !line.trim().is_empty()).map_or(0, |line| indent_of(line));
    let mut inside = false;
    for line in body {
        let text = line.trim_start();
        let is_outer = indent_of(line) <= outer;
        if is_outer && !inside && (text.ends_with(" >>") || text.starts_with("::group::")) {
            inside = true;
        } else if is_outer && inside && (text.starts_with("<< ") || text == "::endgroup::") {
            inside = false;
        } else {
            let target = if inside { &mut captured } else { &mut message };
            target.push_str(line);
            target.push('\n');
        }
    }
    (message, captured)
}

/// The failure of a spec's first attempt, if there were several.
pub fn first_of_attempts(timeline: &str) -> Option<String> {
    timeline.contains("Attempt #1 Failed").then(|| failure_in_timeline(timeline, Status::Flaky))?
}

/// With `-vv`, and in JUnit, failures stand in the timeline. This is the first of the attempt that counts:
/// the last attempt of a failed spec, the first of a flaky one.
pub fn failure_in_timeline(timeline: &str, status: Status) -> Option<String> {
    let attempt = match status {
        Status::Flaky => timeline,
        _ => regex!(r"(?m)^\s*Attempt #\d+ Failed.*$").split(timeline).last()?,
    };
    let starts = regex!(r"(?m)^[ \t]*\[(FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)\] ");
    let ends = regex!(r"(?m)^[ \t]*(In \[.*\] at: |::error ).*$");
    let end = ends.find(attempt)?;
    let start = starts.find_iter(&attempt[..end.start()]).last()?;
    // A panic's value and stack follow its place.
    let exit = regex!(r"(?m)^[ \t]*< Exit \[").find_at(attempt, end.end()).filter(|_| start.as_str().contains("PANIC"));
    let message = dedent(&attempt[start.start()..exit.map_or(end.end(), |exit| exit.start())]);
    Some(regex!(r"Failure recorded during attempt \d+:\n").replace(&message, "").into_owned())
}
