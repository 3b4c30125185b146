//! A message's text, trees, diffs and stacks.

use crate::labels::counted;
use crate::model::Failure;
use crate::model::card::{Block, DiffLine, Frame, Node, Side};
use crate::ui::{fold, link, text};
use yew::prelude::*;

/// The raw message has the rest.
const MOST_BLOCKS: usize = 24;
const MOST_CHILDREN: usize = 60;
const MOST_DIFF_LINES: usize = 200;

/// Nothing, if it would only repeat the headline.
pub fn readable(blocks: &[Block], failure: &Failure) -> Option<Html> {
    let repeats_headline = |block: &Block| matches!(block, Block::Text(text) if is_within(text, &failure.headline));
    (!blocks.iter().all(repeats_headline)).then(|| all(blocks))
}

/// But for spaces and punctuation.
pub fn is_within(text: &str, headline: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>();
    text.len() < 4 * headline.len() && letters(headline).contains(&letters(text))
}

pub fn all(blocks: &[Block]) -> Html {
    let block = |block: &Block| match block {
        Block::Text(text) => html! { <pre>{text}</pre> },
        Block::Tree(node) => tree(node),
        Block::Diff(lines) => {
            html! { <div class="diff">{for lines.iter().take(MOST_DIFF_LINES).map(|line| diff_line(line, lines.len() == 2))}{rest(lines.len(), MOST_DIFF_LINES, "more line")}</div> }
        }
        Block::Stack(frames) => stack(frames),
    };
    html! {
        <div class="message" tabindex="0">{for blocks.iter().take(MOST_BLOCKS).map(block)}{rest(blocks.len(), MOST_BLOCKS, "more part")}</div>
    }
}

fn rest(count: usize, shown: usize, noun: &str) -> Option<Html> {
    (count > shown).then(|| text("why", format!("… {} in the raw text", counted(count - shown, noun))))
}

/// Only the way to an unhealthy condition starts open.
fn tree(node: &Node) -> Html {
    let key = (!node.key.is_empty()).then(|| text("key", format!("{}: ", node.key)));
    if node.children.is_empty() {
        return html! { <div class="leaf">{key}{&node.value}</div> };
    }
    let scalars = node.children.iter().filter(|child| child.children.is_empty()).take(3);
    let preview: Vec<String> = scalars.map(|child| child.value.chars().take(40).collect()).collect();
    let kind = if node.key.is_empty() && node.value.is_empty() && preview.is_empty() { "Fields" } else { &node.value };
    let summary =
        html! { <>{key}{text("type", kind.to_owned())}{text("preview", format!(" {{{}…}}", preview.join(", ")))}</> };
    let body = html! {
        <div class="children">
            {for node.children.iter().take(MOST_CHILDREN).map(tree)}
            {rest(node.children.len(), MOST_CHILDREN, "more item")}
            if !node.empty.is_empty() { {fold("empty", counted(node.empty.len(), "empty field").into(), false, node.empty.join(", ").into())} }
        </div>
    };
    let is_condition = node.unhealthy && node.children.iter().all(|child| !child.unhealthy);
    fold(if is_condition { "tree unhealthy" } else { "tree" }, summary, node.unhealthy, body)
}

fn diff_line(line: &DiffLine, is_pair: bool) -> Html {
    let (class, sign) = match (line.side, is_pair) {
        (Side::Expected, true) => ("expected", "expected "),
        (Side::Actual, true) => ("actual", "actual   "),
        (Side::Expected, _) => ("expected", "expected − "),
        (Side::Actual, _) => ("actual", "actual   + "),
        (Side::Both, _) => ("", "           "),
    };
    let part = |(part, differs): &(String, bool)| {
        if *differs {
            html! { <mark>{part}</mark> }
        } else {
            part.into()
        }
    };
    html! { <div {class}>{text("sign", sign)}<span>{for line.parts.iter().map(part)}</span></div> }
}

fn stack(frames: &[Frame]) -> Html {
    let frame = |frame: &Frame| {
        let place = link(crate::labels::file_name(&frame.place).to_owned(), frame.url.as_deref());
        html! { <div class="frame">{crate::labels::file_name(&frame.function)}{" "}<span class="why">{place}</span></div> }
    };
    let run = |run: &[Frame]| {
        let frames = html! { <>{for run.iter().take(MOST_CHILDREN).map(frame)}{rest(run.len(), MOST_CHILDREN, "more frame")}</> };
        if run[0].own {
            frames
        } else {
            fold("empty", counted(run.len(), "runtime or framework frame").into(), false, frames)
        }
    };
    html! { <div class="stack">{for frames.chunk_by(|a, b| a.own == b.own).map(run)}</div> }
}
