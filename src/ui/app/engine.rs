//! The page's end of its worker. gloo's wrapper can neither terminate a worker nor report its crash.

use crate::protocol::{self, Answer, Request, RequestId};
use gloo::events::EventListener;
use js_sys::{Array, Promise, Reflect};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ErrorEvent, MessageEvent, Url, Worker};
use yew::Callback;

/// Follows the worker's own script. A fault in asynchronous work must reach the page as an error too.
const START: &str =
    ";onmessage=e=>wasm_bindgen.initSync({module:e.data});onunhandledrejection=e=>reportError(e.reason)";

/// The worker's files, fetched once. Each new worker starts from these without the network, and shares
/// the code that the browser has optimised for the last.
pub struct Program {
    script_url: String,
    module: JsValue,
    site: String,
}

impl Program {
    pub async fn load() -> Result<Self, JsValue> {
        // `boot.js` began to fetch them before this program had loaded.
        let parts: Promise = Reflect::get(&js_sys::global(), &"workerParts".into())?.dyn_into()?;
        let parts: Array = JsFuture::from(parts).await?.unchecked_into();
        let options = web_sys::BlobPropertyBag::new();
        options.set_type("text/javascript");
        let script = Blob::new_with_str_sequence_and_options(&Array::of2(&parts.get(1), &START.into()), &options)?;
        let site = parts.get(2).as_string().unwrap_or_default();
        Ok(Self { script_url: Url::create_object_url_with_blob(&script)?, module: parts.get(0), site })
    }
}

/// For each request that is not yet fully answered, who hears the answers.
type Askers = RefCell<BTreeMap<RequestId, Callback<Answer>>>;

/// One worker, which ends when this is dropped.
pub struct Engine {
    /// The text of `site.json`.
    pub site: String,
    worker: Worker,
    askers: Rc<Askers>,
    latest: Cell<RequestId>,
    _events: [EventListener; 2],
}

impl Engine {
    pub fn start(program: &Program, on_crash: Callback<String>) -> Result<Self, JsValue> {
        let worker = Worker::new(&program.script_url)?;
        worker.post_message(&program.module)?;
        let askers = Rc::<Askers>::default();
        let waiting = askers.clone();
        let on_message = EventListener::new(&worker, "message", move |message| {
            if let Some(answer) = protocol::decode(&message.unchecked_ref::<MessageEvent>().data()) {
                deliver(answer, &waiting);
            }
        });
        let on_error = EventListener::new(&worker, "error", move |error| {
            on_crash.emit(error.dyn_ref::<ErrorEvent>().map_or_default(ErrorEvent::message));
        });
        Ok(Self {
            site: program.site.clone(),
            worker,
            askers,
            latest: Cell::default(),
            _events: [on_message, on_error],
        })
    }

    /// For a request whose answer does not matter.
    pub fn tell(&self, request: &Request) {
        self.ask(request, Callback::noop());
    }

    pub fn ask(&self, request: &Request, on_answer: Callback<Answer>) -> RequestId {
        self.ask_with(request, &[], on_answer)
    }

    pub fn ask_with(&self, request: &Request, blobs: &[Blob], on_answer: Callback<Answer>) -> RequestId {
        let id = RequestId(self.latest.get().0 + 1);
        self.latest.set(id);
        self.askers.borrow_mut().insert(id, on_answer);
        let parts = Array::of1(&protocol::encode(&(id, request)));
        blobs.iter().for_each(|blob| _ = parts.push(blob));
        // Bytes and blobs can always be sent.
        let _ = self.worker.post_message(&parts);
        id
    }

    /// Components may still hold this, but the work must stop now.
    pub fn stop(&self) {
        self.worker.terminate();
        self.askers.take();
    }
}

fn deliver(answer: Answer, askers: &Askers) {
    let asker =
        if answer.is_last { askers.borrow_mut().remove(&answer.to) } else { askers.borrow().get(&answer.to).cloned() };
    if let Some(asker) = asker {
        asker.emit(answer);
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.stop();
    }
}
