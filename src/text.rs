//! Small helpers for text that every layer of the engine uses.

use std::hash::{DefaultHasher, Hash, Hasher};

/// A credential starts within this many bytes of its label.
const LABEL_REACH: usize = 64;

pub fn lossy(bytes: &[u8]) -> String {
    // The strict check is several times as fast.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned)
}

/// FNV-1a, for hashes that outlive the process in links and caches.
pub fn stable_hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn squeeze(text: &str) -> String {
    let is_plain = |pair: &[u8; 2]| pair[0].is_ascii_graphic() || pair[0] == b' ' && pair[1] != b' ';
    // Most texts are so already, and each passing test's name comes through here.
    if text.as_bytes().array_windows().all(is_plain) && text.trim().len() == text.len() {
        return text.to_owned();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most about `bytes` bytes, with an ellipsis where it was cut.
pub fn shorten(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}…", text[..text.floor_char_boundary(bytes)].trim_end())
}

/// At most about `bytes` bytes. A reason comes last, so it is the middle that goes.
pub fn elide(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let (head, tail) =
        (&text[..text.floor_char_boundary(bytes / 2)], &text[text.ceil_char_boundary(text.len() - bytes / 2)..]);
    let head = head.rsplit_once(' ').filter(|(_, stump)| stump.len() < bytes / 8).map_or(head, |(whole, _)| whole);
    let tail = tail.split_once(' ').filter(|(stump, _)| stump.len() < bytes / 8).map_or(tail, |(_, whole)| whole);
    format!("{head} … {tail}")
}

/// Keeps the start and the end of a long text, and says how much lay between.
pub fn cut_middle(text: String, bytes: usize) -> String {
    if text.len() <= bytes {
        return text;
    }
    let all = text.as_bytes();
    join_ends(&all[..bytes / 2], &all[all.len() - bytes / 2..], all.len() as u64)
}

/// The two ends of a text that was `length` long, around a mark of the cut.
pub fn join_ends(head: &[u8], tail: &[u8], length: u64) -> String {
    let (head, tail) = (without_cut_end(head), without_cut_start(tail));
    format!("{}\n[… {} bytes left out …]\n{}", lossy(head), length - (head.len() + tail.len()) as u64, lossy(tail))
}

/// For text that is cut before it is masked: half of a credential would not be recognised.
pub fn without_cut_end(head: &[u8]) -> &[u8] {
    let last_space = head.iter().rposition(u8::is_ascii_whitespace);
    &head[..last_space.filter(|&at| at >= head.len() / 2).unwrap_or(head.len())]
}

/// Likewise, a credential would not be without the label before it.
pub fn without_cut_start(tail: &[u8]) -> &[u8] {
    let near = &tail[..tail.len() / 2];
    let next_word = || near.iter().skip(LABEL_REACH).position(u8::is_ascii_whitespace).map(|at| at + LABEL_REACH);
    &tail[memchr::memchr(b'\n', near).or_else(next_word).map_or(0, |at| at + 1)..]
}

/// The start of a line that is yet to be masked.
pub fn line_start(line: &[u8], bytes: usize) -> &[u8] {
    if line.len() <= bytes { line } else { without_cut_end(&line[..bytes]) }
}

#[inline]
pub fn contains(text: &[u8], needle: &str) -> bool {
    memchr::memmem::find(text, needle.as_bytes()).is_some()
}

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Removes the indent that all lines share, blank lines at both ends, and Markdown fences there.
pub fn dedent(text: &str) -> String {
    let is_padding = |line: &&str| matches!(line.trim(), "" | "```");
    let mut lines: Vec<&str> = text.lines().skip_while(is_padding).collect();
    while lines.pop_if(|line| is_padding(line)).is_some() {}
    dedent_lines(&lines)
}

pub fn dedent_lines(lines: &[&str]) -> String {
    let indent = lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indent_of(line)).min().unwrap_or(0);
    lines.iter().map(|line| line.get(indent..).unwrap_or("").trim_end()).collect::<Vec<_>>().join("\n")
}

/// Go's durations: `1h2m3.5s`, `250ms`.
pub fn go_seconds(text: &str) -> Option<f64> {
    let units = regex!(r"([\d.]+)(ms|µs|ns|h|m|s)").captures_iter(text).filter_map(|part| {
        let unit = match &part[2] {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            "ms" => 0.001,
            _ => 0.0,
        };
        Some(part[1].parse::<f64>().ok()? * unit)
    });
    units.reduce(|sum, part| sum + part)
}

/// A test's name without its `[tags]`.
pub fn untagged(name: &str) -> String {
    squeeze(&regex!(r"\[[^\[\]]*\]").replace_all(name, " "))
}

/// Percent-encodes all but the unreserved characters.
pub fn encode(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    percent_encoding::utf8_percent_encode(text, RESERVED).to_string()
}

/// Percent-encodes a path, and leaves its slashes.
pub fn encode_path(path: &str) -> String {
    encode(path).replace("%2F", "/")
}

/// For JavaScript's and Go's patterns alike; `regex::escape` also escapes what those would refuse.
pub fn escape_pattern(text: &str) -> String {
    regex!(r"[\\.+*?()|\[\]{}^$]").replace_all(text, r"\$0").into_owned()
}

/// One word for a POSIX shell. Names hold no control characters by the time they are in a report.
pub fn shell_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
