//! The one pipeline, from inputs to a report. `read` gives the cards; `look_up` then adds issues, history
//! and clues. The worker and the command differ only in their `Host`.

mod assemble;
mod changes;
mod clues;
mod compare;
mod documents;
pub mod example;
mod explained;
mod history;
mod input;
mod issues;
mod layout;
mod lists;
mod matches;
mod parse;
mod read;
mod reading;
mod records;
mod verdict;

use crate::explain::secrets::safe;
use crate::protocol::{Lookups, Progress, Row};
use crate::related::{Index, Issue};
use crate::report::Report;
use crate::sources::bucket::Storage;
use crate::sources::github::GitHub;
use crate::sources::url::{Anchor, Place};
use crate::sources::{Files, Host, Site};
use assemble::Facts;
use std::cell::{Ref, RefCell};
use std::rc::Rc;

pub enum Source {
    Url(String),
    Files(Files),
}

#[derive(Clone, Default)]
pub struct Options {
    /// Where to look for issues, if not where the input points.
    pub repo: Option<String>,
    pub token: Option<String>,
    pub offline: bool,
    /// The user allows text from a local log in searches.
    pub may_search: bool,
    /// How many earlier builds to read.
    pub history: usize,
    /// The earlier builds of a local one, newest first, each with its ID.
    pub earlier: Vec<(String, Files)>,
    /// How many bytes of logs may be downloaded for clues without asking.
    pub log_budget: u64,
}

pub enum Notice {
    Progress(Progress),
    Preview(Vec<Row>),
    /// The report or the state of a look-up is new.
    Changed,
}

type Listener = Box<dyn Fn(&Analysis, Notice)>;

pub struct Analysis {
    host: Rc<dyn Host>,
    pub site: Site,
    pub options: RefCell<Options>,
    listener: Listener,
    /// Look-ups run side by side, so this is never borrowed across an `await`.
    state: RefCell<State>,
}

#[derive(Default)]
pub struct State {
    pub report: Report,
    pub lookups: Lookups,
    pub main_log: Option<String>,
    pub anchor: Option<Anchor>,
    pub is_complete: bool,
    /// The link to a build, job or pull request, if it is fit to be stored.
    pub recent_link: Option<String>,
    facts: Facts,
    files: Files,
    /// The build in a bucket, and whether all of its files have been listed.
    bucket: Option<(Place, bool)>,
    /// Anyone may read all of the input, so its text may go into searches.
    is_public: bool,
    agreed_queries: Vec<String>,
    /// The issue that was opened, which is no match for its own failures.
    own_issue: Option<(String, u64)>,
    given_issues: Rc<Vec<Issue>>,
    index: Index,
    /// The passing run that the user gave, or why it is of no use.
    baseline: Option<Result<Files, String>>,
}

impl Analysis {
    pub fn new(host: Rc<dyn Host>, site: Site, options: Options, listener: impl Fn(&Self, Notice) + 'static) -> Self {
        Self { host, site, options: RefCell::new(options), listener: Box::new(listener), state: RefCell::default() }
    }

    pub fn state(&self) -> Ref<'_, State> {
        self.state.borrow()
    }

    /// Fails only if nothing could be read.
    pub async fn read(&self, sources: Vec<Source>) -> Result<(), String> {
        let input = self.resolve(sources).await;
        if input.files.is_empty() && !input.is_list {
            let why = Some(input.problems.join("\n")).filter(|why| !why.is_empty());
            return Err(why.unwrap_or_else(|| "There are no files to read.".to_owned()));
        }
        self.state.borrow_mut().files.clone_from(&input.files);
        let publish = &|partial: &_| self.publish(partial, &input, false);
        let watched = read::Watched { named: input.named_file.as_deref(), publish };
        let reading = self.read_files(input.files.clone(), Some(watched)).await;
        if reading.read_files == 0 && !input.is_list {
            return Err([input.problems, reading.warnings()].concat().join("\n"));
        }
        self.publish(&reading, &input, true);
        Ok(())
    }

    pub async fn look_up(&self) {
        futures::join!(self.find_issues(), self.read_history(), self.find_clues());
    }

    pub fn warn(&self, warning: String) {
        let warnings = &mut self.state.borrow_mut().report.warnings;
        let warning = safe(&warning);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    fn publish(&self, reading: &reading::Reading, input: &input::Input, is_complete: bool) {
        let (mut report, facts) = assemble::assemble(reading, input.build.as_ref(), self.host.now());
        report.warnings.splice(0..0, input.problems.iter().map(|problem| safe(problem)));
        self.update(|state| {
            if input.is_list && report.failures.is_empty() {
                state.report.warnings.append(&mut report.warnings);
                report = std::mem::take(&mut state.report);
            }
            (state.report, state.facts, state.is_complete) = (report, facts, is_complete);
            state.main_log = input.named_file.clone().or(reading.main_log.clone().map(|log| log.path));
            state.given_issues = Rc::new(if is_complete { reading.issues.clone() } else { Vec::new() });
            if is_complete {
                state.files.clone_from(&reading.files);
            }
            self.choose_repo(state);
        });
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.borrow_mut());
        (self.listener)(self, Notice::Changed);
    }

    fn progress(&self, task: &str, done: u64, total: u64) {
        (self.listener)(self, Notice::Progress(Progress { task: task.to_owned(), done, total }));
    }

    fn storage(&self) -> Storage<'_> {
        Storage { host: &*self.host, site: &self.site }
    }

    fn github(&self) -> GitHub<'_> {
        GitHub { host: &*self.host, api: &self.site.endpoints.github, token: self.options.borrow().token.clone() }
    }

    /// Every file of the input. A build in a bucket is listed in full only when this is first needed.
    pub async fn all_files(&self) -> Result<Files, String> {
        let unlisted = self.state().bucket.clone().filter(|(_, is_listed)| !is_listed);
        if let Some((place, _)) = unlisted {
            let mut listed = self.storage().files(&place, &[]).await.map_err(|refusal| refusal.explain(&place))?;
            let state = &mut *self.state.borrow_mut();
            let known: foldhash::HashSet<&str> = state.files.iter().map(|file| file.path.as_str()).collect();
            listed.retain(|file| !known.contains(file.path.as_str()));
            state.files.extend(listed);
            state.bucket = Some((place, true));
        }
        Ok(self.state().files.clone())
    }
}
