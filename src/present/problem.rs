//! The row of a problem, and the badges that it shares with a card.

use super::phrases;
use crate::labels::counted;
use crate::model::card::Problem;
use crate::model::facts::{Phrase, Piece, Tone};
use crate::model::{Failure, Kind, Masked, Report, Status, Strength, Verdict};
use std::collections::BTreeMap;

/// `members` are those of one group that pass the filter.
pub fn problem(members: &[&Failure], report: &Report) -> Problem {
    let group = &report.groups[members[0].group];
    let noun = if members.iter().all(|failure| failure.kind == Kind::Test) { "test" } else { "failure" };
    let all = counted(group.count, noun);
    let fell = members.iter().any(|failure| failure.outage);
    let mut badges = badges(members);
    if let Some(verdict) = group.verdict.filter(|verdict| fell && *verdict != Verdict::Unknown) {
        badges.insert(0, verdict_badge(verdict));
    }
    Problem {
        size: if members.len() < group.count { format!("{} of {all}", members.len()) } else { all },
        count: group.count,
        title: group.title().clone(),
        symptom: group.cause.as_ref().map(|_| usual_headline(members)).filter(|symptom| symptom != group.title()),
        place: group.cause.as_ref().map(|cause| (cause.source.clone(), cause.line)),
        badges,
        issues: group.issues.iter().map(phrases::issue).collect(),
        is_mild: members.iter().all(|failure| !failure.blocking || failure.status == Status::Flaky),
    }
}

/// The shortest of those that the most have.
fn usual_headline(members: &[&Failure]) -> Masked {
    let mut uses: BTreeMap<&Masked, usize> = BTreeMap::new();
    members.iter().for_each(|failure| *uses.entry(&failure.headline).or_default() += 1);
    let usual = uses.into_iter().max_by_key(|(headline, uses)| (*uses, std::cmp::Reverse(headline.len())));
    usual.map(|(headline, _)| headline.clone()).unwrap_or_default()
}

/// Those that more than half of them have.
pub(super) fn badges(members: &[&Failure]) -> Phrase {
    let all: Vec<Phrase> = members.iter().map(|failure| own_badges(failure)).collect();
    let is_usual = |badge: &&Piece| 2 * all.iter().filter(|own| own.contains(badge)).count() > all.len();
    all[0].iter().filter(is_usual).cloned().collect()
}

fn own_badges(failure: &Failure) -> Phrase {
    let is_plain = failure.status == Status::Failed && failure.blocking && !failure.guess;
    let issue = failure.issues.iter().find(|issue| issue.strength == Strength::Strong);
    let badges = [
        (!is_plain).then(|| Piece::Badge(failure.standing().to_owned(), Tone::Mild)),
        failure.telling_verdict().map(verdict_badge),
        issue.map(|issue| {
            Piece::Badge(issue.key.to_string(), if issue.open == Some(false) { Tone::Closed } else { Tone::Note })
        }),
    ];
    badges.into_iter().flatten().collect()
}

fn verdict_badge(verdict: Verdict) -> Piece {
    match verdict {
        Verdict::Flaky => Piece::Badge("has flaked before".to_owned(), Tone::Mild),
        Verdict::Outage => Piece::Badge(verdict.label().to_owned(), Tone::Mild),
        _ => Piece::Badge(verdict.label().to_owned(), Tone::Grave),
    }
}
