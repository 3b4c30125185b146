//! The log viewer's document, rows and moves.

use crate::model::Error;
use crate::model::card::Block;
use serde::{Deserialize, Serialize};

/// What the viewer shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub document: Document,
    pub search: String,
    pub regex: bool,
    pub filters: Vec<Filter>,
    /// Absent until the user sets it.
    pub context: Option<u32>,
    pub errors_only: bool,
}

impl View {
    pub fn is_filtered(&self) -> bool {
        self.errors_only || !self.filters.is_empty()
    }

    pub fn filters_as(&self, other: &Self) -> bool {
        (&self.filters, self.errors_only, self.context) == (&other.filters, other.errors_only, other.context)
    }

    /// How many lines are shown on each side of one that is kept, if any are kept.
    pub fn context_lines(&self) -> Option<u32> {
        const AROUND_ERRORS: u32 = 3;
        let usual = match self.filters.iter().any(|filter| !filter.hide) {
            true => 0,
            false => self.errors_only.then_some(AROUND_ERRORS)?,
        };
        Some(self.context.unwrap_or(usual))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Document {
    #[default]
    MainLog,
    File(String),
    /// The lines of all logs that hold one of these names, merged by time.
    Follow(Vec<String>),
    /// The lines that the passing run lacks.
    NewLines,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub pattern: String,
    pub regex: bool,
    pub hide: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pane {
    /// Grows whenever rows that were sent are out of date.
    pub revision: u32,
    pub title: String,
    pub content: Content,
    pub is_main_log: bool,
    pub lines: u32,
    pub rows: u32,
    /// Lines that match the search.
    pub matches: u32,
    pub busy: bool,
    /// Where failures and matches lie, in thousandths of the rows.
    pub failure_marks: Vec<u16>,
    pub match_marks: Vec<u16>,
    /// The line to go to, unless the address names one.
    pub start: Option<u32>,
    /// For a followed object, the names that were learned on the way.
    pub learned: Vec<String>,
    /// What is missing from the document.
    pub omissions: Vec<Error>,
}

/// Only text has lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Content {
    #[default]
    Text,
    Image,
    Archive,
    Binary,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub line: u32,
    /// In a merged view, the file and line that it came from.
    pub origin: Option<(String, u32)>,
    pub spans: Vec<Span>,
    pub folded_above: u32,
    pub failure: bool,
    /// "Errors only" would keep it.
    pub error: bool,
    /// It is cut, or may hold a dump.
    pub expands: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    /// One of the eight terminal colours.
    pub colour: Option<u8>,
    pub bold: bool,
    pub hit: bool,
    pub url: Option<String>,
    /// How many bytes of a long line are not drawn after it.
    pub left_out: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Seek {
    Line(u32),
    /// The nearest line that is shown.
    Near(u32),
    MatchAfter(u32),
    MatchBefore(u32),
    FailureAfter(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// Set if the line had to be unfolded.
    pub pane: Option<Pane>,
    pub seek: Seek,
    pub line: u32,
    pub row: u32,
    /// Which match it is, counting from 1.
    pub ordinal: Option<u32>,
}

/// A place in the text, as a line's number and a byte of what is drawn of that line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WholeLine {
    pub number: u32,
    /// Its text, in pieces that can be laid out one at a time.
    pub pieces: Vec<Vec<Span>>,
    /// Empty unless it holds a dump.
    pub blocks: Vec<Block>,
}
