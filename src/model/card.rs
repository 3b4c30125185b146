//! A failure made ready to draw. Cards are built only for the failures on screen.

use super::facts::Fact;
use super::{Detail, Failure, Masked, Timeline};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub failure: Failure,
    pub detail: Detail,
    /// Set where the name alone does not tell the test.
    pub shown_suite: Option<Masked>,
    pub facts: Vec<Fact>,
    /// The message, made readable.
    pub blocks: Vec<Block>,
    pub rerun: Option<String>,
    /// Its own stretch of the build's.
    pub timeline: Option<Timeline>,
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

/// A filled-in issue form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub repo: String,
    /// What it reports, such as "Flaking Test".
    pub form: String,
    /// Each field's label and text, as `url` carries them.
    pub fields: Vec<(String, String)>,
    pub url: String,
    /// Whether text was cut to fit the URL.
    pub shortened: bool,
    pub markdown: String,
}
