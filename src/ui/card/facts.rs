//! The labelled rows of a card: where, since when, what the cluster said, and which issue.

use super::Setting;
use crate::protocol::{Lookup, Request};
use crate::report::card::Card;
use crate::report::{Clue, Failure, History, Occurrence};
use crate::ui::{Action, fold, issues, link, list, runs, text};
use yew::prelude::*;

pub fn of(card: &Card, index: usize, setting: &Setting) -> Html {
    let (failure, actions) = (&card.failure, &setting.actions);
    let place = failure.location.as_ref().map(|place| {
        // The last folders tell the file; the rest is the build machine's.
        let start = place.file.rmatch_indices('/').nth(2).map_or(0, |(at, _)| at + 1);
        link(format!("{}:{}", &place.file[start..], place.line), card.source_url.as_deref())
    });
    let clue = |clue: &Clue| {
        html! { <>
            {actions.place(&clue.source, clue.line)}{" "}<code>{&clue.gist}</code>{" "}
            {(clue.count > 1).then(|| text("why", format!("{} times", clue.count)))}
        </> }
    };
    let seen = |seen: &Occurrence| actions.place(&seen.source, seen.line);
    let differing = failure.occurrences.iter().filter(|seen| !seen.message.is_empty()).take(10);
    let others = list("", differing.map(|other| html! { <>{seen(other)}<pre tabindex="0">{&other.message}</pre></> }));
    let rows = [
        ("At", place),
        ("State", list("conditions", card.conditions.iter().map(|condition| html! { <code>{condition}</code> }))),
        ("Clues", list("clues", failure.clues.iter().map(clue))),
        ("History", failure.history.as_ref().map(|history| history_row(history, failure, setting))),
        ("Since", failure.history.as_ref().and_then(|history| since(history, index, setting))),
        ("Issues", Some(issues_row(card, setting))),
        ("Changes", issues::changes(&failure.changes, setting.repo.as_deref())),
        ("Rerun", card.rerun.as_ref().filter(|_| actions.0.is_none()).map(|command| html! { <code>{command}</code> })),
        (
            "Seen in",
            Some(html! { <>
                {list("inline", failure.occurrences.iter().map(seen))}
                {others.map(|others| fold("raw", "Its other messages".into(), false, others))}
            </> }),
        ),
    ];
    let row = |(label, value): (&'static str, Option<Html>)| Some(html! { <><dt>{label}</dt><dd>{value?}</dd></> });
    html! { <dl class="facts">{for rows.into_iter().filter_map(row)}</dl> }
}

fn history_row(history: &History, failure: &Failure, setting: &Setting) -> Html {
    html! { <>
        {runs::strip(&setting.runs, &history.marks, Some(&failure.id), &setting.actions)}{" "}
        <strong>{history.verdict.label()}</strong>{": "}{history.summary()}
    </> }
}

fn since(history: &History, index: usize, setting: &Setting) -> Option<Html> {
    let build = |id: &String| match setting.runs.iter().find(|run| run.id == *id) {
        Some(run) => runs::run_link(run, None, Classes::new(), format!("Build {id}"), id.into(), &setting.actions),
        None => "this build".into(),
    };
    let changes = match &history.changes {
        Some(changes) => issues::changes(changes, setting.repo.as_deref())
            .or(Some(text("why", "GitHub lists no changes in this range."))),
        None => history
            .range
            .as_ref()
            .map(|_| setting.actions.button("link", "List the changes", Action::Ask(Request::ListChanges(index)))),
    };
    Some(html! { <>
        {"last green "}{build(history.last_passed.as_ref()?)}{", first red "}{build(history.first_failed.as_ref()?)}
        {history.range.as_ref().map(|range| html! { <>{" · "}{link(range.label(), Some(&range.url))}{" "}</> })}
        {changes}
    </> })
}

fn issues_row(card: &Card, setting: &Setting) -> Html {
    let none = match (&setting.issues, &setting.repo) {
        (Lookup::Busy, _) => Some("Looking…".to_owned()),
        (Lookup::Done, Some(repo)) => Some(format!("None found in {repo}.")),
        (Lookup::Done, None) => Some("None found.".to_owned()),
        _ => None,
    };
    html! { <>
        {issues::issues(&card.failure.issues, &setting.actions).or(none.map(|none| text("why", none)))}
        {list("inline", card.links.iter().map(|search| link(search.label.clone(), Some(&search.url))))}
    </> }
}
