//! The engine's needs, met with threads and a temporary file.

use crate::scratch::Scratch;
use async_trait::async_trait;
use futures::channel::{mpsc, oneshot};
use futures::stream::LocalBoxStream;
use futures::{SinkExt, StreamExt};
use prowlight::limits::STALL_SECONDS;
use prowlight::model::{Cause, Error};
use prowlight::scan::Blob;
use prowlight::sources::{Host, Response, Shelf};
use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Read};
use std::thread;
use std::time::{Duration, SystemTime};

const CHUNK_BYTES: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 16;

pub struct Native {
    /// Absent when offline.
    agent: Option<ureq::Agent>,
    scratch: Scratch,
    /// For this run only, so that a second look for issues asks nothing twice.
    cache: RefCell<HashMap<String, String>>,
}

impl Native {
    pub fn online(scratch: Scratch) -> Self {
        // The engine gives up first. These only end the threads that it has left behind.
        let patience = Some(Duration::from_secs(2 * u64::from(STALL_SECONDS)));
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // GitHub redirects a repository that was renamed.
            .redirect_auth_headers(ureq::config::RedirectAuthHeaders::SameHost)
            .user_agent(concat!("prowlight/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(patience)
            .timeout_recv_response(patience)
            .timeout_per_read(patience);
        Self { agent: Some(config.build().into()), ..Self::offline(scratch) }
    }

    pub fn offline(scratch: Scratch) -> Self {
        Self { agent: None, scratch, cache: RefCell::default() }
    }
}

#[async_trait(?Send)]
impl Host for Native {
    async fn get(&self, url: &str, headers: &[(&'static str, String)]) -> Result<Response, Error> {
        let agent = self.agent.as_ref().ok_or_else(|| Error::new(Cause::Input, "--offline forbids the request"))?;
        let request = headers.iter().fold(agent.get(url), |request, (name, value)| request.header(*name, value));
        let (send_head, head) = oneshot::channel();
        let (send_body, body) = mpsc::channel(CHUNKS_AHEAD);
        thread::spawn(move || match request.call() {
            Ok(response) => {
                let (head, body) = response.into_parts();
                let _ = send_head.send(Ok(head));
                forward(body.into_reader(), send_body);
            }
            Err(error) => _ = send_head.send(Err(error)),
        });
        let head = head.await.expect("the thread always answers");
        let head =
            head.map_err(|error| Error::new(Cause::Network, format!("the server could not be reached ({error})")))?;
        let headers =
            head.headers.iter().filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned())));
        Ok(Response { status: head.status.as_u16(), headers: headers.collect(), body: body.boxed_local() })
    }

    async fn spool(&self, mut chunks: LocalBoxStream<'_, Vec<u8>>, _least_bytes: u64) -> io::Result<Blob> {
        let mut spool = self.scratch.spool();
        while let Some(chunk) = chunks.next().await {
            spool.append(&chunk)?;
        }
        Ok(spool.into_blob())
    }

    async fn sleep(&self, millis: u32) {
        futures_timer::Delay::new(Duration::from_millis(millis.into())).await;
    }

    fn now(&self) -> i64 {
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64)
    }

    async fn recall(&self, _: Shelf, key: &str) -> Option<String> {
        self.cache.borrow().get(key).cloned()
    }

    async fn remember(&self, _: Shelf, key: &str, text: String) {
        self.cache.borrow_mut().insert(key.to_owned(), text);
    }
}

/// Passes on whatever comes at once, so that a slow reply is not taken for a stalled one.
fn forward(mut body: impl Read, mut sender: mpsc::Sender<io::Result<Vec<u8>>>) {
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        let chunk = match body.read(&mut buffer) {
            Ok(0) => return,
            read => read.map(|count| buffer[..count].to_vec()),
        };
        let is_last = chunk.is_err();
        if futures::executor::block_on(sender.send(chunk)).is_err() || is_last {
            return;
        }
    }
}
