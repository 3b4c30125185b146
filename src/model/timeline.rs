//! What happened when: the tests, and below them what went wrong in the cluster.

use super::{Failure, FailureId, Masked};
use serde::{Deserialize, Serialize};

/// Times are milliseconds since 1970, on the tests' own clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub from: i64,
    pub to: i64,
    pub lanes: Vec<Lane>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub name: Masked,
    pub moments: Vec<Moment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub from: i64,
    pub to: i64,
    pub sort: MomentSort,
    pub label: Masked,
    /// Its file and line.
    pub place: Option<(Masked, u32)>,
    pub failure: Option<FailureId>,
    /// It is in the namespace of some test, and so of no concern to the others.
    pub is_of_one_test: bool,
}

/// Later ones are drawn over earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MomentSort {
    Passed,
    Failed,
    Warning,
    Error,
    Down,
}

impl MomentSort {
    pub fn label(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Warning => "warning",
            Self::Error => "error",
            Self::Down => "down",
        }
    }
}

impl Timeline {
    /// One test's stretch, with what may concern it. Nothing, if that is only the test itself.
    pub fn of_failure(&self, failure: &Failure) -> Option<Self> {
        let own = self.lanes.iter().flat_map(|lane| &lane.moments).find(|moment| moment.failure == Some(failure.id))?;
        let margin = ((own.to - own.from) / 10).max(2000);
        let (from, to) = (own.from - margin, own.to + margin);
        let is_clue = |(source, line): &(Masked, u32)| {
            failure.clues.iter().any(|clue| (&clue.source, clue.line) == (source, *line))
        };
        let concerns = |moment: &&Moment| match moment.sort {
            MomentSort::Passed | MomentSort::Failed => moment.failure == own.failure,
            _ => {
                moment.from <= to
                    && moment.to >= from
                    && (!moment.is_of_one_test || moment.place.as_ref().is_some_and(is_clue))
            }
        };
        let lane = |lane: &Lane| Lane {
            name: lane.name.clone(),
            moments: lane.moments.iter().filter(concerns).cloned().collect(),
        };
        let lanes: Vec<Lane> = self.lanes.iter().map(lane).filter(|lane| !lane.moments.is_empty()).collect();
        (lanes.len() > 1).then_some(Self { from, to, lanes })
    }
}
