//! What the page asks of its worker, and what it hears back. The worker holds the report and the logs;
//! the page gets only what is on screen.

use crate::model::card::{Card, Draft};
use crate::model::facts::{Footnote, Phrase};
use crate::model::{Error, FailureId, GridGroup, Group, Masked, Outcome, Run, Timeline};
use serde::{Deserialize, Serialize};

/// The name of the browser cache that the worker fills and the page can clear.
pub const CACHE: &str = "prowlight";
/// The cache of what was read with a token. It goes when the token does.
pub const TOKEN_CACHE: &str = "prowlight.token";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RequestId(pub u32);

/// A request gets any number of answers, and then its last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub to: RequestId,
    pub reply: Result<Reply, Error>,
    pub is_last: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Url(String),
    /// The path of the next blob that came with the message.
    File(String),
    /// What `prowlight serve` offers at this address.
    Served(String),
    Example,
}

/// An entry of the `inputs.json` that `prowlight serve` offers.
#[derive(Serialize, Deserialize)]
pub enum Offered {
    Link(String),
    File { path: String, size: u64, href: String, is_named: bool },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Nothing has been chosen yet, so there is time to get ready.
    WarmUp {
        is_first: bool,
    },
    /// Unless it fails, it is answered with each new snapshot for as long as the worker lives.
    Open {
        inputs: Vec<Input>,
        site: String,
        token: Option<String>,
        choices: Choices,
    },
    /// The cards are drawn, so the processor is free for issues, history and clues.
    LookUp,
    List(Listing),
    SetRepo(String),
    SetToken(Option<String>),
    FindIssues,
    /// The user has seen these searches, and asks for them.
    SendQueries(Vec<String>),
    /// The user has seen the size and agrees to the download.
    FetchLargeLogs,
    ResolveIssue(Masked),
    ListChanges(FailureId),
    Markdown(Scope),
    Draft(FailureId),
    Folder(String),
    /// Opens a document anew. Any blobs that came with the message are a passing run, under the paths in `baseline`.
    Load {
        view: View,
        baseline: Vec<String>,
    },
    /// Searches or filters the open document.
    View(View),
    Rows {
        first: u32,
        count: u32,
    },
    /// The first rows are drawn, so there is time to make searching faster.
    PrepareSearch,
    Seek(Seek),
    /// Shows the lines that are folded above this one.
    Unfold(u32),
}

/// What the user has chosen for an input. It outlasts a worker, so that adding a file loses none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    pub repo: Option<String>,
    pub agreed_queries: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scope {
    Report,
    /// The group that this failure is in.
    GroupOf(FailureId),
    Card(FailureId),
}

/// Which cards are wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub filter: String,
    pub flat: bool,
    /// One entry for each press of "show more": a member of the group, or `None` for the list itself.
    pub more: Vec<Option<FailureId>>,
    /// A card that must be among them.
    pub focus: Option<FailureId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Done,
    Progress(Progress),
    /// The first lines of a long log, shown while the rest is read.
    Preview(Vec<Row>),
    Snapshot(Box<Snapshot>),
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
    pub overview: Overview,
    pub lookups: Lookups,
    pub choices: Choices,
    pub sections: Vec<Section>,
    /// The listed cards that are new or changed.
    pub cards: Vec<Card>,
    /// How many failures pass the filter.
    pub matching: usize,
    /// How many further groups, or cards of a flat list, "show more" has to offer.
    pub unlisted: usize,
    pub has_log: bool,
    /// The link to list among the recent ones.
    pub recent_link: Option<String>,
    /// The file and lines that the pasted link points at.
    pub anchor: Option<(String, u32, u32)>,
    /// More files are still being read.
    pub is_interim: bool,
}

/// What stands around the cards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub result: Outcome,
    pub verdict: Masked,
    /// For the tab, and for the list of recent builds.
    pub title: String,
    /// Empty for a bare log.
    pub build: Vec<Phrase>,
    pub repo: Option<Masked>,
    pub failures: usize,
    pub warnings: Vec<Masked>,
    /// Opening the input again may fill a gap.
    pub may_retry: bool,
    pub runs: Vec<Run>,
    pub timeline: Option<Timeline>,
    /// Set for a list of builds. A pull request's has no rows.
    pub grid: Option<Vec<GridGroup>>,
    pub footnotes: Vec<Footnote>,
    pub folded: Vec<Masked>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// Absent in a flat list. With the group's issues.
    pub group: Option<(Group, Vec<Phrase>)>,
    pub cards: Vec<FailureId>,
    pub unlisted: usize,
}

/// The state of the work that goes on after the cards are drawn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lookups {
    pub have_begun: bool,
    pub issues: Lookup,
    pub history: Lookup,
    pub clues: Lookup,
    /// Searches that wait for the user's consent.
    pub unsent_queries: Vec<String>,
    /// GitHub refused the token, and was asked without it.
    pub token_refusal: Option<Error>,
    /// When GitHub's rate limit ends, in milliseconds since 1970.
    pub issues_resume: Option<i64>,
    /// Bytes of logs that wait for the user's consent.
    pub unread_log_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Lookup {
    #[default]
    Idle,
    Busy,
    Done,
    Stopped(Error),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub path: String,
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
    /// The line to go to, unless the address names one.
    pub start: Option<u32>,
    /// For a followed object, the names that were learned on the way.
    pub learned: Vec<String>,
    /// What is missing from the document.
    pub omissions: Vec<Error>,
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
