//! What stands around the cards.

use super::grids;
use super::phrases::{self, words};
use crate::labels::counted;
use crate::model::facts::{Footnote, Phrase, Piece, Topic};
use crate::model::{Report, Subject};
use crate::protocol::Overview;

/// A job with its runs takes as much room as this many other items.
const JOB_WEIGHT: usize = 5;

/// No list in it is longer than `most`.
pub fn overview(report: &Report, most: usize) -> Overview {
    let job = report.build().and_then(|build| build.job.as_ref());
    Overview {
        result: report.result,
        verdict: report.verdict.clone(),
        title: job.map_or(report.verdict.to_string(), |job| format!("{job} · {}", report.verdict)),
        build: subject(report),
        repo: report.repo.clone(),
        failures: report.failures.len(),
        warnings: report.all_warnings().take(most).cloned().collect(),
        may_retry: report.gaps.iter().any(|gap| gap.error.cause.may_pass()),
        timeline: report.timeline.clone(),
        has_outage: report.failures.iter().any(|failure| failure.outage),
        jobs: report.is_survey().then(|| {
            let grids = grids::of_jobs(report, most / JOB_WEIGHT);
            let all = if grids.len() < most / JOB_WEIGHT { grids.len() } else { report.jobs.len() };
            (grids, all)
        }),
        digest: match report.subject {
            Subject::Pull(_) => Some("Copy as a comment".to_owned()),
            Subject::Jobs(_) => Some("Copy a status update".to_owned()),
            _ => None,
        },
        may_read_further: report.failures.iter().any(|failure| failure.history.is_some())
            || matches!(report.subject, Subject::Jobs(_)),
        footnotes: footnotes(report, most),
        folded: report.folded.iter().take(most).cloned().collect(),
    }
}

/// After a build's facts come the results of its job's other builds.
fn subject(report: &Report) -> Vec<Phrase> {
    let mut facts = phrases::subject(report);
    if report.build().is_some() && !report.runs.is_empty() {
        facts.push(vec![Piece::Marks(report.runs.iter().map(|run| (run.clone(), run.mark())).collect(), None)]);
    }
    facts
}

fn footnotes(report: &Report, most: usize) -> Vec<Footnote> {
    let repo = report.repo.as_deref();
    let all = [
        Footnote {
            topic: Topic::Issues,
            title: "Issues for this suite".to_owned(),
            is_prominent: true,
            items: first(&report.suite_issues, most, phrases::issue),
        },
        Footnote {
            topic: Topic::Changes,
            title: counted(report.changes.len(), "change"),
            // Otherwise those that matter are on the cards.
            is_prominent: report.failures.is_empty(),
            items: first(&report.changes, most, |change| phrases::change(change, repo)),
        },
        Footnote {
            topic: Topic::Clues,
            title: "New since the passing run".to_owned(),
            is_prominent: true,
            items: first(&report.new_lines, most, phrases::clue),
        },
    ];
    all.into_iter().filter(|footnote| !footnote.items.is_empty()).collect()
}

fn first<T>(all: &[T], most: usize, phrase: impl Fn(&T) -> Phrase) -> Vec<Phrase> {
    let mut items: Vec<Phrase> = all.iter().take(most).map(phrase).collect();
    if all.len() > most {
        items.push(vec![words(format!("… and {} more, in the JSON report", all.len() - most))]);
    }
    items
}
