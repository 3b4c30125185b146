//! The engine's needs, met with threads and temporary files.

use crate::disk::{SMALL_BYTES, into_blob};
use futures::channel::{mpsc, oneshot};
use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;
use futures::{SinkExt, StreamExt};
use prowlight::scan::Blob;
use prowlight::sources::{Host, Response};
use std::io::{self, Write};
use std::thread;
use std::time::{Duration, SystemTime};
use tempfile::SpooledTempFile;

pub struct Native {
    /// Absent when offline.
    agent: Option<ureq::Agent>,
}

pub fn agent() -> ureq::Agent {
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .user_agent(concat!("prowlight/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_recv_response(Some(Duration::from_secs(30)))
        .timeout_per_read(Some(Duration::from_secs(30)));
    config.build().into()
}

impl Native {
    pub fn new(offline: bool) -> Self {
        Self { agent: (!offline).then(agent) }
    }
}

impl Host for Native {
    fn get<'a>(
        &'a self,
        url: &'a str,
        headers: &'a [(&'static str, String)],
    ) -> LocalBoxFuture<'a, Result<Response, String>> {
        Box::pin(async move {
            let agent = self.agent.as_ref().ok_or("--offline forbids the request")?;
            let request = headers.iter().fold(agent.get(url), |request, (name, value)| request.header(*name, value));
            let ((send_head, head), (mut send_body, body)) = (oneshot::channel(), mpsc::channel(4));
            thread::spawn(move || {
                let (parts, body) = match request.call() {
                    Ok(response) => response.into_parts(),
                    Err(error) => {
                        return drop(send_head.send(Err(format!("the server could not be reached ({error})"))));
                    }
                };
                let headers = parts
                    .headers
                    .iter()
                    .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned())));
                let _ = send_head.send(Ok((parts.status.as_u16(), headers.collect())));
                for chunk in prowlight::scan::unpack::chunks(body.into_reader(), u64::MAX) {
                    if futures::executor::block_on(send_body.send(chunk)).is_err() {
                        break;
                    }
                }
            });
            let (status, headers) = head.await.map_err(|error| error.to_string())??;
            Ok(Response { status, headers, body: body.boxed_local() })
        })
    }

    fn spool<'a>(&'a self, mut chunks: LocalBoxStream<'a, Vec<u8>>) -> LocalBoxFuture<'a, io::Result<Blob>> {
        Box::pin(async move {
            let mut spool = SpooledTempFile::new(SMALL_BYTES);
            while let Some(chunk) = chunks.next().await {
                spool.write_all(&chunk)?;
            }
            into_blob(spool)
        })
    }

    fn sleep(&self, millis: u32) -> LocalBoxFuture<'_, ()> {
        let (wake, woken) = oneshot::channel();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(millis.into()));
            wake.send(())
        });
        Box::pin(async move { woken.await.unwrap_or_default() })
    }

    fn now(&self) -> i64 {
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64)
    }
}
