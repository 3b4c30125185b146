//! Finds issues for the failures. Text from a log that is not public goes into no request until the user agrees.

mod matches;
mod repo;
pub mod searches;
mod sippy;

pub use matches::{Matches, of_group};
pub use repo::choose_repo;

use super::{Context, Patch};
use crate::labels::thousands;
use crate::limits::LOOKED_UP_FAILURES;
use crate::model::{Error, Failure, FailureId, Masked};
use crate::protocol::Lookup;
use crate::related::{Index, Issue};
use crate::sources::github::GitHub;
use foldhash::HashSet;
use searches::{Search, may_send_any_text};
use std::rc::Rc;

/// Leaves some of the minute's ten searches for the next build.
const SEARCHES: usize = 6;
const SEARCHES_WITH_TOKEN: usize = 20;

pub struct Ending {
    pub status: Lookup,
    /// The failures for which nothing is left to search.
    pub searched: HashSet<FailureId>,
    /// These are as in `Lookups`.
    pub unsent_queries: Vec<String>,
    pub token_refusal: Option<Error>,
    pub resumes: Option<i64>,
}

/// `given` are the issues that came as files. `interim` gets what is found on the way.
pub async fn find(context: &Context<'_>, given: Rc<Index>, interim: &dyn Fn(Patch)) -> Vec<Patch> {
    let (report, has_given) = (&context.report, !given.is_empty());
    let github = context.github();
    let mut pool = Pool { context, matches: Matches::of(context, &given), index: given, interim };
    interim(Patch::Matches(pool.matches.clone()));
    let (mut on_github, mut on_sippy) = (Tally::default(), Tally::default());
    let (listed, asked_sippy) =
        futures::join!(pool.ask_github(&github, &mut on_github), sippy::ask(context, &mut on_sippy, interim));

    let is_searched = |failure: &&Failure| {
        let is_settled = |search: &Search| match search {
            Search::GitHub(_) => on_github.made.contains(search) || pool.matches.has_strong(failure.id),
            Search::Sippy(_) => on_sippy.made.contains(search),
        };
        searches::of(failure, report, &context.evidence, &context.platform.site).iter().all(is_settled)
    };
    let has_looked = listed == Ok(true) || !on_github.made.is_empty() && listed.is_ok();
    let looked_up = report.failures.iter().take(if has_looked { LOOKED_UP_FAILURES } else { 0 });
    let faults: Vec<Error> = [listed.err(), asked_sippy.err()].into_iter().flatten().collect();
    let mut patches = vec![Patch::IssuesEnded(Ending {
        status: Error::joined(&faults)
            .map_or(if has_looked || has_given { Lookup::Done } else { Lookup::Idle }, Lookup::Stopped),
        searched: looked_up.filter(is_searched).map(|failure| failure.id).collect(),
        unsent_queries: [&on_github.unsent[..], &on_sippy.unsent].concat(),
        token_refusal: github.token_refusal.get().cloned(),
        resumes: github.resumes.get(),
    })];
    if report.failures.len() > LOOKED_UP_FAILURES {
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

/// What became of the searches in one service.
#[derive(Default)]
struct Tally {
    made: HashSet<Search>,
    /// They wait for the user's consent.
    unsent: Vec<String>,
}

impl Tally {
    fn admits(&mut self, search: &Search, context: &Context) -> bool {
        let is_allowed = search.may_be_sent(context);
        if !is_allowed && !self.unsent.contains(&search.to_string()) {
            self.unsent.push(search.to_string());
        }
        is_allowed
    }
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

    /// Whether the repository's issues were listed.
    async fn ask_github(&mut self, github: &GitHub<'_>, tally: &mut Tally) -> Result<bool, Error> {
        let context = self.context;
        let (Some(repo), false) = (context.report.repo.as_deref(), context.options.offline) else { return Ok(false) };
        // A name that was worked out from a private log's paths is itself text from that log.
        let is_repo_public = context.options.repo.is_some() || context.platform.site.repos.contains_key(repo);
        let may_list = may_send_any_text(context) || is_repo_public;
        let listed = if may_list { github.labelled_issues(repo, &mut |issues| self.add(issues)).await } else { Ok(()) };

        // Lists and searches have separate limits, so one may go on without the other.
        let most = if github.token().is_some() { SEARCHES_WITH_TOKEN } else { SEARCHES };
        let is_planned = |(at, search): &(usize, Search)| *at < most || search.is_agreed(context);
        let planned = self.searches(repo).into_iter().enumerate().filter(is_planned).map(|(_, search)| search);
        let planned: Vec<Search> = planned.filter(|search| tally.admits(search, context)).collect();
        for search in planned {
            // An earlier search may have found this one's issue.
            if let Search::GitHub(query) = &search
                && self.searches(repo).contains(&search)
            {
                self.add(&github.search(query).await?);
                tally.made.insert(search);
            }
        }
        listed.map(|()| may_list)
    }

    /// For each problem before each test, and only for what has no strong match yet.
    fn searches(&self, repo: &str) -> Vec<Search> {
        let failures = self.context.report.failures.iter().take(LOOKED_UP_FAILURES);
        let unmatched: Vec<&Failure> = failures.filter(|failure| !self.matches.has_strong(failure.id)).collect();
        let all = |failure: &Failure| {
            let shared = searches::for_problem(failure, &self.context.evidence, repo);
            shared.into_iter().chain(searches::for_test(failure, repo))
        };
        let by_problem = unmatched.chunk_by(|a, b| a.group == b.group).filter_map(|members| all(members[0]).next());
        let mut seen = HashSet::default();
        by_problem
            .chain(unmatched.iter().flat_map(|failure| all(failure)))
            .filter(|search| seen.insert(search.clone()))
            .collect()
    }
}
