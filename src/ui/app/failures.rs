//! The failures tab: its tools, the state of the look-ups, and the cards.

use super::dom;
use super::list::{Change, List};
use crate::protocol::{Lookup, Request, Scope, Section, Snapshot};
use crate::report::{counted, size_label, thousands};
use crate::ui::card::{FailureCard, Setting};
use crate::ui::{Action, Actions, Shared, fold, list, overview, text};
use yew::prelude::*;

pub fn view(state: &List, snapshot: &Snapshot, setting: &Shared<Setting>, on: &Callback<Change>) -> Html {
    let (actions, listing) = (&setting.actions, &state.listing);
    let more = |group: Option<usize>, label: String| html! { <div class="more" key="more">{dom::button(label, on.reform(move |_| Change::More(group)))}</div> };
    let mut budget = state.drawn();
    let section = |section: &Section| {
        let drawn = section.cards.iter().take(budget).filter_map(|index| Some((*index, state.card(*index)?)));
        budget = budget.checked_sub(1)?.saturating_sub(section.cards.len().saturating_sub(1));
        let mut cards: Vec<Html> = drawn.map(|(index, card)| html! {
            <FailureCard key={index} card={card.clone()} {index} setting={setting.clone()} open={state.is_open(&card.failure.id)} />
        }).collect();
        Some(match &section.group {
            Some((index, group)) => {
                cards.extend((section.unlisted > 0).then(|| {
                    more(Some(*index), format!("Show more of the other {}", thousands(section.unlisted as u64)))
                }));
                overview::group(*index, group, cards.into_iter().collect(), actions)
            }
            None => html! { <section class="group" key="flat">{cards}</section> },
        })
    };
    let sections: Vec<Html> = state.sections.iter().map_while(section).collect();
    let noun = if listing.flat { "more failure" } else { "more symptom" };
    html! { <>
        if snapshot.failures > 0 && actions.0.is_some() {
            <div class="tools">
                <input id="filter" type="search" aria-label="Filter the failures" placeholder="Filter: words, or -word to leave out"
                    ~defaultValue={listing.filter.clone()} oninput={on.reform(|event: InputEvent| Change::Filter(dom::typed(&event)))} />
                {dom::toggle("Group by symptom", !listing.flat, on.reform(|_| Change::ToggleFlat))}
                {dom::button(if state.is_expanded { "Collapse all" } else { "Expand all" }, on.reform(|_| Change::ToggleAll))}
                {actions.button("", "Copy as Markdown", Action::Ask(Request::Markdown(Scope::Build)))}
            </div>
            {lookups(snapshot, actions)}
        }
        if snapshot.matching < snapshot.failures {
            <p class="why" role="status">{format!("{} of {} match the filter.", thousands(snapshot.matching as u64), counted(snapshot.failures, "failure"))}</p>
        }
        <div class="groups">{sections}</div>
        if snapshot.unlisted > 0 { {more(None, format!("Show more ({})", counted(snapshot.unlisted, noun)))} }
        if snapshot.failures == 0 && snapshot.changes == 0 && snapshot.main_log.is_some() && snapshot.complete {
            <p class="notice">{"There are no failure cards. You can still "}<a href="#log=">{"read the log"}</a>{", or "}<a href="#log=&errors=">{"only its errors"}</a>{"."}</p>
        }
        {overview::footnotes(&snapshot.overview, snapshot.failures > 0, snapshot.changes, actions)}
    </> }
}

fn lookups(snapshot: &Snapshot, actions: &Actions) -> Html {
    let (lookups, repo) = (&snapshot.lookups, snapshot.overview.repo.clone().unwrap_or_default());
    let all = [
        (&lookups.issues, "Looking for issues…"),
        (&lookups.history, "Reading earlier builds…"),
        (&lookups.clues, "Searching the logs for clues…"),
    ];
    let busy = all.iter().filter(|(lookup, _)| **lookup == Lookup::Busy).map(|(_, label)| text("busy", *label));
    let stopped = all
        .iter()
        .filter_map(|(lookup, _)| if let Lookup::Stopped(problem) = lookup { Some(Html::from(problem)) } else { None });
    let consent = list("", lookups.unsent_queries.iter().map(|query| html! { <code>{query}</code> })).map(|queries| {
        html! {
            <div class="notice">
                <p>{"No text from your log has left this machine. Searching would send exactly this:"}</p>
                {queries}
                {actions.button("primary", "Send these searches", Action::Ask(Request::SearchIssues))}
            </div>
        }
    });
    html! { <>
        <div class="lookups">
            <form key={repo.clone()} onsubmit={dom::on_submit("#repo", actions.0.clone().unwrap_or_default().reform(|repo| Action::Ask(Request::SetRepo(repo))))}>
                <label for="repo">{"Issues from"}</label>
                <input id="repo" type="text" placeholder="owner/repo" spellcheck="false" ~defaultValue={repo} />
                <button class="link">{"Set"}</button>
            </form>
            <span key="busy" role="status">{for busy}</span>
            <div key="consent" class="consent">{consent.map(|consent| fold("", "Search online for more issues".into(), false, consent))}</div>
        </div>
        {list("notice warning", stopped).unwrap_or_default()}
        {large_logs(lookups.unread_log_bytes, actions.button("", "Download and search them", Action::Ask(Request::SearchClues)))}
    </> }
}

/// Asks before a large download.
pub fn large_logs(bytes: u64, button: Html) -> Html {
    html! { if bytes > 0 { <p class="notice">{format!("{} of this build's larger logs have not been searched. ", size_label(bytes))}{button}</p> } }
}
