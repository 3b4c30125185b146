//! How a test fared in other builds.

use super::{Change, Outcome, counted, short_commit};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    pub job: String,
    /// A `gs://` address, which Prowlight opens.
    pub url: Option<String>,
    pub result: Outcome,
    pub started: Option<String>,
    pub commit: Option<String>,
    pub pull: Option<u64>,
    pub failures: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub verdict: Verdict,
    pub last_passed: Option<String>,
    pub first_failed: Option<String>,
    /// One for each of the report's runs.
    pub marks: Vec<Mark>,
    /// The commits between the last green and the first red build.
    pub range: Option<CommitRange>,
    /// The changes in that range, once asked.
    pub changes: Option<Vec<Change>>,
    /// Other pull requests on which the test failed.
    pub other_pulls: Option<Vec<u64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommitRange {
    pub repo: String,
    pub from: String,
    pub to: String,
    pub url: String,
}

impl CommitRange {
    pub fn new(repo: String, from: String, to: String) -> Self {
        Self { url: format!("https://github.com/{repo}/compare/{from}...{to}"), repo, from, to }
    }

    pub fn label(&self) -> String {
        format!("{}…{}", short_commit(&self.from), short_commit(&self.to))
    }
}

impl History {
    fn count(&self, wanted: Mark) -> usize {
        self.marks.iter().filter(|mark| **mark == wanted).count()
    }

    /// Whether the test has failed this way before.
    pub fn is_familiar(&self) -> bool {
        self.count(Mark::Failed) + self.count(Mark::Flaked) > 0
    }

    /// The counts behind the verdict.
    pub fn summary(&self) -> String {
        let [passed, differed] = [Mark::Passed, Mark::Differed].map(|mark| self.count(mark));
        let failed = self.count(Mark::Failed) + self.count(Mark::Flaked) + differed;
        let (ran, builds) = (failed + passed, counted(failed + passed, "earlier build"));
        let streak = self.marks.iter().take_while(|mark| **mark != Mark::Passed).filter(|mark| mark.counts()).count();
        let mut summary = match self.verdict {
            _ if ran == 0 => "no earlier build ran it".to_owned(),
            _ if failed == 0 => format!("passed in {passed} of {builds}"),
            Verdict::Regressed => format!("failing for {} builds in a row; passed in {passed} before", streak + 1),
            _ => format!("failed in {failed} of {builds}"),
        };
        if differed > 0 {
            summary += &format!("; {} with another symptom", counted(differed, "failure"));
        }
        if ran < self.marks.len() {
            summary += &format!("; {} more not counted", self.marks.len() - ran);
        }
        match self.other_pulls.as_deref() {
            Some([]) => summary += "; it failed on no other pull request",
            Some(pulls) => summary += &format!("; it also fails on {}", counted(pulls.len(), "other pull request")),
            None => {}
        }
        summary
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Regressed,
    Flaky,
    New,
    AlwaysFailing,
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
}

impl Mark {
    /// Whether it says anything about the test itself.
    pub fn counts(self) -> bool {
        !matches!(self, Self::Outage | Self::NotRun)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Differed => "failed differently",
            Self::Flaked => "flaked",
            Self::Outage => "outage",
            Self::NotRun => "not run",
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
    };
    marks.iter().rev().map(sign).collect()
}

/// The tests of a job that failed with one symptom, against the report's runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridGroup {
    pub symptom: String,
    /// Failures with it, in all the runs.
    pub count: usize,
    pub tests: Vec<GridRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridRow {
    pub id: String,
    pub name: String,
    pub marks: Vec<Mark>,
}
