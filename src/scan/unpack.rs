//! Tells packed and transcoded files by their first bytes, and opens them.

use super::{Allowance, Blob, BlobReader, decode};
use crate::limits;
use encoding_rs::UTF_16LE;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use std::io::{self, Read, Seek};

/// How much of a file's start tells what it is.
pub const HEAD_BYTES: u64 = 16 << 10;

/// What lies under all layers of compression and encoding.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Text,
    Zip,
    Tar,
    /// Packed in the named way, which is not read.
    Unsupported(&'static str),
    Binary,
}

pub enum Content {
    Bare(Form),
    /// Gives the bytes that lie under a layer.
    Wrapped(fn(&Blob) -> Box<dyn Read>),
}

pub fn recognise(head: &[u8]) -> Content {
    match head {
        [0x1f, 0x8b, ..] => Content::Wrapped(|blob| Box::new(flate2::read::MultiGzDecoder::new(blob.reader()))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Content::Wrapped(|blob| Box::new(ZstdFrames { source: blob.reader(), size: blob.size(), frame: None }))
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Content::Wrapped(|blob| Box::new(decode::transcoded(blob, UTF_16LE))),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Content::Bare(Form::Zip),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Content::Bare(Form::Unsupported("bzip2")),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Content::Bare(Form::Unsupported("xz")),
        [b'7', b'z', 0xbc, 0xaf, ..] => Content::Bare(Form::Unsupported("7-Zip")),
        [0x04, 0x22, 0x4d, 0x18, ..] => Content::Bare(Form::Unsupported("lz4")),
        _ if head.get(257..262) == Some(b"ustar") => Content::Bare(Form::Tar),
        _ if is_binary(head) => Content::Bare(Form::Binary),
        _ if head.contains(&b'\r') && !head.contains(&b'\n') => {
            Content::Wrapped(|blob| Box::new(decode::with_line_feeds(blob)))
        }
        _ => Content::Bare(Form::Text),
    }
}

/// About the least that lies under a layer. A gzip file ends in the size of its last member.
pub fn least_size(blob: &Blob) -> u64 {
    let ends = [0..2, blob.size().saturating_sub(4)..blob.size()].map(|end| blob.slice(end).read().unwrap_or_default());
    match (&ends[0][..], ends[1][..].try_into()) {
        ([0x1f, 0x8b], Ok(size)) => blob.size().max(u32::from_le_bytes(size).into()),
        _ => blob.size(),
    }
}

/// The media type of a picture that browsers draw. SVG is none here, since it can hold scripts.
pub fn image_type(blob: &Blob) -> Option<&'static str> {
    match blob.slice(0..12).read().ok()?[..] {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P'] => Some("image/webp"),
        _ => None,
    }
}

/// A crashed writer leaves runs of NUL in a real log, so those alone do not make a file binary.
fn is_binary(head: &[u8]) -> bool {
    // `go test -v=test2json` starts its own lines with ^V.
    let controls = head.iter().filter(|byte| matches!(byte, 1..=6 | 14..=21 | 23..=26 | 28..=31)).count();
    let scattered_nuls = head.windows(2).filter(|pair| pair[0] == 0 && pair[1] != 0).count();
    let is_all_nul = !head.is_empty() && head.iter().all(|&byte| byte == 0);
    is_all_nul || (controls + scattered_nuls) * 32 > head.len()
}

/// The reader's bytes in chunks. An error comes after all that could be read.
pub fn chunks(mut reader: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    const CHUNK: u64 = 1 << 20;
    let mut error = None;
    std::iter::from_fn(move || {
        let mut chunk = Vec::new();
        if error.is_none() {
            chunk.reserve(CHUNK as usize);
            error = (&mut reader).take(CHUNK).read_to_end(&mut chunk).err();
        }
        if chunk.is_empty() { error.take().map(Err) } else { Some(Ok(chunk)) }
    })
}

/// `ruzstd` reads one frame; parallel compressors write many, with skippable ones between.
struct ZstdFrames {
    source: BlobReader,
    size: u64,
    frame: Option<StreamingDecoder<BlobReader, FrameDecoder>>,
}

impl Read for ZstdFrames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(frame) = &mut self.frame {
                match frame.read(buffer)? {
                    0 if !buffer.is_empty() => self.source = frame.get_ref().clone(),
                    count => return Ok(count),
                }
            }
            if self.source.stream_position()? >= self.size {
                return Ok(0);
            }
            self.frame = match StreamingDecoder::new(self.source.clone()) {
                Ok(frame) => Some(frame),
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                    self.source.seek_relative(8 + i64::from(length))?;
                    None
                }
                Err(error) => return Err(io::Error::other(error)),
            };
        }
    }
}

/// A file in an archive.
pub struct Member {
    pub path: String,
    pub size: u64,
    pub packed: Packed,
}

#[derive(Clone)]
pub enum Packed {
    Plain(Blob),
    Zipped(zip::ZipArchive<BlobReader>, usize),
}

/// Lists a tar file. The members before a fault are still given to `each`.
pub fn list_tar(blob: &Blob, each: &mut dyn FnMut(Member)) -> io::Result<()> {
    for (index, entry) in tar::Archive::new(blob.reader()).entries_with_seek()?.enumerate() {
        let entry = entry?;
        within_file_limit(index)?;
        if entry.header().entry_type().is_file() {
            let (start, size) = (entry.raw_file_position(), entry.size());
            let packed = Packed::Plain(blob.slice(start..start.saturating_add(size)));
            each(Member { path: crate::text::lossy(&entry.path_bytes()), size, packed });
            if start.saturating_add(size) > blob.size() {
                return Err(io::Error::other("it ends in the middle of a file"));
            }
        }
    }
    Ok(())
}

pub fn list_zip(blob: &Blob, each: &mut dyn FnMut(Member)) -> io::Result<()> {
    let archive = zip::ZipArchive::new(blob.reader())?;
    let mut total = 0u64;
    within_file_limit(archive.len().saturating_sub(1))?;
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        total = total.saturating_add(entry.size());
        Allowance::check(blob.size(), total)?;
        if entry.is_file() {
            let packed = Packed::Zipped(archive.clone(), index);
            each(Member { path: entry.name()?.replace('\\', "/"), size: entry.size(), packed });
        }
    }
    Ok(())
}

fn within_file_limit(index: usize) -> io::Result<()> {
    match index {
        ..limits::FILES => Ok(()),
        _ => Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it holds more than the limit of {} files", limits::FILES),
        )),
    }
}
