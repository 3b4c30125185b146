//! Yew components. All but `app` draw a report without any browser API, so that they also render to static HTML.

#[cfg(feature = "app")]
pub mod app;
mod card;
mod grid;
mod overview;
mod phrase;
mod problem;
mod runs;
#[cfg(feature = "cli")]
pub mod standalone;
mod timeline;

use crate::model::{FailureId, Masked};
use crate::protocol::{Document, Request};
use std::rc::Rc;
use yew::prelude::*;

/// Compared by pointer: Yew would compare an `Rc` by value on every render.
#[derive(Default)]
pub struct Shared<T>(Rc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// What a user can ask for from a report.
#[derive(Clone)]
pub enum Action {
    Ask(Request),
    Toggle {
        id: FailureId,
        open: bool,
    },
    /// The group that this failure is in.
    ToggleGroup {
        id: FailureId,
        open: bool,
    },
    /// The text, and what to call it.
    Copy(String, &'static str),
    CopyLink(FailureId),
    Show(Document, Option<u32>),
    /// In another build, by its link.
    ShowIn(Masked, Document, Option<u32>),
    /// Opens the input again.
    Retry,
    ReadFurther,
    SetToken,
}

/// Absent in a static report, which then has no buttons.
#[derive(Clone, Default, PartialEq)]
pub struct Actions(pub Option<Callback<Action>>);

impl Actions {
    fn button(&self, class: &'static str, label: impl Into<AttrValue>, action: Action) -> Html {
        let Some(act) = self.0.clone() else { return Html::default() };
        html! { <button type="button" {class} onclick={move |_| act.emit(action.clone())}>{label.into()}</button> }
    }

    /// For a summary whose `details` is opened by its state. Selecting text in it is no click.
    fn on_toggle(&self, action: Action) -> Option<Callback<MouseEvent>> {
        let act = self.0.clone()?;
        Some(Callback::from(move |click: MouseEvent| {
            click.prevent_default();
            if !is_selecting(&click) {
                act.emit(action.clone());
            }
        }))
    }

    /// For what is in the files of another build, if one is given.
    fn within(&self, build: Option<&Masked>) -> Self {
        let Some(build) = build.cloned() else { return self.clone() };
        let redirect = move |action| match action {
            Action::Show(document, line) => Action::ShowIn(build.clone(), document, line),
            other => other,
        };
        Self(self.0.as_ref().map(|act| act.reform(redirect)))
    }

    /// A place in a file: a button that opens it, or else its name.
    fn place(&self, source: &str, line: u32) -> Html {
        let label = format!("{}:{line}", crate::labels::file_name(source));
        match self.0 {
            Some(_) => self.button("link place", label, Action::Show(Document::File(source.to_owned()), Some(line))),
            None => text("place", label),
        }
    }
}

impl From<&Masked> for AttrValue {
    fn from(text: &Masked) -> Self {
        text.to_string().into()
    }
}

impl yew::html::IntoPropValue<Html> for &Masked {
    fn into_prop_value(self) -> Html {
        self.as_str().into()
    }
}

#[cfg(feature = "app")]
use app::dom::{is_selecting, when};

#[cfg(not(feature = "app"))]
fn is_selecting(_: &MouseEvent) -> bool {
    false
}

/// A saved report is read at any later time.
#[cfg(not(feature = "app"))]
fn when(time: &str) -> String {
    crate::labels::time_label(time)
}

fn text(class: &'static str, text: impl Into<AttrValue>) -> Html {
    html! { <span {class}>{text.into()}</span> }
}

/// A link to another site, or the label alone if there is no web address.
fn link(label: impl Into<AttrValue>, url: Option<&str>) -> Html {
    styled_link("", label, url)
}

fn styled_link(class: &'static str, label: impl Into<AttrValue>, url: Option<&str>) -> Html {
    match url.filter(|url| url.starts_with("https://") || url.starts_with("http://")) {
        Some(url) => {
            html! { <a {class} href={url.to_owned()} target="_blank" rel="noopener noreferrer">{label.into()}</a> }
        }
        None => text("", label),
    }
}

/// Nothing, if there are no items.
fn list(class: &'static str, items: impl IntoIterator<Item = Html>) -> Option<Html> {
    let items: Vec<Html> = items.into_iter().map(|item| html! { <li>{item}</li> }).collect();
    (!items.is_empty()).then(|| html! { <ul {class}>{items}</ul> })
}

fn fold(class: &'static str, summary: Html, open: bool, body: Html) -> Html {
    html! { <details {class} {open}><summary>{summary}</summary>{body}</details> }
}
