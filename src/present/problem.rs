//! The row of a problem, and the badges that it shares with a card.

use super::phrases::{self, words};
use super::{grids, history};
use crate::labels::counted;
use crate::model::card::Problem;
use crate::model::facts::{Phrase, Piece, Tone};
use crate::model::{Failure, Kind, Masked, Report, Status, Strength, Subject, Trend, Verdict};
use std::collections::{BTreeMap, BTreeSet};

/// `members` are those of one group that pass the filter.
pub fn problem(members: &[&Failure], report: &Report) -> Problem {
    let group = &report.groups[members[0].group];
    let noun = if members.iter().all(|failure| failure.kind == Kind::Test) { "test" } else { "failure" };
    // A test that fails in several jobs is one test.
    let tests: BTreeSet<_> = members.iter().map(|failure| history::own_card(failure)).collect();
    let all = counted(if members.len() == group.count { tests.len() } else { group.count }, noun);
    let fell = members.iter().any(|failure| failure.outage);
    let explained = members.iter().find(|failure| failure.cause == group.cause).unwrap_or(&members[0]);
    let mut badges = badges(members);
    let needs_issue =
        |trend: &Trend| trend.quiet_runs == 0 || trend.failed > 1 && group.verdict == Some(Verdict::Flaky);
    if group.trend.as_ref().is_some_and(needs_issue)
        && !members.iter().any(|one| one.is_tracked())
        && members.iter().any(|one| one.searched)
    {
        badges.push(Piece::Badge("no issue".to_owned(), Tone::Plain));
    }
    if let Some(verdict) = group.verdict.filter(|verdict| fell && *verdict != Verdict::Unknown) {
        badges.insert(0, verdict_badge(verdict));
    }
    Problem {
        size: if members.len() < group.count { format!("{} of {all}", members.len()) } else { all },
        is_lone: group.count == 1 && group.trend.is_none(),
        title: group.title().clone(),
        symptom: group.cause.as_ref().map(|_| usual_headline(members)).filter(|symptom| symptom != group.title()),
        place: group.cause.as_ref().map(|cause| (cause.source.clone(), cause.line)),
        badges,
        notes: notes(members, report),
        grids: grids::of_problem(members, report),
        elsewhere: explained.sighting.as_ref().and_then(|sighting| sighting.link.clone()),
        issues: group.issues.iter().map(phrases::issue).collect(),
        is_mild: !members.iter().any(|failure| failure.is_hard())
            || group.trend.as_ref().is_some_and(|trend| trend.quiet_runs > 0),
    }
}

/// For a failure's own row: its job, where a report has several, and whose failure it is.
pub(super) fn note(failure: &Failure, report: &Report) -> Phrase {
    let build = failure.sighting.as_ref().and_then(|sighting| {
        let job = sighting.build.job.as_ref()?.to_string();
        let label =
            if report.subject == Subject::Builds { format!("{job} {}", sighting.build.id.as_ref()?) } else { job };
        Some(
            sighting
                .link
                .as_ref()
                .map_or(Piece::Quote(label.clone()), |link| Piece::Open(label, link.to_string(), Some(sighting.card))),
        )
    });
    let evidence = history::evidence(failure);
    let joint = (build.is_some() && !evidence.is_empty()).then(|| words(": "));
    build.into_iter().chain(joint).chain(evidence).collect()
}

fn notes(members: &[&Failure], report: &Report) -> Vec<Phrase> {
    let group = &report.groups[members[0].group];
    let Some(trend) = &group.trend else {
        let telling = members
            .iter()
            .find(|one| one.history.as_ref().map(|history| history.verdict) == group.verdict)
            .unwrap_or(&members[0]);
        let others = (group.jobs.len() > 1).then(|| vec![words(format!("in {}", counted(group.jobs.len(), "job")))]);
        return [note(telling, report)].into_iter().chain(others).filter(|note| !note.is_empty()).collect();
    };
    let sigs: BTreeSet<&str> = members
        .iter()
        .filter_map(|one| Some(regex!(r"\[(sig-[a-z-]+)\]").captures(&one.name)?.get(1)?.as_str()))
        .collect();
    let notes = [
        (report.jobs.len() > 1).then(|| match &group.jobs[..] {
            [only] => vec![Piece::Quote(only.to_string())],
            jobs => vec![words(counted(jobs.len(), "job"))],
        }),
        Some(vec![words(format!("{} of {}", trend.failed, counted(trend.runs, "run")))]),
        trend.first_seen.clone().map(|time| vec![words("first seen "), Piece::Time(time)]),
        group.range.as_ref().map(|range| vec![history::range_link(range)]),
        (!sigs.is_empty()).then(|| vec![words(Vec::from_iter(sigs.into_iter().take(3)).join(", "))]),
        history::quiet(trend, members),
    ];
    notes.into_iter().flatten().collect()
}

/// The shortest of those that the most have.
fn usual_headline(members: &[&Failure]) -> Masked {
    let mut uses: BTreeMap<&Masked, usize> = BTreeMap::new();
    members.iter().for_each(|failure| *uses.entry(&failure.headline).or_default() += 1);
    let usual = uses.into_iter().max_by_key(|(headline, uses)| (*uses, std::cmp::Reverse(headline.len())));
    usual.map_or_default(|(headline, _)| headline.clone())
}

/// Those that more than half of them have.
pub(super) fn badges(members: &[&Failure]) -> Phrase {
    let all: Vec<Phrase> = members.iter().map(|failure| own_badges(failure)).collect();
    let is_usual = |badge: &&Piece| 2 * all.iter().filter(|own| own.contains(badge)).count() > all.len();
    let mut usual = Phrase::new();
    for badge in all.iter().take(3).flatten().filter(is_usual) {
        usual.extend((!usual.contains(badge)).then(|| badge.clone()));
    }
    usual
}

fn own_badges(failure: &Failure) -> Phrase {
    let is_plain = failure.status == Status::Failed && failure.blocking && !failure.guess;
    let issue = failure.issues.iter().find(|issue| issue.strength == Strength::Strong);
    let badges = [
        (!is_plain).then(|| Piece::Badge(failure.standing().to_owned(), Tone::Mild)),
        match (failure.telling_verdict(), failure.history.as_ref().and_then(|history| history.trend.as_ref())) {
            (Some(Verdict::Flaky), Some(Trend { failed: 1, .. })) => {
                Some(Piece::Badge("seen once".to_owned(), Tone::Plain))
            }
            (Some(Verdict::Flaky), _) if failure.history.as_ref().is_some_and(|history| history.evidence.is_some()) => {
                Some(Piece::Badge("flaky".to_owned(), Tone::Mild))
            }
            (verdict, _) => verdict.map(verdict_badge),
        },
        issue.map(|issue| {
            Piece::Badge(issue.key.to_string(), if issue.open == Some(false) { Tone::Closed } else { Tone::Note })
        }),
    ];
    badges.into_iter().flatten().collect()
}

fn verdict_badge(verdict: Verdict) -> Piece {
    match verdict {
        Verdict::Flaky => Piece::Badge("has flaked before".to_owned(), Tone::Mild),
        Verdict::Recovered => Piece::Badge(verdict.label().to_owned(), Tone::Open),
        Verdict::Outage | Verdict::Inherited | Verdict::Infra => Piece::Badge(verdict.label().to_owned(), Tone::Mild),
        _ => Piece::Badge(verdict.label().to_owned(), Tone::Grave),
    }
}
