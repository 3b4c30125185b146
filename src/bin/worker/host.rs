//! The engine's needs, met with the browser's fetch, blobs and cache.

use crate::blob::{self, bytes_of, io_error};
use crate::scope;
use futures::future::LocalBoxFuture;
use futures::stream::{self, LocalBoxStream, StreamExt};
use gloo::net::http::Request;
use js_sys::Uint8Array;
use prowlight::protocol::CACHE;
use prowlight::scan::Blob;
use prowlight::sources::{Host, Response};
use std::cell::Cell;
use std::io;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ReadableStreamDefaultReader, ReferrerPolicy, RequestCache, RequestCredentials, TransformStream};

/// Small files are kept in memory, up to a total. The rest go to the browser, which pages them to disk
/// and frees them with the worker.
const SMALL_BYTES: usize = 4 << 20;
const MEMORY_BYTES: usize = 48 << 20;

/// A script cannot tell these two causes apart.
const NO_ANSWER: &str = "the host did not answer, or does not let other sites' pages read it (CORS), as Jenkins does not. \
    If you are online, download the log and drop it here, or run `prowlight serve` with this link";

#[derive(Default)]
pub struct Browser {
    in_memory: Cell<usize>,
}

impl Host for Browser {
    fn get<'a>(
        &'a self,
        url: &'a str,
        headers: &'a [(&'static str, String)],
    ) -> LocalBoxFuture<'a, Result<Response, String>> {
        Box::pin(async move {
            // A cached answer from Cloud Storage may carry another site's permission to read it.
            let request = Request::get(url)
                .cache(RequestCache::NoStore)
                .credentials(RequestCredentials::Omit)
                .referrer_policy(ReferrerPolicy::NoReferrer);
            let request = headers.iter().fold(request, |request, (name, value)| request.header(name, value));
            let response = request.send().await.map_err(|_| NO_ANSWER)?;
            let reader = response.body().map(|body| body.get_reader().unchecked_into::<ReadableStreamDefaultReader>());
            let body = stream::unfold(reader, async |reader| match JsFuture::from(reader.as_ref()?.read()).await {
                Ok(result) => Some((Ok(bytes_of(result)?.to_vec()), reader)),
                Err(error) => Some((Err(io_error(error)), None)),
            });
            Ok(Response {
                status: response.status(),
                headers: response.headers().entries().collect(),
                body: body.boxed_local(),
            })
        })
    }

    fn spool<'a>(&'a self, chunks: LocalBoxStream<'a, Vec<u8>>) -> LocalBoxFuture<'a, io::Result<Blob>> {
        Box::pin(async move {
            let (mut start, mut chunks) = (Vec::new(), chunks.fuse());
            while start.len() < SMALL_BYTES.min(MEMORY_BYTES.saturating_sub(self.in_memory.get())) {
                let Some(chunk) = chunks.next().await else {
                    self.in_memory.update(|bytes| bytes + start.len());
                    return Ok(start.into());
                };
                start.extend(chunk);
            }
            store(stream::iter([start]).chain(chunks)).await.map(blob::wrap).map_err(io_error)
        })
    }

    fn sleep(&self, millis: u32) -> LocalBoxFuture<'_, ()> {
        let (wake, woken) = futures::channel::oneshot::channel();
        gloo::timers::callback::Timeout::new(millis, || _ = wake.send(())).forget();
        Box::pin(async move { woken.await.unwrap_or_default() })
    }

    fn now(&self) -> i64 {
        js_sys::Date::now() as i64
    }

    fn recall<'a>(&'a self, key: &'a str) -> LocalBoxFuture<'a, Option<String>> {
        Box::pin(async move {
            let found: web_sys::Response =
                JsFuture::from(cache().await?.match_with_str(&address(key))).await.ok()?.dyn_into().ok()?;
            JsFuture::from(found.text().ok()?).await.ok()?.as_string()
        })
    }

    fn remember<'a>(&'a self, key: &'a str, text: String) -> LocalBoxFuture<'a, ()> {
        Box::pin(async move {
            if let Some((cache, entry)) = cache().await.zip(web_sys::Response::new_with_opt_str(Some(&text)).ok()) {
                // With storage full or disabled, it is fetched again next time.
                let _ = JsFuture::from(cache.put_with_str(&address(key), &entry)).await;
            }
        })
    }
}

/// One blob from a stream. One joined from many small blobs would take its whole size in memory.
async fn store(chunks: impl futures::Stream<Item = Vec<u8>>) -> Result<web_sys::Blob, JsValue> {
    let pipe = TransformStream::new()?;
    let blob = JsFuture::from(web_sys::Response::new_with_opt_readable_stream(Some(&pipe.readable()))?.blob()?);
    let writer = pipe.writable().get_writer()?;
    let write = async {
        let mut chunks = std::pin::pin!(chunks);
        while let Some(chunk) = chunks.next().await {
            JsFuture::from(writer.write_with_chunk(&Uint8Array::from(chunk.as_slice()))).await?;
        }
        JsFuture::from(writer.close()).await
    };
    Ok(futures::try_join!(blob, write)?.0.unchecked_into())
}

/// Absent on plain HTTP, and where the user has disabled storage.
async fn cache() -> Option<web_sys::Cache> {
    let caches = scope().caches().ok().filter(|caches| !caches.is_undefined())?;
    Some(JsFuture::from(caches.open(CACHE)).await.ok()?.unchecked_into())
}

/// The cache takes URLs as keys. This one is never requested.
fn address(key: &str) -> String {
    format!("https://cache.invalid/{}", js_sys::encode_uri_component(key))
}
