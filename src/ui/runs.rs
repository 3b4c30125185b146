//! Links to other builds, and strips of their results.

use super::Actions;
use crate::labels::{short_commit, time_label};
use crate::model::{FailureId, Mark, Run};
use yew::prelude::*;

/// The address at which this page opens a link, at a card if one is given.
pub fn address_of(url: &str, card: Option<FailureId>) -> String {
    let fragment = card.map_or_default(|card| format!("#card={card}"));
    format!("?url={}{fragment}", url.replace('%', "%25").replace('&', "%26").replace('#', "%23").replace('+', "%2B"))
}

/// A link that opens a build in this page, at a card if one is given.
pub fn run_link(
    run: &Run,
    card: Option<FailureId>,
    class: Classes,
    label: String,
    body: Html,
    actions: &Actions,
) -> Html {
    match run.url.as_ref().filter(|_| actions.0.is_some()) {
        Some(url) => {
            html! { <a {class} href={address_of(url, card)} title={label.clone()} aria-label={label}>{body}</a> }
        }
        None => html! { <span {class} role="img" title={label.clone()} aria-label={label}>{body}</span> },
    }
}

pub fn class_of(mark: Mark) -> Classes {
    classes!("mark", mark.label().replace(' ', "-"))
}

pub fn mark(run: &Run, mark: Mark, card: Option<FailureId>, actions: &Actions) -> Html {
    let facts = [
        Some(format!("{}: {}", run.id, mark.label())),
        run.time().map(|time| time_label(time)),
        run.pull.map(|pull| format!("PR #{pull}")),
        run.commit.as_deref().map(|sha| short_commit(sha).to_owned()),
        run.superseded.then(|| "an earlier push".to_owned()),
    ];
    let (class, label) = (
        classes!(class_of(mark), run.superseded.then_some("superseded")),
        Vec::from_iter(facts.into_iter().flatten()).join(", "),
    );
    run_link(run, card.filter(|_| mark != Mark::Passed), class, label, Html::default(), actions)
}

/// They are given newest first, and drawn oldest first.
pub fn strip<'a>(
    cells: impl DoubleEndedIterator<Item = (&'a Run, Mark)>,
    card: Option<FailureId>,
    actions: &Actions,
) -> Html {
    html! { <span class="strip">{for cells.rev().map(|(run, result)| mark(run, result, card, actions))}</span> }
}
