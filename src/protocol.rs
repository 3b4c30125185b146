//! What the page asks of its worker, and what it hears back. The worker holds the report and the logs;
//! the page gets only what is on screen.

use crate::report::card::{Card, Draft};
use crate::report::{Group, Report};
use serde::{Deserialize, Serialize};

/// The name of the browser cache that the worker fills and the page can clear.
pub const CACHE: &str = "prowlight";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Url(String),
    /// The path of the next blob that came with the message.
    File(String),
    /// What `prowlight serve` offers at this address.
    Served(String),
    Example,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Nothing has been chosen yet, so there is time to get ready.
    WarmUp {
        is_first: bool,
    },
    Open {
        inputs: Vec<Input>,
        site: String,
        token: Option<String>,
    },
    List(Listing),
    SetRepo(String),
    SetToken(Option<String>),
    /// The user has seen the queries and agrees to send them.
    SearchIssues,
    /// The user has seen the size and agrees to the download.
    SearchClues,
    ResolveIssue(String),
    ListChanges(usize),
    Markdown(Scope),
    Draft(usize),
    Folder(String),
    /// Any blobs that came with the message are a passing run, under the paths in `baseline`.
    View {
        view: View,
        baseline: Vec<String>,
    },
    Rows {
        first: u32,
        count: u32,
    },
    Seek(Seek),
    /// Shows the lines that are folded above this one.
    Unfold(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scope {
    Build,
    Group(usize),
    Card(usize),
}

/// Which cards are wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub filter: String,
    pub flat: bool,
    /// One entry for each press of "show more": a group, or `None` for the list itself.
    pub more: Vec<Option<usize>>,
    /// The id of a card that must be among them.
    pub focus: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Progress(Progress),
    /// The first lines of a long log, shown while the rest is read.
    Preview(Vec<Row>),
    Snapshot(Box<Snapshot>),
    /// Nothing could be read.
    Failed(String),
    Markdown(String),
    /// One for each form. Empty while the repository is unknown.
    Drafts(Vec<Draft>),
    Folder(Folder),
    Pane(Pane),
    Rows {
        first: u32,
        rows: Vec<Row>,
    },
    Found(Found),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub task: String,
    pub done: u64,
    /// 0 when unknown.
    pub total: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The report without its failures and groups.
    pub overview: Report,
    pub lookups: Lookups,
    pub sections: Vec<Section>,
    /// The listed cards that are new or changed, by their index in the report.
    pub cards: Vec<(usize, Card)>,
    pub failures: usize,
    /// How many changes there are; the overview holds only the first.
    pub changes: usize,
    /// How many failures pass the filter.
    pub matching: usize,
    /// How many further groups, or cards of a flat list, "show more" has to offer.
    pub unlisted: usize,
    pub main_log: Option<String>,
    /// The link to list among the recent ones.
    pub recent_link: Option<String>,
    /// The file and lines that the pasted link points at.
    pub anchor: Option<(String, u32, u32)>,
    /// All of the input has been read.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// Absent in a flat list.
    pub group: Option<(usize, Group)>,
    pub cards: Vec<usize>,
    pub unlisted: usize,
}

/// The state of the work that goes on after the cards are drawn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lookups {
    pub issues: Lookup,
    pub history: Lookup,
    pub clues: Lookup,
    /// Searches that wait for the user's consent.
    pub unsent_queries: Vec<String>,
    /// Bytes of logs that wait for the user's consent.
    pub unread_log_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Lookup {
    #[default]
    Idle,
    Busy,
    Done,
    Stopped(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub path: String,
    pub entries: Vec<Entry>,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub bytes: u64,
    /// How many files it holds, if it is a folder.
    pub files: Option<usize>,
}

/// What the viewer shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub document: Document,
    pub search: String,
    pub regex: bool,
    pub filters: Vec<Filter>,
    pub context: u32,
    pub errors_only: bool,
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
    pub lines: u32,
    pub rows: u32,
    /// Lines that match the search.
    pub matches: u32,
    pub busy: bool,
    /// Where failures and matches lie, in thousandths of the rows.
    pub failure_marks: Vec<u16>,
    pub match_marks: Vec<u16>,
    /// For a followed object, the names that were learned on the way.
    pub learned: Vec<String>,
    /// What is missing from the document, if anything.
    pub note: Option<String>,
    pub problem: Option<String>,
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
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    /// One of the eight terminal colours.
    pub colour: Option<u8>,
    pub bold: bool,
    pub hit: bool,
    pub url: Option<String>,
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

#[cfg(feature = "browser")]
pub fn encode(message: &impl Serialize) -> js_sys::Uint8Array {
    postcard::to_stdvec(message).unwrap_or_default().as_slice().into()
}

#[cfg(feature = "browser")]
pub fn decode<T: serde::de::DeserializeOwned>(data: &wasm_bindgen::JsValue) -> Option<T> {
    postcard::from_bytes(&js_sys::Uint8Array::new(data).to_vec()).ok()
}
