//! The result of an analysis, as `docs/report.md` describes it.

pub mod card;
mod failure;
mod history;

pub use failure::*;
pub use history::*;
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub result: Outcome,
    /// The one-line summary.
    pub verdict: String,
    pub build: Option<Build>,
    /// `org/repo`, where issues are looked for.
    pub repo: Option<String>,
    /// How many tests ran, or 0 if the input does not say.
    pub tests: usize,
    pub failures: Vec<Failure>,
    pub groups: Vec<Group>,
    /// Steps and tests that failed only because a listed failure did.
    pub folded: Vec<String>,
    pub suite_issues: Vec<IssueMatch>,
    pub changes: Vec<Change>,
    /// Other builds of the job or pull request, newest first.
    pub runs: Vec<Run>,
    pub grid: Vec<GridGroup>,
    /// Lines that the passing run lacks.
    pub new_lines: Vec<Clue>,
    pub warnings: Vec<String>,
}

impl Report {
    /// All but the failures and groups, with no list longer than `most`.
    pub fn overview(&self, most: usize) -> Self {
        fn first<T: Clone>(list: &[T], most: usize) -> Vec<T> {
            list.iter().take(most).cloned().collect()
        }
        Self {
            verdict: self.verdict.clone(),
            build: self.build.clone(),
            repo: self.repo.clone(),
            failures: Vec::new(),
            groups: Vec::new(),
            folded: first(&self.folded, most),
            suite_issues: first(&self.suite_issues, most),
            changes: first(&self.changes, most),
            runs: self.runs.clone(),
            grid: self.grid.clone(),
            new_lines: first(&self.new_lines, most),
            warnings: first(&self.warnings, most),
            ..*self
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Failed,
    Passed,
    Aborted,
    Running,
    #[default]
    Unknown,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Passed => "passed",
            Self::Aborted => "aborted",
            Self::Running => "running",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Build {
    pub job: Option<String>,
    /// The `gs://` address of the job's builds.
    pub job_folder: Option<String>,
    pub id: Option<String>,
    /// Where people look at this build.
    pub url: Option<String>,
    /// RFC 3339, in UTC.
    pub started: Option<String>,
    pub seconds: Option<f64>,
    /// The repository under test, which need not be the one that holds its issues.
    pub repo: Option<String>,
    /// The Go import path of `repo`, where it is not `github.com/<repo>`.
    pub module: Option<String>,
    pub pull: Option<u64>,
    pub commit: Option<String>,
    /// TestGrid's dashboard and tab.
    pub testgrid: Option<(String, String)>,
}

/// Failures that share a symptom.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// The shared words, with `…` where the members differ.
    pub symptom: String,
    pub count: usize,
    /// Some of the words that differ.
    pub varies: Vec<String>,
    /// Issues that match most of the members.
    pub issues: Vec<IssueMatch>,
}

/// A commit or merged pull request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub title: String,
    pub commit: Option<String>,
    pub pull: Option<u64>,
    pub fixes: Vec<IssueRef>,
    pub mentions: Vec<IssueRef>,
    /// What it reverts: a pull request, a commit or a title.
    pub reverts: Option<String>,
    /// Why it concerns the failure that lists it.
    pub why: Option<String>,
}

/// `#12`, or `org/repo#12`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IssueRef {
    pub repo: Option<String>,
    pub number: u64,
}

impl IssueRef {
    pub fn url(&self, default_repo: Option<&str>) -> Option<String> {
        let repo = self.repo.as_deref().or(default_repo)?;
        Some(format!("https://github.com/{repo}/issues/{}", self.number))
    }
}

/// "1 test", "2 tests".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count as u64), if count == 1 { "" } else { "s" })
}

pub fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

pub fn duration_label(seconds: f64) -> String {
    // Integers only: formatting a float would add 20 kB to the page.
    let millis = (seconds * 1000.0).round() as u64;
    let whole = (millis + 500) / 1000;
    match millis {
        ..1000 => format!("{millis} ms"),
        1000..10_000 => format!("{}.{} s", millis / 1000, millis % 1000 / 100),
        _ if whole < 60 => format!("{whole} s"),
        _ if whole < 3600 => format!("{} min {} s", whole / 60, whole % 60),
        _ => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}

pub fn size_label(bytes: u64) -> String {
    let (unit, name) = match bytes {
        ..1000 => return format!("{bytes} B"),
        1000..1_000_000 => (1000, "kB"),
        1_000_000..1_000_000_000 => (1_000_000, "MB"),
        _ => (1_000_000_000, "GB"),
    };
    format!("{}.{} {name}", bytes / unit, bytes % unit * 10 / unit)
}

pub fn short_commit(commit: &str) -> &str {
    commit.get(..7).unwrap_or(commit)
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
