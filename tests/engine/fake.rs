//! A host whose bucket, GitHub and cache are in memory, and whose requests can be made to go wrong.

use async_trait::async_trait;
use futures::stream::{self, LocalBoxStream, StreamExt};
use prowlight::model::{Cause, Error};
use prowlight::scan::Blob;
use prowlight::sources::{Host, Response, Shelf};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;

pub const NOW: i64 = 1_798_900_000_000;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Status(u16),
    Unreachable,
    NoAnswer,
    /// Each of these comes after this many hundredths of the body.
    BreaksOff(usize),
    Stalls(usize),
    EndsEarly(usize),
}

type Faults = Box<dyn Fn(&str) -> Option<Fault>>;

#[derive(Default)]
pub struct Fake {
    /// By their names in the one bucket.
    pub objects: RefCell<BTreeMap<String, Vec<u8>>>,
    /// Every list has them all, and no search finds any.
    pub issues: RefCell<Vec<Value>>,
    pub faults: RefCell<Option<Faults>>,
    /// Decoded.
    pub requests: RefCell<Vec<String>>,
    pub cache: RefCell<HashMap<(Shelf, String), String>>,
}

impl Fake {
    pub fn put(&self, name: &str, body: impl Into<Vec<u8>>) {
        self.objects.borrow_mut().insert(name.to_owned(), body.into());
    }

    /// For the requests whose decoded address has one of these parts.
    pub fn fail(&self, parts: &[&str], fault: Fault) {
        let parts: Vec<String> = parts.iter().map(|part| (*part).to_owned()).collect();
        self.faults.replace(Some(Box::new(move |url| parts.iter().any(|part| url.contains(part)).then_some(fault))));
    }

    fn body(&self, url: &str) -> Option<Vec<u8>> {
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        if let Some((_, name)) = path.split_once("/o/") {
            return self.objects.borrow().get(&decoded(name)).cloned();
        }
        let body = match path {
            _ if path.ends_with("/o") => self.list(&form_urlencoded::parse(query.as_bytes()).into_owned().collect()),
            _ if path.ends_with("/search/issues") => json!({"total_count": 0, "items": []}),
            _ if path.ends_with("/issues") => json!(*self.issues.borrow()),
            _ => return None,
        };
        Some(body.to_string().into())
    }

    fn list(&self, query: &HashMap<String, String>) -> Value {
        let glob = query.get("matchGlob").map(|glob| {
            let pattern =
                glob.replace('.', r"\.").replace("**/", "(.+/)?").replace("**", "(.+)?").replace('*', "[^/]*");
            regex::Regex::new(&format!("^{}$", pattern.replace('{', "(").replace('}', ")").replace(',', "|"))).unwrap()
        });
        let (mut items, mut prefixes) = (Vec::new(), BTreeSet::new());
        for (name, body) in self.objects.borrow().range(query["prefix"].clone()..) {
            let Some(rest) = name.strip_prefix(&query["prefix"]) else { break };
            match rest.split_once('/') {
                _ if glob.as_ref().is_some_and(|glob| !glob.is_match(name)) => {}
                Some((folder, _)) if query.contains_key("delimiter") => {
                    _ = prefixes.insert(format!("{}{folder}/", query["prefix"]))
                }
                _ => items.push(json!({"name": name, "size": body.len().to_string()})),
            }
        }
        json!({"items": items, "prefixes": prefixes})
    }
}

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[async_trait(?Send)]
impl Host for Fake {
    async fn get(&self, url: &str, _: &[(&'static str, String)]) -> Result<Response, Error> {
        self.requests.borrow_mut().push(decoded(url));
        let fault = self.faults.borrow().as_ref().and_then(|faults| faults(&decoded(url)));
        let body = self.body(url);
        let status = if body.is_some() { 200 } else { 404 };
        let body = body.unwrap_or_default();
        let start = |hundredths: usize| stream::iter([Ok(body[..body.len() * hundredths / 100].to_vec())]);
        let (status, body) = match fault {
            None => (status, start(100).boxed_local()),
            Some(Fault::Status(status)) => (status, stream::empty().boxed_local()),
            Some(Fault::Unreachable) => return Err(Error::new(Cause::Network, "the server could not be reached")),
            Some(Fault::NoAnswer) => return futures::future::pending().await,
            Some(Fault::BreaksOff(at)) => {
                (status, start(at).chain(stream::iter([Err(io::Error::other("reset"))])).boxed_local())
            }
            Some(Fault::Stalls(at)) => (status, start(at).chain(stream::pending()).boxed_local()),
            Some(Fault::EndsEarly(at)) => (status, start(at).boxed_local()),
        };
        Ok(Response { status, headers: Vec::new(), body })
    }

    async fn spool(&self, chunks: LocalBoxStream<'_, Vec<u8>>, _least_bytes: u64) -> io::Result<Blob> {
        Ok(chunks.concat().await.into())
    }

    async fn sleep(&self, _: u32) {}

    fn now(&self) -> i64 {
        NOW
    }

    async fn recall(&self, shelf: Shelf, key: &str) -> Option<String> {
        self.cache.borrow().get(&(shelf, key.to_owned())).cloned()
    }

    async fn remember(&self, shelf: Shelf, key: &str, text: String) {
        self.cache.borrow_mut().insert((shelf, key.to_owned()), text);
    }
}
