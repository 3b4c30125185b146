//! Terminal escape codes and no-break spaces. They are found with `memchr` rather than a byte-by-byte state machine,
//! because every byte of a gigabyte log passes through here.

use memchr::{memchr_iter, memchr2_iter};

const ESCAPE: u8 = 0x1b;

/// Browsers put these for plain spaces in text that is copied from a page, and go-cmp does so at random.
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// No code reaches past the end of its line.
#[inline]
fn code_length(bytes: &[u8]) -> usize {
    let until = |from: usize, is_end: fn(&u8) -> bool| from + bytes[from..].iter().take_while(|b| !is_end(b)).count();
    match bytes {
        // Jenkins hides its own notes in concealed text.
        [_, b'[', b'8', b'm', b'h', b'a', b':', ..] => until(7, |&b| b == ESCAPE || b == b'\n'),
        [_, b'[', ..] => {
            let end = until(2, |b| !(0x20..0x40).contains(b));
            end + usize::from(bytes.get(end).is_some_and(|b| (0x40..0x7f).contains(b)))
        }
        // A terminal's commands, and Buildkite's times.
        [_, b']' | b'_', ..] => {
            let end = until(2, |&b| matches!(b, 7 | ESCAPE | b'\n'));
            end + usize::from(bytes.get(end) == Some(&7))
        }
        [_, b'(' | b')', b'0'..=b'Z', ..] => 3,
        [_, 0x30..0x7f, ..] => 2,
        _ => 1,
    }
}

/// Whether there may be anything for `strip` to do, or any carriage return.
#[inline]
pub fn may_need_cleaning(bytes: &[u8]) -> bool {
    memchr::memchr3(ESCAPE, NO_BREAK_SPACE[0], b'\r', bytes).is_some()
}

/// The bytes without escape codes, and with plain spaces for no-break ones. `scratch` is used only if there are any.
pub fn strip<'a>(bytes: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    scratch.clear();
    let mut copied = 0;
    for at in memchr2_iter(ESCAPE, NO_BREAK_SPACE[0], bytes) {
        let is_space = bytes[at..].starts_with(NO_BREAK_SPACE);
        if at < copied || !is_space && bytes[at] != ESCAPE {
            continue;
        }
        scratch.extend_from_slice(&bytes[copied..at]);
        if is_space {
            scratch.push(b' ');
        }
        copied = at + if is_space { NO_BREAK_SPACE.len() } else { code_length(&bytes[at..]) };
    }
    if copied == 0 {
        return bytes;
    }
    scratch.extend_from_slice(&bytes[copied..]);
    scratch
}

pub fn with_plain_spaces(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(bytes.len());
    let mut copied = 0;
    for at in memchr::memmem::find_iter(bytes, NO_BREAK_SPACE) {
        plain.extend_from_slice(&bytes[copied..at]);
        plain.push(b' ');
        copied = at + NO_BREAK_SPACE.len();
    }
    plain.extend_from_slice(&bytes[copied..]);
    plain
}

/// What XML writers and clipboards put in place of the escape byte.
const STAND_INS: [&[u8]; 4] = ["\u{fffd}".as_bytes(), "\u{241b}".as_bytes(), b"^[", b"#x1B"];

/// The length of a colour code that has lost its escape byte, such as `[1;32m`.
fn bare_length(bytes: &[u8]) -> Option<usize> {
    let parameters = bytes.strip_prefix(b"[")?.iter().take_while(|b| b.is_ascii_digit() || **b == b';').count();
    // `[5m]` is a range in a Prometheus query, and `[10m0s]` a duration.
    let is_duration = matches!(bytes[parameters + 1..], [_, b']', ..] | [_, b'0'..=b'9', b's', b']', ..]);
    (parameters > 0 && bytes.get(parameters + 1) == Some(&b'm') && !is_duration).then_some(parameters + 2)
}

/// Whether a line starts or ends with a bare colour code. Lines that only have one inside are left alone.
#[inline]
pub fn has_bare_codes(line: &[u8]) -> bool {
    match line.trim_ascii_start() {
        [.., b'[', b'0', b'm'] => true,
        start @ [b'[', b'0'..=b'9', ..] => bare_length(start).is_some(),
        start @ [0xef | 0xe2 | b'^' | b'#', ..] => {
            STAND_INS.iter().any(|mark| start.strip_prefix(*mark).and_then(bare_length).is_some())
        }
        _ => false,
    }
}

pub fn strip_bare(line: &[u8]) -> Vec<u8> {
    let (mut clean, mut copied) = (Vec::new(), 0);
    for at in memchr_iter(b'[', line) {
        if let Some(length) = bare_length(&line[at..]) {
            let text = &line[copied..at];
            clean.extend_from_slice(STAND_INS.iter().find_map(|mark| text.strip_suffix(*mark)).unwrap_or(text));
            copied = at + length;
        }
    }
    clean.extend_from_slice(&line[copied..]);
    clean
}

/// Each line as a terminal would leave it: no codes, and nothing that a carriage return wrote over.
pub fn clean_lines(text: &[u8], mut each: impl FnMut(&[u8])) {
    let mut scratch = Vec::new();
    let (text, mut start) = (strip(text, &mut scratch), 0);
    for end in memchr_iter(b'\n', text).chain([text.len()]) {
        match last_written(&text[std::mem::replace(&mut start, end + 1)..end]) {
            line if has_bare_codes(line) => each(&strip_bare(line)),
            line => each(line),
        }
    }
}

pub fn clean_text(text: &str) -> String {
    let mut clean = Vec::with_capacity(text.len() + 1);
    clean_lines(text.as_bytes(), |line| {
        clean.extend_from_slice(line);
        clean.push(b'\n');
    });
    clean.pop();
    crate::text::lossy(&clean)
}

/// The last state of a line that was redrawn with carriage returns.
#[inline]
pub fn last_written(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r'] = line {
        line = rest;
    }
    memchr::memrchr(b'\r', line).map_or(line, |at| &line[at + 1..])
}

/// Runs a blob through `each` in blocks of whole lines without codes, with the number of lines before each.
pub async fn plain_blocks(
    blob: &super::Blob,
    mut each: impl FnMut(u32, &[u8]) -> std::ops::ControlFlow<()>,
) -> std::io::Result<()> {
    let (mut before, mut scratch) = (0u32, Vec::new());
    let block = |_, block: &[u8]| {
        let flow = each(before, strip(block, &mut scratch));
        before = before.saturating_add(super::count_lines(block));
        flow
    };
    super::Splitter::default().run(blob, block).await
}
