//! A failure made ready to draw. Cards are built only for the failures on screen.

use super::facts::{Fact, Phrase};
use super::{Detail, Failure, Grid, Masked, Snippet, Timeline};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub failure: Failure,
    pub detail: Detail,
    /// Set where the name alone does not tell the test.
    pub shown_suite: Option<Masked>,
    pub badges: Phrase,
    /// A line for its summary.
    pub note: Phrase,
    /// In a survey, the link of the build that its files are in.
    pub elsewhere: Option<Masked>,
    pub facts: Vec<Fact>,
    /// The message, made readable.
    pub blocks: Vec<Block>,
    pub snippet: Option<Snippet>,
    pub rerun: Option<String>,
    /// What would be sent to finish the search for its issues.
    pub searches: Vec<String>,
    /// Its own stretch of the build's.
    pub timeline: Option<Timeline>,
}

/// What the row of a group says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// Such as "11 tests".
    pub size: String,
    /// It has one failure, whose card says it all.
    pub is_lone: bool,
    /// The cause, or else the symptom.
    pub title: Masked,
    /// The symptom, where the title is the cause.
    pub symptom: Option<Masked>,
    /// Where the cause was seen.
    pub place: Option<(Masked, u32)>,
    pub badges: Phrase,
    pub notes: Vec<Phrase>,
    pub issues: Vec<Phrase>,
    /// For each job that it was seen in.
    pub grids: Vec<Grid>,
    pub elsewhere: Option<Masked>,
    /// It does not fail the run.
    pub is_mild: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Block {
    Text(String),
    Tree(Node),
    Diff(Vec<DiffLine>),
    Stack(Vec<Frame>),
}

/// A value in a Go or JSON dump.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub key: String,
    /// A scalar, or the type of a value with children.
    pub value: String,
    pub children: Vec<Node>,
    /// Names of the fields that hold nothing.
    pub empty: Vec<String>,
    /// It is, or holds, an unhealthy condition.
    pub unhealthy: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub side: Side,
    /// Runs of text, each with whether it differs.
    pub parts: Vec<(String, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Both,
    Expected,
    Actual,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub function: String,
    pub place: String,
    /// False for the runtime and test frameworks.
    pub own: bool,
    pub url: Option<String>,
}

/// A filled-in issue form, or a comment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// Such as "Flaking Test".
    pub label: String,
    pub repo: String,
    /// Of the empty form, with its `?`, or of the issue.
    pub address: String,
    pub fields: Vec<Field>,
    /// No link can fill in a comment.
    pub is_comment: bool,
    /// Whether text was cut to fit the URL.
    pub shortened: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub id: String,
    pub label: String,
    pub text: String,
}

impl Draft {
    /// GitHub refuses about 8,000 bytes, and signing in wraps the URL in another. A draft leaves room for edits.
    pub const URL_BYTES: usize = 5000;
    pub const LONGEST_URL_BYTES: usize = 6000;

    pub fn url(&self) -> String {
        if self.is_comment {
            return self.address.clone();
        }
        let fields = self.fields.iter().map(|field| (&field.id, &field.text));
        let query = self.address.find('?').map_or(0, |at| at + 1);
        form_urlencoded::Serializer::for_suffix(self.address.clone(), query).extend_pairs(fields).finish()
    }

    pub fn markdown(&self) -> String {
        match &self.fields[..] {
            [only] => only.text.clone(),
            fields => fields
                .iter()
                .map(|field| format!("### {}\n\n{}\n", field.label, field.text))
                .collect::<Vec<_>>()
                .join("\n"),
        }
    }
}
