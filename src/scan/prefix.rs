//! What CI runners put before each line.
//!
//! ```text
//! 2025-08-19T13:09:21.8614641Z text            GitHub Actions
//! job<TAB>step<TAB>2025-08-19T13:09:21.8Z text gh run view --log
//! 2025-08-19T13:09:21.861464123Z stdout F text CRI
//! [2025-08-19T13:09:21.861Z] text              Jenkins pipelines
//! 13:09:21 text                                Jenkins timestamper
//! I0819 13:09:21.861] text                     Prow's bootstrap
//! ```

const BOM: &[u8] = "\u{feff}".as_bytes();
/// Job and step columns take a search for tabs, so they must show within this many lines.
const LINES_TO_SHOW_COLUMNS: u32 = 200;

#[derive(Default)]
pub struct Prefixes {
    seen: u32,
    has_columns: bool,
}

/// A line without its prefix.
pub struct Stripped<'a> {
    pub text: &'a [u8],
    /// The container runtime split a long line here.
    pub continues: bool,
}

impl Prefixes {
    #[inline]
    pub fn strip<'a>(&mut self, mut line: &'a [u8]) -> Stripped<'a> {
        if self.has_columns || self.seen < LINES_TO_SHOW_COLUMNS {
            self.seen += u32::from(!self.has_columns);
            if let Some(rest) = after_columns(line) {
                self.has_columns = true;
                line = rest;
            }
        }
        let mut continues = false;
        // Runners nest: a bootstrap log may be read back through a container runtime.
        while let Some(rest) = after_prefix(line, &mut continues) {
            line = rest;
        }
        Stripped { text: line, continues }
    }
}

/// A text that is held whole, without prefixes or colour codes.
pub fn plain_text(text: &str) -> String {
    let (mut prefixes, text) = (Prefixes::default(), super::colour::clean_text(text));
    text.lines().map(|line| crate::text::lossy(prefixes.strip(line.as_bytes()).text) + "\n").collect()
}

fn after_columns(line: &[u8]) -> Option<&[u8]> {
    let rest = &line[memchr::memchr_iter(b'\t', line).nth(1)? + 1..];
    after_timestamp(rest.trim_prefix(BOM)).map(|_| rest)
}

#[inline]
fn after_prefix<'a>(line: &'a [u8], continues: &mut bool) -> Option<&'a [u8]> {
    match line {
        [0xef, 0xbb, 0xbf, rest @ ..] => Some(rest),
        [b'0'..=b'9', _, b':', ..] => after_space(after_clock(line)?),
        [b'0'..=b'9', ..] => match after_space(after_timestamp(line)?)? {
            [b's', b't', b'd', _, _, _, b' ', tag @ (b'F' | b'P'), rest @ ..] => {
                *continues = *tag == b'P';
                after_space(rest)
            }
            rest => Some(rest),
        },
        [b'[', stamp @ ..] => after_space(after_timestamp(stamp).or_else(|| after_clock(stamp))?.strip_prefix(b"]")?),
        [
            b'I' | b'W' | b'E',
            b'0' | b'1',
            _,
            _,
            _,
            b' ',
            _,
            _,
            b':',
            _,
            _,
            b':',
            _,
            _,
            b'.',
            _,
            _,
            _,
            b']',
            rest @ ..,
        ] => after_space(rest),
        _ => None,
    }
}

#[inline]
fn after_space(rest: &[u8]) -> Option<&[u8]> {
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(b" ") }
}

#[inline]
fn after_clock(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'0'..=b'2', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'6', b'0'..=b'9', rest @ ..] => {
            let fraction =
                rest.strip_prefix(b".").map_or(0, |d| 1 + d.iter().take_while(|b| b.is_ascii_digit()).count());
            Some(&rest[fraction..])
        }
        _ => None,
    }
}

#[inline]
fn after_timestamp(text: &[u8]) -> Option<&[u8]> {
    let [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _, b'T', clock @ ..] = text else { return None };
    match after_clock(clock)? {
        [b'Z', rest @ ..] | [b'+' | b'-', _, _, b':', _, _, rest @ ..] => Some(rest),
        _ => None,
    }
}
