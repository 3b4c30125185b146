//! One card's worth of facts.

use super::{Change, History};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// Stable across readings of the same input; links to a card use it.
    pub id: String,
    pub kind: Kind,
    pub status: Status,
    pub runner: Runner,
    pub name: String,
    pub suite: Option<String>,
    pub headline: String,
    pub message: String,
    pub location: Option<Location>,
    pub seconds: Option<f64>,
    pub steps: Vec<Step>,
    /// The output that led up to the failure.
    pub output: String,
    /// Names of the cluster's objects that the failure mentions.
    pub objects: Vec<String>,
    pub occurrences: Vec<Occurrence>,
    pub group: usize,
    pub issues: Vec<IssueMatch>,
    pub changes: Vec<Change>,
    pub clues: Vec<Clue>,
    pub history: Option<History>,
}

impl Failure {
    /// The step that was running when it failed.
    pub fn step(&self) -> Option<&str> {
        self.steps.iter().find(|step| step.failed).map(|step| step.text.as_str())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Infra,
    Build,
    Step,
    Log,
    #[default]
    Test,
}

impl Kind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Infra => "infra",
            Self::Build => "build",
            Self::Step => "step",
            Self::Log => "log",
            Self::Test => "test",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Failed,
    Unfinished,
    Flaky,
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Unfinished => "unfinished",
            Self::Flaky => "flaky",
        }
    }
}

/// The tool that can run the test again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    Ginkgo,
    Go,
    OpenShift,
    #[default]
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

/// A Ginkgo `By` step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub text: String,
    pub seconds: Option<f64>,
    pub failed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occurrence {
    pub source: String,
    pub line: u32,
    pub message: String,
}

/// A line of a log that may explain a failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clue {
    pub source: String,
    pub line: u32,
    pub text: String,
    /// The part of `text` that says what happened.
    pub gist: String,
    /// How many lines say the same.
    pub count: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IssueMatch {
    pub number: u64,
    /// `#26129`, `org/repo#12` or a Jira key.
    pub key: String,
    /// Absent while the repository is unknown.
    pub url: Option<String>,
    pub title: Option<String>,
    /// Absent for an issue that the text names but that was not looked up.
    pub open: Option<bool>,
    pub strength: Strength,
    pub why: String,
    /// The issue quotes this failure's error.
    pub same_error: bool,
    /// How a closed issue ended, once asked.
    pub resolution: Option<Link>,
}

impl IssueMatch {
    pub fn is_on_github(&self) -> bool {
        self.key.contains('#')
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    #[default]
    Strong,
    Weak,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub label: String,
    pub url: String,
}
