//! Puts the issues and changes that are known so far on the cards and their groups.

use super::State;
use crate::formats::Mention;
use crate::order::Order;
use crate::related::{self, Subject};
use crate::report::{Change, IssueMatch, IssueRef, Report, Strength};
use foldhash::HashMap;
use std::collections::BTreeMap;

pub const RANKED_FAILURES: usize = 1000;

pub fn match_issues(state: &mut State) {
    let State { report, facts, index, own_issue, .. } = state;
    let (repo, job) = (report.repo.as_deref(), report.build.as_ref().and_then(|build| build.job.as_deref()));
    let named = |Mention { issue, why, .. }: &Mention| match index.get(issue.repo.as_deref().or(repo), issue.number) {
        Some(known) => known.matched(repo, Strength::Strong, (*why).to_owned()),
        None => related::named(issue, repo, why),
    };
    let own_url =
        own_issue.as_ref().and_then(|(repo, number)| IssueRef { repo: None, number: *number }.url(Some(repo)));
    let mut by_issue: HashMap<u64, Vec<(&Change, &IssueRef, bool)>> = HashMap::default();
    for change in &report.changes {
        let (fixes, mentions) =
            (change.fixes.iter().map(|issue| (issue, true)), change.mentions.iter().map(|issue| (issue, false)));
        fixes
            .chain(mentions)
            .for_each(|(issue, fixes)| by_issue.entry(issue.number).or_default().push((change, issue, fixes)));
    }

    let has_issues = !index.is_empty();
    for (at, (failure, facts)) in report.failures.iter_mut().zip(&facts.failures).enumerate() {
        let mut issues: Vec<IssueMatch> =
            failure.issues.iter().filter(|issue| !issue.is_on_github()).cloned().collect();
        let subject = Subject { failure, symptom: &facts.symptom, job, repo };
        let ranked = if at < RANKED_FAILURES && has_issues { related::rank(index, &subject) } else { Vec::new() };
        for mut issue in facts.mentions.iter().map(named).chain(ranked) {
            if issues.iter().all(|other| other.key != issue.key) && (own_url.is_none() || issue.url != own_url) {
                issue.resolution =
                    failure.issues.iter().find(|old| old.key == issue.key).and_then(|old| old.resolution.clone());
                issues.push(issue);
            }
        }
        let concerning = issues.iter().filter(|issue| issue.strength == Strength::Strong).flat_map(|issue| {
            let changes =
                by_issue.get(&issue.number).into_iter().flatten().filter(|(_, named, _)| named.url(repo) == issue.url);
            changes.map(|(change, _, fixes)| Change {
                why: Some(format!("{} {}", if *fixes { "fixes" } else { "mentions" }, issue.key)),
                ..(*change).clone()
            })
        });
        failure.changes = concerning.take(20).collect();
        failure.issues = issues;
    }
    report.suite_issues = facts.suite_mentions.iter().map(named).collect();
    match_groups(report);
}

/// An issue is about a group if its error is that of most members.
fn match_groups(report: &mut Report) {
    for members in report.failures.chunk_by(|a, b| a.group == b.group).filter(|members| members.len() > 1) {
        let mut counts: BTreeMap<&str, (usize, &IssueMatch)> = BTreeMap::new();
        for issue in members.iter().flat_map(|failure| &failure.issues).filter(|issue| issue.same_error) {
            counts.entry(&issue.key).or_insert((0, issue)).0 += 1;
        }
        let shared = counts.into_values().filter(|(count, _)| count * 2 > members.len().min(RANKED_FAILURES));
        let mut issues: Vec<IssueMatch> =
            shared.map(|(_, issue)| IssueMatch { why: "same error".to_owned(), ..issue.clone() }).collect();
        issues.order_by(|issue| std::cmp::Reverse((issue.open, issue.number)));
        issues.truncate(3);
        report.groups[members[0].group].issues = issues;
    }
}
