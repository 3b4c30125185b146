//! The failures of testify and Gomega, and plain statements.

use super::prose::{first_error, first_sentence, tidy};
use super::{Gist, crash, particulars};
use crate::explain::gomega::{self, Assertion};
use crate::text::{dedent, shorten, squeeze};
use crate::vocabulary::SourceLine;

const VALUE_BYTES: usize = 70;

/// ```text
/// Error:      Not equal:
///             expected: 1
///             actual  : 2
/// Messages:   description
/// ```
pub fn testify(text: &str) -> Option<Gist> {
    if !text.contains("Test: ") && !text.contains("Error Trace:") {
        return None;
    }
    let start = regex!(r"(?m)^[ \t]+Error: {2,}\s").find(text)?;
    let rest = text[start.end()..].split("Error Trace:").next()?;
    let field = |name: &str| rest.lines().find_map(|line| line.trim_start().strip_prefix(name)).map(str::trim);
    let gist = match field("expected:").zip(field("actual  :")) {
        Some((expected, actual)) => comparison(actual, "to equal", expected),
        None => {
            let error: Vec<&str> = rest.lines().map(str::trim).take_while(|line| !line.starts_with("Test: ")).collect();
            Gist::of(first_sentence(&error.join("\n").replace("Received unexpected error:", "")))
        }
    };
    let place = text[..start.start()].lines().rev().find_map(|line| SourceLine::parse(line.trim().strip_suffix(':')?));
    Some(Gist { context: field("Messages:").unwrap_or_default().to_owned(), place, ..gist })
}

pub fn statement(text: &str) -> Gist {
    // What a spec says as it is stopped tells what it was waiting for.
    let last_words = regex!(r"A (?:node|spec) timeout occurred and then the following failure was recorded.*\n");
    if let Some(rest) = last_words.split(text).skip(1).last() {
        let gist = statement(&dedent(rest));
        return Gist { context: format!("timed out: {}", gist.context), ..gist };
    }
    let polled = regex!(r"passed to \w+ failed at (\S+) with").captures(text);
    let place = polled.and_then(|place| SourceLine::parse(&place[1]));
    let text = tidy(text);
    let body = regex!(r"(Timed out|Failed|Told to stop trying) after [\d.]+s\.").replace(&text, "");
    let body = if body.trim().is_empty() { text.as_str() } else { &body };
    let gist = of_gomega_error(body)
        .or_else(|| of_gomega_assertion(body))
        .or_else(|| of_hamcrest(body))
        .unwrap_or_else(|| Gist::of(crash::exception(body).unwrap_or_else(|| first_error(body))));
    let particulars = if gist.is_whole { None } else { particulars::of(&gist.cause, body) };
    Gist { place, particulars, ..gist }
}

fn of_hamcrest(body: &str) -> Option<Gist> {
    Some(Gist::whole(squeeze(regex!(r"Expected: .*\n\s+but: .*").find(body)?.as_str())))
}

fn of_gomega_error(body: &str) -> Option<Gist> {
    let (description, error) = gomega::error(body)?;
    Some(match gomega::assertion(&error) {
        Some(inner) => Gist { context: first_sentence(&error[..inner.range.start]), ..compared(&inner) },
        None => Gist { context: first_sentence(description), ..Gist::of(first_error(&error)) },
    })
}

fn of_gomega_assertion(body: &str) -> Option<Gist> {
    let assertion = gomega::assertion(body)?;
    let context = first_sentence(&body[..assertion.range.start]);
    if matches!(assertion.matcher.as_str(), "to be nil" | "to succeed")
        && let Some(error) = gomega::dumped_error(&assertion.actual)
    {
        return Some(Gist { context, ..Gist::of(first_error(&error)) });
    }
    if assertion.matcher.starts_with("to match fields") || assertion.matcher.starts_with("to match keys") {
        let fields = &body[assertion.range.start..];
        return Some(mismatched_field(fields).unwrap_or_else(|| Gist::of(squeeze(&shorten(fields, 200)))));
    }
    // "Expected Warning not to equal Warning" leaves it all to the description.
    if assertion.matcher == "not to equal" && !context.is_empty() {
        return Some(Gist::of(context));
    }
    Some(Gist { context, ..compared(&assertion) })
}

/// Gomega's `MatchFields` nests one assertion in another; the innermost names the field.
fn mismatched_field(text: &str) -> Option<Gist> {
    let field = regex!(r"(?m)^\W*(\.\S+):\n\s*Expected\s+<.*\n\s*(?:not )?to [^m]").captures(text)?;
    let inner = gomega::assertion(&text[field.get_match().start()..])?;
    let name = field[1].trim_matches(|c: char| !c.is_alphanumeric());
    Some(Gist { context: format!("field {name}"), ..compared(&inner) })
}

fn compared(assertion: &Assertion) -> Gist {
    comparison(&assertion.actual, &assertion.matcher, &assertion.expected)
}

fn comparison(actual: &str, matcher: &str, expected: &str) -> Gist {
    let actual = squeeze(actual);
    let expected = squeeze(expected);
    // Long values are shown from a little before the point where they part.
    let shared = actual.bytes().zip(expected.bytes()).take_while(|(a, b)| a == b).count();
    let brief = |value: &str| {
        if shared < VALUE_BYTES * 3 / 4 || actual == expected {
            return shorten(value, VALUE_BYTES);
        }
        shorten(&format!("…{}", &value[value.floor_char_boundary(shared - VALUE_BYTES / 3)..]), VALUE_BYTES)
    };
    let shown_actual = if actual.is_empty() { "\"\"".to_owned() } else { brief(&actual) };
    let cause = squeeze(&format!("expected {shown_actual} {matcher} {}", brief(&expected)));

    // Two status codes are no counts, and differ for different reasons.
    let is_status = |value: &str| regex!(r"^[2-5][0-3]\d$").is_match(value);
    let answer = if is_status(&actual) && is_status(&expected) { actual.as_str() } else { "" };
    let demand = squeeze(&format!("{answer} {matcher} {}", shorten(&expected, VALUE_BYTES)));
    Gist { demand: Some(demand), ..Gist::whole(cause) }
}
