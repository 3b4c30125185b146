//! The searches that are made for a failure, and which of them may be sent.

use crate::lookups::Context;
use crate::model::{Failure, Kind, Masked, Report};
use crate::pipeline::Evidence;
use crate::related::queries;
use crate::sources::Site;

/// Text that would leave the machine, and where to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Search {
    GitHub(String),
    /// A test's name.
    Sippy(String),
}

impl std::fmt::Display for Search {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::GitHub(query) => write!(formatter, "GitHub: {query}"),
            Self::Sippy(test) => write!(formatter, "Sippy: {test}"),
        }
    }
}

impl Search {
    /// The user sees a search as it is displayed, and agrees to exactly that.
    pub(super) fn is_agreed(&self, context: &Context) -> bool {
        context.options.agreed_queries.contains(&self.to_string())
    }

    pub(super) fn may_be_sent(&self, context: &Context) -> bool {
        may_send_any_text(context) || self.is_agreed(context)
    }
}

pub(super) fn may_send_any_text(context: &Context) -> bool {
    !context.input.is_private || context.options.may_search
}

/// For its cause and its symptom, which it shares with its problem.
pub(super) fn for_problem(failure: &Failure, evidence: &Evidence, repo: &str) -> Vec<Search> {
    let phrases =
        [failure.cause.as_ref().and_then(queries::for_cause), queries::for_symptom(&evidence.of(failure).symptom)];
    phrases.into_iter().flatten().map(|phrase| Search::GitHub(queries::in_repo(&phrase, Some(repo)))).collect()
}

pub(super) fn for_test(failure: &Failure, repo: &str) -> Option<Search> {
    Some(Search::GitHub(queries::in_repo(&queries::for_test(failure)?, Some(repo))))
}

/// With its double spaces and its `[It]`.
pub fn exact_name(failure: &Failure, evidence: &Evidence) -> Masked {
    let written = evidence.of(failure).merged.findings.iter().find_map(|finding| finding.written_name.as_ref());
    written.map_or_else(|| failure.name.clone(), Masked::new)
}

/// All of them. There are none while the repository is unknown.
pub fn of(failure: &Failure, report: &Report, evidence: &Evidence, site: &Site) -> Vec<Search> {
    let Some(repo) = &report.repo else { return Vec::new() };
    let in_sippy = (failure.kind == Kind::Test && site.has_sippy(repo))
        .then(|| Search::Sippy(exact_name(failure, evidence).to_string()));
    for_problem(failure, evidence, repo).into_iter().chain(for_test(failure, repo)).chain(in_sippy).collect()
}
