//! The only state that changes. `State` takes patches, and `Session` runs the work that makes them.

pub mod example;
mod session;
mod survey;

pub use session::{Notice, Session};

use crate::lookups::compare::Baseline;
use crate::lookups::history::Judged;
use crate::lookups::issues::{self, Matches};
use crate::lookups::{Input, Options, Patch};
use crate::model::{Error, Failure, FailureId, Gap, History, IssueMatch, Link, Masked, PassRate, Purpose, Report};
use crate::pipeline::{Assessment, Case, Evidence, detail, problems};
use crate::protocol::{Lookup, Lookups};
use crate::related::{Index, Issue};
use crate::sources::Files;
use crate::sources::ci::BuildRef;
use foldhash::HashMap;
use futures::future::AbortHandle;
use std::rc::Rc;

#[derive(Default)]
pub struct State {
    pub options: Options,
    pub input: Rc<Input>,
    /// A look-up keeps the one that it began with, so this is copied on writing.
    pub report: Rc<Report>,
    pub evidence: Rc<Evidence>,
    pub lookups: Lookups,
    pub stage: Stage,
    /// The issues that came as files, and their index once a look-up has needed it.
    given_issues: Vec<Issue>,
    given_index: Option<Rc<Index>>,
    /// A card's issues are put together from these three.
    matches: Matches,
    sippy: HashMap<FailureId, (Vec<IssueMatch>, Option<PassRate>)>,
    resolutions: HashMap<Masked, Link>,
    /// Each test's own. On its card, the verdict also depends on its problem.
    histories: HashMap<FailureId, History>,
    /// Stops the search for issues that is under way.
    issue_search: Option<AbortHandle>,
    sweep: Option<AbortHandle>,
    given_baseline: Option<Result<Files, Error>>,
    last_green: Option<BuildRef>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    /// There is no report yet.
    #[default]
    Empty,
    /// The report is of some of the files.
    Interim,
    Read,
}

impl State {
    fn report_mut(&mut self) -> &mut Report {
        Rc::make_mut(&mut self.report)
    }

    fn take_assessment(&mut self, mut assessment: Assessment, input: Input, stage: Stage) {
        if stage == Stage::Interim {
            let verdict = &mut assessment.report.verdict;
            *verdict = verdict.edited(|line| format!("So far, with more to read: {line}"));
        }
        let judged =
            assessment.report.failures.iter().filter_map(|failure| Some((failure.id, failure.history.clone()?)));
        self.histories = judged.collect();
        self.report = Rc::new(assessment.report);
        self.evidence = Rc::new(assessment.evidence);
        self.input = Rc::new(input);
        self.stage = stage;
    }

    fn give_issues(&mut self, issues: Vec<Issue>) {
        self.given_issues.extend(issues);
        self.given_index = None;
    }

    fn given_index(&mut self) -> Rc<Index> {
        let index = self.given_index.get_or_insert_with(|| {
            let mut index = Index::default();
            index.add(&self.given_issues);
            Rc::new(index)
        });
        index.clone()
    }

    /// An earlier search was for another repository or with another token, so it must send nothing more.
    fn begin_issue_search(&mut self, search: AbortHandle) {
        if let Some(earlier) = self.issue_search.replace(search) {
            earlier.abort();
        }
        self.lookups.issues = Lookup::Busy;
        self.lookups.unsent_queries.clear();
        self.lookups.issues_resume = None;
    }

    fn baseline(&self) -> Baseline {
        self.given_baseline.clone().map_or_else(|| Baseline::LastGreen(self.last_green.clone()), Baseline::Given)
    }

    fn apply(&mut self, patch: Patch) {
        match patch {
            Patch::Matches(matches) => {
                self.matches = matches;
                self.put_issues_on_cards();
            }
            Patch::Risk(risk) => self.report_mut().risk = risk,
            Patch::Sippy { id, bugs, pass_rate } => {
                self.sippy.insert(id, (bugs, pass_rate));
                self.put_issues_on_cards();
            }
            Patch::Resolution(url, link) => {
                self.resolutions.insert(url, link);
                self.put_issues_on_cards();
            }
            Patch::IssuesEnded(issues::Ending { status, searched, unsent_queries, token_refusal, resumes }) => {
                self.report_mut()
                    .failures
                    .iter_mut()
                    .for_each(|failure| failure.searched = searched.contains(&failure.id));
                let others = std::mem::take(&mut self.lookups);
                self.lookups =
                    Lookups { issues: status, unsent_queries, token_refusal, issues_resume: resumes, ..others };
                // There the order and the verdict tell what is tracked.
                if self.report.is_survey() {
                    self.arrange();
                }
            }
            Patch::History(judged) => {
                let Judged { runs, base_runs, histories, last_green, gaps } = *judged;
                (self.report_mut().runs, self.report_mut().other_runs) = (runs, base_runs);
                self.histories = histories;
                self.arrange();
                self.replace_gaps(Purpose::History, gaps);
                self.last_green = last_green;
                self.lookups.history = Lookup::Done;
            }
            Patch::PartJudged(judged) => {
                let report = self.report_mut();
                report.other_runs.extend(judged.runs.into_iter().chain(judged.base_runs));
                report.gaps.extend(judged.gaps);
                self.histories.extend(judged.histories);
                self.arrange();
            }
            Patch::PartExplained { failures, gaps } => {
                self.report_mut().gaps.extend(gaps);
                self.take_whole_failures(failures);
            }
            Patch::Changes(id, changes) => {
                self.histories.entry(id).and_modify(|history| history.changes = Some(changes));
                self.arrange();
            }
            Patch::Source(id, snippet) => {
                let failure = self.report_mut().failures.iter_mut().find(|failure| failure.id == id);
                failure.into_iter().for_each(|failure| failure.snippet = Some(snippet.clone()));
            }
            Patch::Causes { failures, timeline, gaps } => {
                self.take_causes(failures);
                self.report_mut().timeline = timeline;
                self.replace_gaps(Purpose::Clues, gaps);
            }
            Patch::Guess(guess) => {
                let (better, case) = *guess;
                Rc::make_mut(&mut self.evidence).replace(better.id, case);
                let guessed = self.report_mut().failures.iter_mut().filter(|failure| failure.id == better.id);
                guessed.for_each(|failure| *failure = better.clone());
                self.arrange();
            }
            Patch::NewLines { lines, gaps } => {
                self.report_mut().new_lines = lines;
                self.replace_gaps(Purpose::Comparison, gaps);
            }
            Patch::LargeLogs(bytes) => self.lookups.unread_log_bytes = bytes,
            Patch::Warning(warning) => {
                let warning = Masked::new(warning);
                if !self.report.warnings.contains(&warning) {
                    self.report_mut().warnings.push(warning);
                }
            }
        }
    }

    fn take_causes(&mut self, explained: Vec<Failure>) {
        let mut explained: HashMap<FailureId, Failure> = explained.into_iter().map(|one| (one.id, one)).collect();
        let mut has_changed = false;
        for failure in &mut Rc::make_mut(&mut self.report).failures {
            let Some(Failure { clues, cause, outage, .. }) = explained.remove(&failure.id) else { continue };
            has_changed |= failure.cause != cause;
            failure.clues = [detail::runners_up(self.evidence.of(failure)), clues].concat();
            (failure.cause, failure.outage) = (cause, outage);
        }
        if has_changed {
            self.arrange();
        }
    }

    /// In place of what a survey's records had kept of them.
    fn take_whole_failures(&mut self, whole: Vec<(Failure, Rc<Case>)>) {
        let mut whole: HashMap<FailureId, _> =
            whole.into_iter().map(|(failure, case)| (failure.id, (failure, case))).collect();
        for kept in &mut Rc::make_mut(&mut self.report).failures {
            let Some((failure, case)) = whole.remove(&kept.id) else { continue };
            Rc::make_mut(&mut self.evidence).replace(kept.id, case);
            *kept = Failure { sighting: kept.sighting.take(), searched: kept.searched, ..failure };
        }
        self.put_issues_on_cards();
        self.arrange();
    }

    fn arrange(&mut self) {
        let report = Rc::make_mut(&mut self.report);
        report.failures.iter_mut().for_each(|failure| failure.history = self.histories.get(&failure.id).cloned());
        problems::arrange(report, &self.evidence);
        self.put_issues_on_cards();
    }

    fn replace_gaps(&mut self, purpose: Purpose, gaps: Vec<Gap>) {
        let all = &mut self.report_mut().gaps;
        all.retain(|gap| gap.needed_for != purpose);
        // A file that cards were made from is told of once.
        let is_told = |gap: &Gap| all.iter().any(|told| told.error == gap.error);
        let new: Vec<Gap> = gaps.into_iter().filter(|gap| !is_told(gap)).collect();
        all.extend(new);
        // Look-ups end in any order.
        all.sort_by_key(|gap| gap.needed_for as u8);
    }

    fn put_issues_on_cards(&mut self) {
        let resolved = |issue: &IssueMatch| {
            let resolution = issue.url.as_ref().and_then(|url| self.resolutions.get(url)).cloned();
            IssueMatch { resolution, ..issue.clone() }
        };
        let report = Rc::make_mut(&mut self.report);
        for failure in &mut report.failures {
            let (bugs, pass_rate) =
                self.sippy.get(&failure.id).map_or((None, None), |(bugs, rate)| (Some(bugs), *rate));
            failure.pass_rate = pass_rate;
            let issues = bugs.into_iter().chain(self.matches.issues.get(&failure.id));
            failure.issues = issues.flatten().map(resolved).collect();
            failure.changes = self.matches.changes.get(&failure.id).cloned().unwrap_or_default();
        }
        for members in report.failures.chunk_by(|a, b| a.group == b.group) {
            report.groups[members[0].group].issues = issues::of_group(members);
        }
        report.suite_issues = self.matches.of_suite.iter().map(resolved).collect();
    }
}
