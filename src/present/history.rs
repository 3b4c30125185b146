//! What other builds say of a failure or a problem, as phrases.

use super::phrases::{self, link, words};
use crate::labels::{counted, short_commit};
use crate::model::facts::{Offer, Phrase, Piece};
use crate::model::{
    CommitRange, Failure, FailureId, History, Lineage, Mark, Masked, Report, Strength, Strip, Trend, Verdict,
};

pub(super) fn verdict(failure: &Failure, report: &Report) -> Option<Phrase> {
    let history = failure.history.as_ref()?;
    let mut pieces = Vec::new();
    if history.strips.is_empty() {
        let job = failure.job().map_or("", |job| job.as_str());
        let runs: Vec<_> = match report.is_survey() && history.trend.is_none() {
            true => report.other_runs.iter().filter(|run| run.job == job).collect(),
            false => report.runs_of(job).collect(),
        };
        pieces.extend([
            Piece::Marks(runs.into_iter().cloned().zip(history.marks.clone()).collect(), Some(own_card(failure))),
            words(" "),
        ]);
    }
    pieces.extend([Piece::Strong(history.verdict.label().to_owned()), words(format!(": {}", history.summary()))]);
    pieces.extend(touched(history));
    Some(pieces)
}

pub(super) fn own_card(failure: &Failure) -> FailureId {
    failure.sighting.as_ref().map_or(failure.id, |sighting| sighting.card)
}

/// A presubmit's verdict in one line.
pub(super) fn evidence(failure: &Failure) -> Phrase {
    let Some((history, evidence)) =
        failure.history.as_ref().and_then(|history| Some((history, history.evidence.as_ref()?)))
    else {
        return Vec::new();
    };
    [words(evidence.as_str())].into_iter().chain(touched(history)).collect()
}

fn touched(history: &History) -> Phrase {
    let folders = history.touched.iter().flat_map(|folder| [words(", "), Piece::Code(folder.to_string())]).skip(1);
    if history.touched.is_empty() {
        Vec::new()
    } else {
        [words(" You changed ")].into_iter().chain(folders).chain([words(".")]).collect()
    }
}

pub(super) fn strips(failure: &Failure, report: &Report) -> Vec<Phrase> {
    let strip = |Strip { of, job, runs, marks }: &Strip| {
        let run = |(id, mark): (&Masked, &Mark)| {
            let mut known = report.other_runs.iter().chain(&report.runs);
            Some((known.find(|run| run.id == *id && run.job == *job)?.clone(), *mark))
        };
        let cells = Piece::Marks(runs.iter().zip(marks).filter_map(run).collect(), Some(own_card(failure)));
        match of {
            Lineage::ThisPull => vec![cells, words(" this pull request")],
            Lineage::OtherPulls => vec![cells, words(" other pull requests")],
            Lineage::Base => vec![cells, words(" the base branch, in "), Piece::Quote(job.to_string())],
        }
    };
    failure.history.iter().flat_map(|history| &history.strips).map(strip).collect()
}

/// Only where a second run could end otherwise.
pub(super) fn retest(failure: &Failure, report: &Report) -> Option<Phrase> {
    let history = failure.history.as_ref().filter(|history| history.evidence.is_some())?;
    let build = report
        .build_of(failure)
        .filter(|_| matches!(history.verdict, Verdict::Flaky | Verdict::Infra | Verdict::Outage))?;
    let command =
        build.retest.as_deref().map(str::to_owned).or_else(|| Some(format!("/test {}", build.job.as_ref()?)))?;
    Some(vec![Piece::Code(command.clone()), words(" "), Piece::Offer(Offer::Copy(command))])
}

/// The builds between which it began, and then the changes between them.
pub(super) fn since(failure: &Failure, report: &Report) -> Vec<Phrase> {
    let Some((history, onset)) = failure.history.as_ref().and_then(|history| Some((history, history.onset.as_ref()?)))
    else {
        return Vec::new();
    };
    let base_job = history.strips.iter().find(|strip| strip.of == Lineage::Base).map(|strip| &strip.job);
    let run = |id: &Masked| {
        let run = report.run(base_job.or(failure.job()).map(Masked::as_str), id);
        run.map_or_else(|| words("this build"), |run| Piece::Run(Box::new(run.clone())))
    };
    let (green, red) =
        if history.first_failed.is_some() { ("last green ", ", first red ") } else { ("green in ", ", red by ") };
    let mut builds = vec![words(green), run(&onset.green), words(red), run(&onset.red)];
    let Some(range) = &history.range else { return vec![builds] };
    builds.extend([words(" · "), range_link(range), words(" ")]);
    match history.changes.as_deref() {
        None => builds.push(Piece::Offer(Offer::ListChanges(failure.id))),
        Some([]) => builds.push(Piece::Aside("GitHub lists no changes in this range".to_owned())),
        Some(_) => {}
    }
    let changes = history.changes.iter().flatten().map(|change| phrases::change(change, Some(&range.repo)));
    [builds].into_iter().chain(changes).collect()
}

pub(super) fn range_link(range: &CommitRange) -> Piece {
    link(format!("{}…{}", short_commit(&range.from), short_commit(&range.to)), Some(&range.url))
}

/// Whether it has stopped, if it has not been seen for a while. A closed issue tells of a fix.
pub(super) fn quiet(trend: &Trend, members: &[&Failure]) -> Option<Phrase> {
    let chance = trend.chance?;
    let mut issues =
        members.iter().flat_map(|failure| &failure.issues).filter(|issue| issue.strength == Strength::Strong);
    let fixed = issues.find(|issue| issue.closed_at.is_some() && !issue.is_back);
    let percent = if chance < 0.01 { "under 1%".to_owned() } else { format!("{}%", (chance * 100.0).round()) };
    let mut pieces = vec![words(format!("no failure in {} since", counted(trend.quiet_runs, "run")))];
    pieces.extend(
        fixed
            .into_iter()
            .flat_map(|issue| [words(", and "), link(&issue.key, issue.url.as_ref()), words(" is closed")]),
    );
    pieces.push(words(format!("; at its former rate, the chance of that is {percent}")));
    Some(pieces)
}
