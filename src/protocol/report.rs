//! The part of a report that is on screen.

use super::Choices;
use crate::model::card::{Card, Problem};
use crate::model::facts::{Footnote, Phrase};
use crate::model::{Error, FailureId, Grid, Masked, Outcome, Timeline};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// Which cards are wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub filter: String,
    pub flat: bool,
    /// One entry for each press of "show more": a member of the group, or `None` for the list itself.
    pub more: Vec<Option<FailureId>>,
    /// A card that must be among them.
    pub focus: Option<FailureId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub overview: Overview,
    pub lookups: Lookups,
    pub choices: Choices,
    pub sections: Vec<Section>,
    /// The listed cards that are new or changed.
    pub cards: Vec<Card>,
    /// How many failures pass the filter.
    pub matching: usize,
    /// How many further groups, or cards of a flat list, "show more" has to offer.
    pub unlisted: usize,
    pub has_log: bool,
    /// The link to list among the recent ones.
    pub recent_link: Option<String>,
    /// The file that the pasted link points at, and any lines in it.
    pub anchor: Option<(String, Option<(u32, u32)>)>,
    /// More files are still being read.
    pub is_interim: bool,
}

/// What stands around the cards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub result: Outcome,
    pub verdict: Masked,
    /// For the tab, and for the list of recent builds.
    pub title: String,
    /// Empty for a bare log.
    pub build: Vec<Phrase>,
    pub repo: Option<Masked>,
    pub failures: usize,
    pub warnings: Vec<Masked>,
    /// Opening the input again may fill a gap.
    pub may_retry: bool,
    pub timeline: Option<Timeline>,
    pub has_outage: bool,
    /// Set for a survey: the first jobs with their problems, and how many there are.
    pub jobs: Option<(Vec<Rc<Grid>>, usize)>,
    /// What to call the short form of a survey.
    pub digest: Option<String>,
    /// Verdicts rest on a number of builds that can be raised.
    pub may_read_further: bool,
    pub footnotes: Vec<Footnote>,
    pub folded: Vec<Masked>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// Absent in a flat list.
    pub problem: Option<Problem>,
    pub cards: Vec<FailureId>,
    pub unlisted: usize,
}

/// The state of the work that goes on after the cards are drawn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lookups {
    pub have_begun: bool,
    pub issues: Lookup,
    pub history: Lookup,
    pub clues: Lookup,
    /// Searches that wait for the user's consent.
    pub unsent_queries: Vec<String>,
    /// GitHub refused the token, and was asked without it.
    pub token_refusal: Option<Error>,
    /// When GitHub's rate limit ends, in milliseconds since 1970.
    pub issues_resume: Option<i64>,
    /// Bytes of logs that wait for the user's consent.
    pub unread_log_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Lookup {
    #[default]
    Idle,
    Busy,
    Done,
    Stopped(Error),
}
