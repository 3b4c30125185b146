//! The page's end of its worker. gloo's wrapper can neither terminate a worker nor report its crash.

use crate::protocol::{self, Event, Request};
use gloo::events::EventListener;
use js_sys::{Array, WebAssembly};
use std::cell::RefCell;
use std::rc::{Rc, Weak};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ErrorEvent, MessageEvent, RequestCache, RequestInit, Response, Url, Worker};
use yew::Callback;

/// Follows the worker's own script. A fault in asynchronous work must reach the page as an error too.
const START: &str =
    ";onmessage=e=>wasm_bindgen.initSync({module:e.data});onunhandledrejection=e=>reportError(e.reason)";

/// The worker's files, fetched once. Each new worker starts from these without the network, and shares
/// the code that the browser has optimised for the last.
pub struct Program {
    script_url: String,
    module: JsValue,
    pub site: String,
}

impl Program {
    pub async fn load() -> Result<Self, JsValue> {
        // These names carry no hash, so a cached copy may belong to an older page.
        let options = RequestInit::new();
        options.set_cache(RequestCache::NoCache);
        let [script, wasm, site] = ["worker.js", "worker_bg.wasm", "site.json"]
            .map(|name| gloo::utils::window().fetch_with_str_and_init(name, &options));
        let body = async |fetched: js_sys::Promise, read: fn(&Response) -> Result<js_sys::Promise, JsValue>| {
            let response: Response = JsFuture::from(fetched).await?.unchecked_into();
            JsFuture::from(read(Some(&response).filter(|response| response.ok()).ok_or(JsValue::NULL)?)?).await
        };
        let module = JsFuture::from(WebAssembly::compile(&body(wasm, Response::array_buffer).await?)).await?;
        let options = web_sys::BlobPropertyBag::new();
        options.set_type("text/javascript");
        let script = Blob::new_with_str_sequence_and_options(
            &Array::of2(&body(script, Response::text).await?, &START.into()),
            &options,
        )?;
        let site = body(site, Response::text).await.ok().and_then(|text| text.as_string());
        Ok(Self { script_url: Url::create_object_url_with_blob(&script)?, module, site: site.unwrap_or_default() })
    }
}

type Listeners = RefCell<Vec<Weak<Callback<Rc<Event>>>>>;

/// One worker, which ends when this is dropped.
pub struct Engine {
    worker: Worker,
    listeners: Rc<Listeners>,
    _events: [EventListener; 2],
}

/// Events come for as long as this is kept.
pub type Subscription = Rc<Callback<Rc<Event>>>;

impl Engine {
    pub fn start(program: &Program, on_crash: Callback<String>) -> Result<Self, JsValue> {
        let worker = Worker::new(&program.script_url)?;
        worker.post_message(&program.module)?;
        let listeners = Rc::<Listeners>::default();
        let heard = listeners.clone();
        let on_message = EventListener::new(&worker, "message", move |message| {
            let Some(event) = protocol::decode(&message.unchecked_ref::<MessageEvent>().data()).map(Rc::new) else {
                return;
            };
            let current: Vec<_> = heard.borrow().iter().filter_map(Weak::upgrade).collect();
            current.iter().for_each(|listener| listener.emit(Rc::clone(&event)));
        });
        let on_error = EventListener::new(&worker, "error", move |error| {
            on_crash.emit(error.dyn_ref::<ErrorEvent>().map(ErrorEvent::message).unwrap_or_default());
        });
        Ok(Self { worker, listeners, _events: [on_message, on_error] })
    }

    pub fn listen(&self, listener: Callback<Rc<Event>>) -> Subscription {
        let subscription = Rc::new(listener);
        self.listeners.borrow_mut().retain(|listener| listener.strong_count() > 0);
        self.listeners.borrow_mut().push(Rc::downgrade(&subscription));
        subscription
    }

    pub fn ask(&self, request: &Request) {
        self.ask_with(request, &[]);
    }

    pub fn ask_with(&self, request: &Request, blobs: &[Blob]) {
        let parts = Array::of1(&protocol::encode(request));
        blobs.iter().for_each(|blob| _ = parts.push(blob));
        // Bytes and blobs can always be sent.
        let _ = self.worker.post_message(&parts);
    }

    /// Components may still hold this, but the work must stop now.
    pub fn stop(&self) {
        self.worker.terminate();
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.stop();
    }
}
