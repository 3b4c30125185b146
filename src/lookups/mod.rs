//! What is found out after the cards are drawn. Each look-up reads a `Context` and returns a `Patch`.

pub mod causes;
pub mod changes;
pub mod compare;
pub mod documents;
pub mod files;
pub mod history;
mod input;
pub mod issues;
mod jobs;
pub mod likeliest;
mod logs;
mod remembered;
mod runs;
pub mod source;
pub mod survey;
pub mod sweep;

pub use input::Input;

use crate::model::{
    Change, Clue, Failure, FailureId, Gap, IssueMatch, Link, Masked, PassRate, Report, Risk, Snippet, Timeline,
};
use crate::pipeline::{Case, Evidence};
use crate::protocol::Progress;
use crate::sources::Platform;
use crate::sources::github::GitHub;
use std::rc::Rc;

/// The user's choices.
#[derive(Clone, Default)]
pub struct Options {
    /// Where to look for issues, if not where the input points.
    pub repo: Option<String>,
    pub token: Option<String>,
    pub offline: bool,
    /// Any text from a local log may go into searches.
    pub may_search: bool,
    /// The user has asked for these searches, so they are sent whatever the log and however many others there are.
    pub agreed_queries: Vec<String>,
    /// How many earlier builds to read.
    pub history: usize,
    /// Otherwise a survey takes its own usual number.
    pub is_history_chosen: bool,
    /// How many times the user has asked to read twice as far back.
    pub doublings: u32,
    /// How many bytes of logs may be downloaded for clues without asking.
    pub log_budget: u64,
}

impl Options {
    fn depth(&self, usual: usize) -> usize {
        (if self.is_history_chosen && self.history > 0 { self.history } else { usual }) << self.doublings
    }

    pub fn builds_of_a_job(&self) -> usize {
        self.depth(30)
    }

    /// A pull request may have several red jobs, so each gets fewer than a lone build does.
    fn runs_beside_a_part(&self) -> usize {
        self.depth(8)
    }
}

/// The state as it was when a look-up began.
pub struct Context<'a> {
    pub platform: &'a Platform,
    pub options: Options,
    pub input: Rc<Input>,
    pub report: Rc<Report>,
    pub evidence: Rc<Evidence>,
    pub listener: Box<dyn Fn(Progress) + 'a>,
}

/// What a look-up found.
pub enum Patch {
    /// The issues on GitHub so far.
    Matches(issues::Matches),
    Risk(Option<Risk>),
    Sippy {
        id: FailureId,
        bugs: Vec<IssueMatch>,
        pass_rate: Option<PassRate>,
    },
    IssuesEnded(issues::Ending),
    /// How the issue at an address was closed.
    Resolution(Masked, Link),
    History(Box<history::Judged>),
    /// Of one build of a survey.
    PartJudged(Box<history::Judged>),
    PartExplained {
        failures: Vec<(Failure, Rc<Case>)>,
        gaps: Vec<Gap>,
    },
    /// What was merged in a failure's range of commits.
    Changes(FailureId, Vec<Change>),
    Source(FailureId, Snippet),
    Causes {
        /// Of these, only the clues and the cause count.
        failures: Vec<Failure>,
        timeline: Option<Timeline>,
        gaps: Vec<Gap>,
    },
    /// A better guess, in the place of the failure with its ID.
    Guess(Box<(Failure, Case)>),
    NewLines {
        lines: Vec<Clue>,
        gaps: Vec<Gap>,
    },
    /// How many bytes of logs were too many to download unasked.
    LargeLogs(u64),
    Warning(String),
}

impl Context<'_> {
    fn github(&self) -> GitHub<'_> {
        GitHub::new(self.platform, self.options.token.as_deref())
    }

    fn progress(&self, task: &str, done: u64, total: u64) {
        (self.listener)(Progress { task: task.to_owned(), done, total });
    }
}
