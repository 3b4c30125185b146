//! Which of the known issues and changes concern each failure and each group.

use crate::formats::Mention;
use crate::limits::LOOKED_UP_FAILURES;
use crate::lookups::Context;
use crate::model::{Change, Failure, FailureId, IssueMatch, IssueRef, Masked, Strength};
use crate::related::{self, Index, Sought};
use foldhash::HashMap;
use std::collections::BTreeMap;

const CHANGES_OF_A_FAILURE: usize = 20;
const ISSUES_OF_A_GROUP: usize = 3;

#[derive(Clone, Default)]
pub struct Matches {
    /// A failure with no match has no entry.
    pub issues: HashMap<FailureId, Vec<IssueMatch>>,
    pub changes: HashMap<FailureId, Vec<Change>>,
    pub of_suite: Vec<IssueMatch>,
}

impl Matches {
    /// With an empty index, these are the issues that the text itself names.
    pub fn of(context: &Context, index: &Index) -> Self {
        let (report, evidence) = (&context.report, &context.evidence);
        let repo = report.repo.as_deref();
        let own_issue = context.input.own_issue.as_ref();
        let own_url = own_issue.and_then(|(repo, number)| IssueRef { repo: None, number: *number }.url(Some(repo)));
        let is_own = |issue: &IssueMatch| own_url.is_some() && issue.url.as_deref() == own_url.as_deref();
        let changes = ChangesByIssue::new(&report.changes, repo);
        let of_suite = evidence.suite_mentions.iter().map(|mention| named(mention, index, repo)).collect();

        let mut matches = Self { of_suite, ..Self::default() };
        for (at, failure) in report.failures.iter().enumerate() {
            let (case, build) = (evidence.of(failure), report.build_of(failure));
            let started = build.and_then(|build| build.started.as_ref());
            let mentions = case.merged.findings.iter().flat_map(|finding| &finding.mentions);
            let mut candidates: Vec<IssueMatch> = mentions.map(|mention| named(mention, index, repo)).collect();
            if at < LOOKED_UP_FAILURES && !index.is_empty() {
                candidates.extend(related::rank(index, &Sought { failure, symptom: &case.symptom, build, repo }));
            }
            let mut issues: Vec<IssueMatch> = Vec::new();
            for issue in candidates.into_iter().filter(|issue| !is_own(issue)) {
                if issues.iter().all(|other| other.key != issue.key) {
                    let was_closed = issue.closed_at.as_ref().is_some_and(|closed| Some(closed) < started);
                    issues.push(IssueMatch { is_back: was_closed && issue.strength == Strength::Strong, ..issue });
                }
            }
            if !issues.is_empty() {
                matches.changes.insert(failure.id, changes.concerning(&issues));
                matches.issues.insert(failure.id, issues);
            }
        }
        matches
    }

    /// One that is known only by its number does not count.
    pub(super) fn has_strong(&self, id: FailureId) -> bool {
        self.issues
            .get(&id)
            .into_iter()
            .flatten()
            .any(|issue| issue.strength == Strength::Strong && issue.title.is_some())
    }
}

fn named(Mention { issue, why, .. }: &Mention, index: &Index, repo: Option<&str>) -> IssueMatch {
    match index.get(issue.repo.as_deref().or(repo), issue.number) {
        Some(known) => known.matched(repo, Strength::Strong, why),
        None => related::named(issue, repo, why),
    }
}

/// By an issue's address and number, each change that names it and whether it "fixes" or "mentions" it.
struct ChangesByIssue<'a>(HashMap<IssueKey, Vec<(&'a Change, &'static str)>>);

type IssueKey = (Option<String>, u64);

impl<'a> ChangesByIssue<'a> {
    fn new(changes: &'a [Change], repo: Option<&str>) -> Self {
        let mut by_issue = Self(HashMap::default());
        for change in changes {
            for (issues, verb) in [(&change.fixes, "fixes"), (&change.mentions, "mentions")] {
                for issue in issues {
                    by_issue.0.entry((issue.url(repo), issue.number)).or_default().push((change, verb));
                }
            }
        }
        by_issue
    }

    fn concerning(&self, issues: &[IssueMatch]) -> Vec<Change> {
        let strong = issues.iter().filter(|issue| issue.strength == Strength::Strong);
        let changes = strong.flat_map(|issue| {
            let naming = self.0.get(&(issue.url.as_deref().map(str::to_owned), issue.number)).into_iter().flatten();
            naming.map(|(change, verb)| Change {
                why: Some(Masked::new(format!("{verb} {}", issue.key))),
                ..(*change).clone()
            })
        });
        changes.take(CHANGES_OF_A_FAILURE).collect()
    }
}

/// An issue is about a group if its error or cause is that of most members. The best comes first, as on their cards.
pub fn of_group(members: &[Failure]) -> Vec<IssueMatch> {
    if members.len() < 2 {
        return Vec::new();
    }
    let mut ranks: BTreeMap<&str, (Vec<usize>, &IssueMatch)> = BTreeMap::new();
    for (rank, issue) in
        members.iter().flat_map(|failure| failure.issues.iter().enumerate()).filter(|(_, issue)| issue.same_error)
    {
        ranks.entry(&issue.key).or_insert((Vec::new(), issue)).0.push(rank);
    }
    let mut shared: Vec<_> =
        ranks.into_values().filter(|(ranks, _)| ranks.len() * 2 > members.len().min(LOOKED_UP_FAILURES)).collect();
    shared.sort_by_cached_key(|(ranks, _)| (std::cmp::Reverse(ranks.len()), ranks.iter().sum::<usize>()));
    let why = |issue: &IssueMatch| {
        Masked::literal(if issue.why.contains("same cause") { "same cause" } else { "same error" })
    };
    shared
        .into_iter()
        .take(ISSUES_OF_A_GROUP)
        .map(|(_, issue)| IssueMatch { why: why(issue), ..issue.clone() })
        .collect()
}
