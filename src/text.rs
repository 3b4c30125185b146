//! Small helpers for text that every layer of the engine uses.

use regex::Regex;
use std::hash::{DefaultHasher, Hash, Hasher};

/// A regular expression that is compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::text::ascii_regex($pattern));
        &*COMPILED
    }};
}

/// The tools that we read write ASCII markers, so the page is spared the download of Unicode's classes.
pub fn ascii_regex(pattern: &str) -> Regex {
    let classes = [
        (r"\w", "[[:word:]]"),
        (r"\d", "[0-9]"),
        (r"\s", "[[:space:]]"),
        (r"\S", "(?u-i:[[:^space:]])"),
        (r"\W", "(?u-i:[[:^word:]])"),
        (r"\b", r"(?-u:\b)"),
    ];
    let pattern = classes.iter().fold(pattern.to_owned(), |pattern, (class, ascii)| pattern.replace(class, ascii));
    Regex::new(&pattern).expect("patterns in the source are valid")
}

pub fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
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
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most about `bytes` bytes, with an ellipsis where it was cut.
pub fn shorten(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}…", text[..text.floor_char_boundary(bytes)].trim_end())
}

/// Keeps the start and the end of a long text, and says how much lay between.
pub fn cut_middle(text: String, bytes: usize) -> String {
    if text.len() <= bytes {
        return text;
    }
    let head = text.floor_char_boundary(bytes / 2);
    let tail = text.ceil_char_boundary(text.len() - bytes / 2);
    format!("{}\n[… {} bytes left out …]\n{}", &text[..head], tail - head, &text[tail..])
}

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Removes the indent that all lines share, blank lines at both ends, and Markdown fences there.
pub fn dedent(text: &str) -> String {
    let is_padding = |line: &&str| matches!(line.trim(), "" | "```");
    let mut lines: Vec<&str> = text.lines().skip_while(is_padding).collect();
    while lines.pop_if(|line| is_padding(line)).is_some() {}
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

/// Whether a line reads like an error. It is a hint for ranking, never a verdict.
pub fn sounds_bad(line: &str) -> bool {
    regex!(concat!(
        r"(?i-u)\b(err|errors?|fail(s|ed|ure|ing)?|fatal|panic|unable|cannot|can't|couldn't|could not|not found|",
        r"timed out|timeout|refused|denied|forbidden|invalid|unexpected(ly)?|expected|want(ed)?|got|exceeded|",
        r"mismatch|missing|undefined|no such|did not|didn't|should)\b|(?-i:[a-z](Error|Exception)\b)"
    ))
    .is_match(line)
}

#[cfg(test)]
mod tests {
    /// A pattern is compiled only when a log first needs it, so a bad one could otherwise hide for long.
    #[test]
    fn every_pattern_in_the_source_compiles() {
        let literal = r##"r#"(?s:(.*?))"#|r?"([^"]*)""##;
        let call = regex::Regex::new(&format!(r"regex!\(\s*(?:concat!\()?((?:\s*(?:{literal}),?)+)")).unwrap();
        let literal = regex::Regex::new(literal).unwrap();
        let mut count = 0;
        for file in walkdir::WalkDir::new("src").into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            for found in call.captures_iter(&std::fs::read_to_string(file.path()).unwrap()) {
                let parts = literal.captures_iter(&found[1]).map(|part| part.get(1).or(part.get(2)).unwrap().as_str());
                let pattern: String = parts.collect();
                // Test builds have Unicode's tables, through proptest; release builds do not.
                assert!(
                    ["(?i)", "(?i:", r"\p", r"\D", r"\B"].iter().all(|unicode| !pattern.contains(unicode)),
                    "{pattern}"
                );
                super::ascii_regex(&pattern);
                count += 1;
            }
        }
        assert!(count > 100, "only {count} patterns were found");
    }
}
