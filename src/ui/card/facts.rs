//! The labelled rows of a card: where, since when, what the cluster said, and which issue.

use super::Setting;
use crate::model::Strength;
use crate::model::card::Card;
use crate::model::facts::{Phrase, Topic};
use crate::protocol::{Lookup, Request};
use crate::ui::phrase::{phrase, phrases};
use crate::ui::{Action, fold, list, text};
use yew::prelude::*;

pub fn of(card: &Card, setting: &Setting) -> Html {
    let items = |topic: Topic| -> &[Phrase] {
        card.facts.iter().find(|fact| fact.topic == topic).map_or(&[], |fact| &fact.items)
    };
    let drawn = |topic: Topic| phrases(topic, items(topic), setting);
    let since = items(Topic::Since).split_first().map(|(builds, changes)| {
        html! { <>{phrase(builds, setting)}{phrases(Topic::Changes, changes, setting)}</> }
    });
    let rows = [
        ("At", drawn(Topic::At).map(|place| html! { <>{place}{snippet(card)}</> })),
        ("State", drawn(Topic::State)),
        // The summary has its words.
        ("Cause", card.failure.cause.as_ref().map(|cause| setting.actions.place(&cause.source, cause.line))),
        ("Clues", drawn(Topic::Clues)),
        // A presubmit's is in the summary.
        ("History", drawn(Topic::History).filter(|_| items(Topic::Runs).is_empty())),
        ("Runs", drawn(Topic::Runs)),
        ("Since", since),
        ("Retest", drawn(Topic::Retest)),
        ("Sippy", drawn(Topic::Sippy)),
        ("Issues", Some(html! { <>{drawn(Topic::Issues)}{search(card, setting)}{drawn(Topic::Search)}</> })),
        ("Changes", drawn(Topic::Changes)),
        ("Log says", drawn(Topic::Advice)),
        // The page has a button for it.
        ("Rerun", if setting.actions.0.is_none() { drawn(Topic::Rerun) } else { None }),
        ("Seen in", Some(html! { <>{drawn(Topic::SeenIn)}{other_messages(card, setting)}</> })),
        ("Not read", drawn(Topic::NotRead)),
    ];
    let row = |(label, value): (&'static str, Option<Html>)| Some(html! { <><dt>{label}</dt><dd>{value?}</dd></> });
    html! { <dl class="facts">{for rows.into_iter().filter_map(row)}</dl> }
}

fn snippet(card: &Card) -> Option<Html> {
    let (snippet, own) = (card.snippet.as_ref()?, card.failure.location.as_ref()?.line);
    let line = |(number, text): (u32, &str)| {
        html! { <div class={classes!((number == own).then_some("own"))} data-label={number.to_string()}>{text}</div> }
    };
    Some(
        html! { <div class="snippet" tabindex="0">{for (snippet.first_line..).zip(snippet.text.split('\n')).map(line)}</div> },
    )
}

/// How far the search has got, unless a strong match makes that moot. Only a whole search can say "none".
fn search(Card { failure, searches, .. }: &Card, setting: &Setting) -> Option<Html> {
    if failure.issues.iter().any(|issue| issue.strength == Strength::Strong) || setting.actions.0.is_none() {
        return None;
    }
    let ask = |label, request| setting.actions.button("", label, Action::Ask(request));
    let none = if failure.issues.is_empty() { "None" } else { "No better match" };
    let (words, action) = match (&setting.issues, &setting.repo) {
        (Lookup::Busy, _) => ("Looking…".to_owned(), Html::default()),
        (Lookup::Stopped(error), _) => {
            (format!("Not known. {}", error.message), ask("Look again", Request::FindIssues))
        }
        (_, Some(repo)) if failure.searched => (format!("{none} found in {repo}."), Html::default()),
        (_, None) => ("Not searched yet: name a repository below the list.".to_owned(), Html::default()),
        _ => {
            let sent = list("searches", searches.iter().map(|search| html! { <code>{search}</code> }))?;
            (
                "Not searched yet. This would be sent:".to_owned(),
                html! { <>{sent}{ask("Search", Request::SendQueries(searches.clone()))}</> },
            )
        }
    };
    Some(html! { <div class="search">{text("why", words)}{" "}{action}</div> })
}

fn other_messages(card: &Card, setting: &Setting) -> Option<Html> {
    const SHOWN: usize = 10;
    let differing = card.detail.occurrences.iter().filter(|seen| !seen.message.is_empty()).take(SHOWN);
    let messages = differing.map(|seen| {
        html! { <>{setting.actions.place(&seen.source, seen.line)}<pre tabindex="0">{&seen.message}</pre></> }
    });
    Some(fold("raw", "Its other messages".into(), false, list("", messages)?))
}
