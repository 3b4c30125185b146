//! The whole text behind rows, which the page has only in part.

use super::{Viewer, paint};
use crate::explain::blocks;
use crate::labels::size_label;
use crate::limits::{COPIED_BYTES, MESSAGE_BYTES, SHOWN_LINE_BYTES};
use crate::model::card::Block;
use crate::model::{Cause, Error};
use crate::protocol::{Point, WholeLine};

/// A shorter line reads well as it is.
const SHORTEST_DUMP: usize = 200;
const LINES_AT_ONCE: usize = 2000;

pub(super) fn expands(line: &[u8]) -> bool {
    line.len() > SHOWN_LINE_BYTES || line.len() > SHORTEST_DUMP && line.contains(&b'{') && line.contains(&b':')
}

impl Viewer {
    /// Lines that a filter hides are left out.
    pub fn excerpt(&self, from: Point, to: Point) -> Result<String, Error> {
        let state = self.state.borrow();
        let Some(state) = state.as_ref() else { return Ok(String::new()) };
        let is_shown = |line: &u32| state.shown.as_ref().is_none_or(|shown| shown.contains(*line));
        let numbers: Vec<u32> = (from.line.max(1)..=to.line.min(state.document.lines())).filter(is_shown).collect();
        let mut excerpt = String::new();
        for numbers in numbers.chunks(LINES_AT_ONCE) {
            for (&number, line) in numbers.iter().zip(state.document.read(numbers)?) {
                let line = paint::plain(&line);
                // What is drawn past the cut of a long line stands for all the rest of it.
                let start = if number == from.line { SHOWN_LINE_BYTES.min(from.column as usize) } else { 0 };
                let is_partial = number == to.line && (to.column as usize) < line.floor_char_boundary(SHOWN_LINE_BYTES);
                let end = if is_partial { to.column as usize } else { line.len() };
                excerpt += &line[line.floor_char_boundary(start)..line.floor_char_boundary(end.max(start))];
                excerpt.push('\n');
            }
            if excerpt.len() > COPIED_BYTES {
                let limit = size_label(COPIED_BYTES as u64);
                return Err(Error::new(
                    Cause::Limit,
                    format!("Nothing was copied: the limit is {limit}. Download the file."),
                ));
            }
        }
        excerpt.pop();
        Ok(excerpt)
    }

    pub fn expand(&self, number: u32) -> Result<Option<WholeLine>, Error> {
        let mut state = self.state.borrow_mut();
        let Some(state) = state.as_mut() else { return Ok(None) };
        let Some(line) = state.document.read(&[number])?.pop().map(|line| paint::plain(&line)) else { return Ok(None) };
        let mut blocks = if line.len() <= 8 * MESSAGE_BYTES { blocks::trees_in(&line) } else { Vec::new() };
        if !blocks.iter().any(|block| matches!(block, Block::Tree(_))) {
            blocks.clear();
        }
        let (mut pieces, mut rest) = (Vec::new(), line.as_str());
        while !rest.is_empty() {
            let most = &rest[..rest.floor_char_boundary(SHOWN_LINE_BYTES)];
            let at_word = most.rfind([' ', ',']).filter(|&at| most.len() < rest.len() && at > most.len() / 2);
            let (piece, after) = rest.split_at(at_word.map_or(most.len(), |at| at + 1));
            pieces.push(paint::piece(piece.as_bytes(), state.matcher.as_mut()));
            rest = after;
        }
        Ok(Some(WholeLine { number, pieces, blocks }))
    }
}
