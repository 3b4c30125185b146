//! One row for a problem, with its failures folded inside.

use super::card::Setting;
use super::phrase::{phrase, phrases, without_links};
use super::{Action, grid, list, text};
use crate::model::card::Problem;
use crate::model::facts::{Piece, Topic};
use crate::model::{FailureId, Masked};
use crate::protocol::{Request, Scope};
use yew::prelude::*;

/// A problem of one failure is just its card. `first` is its first member.
pub fn row(problem: &Problem, first: FailureId, open: bool, cards: Html, setting: &Setting) -> Html {
    if problem.is_lone {
        return html! { <section class="group" key={first.to_string()}>{cards}</section> };
    }
    let actions = &setting.actions.within(problem.elsewhere.as_ref());
    let place = problem
        .place
        .as_ref()
        .map(|(source, line)| html! { <span>{text("why", "Seen in ")}{actions.place(source, *line)}</span> });
    html! {
        <section class={classes!("group", problem.is_mild.then_some("mild"))} key={first.to_string()}>
            <details {open}>
                <summary class="row" onclick={actions.on_toggle(Action::ToggleGroup { id: first, open: !open })}>
                    {text("size", problem.size.clone())}
                    <h2 class="reason">{&problem.title}</h2>
                    <span class="badges">{phrase(&problem.badges, setting)}</span>
                    {problem.symptom.as_ref().map(|symptom| saw("they saw: ", symptom))}
                    {list("remark inline", problem.notes.iter().map(|note| phrase(&without_links(note), setting)))}
                </summary>
                <div class="shared">
                    {place}
                    {for problem.notes.iter().flatten().filter(|piece| matches!(piece, Piece::Link(..))).map(|link| phrase(&vec![link.clone()], setting))}
                    {actions.button("link", "Copy as Markdown", Action::Ask(Request::Markdown(Scope::GroupOf(first))))}
                    {phrases(Topic::Issues, &problem.issues, setting)}
                </div>
                if open || actions.0.is_none() { <div class="grids">{for problem.grids.iter().map(|one| grid::draw(one, actions))}</div> }
                <div class="members">{cards}</div>
            </details>
        </section>
    }
}

/// The symptom, below a cause.
pub fn saw(label: &'static str, symptom: &Masked) -> Html {
    html! { <span class="saw">{label}<span class="headline">{symptom}</span></span> }
}
