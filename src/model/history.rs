//! How a test fared in other builds.

use super::{Change, FailureId, Masked, Outcome};
use crate::labels::counted;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub id: Masked,
    pub job: Masked,
    /// A `gs://` address, which Prowlight opens.
    pub url: Option<Masked>,
    pub result: Outcome,
    pub started: Option<Masked>,
    pub ended: Option<Masked>,
    pub commit: Option<Masked>,
    pub base_commit: Option<Masked>,
    pub kubernetes_commit: Option<Masked>,
    pub pull: Option<u64>,
    /// It tested an earlier push to its pull request.
    pub superseded: bool,
    /// Absent if the build could not be read.
    pub failures: Option<usize>,
}

impl Run {
    /// Of some builds only the end is read.
    pub fn time(&self) -> Option<&Masked> {
        self.started.as_ref().or(self.ended.as_ref())
    }

    /// For the build as a whole.
    pub fn mark(&self) -> Mark {
        match self.result {
            Outcome::Passed => Mark::Passed,
            Outcome::Failed => Mark::Failed,
            Outcome::Unknown if self.failures.is_none() => Mark::Unread,
            _ => Mark::NotRun,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub verdict: Verdict,
    /// Absent where a build that could not be read may be the one.
    pub last_passed: Option<Masked>,
    pub first_failed: Option<Masked>,
    /// The builds between which it began to fail. Gaps widen it.
    pub onset: Option<Onset>,
    /// One for each of the report's runs of its job.
    pub marks: Vec<Mark>,
    /// The commits between the two builds of the onset.
    pub range: Option<CommitRange>,
    /// The changes in that range, once asked.
    pub changes: Option<Vec<Change>>,
    /// Other pull requests on which the test failed.
    pub other_pulls: Option<Vec<u64>>,
    /// What a presubmit's verdict rests on, in words and run by run.
    pub evidence: Option<Masked>,
    pub strips: Vec<Strip>,
    /// The folders that both the failure and the pull request touch.
    pub touched: Vec<Masked>,
    /// In a survey of jobs.
    pub trend: Option<Trend>,
}

/// How a test fared in some runs of one job, newest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    pub of: Lineage,
    pub job: Masked,
    pub runs: Vec<Masked>,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lineage {
    ThisPull,
    OtherPulls,
    Base,
}

/// How often something failed in the builds that were read, and whether that has stopped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trend {
    pub failed: usize,
    pub runs: usize,
    pub first_seen: Option<Masked>,
    pub last_seen: Option<Masked>,
    /// The runs without it since it was last seen.
    pub quiet_runs: usize,
    /// Of as many in a row, at the rate at which it failed until then.
    pub chance: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Onset {
    pub green: Masked,
    pub red: Masked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommitRange {
    pub repo: Masked,
    pub from: Masked,
    pub to: Masked,
    pub url: Masked,
}

impl History {
    fn count(&self, wanted: Mark) -> usize {
        self.marks.iter().filter(|mark| **mark == wanted).count()
    }

    /// Whether the test has failed this way before.
    pub fn is_familiar(&self) -> bool {
        self.evidence.is_some() || self.count(Mark::Failed) + self.count(Mark::Flaked) > 0
    }

    /// The counts behind the verdict.
    pub fn summary(&self) -> String {
        if let Some(evidence) = &self.evidence {
            return evidence.to_string();
        }
        let mut parts = vec![self.tally()];
        let differed = self.count(Mark::Differed);
        if differed > 0 {
            parts.push(format!("{} with another symptom", counted(differed, "failure")));
        }
        let uncounted = self.count(Mark::Outage) + self.count(Mark::NotRun);
        if uncounted > 0 {
            parts.push(format!("{uncounted} more not counted"));
        }
        let unread = self.count(Mark::Unread);
        if unread > 0 {
            parts.push(format!("{} could not be read", counted(unread, "build")));
        }
        parts.join("; ")
    }

    fn tally(&self) -> String {
        let ran = self.marks.iter().filter(|mark| mark.counts()).count();
        let passed = self.count(Mark::Passed);
        let builds = counted(ran, "earlier build");
        let has_gaps = self.count(Mark::Unread) > 0;
        match self.verdict {
            _ if let Some(trend) = &self.trend => {
                format!("failed in {} of {}", trend.failed, counted(trend.runs, "run"))
            }
            _ if ran == 0 && has_gaps => "no build that was read ran it".to_owned(),
            _ if ran == 0 => "no earlier build shows its result".to_owned(),
            _ if passed == ran => format!("passed in {passed} of {builds}"),
            Verdict::Regressed if !has_gaps => {
                let since_pass = self.marks.iter().take_while(|mark| **mark != Mark::Passed);
                let streak = since_pass.filter(|mark| mark.counts()).count() + 1;
                format!("failing for {streak} builds in a row; passed in {passed} before")
            }
            _ => format!("failed in {} of {builds}", ran - passed),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Regressed,
    Flaky,
    New,
    AlwaysFailing,
    /// It fell with the cluster, which says nothing of the test.
    Outage,
    /// It failed for a while, and has passed since.
    Recovered,
    ThisPull,
    /// The base branch has it too.
    Inherited,
    /// A presubmit's own machinery failed.
    Infra,
    #[default]
    Unknown,
}

impl Verdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Regressed => "regressed",
            Self::Flaky => "flaky",
            Self::New => "new",
            Self::AlwaysFailing => "always failing",
            Self::Outage => "outage",
            Self::Recovered => "recovered",
            Self::ThisPull => "this pull request",
            Self::Inherited => "inherited",
            Self::Infra => "infrastructure",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    Passed,
    Failed,
    /// Failed with another symptom.
    Differed,
    /// Failed, then passed on a retry.
    Flaked,
    /// Fell with many others to an unrelated symptom.
    Outage,
    NotRun,
    /// The build, or a part of it, could not be read.
    Unread,
}

impl Mark {
    /// Whether it says anything about the test itself.
    pub fn counts(self) -> bool {
        !matches!(self, Self::Outage | Self::NotRun | Self::Unread)
    }

    pub fn is_sighting(self) -> bool {
        matches!(self, Self::Failed | Self::Flaked)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Differed => "failed differently",
            Self::Flaked => "flaked",
            Self::Outage => "outage",
            Self::NotRun => "not run",
            Self::Unread => "not read",
        }
    }
}

/// As text, oldest first.
pub fn strip(marks: &[Mark]) -> String {
    let sign = |mark: &Mark| match mark {
        Mark::Passed => '✓',
        Mark::Failed => '✗',
        Mark::Differed => 'x',
        Mark::Flaked => '~',
        Mark::Outage => '!',
        Mark::NotRun => '·',
        Mark::Unread => '?',
    };
    marks.iter().rev().map(sign).collect()
}

/// Some of a job's failures against its runs, which are newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    pub job: Job,
    pub runs: Vec<Run>,
    pub rows: Vec<GridRow>,
    pub unlisted: usize,
}

impl Grid {
    /// How the job stands, in a word or as a strip.
    pub fn standing(&self) -> String {
        match &self.runs[..] {
            [] => "not read".to_owned(),
            [only] if only.superseded => format!("{} on an earlier push", only.result.label()),
            [only] => only.result.label().to_owned(),
            runs => strip(&runs.iter().map(Run::mark).collect::<Vec<_>>()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GridRow {
    /// Of its card in a build's own report.
    pub id: FailureId,
    pub name: Masked,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub name: Masked,
    /// A link to its builds that Prowlight opens.
    pub url: Option<Masked>,
    /// Why it could not be read.
    pub error: Option<Masked>,
}
