//! Weighs the evidence that an issue is about a failure: its test, error, cause, source file, job and build.

mod judge;
mod naming;
mod query;

use super::index::Index;
use crate::explain::Symptom;
use crate::model::{Build, Failure, IssueMatch};
use query::Query;

/// How many issues get the close reading.
const CANDIDATES: usize = 30;
const MOST_MATCHES: usize = 5;
/// A lighter term is in nearly every issue, and only makes the first sift slow.
const LEAST_WEIGHT: f32 = 0.05;
/// Scores that differ by less than its inverse are a tie, which the newer issue wins.
const SCORE_STEPS: f32 = 1e4;

pub struct Sought<'a> {
    pub failure: &'a Failure,
    pub symptom: &'a Symptom,
    pub build: Option<&'a Build>,
    pub repo: Option<&'a str>,
}

pub fn rank(index: &Index, sought: &Sought) -> Vec<IssueMatch> {
    let query = Query::new(index, sought);
    let entries = candidates(index, &query).into_iter().map(|at| &index.entries[at]);
    let mut judged: Vec<_> = entries.filter_map(|entry| Some((judge::judge(&query, entry)?, &entry.issue))).collect();
    judged.sort_by_key(|(judged, issue)| {
        (judged.strength, std::cmp::Reverse(((judged.score * SCORE_STEPS) as u32, issue.number)))
    });
    judged.truncate(MOST_MATCHES);
    let matched = judged.into_iter().map(|(judged, issue)| IssueMatch {
        same_error: judged.same_error,
        ..issue.matched(sought.repo, judged.strength, &judged.why)
    });
    matched.collect()
}

/// The issues that share most terms with the failure.
fn candidates(index: &Index, query: &Query) -> Vec<usize> {
    let mut scores = vec![0f32; index.entries.len()];
    let Query { name_terms, parent_terms, error, cause, file_terms, package_terms, build, .. } = query;
    for terms in [name_terms, parent_terms, error, cause, file_terms, package_terms, build] {
        let total = terms.total().max(1.0);
        for term in terms.0.iter().filter(|term| term.weight > LEAST_WEIGHT) {
            term.holders.iter().for_each(|&(_, at)| scores[at as usize] += term.weight / total);
        }
    }
    let mut best: Vec<usize> =
        (0..scores.len()).filter(|&at| scores[at] > 0.0 && !index.entries[at].is_stale).collect();
    if best.len() > CANDIDATES {
        best.select_nth_unstable_by(CANDIDATES, |a, b| scores[*b].total_cmp(&scores[*a]).then(b.cmp(a)));
        best.truncate(CANDIDATES);
    }
    best
}
