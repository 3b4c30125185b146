//! The bars above the lines.

use super::{LogView, Msg, Props};
use crate::labels::{counted, thousands};
use crate::model::Error;
use crate::protocol::{Content, Document, Filter, Pane, View};
use crate::ui::app::route::Route;
use crate::ui::app::{dom, failures, intake};
use crate::ui::text;
use yew::html::Scope;
use yew::prelude::*;

fn chip(class: &'static str, label: String, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class={classes!("chip", class)} aria-label={format!("Remove {label}")} {onclick}>{label}{" ×"}</button> }
}

fn action(label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="link" {onclick}>{label}</button> }
}

pub fn view(log: &LogView, props: &Props, link: &Scope<LogView>) -> Html {
    let (view, empty) = (&props.view, Pane::default());
    let pane = log.pane.as_ref().unwrap_or(&empty);
    let change = |edit: &dyn Fn(&mut View)| {
        let mut changed = view.clone();
        edit(&mut changed);
        link.callback(move |_: MouseEvent| Msg::Change(changed.clone()))
    };
    let to_filter = |hide: bool| {
        change(&|view| view.filters.push(Filter { pattern: std::mem::take(&mut view.search), regex: view.regex, hide }))
    };
    let count = match (log.ordinal, pane.busy) {
        (Some(ordinal), false) => {
            format!("{} of {}", thousands(ordinal.into()), counted(pane.matches as usize, "line"))
        }
        (_, busy) => counted(pane.matches as usize, "line") + if busy { " so far…" } else { "" },
    };
    let onkeydown = link.batch_callback(|key: KeyboardEvent| match key.key().as_str() {
        "Enter" => Some(Msg::Submit(!key.shift_key())),
        "Escape" => {
            key.prevent_default();
            dom::focus(".lines");
            None
        }
        _ => None,
    });
    let filters = view.filters.iter().enumerate().map(|(at, filter)| {
        chip(
            "",
            format!("{} {}", if filter.hide { "hide" } else { "keep" }, filter.pattern),
            change(&|view| _ = view.filters.remove(at)),
        )
    });
    let base = view.clone();
    let set_context = link.callback(move |event: InputEvent| {
        Msg::Change(View { context: Some(dom::typed(&event).parse().unwrap_or(0)), ..base.clone() })
    });
    let size = match pane.rows < pane.lines {
        true => format!("{} of {}", thousands(pane.rows.into()), counted(pane.lines as usize, "line")),
        false => counted(pane.lines as usize, "line"),
    };
    html! { <>
        if pane.content == Content::Text {
            <div class="tools major">
                <input id="search" type="search" aria-label="Search the log" placeholder="Search the log" title="Case matters only if you type a capital letter" spellcheck="false"
                    oninput={link.callback(|_| Msg::Typed)} {onkeydown} />
                if !view.search.is_empty() {
                    <span class="count" role="status">{log.is_current.then_some(count)}</span>
                    <button type="button" class="up" aria-label="Previous" title="Previous (N)" onclick={link.callback(|_| Msg::Step(false))} />
                    <button type="button" class="down" aria-label="Next" title="Next (n)" onclick={link.callback(|_| Msg::Step(true))} />
                }
                <button type="button" class="narrow" aria-label="More tools" aria-expanded={log.shows_all_tools.to_string()} onclick={link.callback(|_| Msg::ToggleTools)}>{"⋯"}</button>
                <span class="wide">
                    {dom::toggle("Regex", view.regex, change(&|view| view.regex = !view.regex))}
                    if !view.search.is_empty() {
                        {dom::button("Keep matches", to_filter(false))}
                        {dom::button("Hide matches", to_filter(true))}
                    }
                    {dom::toggle("Errors only", view.errors_only, change(&|view| view.errors_only = !view.errors_only))}
                    {dom::toggle("Wrap", log.wraps, link.callback(|_| Msg::ToggleWrap))}
                </span>
            </div>
        }
        <div class="tools minor">
            if log.pane.is_some() && !pane.is_main_log { <a href={Route::viewing(Document::MainLog, None).href()}>{"← Build log"}</a> }
            if log.pane.is_some() { <strong>{&pane.title}</strong> }
            if pane.lines > 0 { {text("why", size)} }
            <>{for filters}</>
            if let Some(lines) = view.context_lines() {
                <label>{"Context "}<input type="number" min="0" max="99" value={lines.to_string()} oninput={set_context} /></label>
            }
            if view.document == Document::NewLines { {baseline(link)} }
            if props.lines.is_some() { {action("Copy lines", link.callback(|_| Msg::CopyMarked))} }
            <span class={classes!((pane.content == Content::Text).then_some("wide"))}>
                if let Document::Follow(names) = &view.document { {followed(names, pane, &change, link, view)} }
                <span class="spacer" />
                if !pane.failure_marks.is_empty() { {action("Next failure", link.callback(|_| Msg::NextFailure))} }
                if log.pane.is_some() { {action("Download", link.callback(|_| Msg::Download))} }
                if pane.content == Content::Text {
                    <form onsubmit={dom::on_submit("#line", link.callback(Msg::GoTo))}><input id="line" type="text" aria-label="Go to line" placeholder="Go to line" /></form>
                }
            </span>
        </div>
        if let Some(problem) = &log.problem { <p class="notice warning" role="alert">{explained(std::slice::from_ref(problem), link)}</p> }
        if !pane.omissions.is_empty() { <p class="notice">{explained(&pane.omissions, link)}</p> }
        if matches!(view.document, Document::Follow(_) | Document::NewLines) {
            {failures::large_logs(props.unread_log_bytes, dom::button("Download and search them", link.callback(|_| Msg::FetchLargeLogs)))}
        }
    </> }
}

fn explained(errors: &[Error], link: &Scope<LogView>) -> Html {
    const SHOWN: usize = 3;
    html! { <>
        {for errors.iter().take(SHOWN).map(|error| format!("{error} "))}
        if errors.len() > SHOWN { {format!("And {}. ", counted(errors.len() - SHOWN, "more problem"))} }
        if errors.iter().any(|error| error.cause.may_pass()) { {dom::button("Read it again", link.callback(|_| Msg::Reload))} }
    </> }
}

type Change<'a> = &'a dyn Fn(&dyn Fn(&mut View)) -> Callback<MouseEvent>;

fn followed(names: &[String], pane: &Pane, change: Change, link: &Scope<LogView>, view: &View) -> Html {
    let without = |name: &String| Document::Follow(names.iter().filter(|other| *other != name).cloned().collect());
    let (known, view) = (names.to_vec(), view.clone());
    let add = link.callback(move |name: String| {
        Msg::Change(View {
            document: Document::Follow([known.clone(), vec![name.trim().to_owned()]].concat()),
            ..view.clone()
        })
    });
    html! { <>
        {for names.iter().filter(|name| !name.is_empty()).map(|name| chip("name", name.clone(), change(&|view| view.document = without(name))))}
        if !pane.learned.is_empty() { <span class="why" title={pane.learned.join("\n")}>{format!("and {} found beside them", counted(pane.learned.len(), "name"))}</span> }
        <span><form key={names.len()} onsubmit={dom::on_submit("#name", add)}>
            <input id="name" type="text" required=true aria-label="Add a name" placeholder="Add a name" spellcheck="false" />
        </form></span>
    </> }
}

fn baseline(link: &Scope<LogView>) -> Html {
    let pick = |is_folder: bool| {
        let picked = link.callback(Msg::Baseline);
        Callback::from(move |_| intake::pick(is_folder, picked.clone()))
    };
    html! { <>{dom::button("Choose a passing log", pick(false))}{dom::button("Choose a passing folder", pick(true))}</> }
}
