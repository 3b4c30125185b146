//! A failure made ready to draw. Cards are built only for the failures on screen.

use super::{Failure, Link};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub failure: Failure,
    /// The message, made readable.
    pub blocks: Vec<Block>,
    /// Unhealthy conditions from the message's dumps.
    pub conditions: Vec<String>,
    pub source_url: Option<String>,
    pub rerun: Option<String>,
    /// Searches on GitHub and other sites.
    pub links: Vec<Link>,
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
