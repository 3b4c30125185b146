//! Tells packed and transcoded files by their first bytes, and opens them.

use super::{Blob, BlobReader, decode};
use crate::limits;
use crate::report::size_label;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use std::io::{self, Read, Seek};

/// How much of a file's start tells what it is.
pub const HEAD_BYTES: u64 = 16 << 10;
/// More than anyone copies from a web page.
const COPIED_BYTES: u64 = 16 << 20;

pub enum Content {
    Text,
    /// Other bytes lie under a layer of compression or encoding.
    Wrapped(Box<dyn Read>),
    Zip,
    Tar,
    Binary,
}

pub fn recognise(blob: &Blob, head: &[u8]) -> Content {
    // A crashed writer leaves runs of NUL in a real log, so those alone do not make a file binary.
    let controls = head.iter().filter(|byte| matches!(byte, 1..=6 | 14..=26 | 28..=31)).count();
    let scattered_nuls = head.windows(2).filter(|pair| pair[0] == 0 && pair[1] != 0).count();
    match head {
        [0x1f, 0x8b, ..] => Content::Wrapped(Box::new(flate2::read::MultiGzDecoder::new(blob.reader()))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Content::Wrapped(Box::new(ZstdFrames { source: blob.reader(), size: blob.size(), frame: None }))
        }
        [0xff, 0xfe, ..] => Content::Wrapped(Box::new(decode::utf16(blob, u16::from_le_bytes))),
        [0xfe, 0xff, ..] => Content::Wrapped(Box::new(decode::utf16(blob, u16::from_be_bytes))),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Content::Zip,
        _ if head.get(257..262) == Some(b"ustar") => Content::Tar,
        _ if (controls + scattered_nuls) * 32 > head.len() => Content::Binary,
        _ if !head.is_empty() && head.iter().all(|&byte| byte == 0) => Content::Binary,
        _ if head.contains(&b'\r') && !head.contains(&b'\n') => {
            Content::Wrapped(Box::new(decode::rewritten(blob, |text| text.replace("\r\n", "\n").replace('\r', "\n"))))
        }
        // Text that was copied from a web page has no-break spaces for plain ones.
        _ if blob.size() <= COPIED_BYTES && memchr::memmem::find(head, "\u{a0}".as_bytes()).is_some() => {
            Content::Wrapped(Box::new(decode::rewritten(blob, |text| text.replace('\u{a0}', " "))))
        }
        _ => Content::Text,
    }
}

/// How large a file of this size may grow when it is unpacked.
pub fn unpacked_limit(packed: u64) -> u64 {
    packed.saturating_mul(limits::UNPACK_RATIO).clamp(limits::UNPACK_FREE_BYTES, limits::UNPACKED_BYTES)
}

/// The reader's bytes in chunks. An error, such as passing `limit`, comes after all that could be read.
pub fn chunks(mut reader: impl Read, limit: u64) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    const CHUNK: u64 = 1 << 20;
    let (mut total, mut error) = (0, None);
    std::iter::from_fn(move || {
        let mut chunk = Vec::new();
        if error.is_none() {
            chunk.reserve(CHUNK as usize);
            error = (&mut reader).take(CHUNK).read_to_end(&mut chunk).err();
            total += chunk.len() as u64;
        }
        if total > limit {
            return Some(Err(io::Error::other(format!("it unpacks to more than the limit of {}", size_label(limit)))));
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
        if total > unpacked_limit(blob.size()) {
            let limit = size_label(unpacked_limit(blob.size()));
            return Err(io::Error::other(format!("it unpacks to more than the limit of {limit}")));
        }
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
        _ => Err(io::Error::other(format!("it holds more than the limit of {} files", limits::FILES))),
    }
}
