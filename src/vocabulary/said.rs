//! What a component's log line says, without its frame.

use super::klog::{self, Level};
use crate::text::{elide, squeeze};

pub const SAID_BYTES: usize = 400;
/// An error's last clause may be as bare as "not found", and then needs the one before it.
const ROOT_WORDS: usize = 4;

/// Its error or message, without its header and its other fields.
pub fn of_line(line: &str) -> String {
    let field = regex!(r#"\b(?:err|error|[Mm]essage|MESSAGE)"?[=:]"((?:[^"\\]|\\.)+)""#).captures_iter(line).last();
    let from_message = || regex!(r#"\bmsg"?[=:]"(.*?)\}?$"#).captures(line);
    let said = match (field, klog::anywhere(line)) {
        (Some(field), _) => field[1].replace("\\\"", "\""),
        (None, Some(header)) => header.message.to_owned(),
        (None, None) if let Some(rest) = from_message() => {
            rest[1].replace("\":", "=").replace(",\"", " ").replace('"', "")
        }
        (None, None) => regex!(r"^\w{3} +\d+ [\d:.]+ (INFO: )?").replace(line.trim(), "").into_owned(),
    };
    tidy(&said)
}

/// The scheduler follows each reason with the same account of why preemption would not help.
pub fn tidy(said: &str) -> String {
    let afterword = regex!(r"( no new claims to deallocate,)? preemption: \d+/\d+ nodes.*| \(\d+ times\)$");
    elide(&squeeze(&afterword.replace(said, "")), SAID_BYTES)
}

/// The end of a chain such as `doing a: calling b: cause`. Each layer that passes an error up logs it again.
pub fn root(said: &str) -> &str {
    let mut endings = said.rmatch_indices(": ").map(|(at, _)| &said[at + 2..]);
    endings.find(|ending| ending.split(' ').count() >= ROOT_WORDS).unwrap_or(said)
}

/// As many of its last clauses as fit, and at least its root.
pub fn ending(said: &str, bytes: usize) -> &str {
    let mut endings = [said].into_iter().chain(said.match_indices(": ").map(|(at, _)| &said[at + 2..]));
    endings.find(|ending| ending.len() <= bytes.max(root(said).len())).unwrap_or(said)
}

pub fn level(line: &str) -> Level {
    if let Some(header) = klog::anywhere(line) {
        return header.level;
    }
    let field =
        regex!(r#"(?:"level":"|level=|^\S+\t|^\S* ?\[)(?i-u:(warn)|(fatal|panic)|error)|^(panic|fatal error): "#);
    match field.captures(line) {
        Some(field) if field.get(1).is_some() => Level::Warning,
        Some(field) if field.get(2).or(field.get(3)).is_some() => Level::Fatal,
        Some(_) => Level::Error,
        None => Level::Info,
    }
}

/// Whether a line's sentence goes on in the next: after a colon, a bracket or a place, or with a comparison's other half.
pub fn leads_in(line: &str, next: &str) -> bool {
    let ends_in_place = || regex!(r"^\[?(?i-u:error)\b.*\.\w+:\d+:\d+$").is_match(line);
    line.ends_with([':', '[']) || ["But was: ", "Actual: "].iter().any(|half| next.starts_with(half)) || ends_in_place()
}
