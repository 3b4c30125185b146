//! The shapes of Gomega's messages.
//!
//! ```text
//! description                     description
//! Expected                        Unexpected error:
//!     <int>: 3                        <*errors.errorString | 0xc000>:
//! to equal                            the error's text
//!     <int>: 4                        { ...a dump of it... }
//!                                 occurred
//! ```

use crate::text::{dedent, indent_of};
use std::ops::Range;

pub struct Assertion {
    pub range: Range<usize>,
    pub actual: String,
    pub matcher: String,
    pub expected: String,
}

/// The value without the `<type>: ` before it.
fn value(text: &str) -> String {
    let text = dedent(text);
    regex!(r"^\s*(<[^\n]*?>)?: ?\n?").replace(&text, "").into_owned()
}

pub fn assertion(text: &str) -> Option<Assertion> {
    let start = regex!(r"\bExpected\s+(<|: )").find(text)?.start();
    let rest = &text[start + "Expected".len()..];
    let on_its_line = regex!(r"(?m)^[ \t]{0,12}((?:not )?to [^\n]*?)[ \t]*(?:$|<\w)");
    let inline = regex!(r" ((?:not )?to (?:be|equal|contain|have|match|consist)\b[^:<\n]*(?:< |<= )?)");
    // A line of the actual value may start with "to" as well, but is indented further.
    let own_indent = indent_of(text[..start].rsplit('\n').next()?);
    let aligned = on_its_line.captures_iter(rest).take(100).find(|line| indent_of(&line[0]) <= own_indent);
    let matcher = aligned.or_else(|| on_its_line.captures(rest)).or_else(|| inline.captures(rest))?.get(1)?;
    let after = &rest[matcher.end()..];
    // The expected value is the rest of the line, and the lines that are indented under the matcher.
    let indent = indent_of(rest[..matcher.start()].rsplit('\n').next()?);
    let mut lines = after.split_inclusive('\n');
    let first = lines.next().map_or(0, str::len);
    let length = first + lines.take_while(|line| indent_of(line) > indent).map(str::len).sum::<usize>();
    Some(Assertion {
        range: start..text.len() - after.len() + length,
        actual: value(&rest[..matcher.start()]),
        matcher: matcher.as_str().trim().to_owned(),
        expected: value(&after[..length]),
    })
}

/// Splits at the phrase that introduces an error: the description, and the error's text without its dump.
pub fn error(text: &str) -> Option<(&str, String)> {
    let phrase = regex!(concat!(
        r"(?:Unexpected error|Expected error|Expected success, but got an error|",
        r"The function passed to \w+ returned the following error):\s*<[^\n]*?>: ?"
    ))
    .find(text)?;
    let rest = &text[phrase.end()..];
    let (mut prose, mut dump_indent) = (String::new(), None);
    for (at, line) in rest.lines().enumerate() {
        let text = line.trim();
        match dump_indent {
            _ if matches!(text, "occurred" | "not to have occurred") || text.starts_with("At one point, however") => {
                break;
            }
            Some(indent) if indent_of(line) <= indent && text.starts_with(['}', ']']) && text.len() <= 2 => {
                dump_indent = None
            }
            Some(_) => {}
            // An old dump opens on the line of the type, and closes one indent in.
            None if at == 0 && matches!(text, "{" | "[") => {
                dump_indent = rest.lines().nth(1).map(|next| indent_of(next).saturating_sub(1))
            }
            None if matches!(text, "{" | "[") => dump_indent = Some(indent_of(line)),
            None if text.starts_with('{') && text.ends_with('}') => {}
            None => prose.extend([line, "\n"]),
        }
    }
    if prose.trim().is_empty() {
        // The text was cut before the error's own words, but its dump has them.
        prose = dumped_error(rest).unwrap_or_default();
    }
    Some((&text[..phrase.start()], dedent(&prose)))
}

/// The text of an error, from a dump of it.
pub fn dumped_error(dump: &str) -> Option<String> {
    let field = regex!(r#"\b(?:s|msg|Message): "((?:[^"\\]|\\.)*)"#).captures(dump)?;
    Some(field[1].replace("\\n", "\n").replace("\\\"", "\""))
}
