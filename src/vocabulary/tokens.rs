//! Tells the words of a text from its names, addresses, times and counts.

/// A run of letters and digits, with the `-`, `.` and `_` that join the parts of a name.
fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | 0x80..);
    text.split(move |byte| !is_part(byte)).filter(|token| !token.is_empty())
}

/// Whether a token changes from run to run.
fn varies(token: &[u8]) -> bool {
    if token.iter().any(u8::is_ascii_digit) {
        let is_api_group = !token.contains(&b'-') && token.windows(3).any(|part| part == b"k8s");
        return !is_api_group && !matches!(token, b"x509" | b"ipv4" | b"ipv6" | b"http2");
    }
    match token {
        // Kubernetes' generated suffixes have no vowels, and some have no digits either.
        [.., b'-', _, _, _, _, _] => !token[token.len() - 5..].iter().any(|byte| b"aeiou-".contains(byte)),
        [b'A'..=b'Z', _, _] => DATE_NAMES.chunks(3).any(|name| name == token),
        _ => false,
    }
}

const DATE_NAMES: &[u8] = b"JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun";

fn is_error_status(token: &[u8]) -> bool {
    matches!(token, [b'4' | b'5', b'0'..=b'3', b'0'..=b'9'])
}

/// The same for two log lines that differ only in names, times and numbers, and 0 for one with no words.
pub fn shape(line: &[u8]) -> u64 {
    let bytes = tokens(line).filter(|token| !varies(token)).flat_map(|token| token.iter().chain(b" "));
    bytes.fold(0, |hash: u64, &byte| (hash.rotate_left(5) ^ u64::from(byte)).wrapping_mul(0x517c_c1b7_2722_0a95))
}

/// In lower case, with names taken apart: Go's subtests write `_` for a space.
pub fn all_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The words of an error, without the names and numbers that change from run to run.
pub fn stable_words(text: &str) -> impl Iterator<Item = String> {
    stable_tokens(text).flat_map(all_words)
}

pub fn stable_tokens(text: &str) -> impl Iterator<Item = &str> {
    let stable = tokens(text.as_bytes()).filter(|token| !varies(token) || is_error_status(token));
    stable.filter_map(|token| str::from_utf8(token).ok())
}

/// A word of a sentence as it was written, and as it is compared. It has no key if it varies.
pub struct Word<'a> {
    pub text: &'a str,
    pub key: Option<String>,
}

/// Reads one sentence. Its quotes and brackets tell more names than the tokens alone do.
pub fn sentence_words(sentence: &str) -> Vec<Word<'_>> {
    let texts: Vec<&str> = sentence.split_whitespace().collect();
    let mut words: Vec<Word> = Vec::new();
    let mut open_brackets = 0usize;
    for (at, &text) in texts.iter().enumerate() {
        // Parentheses and lists hold the particulars of one case.
        open_brackets += usize::from(text.starts_with(['(', '[']) || text.starts_with("map["));
        let is_particular = open_brackets > 0 || is_quoted(text);
        open_brackets = open_brackets.saturating_sub(usize::from(text.contains([')', ']'])));

        let bare = without_field_name(text.trim_matches(|c: char| !c.is_alphanumeric()));
        let previous = words.last().and_then(|word| word.key.as_deref());
        let is_status = is_error_status(bare.as_bytes()) && !texts.get(at + 1).is_some_and(|next| is_plural(next));
        let is_exit_code =
            matches!(previous, Some("code" | "status")) && bare.len() <= 3 && bare.parse::<u32>().is_ok();
        let is_kept = is_status || is_exit_code || !is_particular && is_plain_word(bare);
        words.push(Word { text, key: is_kept.then(|| bare.to_lowercase()) });
    }
    words
}

/// The keys of a sentence's words.
pub fn sentence_key(sentence: &str) -> Vec<String> {
    sentence_words(sentence).into_iter().filter_map(|word| word.key).collect()
}

fn is_plain_word(word: &str) -> bool {
    let is_name = word.contains(['/', '-', '=', '@']) && word != "i/o";
    !word.is_empty() && !is_name && !varies(word.as_bytes())
}

fn is_quoted(text: &str) -> bool {
    let quotes = ['"', '\'', '`'];
    let text = text.trim_start_matches('\\').trim_end_matches([':', ',', '.', ';', ')']);
    text.starts_with(quotes) && text.ends_with(quotes)
}

/// A number before a plural is a count.
fn is_plural(word: &str) -> bool {
    word.ends_with('s') && word.starts_with(char::is_lowercase) && !matches!(word, "was" | "is" | "status")
}

/// The value of a field such as `reason=Evicted` is a word of the sentence.
fn without_field_name(word: &str) -> &str {
    match word.split_once('=') {
        Some((name, value)) if regex!(r"(?i-u)^(reason|phase|state|status|(status|exit)?code)$").is_match(name) => {
            value.trim_start_matches(['"', '\\'])
        }
        _ => word,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_have_one_shape_unless_their_words_differ() {
        let same = |a: &str, b: &str| shape(a.as_bytes()) == shape(b.as_bytes());
        assert!(same("Jan 2 10:00:01 pod web-x2k9p took 3s", "Feb 9 11:30:00 pod web-zzbtq took 14s"));
        assert!(!same("pod web-x2k9p started", "pod web-x2k9p stopped"));
        assert!(!same("node kind-agent is ready", "node kind-other is ready"));
    }

    #[test]
    fn an_errors_words_keep_its_status_and_lose_its_names() {
        let words: Vec<String> = stable_words("Pod web-x2k9p: x509 gave 503 after 20 tries").collect();
        assert_eq!(words, ["pod", "x509", "gave", "503", "after", "tries"]);
    }
}
