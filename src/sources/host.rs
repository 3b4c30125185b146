//! What the engine needs of the program that runs it, and the few things built straight on that.

use crate::scan::Blob;
use futures::future::LocalBoxFuture;
use futures::stream::{LocalBoxStream, StreamExt, TryStreamExt};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::io;

pub type Chunks<'a> = LocalBoxStream<'a, io::Result<Vec<u8>>>;

pub struct Response {
    pub status: u16,
    /// With lower-case names.
    pub headers: Vec<(String, String)>,
    pub body: Chunks<'static>,
}

pub trait Host {
    /// Sends no cookies. An error means that no answer came, and says what may be the cause.
    fn get<'a>(
        &'a self,
        url: &'a str,
        headers: &'a [(&'static str, String)],
    ) -> LocalBoxFuture<'a, Result<Response, String>>;

    /// Keeps bytes of any size until the blob is dropped.
    fn spool<'a>(&'a self, chunks: LocalBoxStream<'a, Vec<u8>>) -> LocalBoxFuture<'a, io::Result<Blob>>;

    fn sleep(&self, millis: u32) -> LocalBoxFuture<'_, ()>;

    /// Milliseconds since 1970.
    fn now(&self) -> i64;

    /// A cache that may forget anything, or keep nothing.
    fn recall<'a>(&'a self, _key: &'a str) -> LocalBoxFuture<'a, Option<String>> {
        Box::pin(async { None })
    }

    fn remember<'a>(&'a self, _key: &'a str, _text: String) -> LocalBoxFuture<'a, ()> {
        Box::pin(async {})
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub async fn json(self) -> Result<Value, String> {
        let mut bytes = Vec::new();
        let mut body = self.body;
        while let Some(chunk) = body.try_next().await.map_err(|error| format!("the answer broke off ({error})"))? {
            bytes.extend(chunk);
            if bytes.len() as u64 > crate::limits::DOCUMENT_BYTES {
                return Err("the answer is too large".to_owned());
            }
        }
        serde_json::from_slice(&bytes).map_err(|error| format!("the answer is not JSON ({error})"))
    }
}

impl dyn Host + '_ {
    /// Tries again, with growing pauses, after a dropped connection or a status that may pass.
    pub async fn get_patiently(&self, url: &str) -> Result<Response, String> {
        for pause in [200, 600, 1500] {
            match self.get(url, &[]).await {
                Ok(Response { status: 408 | 429 | 500.., .. }) | Err(_) => {
                    let jitter = self.now().rem_euclid(pause / 2);
                    self.sleep((pause + jitter) as u32).await;
                }
                answer => return answer,
            }
        }
        self.get(url, &[]).await
    }

    /// Keeps all that arrives before an error, and gives that error too.
    pub async fn store(&self, chunks: Chunks<'_>) -> Result<(Blob, Option<io::Error>), String> {
        let mut fault = None;
        let until_fault = chunks
            .scan(&mut fault, |fault, chunk| futures::future::ready(chunk.map_err(|error| **fault = Some(error)).ok()));
        let blob = self.spool(until_fault.boxed_local()).await;
        Ok((
            blob.map_err(|error| format!("there is no room to keep it ({error}). Free some disk space and try again"))?,
            fault,
        ))
    }

    pub async fn cached<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(&self.recall(key).await?).ok()
    }

    pub async fn cache(&self, key: &str, value: &impl Serialize) {
        if let Ok(text) = serde_json::to_string(value) {
            self.remember(key, text).await;
        }
    }
}
