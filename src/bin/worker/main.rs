//! The page's worker. It serves one input, and is terminated when the next is opened.

mod blob;
mod host;
mod rehearsal;
mod screen;
mod session;

use prowlight::protocol::{self, Event, Request};
use session::Session;
use std::cell::OnceCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(event: &Event) {
    // This fails only if the page is gone.
    let _ = scope().post_message(&protocol::encode(event));
}

fn main() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let session: Rc<OnceCell<Rc<Session>>> = Rc::default();
    // Each message is a request's bytes, followed by the blobs that it speaks of.
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
        let parts: js_sys::Array = message.data().unchecked_into();
        let blobs = parts.iter().skip(1).map(|part| blob::wrap(part.unchecked_into())).collect();
        match protocol::decode(&parts.get(0)).expect("the page and its worker are of one version") {
            Request::WarmUp { is_first } => {
                let session = session.clone();
                spawn_local(rehearsal::run(is_first, move || session.get().is_none()));
            }
            Request::Open { inputs, site, token } => {
                let session = session.get_or_init(|| Session::new(&site, token)).clone();
                spawn_local(async move { session.open(inputs, blobs).await });
            }
            request => {
                let session = session.get().expect("the page opens an input first").clone();
                spawn_local(async move { session.answer(request, blobs).await });
            }
        }
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}
