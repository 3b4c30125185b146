//! The whole result.

use super::{
    Change, Clue, Failure, FailureId, Gap, GridGroup, IssueMatch, Masked, Purpose, Risk, Run, Timeline, Verdict,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub subject: Subject,
    pub result: Outcome,
    /// The one-line summary.
    pub verdict: Masked,
    /// `org/repo`, where issues are looked for.
    pub repo: Option<Masked>,
    /// How many tests ran, or 0 if that is not known.
    pub tests: usize,
    /// In the order of their groups.
    pub failures: Vec<Failure>,
    pub groups: Vec<Group>,
    pub timeline: Option<Timeline>,
    /// Steps and tests that failed only because a listed failure did.
    pub folded: Vec<Masked>,
    pub suite_issues: Vec<IssueMatch>,
    pub risk: Option<Risk>,
    pub changes: Vec<Change>,
    /// The builds before a build, or those of a list. Newest first.
    pub runs: Vec<Run>,
    /// Lines that the passing run lacks.
    pub new_lines: Vec<Clue>,
    pub gaps: Vec<Gap>,
    /// What was skipped or shortened, beside the gaps.
    pub warnings: Vec<Masked>,
}

/// What a report is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Subject {
    /// Files that are not known to be one build's.
    #[default]
    Log,
    Build(Box<Build>),
    /// The latest builds of one job or of several, with the tests that failed in them.
    Jobs(Vec<GridGroup>),
    /// The builds of a pull request.
    Pull,
}

impl Report {
    pub fn build(&self) -> Option<&Build> {
        match &self.subject {
            Subject::Build(build) => Some(build),
            Subject::Log | Subject::Jobs(_) | Subject::Pull => None,
        }
    }

    pub fn grid(&self) -> &[GridGroup] {
        match &self.subject {
            Subject::Jobs(grid) => grid,
            Subject::Log | Subject::Build(_) | Subject::Pull => &[],
        }
    }

    /// Whether its runs are its content, rather than one build's history.
    pub fn is_list(&self) -> bool {
        matches!(self.subject, Subject::Jobs(_) | Subject::Pull)
    }

    pub fn failure(&self, id: FailureId) -> Option<&Failure> {
        self.failures.iter().find(|failure| failure.id == id)
    }

    pub fn gaps_in(&self, purpose: Purpose) -> impl Iterator<Item = &Gap> {
        self.gaps.iter().filter(move |gap| gap.needed_for == purpose)
    }

    /// Everything that was unreadable, skipped or cut.
    pub fn all_warnings(&self) -> impl Iterator<Item = &Masked> {
        self.gaps.iter().map(|gap| &gap.error.message).chain(&self.warnings)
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
    pub job: Option<Masked>,
    /// The `gs://` address of the job's builds.
    pub job_folder: Option<Masked>,
    pub id: Option<Masked>,
    /// Where people look at this build.
    pub url: Option<Masked>,
    /// RFC 3339, in UTC.
    pub started: Option<Masked>,
    pub seconds: Option<f64>,
    /// The repository under test, which need not be the one that holds its issues.
    pub repo: Option<Masked>,
    /// The Go import path of `repo`, where it is not `github.com/<repo>`.
    pub module: Option<Masked>,
    pub pull: Option<u64>,
    pub commit: Option<Masked>,
    /// What the pull request was merged into.
    pub base_commit: Option<Masked>,
    /// The files that this merge changed, as git shortens their paths.
    #[serde(skip)]
    pub merged_files: Vec<Masked>,
    /// Of the ready-made Kubernetes that it tested, whatever it cloned.
    pub kubernetes_commit: Option<Masked>,
    /// TestGrid's dashboard and tab.
    pub testgrid: Option<(Masked, Masked)>,
}

/// A problem: the failures that share a cause or, where none was found, a symptom.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// The shared words, with `…` where the members differ.
    pub symptom: Masked,
    pub cause: Option<Clue>,
    pub count: usize,
    /// The jobs that it was seen in.
    pub jobs: Vec<Masked>,
    /// What history says of most of its failures.
    pub verdict: Option<Verdict>,
    /// Some of the words that differ.
    pub varies: Vec<Masked>,
    /// Issues that match most of the members.
    pub issues: Vec<IssueMatch>,
}

impl Group {
    pub fn title(&self) -> &Masked {
        self.cause.as_ref().map_or(&self.symptom, |cause| &cause.gist)
    }
}
