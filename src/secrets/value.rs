//! Judges what follows a label: a credential, or a name, a placeholder or the rest of a sentence.

use super::MASK;
use crate::vocabulary::trouble::sounds_bad;
use crate::vocabulary::words::is_generic;
use std::ops::Range;

/// No word is longer, and no generated part of a name.
const WORD_LETTERS: usize = 22;
const GENERATED_PART_BYTES: usize = 10;
/// Words have at least this share of their characters in runs of three small letters. Base64 has about 15.
const WORDY_PERCENT: usize = 45;

/// How much a label says.
#[derive(Clone, Copy, PartialEq)]
pub enum Suspicion {
    /// `key=`, or a label in a sentence: only a long random value is a credential.
    Slight,
    /// `token=`, `secret:`: so is any value that does not read as a name.
    Weak,
    /// `password=`, `API_TOKEN=`: so is any value at all.
    Strong,
}

pub struct Setting<'a> {
    pub suspicion: Suspicion,
    /// The text between the label and the value.
    pub link: &'a str,
    /// A word stands before the label.
    pub is_in_sentence: bool,
}

pub fn secret_at(text: &str, start: usize, setting: &Setting) -> Option<Range<usize>> {
    let rest = &text[start..];
    if is_masked_at(text, start) {
        return None;
    }
    if let Some(bytes) = regex!(r"^(?:0x[0-9a-f]{1,2}|\d{1,3})(?:,? (?:0x[0-9a-f]{1,2}|\d{1,3})\b){3,}").find(rest)
        && setting.suspicion != Suspicion::Slight
    {
        return Some(start..start + bytes.end());
    }
    let quote = setting.link.trim_end_matches(|c: char| c.is_alphabetic() || c == ' ');
    let value = extent(rest, quote);
    let is_quoted = quote.ends_with(['"', '\'', '`']);
    let is_secret = match setting.suspicion {
        _ if is_placeholder(value) => false,
        Suspicion::Slight => is_long_and_mixed(value) && looks_random(value),
        _ if !is_quoted && goes_on_with_sentence(value, &rest[value.len()..], setting) => false,
        Suspicion::Weak => !reads_as_name(value),
        // A struct's own fields have their own labels.
        Suspicion::Strong if !is_quoted && regex!(r"^(?:[\w.]*\{|map\[)").is_match(value) => looks_random(value),
        Suspicion::Strong => true,
    };
    is_secret.then_some(start..start + value.len())
}

/// All of a header's `name=value` pairs.
pub fn cookies(text: &str, start: usize) -> Option<Range<usize>> {
    let pairs = regex!(r#"^[\w.-]+=[^\s;"'\\\]]+(?:; ?[\w.-]+=[^\s;"'\\\]]*)*"#).find(&text[start..])?;
    Some(start..start + pairs.end())
}

/// The way to a value may lead past an opening bracket.
fn is_masked_at(text: &str, start: usize) -> bool {
    [start - 1, start].iter().any(|&at| text.as_bytes()[at..].starts_with(MASK.as_bytes()))
}

/// `opening` ends with the value's quote, if it has one.
fn extent<'a>(rest: &'a str, opening: &str) -> &'a str {
    let pattern = match opening.as_bytes() {
        [.., b'\\', b'"'] => regex!(r#"^(?:[^"\\\n]|\\+[^"\\\n])*"#),
        [.., b'"'] => regex!(r#"^(?:[^"\\\n]|\\.)*"#),
        [.., b'\''] => regex!(r"^[^'\n]*"),
        [.., b'`'] => regex!(r"^[^`\n]*"),
        _ => return unquoted(rest),
    };
    pattern.find(rest).map_or("", |found| found.as_str())
}

/// A password may hold any punctuation, so only white space or the next field ends it.
fn unquoted(rest: &str) -> &str {
    let end = regex!(r#"\s|\\+[n"]|</|["'](?:\W|$)|[,;&][A-Za-z_][\w.-]*[=:]|%26"#).find(rest);
    rest[..end.map_or(rest.len(), |end| end.start())].trim_end_matches([',', ';', ')', ']', '}'])
}

/// Nothing, a constant, a variable, or what another masker left.
pub fn is_placeholder(value: &str) -> bool {
    let stand_ins = regex!(concat!(
        r"^(?:|(?i-u:nil|null|none|true|false|redacted|hidden|masked)|\[masked\]|[*xX.]{3,}|%[sqv]|<[\w +-]+>?|--[a-z-]+|",
        r"\$(?:[A-Z_]+\d?|[a-z_]+|[{(].*)|\{\{.*|\(nil|\(\*[\w.]+\)\(.*)$"
    ));
    stand_ins.is_match(value)
}

/// As in `failed to fetch token: i/o timeout`, or `the --token flag is unset`.
fn goes_on_with_sentence(value: &str, after: &str, setting: &Setting) -> bool {
    let has_more_words = regex!(r#"^ \\*["(]?[A-Za-z]"#).is_match(after);
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    let is_plain_word = value.bytes().all(|byte| byte.is_ascii_alphabetic()) && !looks_random(value);
    // A sentence may quote a name, as in `failed for volume "signing-key" : secret "signing-key" not found`.
    let link =
        if setting.is_in_sentence { setting.link.trim_start_matches(['\\', '"', '\'', ' ']) } else { setting.link };
    if !link.starts_with(": ") {
        return setting.link == " " && setting.is_in_sentence && is_plain_word && is_lowercase_word(after);
    }
    let is_next_cause = value.ends_with(':') && !is_long_and_mixed(value);
    let is_complaint = is_plain_word && (sounds_bad(value) || is_generic(&value.to_lowercase()));
    is_next_cause || is_complaint || setting.is_in_sentence && has_more_words && (is_number || reads_as_name(value))
}

fn is_lowercase_word(after: &str) -> bool {
    let next = after.split([' ', '\n']).nth(1).unwrap_or_default();
    is_generic(next) || sounds_bad(next) || matches!(next, "must" | "flag" | "option")
}

fn is_long_and_mixed(value: &str) -> bool {
    value.len() >= 16 && is_mixed(value)
}

fn is_mixed(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && has(u8::is_ascii_digit)
}

/// `kube-system/cloud-creds`, `IDENT` and `3` do; `hunter2` and `p@ssword` do not.
fn reads_as_name(value: &str) -> bool {
    let is_like_password =
        regex!(r"^[A-Za-z0-9]*(?:[A-Za-z]\d|\d[A-Za-z])[A-Za-z0-9]*$|\w[@!#$%^&*+]\w").is_match(value);
    let is_jumbled = |part: &str| is_mixed(part) && !is_wordy(part);
    !is_like_password && !looks_random(value) && !value.split(['-', '_', '.', '/']).any(is_jumbled)
}

/// Whether a text was generated, rather than put together from words, numbers and short suffixes.
pub fn looks_random(value: &str) -> bool {
    let parts = || value.split(|c: char| !c.is_ascii_alphanumeric());
    let is_uuid = value.len() == 36 && parts().all(|part| part.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let is_generated = |part: &str| part.len() > GENERATED_PART_BYTES && !is_wordy(part);
    let has_no_word =
        || value.len() > 2 * GENERATED_PART_BYTES && !parts().any(|part| part.len() > 3 && is_wordy(part));
    is_uuid || parts().any(is_generated) || has_no_word()
}

fn is_wordy(part: &str) -> bool {
    let is_word = |word: &&str| word.len() <= WORD_LETTERS && word.contains(|c| "aeiouyAEIOUY".contains(c));
    if part.bytes().all(|byte| byte.is_ascii_uppercase()) {
        return is_word(&part);
    }
    let is_hexadecimal = part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let spelled = words(part).filter(is_word).filter(|word| word.bytes().filter(u8::is_ascii_lowercase).count() >= 3);
    !is_hexadecimal && spelled.map(str::len).sum::<usize>() * 100 > part.len() * WORDY_PERCENT
}

/// `HTTPServer_2` gives `HTTP`, `Server` and `2`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let bytes = name.as_bytes();
    let starts_word = move |at: usize| {
        let (before, own) = (bytes[at - 1], bytes[at]);
        let ends_acronym = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        !own.is_ascii_alphanumeric()
            || before.is_ascii_digit() != own.is_ascii_digit()
            || own.is_ascii_uppercase() && (before.is_ascii_lowercase() || ends_acronym)
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = (end..bytes.len()).find(|&at| bytes[at].is_ascii_alphanumeric())?;
        end = (start + 1..bytes.len()).find(|&at| starts_word(at)).unwrap_or(bytes.len());
        Some(&name[start..end])
    })
}
