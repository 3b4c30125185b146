//! The page's address. The query names the input, and the fragment what is shown of it.

use crate::model::FailureId;
use crate::protocol::{Document, Filter, Input, View};
use gloo::utils::window;
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::UrlSearchParams;

#[derive(Clone, PartialEq)]
pub enum Route {
    /// With the id of a card to open, and the filter.
    Failures(Option<FailureId>, String),
    /// With the first and last lines to mark.
    Viewer(View, Option<(u32, u32)>),
    /// With words that their paths must hold.
    Files(String),
    /// Through all files. With whether it is a regular expression.
    Search(String, bool),
}

impl Default for Route {
    fn default() -> Self {
        Self::Failures(None, String::new())
    }
}

fn parameters(text: &str) -> UrlSearchParams {
    UrlSearchParams::new_with_str(text.trim_start_matches(['?', '#'])).unwrap_throw()
}

impl Route {
    pub fn viewing(document: Document, lines: Option<(u32, u32)>) -> Self {
        Self::Viewer(View { document, ..View::default() }, lines)
    }

    pub fn is_comparison(&self) -> bool {
        matches!(self, Self::Viewer(view, _) if view.document == Document::NewLines)
    }

    pub fn current() -> Self {
        let fragment = parameters(&window().location().hash().unwrap_or_default());
        let all = |key: &str| fragment.get_all(key).iter().filter_map(|value| value.as_string()).collect::<Vec<_>>();
        let document = match fragment.get("log") {
            Some(path) if path.is_empty() => Document::MainLog,
            Some(path) => Document::File(path),
            None if fragment.has("follow") => Document::Follow(all("follow")),
            None if fragment.has("compare") => Document::NewLines,
            None if let Some(words) = fragment.get("files") => return Self::Files(words),
            None if let Some(text) = fragment.get("search") => return Self::Search(text, fragment.has("regex")),
            None => {
                let card = fragment.get("card").and_then(|id| FailureId::parse(&id));
                return Self::Failures(card, fragment.get("filter").unwrap_or_default());
            }
        };
        let filters = FILTER_KEYS
            .into_iter()
            .flat_map(|(key, hide, regex)| all(key).into_iter().map(move |pattern| Filter { pattern, regex, hide }));
        let view = View {
            document,
            search: fragment.get("q").unwrap_or_default(),
            regex: fragment.has("regex"),
            filters: filters.collect(),
            context: fragment.get("context").and_then(|lines| lines.parse().ok()),
            errors_only: fragment.has("errors"),
        };
        let lines = fragment.get("lines").and_then(|lines| {
            let (first, last) = lines.split_once('-').unwrap_or((&lines, &lines));
            first.parse().ok().zip(last.parse().ok())
        });
        Self::Viewer(view, lines)
    }

    /// The fragment, with its `#`.
    pub fn href(&self) -> String {
        let fragment = parameters("");
        match self {
            Self::Failures(card, filter) => {
                card.iter().for_each(|card| fragment.append("card", &card.to_string()));
                (!filter.is_empty()).then(|| fragment.append("filter", filter));
            }
            Self::Files(words) => fragment.append("files", words),
            Self::Search(text, regex) => {
                fragment.append("search", text);
                regex.then(|| fragment.append("regex", ""));
            }
            Self::Viewer(view, lines) => {
                match &view.document {
                    Document::MainLog => fragment.append("log", ""),
                    Document::File(path) => fragment.append("log", path),
                    Document::Follow(names) if names.is_empty() => fragment.append("follow", ""),
                    Document::Follow(names) => names.iter().for_each(|name| fragment.append("follow", name)),
                    Document::NewLines => fragment.append("compare", ""),
                }
                let optional = [
                    (
                        "lines",
                        lines.map(
                            |(first, last)| if first == last { first.to_string() } else { format!("{first}-{last}") },
                        ),
                    ),
                    ("q", (!view.search.is_empty()).then(|| view.search.clone())),
                    ("regex", view.regex.then(String::new)),
                    ("errors", view.errors_only.then(String::new)),
                    ("context", view.context.map(|lines| lines.to_string())),
                ];
                optional.iter().for_each(|(key, value)| value.iter().for_each(|value| fragment.append(key, value)));
                for (key, hide, regex) in FILTER_KEYS {
                    let filters = view.filters.iter().filter(|filter| (filter.hide, filter.regex) == (hide, regex));
                    filters.for_each(|filter| fragment.append(key, &filter.pattern));
                }
            }
        }
        format!("#{}", String::from(fragment.to_string()))
    }
}

/// Each with whether it hides, and whether it is a regular expression.
const FILTER_KEYS: [(&str, bool, bool); 4] =
    [("keep", false, false), ("keep-regex", false, true), ("hide", true, false), ("hide-regex", true, true)];

/// Where the page itself is, without a query.
pub fn base() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}

pub fn query() -> String {
    window().location().search().unwrap_or_default()
}

/// The input that the address names.
pub fn input() -> Option<Input> {
    let query = parameters(&query());
    let served = || Input::Served(base().trim_end_matches("index.html").to_owned());
    let links: Vec<String> = query.get_all("url").iter().filter_map(|link| link.as_string()).collect();
    (!links.is_empty())
        .then(|| Input::Url(links.join(" ")))
        .or(query.has("example").then_some(Input::Example))
        .or(query.has("inputs").then(served))
}

/// Whether the address is of files, which only the page that was given them can open.
pub fn is_local() -> bool {
    parameters(&query()).has("local")
}

/// The address of an input. Files have none of their own, so each drop gets a new one.
pub fn address_of(input: Option<&Input>) -> String {
    base()
        + &match input {
            Some(Input::Url(url)) => format!("?url={}", js_sys::encode_uri_component(url)),
            Some(Input::Example) => "?example".to_owned(),
            Some(Input::Served(_)) => "?inputs".to_owned(),
            Some(Input::File(_)) => format!("?local={:x}", js_sys::Date::now() as u64),
            None => String::new(),
        }
}

/// Changes the address without loading anything. The back button returns to the old one.
pub fn push_address(address: &str) {
    // Browsers refuse very frequent changes; the page works without them.
    let _ = window().history().and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(address)));
}

/// The same, in place of the old one.
pub fn replace_address(address: &str) {
    let _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(address)));
}
