//! What stands around the cards: the verdict, the build's facts, groups and footnotes.

use super::card::Setting;
use super::phrase::{phrase, phrases};
use super::{Action, fold, list, runs, text, timeline};
use crate::labels::counted;
use crate::model::facts::{Footnote, Phrase, Topic};
use crate::model::{FailureId, Group, Masked};
use crate::protocol::{Overview, Request, Scope};
use yew::prelude::*;

/// `files` names a local input, which is shown if it is no build.
pub fn heading(overview: &Overview, files: &str, setting: &Setting) -> Html {
    let mut facts: Vec<Html> = overview.build.iter().map(|fact| phrase(fact, None, setting)).collect();
    if facts.is_empty() && !files.is_empty() {
        facts.push(files.into());
    }
    if !overview.build.is_empty() && !overview.runs.is_empty() {
        facts.push(html! { <>{"earlier "}{runs::results(&overview.runs, &setting.actions)}</> });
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
    Some(fold("panel", "Timeline".into(), true, timeline::draw(overview.timeline.as_ref()?, &setting.actions)))
}

/// A group of one is just its card. `first` is its first member.
pub fn group(group: &Group, issues: &[Phrase], first: FailureId, cards: Html, setting: &Setting) -> Html {
    let varies = list("varies", group.varies.iter().map(|words| html! { <code>{words}</code> }));
    let varies = varies.filter(|_| group.cause.is_none());
    let cause = group.cause.as_ref().map(|cause| {
        html! { <div class="shared">{text("why", "Seen in")}{setting.actions.place(&cause.source, cause.line)}</div> }
    });
    html! {
        <section class={classes!("group", (group.count > 1 && cause.is_some()).then_some("has-cause"))} key={first.to_string()}>
            if group.count > 1 {
                <header>
                    <h2>{text("count", format!("{} ×", group.count))}{text("symptom", group.title())}</h2>
                    {setting.actions.button("link", "Copy group", Action::Ask(Request::Markdown(Scope::GroupOf(first))))}
                    {cause}
                    {varies.map(|varies| html! { <div class="shared">{text("why", "Varies:")}{varies}</div> })}
                    {phrases(Topic::Issues, issues, None, setting).map(|issues| html! { <div class="shared">{issues}</div> })}
                </header>
            }
            {cards}
        </section>
    }
}

pub fn footnotes(overview: &Overview, setting: &Setting) -> Html {
    let panel = |Footnote { topic, title, is_prominent, items }: &Footnote| {
        Some(fold("panel", title.into(), *is_prominent, phrases(*topic, items, None, setting)?))
    };
    let folded = list("", overview.folded.iter().map(Html::from)).map(|names| {
        let title = format!("{} failed only because of the above", counted(overview.folded.len(), "other"));
        fold("raw", title.into(), false, names)
    });
    html! { <>
        if let Some(grid) = &overview.grid { {runs::builds(&overview.runs, grid, &setting.actions)} }
        {for overview.footnotes.iter().filter_map(panel)}
        {folded}
    </> }
}
