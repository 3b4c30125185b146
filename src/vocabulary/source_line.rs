//! `file:line`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl SourceLine {
    pub fn new(file: &str, line: &str) -> Option<Self> {
        Some(Self { line: line.parse().ok()?, file: file.to_owned() })
    }

    /// From a text that is `file:line` or `file:line:column`, and nothing else.
    pub fn parse(text: &str) -> Option<Self> {
        if text.contains(' ') {
            return None;
        }
        let (start, last_number) = text.rsplit_once(':')?;
        let before_column = start.rsplit_once(':').and_then(|(file, line)| Self::new(file, line));
        before_column.or_else(|| Self::new(start, last_number))
    }
}
