//! What stands around the cards.

use super::phrases::{self, words};
use crate::labels::counted;
use crate::model::Report;
use crate::model::facts::{Footnote, Phrase, Topic};
use crate::protocol::Overview;

/// No list in it is longer than `most`.
pub fn overview(report: &Report, most: usize) -> Overview {
    let job = report.build().and_then(|build| build.job.as_ref());
    Overview {
        result: report.result,
        verdict: report.verdict.clone(),
        title: job.map_or(report.verdict.to_string(), |job| format!("{job} · {}", report.verdict)),
        build: phrases::build(report),
        repo: report.repo.clone(),
        failures: report.failures.len(),
        warnings: report.all_warnings().take(most).cloned().collect(),
        may_retry: report.gaps.iter().any(|gap| gap.error.cause.may_pass()),
        runs: report.runs.clone(),
        timeline: report.timeline.clone(),
        has_outage: report.failures.iter().any(|failure| failure.outage),
        grid: report.is_list().then(|| report.grid().to_vec()),
        footnotes: footnotes(report, most),
        folded: report.folded.iter().take(most).cloned().collect(),
    }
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
