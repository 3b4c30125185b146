//! The page's worker. It serves one input, and is terminated when the next is opened.

mod blob;
mod download;
mod held;
mod host;
mod rehearsal;
mod screen;
mod service;

use prowlight::model::Error;
use prowlight::protocol::{self, Answer, Reply, Request, RequestId};
use service::Service;
use std::cell::OnceCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// Where the replies to one request go.
#[derive(Clone, Copy)]
struct Asker(RequestId);

impl Asker {
    fn tell(self, reply: Reply) {
        self.post(Answer { to: self.0, reply: Ok(reply), is_last: false });
    }

    fn finish(self, reply: Result<Reply, Error>) {
        self.post(Answer { to: self.0, reply, is_last: true });
    }

    fn post(self, answer: Answer) {
        // This fails only if the page is gone.
        let _ = scope().post_message(&protocol::encode(&answer));
    }
}

fn main() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let service: Rc<OnceCell<Service>> = Rc::default();
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |message| spawn_local(handle(service.clone(), message)));
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}

/// A message is a request's bytes, followed by the blobs that it speaks of.
async fn handle(service: Rc<OnceCell<Service>>, message: MessageEvent) {
    let parts: js_sys::Array = message.data().unchecked_into();
    let blobs = parts.iter().skip(1).map(|part| blob::wrap(part.unchecked_into())).collect();
    let (id, request) = protocol::decode(&parts.get(0)).expect("the page and its worker are of one version");
    let asker = Asker(id);
    match request {
        Request::WarmUp { is_first } => {
            rehearsal::run(is_first, || service.get().is_none()).await;
            asker.finish(Ok(Reply::Done));
        }
        Request::Open { inputs, site, token, choices } => {
            let service = service.get_or_init(|| Service::new(&inputs, &site, token, choices, asker));
            let (opened, ()) =
                futures::join!(service.open(inputs, blobs), rehearsal::meanwhile(|| service.is_waiting()));
            if let Err(error) = opened {
                asker.finish(Err(error));
            }
        }
        request => {
            let service = service.get().expect("the page opens an input first");
            asker.finish(service.answer(request, blobs, asker).await);
        }
    }
}
