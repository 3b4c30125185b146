//! Issues, and the changes that name them.

use super::Masked;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IssueMatch {
    pub number: u64,
    /// `#26129`, `org/repo#12` or a Jira key.
    pub key: Masked,
    /// Absent while the repository is unknown.
    pub url: Option<Masked>,
    pub title: Option<Masked>,
    /// Absent for an issue that the text names but that was not looked up.
    pub open: Option<bool>,
    /// RFC 3339.
    pub closed_at: Option<Masked>,
    /// It was closed before this build began.
    pub is_back: bool,
    pub strength: Strength,
    pub why: Masked,
    /// The issue quotes this failure's error or cause.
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
    pub label: Masked,
    pub url: Masked,
}

/// A commit or merged pull request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub title: Masked,
    pub commit: Option<Masked>,
    pub pull: Option<u64>,
    pub fixes: Vec<IssueRef>,
    pub mentions: Vec<IssueRef>,
    /// What it reverts: a pull request, a commit or a title.
    pub reverts: Option<Masked>,
    /// Why it concerns the failure that lists it.
    pub why: Option<Masked>,
}

/// `#12`, or `org/repo#12`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IssueRef {
    pub repo: Option<Masked>,
    pub number: u64,
}

impl IssueRef {
    pub fn url(&self, default_repo: Option<&str>) -> Option<String> {
        let repo = self.repo.as_deref().or(default_repo)?;
        Some(format!("https://github.com/{repo}/issues/{}", self.number))
    }
}

/// Sippy's judgement of a whole run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Risk {
    pub level: Masked,
    pub release: Masked,
}

/// Of a test in the last week, by Sippy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassRate {
    pub runs: u64,
    pub percent: f64,
}

impl PassRate {
    pub fn of(runs: u64, percent: f64) -> Option<Self> {
        (runs > 0).then_some(Self { runs, percent })
    }
}
