//! What can be done with a failure: one next step, a menu of things to copy, and the ways into the logs.

use super::Setting;
use crate::model::card::Card;
use crate::model::facts::Piece;
use crate::model::{Masked, Strength, Verdict};
use crate::protocol::{Document, Request, Scope};
use crate::ui::{Action, runs, styled_link};
use yew::prelude::*;

pub fn of(card: &Card, setting: &Setting) -> Html {
    let (failure, actions) = (&card.failure, &setting.actions);
    if actions.0.is_none() {
        return Html::default();
    }
    let draft = Action::Ask(Request::Draft(failure.id));
    let mut strong = failure.issues.iter().filter(|issue| issue.strength == Strength::Strong);
    let tracked = strong.find(|issue| issue.open != Some(false) && issue.url.is_some());
    let in_log = card.detail.occurrences.iter().min_by_key(|seen| seen.source.ends_with(".xml"));
    let objects: Vec<String> = card.detail.objects.iter().map(Masked::to_string).collect();
    // Its author needs no issue.
    let is_own = failure.telling_verdict() == Some(Verdict::ThisPull) && in_log.is_some();
    let show = |class| {
        in_log.map(|seen| {
            actions.button(class, "Show in log", Action::Show(Document::File(seen.source.to_string()), Some(seen.line)))
        })
    };
    let menu = format!("copy-{}", failure.id);
    html! {
        <div class="actions">
            {match tracked {
                Some(issue) => styled_link("button primary", format!("Open {}", issue.key), issue.url.as_deref()),
                None if is_own => show("primary").unwrap_or_default(),
                None => actions.button("primary", "File an issue", draft.clone()),
            }}
            <button type="button" class="opens" popovertarget={menu.clone()}>{"Copy"}</button>
            <div id={menu} class="choices" popover="auto">
                {actions.button("", "Copy as Markdown", Action::Ask(Request::Markdown(Scope::Card(failure.id))))}
                {card.rerun.clone().map(|command| actions.button("", "Copy rerun command", Action::Copy(command, "the command")))}
                {setting.has_links.then(|| actions.button("", "Copy link", Action::CopyLink(failure.id)))}
            </div>
            {card.note.iter().find_map(|piece| if let Piece::Open(_, link, card) = piece { Some(runs::address_of(link, *card)) } else { None })
                .map(|href| html! { <a class="link" {href}>{"Open its build"}</a> })}
            if !is_own || tracked.is_some() { {show("link")} }
            if !objects.is_empty() { {actions.button("link", "Follow its objects", Action::Show(Document::Follow(objects), None))} }
            if tracked.is_some() { {actions.button("link", "Report this sighting", draft)} } else if is_own { {actions.button("link", "File an issue", draft)} }
        </div>
    }
}
