//! One failure: the summary that each has, and the detail that is made for one that is shown.

use super::{Build, Change, History, IssueMatch, Masked, PassRate, Strength, Verdict};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::rc::Rc;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub id: FailureId,
    pub kind: Kind,
    pub status: Status,
    /// False if it cannot fail its job.
    pub blocking: bool,
    /// No runner reported it: its headline is only the likeliest line of the log.
    pub guess: bool,
    /// The tool that can run it again, or "other".
    pub runner: Masked,
    pub name: Masked,
    pub suite: Option<Masked>,
    pub headline: Masked,
    pub message: Masked,
    pub location: Option<Location>,
    pub seconds: Option<f64>,
    /// The step that was running when it failed.
    pub step: Option<Masked>,
    pub group: usize,
    pub issues: Vec<IssueMatch>,
    /// Every search for it has been made, so that having no issues means something.
    pub searched: bool,
    pub pass_rate: Option<PassRate>,
    pub changes: Vec<Change>,
    pub clues: Vec<Clue>,
    /// The first clue, if the evidence for it is strong.
    pub cause: Option<Clue>,
    /// That cause befell the whole cluster.
    pub outage: bool,
    pub history: Option<History>,
    /// In a survey, which holds the failures of many builds. The JSON report has its own fields for this.
    #[serde(skip)]
    pub sighting: Option<Sighting>,
    /// Fetched when its card is opened, and sent only with that card.
    #[serde(skip)]
    pub snippet: Option<Snippet>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub build: Rc<Build>,
    /// Where Prowlight opens that build, and the failure's ID there.
    pub link: Option<Masked>,
    pub card: FailureId,
    /// A later build of the job has the test failing in another way.
    pub is_outdated: bool,
}

impl Failure {
    pub fn job(&self) -> Option<&Masked> {
        self.sighting.as_ref()?.build.job.as_ref()
    }

    /// It fails its job.
    pub fn is_hard(&self) -> bool {
        self.blocking && self.status != Status::Flaky
    }

    /// An open issue is known to be about it.
    pub fn is_tracked(&self) -> bool {
        self.issues.iter().any(|issue| issue.strength == Strength::Strong && issue.open != Some(false))
    }

    /// Its status, unless it cannot fail its job.
    pub fn standing(&self) -> &'static str {
        match self {
            Self { guess: true, .. } => "guess",
            Self { blocking: false, .. } => "non-blocking",
            Self { status: Status::Flaky, .. } => "passed on retry",
            _ => self.status.label(),
        }
    }

    /// What history says of this very failure. A flaky test can also fail in a new way.
    pub fn telling_verdict(&self) -> Option<Verdict> {
        let history = self.history.as_ref().filter(|_| self.status != Status::Flaky)?;
        match history.verdict {
            Verdict::Unknown => None,
            Verdict::Flaky if !history.is_familiar() => None,
            verdict => Some(verdict),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    pub steps: Vec<Step>,
    /// The output that led up to the failure.
    pub output: Masked,
    /// Names of the cluster's objects that the failure mentions.
    pub objects: Vec<Masked>,
    pub occurrences: Vec<Occurrence>,
}

/// The same on every reading of the same input, so links to a card use it. It is written as twelve hex digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FailureId(u64);

impl FailureId {
    pub fn new(hash: u64) -> Self {
        Self(hash & 0xffff_ffff_ffff)
    }

    /// For the later of two failures with one hash.
    pub fn next(self) -> Self {
        Self::new(self.0 + 1)
    }

    /// Its ID in a survey, where other jobs may have the same test.
    #[cfg(feature = "engine")]
    pub fn in_job(self, job: &str) -> Self {
        Self::new(self.0 ^ crate::text::stable_hash(job))
    }

    pub fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text, 16).ok().map(Self::new)
    }
}

impl std::fmt::Display for FailureId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:012x}", self.0)
    }
}

impl Serialize for FailureId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for FailureId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("not a failure's ID"))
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub file: Masked,
    pub line: u32,
}

/// The source around a location.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snippet {
    pub first_line: u32,
    pub text: Masked,
}

/// A Ginkgo `By` step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub text: Masked,
    pub seconds: Option<f64>,
    pub failed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occurrence {
    pub source: Masked,
    pub line: u32,
    pub message: Masked,
}

/// A line of a log that may explain a failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clue {
    pub source: Masked,
    pub line: u32,
    pub text: Masked,
    /// The part of `text` that says what happened.
    pub gist: Masked,
    /// How many lines say the same.
    pub count: usize,
}
