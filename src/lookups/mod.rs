//! What is found out after the cards are drawn. Each look-up reads a `Context` and returns a `Patch`.

pub mod causes;
pub mod changes;
pub mod compare;
pub mod documents;
pub mod files;
pub mod history;
mod input;
pub mod issues;
pub mod likeliest;
pub mod lists;
mod logs;
mod remembered;
mod runs;
pub mod source;
pub mod sweep;

pub use input::Input;

use crate::model::{
    Change, Clue, Failure, FailureId, Gap, History, IssueMatch, Link, Masked, PassRate, Report, Risk, Run, Snippet,
    Timeline,
};
use crate::pipeline::{Case, Evidence};
use crate::protocol::Progress;
use crate::sources::Platform;
use crate::sources::ci::BuildRef;
use crate::sources::github::GitHub;
use foldhash::HashMap;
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
    /// How many bytes of logs may be downloaded for clues without asking.
    pub log_budget: u64,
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
    History {
        runs: Vec<Run>,
        histories: HashMap<FailureId, History>,
        last_green: Option<BuildRef>,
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
