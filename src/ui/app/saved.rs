//! What the browser keeps for the user. Storage may be full or disabled, and then nothing is kept.

use crate::protocol::{CACHE, TOKEN_CACHE};
use gloo::events::EventListener;
use gloo::utils::window;
use web_sys::{BroadcastChannel, Storage};
use yew::Callback;

/// One build a line: its URL, a tab, and its label.
const RECENT: &str = "prowlight.recent.1";
const TOKEN: &str = "prowlight.token.1";
const MOST_RECENT: usize = 8;

fn lasting() -> Option<Storage> {
    window().local_storage().ok()?
}

fn for_tab() -> Option<Storage> {
    window().session_storage().ok()?
}

fn get(storage: Option<Storage>, key: &str) -> Option<String> {
    storage?.get_item(key).ok()?
}

fn set(storage: Option<Storage>, key: &str, value: Option<&str>) {
    let _ = storage.map(|storage| value.map_or_else(|| storage.remove_item(key), |value| storage.set_item(key, value)));
}

pub fn recent() -> Vec<(String, String)> {
    let text = get(lasting(), RECENT).unwrap_or_default();
    text.lines()
        .filter_map(|line| line.split_once('\t'))
        .map(|(url, label)| (url.to_owned(), label.to_owned()))
        .collect()
}

pub fn add_recent(url: &str, label: &str) {
    let line = |url: &str, label: &str| format!("{}\t{}\n", url.replace(['\t', '\n'], ""), label.replace('\n', " "));
    let others = recent().into_iter().filter(|(other, _)| other != url).take(MOST_RECENT - 1);
    set(lasting(), RECENT, Some(&others.fold(line(url, label), |text, (url, label)| text + &line(&url, &label))));
}

pub fn clear_recent() {
    set(lasting(), RECENT, None);
}

pub fn token() -> Option<String> {
    get(for_tab(), TOKEN).or_else(|| get(lasting(), TOKEN))
}

pub fn is_token_lasting() -> bool {
    get(lasting(), TOKEN).is_some()
}

pub fn set_token(token: Option<&str>, is_lasting: bool) {
    set(for_tab(), TOKEN, token.filter(|_| !is_lasting));
    set(lasting(), TOKEN, token.filter(|_| is_lasting));
}

pub fn clear_cache() {
    delete_cache(CACHE);
    clear_token_cache();
}

pub fn clear_token_cache() {
    delete_cache(TOKEN_CACHE);
}

fn delete_cache(name: &str) {
    // It is absent on plain HTTP.
    if let Ok(caches) = window().caches()
        && !caches.is_undefined()
    {
        let _ = caches.delete(name);
    }
}

/// Keeps this tab's token in step with the other tabs', for as long as it is kept.
pub struct TokenWatch {
    /// A duplicated tab has a copy of a token that was for one tab, of which no storage event tells.
    removals: Option<BroadcastChannel>,
    _listeners: Vec<EventListener>,
}

impl TokenWatch {
    pub fn new(on_change: Callback<Option<String>>) -> Self {
        let on_removal = on_change.clone();
        let mut listeners = vec![EventListener::new(&window(), "storage", move |_| on_change.emit(token()))];
        let removals = BroadcastChannel::new(TOKEN).ok();
        listeners.extend(removals.as_ref().map(|channel| {
            EventListener::new(channel, "message", move |_| {
                set(for_tab(), TOKEN, None);
                on_removal.emit(None);
            })
        }));
        Self { removals, _listeners: listeners }
    }

    pub fn announce_removal(&self) {
        if let Some(channel) = &self.removals {
            let _ = channel.post_message(&wasm_bindgen::JsValue::NULL);
        }
    }
}
