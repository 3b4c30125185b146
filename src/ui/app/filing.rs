//! The dialog in which a new issue or a comment is edited before it goes to GitHub.

use super::{Command, dom};
use crate::model::card::{Draft, Field};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub drafts: Vec<Draft>,
    pub command: Callback<Command>,
}

#[component]
pub fn Filing(Props { drafts, command }: &Props) -> Html {
    let (edited, shown) = (use_state(|| drafts.clone()), use_state(|| 0));
    let draft = &edited[*shown];
    let choice = |(at, draft): (usize, &Draft)| {
        let shown = shown.clone();
        dom::toggle(draft.label.clone(), at == *shown, Callback::from(move |_| shown.set(at)))
    };
    let field = |(at, Field { id, label, text }): (usize, &Field)| {
        let (edited, shown) = (edited.clone(), *shown);
        let oninput = move |event: InputEvent| {
            let mut all = (*edited).clone();
            all[shown].fields[at].text = event.target_unchecked_into::<web_sys::HtmlTextAreaElement>().value();
            edited.set(all);
        };
        let rows = text.lines().map(|line| line.len() / 90 + 1).sum::<usize>().clamp(1, 12).to_string();
        let id = format!("field-{id}");
        html! { <><label for={id.clone()}>{label}</label><textarea {id} {rows} value={text.clone()} {oninput} /></> }
    };
    let (url, markdown) = (draft.url(), draft.markdown());
    let copy = command.reform(move |_| Command::Copy(markdown.clone(), "the Markdown"));
    html! { <>
        <p class="why">
            {"This text goes to GitHub only from here, and nothing is filed until you submit it there. Credentials that were recognised are masked; check for others."}
            if draft.shortened { {" The message was shortened to fit in a link."} }
        </p>
        <div class="actions">{for edited.iter().enumerate().map(choice)}</div>
        <div class="draft">{for draft.fields.iter().enumerate().map(field)}</div>
        <div class="actions">
            if draft.is_comment {
                <a class="button primary" href={url} target="_blank" rel="noopener noreferrer" onclick={copy}>{"Copy it, and open the issue"}</a>
            } else {
                if url.len() <= Draft::LONGEST_URL_BYTES {
                    <a class="button primary" href={url} target="_blank" rel="noopener noreferrer">{"Open the form on GitHub"}</a>
                } else {
                    <p class="notice warning" role="alert">{"This is too long for a link. Shorten it, or copy it."}</p>
                }
                {dom::button("Copy as Markdown", copy)}
            }
        </div>
    </> }
}
