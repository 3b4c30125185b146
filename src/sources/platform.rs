//! A host with what is built straight on it: time-outs, retries, storing and caching.

use super::{Chunks, Host, Response, Shelf, Site};
use crate::limits::{DOCUMENT_BYTES, STALL_SECONDS};
use crate::model::{Cause, Error};
use crate::scan::{Allowance, Blob, Store};
use futures::future::{Either, LocalBoxFuture, select};
use futures::stream::{self, StreamExt, TryStreamExt};
use serde::{Serialize, de::DeserializeOwned};
use std::cell::Cell;
use std::io;
use std::pin::pin;
use std::rc::Rc;

/// Small files are kept in memory, up to a total. The host keeps the rest.
const SMALL_FILE_BYTES: usize = 4 << 20;
const MEMORY_BYTES: usize = 48 << 20;
const RETRY_PAUSES: [i64; 3] = [200, 600, 1500];

/// It serves one input.
pub struct Platform {
    pub host: Rc<dyn Host>,
    pub site: Site,
    pub(super) allowance: Rc<Allowance>,
    /// Held while a bucket's jobs are listed.
    pub listing_jobs: futures::lock::Mutex<()>,
    in_memory: Rc<Cell<usize>>,
}

impl Platform {
    pub fn new(host: Rc<dyn Host>, site: Site) -> Rc<Self> {
        Rc::new(Self {
            host,
            site,
            allowance: Rc::default(),
            listing_jobs: Default::default(),
            in_memory: Rc::default(),
        })
    }

    /// Gives up on a head, and later on a body, that stalls.
    pub async fn get(&self, url: &str, headers: &[(&'static str, String)]) -> Result<Response, Error> {
        self.try_get(url, headers).await.unwrap_or_else(|| Err(no_answer()))
    }

    /// Tries again, with growing pauses, after a dropped connection or a status that may pass. A stall has cost
    /// enough time already.
    pub async fn get_patiently(&self, url: &str) -> Result<Response, Error> {
        for pause in RETRY_PAUSES {
            match self.try_get(url, &[]).await.ok_or_else(no_answer)? {
                Ok(Response { status: 408 | 429 | 500.., .. }) | Err(_) => {
                    let jitter = self.host.now().rem_euclid(pause / 2);
                    self.host.sleep((pause + jitter) as u32).await;
                }
                Ok(response) => return accepted(response),
            }
        }
        accepted(self.get(url, &[]).await?)
    }

    /// `None` if it stalled.
    async fn try_get(&self, url: &str, headers: &[(&'static str, String)]) -> Option<Result<Response, Error>> {
        let mut watch = Watch::new(&self.host);
        let answer = watch.unless_stalled(self.host.get(url, headers)).await?;
        Some(answer.map(|response| Response { body: watch.over(response.body), ..response }))
    }

    /// Keeps all that arrives before a fault, and gives that fault too.
    pub async fn store(&self, chunks: Chunks<'_>, least_bytes: u64) -> Result<(Blob, Option<io::Error>), Error> {
        let mut fault = None;
        let until_fault = chunks.scan(&mut fault, |fault, chunk| {
            let chunk = chunk.map_err(|error| **fault = Some(error));
            futures::future::ready(chunk.ok())
        });
        let blob = self.keep(until_fault.fuse(), least_bytes).await.map_err(|error| {
            let message = format!("there is no room to keep it ({error}). Free some disk space and try again");
            Error::new(Cause::Storage, message)
        })?;
        Ok((blob, fault))
    }

    async fn keep(
        &self,
        mut chunks: impl futures::Stream<Item = Vec<u8>> + Unpin,
        least_bytes: u64,
    ) -> io::Result<Blob> {
        let mut start = Vec::new();
        while start.len() < SMALL_FILE_BYTES.min(MEMORY_BYTES.saturating_sub(self.in_memory.get())) {
            let Some(chunk) = chunks.next().await else {
                start.shrink_to_fit();
                self.in_memory.update(|bytes| bytes + start.len());
                let size = start.len() as u64;
                return Ok(Blob::new(Counted(start, self.in_memory.clone()), size));
            };
            start.extend(chunk);
        }
        self.host.spool(stream::iter([start]).chain(chunks).boxed_local(), least_bytes).await
    }

    pub async fn cached<T: DeserializeOwned>(&self, shelf: Shelf, key: &str) -> Option<T> {
        serde_json::from_str(&self.host.recall(shelf, key).await?).ok()
    }

    pub async fn cache(&self, shelf: Shelf, key: &str, value: &impl Serialize) {
        if let Ok(text) = serde_json::to_string(value) {
            self.host.remember(shelf, key, text).await;
        }
    }
}

/// Bytes that count towards a total for as long as they are kept.
struct Counted(Vec<u8>, Rc<Cell<usize>>);

impl Store for Counted {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.0.read_at(offset, buffer)
    }

    fn is_in_memory(&self) -> bool {
        true
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.1.update(|bytes| bytes - self.0.len());
    }
}

fn no_answer() -> Error {
    Error::new(Cause::Network, format!("the server did not answer within {STALL_SECONDS} seconds"))
}

/// Counts ticks rather than reading a clock, so that time spent parsing is not blamed on the server. A tick runs on
/// from one chunk to the next, since a browser's timer costs more than a chunk does.
struct Watch {
    host: Rc<dyn Host>,
    tick: LocalBoxFuture<'static, ()>,
}

impl Watch {
    fn new(host: &Rc<dyn Host>) -> Self {
        let sleeper = host.clone();
        Self { host: host.clone(), tick: Box::pin(async move { sleeper.sleep(1000).await }) }
    }

    async fn unless_stalled<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        for _ in 0..STALL_SECONDS {
            if let Either::Left((result, _)) = select(&mut work, &mut self.tick).await {
                return Some(result);
            }
            *self = Self::new(&self.host);
        }
        None
    }

    fn over(self, body: Chunks<'static>) -> Chunks<'static> {
        let next = async |(mut watch, mut body): (Self, Chunks<'static>)| {
            let Some(chunk) = watch.unless_stalled(body.next()).await else {
                return Err(io::Error::new(
                    io::ErrorKind::TimedOut,
                    format!("nothing came for {STALL_SECONDS} seconds"),
                ));
            };
            Ok(chunk.transpose()?.map(|chunk| (chunk, (watch, body))))
        };
        stream::try_unfold((self, body), next).boxed_local()
    }
}

/// The status alone decides: error bodies come in any form.
fn accepted(response: Response) -> Result<Response, Error> {
    Err(match response.status {
        200..300 => return Ok(response),
        401 | 403 => {
            Error::new(Cause::Private, "it is private. Download it with your own credentials, and open the file")
        }
        404 | 410 => Error::new(Cause::Absent, "it does not exist. Check the link; old logs expire"),
        429 => Error::new(Cause::RateLimit, "the server's rate limit was reached. Try again in a minute"),
        status => Error::new(Cause::Network, format!("the server answered with status {status}. Try again later")),
    })
}

impl Response {
    async fn bytes(mut self) -> Result<Vec<u8>, Error> {
        let broke_off = |error| Error::new(Cause::Network, format!("the answer broke off ({error})"));
        let mut bytes = Vec::new();
        while let Some(chunk) = self.body.try_next().await.map_err(broke_off)? {
            bytes.extend(chunk);
            if bytes.len() as u64 > DOCUMENT_BYTES {
                return Err(Error::new(Cause::Limit, "the answer is too large"));
            }
        }
        Ok(bytes)
    }

    pub async fn text(self) -> Result<String, Error> {
        Ok(crate::text::lossy(&self.bytes().await?))
    }

    pub async fn json<T: DeserializeOwned>(self) -> Result<T, Error> {
        let is_cut_or_foreign =
            |error| Error::new(Cause::Network, format!("the answer is not what was asked for ({error})"));
        serde_json::from_slice(&self.bytes().await?).map_err(is_cut_or_foreign)
    }
}
