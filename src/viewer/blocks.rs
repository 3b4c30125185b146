//! What makes searching a text again quicker than reading it again. It is built while the user reads.

use crate::limits::LINE_BYTES;
use crate::scan::{Blob, Matcher, Sketch, Splitter, colour, count_lines};
use std::cell::{Cell, RefCell};
use std::io;
use std::ops::{ControlFlow, Range};

/// A log up to this size is also kept in memory, for words that are in most of its blocks.
const IN_MEMORY_BYTES: u64 = 160 << 20;
/// Past this, no more sketches are made. They take a sixteenth of it.
const SKETCHED_BYTES: u64 = 2 << 30;
const BLOCK_BYTES: usize = 60 << 10;
/// One read of a block by itself costs as much as this many in a stream.
const SEEK_COST: usize = 10;

struct Block {
    bytes: Range<u64>,
    lines_before: u32,
    sketch: Sketch,
    /// Without colour codes.
    text: Option<Box<[u8]>>,
}

/// They cover the start of the text, or all of it.
#[derive(Default)]
pub struct Blocks {
    all: RefCell<Vec<Block>>,
    /// The offset and the number of lines at which they end.
    end: Cell<(u64, u32)>,
}

type Each<'a> = &'a mut dyn FnMut(u32, &[u8]) -> ControlFlow<()>;

impl Blocks {
    /// Goes on from where it was last stopped.
    pub async fn build(&self, blob: &Blob, is_wanted: impl Fn() -> bool) -> io::Result<()> {
        let (start, mut lines) = self.end.get();
        let (mut text, mut scratch) = (Vec::new(), Vec::new());
        // Another building may have overtaken this one.
        let mut expected = self.end.get();
        let add = |offset: u64, block: &[u8]| {
            let end = (start + offset + block.len() as u64).min(blob.size());
            if !is_wanted() || self.end.get() != expected || end > SKETCHED_BYTES {
                return ControlFlow::Break(());
            }
            text.extend_from_slice(colour::strip(block, &mut scratch));
            lines = lines.saturating_add(count_lines(block));
            // A line that was cut at the limit does not end where its block does.
            let is_cut = block.len() > LINE_BYTES;
            if !is_cut && (text.len() >= BLOCK_BYTES || end == blob.size()) {
                let (from, lines_before) = self.end.replace((end, lines));
                let kept = (blob.size() <= IN_MEMORY_BYTES && !blob.is_in_memory()).then(|| text.as_slice().into());
                self.all.borrow_mut().push(Block {
                    bytes: from..end,
                    lines_before,
                    sketch: Sketch::of(&text),
                    text: kept,
                });
                expected = self.end.get();
                text.clear();
            }
            if is_cut { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        Splitter::default().run(&blob.slice(start..blob.size()), add).await
    }

    /// The blocks in which one of the matchers may find something.
    pub fn candidates(&self, blob: &Blob, matchers: &[Matcher]) -> Candidates {
        let all = self.all.borrow();
        let may_match = |at: &usize| matchers.iter().any(|matcher| matcher.may_match(&all[*at].sketch));
        let blocks: Vec<usize> = (0..all.len()).filter(may_match).collect();
        let is_in_memory = blob.size() <= IN_MEMORY_BYTES;
        match is_in_memory || blocks.len() * SEEK_COST < all.len() {
            true => Candidates { blocks, rest: self.end.get() },
            false => Candidates { blocks: Vec::new(), rest: (0, 0) },
        }
    }

    /// Runs them through `each`, without colour codes and with the number of lines before each.
    pub async fn search(&self, blob: &Blob, candidates: Candidates, each: Each<'_>) -> io::Result<()> {
        for at in candidates.blocks {
            let block = &self.all.borrow()[at];
            let flow = match &block.text {
                Some(text) => each(block.lines_before, text),
                None => {
                    each(block.lines_before, colour::strip(&blob.slice(block.bytes.clone()).read()?, &mut Vec::new()))
                }
            };
            if flow.is_break() {
                return Ok(());
            }
        }
        let (start, lines) = candidates.rest;
        colour::plain_blocks(&blob.slice(start..blob.size()), |before, block| each(lines + before, block)).await
    }
}

pub struct Candidates {
    blocks: Vec<usize>,
    /// Where the text that must be streamed begins, with the number of lines before that.
    rest: (u64, u32),
}

impl Candidates {
    pub fn is_quick(&self, blob: &Blob) -> bool {
        self.rest.0 == blob.size()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures::executor::block_on;

    fn found(blocks: &Blocks, blob: &Blob, pattern: &str, is_regex: bool) -> (Vec<u32>, usize) {
        let mut matchers = [Matcher::new(pattern, is_regex).unwrap()];
        let (candidates, mut lines, mut read) = (blocks.candidates(blob, &matchers), Vec::new(), 0);
        let mut each = |before: u32, block: &[u8]| {
            read += block.len();
            matchers[0].lines(block, |line, _| lines.push(before + line));
            ControlFlow::Continue(())
        };
        block_on(blocks.search(blob, candidates, &mut each)).unwrap();
        (lines, read)
    }

    #[test]
    fn a_search_finds_the_same_lines_however_many_blocks_are_built() {
        let line = |number: usize| match number % 7001 {
            3 => format!("the \x1b[31mWhe\x1b[0mel is\u{a0}stuck {number}\r\n"),
            900 => "Été: the wheel\ris loose\n".to_owned(),
            _ => format!("cart {number} rolls on and on\n"),
        };
        let blob = Blob::from((0..40_000).map(line).collect::<String>() + "a last wheel");
        let words = ["wheel", "Wheel is stuck", "été", "cart 39999 ", "on", "nowhere"].map(|word| (word, false));
        let patterns = [r"wheel.is \w+", "wheel is loose$", "stuck|loose", r"(rolls)?Wheel"].map(|one| (one, true));
        let (blocks, turns) = (Blocks::default(), Cell::new(0));
        for most_turns in [5, usize::MAX] {
            block_on(blocks.build(&blob, || turns.replace(turns.get() + 1) < most_turns)).unwrap();
            for (pattern, is_regex) in words.into_iter().chain(patterns) {
                let plainly = found(&Blocks::default(), &blob, pattern, is_regex).0;
                assert_eq!(found(&blocks, &blob, pattern, is_regex).0, plainly, "{pattern}");
                assert_eq!(plainly.is_empty(), pattern == "nowhere", "{pattern}");
            }
        }
        assert_eq!(found(&blocks, &blob, "nowhere", false).1, 0);
    }
}
