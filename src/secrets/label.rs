//! Finds the names under which credentials stand, and from each the way to its value.
//!
//! ```text
//! DB_PASS=…    Password: (string) (len=9) "…"    map[X-Auth-Token:[…]]    ["--token", "…"]
//! ```

use super::value::{self, Suspicion};
use std::ops::Range;

const LABEL_BYTES: usize = 80;

/// Words that may follow the telling one, as in `tokenValue`.
const SUFFIXES: &str = "value values data base b string str text plain raw bytes hash";
/// With one of these before it, a key or a secret is a credential, and not the name of a map's entry or an object.
const QUALIFIERS: &str = "api access secret private client account encryption storage signing master license certificate \
                          tls ssh auth app jwt oauth session shared hmac cookie";

pub fn find(text: &str) -> Vec<Range<usize>> {
    let stems = regex!(r"(?i-u:pass|pwd|secret|token|key|auth|cred|cookie|signature|dockerc|[?&]sig=|_pat\b)");
    let mut secrets = Vec::new();
    let mut from = 0;
    while let Some(stem) = stems.find_at(text, from) {
        let label = name_around(text, stem.start() + 1);
        from = label.end.max(stem.start() + 1);
        if let Some(secret) = secret_after(text, label) {
            from = secret.end;
            secrets.push(secret);
        }
    }
    secrets
}

fn name_around(text: &str, at: usize) -> Range<usize> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let (before, after) = text.as_bytes().split_at(at);
    let start = at - before.iter().rev().take(LABEL_BYTES).take_while(is_in_name).count();
    start..at + after.iter().take(LABEL_BYTES).take_while(is_in_name).count()
}

fn secret_after(text: &str, label: Range<usize>) -> Option<Range<usize>> {
    let (name, rest) = (&text[label.clone()], &text[label.end..]);
    if !rest.starts_with(['"', '\'', '\\', ']', '>', '=', ':', '%', ',', ' ', '\t', '\n']) {
        return None;
    }
    let words = words(name);
    let suspicion = suspicion(name, &words)?;
    let is_option = name.starts_with('-');
    let is_element = text[..label.start].ends_with('<');
    let (link, suspicion) = match link(rest, is_option, is_element)? {
        // No error is worded as a URL's query.
        (link, true) if suspicion == Suspicion::Weak && text[..label.start].ends_with(['?', '&']) => {
            (link, Suspicion::Strong)
        }
        (link, true) => (link, suspicion),
        (link, false) => (link, Suspicion::Slight),
    };
    let start = label.end + link.len();
    if words.last().is_some_and(|word| word == "cookie") {
        return value::cookies(text, start);
    }
    let before = text[..label.start].trim_end_matches(['"', '\'', '\\']);
    let is_in_sentence = before.strip_suffix(' ').is_some_and(|before| before.ends_with(char::is_lowercase));
    value::secret_at(text, start, &value::Setting { suspicion, link, is_in_sentence })
}

/// `X-Api-Key`, `apiKey` and `API_KEY_2` give the same last words.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = value::words(name).map(str::to_ascii_lowercase).collect();
    while words.pop_if(|word| word.starts_with(|c: char| c.is_ascii_digit()) || is_among(word, SUFFIXES)).is_some() {}
    words
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn suspicion(name: &str, words: &[String]) -> Option<Suspicion> {
    let (last, earlier) = words.split_last()?;
    // `TestToken` names a test, and what follows is its output.
    if name.starts_with("Test") {
        return Some(Suspicion::Slight);
    }
    let is_variable = !earlier.is_empty() && !name.contains(char::is_lowercase);
    let is_qualified = is_variable || earlier.last().is_some_and(|word| is_among(word, QUALIFIERS));
    let is_bare = earlier.is_empty() && !name.starts_with('-');
    let strong_if = |is_strong: bool| Some(if is_strong { Suspicion::Strong } else { Suspicion::Weak });
    match last.strip_suffix('s').filter(|_| last != "pass").unwrap_or(last) {
        // A test's verdict, and the shell's folder.
        "pass" if is_bare && name != "pass" => Some(Suspicion::Slight),
        "pwd" if name == "PWD" => None,
        "pass" | "pwd" | "passwd" | "passphrase" | "apikey" | "dockerconfigjson" | "dockercfg" => strong_if(true),
        word if word.ends_with("password") => strong_if(true),
        "authorization" | "cookie" | "sig" => strong_if(true),
        word if word.ends_with("token") => strong_if(!is_bare && !last.ends_with('s')),
        "cred" | "credential" => strong_if(name.starts_with('-')),
        "secret" => strong_if(is_qualified),
        "auth" | "signature" => strong_if(false),
        "pat" if !is_bare => strong_if(is_variable),
        "key" if is_qualified => strong_if(earlier.iter().any(|word| is_among(word, QUALIFIERS))),
        "key" => Some(Suspicion::Slight),
        _ => None,
    }
}

/// What stands between a label and its value, and whether that assigns it.
fn link(rest: &str, is_option: bool, is_element: bool) -> Option<(&str, bool)> {
    let assignment = regex!(concat!(
        r#"^\\*["']?\]?"#,
        // A container's variable has its name in one field, and its value in the next.
        r#"(?:[,\s]+\\*"?[Vv]alue\\*"?)? *(?:=>|:=|=|:|%3[Dd])"#
    ));
    let (separator, assigns) = match assignment.find(rest) {
        Some(found) => (found.end(), true),
        None if is_element && rest.starts_with('>') => (1, true),
        None if is_option => (regex!(r#"^(?:\\*["'],? *| +)"#).find(rest)?.end(), true),
        None => (regex!(r"^(?: (?:is|was))?[ \t]+").find(rest)?.end(), false),
    };
    // `name=` may be empty, and followed by the next field.
    let is_empty = rest[..separator].ends_with('=') && !rest.starts_with(' ') && rest[separator..].starts_with(' ');
    let wrappers = regex!(concat!(
        r"^(?:[ \t&\[]|",
        // go-spew's and Gomega's types, Go's literals, and YAML's blocks.
        r"\((?:\*?(?:\[\])?(?:string|uint8)|len=\d+(?: cap=\d+)?)\)|<\*?(?:\[\])?(?:string|uint8)[^>\n]*>:?|",
        r"(?:\[\])?(?:string|byte|uint8)[({]|[|>][+-]?\n)*",
        r#"(?:b?\\*["'`])?(?:(?:[Bb]asic|[Bb]earer|[Tt]oken|ApiKey|Negotiate) )?"#
    ));
    (!is_empty)
        .then(|| (&rest[..separator + wrappers.find(&rest[separator..]).map_or(0, |found| found.end())], assigns))
}
