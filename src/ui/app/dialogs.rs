//! The frame of every dialog, and the list of keys.

use super::Command;
use super::filing::Filing;
use super::settings::Settings;
use crate::labels::thousands;
use crate::model::card::Draft;
use crate::protocol::WholeLine;
use web_sys::HtmlDialogElement;
use yew::prelude::*;

#[derive(Clone, PartialEq)]
pub enum Dialog {
    Keys,
    Settings,
    /// The choices, the likeliest first.
    Draft(Vec<Draft>),
    Line(WholeLine),
    /// Text that the browser would not put on the clipboard.
    Copy(String),
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub dialog: Dialog,
    pub command: Callback<Command>,
    pub on_token: Callback<Option<String>>,
}

const KEYS: [(&str, &str); 14] = [
    ("?", "This list"),
    ("1 2 3 4", "Problems, log, files, comparison"),
    ("u", "Go to the URL box"),
    ("/", "Filter the cards or the files, or search the log"),
    ("s", "Search the whole build"),
    ("j k", "Next and previous row, or line"),
    ("Enter", "Open or close a row, or expand the marked line"),
    ("Ctrl+C", "Copy the selected or marked lines"),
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
        Dialog::Settings => {
            ("Settings".to_owned(), html! { <Settings on_token={on_token.clone()} command={command.clone()} /> })
        }
        Dialog::Draft(drafts) => (
            format!("Report it in {}", drafts[0].repo),
            html! { <Filing drafts={drafts.clone()} command={command.clone()} /> },
        ),
        Dialog::Line(line) => {
            (format!("Line {}", thousands(line.number.into())), super::log::whole_line(line, command))
        }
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
