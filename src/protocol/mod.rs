//! What the page asks of its worker, and what it hears back. The worker holds the report and the logs;
//! the page gets only what is on screen.

mod files;
mod report;
mod viewer;

pub use files::*;
pub use report::*;
pub use viewer::*;

use crate::model::card::Draft;
use crate::model::{Error, FailureId, Masked};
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
    /// Its card or its problem was opened, so what is costly to find is now wanted.
    Attend(FailureId),
    /// The user agrees to the request for it.
    ShowSource(FailureId),
    /// What lies in a folder, or in an archive if the path is one's, with a slash.
    Folder(String),
    /// The files whose paths hold all these words.
    FilesNamed(String),
    /// Searches all files, and ends any earlier such search.
    Sweep {
        text: String,
        regex: bool,
        is_unbounded: bool,
    },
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
    /// The text of the shown lines between two points.
    Excerpt(Point, Point),
    Expand(u32),
    /// Of the open document.
    Download,
}

/// What the user has chosen for an input. It outlasts a worker, so that adding a file loses none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    pub repo: Option<String>,
    pub agreed_queries: Vec<String>,
    /// How many times history was asked to reach twice as far.
    pub doublings: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scope {
    Report,
    /// A survey in a few lines, for a comment or a status update.
    Digest,
    /// The group that this failure is in.
    GroupOf(FailureId),
    Card(FailureId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Done,
    Progress(Progress),
    /// The first lines of a long log, shown while the rest is read.
    Preview(Vec<Row>),
    Snapshot(Box<Snapshot>),
    Markdown(String),
    Excerpt(String),
    WholeLine(WholeLine),
    Download(Download),
    Sweep(Sweep),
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

#[cfg(feature = "browser")]
pub fn encode(message: &impl Serialize) -> js_sys::Uint8Array {
    postcard::to_vec(message).unwrap_or_default().as_slice().into()
}

#[cfg(feature = "browser")]
pub fn decode<T: serde::de::DeserializeOwned>(data: &wasm_bindgen::JsValue) -> Option<T> {
    postcard::from_bytes(&js_sys::Uint8Array::new(data).to_vec()).ok()
}
