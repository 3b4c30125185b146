//! Cuts a message into text, trees, diffs and stacks. What does not parse stays text.

use super::{dump, gomega, stack};
use crate::model::card::{Block, DiffLine, Node, Side};
use crate::text::dedent;
use similar::{Algorithm, ChangeTag};

/// A shorter dump reads well as it is.
const SHORTEST_DUMP: usize = 70;
const MOST_ATTEMPTS: usize = 40;
/// Lines or words. Diffing takes time in proportion to their square.
const MOST_DIFFED: usize = 1000;

pub fn of(message: &str) -> Vec<Block> {
    // The card shows the place by itself.
    let message =
        regex!(r"(?m)^(\[FAILED\] |fail \[\S+\]: )|^(In \[[\w ()]+\] at: |::error file=|Ginkgo exit error \d).*\n?")
            .replace_all(message, "");
    // Gomega's frame around an error says nothing that the card does not.
    let message = regex!(r"(?m)^(Unexpected error|Expected error):\n(\s+<[^\n]*>:\n)?|^(not to have )?occurred$")
        .replace_all(&message, "");
    let mut blocks = Vec::new();
    match comparison(&message) {
        Some((range, diff)) => {
            stacks(&message[..range.start], &mut blocks);
            blocks.push(Block::Diff(diff));
            stacks(&message[range.end..], &mut blocks);
        }
        None => stacks(&message, &mut blocks),
    }
    blocks
}

/// For a line of a log, which is no failure's message.
pub fn trees_in(line: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    trees(line, &mut blocks);
    blocks
}

pub fn conditions(blocks: &[Block]) -> Vec<String> {
    let mut found = Vec::new();
    for block in blocks {
        if let Block::Tree(node) = block {
            dump::conditions(node, &mut found);
        }
    }
    found.truncate(8);
    found
}

fn comparison(message: &str) -> Option<(std::ops::Range<usize>, Vec<DiffLine>)> {
    let printed = regex!(
        r"(?m)(?:^[ \t]*expected: .*\n.*\n\s*Diff:\n.*\n.*\n|\(-\w+,? \+\w+\):?\n)((?:[ \t]*[-+@ \t].*(?:\n|\z))+)"
    );
    if let Some(found) = printed.captures(message) {
        let body = found.get(1)?.as_str();
        let body = &body[..regex!(r"(?m)^\s*Test: ").find(body).map_or(body.len(), |end| end.start())];
        let is_reversed = regex!(r"^\(-(got|actual)").is_match(&found[0]);
        let line = |text: &str| {
            let side = match (text.chars().next(), is_reversed) {
                (Some('-'), false) | (Some('+'), true) => Side::Expected,
                (Some('+' | '-'), _) => Side::Actual,
                _ => Side::Both,
            };
            DiffLine { side, parts: vec![(text.chars().skip(1).collect(), false)] }
        };
        let lines = dedent(body).lines().filter(|text| !text.starts_with("@@")).map(line).collect();
        return Some((found.get_match().start()..found.get(1)?.start() + body.len(), lines));
    }
    if let Some(found) = regex!(r"(?m)^[ \t]*expected: (.*)\n[ \t]*actual  : (.*)$").captures(message) {
        return Some((found.get_match().range(), diff(&found[1], &found[2])?));
    }
    let assertion = gomega::assertion(message)
        .filter(|found| matches!(found.matcher.as_str(), "to equal" | "to be equivalent to" | "to be =="))?;
    Some((assertion.range, diff(&assertion.expected, &assertion.actual)?))
}

fn diff(expected: &str, actual: &str) -> Option<Vec<DiffLine>> {
    let by_lines = expected.contains('\n') || actual.contains('\n');
    let [wanted, got] = [expected, actual].map(|text| match by_lines {
        true => text.lines().collect::<Vec<_>>(),
        false => text.split_inclusive(' ').collect(),
    });
    if wanted.len().max(got.len()) > MOST_DIFFED || expected == actual {
        return None;
    }
    let side = |change: similar::Change<&str>| match change.tag() {
        ChangeTag::Delete => (Side::Expected, change.value().to_owned()),
        ChangeTag::Insert => (Side::Actual, change.value().to_owned()),
        ChangeTag::Equal => (Side::Both, change.value().to_owned()),
    };
    let edits = similar::capture_diff_slices(Algorithm::Myers, &wanted, &got);
    let parts: Vec<(Side, String)> = edits.iter().flat_map(|edit| edit.iter_changes(&wanted, &got)).map(side).collect();
    if by_lines {
        return Some(parts.into_iter().map(|(side, text)| DiffLine { side, parts: vec![(text, false)] }).collect());
    }
    let line = |own: Side| {
        let parts = parts.iter().filter(|(side, _)| [own, Side::Both].contains(side));
        DiffLine { side: own, parts: parts.map(|(side, text)| (text.clone(), *side == own)).collect() }
    };
    Some(vec![line(Side::Expected), line(Side::Actual)])
}

fn stacks(text: &str, blocks: &mut Vec<Block>) {
    let lines: Vec<&str> = text.lines().collect();
    let (mut at, mut text_from) = (0, 0);
    while at < lines.len() {
        let (mut frames, mut end) = (Vec::new(), at);
        while let Some((frame, length)) = stack::frame(&lines[end..]) {
            frames.push(frame);
            end += length;
        }
        if !frames.is_empty() {
            trees(&lines[text_from..at].join("\n"), blocks);
            blocks.push(Block::Stack(frames));
            text_from = end;
        }
        at = end.max(at + 1);
    }
    trees(&lines[text_from..].join("\n"), blocks);
}

fn trees(text: &str, blocks: &mut Vec<Block>) {
    let push_text = |text: &str, blocks: &mut Vec<Block>| {
        blocks.extend(Some(dedent(text)).filter(|text| !text.is_empty()).map(Block::Text))
    };
    let start = regex!(r"(<[^<>\n]*>: )?(&?(\[\]|\*|map\[[^\]\n]*\])*[\w./]*\{|\[\s*\{)");
    let (mut shown, mut from) = (0, 0);
    for _ in 0..MOST_ATTEMPTS {
        let Some(found) = start.find_at(text, from) else { break };
        from = found.end();
        if let Some((node, length)) =
            dump::parse(&text[found.start()..]).filter(|(node, length)| *length >= SHORTEST_DUMP && has_fields(node))
        {
            push_text(&text[shown..found.start()], blocks);
            blocks.extend((!repeats(&node, &text[..found.start()])).then_some(Block::Tree(node)));
            (shown, from) = (found.start() + length, found.start() + length);
        }
    }
    push_text(&text[shown..], blocks);
}

/// Gomega follows an error's text with a dump of the error, which often holds nothing but that text.
fn repeats(node: &Node, text: &str) -> bool {
    match node.children.as_slice() {
        [] => node.value.len() > 10 && text.contains(&node.value.trim_matches('"').replace("\\\"", "\"")),
        children => children.iter().all(|child| repeats(child, text)),
    }
}

fn has_fields(node: &Node) -> bool {
    node.children.iter().any(|child| !child.key.is_empty() || has_fields(child))
}
