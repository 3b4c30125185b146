//! The tree of the input's files. Each folder is asked for when it is opened.

use super::engine::Engine;
use super::route::Route;
use crate::labels::{counted, size_label};
use crate::protocol::{Answer, Document, Entry, Folder, Reply, Request};
use crate::ui::{Shared, list, text};
use yew::prelude::*;

const PAGE: usize = 300;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub engine: Shared<Engine>,
    pub path: String,
}

#[component]
pub fn FileTree(Props { engine, path }: &Props) -> Html {
    let folder = use_state(|| None::<Folder>);
    let opened = use_state(Vec::<String>::new);
    let shown = use_state(|| PAGE);
    use_effect_with((engine.clone(), path.clone()), {
        let folder = folder.setter();
        |(engine, path): &(Shared<Engine>, String)| {
            let on_answer = Callback::from(move |answer: Answer| {
                if let Ok(Reply::Folder(listed)) = answer.reply {
                    folder.set(Some(listed));
                }
            });
            engine.ask(&Request::Folder(path.clone()), on_answer);
        }
    });
    let Some(folder) = &*folder else { return text("why", "Listing the files…") };
    let entry = |entry: &Entry| {
        let name = entry.path[path.len()..].to_owned();
        let Some(files) = entry.files else {
            let href = Route::viewing(Document::File(entry.path.clone()), None).href();
            return html! { <><a {href}>{name}</a>{(entry.bytes > 0).then(|| text("time", size_label(entry.bytes)))}</> };
        };
        // A folder that stands alone is on the way to everything.
        let is_open = opened.contains(&entry.path) || folder.entries.len() == 1;
        let (opened, path) = (opened.clone(), entry.path.clone());
        html! {
            <details open={folder.entries.len() == 1} ontoggle={move |_| opened.set([opened.to_vec(), vec![path.clone()]].concat())}>
                <summary>{name}{text("time", format!("{}, {}", counted(files, "file"), size_label(entry.bytes)))}</summary>
                if is_open { <FileTree engine={engine.clone()} path={entry.path.clone()} /> }
            </details>
        }
    };
    let more = shown.clone();
    html! { <>
        {folder.problem.as_ref().map(|problem| html! { <p class="notice warning">{&problem.message}</p> })}
        {list("files", folder.entries.iter().take(*shown).map(entry))}
        if folder.entries.len() > *shown { {super::dom::button("Show more files", Callback::from(move |_| more.set(*more + PAGE)))} }
    </> }
}
