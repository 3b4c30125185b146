//! What stands around the cards: the verdict, the build's facts, the timeline and footnotes.

use super::card::Setting;
use super::phrase::{phrase, phrases};
use super::{Action, fold, grid, list, timeline};
use crate::labels::counted;
use crate::model::Masked;
use crate::model::facts::Footnote;
use crate::protocol::Overview;
use yew::prelude::*;

/// More would push the problems off the first screen.
const OPEN_LANES: usize = 7;

/// `files` names a local input, which is shown if it is no build.
pub fn heading(overview: &Overview, files: &str, setting: &Setting) -> Html {
    let mut facts: Vec<Html> = overview.build.iter().map(|fact| phrase(fact, setting)).collect();
    if facts.is_empty() && !files.is_empty() {
        facts.push(files.into());
    }
    html! {
        <div class={classes!("verdict", overview.result.label())}>
            <h1>{&overview.verdict}</h1>
            {list("build", facts)}
        </div>
    }
}

pub fn warnings(overview: &Overview, setting: &Setting) -> Option<Html> {
    const SHOWN: usize = 3;
    let items = |warnings: &[Masked]| list("", warnings.iter().map(Html::from));
    let (first, rest) = overview.warnings.split_at(overview.warnings.len().min(SHOWN));
    let more = items(rest).map(|body| fold("", counted(rest.len(), "more warning").into(), false, body));
    Some(html! {
        <div class="notice warning">
            {items(first)?}
            {more}
            if overview.may_retry { {setting.actions.button("", "Try again", Action::Retry)} }
        </div>
    })
}

pub fn timeline(overview: &Overview, setting: &Setting) -> Option<Html> {
    let timeline = overview.timeline.as_ref()?;
    // Only an outage is told better by a picture than by its row.
    let is_open = overview.has_outage && timeline.lanes.len() <= OPEN_LANES;
    Some(fold("chart", "Timeline".into(), is_open, timeline::draw(timeline, &setting.actions)))
}

/// Of a survey's jobs, only `most_jobs` are drawn yet.
pub fn footnotes(overview: &Overview, most_jobs: usize, setting: &Setting) -> Html {
    let panel = |Footnote { topic, title, is_prominent, items }: &Footnote| {
        Some(fold("panel", title.into(), *is_prominent, phrases(*topic, items, setting)?))
    };
    let folded = list("", overview.folded.iter().map(Html::from)).map(|names| {
        let title = format!("{} failed only because of the above", counted(overview.folded.len(), "other"));
        fold("raw", title.into(), false, names)
    });
    html! { <>
        if let Some((jobs, all)) = overview.jobs.as_ref().filter(|(jobs, _)| !jobs.is_empty()) { {grid::jobs(jobs, most_jobs, *all, &setting.actions)} }
        {for overview.footnotes.iter().filter_map(panel)}
        {folded}
    </> }
}
