//! The engine's needs, met with the browser's fetch, blobs and cache.

use crate::blob::{self, bytes_of, io_error};
use crate::held::{self, Held};
use crate::scope;
use async_trait::async_trait;
use futures::stream::{self, LocalBoxStream, StreamExt};
use js_sys::{Array, Uint8Array};
use prowlight::model::{Cause, Error};
use prowlight::protocol::{CACHE, TOKEN_CACHE};
use prowlight::scan::Blob;
use prowlight::sources::{Host, Response, Shelf};
use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    AbortController, AbortSignal, ReadableStreamDefaultReader, ReferrerPolicy, RequestCache, RequestCredentials,
    RequestInit, TransformStream,
};

/// A script cannot tell these two causes apart.
const NO_ANSWER: &str = "the host did not answer, or does not let other sites' pages read it (CORS), as Jenkins does not. \
    If you are online, download the log and drop it here, or run `prowlight serve` with this link";

thread_local! {
    /// Public entries on their way to the cache. One look-up often asks for what another has just put there.
    static UNWRITTEN: RefCell<HashMap<String, String>> = RefCell::default();
}

pub struct Browser;

/// Ends its request when dropped. A browser has few connections to a host, and a stalled one would keep its own.
struct Abort(Option<AbortController>);

impl Drop for Abort {
    fn drop(&mut self) {
        self.0.iter().for_each(AbortController::abort);
    }
}

async fn fetch(url: &str, headers: &[(&str, String)], signal: &AbortSignal) -> Result<web_sys::Response, JsValue> {
    let options = RequestInit::new();
    // A cached answer from Cloud Storage may carry another site's permission to read it.
    options.set_cache(RequestCache::NoStore);
    options.set_credentials(RequestCredentials::Omit);
    options.set_referrer_policy(ReferrerPolicy::NoReferrer);
    options.set_signal(Some(signal));
    let pair = |(name, value): &(&str, String)| Array::of2(&(*name).into(), &value.into());
    options.set_headers(&headers.iter().map(pair).collect::<Array>());
    Ok(JsFuture::from(scope().fetch_with_str_and_init(url, &options)).await?.unchecked_into())
}

fn headers_of(response: &web_sys::Response) -> Vec<(String, String)> {
    let pair = |entry: Array| Some((entry.get(0).as_string()?, entry.get(1).as_string()?));
    Array::from(&response.headers()).iter().filter_map(|entry| pair(entry.unchecked_into())).collect()
}

#[async_trait(?Send)]
impl Host for Browser {
    async fn get(&self, url: &str, headers: &[(&'static str, String)]) -> Result<Response, Error> {
        let controller = AbortController::new().unwrap_throw();
        let (signal, abort) = (controller.signal(), Abort(Some(controller)));
        let response = fetch(url, headers, &signal).await.map_err(|_| Error::new(Cause::Network, NO_ANSWER))?;
        let reader = response.body().map(|body| body.get_reader().unchecked_into::<ReadableStreamDefaultReader>());
        let body = stream::try_unfold((reader, abort), async |(reader, mut abort)| {
            let Some(open) = &reader else { return Ok(None) };
            let Some(bytes) = bytes_of(JsFuture::from(open.read()).await.map_err(io_error)?) else {
                // Aborting takes time even when there is nothing left to end.
                abort.0 = None;
                return Ok(None);
            };
            Ok(Some((bytes.to_vec(), (reader, abort))))
        });
        Ok(Response { status: response.status(), headers: headers_of(&response), body: body.boxed_local() })
    }

    /// What memory has no room for becomes a blob, which the browser pages to disk and frees with the worker.
    async fn spool(&self, mut chunks: LocalBoxStream<'_, Vec<u8>>, least_bytes: u64) -> io::Result<Blob> {
        let mut held = Held::default();
        let mut room_needed = least_bytes;
        while held::has_room_for(room_needed) {
            let Some(chunk) = chunks.next().await else { return Ok(held.into_blob()) };
            held.push(&chunk).await;
            room_needed = room_needed.saturating_sub(chunk.len() as u64);
        }
        let pieces = stream::iter(held.into_pieces()).chain(chunks.map(|chunk| chunk.as_slice().into()));
        store(pieces).await.map(blob::wrap).map_err(io_error)
    }

    async fn sleep(&self, millis: u32) {
        let (wake, woken) = futures::channel::oneshot::channel();
        let _timeout = gloo::timers::callback::Timeout::new(millis, || _ = wake.send(()));
        let _ = woken.await;
    }

    fn now(&self) -> i64 {
        js_sys::Date::now() as i64
    }

    async fn recall(&self, shelf: Shelf, key: &str) -> Option<String> {
        if shelf == Shelf::Public
            && let Some(text) = UNWRITTEN.with_borrow(|entries| entries.get(key).cloned())
        {
            return Some(text);
        }
        let found = JsFuture::from(cache(shelf).await?.match_with_str(&address(key))).await.ok()?;
        let text = found.dyn_into::<web_sys::Response>().ok()?.text().ok()?;
        JsFuture::from(text).await.ok()?.as_string()
    }

    async fn remember(&self, shelf: Shelf, key: &str, text: String) {
        // No one waits for the disk, but what was read with a token must not arrive there after the token has gone.
        if shelf == Shelf::Token {
            return write(shelf, key, &text).await;
        }
        let key = key.to_owned();
        UNWRITTEN.with_borrow_mut(|entries| entries.insert(key.clone(), text.clone()));
        spawn_local(async move {
            write(shelf, &key, &text).await;
            UNWRITTEN.with_borrow_mut(|entries| entries.remove(&key));
        });
    }
}

/// One blob from a stream. One joined from many small blobs would take its whole size in memory.
pub async fn store(chunks: impl futures::Stream<Item = Uint8Array>) -> Result<web_sys::Blob, JsValue> {
    let pipe = TransformStream::new()?;
    let blob = JsFuture::from(web_sys::Response::new_with_opt_readable_stream(Some(&pipe.readable()))?.blob()?);
    let writer = pipe.writable().get_writer()?;
    let write = async {
        let mut chunks = std::pin::pin!(chunks);
        while let Some(chunk) = chunks.next().await {
            JsFuture::from(writer.write_with_chunk(&chunk)).await?;
        }
        JsFuture::from(writer.close()).await
    };
    Ok(futures::try_join!(blob, write)?.0.unchecked_into())
}

/// Absent on plain HTTP, and where the user has disabled storage.
async fn cache(shelf: Shelf) -> Option<web_sys::Cache> {
    let caches = scope().caches().ok().filter(|caches| !caches.is_undefined())?;
    let name = if shelf == Shelf::Token { TOKEN_CACHE } else { CACHE };
    Some(JsFuture::from(caches.open(name)).await.ok()?.unchecked_into())
}

async fn write(shelf: Shelf, key: &str, text: &str) {
    if let Some(cache) = cache(shelf).await
        && let Ok(entry) = web_sys::Response::new_with_opt_str(Some(text))
    {
        // With storage full or disabled, it is fetched again next time.
        let _ = JsFuture::from(cache.put_with_str(&address(key), &entry)).await;
    }
}

/// The cache takes URLs as keys. This one is never requested.
fn address(key: &str) -> String {
    format!("https://cache.invalid/{}", js_sys::encode_uri_component(key))
}
