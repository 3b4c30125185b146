//! The whole result.

use super::{
    Change, Clue, CommitRange, Failure, FailureId, Gap, IssueMatch, Job, Masked, Purpose, Risk, Run, Timeline, Trend,
    Verdict,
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
    /// Other builds of its job or, in a survey, those of each job in turn. Newest first.
    pub runs: Vec<Run>,
    /// Further ones that a presubmit's verdicts rest on.
    pub other_runs: Vec<Run>,
    /// Of a survey.
    pub jobs: Vec<Job>,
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
    /// The latest builds of one job or of several, with the name of their dashboard.
    Jobs(Option<Masked>),
    /// The latest run of each job on a pull request.
    Pull(Pull),
    /// Those that were asked for, side by side.
    Builds,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Pull {
    pub number: u64,
    pub repo: Option<Masked>,
    /// Of its latest push.
    pub commit: Option<Masked>,
}

impl Report {
    pub fn build(&self) -> Option<&Build> {
        match &self.subject {
            Subject::Build(build) => Some(build),
            _ => None,
        }
    }

    pub fn build_of<'a>(&'a self, failure: &'a Failure) -> Option<&'a Build> {
        failure.sighting.as_ref().map(|sighting| &*sighting.build).or(self.build())
    }

    /// Whether it is about many builds, and so has no files of its own.
    pub fn is_survey(&self) -> bool {
        !matches!(self.subject, Subject::Log | Subject::Build(_))
    }

    pub fn runs_of<'a>(&'a self, job: &'a str) -> impl Iterator<Item = &'a Run> {
        self.runs.iter().filter(move |run| !self.is_survey() || run.job == job)
    }

    /// Those that tell how each job of a survey stands.
    pub fn latest_runs(&self) -> impl Iterator<Item = &Run> {
        let has_ended = |run: &&Run| !matches!(run.result, Outcome::Running | Outcome::Aborted);
        let by_job = self.runs.chunk_by(|a, b| a.job == b.job && self.subject != Subject::Builds);
        by_job.map(move |runs| runs.iter().find(has_ended).unwrap_or(&runs[0])).filter(|run| !run.superseded)
    }

    pub fn run(&self, job: Option<&str>, id: &str) -> Option<&Run> {
        self.runs.iter().chain(&self.other_runs).find(|run| run.id == id && job.is_none_or(|job| run.job == job))
    }

    pub fn failure(&self, id: FailureId) -> Option<&Failure> {
        self.failures.iter().find(|failure| failure.id == id)
    }

    /// All was read that failures may be in.
    pub fn is_whole(&self) -> bool {
        self.gaps_in(Purpose::Failures).next().is_none()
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
    pub ended: Option<Masked>,
    pub seconds: Option<f64>,
    /// The repository under test, which need not be the one that holds its issues.
    pub repo: Option<Masked>,
    /// The Go import path of `repo`, where it is not `github.com/<repo>`.
    pub module: Option<Masked>,
    pub pull: Option<u64>,
    pub commit: Option<Masked>,
    /// What the pull request was merged into.
    pub base_commit: Option<Masked>,
    pub branch: Option<Masked>,
    /// It tested several pull requests at once.
    pub batch: bool,
    /// The comment that runs it again.
    pub retest: Option<Masked>,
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
    /// What history says of its failures together.
    pub verdict: Option<Verdict>,
    /// In a survey of jobs: how often it was seen, and the commits that the ranges of all its jobs share.
    pub trend: Option<Trend>,
    pub range: Option<CommitRange>,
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
