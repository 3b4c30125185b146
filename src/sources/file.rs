//! A file of the input, wherever it lies. It is fetched and unpacked when first opened.

use super::Platform;
use crate::labels::size_label;
use crate::limits;
use crate::model::{Cause, Error, Masked, Retrieved};
use crate::scan::unpack::{self, Content, Form, Member, Packed};
use crate::scan::{Blob, LineIndex};
use futures::lock::Mutex;
use futures::stream::{self, StreamExt};
use std::cell::{Cell, OnceCell};
use std::io::{self, ErrorKind};
use std::rc::Rc;

pub type Files = Vec<Rc<File>>;

/// Sees every chunk that is downloaded or unpacked, with its offset. Each layer and each attempt begins at 0.
type Progress<'a> = &'a dyn Fn(u64, &[u8]);

pub struct File {
    pub path: Masked,
    /// As it is stored, or 0 if that is not known.
    pub size: u64,
    origin: Origin,
    /// A failure is remembered too, so that each look-up need not wait for it again.
    opened: Mutex<Option<Retrieved<Rc<Opened>>>>,
}

#[derive(Clone)]
enum Origin {
    Local(Blob),
    Member(Packed),
    /// With whether it is stored packed, and unpacked on its way.
    Url(String, bool),
    Unreadable(Error),
}

pub struct Opened {
    pub blob: Blob,
    pub form: Form,
    /// Set by whoever first reads all of the text.
    pub index: OnceCell<Rc<LineIndex>>,
    /// Set once its content has shown it to be a log, whatever its name.
    pub is_log: Cell<bool>,
    /// Of an archive that the user has opened, with why some may be missing.
    pub members: OnceCell<(Files, Option<Error>)>,
}

impl Opened {
    /// The first bytes, by which formats are told.
    pub fn head(&self) -> Result<String, Error> {
        Ok(crate::text::lossy(&head_of(&self.blob)?))
    }

    /// An archive's files under a folder's path, as far as they can be listed.
    pub fn list(&self, folder: &str) -> (Files, Option<Error>) {
        let mut members = Files::new();
        let list = if self.form == Form::Zip { unpack::list_zip } else { unpack::list_tar };
        let listed = list(&self.blob, &mut |member| members.push(File::member(folder, member)));
        let unlisted = |error| {
            Error::new(cause_of(&error, Cause::Damaged), format!("the archive cannot be read to its end ({error})"))
        };
        (members, listed.err().map(unlisted))
    }
}

impl File {
    pub fn local(path: impl AsRef<str>, blob: Blob) -> Rc<Self> {
        Self::new(path.as_ref(), blob.size(), Origin::Local(blob))
    }

    pub fn remote(path: impl AsRef<str>, size: u64, url: String) -> Rc<Self> {
        Self::new(path.as_ref(), size, Origin::Url(url, false))
    }

    /// Its `size` is the packed one.
    pub fn remote_and_encoded(path: &str, size: u64, url: String) -> Rc<Self> {
        Self::new(path, size, Origin::Url(url, true))
    }

    /// A file that is known by name, and cannot be opened.
    pub fn unreadable(path: &str, error: Error) -> Rc<Self> {
        Self::new(path, 0, Origin::Unreadable(error))
    }

    fn member(folder: &str, member: Member) -> Rc<Self> {
        let path = format!("{folder}{}", member.path.trim_start_matches("./"));
        Self::new(&path, member.size, Origin::Member(member.packed))
    }

    fn new(path: &str, size: u64, origin: Origin) -> Rc<Self> {
        Rc::new(Self { path: Masked::new(path), size, origin, opened: Mutex::new(None) })
    }

    /// The same bytes under another path.
    pub fn renamed(&self, path: &str) -> Rc<Self> {
        let opened = Mutex::new(self.opened.try_lock().and_then(|opened| opened.clone()));
        Rc::new(Self { path: Masked::new(path), size: self.size, origin: self.origin.clone(), opened })
    }

    /// How many bytes opening it would download.
    pub fn download_size(&self) -> u64 {
        let is_untouched = self.opened.try_lock().is_some_and(|opened| opened.is_none());
        if is_untouched && self.is_remote() { self.size } else { 0 }
    }

    pub fn likely_unpacked_size(&self) -> u64 {
        const USUAL_RATIO: u64 = 15;
        let is_packed = matches!(self.origin, Origin::Url(_, true))
            || regex!(r"\.(gz|zst)$|/(journal|audit)$").is_match(&self.path);
        if is_packed { self.size * USUAL_RATIO } else { self.size }
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.origin, Origin::Url(..))
    }

    pub fn was_read_as_log(&self) -> bool {
        match self.opened.try_lock().as_deref() {
            Some(Some(Retrieved::Whole(opened) | Retrieved::Partial(opened, _))) => opened.is_log.get(),
            _ => false,
        }
    }

    /// Has the next opening try again, if that may give more than the last.
    pub fn forget_passing_fault(&self) {
        let may_pass = |opened: &mut Retrieved<_>| opened.clone().whole().is_err_and(|error| error.cause.may_pass());
        if let Some(mut opened) = self.opened.try_lock() {
            opened.take_if(may_pass);
        }
    }

    /// Its errors name the cause, but not the file.
    pub async fn open(&self, platform: &Platform, progress: Progress<'_>) -> Retrieved<Rc<Opened>> {
        let mut remembered = self.opened.lock().await;
        if let Some(opened) = &*remembered {
            return opened.clone();
        }
        let opened = self.open_anew(platform, progress).await.unwrap_or_else(Retrieved::failed);
        remembered.insert(opened).clone()
    }

    async fn open_anew(&self, platform: &Platform, progress: Progress<'_>) -> Result<Retrieved<Rc<Opened>>, Error> {
        let (mut blob, mut fault) = self.stored_bytes(platform, progress).await?;
        for layer in 0..=limits::NESTING {
            let content = unpack::recognise(&head_of(&blob)?);
            let is_outermost = layer == 0 && !matches!(self.origin, Origin::Member(_));
            if is_outermost && matches!(content, Content::Wrapped(_) | Content::Bare(Form::Zip | Form::Tar)) {
                blob = platform.allowance.earning(&blob);
            }
            match content {
                Content::Bare(form) => {
                    let opened = Opened {
                        blob,
                        form,
                        index: OnceCell::new(),
                        is_log: Cell::new(false),
                        members: OnceCell::new(),
                    };
                    return Ok(Retrieved::new(Rc::new(opened), fault));
                }
                Content::Wrapped(reader) => {
                    let unpacked = unpacked(platform, reader(&blob), unpack::least_size(&blob), progress).await;
                    // A download that broke off explains why it cannot be unpacked.
                    let (inner, inner_fault) = unpacked.map_err(|error| fault.clone().unwrap_or(error))?;
                    blob = inner;
                    fault = fault.or(inner_fault);
                }
            }
        }
        Err(Error::new(Cause::Limit, format!("it is packed in more than the limit of {} layers", limits::NESTING)))
    }

    async fn stored_bytes(&self, platform: &Platform, progress: Progress<'_>) -> Result<(Blob, Option<Error>), Error> {
        match &self.origin {
            Origin::Local(blob) | Origin::Member(Packed::Plain(blob)) => {
                let is_cut = blob.size() < self.size;
                Ok((blob.clone(), is_cut.then(|| Error::new(Cause::Damaged, "its archive ends in the middle of it"))))
            }
            Origin::Member(Packed::Zipped(archive, index)) => {
                let mut archive = archive.clone();
                let not_unzipped = |error| Error::new(Cause::Damaged, format!("it cannot be unzipped ({error})"));
                unpacked(platform, archive.by_index(*index).map_err(not_unzipped)?, self.size, progress).await
            }
            Origin::Url(url, _) => download(platform, url, self.size, progress).await,
            Origin::Unreadable(error) => Err(error.clone()),
        }
    }
}

fn head_of(blob: &Blob) -> Result<Vec<u8>, Error> {
    Ok(blob.slice(0..unpack::HEAD_BYTES).read()?)
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(Cause::Storage, format!("it cannot be read ({error})"))
    }
}

/// Of a fault in packed or downloaded bytes.
fn cause_of(fault: &io::Error, otherwise: Cause) -> Cause {
    if fault.kind() == ErrorKind::FileTooLarge { Cause::Limit } else { otherwise }
}

async fn unpacked(
    platform: &Platform,
    reader: impl io::Read,
    least_bytes: u64,
    progress: Progress<'_>,
) -> Result<(Blob, Option<Error>), Error> {
    let mut offset = 0;
    let chunks = unpack::chunks(reader).map(|chunk| {
        let chunk = chunk?;
        platform.allowance.spend(chunk.len())?;
        progress(offset, &chunk);
        offset += chunk.len() as u64;
        Ok(chunk)
    });
    let (blob, fault) = platform.store(stream::iter(chunks).boxed_local(), least_bytes).await?;
    let Some(fault) = fault else { return Ok((blob, None)) };
    let cause = cause_of(&fault, Cause::Damaged);
    if blob.size() == 0 {
        return Err(Error::new(cause, format!("it cannot be unpacked ({fault})")));
    }
    let error = Error::new(cause, format!("only its first {} could be unpacked ({fault})", size_label(blob.size())));
    Ok((blob, Some(error)))
}

/// A download that breaks off is tried once more, and the longer part is kept.
async fn download(
    platform: &Platform,
    url: &str,
    listed_size: u64,
    progress: Progress<'_>,
) -> Result<(Blob, Option<Error>), Error> {
    let (mut blob, mut fault) = download_once(platform, url, listed_size, progress).await?;
    let is_worth_retrying = |fault: &io::Error| !matches!(fault.kind(), ErrorKind::FileTooLarge | ErrorKind::TimedOut);
    if fault.as_ref().is_some_and(is_worth_retrying)
        && let Ok((again, again_fault)) = download_once(platform, url, listed_size, progress).await
        && (again_fault.is_none() || again.size() > blob.size())
    {
        (blob, fault) = (again, again_fault);
    }
    let broke_off = |fault: io::Error| {
        let size = size_label(blob.size());
        let message = format!("the download broke off after {size} ({fault}). Open it again to get the rest");
        Error::new(cause_of(&fault, Cause::Network), message)
    };
    let error = fault.map(broke_off);
    Ok((blob, error))
}

async fn download_once(
    platform: &Platform,
    url: &str,
    listed_size: u64,
    progress: Progress<'_>,
) -> Result<(Blob, Option<io::Error>), Error> {
    let response = platform.get_patiently(url).await?;
    let length: Option<u64> = response.header("content-length").and_then(|length| length.parse().ok());
    let mut received = 0;
    let body = response.body.map(|chunk| {
        let chunk = chunk?;
        progress(received, &chunk);
        received += chunk.len() as u64;
        if received > limits::DOWNLOAD_BYTES {
            return Err(io::Error::new(ErrorKind::FileTooLarge, "it is over the size limit"));
        }
        Ok(chunk)
    });
    let (blob, fault) = platform.store(body.boxed_local(), length.unwrap_or(listed_size)).await?;
    // Without a length, a reply that was cut ends like a whole one.
    let is_short = length.is_none() && blob.size() < listed_size;
    let shortfall = is_short.then(|| io::Error::other(format!("it is listed as {}", size_label(listed_size))));
    Ok((blob, fault.or(shortfall)))
}
