//! What the engine needs of the program that runs it.

use crate::model::Error;
use crate::scan::Blob;
use async_trait::async_trait;
use futures::stream::LocalBoxStream;
use std::io;

pub type Chunks<'a> = LocalBoxStream<'a, io::Result<Vec<u8>>>;

pub struct Response {
    pub status: u16,
    /// With lower-case names.
    pub headers: Vec<(String, String)>,
    pub body: Chunks<'static>,
}

/// A part of the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shelf {
    Public,
    /// What was read with a token, and must go when the token does.
    Token,
}

#[async_trait(?Send)]
pub trait Host {
    /// Sends no cookies. An error means that no answer came. Dropping the future or the body ends the request.
    async fn get(&self, url: &str, headers: &[(&'static str, String)]) -> Result<Response, Error>;

    /// Keeps bytes of any size until the blob is dropped. About `least_bytes` or more are to come.
    async fn spool(&self, chunks: LocalBoxStream<'_, Vec<u8>>, least_bytes: u64) -> io::Result<Blob>;

    async fn sleep(&self, millis: u32);

    /// Milliseconds since 1970.
    fn now(&self) -> i64;

    /// A cache that may forget anything, or keep nothing.
    async fn recall(&self, _shelf: Shelf, _key: &str) -> Option<String> {
        None
    }

    async fn remember(&self, _shelf: Shelf, _key: &str, _text: String) {}
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}
