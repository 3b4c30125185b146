//! The input's files: their tree, and a search through them all.

use super::Span;
use crate::model::Error;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub entries: Vec<Entry>,
    /// Why files may be missing from it.
    pub problem: Option<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub bytes: u64,
    /// How many files it holds, if it is a folder.
    pub files: Option<usize>,
}

/// What a search found in one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hits {
    pub path: String,
    pub lines: u32,
    /// The first few, each with its number.
    pub first: Vec<(u32, Vec<Span>)>,
}

/// How far a search through the files has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    /// Those since the last report.
    pub hits: Vec<Hits>,
    pub searched: usize,
    pub files: usize,
    /// Further files, which wait for the user's consent, and their bytes.
    pub unasked: (usize, u64),
    pub problems: Vec<Error>,
}

/// A whole file, for the browser to show or save.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Download {
    pub name: String,
    pub url: String,
}
