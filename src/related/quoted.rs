//! The errors that an issue quotes, read as a log's are.

use crate::explain::{Direction, Symptom};
use crate::formats::LogParser;
use crate::vocabulary::tokens::stable_words;

const MOST_ERRORS: usize = 6;

pub fn errors(body: &str) -> Vec<Symptom> {
    let fenced =
        body.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').map_or(block, |(_, rest)| rest));
    let mut blocks: Vec<&str> = fenced.collect();
    if blocks.is_empty() {
        blocks.extend(
            regex!(r"(?m)^.*(Expected\s+<|Unexpected error:|\.go:\d+: \w)")
                .find(body)
                .map(|line| &body[line.start()..]),
        );
    }
    let symptom = |message: String| Symptom::of(&message, Direction::FromStart);
    blocks.into_iter().flat_map(messages).take(MOST_ERRORS).map(symptom).collect()
}

/// Those of the failures in it, or else the block itself, unless it only names tests.
fn messages(block: &str) -> Vec<String> {
    let mut parser = LogParser::default();
    parser.block(format!("{block}\n").as_bytes());
    let found = parser.finish("").failures.list.into_iter().map(|finding| finding.message);
    let found: Vec<String> = found.filter(|message| stable_words(message).nth(2).is_some()).collect();
    let is_error = |line: &str| {
        !regex!(r"^\s*(=== |--- |FAIL\b|\[Fail\]|\[FAIL\])").is_match(line) && stable_words(line).nth(2).is_some()
    };
    if found.is_empty() && block.lines().any(is_error) { vec![block.to_owned()] } else { found }
}
