//! The dialogs: keys, settings, and the preview of an issue.

use super::{Command, dom, saved};
use crate::model::card::Draft;
use crate::ui::text;
use web_sys::HtmlDialogElement;
use yew::prelude::*;

#[derive(Clone, PartialEq)]
pub enum Dialog {
    Keys,
    Settings,
    /// The choices, and the one that is shown.
    Draft(Vec<Draft>, usize),
    /// Text that the browser would not put on the clipboard.
    Copy(String),
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub dialog: Dialog,
    pub command: Callback<Command>,
    pub on_token: Callback<Option<String>>,
}

const KEYS: [(&str, &str); 12] = [
    ("?", "This list"),
    ("1 2 3 4", "Failures, log, files, comparison"),
    ("u", "Go to the URL box"),
    ("/", "Filter the cards, or search the log"),
    ("j k", "Next and previous card, or line"),
    ("Enter", "Open or close a card"),
    ("x", "Expand or collapse all cards"),
    ("n N", "Next and previous match"),
    ("f", "Next failure in the log"),
    ("g G", "First and last line"),
    (":", "Go to a line, or a range such as 10-20"),
    ("e w", "Errors only, and wrap"),
];

#[component]
pub fn Modal(Props { dialog, command, on_token }: &Props) -> Html {
    let on_close = &command.reform(|()| Command::Show(None));
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| _ = node.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal()));
    let (title, body) = match dialog {
        Dialog::Keys => {
            let row = |(keys, meaning): (&str, &str)| html! { <><dt>{for keys.split(' ').map(|key| html! { <kbd>{key}</kbd> })}</dt><dd>{meaning}</dd></> };
            ("Keys".to_owned(), html! { <dl class="facts">{for KEYS.map(row)}</dl> })
        }
        Dialog::Settings => ("Settings".to_owned(), settings(on_token, on_close)),
        Dialog::Draft(drafts, at) => (format!("File an issue in {}", drafts[*at].repo), preview(drafts, *at, command)),
        Dialog::Copy(text) => (
            "Copy this text".to_owned(),
            html! { <textarea aria-label="Text to copy" rows="12" readonly=true value={text.clone()} /> },
        ),
    };
    html! {
        <dialog ref={node} aria-labelledby="dialog-title" onclose={on_close.reform(|_| ())}>
            <form method="dialog"><h2 id="dialog-title">{title}</h2><button>{"Close"}</button></form>
            {body}
        </dialog>
    }
}

fn settings(on_token: &Callback<Option<String>>, on_close: &Callback<()>) -> Html {
    let on_token = on_token.clone();
    let save = on_close.reform(move |token: String| {
        let token = Some(token.trim().to_owned())
            .filter(|token| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()));
        saved::set_token(token.as_deref(), dom::element("#lasting:checked").is_some());
        on_token.emit(token);
    });
    html! {
        <form class="settings" onsubmit={dom::on_submit("#token", save)}>
            <label for="token">{"GitHub token"}</label>
            <input id="token" type="password" autocomplete="off" ~defaultValue={saved::token().unwrap_or_default()} />
            {text("why", "Optional. It raises GitHub's limit from 60 to 5,000 calls an hour, needs no permissions, and is sent only to GitHub's API.")}
            <label><input id="lasting" type="checkbox" checked={saved::is_token_lasting()} />{" Keep it after this tab closes"}</label>
            <div class="actions">
                <button class="primary">{"Save"}</button>
                {dom::button("Clear cached issues and history", on_close.reform(|_| saved::clear_cache()))}
            </div>
        </form>
    }
}

fn preview(drafts: &[Draft], shown: usize, command: &Callback<Command>) -> Html {
    let draft = &drafts[shown];
    let choice = |(at, draft): (usize, &Draft)| {
        let dialog = Dialog::Draft(drafts.to_vec(), at);
        dom::toggle(draft.form.clone(), at == shown, command.reform(move |_| Command::Show(Some(dialog.clone()))))
    };
    let markdown = draft.markdown.clone();
    html! { <>
        <p class="why">
            {"This text goes to GitHub when you open the form, and nothing is filed until you submit it there. Credentials that were recognised are masked; check for others."}
            if draft.shortened { {" The message was shortened to fit in a link."} }
        </p>
        <div class="actions">{for drafts.iter().enumerate().map(choice)}</div>
        <dl class="facts" tabindex="0">{for draft.fields.iter().map(|(label, text)| html! { <><dt>{label}</dt><dd><pre>{text}</pre></dd></> })}</dl>
        <div class="actions">
            <a class="button primary" href={draft.url.clone()} target="_blank" rel="noopener noreferrer">{"Open the form on GitHub"}</a>
            {dom::button("Copy as Markdown", command.reform(move |_| Command::Copy(markdown.clone(), "the Markdown")))}
        </div>
    </> }
}
