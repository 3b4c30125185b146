//! What the words of a line or an event say of its sort. A level says little: many causes are logged as information.

use super::Sort;
use crate::investigate::clues::{has_error_field, is_warning_event};
use crate::vocabulary::klog::Level;
use crate::vocabulary::said;
use crate::vocabulary::trouble::{names_cause, reports_trouble};

/// Beside those with a level above information, and those of the failed tests, the lines with one of these are read.
/// They are few and plain, so that each is found by SIMD.
pub const SUSPECTS: [&str; 9] =
    ["err=", "rror", "Warning", "warn", "panic: ", "NotReady", "unresponsive", "erving", "istening"];

/// Whether it has klog's header with a level above information, perhaps behind the journal's or a container's prefix.
pub fn has_high_level(line: &[u8]) -> bool {
    const PREFIX_BYTES: usize = 110;
    let level = |text: &[u8]| {
        matches!(text, [b'I' | b'W' | b'E' | b'F', b'0' | b'1', b'0'..=b'9', _, _, b' ', ..]).then(|| text[0])
    };
    let behind_prefix =
        || memchr::memchr_iter(b' ', &line[..line.len().min(PREFIX_BYTES)]).find_map(|at| level(&line[at + 1..]));
    level(line).or_else(behind_prefix).is_some_and(|level| level != b'I')
}

pub fn of_line(line: &str, said: &str) -> Sort {
    let is_event = line.contains("Event occurred") || line.contains("Event(v1.");
    match said::level(line) {
        _ if is_node_down(line) => Sort::NodeDown,
        _ if is_disruption(line) => Sort::Disruption,
        _ if is_warning_event(line) => Sort::Fault,
        _ if is_event => of_normal_event(said),
        Level::Error | Level::Fatal => Sort::Error,
        Level::Warning => Sort::Warning,
        Level::Info if has_error_field(line) && names_cause(line) => Sort::Error,
        Level::Info if has_error_field(line) => Sort::Warning,
        Level::Info if reports_trouble(said) => Sort::Complaint,
        Level::Info => Sort::Plain,
    }
}

pub fn of_event(is_warning: bool, reason: &str, message: &str) -> Sort {
    let both = format!("{reason} {message}");
    match is_warning {
        _ if is_node_down(&both) => Sort::NodeDown,
        _ if is_disruption(&both) => Sort::Disruption,
        true => Sort::Fault,
        false => of_normal_event(message),
    }
}

fn of_normal_event(message: &str) -> Sort {
    let lacks = regex!(r"(?i-u:\b(no|not|never|waiting for|suspended|paused|skipp\w+)\b)").is_match(message);
    if lacks || reports_trouble(message) { Sort::Notice } else { Sort::Plain }
}

/// As words of their own, and not as parts of a name.
fn is_disruption(text: &str) -> bool {
    let said = regex!(concat!(
        r"(^|[^\w/-])(?i-u:preempted|evicted|evicting|oomkilled|oom-kill(er)?)($|[^\w/-])",
        "|Marking for deletion|Deleting pod.*taint-eviction"
    ));
    said.is_match(text)
}

/// After this, what held the object up before is over.
pub fn is_progress(text: &str) -> bool {
    regex!("Successfully (assigned|bound|provisioned|pulled)|Started container|Container started|Ready=True")
        .is_match(text)
}

fn is_node_down(text: &str) -> bool {
    regex!(r"\bNode(NotReady|Has(Disk|Insufficient)\w+| is (unresponsive|NotReady))|^(Rebooted|RemovingNode) ")
        .is_match(text)
}

/// With which a process says that it is ending.
pub fn is_farewell(line: &str) -> bool {
    let ending = regex!(concat!(
        r"(?i-u:shutting down|shutdown (event|requested)|\bexiting\b|(received|caught|got) (\w+ )?sig|",
        r"election lost|command failed)"
    ));
    ending.is_match(line) || said::level(line) == Level::Fatal
}

pub fn may_tell_port(line: &str) -> bool {
    line.contains("erving") || line.contains("istening")
}

/// The port that a server says it has opened.
pub fn port(line: &str) -> Option<u16> {
    regex!(r"(?i-u:\b(?:serving|listening))\b.*?[\d\]]:(\d{2,5})\b").captures(line)?[1].parse().ok()
}
