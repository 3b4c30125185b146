//! A file of the input, wherever it lies. It is fetched and unpacked when first opened.

use super::{Host, Response};
use crate::explain::secrets::safe;
use crate::limits;
use crate::report::size_label;
use crate::scan::unpack::{self, Content, Member, Packed};
use crate::scan::{Blob, LineIndex};
use futures::lock::Mutex;
use futures::stream::{self, StreamExt};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

pub type Files = Vec<Rc<File>>;

pub struct File {
    /// Safe to show, since reports name the file by it.
    pub path: String,
    /// As it is stored, or 0 if that is not known.
    pub size: u64,
    origin: Origin,
    opened: Mutex<Option<Rc<Opened>>>,
}

enum Origin {
    Local(Packed),
    Url(String),
}

pub struct Opened {
    pub blob: Blob,
    pub form: Form,
    /// The first bytes, by which formats are told.
    pub head: String,
    /// Why the end is missing, if it is.
    pub warning: Option<String>,
    /// Set by whoever first reads all of the text.
    pub index: OnceCell<Rc<LineIndex>>,
    /// Set once its content has shown it to be a log, whatever its name.
    pub is_log: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Text,
    Zip,
    Tar,
    Binary,
}

impl File {
    pub fn local(path: impl Into<String>, blob: Blob) -> Rc<Self> {
        Self::new(path.into(), blob.size(), Origin::Local(Packed::Plain(blob)))
    }

    pub fn remote(path: impl Into<String>, size: u64, url: String) -> Rc<Self> {
        Self::new(path.into(), size, Origin::Url(url))
    }

    pub fn member(folder: &str, member: Member) -> Rc<Self> {
        Self::new(
            format!("{folder}{}", member.path.trim_start_matches("./")),
            member.size,
            Origin::Local(member.packed),
        )
    }

    fn new(path: String, size: u64, origin: Origin) -> Rc<Self> {
        Rc::new(Self { path: safe(&path), size, origin, opened: Mutex::new(None) })
    }

    /// The same bytes under another path.
    pub fn renamed(&self, path: &str) -> Rc<Self> {
        let origin = match &self.origin {
            Origin::Local(packed) => Origin::Local(packed.clone()),
            Origin::Url(url) => Origin::Url(url.clone()),
        };
        let opened = Mutex::new(self.opened.try_lock().and_then(|opened| opened.clone()));
        Rc::new(Self { path: safe(path), size: self.size, origin, opened })
    }

    /// How many bytes opening it would download.
    pub fn download_size(&self) -> u64 {
        if self.opened.try_lock().is_none_or(|opened| opened.is_some()) { 0 } else { self.remote_size() }
    }

    /// The same, before it was first opened.
    pub fn remote_size(&self) -> u64 {
        if matches!(self.origin, Origin::Url(_)) { self.size } else { 0 }
    }

    pub fn was_read_as_log(&self) -> bool {
        self.opened.try_lock().is_some_and(|opened| opened.as_ref().is_some_and(|opened| opened.is_log.get()))
    }

    /// `progress` hears of every chunk that is downloaded or unpacked. The error names the cause, but not the file.
    pub async fn open(&self, host: &dyn Host, progress: &dyn Fn(u64)) -> Result<Rc<Opened>, String> {
        let mut cached = self.opened.lock().await;
        if let Some(opened) = &*cached {
            return Ok(opened.clone());
        }
        let (mut blob, mut warning) = match &self.origin {
            Origin::Local(Packed::Plain(blob)) => (blob.clone(), None),
            Origin::Local(Packed::Zipped(archive, index)) => {
                let mut archive = archive.clone();
                let entry = archive.by_index(*index).map_err(|error| format!("it cannot be unzipped ({error})"))?;
                unwrap(host, entry, self.size, progress).await?
            }
            Origin::Url(url) => download(host, url, progress).await?,
        };
        let limit = unpack::unpacked_limit(blob.size());
        for _ in 0..=limits::NESTING {
            let head =
                blob.slice(0..unpack::HEAD_BYTES).read().map_err(|error| format!("it cannot be read ({error})"))?;
            let form = match unpack::recognise(&blob, &head) {
                Content::Text => Form::Text,
                Content::Zip => Form::Zip,
                Content::Tar => Form::Tar,
                Content::Binary => Form::Binary,
                Content::Wrapped(reader) => {
                    let (inner, fault) = unwrap(host, reader, limit, progress).await?;
                    (blob, warning) = (inner, warning.or(fault));
                    continue;
                }
            };
            let opened = Opened {
                blob,
                form,
                head: crate::text::lossy(&head),
                warning,
                index: OnceCell::new(),
                is_log: Cell::new(false),
            };
            return Ok(cached.insert(Rc::new(opened)).clone());
        }
        Err(format!("it is packed in more than the limit of {} layers", limits::NESTING))
    }
}

async fn unwrap(
    host: &dyn Host,
    reader: impl std::io::Read,
    limit: u64,
    progress: &dyn Fn(u64),
) -> Result<(Blob, Option<String>), String> {
    let chunks =
        unpack::chunks(reader, limit).inspect(|chunk| progress(chunk.as_ref().map_or(0, |chunk| chunk.len() as u64)));
    match host.store(stream::iter(chunks).boxed_local()).await? {
        (blob, Some(fault)) if blob.size() == 0 => Err(format!("it cannot be unpacked ({fault})")),
        (blob, fault) => {
            let warning =
                fault.map(|fault| format!("only its first {} could be unpacked ({fault}).", size_label(blob.size())));
            Ok((blob, warning))
        }
    }
}

/// A download that breaks off is tried once more, and the longer part is kept.
async fn download(host: &dyn Host, url: &str, progress: &dyn Fn(u64)) -> Result<(Blob, Option<String>), String> {
    let attempt = async || {
        let total = Cell::new(0);
        let body = accepted(host.get_patiently(url).await?)?.body.map(|chunk| {
            let chunk = chunk?;
            total.set(total.get() + chunk.len() as u64);
            progress(chunk.len() as u64);
            match total.get() {
                ..=limits::UNPACKED_BYTES => Ok(chunk),
                _ => Err(std::io::Error::new(std::io::ErrorKind::FileTooLarge, "it is over the size limit")),
            }
        });
        host.store(body.boxed_local()).await
    };
    let mut best = attempt().await?;
    if best.1.as_ref().is_some_and(|fault| fault.kind() != std::io::ErrorKind::FileTooLarge)
        && let Ok(second) = attempt().await
        && (second.1.is_none() || second.0.size() > best.0.size())
    {
        best = second;
    }
    let (blob, fault) = best;
    let size = size_label(blob.size());
    Ok((
        blob,
        fault.map(|fault| format!("the download broke off after {size} ({fault}). Open it again to get the rest.")),
    ))
}

/// The status alone decides: error bodies come in any form.
pub(super) fn accepted(response: Response) -> Result<Response, String> {
    match response.status {
        200..300 => Ok(response),
        401 | 403 => Err("it is private. Download it with your own credentials, and open the file".to_owned()),
        404 | 410 => Err("it does not exist. Check the link; old logs expire".to_owned()),
        429 => Err("the server's rate limit was reached. Try again in a minute".to_owned()),
        status => Err(format!("the server answered with status {status}. Try again later")),
    }
}
