//! A failure's body without the heading that starts its runner's parser, as people paste it into issues.
//!
//! ```text
//! Suite: [It] Carts should roll expand_less   9s       Spyglass's row
//! { failed [FAILED] message                            its body
//! In [It] at: /src/cart.go:31 @ 01/02/27 10:00:00.000
//! ```

use super::ginkgo::GINKGO;
use super::go_test::GO;
use super::likely::Tail;
use super::{Finding, Runner, names};
use crate::text::dedent;

/// A body with no mark of its own is only taken for one where it is about all of the text.
const WHOLE_PASTE_LINES: usize = 150;
/// More than anyone pastes.
const MOST_BODIES: usize = 500;
const UNNAMED: &str = "A test whose name the text does not give";

pub fn bodies(tail: &Tail) -> Vec<Finding> {
    [of_ginkgo, of_testify, unmarked]
        .into_iter()
        .map(|read| read(tail))
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

fn finding(tail: &Tail, runner: &'static Runner, name: Option<String>, start: usize, end: usize) -> Finding {
    let lines_after = tail.text[start..].lines().count().saturating_sub(1) as u32;
    let line_start = tail.text[..start].rfind('\n').map_or(0, |at| at + 1);
    let is_indented = tail.text[line_start..start].trim().is_empty();
    Finding {
        runner: name.is_some().then_some(runner),
        name: name.unwrap_or_else(|| UNNAMED.to_owned()),
        message: dedent(&tail.text[if is_indented { line_start } else { start }..end]),
        source: tail.source.clone(),
        line: tail.last_line.saturating_sub(lines_after).max(1),
        ..Finding::default()
    }
}

fn of_ginkgo(tail: &Tail) -> Vec<Finding> {
    let (mut found, mut from) = (Vec::new(), 0);
    for place in regex!(r"(?m)In \[[\w ()]+\] at: \S+:\d+.*$").find_iter(&tail.text).take(MOST_BODIES) {
        let before = &tail.text[from..place.start()];
        let verdict = regex!(r"\[(FAILED|PANICKED|TIMEDOUT|INTERRUPTED)\] ").find_iter(before).last();
        // A panic's value and stack follow its place.
        let is_panic = verdict.is_some_and(|verdict| verdict.as_str().contains("PANIC"));
        let start = from + verdict.map_or(0, |verdict| verdict.start());
        let end = if is_panic { tail.text.len() } else { place.end() };
        found.push(finding(tail, GINKGO, spec_named_in(&tail.text[from..start]), start, end));
        from = place.end();
    }
    found
}

/// In Spyglass's row, Ginkgo's own heading, or TestGrid's.
fn spec_named_in(text: &str) -> Option<String> {
    let row = text
        .lines()
        .rev()
        .find(|line| line.contains("[It] ") && !line.contains(" in [It]") && !line.contains("Enter [It]"))?;
    let title = regex!(r"^\W*?(?:\[FAIL\] |.*?[:.] ?\[It\] )?(\w.*?|\[.*?)(?:\s+expand_\w+)?(?:\s+(?:\d+[hms])+)?\s*$")
        .captures(row)?;
    Some(names::spec_name(&title[1]))
}

fn of_testify(tail: &Tail) -> Vec<Finding> {
    let bodies = regex!(r"(?m)^(?:.*\.go:\d+: *\n)?\s*Error Trace:(?s:.*?)^\s*Test:\s+(\S+).*(?:\n\s*Messages:.*)?");
    let read = |body: regex::Captures| {
        let range = body.get_match().range();
        finding(tail, GO, Some(body[1].to_owned()), range.start, range.end)
    };
    bodies.captures_iter(&tail.text).take(MOST_BODIES).map(read).collect()
}

fn unmarked(tail: &Tail) -> Vec<Finding> {
    let text = &*tail.text;
    let by_gomega =
        regex!(r"(?m)\b(Unexpected error:|Expected( error:| success, but got an error:)?)\s+<|^\W*fail \[\S+:\d+\]: ");
    let by_go = regex!(r"(?m)^\W*\w+_test\.go:\d+: |^\s*Error Trace:");
    let is_go = by_go.is_match(text) && !regex!(r"(?m)^(\s*--- PASS|PASS$|ok\s)").is_match(text);
    let is_spyglass = regex!(r"(?m)^\{ ?[Ff]ailed ").is_match(text);
    if text.lines().nth(WHOLE_PASTE_LINES).is_some() || !(by_gomega.is_match(text) || is_go || is_spyglass) {
        return Vec::new();
    }
    if is_go {
        let name =
            regex!(r"=== (?:RUN|CONT|NAME) +(Test\S+)").captures_iter(text).last().map(|name| name[1].to_owned());
        return vec![finding(tail, GO, name, 0, text.len())];
    }
    let name = spec_named_in(text);
    let start = name.as_ref().and_then(|_| regex!(r"\[It\] .*\n").find(text)).map_or(0, |row| row.end());
    vec![finding(tail, GINKGO, name, start, text.len())]
}
