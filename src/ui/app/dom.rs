//! Small things that several components do with the document.

use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement, KeyboardEvent};
use yew::prelude::*;

pub fn element(selector: &str) -> Option<HtmlElement> {
    gloo::utils::document().query_selector(selector).ok()??.dyn_into().ok()
}

pub fn focus(selector: &str) {
    let _ = element(selector).map(|element| element.focus());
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
pub fn shortcuts(handle: impl Fn(&str) -> bool + 'static) -> gloo::events::EventListener {
    let options = gloo::events::EventListenerOptions::enable_prevent_default();
    gloo::events::EventListener::new_with_options(&gloo::utils::document(), "keydown", options, move |event| {
        let key: &KeyboardEvent = event.unchecked_ref();
        let target = event.target().and_then(|target| target.dyn_into::<HtmlElement>().ok());
        let is_typing = target.is_some_and(|target| {
            target.closest("input:not([type=file]), textarea, dialog").is_ok_and(|found| found.is_some())
        });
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

/// Moves the focus among the elements that match, from the one whose `article` has it.
pub fn focus_next(selector: &str, forward: bool) {
    let Ok(nodes) = gloo::utils::document().query_selector_all(selector) else { return };
    let all: Vec<HtmlElement> = (0..nodes.length()).filter_map(|at| nodes.get(at)?.dyn_into().ok()).collect();
    let current =
        all.iter().position(|element| element.closest("article:focus-within").is_ok_and(|found| found.is_some()));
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
