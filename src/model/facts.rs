//! What is said about a failure or a report, once, for the terminal, Markdown and the page to draw.

use super::{FailureId, Mark, Masked, Run};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub topic: Topic,
    pub items: Vec<Phrase>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Topic {
    During,
    At,
    State,
    Cause,
    Clues,
    History,
    Runs,
    Since,
    Retest,
    Sippy,
    Issues,
    Search,
    Changes,
    Advice,
    Rerun,
    SeenIn,
    NotRead,
}

impl Topic {
    pub fn label(self) -> &'static str {
        match self {
            Self::During => "During",
            Self::At => "At",
            Self::State => "State",
            Self::Cause => "Cause",
            Self::Clues => "Clue",
            Self::History => "History",
            Self::Runs => "Runs",
            Self::Since => "Since",
            Self::Retest => "Retest",
            Self::Sippy => "Sippy",
            Self::Issues => "Issue",
            Self::Search => "Search",
            Self::Changes => "Change",
            Self::Advice => "Log says",
            Self::Rerun => "Rerun",
            Self::SeenIn => "Seen in",
            Self::NotRead => "Not read",
        }
    }
}

/// Its pieces are drawn in a row, and bring their own spaces.
pub type Phrase = Vec<Piece>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Piece {
    /// Our own words, which Markdown may take as they are.
    Words(String),
    Strong(String),
    Aside(String),
    Badge(String, Tone),
    /// Someone else's prose, such as an issue's title.
    Quote(String),
    /// Text from a log.
    Code(String),
    /// A label that is someone else's text, and its web address if one is known.
    Link(String, Option<String>),
    /// A place in the source, with the whole path.
    Source(String, Option<String>),
    /// A line of one of the input's files.
    InFile(Masked, u32),
    /// The job's name, with the address of its builds.
    Job(Masked, Option<Masked>),
    /// A build's ID, with when it began and its web address.
    Build(Masked, Option<Masked>, Option<Masked>),
    /// Another build.
    Run(Box<Run>),
    /// Newest first, with the card that each run's link opens.
    Marks(Vec<(Run, Mark)>, Option<FailureId>),
    /// RFC 3339.
    Time(Masked),
    /// A label, and a link that Prowlight opens, with a card there.
    Open(String, String, Option<FailureId>),
    /// Only the page can take it up.
    Offer(Offer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    Open,
    Closed,
    Note,
    Plain,
    Mild,
    Grave,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Offer {
    ListChanges(FailureId),
    ShowSource(FailureId),
    /// With the issue's address.
    ResolveIssue(Masked),
    Retry,
    Copy(String),
}

/// A list below the cards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footnote {
    pub topic: Topic,
    pub title: String,
    /// It answers the user's question, so it is not folded away.
    pub is_prominent: bool,
    pub items: Vec<Phrase>,
}
