//! Small things that several components do with the document.

use crate::labels::{age_label, time_label};
use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement, KeyboardEvent};
use yew::prelude::*;

pub fn element(selector: &str) -> Option<HtmlElement> {
    gloo::utils::document().query_selector(selector).ok()??.dyn_into().ok()
}

pub fn focus(selector: &str) {
    let _ = element(selector).map(|element| element.focus());
}

/// Typing then replaces what the field holds.
pub fn select(selector: &str) {
    element(selector).inspect(|field| field.unchecked_ref::<HtmlInputElement>().select());
    focus(selector);
}

pub fn selection() -> Option<web_sys::Selection> {
    gloo::utils::window().get_selection().ok()?.filter(|selection| selection.range_count() > 0)
}

/// Whether a click is the end of selecting text in what was clicked.
pub fn is_selecting(click: &MouseEvent) -> bool {
    let summary = click.target_unchecked_into::<web_sys::Element>().closest("summary").ok().flatten();
    let holds = |selection: web_sys::Selection| {
        !selection.is_collapsed() && summary.is_some_and(|summary| summary.contains(selection.anchor_node().as_ref()))
    };
    click.detail() > 0 && selection().is_some_and(holds)
}

/// "3 h ago", from RFC 3339.
pub fn when(time: &str) -> String {
    const TWO_WEEKS: f64 = 14.0 * 24.0 * 60.0;
    match (js_sys::Date::now() - js_sys::Date::parse(time)) / 60_000.0 {
        minutes @ -5.0..TWO_WEEKS => age_label(minutes as u64),
        _ => time_label(time),
    }
}

/// Whether an event happened in something that matches.
pub fn is_within(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
    target.is_some_and(|target| target.closest(selector).is_ok_and(|found| found.is_some()))
}

/// Unlike gloo's default, the listener may prevent the browser's own action.
pub fn listen(name: &'static str, handle: impl FnMut(&Event) + 'static) -> EventListener {
    EventListener::new_with_options(
        &gloo::utils::document(),
        name,
        EventListenerOptions::enable_prevent_default(),
        handle,
    )
}

/// The text in a field. A text area has the same property.
pub fn value(selector: &str) -> String {
    let value = element(selector).and_then(|field| js_sys::Reflect::get(&field, &"value".into()).ok()?.as_string());
    value.unwrap_or_default()
}

pub fn typed(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

/// Takes a form's submission, and gives the text of one of its fields.
pub fn on_submit(field: &'static str, submitted: Callback<String>) -> Callback<SubmitEvent> {
    Callback::from(move |event: SubmitEvent| {
        event.prevent_default();
        submitted.emit(value(field));
    })
}

/// Calls `handle` with each key that is pressed outside a field or dialog; it says whether it used the key.
pub fn shortcuts(handle: impl Fn(&str) -> bool + 'static) -> EventListener {
    listen("keydown", move |event| {
        let key: &KeyboardEvent = event.unchecked_ref();
        let is_typing = is_within(event, "input:not([type=file]), textarea, dialog");
        if !is_typing && !key.ctrl_key() && !key.meta_key() && !key.alt_key() && handle(&key.key()) {
            event.prevent_default();
        }
    })
}

pub fn button(label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {onclick}>{label.into()}</button> }
}

pub fn toggle(label: impl Into<AttrValue>, is_on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" aria-pressed={if is_on { "true" } else { "false" }} {onclick}>{label.into()}</button> }
}

/// Moves the focus among the rows that are on show, from the innermost one that has it or is open around it.
pub fn focus_next(selector: &str, forward: bool) {
    let Ok(nodes) = gloo::utils::document().query_selector_all(selector) else { return };
    let all: Vec<HtmlElement> = (0..nodes.length()).filter_map(|at| nodes.get(at)?.dyn_into().ok()).collect();
    let has_focus =
        |row: &HtmlElement| row.parent_element().is_some_and(|own| own.matches(":focus-within") == Ok(true));
    let current = all.iter().rposition(has_focus);
    let next = current.map_or(0, |at| if forward { at + 1 } else { at.saturating_sub(1) });
    let _ = all.get(next).map(HtmlElement::focus);
}

pub fn set_value(selector: &str, value: &str) {
    element(selector).inspect(|field| field.unchecked_ref::<HtmlInputElement>().set_value(value));
}

/// Scrolls as little as it takes to bring an element into view.
pub fn reveal(element: &web_sys::Element) {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}
