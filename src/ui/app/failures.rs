//! The failures tab: its tools, the state of the look-ups, and the cards.

use super::dom;
use super::list::{Change, List};
use crate::labels::{counted, size_label, thousands};
use crate::model::{Cause, Error, FailureId};
use crate::protocol::{Lookup, Request, Scope, Section, Snapshot};
use crate::ui::card::{FailureCard, Setting};
use crate::ui::{Action, Actions, Shared, fold, list, overview, problem, text};
use yew::prelude::*;

/// Up to this many failures are seen at a glance.
const SHORT_LIST: usize = 15;

pub fn view(state: &List, snapshot: &Snapshot, setting: &Shared<Setting>, on: &Callback<Change>) -> Html {
    let (actions, listing) = (&setting.actions, &state.listing);
    let overview = &snapshot.overview;
    let more = |member: Option<FailureId>, label: String| {
        html! { <div class="more" key="more">{dom::button(label, on.reform(move |_| Change::More(member)))}</div> }
    };
    let card = |id: &FailureId| {
        let card = state.card(*id)?.clone();
        Some(html! { <FailureCard key={id.to_string()} {card} setting={setting.clone()} open={state.is_open(*id)} /> })
    };
    let mut budget = state.drawn();
    let section = |section: &Section| {
        let drawn = &section.cards[..section.cards.len().min(budget)];
        budget -= drawn.len();
        let first = *drawn.first()?;
        let mut cards: Vec<Html> = drawn.iter().filter_map(card).collect();
        let Some(row) = &section.problem else {
            return Some(html! { <section class="group" key="flat">{cards}</section> });
        };
        if section.unlisted > 0 {
            cards.push(more(Some(first), format!("Show more of the other {}", thousands(section.unlisted as u64))));
        }
        Some(problem::row(row, first, state.is_group_open(section), cards.into_iter().collect(), setting))
    };
    let sections: Vec<Html> = state.sections.iter().map_while(section).collect();
    let has_tools = overview.failures > 0 && actions.0.is_some();
    let noun = if listing.flat { "more failure" } else { "more problem" };
    html! { <>
        if has_tools && (overview.failures > SHORT_LIST || state.has_filtered) {
            <div class="tools">
                <input id="filter" type="search" aria-label="Filter the failures" placeholder="Filter: words, or -word to leave out"
                    ~defaultValue={listing.filter.clone()} oninput={on.reform(|event: InputEvent| Change::Filter(dom::typed(&event)))} />
                {dom::toggle("Group by problem", !listing.flat, on.reform(|_| Change::ToggleFlat))}
                {dom::button(if state.is_expanded { "Collapse all" } else { "Expand all" }, on.reform(|_| Change::ToggleAll))}
            </div>
        }
        if snapshot.matching < overview.failures {
            <p class="why" role="status">{format!("{} of {} match the filter.", thousands(snapshot.matching as u64), counted(overview.failures, "failure"))}</p>
        }
        if let (Some(label), true) = (&overview.digest, has_tools) {
            <div class="tools">{actions.button("", label.clone(), Action::Ask(Request::Markdown(Scope::Digest)))}</div>
        }
        <div class="groups">{sections}</div>
        if snapshot.unlisted > 0 { {more(None, format!("Show more ({})", counted(snapshot.unlisted, noun)))} }
        if has_tools { {lookups(snapshot, actions)} } else if overview.may_read_further { <p class="lookups">{further(actions)}</p> }
        if overview.failures == 0 && overview.footnotes.is_empty() && snapshot.has_log && !snapshot.is_interim {
            <p class="notice">{"There are no failure cards. You can still "}<a href="#log=">{"read the log"}</a>{", or "}<a href="#log=&errors=">{"only its errors"}</a>{"."}</p>
        }
        {overview::footnotes(overview, state.drawn_jobs(), setting)}
    </> }
}

fn lookups(snapshot: &Snapshot, actions: &Actions) -> Html {
    let (lookups, repo) = (&snapshot.lookups, snapshot.overview.repo.as_deref().unwrap_or_default().to_owned());
    let all = [
        (&lookups.issues, "Looking for issues…"),
        (&lookups.history, "Reading earlier builds…"),
        (&lookups.clues, "Searching the logs for clues…"),
    ];
    let busy = all.iter().filter(|(lookup, _)| **lookup == Lookup::Busy).map(|(_, label)| text("busy", *label));
    let consent = list("", lookups.unsent_queries.iter().map(|query| html! { <code>{query}</code> })).map(|queries| {
        html! {
            <div class="notice">
                <p>{"No text from your log has left this machine. Searching would send exactly this:"}</p>
                {queries}
                {actions.button("primary", "Send these searches", Action::Ask(Request::SendQueries(lookups.unsent_queries.clone())))}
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
            <span key="copy">{actions.button("link", "Copy the report as Markdown", Action::Ask(Request::Markdown(Scope::Report)))}</span>
            <span key="further">{snapshot.overview.may_read_further.then(|| further(actions))}</span>
            <span key="busy" role="status">{for busy}</span>
            <div key="consent" class="consent">{consent.map(|consent| fold("", "Search online for more issues".into(), false, consent))}</div>
        </div>
        if let Lookup::Stopped(error) = &lookups.issues { {stopped(error, actions)} }
        if let Some(error) = &lookups.token_refusal { {stopped(error, actions)} }
        {large_logs(lookups.unread_log_bytes, actions.button("", "Download and search them", Action::Ask(Request::FetchLargeLogs)))}
    </> }
}

fn further(actions: &Actions) -> Html {
    actions.button("link", "Read further back", Action::ReadFurther)
}

fn stopped(error: &Error, actions: &Actions) -> Html {
    html! {
        <p class="notice warning">
            {&error.message}{" "}
            if error.cause.may_pass() { {actions.button("", "Look again", Action::Ask(Request::FindIssues))} }
            if matches!(error.cause, Cause::Token | Cause::RateLimit) { {actions.button("", "Set a token", Action::SetToken)} }
        </p>
    }
}

/// Asks before a large download.
pub fn large_logs(bytes: u64, button: Html) -> Html {
    html! { if bytes > 0 { <p class="notice">{format!("{} of this build's larger logs have not been searched. ", size_label(bytes))}{button}</p> } }
}
