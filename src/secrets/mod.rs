//! Masks credentials. Everything in a report passes through here; only the log viewer shows raw text.
//!
//! A credential is found by its own shape (`shapes`, `private_key`), or by a `label` and then judged as a `value`.

mod label;
mod private_key;
mod shapes;
mod value;

pub use private_key::KeyLines;

pub const MASK: &str = "[masked]";

/// Without credentials, and without characters that steer a terminal or the direction of text.
pub fn mask(text: &str) -> String {
    replace(text, |_| MASK.to_owned())
}

/// For a text from which lines are then picked by number.
pub fn mask_keeping_lines(text: &str) -> String {
    replace(text, |secret| secret.split('\n').map(|_| MASK).collect::<Vec<_>>().join("\n"))
}

fn replace(text: &str, stand_in: fn(&str) -> String) -> String {
    let steering = regex!(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u{202a}-\u{202e}\u{2066}-\u{2069}]");
    let text = steering.replace_all(text, "");
    let mut secrets = label::find(&text);
    secrets.extend(shapes::in_places(&text));
    // Most text has no word as long as a token, and is spared the searches for one.
    if text.as_bytes().split(|byte| !is_in_token(byte)).any(|word| word.len() >= shapes::TOKEN_BYTES)
        || text.contains("-----")
    {
        secrets.extend([private_key::find(&text), shapes::tokens(&text)].concat());
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut end = 0;
    for secret in secrets {
        if secret.start >= end {
            masked.push_str(&text[end..secret.start]);
            masked.push_str(&stand_in(&text[secret.clone()]));
        }
        end = end.max(secret.end);
    }
    masked + &text[end..]
}

fn is_in_token(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'+' | b'/' | b'-')
}
