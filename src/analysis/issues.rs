//! Finds issues for the failures. Text from a log that is not public goes into no request until the user agrees.

use super::matches::{RANKED_FAILURES, match_issues};
use super::{Analysis, State};
use crate::explain::secrets::safe;
use crate::protocol::Lookup;
use crate::related::{Issue, queries, repo};
use crate::report::{Failure, IssueMatch, Kind, Runner, Strength, thousands};
use crate::sources::sippy;
use std::collections::BTreeMap;

/// Leaves some of the minute's ten searches for the next build.
const SEARCHES: usize = 6;
const SEARCHES_WITH_TOKEN: usize = 20;
const SIPPY_TESTS: usize = 20;

impl Analysis {
    /// Sets the repository, and with it the issues that the text names.
    pub(super) fn choose_repo(&self, state: &mut State) {
        let report = &state.report;
        let of_suite = |failure: &Failure| match failure.runner {
            Runner::OpenShift => self.site.suite("openshift-tests"),
            _ => self.site.suite(failure.suite.as_deref()?),
        };
        let by_paths = || {
            let mut votes: BTreeMap<String, usize> = BTreeMap::new();
            for failure in report.failures.iter().take(200) {
                let paths = failure.location.iter().map(|place| &place.file).chain(&failure.suite);
                paths
                    .filter_map(|path| repo::resolve(path, &self.site.modules))
                    .for_each(|path| *votes.entry(path.repo).or_default() += 1);
            }
            votes.into_iter().max_by_key(|(_, count)| *count).map(|(repo, _)| repo)
        };
        let chosen = self.options.borrow().repo.clone();
        state.report.repo = chosen
            .or(state.own_issue.clone().map(|(repo, _)| repo))
            // Many repositories run these suites, but their flakes are filed where they are written.
            .or_else(|| report.failures.iter().find_map(of_suite).map(|(repo, _)| repo.to_owned()))
            .or_else(|| report.build.as_ref()?.repo.clone())
            .or_else(by_paths)
            .or_else(|| state.given_issues.first()?.repo.clone());
        state.index.set_all_aside();
        state.report.failures.iter_mut().for_each(|failure| failure.issues.clear());
        match_issues(state);
    }

    pub async fn add_issue_files(&self, files: crate::sources::Files) -> Result<(), String> {
        let name = files.first().map(|file| file.path.clone()).unwrap_or_default();
        let reading = self.read_files(files, None).await;
        let is_other = reading.main_log.is_some() || reading.found.junit_tests > 0;
        let problems =
            [reading.warnings(), Vec::from_iter(is_other.then(|| format!("{name} is not a list of issues.")))].concat();
        self.update(|state| {
            std::rc::Rc::make_mut(&mut state.given_issues).extend(reading.issues);
            self.choose_repo(state);
        });
        if problems.is_empty() { Ok(()) } else { Err(problems.join(" ")) }
    }

    pub async fn set_repo(&self, name: &str) {
        let name = name.trim().trim_start_matches("https://github.com/").trim_end_matches('/');
        if !name.is_empty() && !repo::is_valid(name) {
            let problem = "A repository is written as owner/name, such as kubernetes/kubernetes.";
            return self.update(|state| state.lookups.issues = Lookup::Stopped(problem.to_owned()));
        }
        self.options.borrow_mut().repo = Some(name.to_owned()).filter(|name| !name.is_empty());
        self.update(|state| self.choose_repo(state));
        self.find_issues().await;
    }

    pub async fn find_issues(&self) {
        if self.state().report.failures.is_empty() {
            return;
        }
        if self.state().report.failures.len() > RANKED_FAILURES {
            self.warn(format!(
                "Issues were looked up for the first {} failures only.",
                thousands(RANKED_FAILURES as u64)
            ));
        }
        self.update(|state| {
            state.lookups.issues = Lookup::Busy;
            state.lookups.unsent_queries.clear();
        });
        let given = self.state().given_issues.clone();
        let repo = self.state().report.repo.clone();
        self.add_issues(&given, repo.as_deref());
        let (outcome, ()) = futures::join!(self.ask_github(repo.as_deref()), self.ask_sippy());
        let has_looked = outcome == Ok(true) || !given.is_empty();
        self.update(|state| {
            if state.report.repo == repo {
                state.lookups.issues =
                    outcome.map_or_else(Lookup::Stopped, |_| if has_looked { Lookup::Done } else { Lookup::Idle });
            }
        });
    }

    /// `repo` is the one that they were fetched for, which the user may have changed since.
    fn add_issues(&self, issues: &[Issue], repo: Option<&str>) {
        if !issues.is_empty() && self.state().report.repo.as_deref() == repo {
            self.update(|state| {
                issues.iter().for_each(|issue| state.index.add(issue));
                match_issues(state);
            });
        }
    }

    fn may_send_text(&self) -> bool {
        self.state().is_public || self.options.borrow().may_search
    }

    /// A query that may not be sent is shown to the user, who can then agree to exactly that one.
    fn may_send(&self, service: &str, query: &str) -> bool {
        let shown = format!("{service}: {query}");
        let is_allowed = self.may_send_text() || self.state().agreed_queries.contains(&shown);
        if !is_allowed && !self.state().lookups.unsent_queries.contains(&shown) {
            self.state.borrow_mut().lookups.unsent_queries.push(shown);
        }
        is_allowed
    }

    pub async fn send_shown_queries(&self) {
        self.update(|state| state.agreed_queries.append(&mut state.lookups.unsent_queries));
        self.find_issues().await;
    }

    /// Whether it was asked at all.
    async fn ask_github(&self, repo: Option<&str>) -> Result<bool, String> {
        let Some(repo) = repo.filter(|_| !self.options.borrow().offline) else { return Ok(false) };
        let github = self.github();
        // A name that was worked out from a private log's paths is itself text from that log.
        let may_list =
            self.may_send_text() || self.options.borrow().repo.is_some() || self.site.repos.contains_key(repo);
        let mut listed = Ok(());
        if may_list {
            listed = github
                .labelled_issues(repo, self.site.labels_of(repo), &|issues| self.add_issues(issues, Some(repo)))
                .await;
        }
        let mut planned = searches(&self.state(), repo);
        planned.truncate(if github.token.is_some() { SEARCHES_WITH_TOKEN } else { SEARCHES });
        planned.retain(|query| self.may_send("GitHub", query));
        // Lists and searches have separate limits, so one may go on without the other.
        for query in &planned {
            // An earlier search may have found this one's issue.
            if searches(&self.state(), repo).contains(query) {
                self.add_issues(&github.search(query).await?, Some(repo));
            }
        }
        listed.map(|()| may_list || !planned.is_empty())
    }

    fn sippy_tests(&self) -> Vec<(usize, String)> {
        let report = &self.state().report;
        let is_openshift = report.repo.as_ref().is_some_and(|repo| self.site.has_sippy(repo));
        let tests =
            report.failures.iter().enumerate().filter(|(_, failure)| is_openshift && failure.kind == Kind::Test);
        tests.take(SIPPY_TESTS).map(|(at, failure)| (at, failure.name.clone())).collect()
    }

    async fn ask_sippy(&self) {
        if self.options.borrow().offline {
            return;
        }
        for (at, name) in self.sippy_tests().into_iter().filter(|(_, name)| self.may_send("Sippy", name)) {
            let Some(bugs) = sippy::bugs(&*self.host, &self.site.endpoints.sippy, &name).await else { return };
            self.update(|state| {
                let issues = &mut state.report.failures[at].issues;
                issues.retain(IssueMatch::is_on_github);
                issues.splice(0..0, bugs.into_iter().take(5));
            });
        }
    }

    /// Looks up how the closed issue at this URL ended.
    pub async fn resolve_issue(&self, url: &str) {
        let Some(parts) = regex!(r"^https://[^/]+/([\w-]+/[\w.-]+)/issues/(\d+)$").captures(url) else { return };
        let resolution = self.github().resolution(&parts[1], parts[2].parse().unwrap_or(0)).await;
        let mut link = resolution.unwrap_or_else(|label| crate::report::Link { label, url: url.to_owned() });
        link.label = safe(&link.label);
        self.update(|state| {
            let of_groups = state.report.groups.iter_mut().flat_map(|group| &mut group.issues);
            let issues = state.report.failures.iter_mut().flat_map(|failure| &mut failure.issues).chain(of_groups);
            issues
                .filter(|issue| issue.url.as_deref() == Some(url))
                .for_each(|issue| issue.resolution = Some(link.clone()));
        });
    }
}

/// Once for each symptom before once for each test, and only for what has no strong match yet.
fn searches(state: &State, repo: &str) -> Vec<String> {
    let is_open = |(failure, _): &(&Failure, _)| {
        failure.issues.iter().all(|issue| issue.strength == Strength::Weak || issue.title.is_none())
    };
    let unmatched = || state.report.failures.iter().zip(&state.facts.failures).take(RANKED_FAILURES).filter(is_open);
    let mut group = None;
    let leaders = unmatched().filter(|(failure, _)| group.replace(failure.group) != Some(failure.group));
    let by_symptom: Vec<String> = leaders
        .filter_map(|(failure, facts)| queries::for_symptom(&facts.symptom).or_else(|| queries::for_test(failure)))
        .collect();
    let mut seen = foldhash::HashSet::default();
    let phrases = by_symptom.into_iter().chain(unmatched().filter_map(|(failure, _)| queries::for_test(failure)));
    phrases.filter(|phrase| seen.insert(phrase.clone())).map(|phrase| queries::in_repo(&phrase, Some(repo))).collect()
}
