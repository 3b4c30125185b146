//! Private keys in PEM form, of which a text may hold any part: a log's lines are cut and picked before masking.

use super::value::looks_random;
use crate::text::contains;
use std::ops::{Range, RangeInclusive};

/// PEM wraps at 64 characters, OpenSSH at 70 and MIME at 76. An escaped newline adds its `n`.
const LINE_LENGTHS: RangeInclusive<usize> = 64..=77;
/// Room for a log's prefix between two lines of a key.
const PREFIX_BYTES: usize = 120;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let runs = regex!(r"[A-Za-z0-9+/]{64,}=*").find_iter(text);
    let lines = runs.filter(|run| LINE_LENGTHS.contains(&run.len()) && is_base64(run.as_str()));
    let mut parts: Vec<Range<usize>> = lines.map(|line| line.range()).collect();
    // A key's last line is shorter.
    let last_lines: Vec<_> = parts.iter().filter_map(|line| body_after(text, line.end)).collect();
    parts.extend(last_lines);
    for mark in regex!(r"-----(?:BEGIN|END) [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----").find_iter(text) {
        if mark.as_str().contains("BEGIN") {
            parts.extend(from_beginning(text, mark.range()));
        } else {
            parts.extend(body_before(text, mark.start()));
        }
    }
    parts
}

/// A hexadecimal digest is as long as a key's line.
fn is_base64(run: &str) -> bool {
    run.contains(char::is_uppercase) && run.contains(char::is_lowercase) && looks_random(run)
}

fn is_body(run: &str) -> bool {
    run.ends_with('=') || run.len() >= 8 && is_base64(run)
}

/// Up to the closing mark, or as far as a body follows. An error may quote the mark alone.
fn from_beginning(text: &str, mark: Range<usize>) -> Option<Range<usize>> {
    let rest = &text[mark.end..];
    let next_mark = regex!(r"-----(?:BEGIN|END) [A-Z0-9 ]*-----").find(rest);
    if let Some(close) = next_mark.filter(|next| next.as_str().contains("END"))
        && regex!(r"[A-Za-z0-9+/]{16}").is_match(&rest[..close.start()])
    {
        return Some(mark.start..mark.end + close.end());
    }
    let bodies = std::iter::successors(body_after(text, mark.end), |body| body_after(text, body.end));
    Some(mark.start..bodies.last()?.end)
}

/// The Base64 that ends the next line.
fn body_after(text: &str, end: usize) -> Option<Range<usize>> {
    let rest = &text[end..text.floor_char_boundary(end + PREFIX_BYTES + LINE_LENGTHS.end())];
    let next_line = regex!(r#"^(?:(?:\\+[rn])+|[ \t]*\n(?:[^\n]*[ \t])?| )([A-Za-z0-9+/]+=*)(?:[\n\\"' ]|$)"#);
    let body = next_line.captures(rest)?.get(1).filter(|body| is_body(body.as_str()))?;
    Some(end + body.start()..end + body.end())
}

/// The Base64 that ends the line before.
fn body_before(text: &str, start: usize) -> Option<Range<usize>> {
    let from = text.ceil_char_boundary(start.saturating_sub(PREFIX_BYTES + LINE_LENGTHS.end()));
    let last_line = regex!(r"([A-Za-z0-9+/]+=*)(?:(?:\\+[rn])+|\n[^\n]*)$");
    let body = last_line.captures(&text[from..start])?.get(1).filter(|body| is_body(body.as_str()))?;
    Some(from + body.start()..from + body.end())
}

/// For a search that takes a log's lines one by one, and would show a key's short last line alone.
#[derive(Default)]
pub struct KeyLines {
    is_inside: bool,
}

impl KeyLines {
    /// Takes each line in turn, and says whether it is of a key's body.
    pub fn holds(&mut self, line: &[u8]) -> bool {
        let line = line.trim_ascii_end();
        if line.ends_with(b"PRIVATE KEY-----") {
            self.is_inside = !contains(line, "-----END");
            return false;
        }
        if !self.is_inside {
            return false;
        }
        let last_word = line.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
        let is_body = last_word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte));
        self.is_inside = is_body && LINE_LENGTHS.contains(&last_word.len());
        is_body
    }
}
