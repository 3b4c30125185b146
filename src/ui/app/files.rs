//! The input's files, as a tree or by name. Each folder is asked for when it is opened.

use super::engine::Engine;
use super::memory::Memory;
use super::route::Route;
use super::{Command, dom};
use crate::labels::{counted, size_label};
use crate::protocol::{Answer, Document, Entry, Folder, Reply, Request};
use crate::ui::{Shared, list, text};
use yew::prelude::*;

const PAGE: usize = 300;

pub fn tab(words: &str, engine: Shared<Engine>, memory: Shared<Memory>, command: &Callback<Command>) -> Html {
    let oninput = command.reform(|event: InputEvent| Command::Amend(Route::Files(dom::typed(&event))));
    html! { <>
        <div class="tools">
            <input id="filter" type="search" aria-label="Filter the files by name" placeholder="Filter by name" spellcheck="false"
                ~defaultValue={words.to_owned()} {oninput} />
        </div>
        <div class="panel"><FileTree {engine} {memory} path="" words={words.trim().to_owned()} /></div>
    </> }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub engine: Shared<Engine>,
    pub memory: Shared<Memory>,
    pub path: String,
    /// If there are any, it lists the files whose paths hold them.
    #[prop_or_default]
    pub words: String,
}

#[component]
pub fn FileTree(Props { engine, memory, path, words }: &Props) -> Html {
    let folder = use_state(|| None::<Folder>);
    let shown = use_state(|| PAGE);
    let redraw = use_force_update();
    let request = if words.is_empty() { Request::Folder(path.clone()) } else { Request::FilesNamed(words.clone()) };
    use_effect_with((engine.clone(), request), {
        let folder = folder.setter();
        |(engine, request): &(Shared<Engine>, Request)| {
            let on_answer = Callback::from(move |answer: Answer| {
                if let Ok(Reply::Folder(listed)) = answer.reply {
                    folder.set(Some(listed));
                }
            });
            engine.ask(request, on_answer);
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
        let open = memory.toggled_folders.borrow().contains(&entry.path) != (folder.entries.len() == 1);
        let (kept, redraw, path) = (memory.clone(), redraw.clone(), entry.path.clone());
        let onclick = move |click: MouseEvent| {
            click.prevent_default();
            let mut toggled = kept.toggled_folders.borrow_mut();
            let _ = toggled.remove(&path) || toggled.insert(path.clone());
            drop(toggled);
            redraw.force_update();
        };
        html! {
            <details {open}>
                <summary {onclick}>{name}{text("time", format!("{}, {}", counted(files, "file"), size_label(entry.bytes)))}</summary>
                if open { <FileTree engine={engine.clone()} memory={memory.clone()} path={entry.path.clone()} /> }
            </details>
        }
    };
    let more = shown.clone();
    html! { <>
        if let Some(problem) = &folder.problem { <p class="notice warning">{&problem.message}</p> }
        else if folder.entries.is_empty() { {text("why", if words.is_empty() { "There are no files here." } else { "No file has such a name." })} }
        {list("files", folder.entries.iter().take(*shown).map(entry))}
        if folder.entries.len() > *shown { {dom::button("Show more files", Callback::from(move |_| more.set(*more + PAGE)))} }
    </> }
}
