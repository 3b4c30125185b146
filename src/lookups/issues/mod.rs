//! Finds issues for the failures. Text from a log that is not public goes into no request until the user agrees.

mod matches;
mod repo;

pub use matches::{Matches, of_group};
pub use repo::choose_repo;

use super::{Context, Patch};
use crate::labels::thousands;
use crate::limits::LOOKED_UP_FAILURES;
use crate::model::{Error, Failure, Kind, Masked};
use crate::protocol::Lookup;
use crate::related::{Index, Issue, queries};
use crate::sources::sippy;
use foldhash::HashSet;
use std::rc::Rc;

/// Leaves some of the minute's ten searches for the next build.
const SEARCHES: usize = 6;
const SEARCHES_WITH_TOKEN: usize = 20;
const SIPPY_TESTS: usize = 20;
const BUGS_OF_A_TEST: usize = 5;

/// `given` are the issues that came as files. `interim` gets what is found on the way.
pub async fn find(context: &Context<'_>, given: Rc<Index>, interim: &dyn Fn(Patch)) -> Vec<Patch> {
    let has_given = !given.is_empty();
    let mut pool = Pool { context, matches: Matches::of(context, &given), index: given, interim };
    interim(Patch::Matches(pool.matches.clone()));
    let mut unsent_queries = Vec::new();
    let (asked, unsent_tests) = futures::join!(pool.ask_github(&mut unsent_queries), ask_sippy(context, interim));
    unsent_queries.extend(unsent_tests);
    let status = match asked {
        Ok(has_asked) if has_asked || has_given => Lookup::Done,
        Ok(_) => Lookup::Idle,
        Err(error) => Lookup::Stopped(error),
    };
    let mut patches = vec![Patch::IssuesEnded { status, unsent_queries }];
    if context.report.failures.len() > LOOKED_UP_FAILURES {
        let most = thousands(LOOKED_UP_FAILURES as u64);
        patches.push(Patch::Warning(format!("Issues were looked up for the first {most} failures only.")));
    }
    patches
}

/// Looks up how the closed issue at this address ended.
pub async fn resolve(context: &Context<'_>, url: Masked) -> Result<Vec<Patch>, Error> {
    let Some(parts) = regex!(r"^https://[^/]+/([\w-]+/[\w.-]+)/issues/(\d+)$").captures(&url) else {
        return Ok(Vec::new());
    };
    let link = context.github().resolution(&parts[1], parts[2].parse().unwrap_or(0)).await?;
    Ok(vec![Patch::Resolution(url.clone(), link)])
}

fn may_send_any_text(context: &Context) -> bool {
    !context.input.is_private || context.options.may_search
}

/// A query that may not be sent goes to `unsent`. The user sees those, and can agree to exactly them.
fn may_send(context: &Context, service: &str, query: &str, unsent: &mut Vec<String>) -> bool {
    let shown = format!("{service}: {query}");
    let is_allowed = may_send_any_text(context) || context.options.agreed_queries.contains(&shown);
    if !is_allowed && !unsent.contains(&shown) {
        unsent.push(shown);
    }
    is_allowed
}

/// The issues that are known so far.
struct Pool<'a> {
    context: &'a Context<'a>,
    index: Rc<Index>,
    matches: Matches,
    interim: &'a dyn Fn(Patch),
}

impl Pool<'_> {
    fn add(&mut self, issues: &[Issue]) {
        if issues.is_empty() {
            return;
        }
        let index = Rc::make_mut(&mut self.index);
        index.add(issues);
        self.matches = Matches::of(self.context, index);
        (self.interim)(Patch::Matches(self.matches.clone()));
    }

    /// Whether it was asked at all.
    async fn ask_github(&mut self, unsent: &mut Vec<String>) -> Result<bool, Error> {
        let context = self.context;
        let (Some(repo), false) = (context.report.repo.as_deref(), context.options.offline) else { return Ok(false) };
        let github = context.github();
        // A name that was worked out from a private log's paths is itself text from that log.
        let is_repo_public = context.options.repo.is_some() || context.platform.site.repos.contains_key(repo);
        let may_list = may_send_any_text(context) || is_repo_public;
        let listed = if may_list { github.labelled_issues(repo, &mut |issues| self.add(issues)).await } else { Ok(()) };

        // Lists and searches have separate limits, so one may go on without the other.
        let mut planned = self.searches(repo);
        planned.truncate(if github.token.is_some() { SEARCHES_WITH_TOKEN } else { SEARCHES });
        planned.retain(|query| may_send(context, "GitHub", query, unsent));
        for query in &planned {
            // An earlier search may have found this one's issue.
            if self.searches(repo).contains(query) {
                self.add(&github.search(query).await?);
            }
        }
        listed.map(|()| may_list || !planned.is_empty())
    }

    /// Once for each symptom before once for each test, and only for what has no strong match yet.
    fn searches(&self, repo: &str) -> Vec<String> {
        let failures = self.context.report.failures.iter().take(LOOKED_UP_FAILURES);
        let unmatched: Vec<&Failure> = failures.filter(|failure| !self.matches.has_strong(failure.id)).collect();
        let leaders = unmatched.chunk_by(|a, b| a.group == b.group).map(|members| members[0]);
        let by_symptom = leaders.filter_map(|failure| {
            queries::for_symptom(&self.context.evidence.of(failure).symptom).or_else(|| queries::for_test(failure))
        });
        let by_test = unmatched.iter().filter_map(|failure| queries::for_test(failure));
        let mut seen = HashSet::default();
        let phrases = by_symptom.chain(by_test).filter(|phrase| seen.insert(phrase.clone()));
        phrases.map(|phrase| queries::in_repo(&phrase, Some(repo))).collect()
    }
}

/// Gives the queries that it may not send.
async fn ask_sippy(context: &Context<'_>, interim: &dyn Fn(Patch)) -> Vec<String> {
    let mut unsent = Vec::new();
    let is_openshift = context.report.repo.as_ref().is_some_and(|repo| context.platform.site.has_sippy(repo));
    if context.options.offline || !is_openshift {
        return unsent;
    }
    for test in context.report.failures.iter().filter(|failure| failure.kind == Kind::Test).take(SIPPY_TESTS) {
        if !may_send(context, "Sippy", &test.name, &mut unsent) {
            continue;
        }
        let Some(mut bugs) = sippy::bugs(context.platform, &test.name).await else { break };
        bugs.truncate(BUGS_OF_A_TEST);
        interim(Patch::Bugs(test.id, bugs));
    }
    unsent
}
