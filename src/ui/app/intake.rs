//! Files from a drop, a picker or the clipboard.

use super::dom;
use crate::labels::{counted, size_label};
use gloo::events::EventListener;
use gloo::utils::document;
use js_sys::{Array, Function, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ClipboardEvent, DataTransfer, DragEvent, FileList, FileSystemEntry, HtmlInputElement};
use yew::Callback;

/// A longer text would make a text area slow.
const TYPED_BYTES: usize = 20_000;

/// Each with its path.
pub type Picked = Vec<(String, Blob)>;

pub enum Intake {
    /// Dropped or pasted.
    Files(Picked),
    /// From a picker for a new input.
    Chosen(Picked),
    Url(String),
    /// Dropped folders and files, still to be walked.
    Entries(Vec<FileSystemEntry>),
    /// Pasted outside any field, and so perhaps by mistake.
    Stray(Box<Intake>),
    /// Whether something is being dragged over the page.
    Hover(bool),
}

pub fn from_list(files: Option<FileList>) -> Picked {
    let files = files.iter().flat_map(|files| (0..files.length()).filter_map(|at| files.get(at)));
    let path = |file: &web_sys::File| {
        Reflect::get(file, &"webkitRelativePath".into()).ok()?.as_string().filter(|path| !path.is_empty())
    };
    files.map(|file| (path(&file).unwrap_or_else(|| file.name()), file.into())).collect()
}

pub fn label(files: &Picked) -> String {
    match files.as_slice() {
        [] => String::new(),
        [(path, blob)] => format!("{path} · {}", size_label(blob.size() as u64)),
        [(path, _), others @ ..] => format!("{path} and {}", counted(others.len(), "more file")),
    }
}

/// Nothing but links is links, and anything else is a log.
pub fn from_text(text: &str) -> Intake {
    if !text.trim().is_empty() && text.split_whitespace().all(|word| word.contains("://")) {
        return Intake::Url(text.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    let blob = Blob::new_with_str_sequence(&Array::of1(&text.into())).unwrap_throw();
    Intake::Files(vec![("pasted text".to_owned(), blob)])
}

/// Opens the browser's picker.
pub fn pick(is_folder: bool, picked: Callback<Picked>) {
    let input: HtmlInputElement = document().create_element("input").unwrap_throw().unchecked_into();
    input.set_type("file");
    input.set_multiple(true);
    input.set_webkitdirectory(is_folder);
    let source = input.clone();
    EventListener::once(&input, "change", move |_| picked.emit(from_list(source.files()))).forget();
    input.click();
}

/// Takes drops and pastes anywhere on the page, for as long as the listeners are kept.
pub fn listen(on: Callback<Intake>) -> Vec<EventListener> {
    let listener = |name: &'static str, handle: fn(&web_sys::Event, &Callback<Intake>)| {
        let on = on.clone();
        dom::listen(name, move |event| handle(event, &on))
    };
    vec![
        listener("dragover", |event, on| {
            if dragged_files(event).is_some() {
                event.prevent_default();
                on.emit(Intake::Hover(true));
            }
        }),
        listener("dragleave", |event, on| {
            on.emit(Intake::Hover(
                event.unchecked_ref::<DragEvent>().related_target().is_some() && dragged_files(event).is_some(),
            ))
        }),
        listener("drop", |event, on| {
            if let Some(data) = dragged_files(event) {
                event.prevent_default();
                on.emit(Intake::Hover(false));
                on.emit(dropped(&data));
            }
        }),
        listener("paste", pasted),
    ]
}

fn dragged_files(event: &web_sys::Event) -> Option<DataTransfer> {
    event.dyn_ref::<DragEvent>()?.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0))
}

fn pasted(event: &web_sys::Event, on: &Callback<Intake>) {
    let Some(data) = event.dyn_ref::<ClipboardEvent>().and_then(ClipboardEvent::clipboard_data) else { return };
    let (files, text) = (from_list(data.files()), data.get_data("text").unwrap_or_default());
    let is_in_field = dom::is_within(event, "input, textarea");
    let is_for_page = match is_in_field {
        _ if dom::is_within(event, "dialog") => false,
        true if dom::is_within(event, "#text") => text.len() > TYPED_BYTES,
        true => dom::is_within(event, "#url") && text.trim().contains('\n'),
        false => !text.trim().is_empty() || !files.is_empty(),
    };
    if is_for_page {
        event.prevent_default();
        let pasted = if text.trim().is_empty() { Intake::Files(files) } else { from_text(&text) };
        on.emit(if is_in_field { pasted } else { Intake::Stray(Box::new(pasted)) });
    }
}

fn dropped(data: &DataTransfer) -> Intake {
    let items = data.items();
    let entries: Vec<FileSystemEntry> =
        (0..items.length()).filter_map(|at| items.get(at)?.webkit_get_as_entry().ok()?).collect();
    if entries.iter().any(FileSystemEntry::is_directory) {
        Intake::Entries(entries)
    } else {
        Intake::Files(from_list(data.files()))
    }
}

pub async fn walk(mut entries: Vec<FileSystemEntry>) -> Result<Picked, JsValue> {
    // These APIs take callbacks for success and failure.
    let call = async |target: &JsValue, method: &str| {
        let method: Function = Reflect::get(target, &method.into())?.unchecked_into();
        JsFuture::from(Promise::new(&mut |resolve, reject| _ = method.call2(target, &resolve, &reject))).await
    };
    let mut files = Picked::new();
    while let Some(entry) = entries.pop().filter(|_| files.len() <= crate::limits::FILES) {
        if entry.is_file() {
            files.push((
                entry.full_path().trim_start_matches('/').to_owned(),
                call(&entry, "file").await?.unchecked_into(),
            ));
            continue;
        }
        let reader = entry.unchecked_into::<web_sys::FileSystemDirectoryEntry>().create_reader();
        while let Some(batch) =
            Some(Array::from(&call(&reader, "readEntries").await?)).filter(|batch| batch.length() > 0)
        {
            entries.extend(batch.iter().map(JsCast::unchecked_into::<FileSystemEntry>));
        }
    }
    Ok(files)
}
