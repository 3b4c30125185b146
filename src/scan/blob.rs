//! Bytes that may not fit in memory.

use futures::future::LocalBoxFuture;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

pub type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> ControlFlow<()>;

/// Where bytes live: a file, a browser's blob, or memory.
pub trait Store {
    /// Fills `buffer` from `offset`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// A short read then costs no more than its bytes.
    fn is_in_memory(&self) -> bool {
        false
    }

    /// Pushes a range through `sink`, by the fastest route that the store has.
    fn stream<'a>(&'a self, range: Range<u64>, sink: Sink<'a>) -> LocalBoxFuture<'a, io::Result<()>> {
        self.stream_in_turn(range, sink)
    }

    /// The plain route, and the quickest for a short range.
    fn stream_in_turn<'a>(&'a self, range: Range<u64>, sink: Sink<'a>) -> LocalBoxFuture<'a, io::Result<()>> {
        const CHUNK: u64 = 256 << 10;
        Box::pin(async move {
            let mut buffer = vec![0; CHUNK.min(range.end - range.start) as usize];
            for offset in range.clone().step_by(CHUNK as usize) {
                let chunk = &mut buffer[..CHUNK.min(range.end - offset) as usize];
                self.read_at(offset, chunk)?;
                if sink(chunk).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }
}

impl Store for Vec<u8> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        (&self[offset as usize..]).read_exact(buffer)
    }

    fn is_in_memory(&self) -> bool {
        true
    }
}

/// A range of a store. Clones and slices share it.
#[derive(Clone)]
pub struct Blob {
    store: Rc<dyn Store>,
    range: Range<u64>,
}

impl Blob {
    pub fn new(store: impl Store + 'static, size: u64) -> Self {
        Self { store: Rc::new(store), range: 0..size }
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn is_in_memory(&self) -> bool {
        self.store.is_in_memory()
    }

    /// The part of `range` that exists.
    pub fn slice(&self, range: Range<u64>) -> Self {
        let within = |offset: u64| self.range.start + offset.min(self.size());
        Self { store: self.store.clone(), range: within(range.start)..within(range.end) }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.size() as usize];
        self.read_at(0, &mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.store.read_at(self.range.start + offset, buffer)
    }

    pub async fn stream(&self, sink: Sink<'_>) -> io::Result<()> {
        self.store.stream(self.range.clone(), sink).await
    }

    pub fn reader(&self) -> BlobReader {
        BlobReader { blob: self.clone(), position: 0, window: Rc::default(), window_start: 0 }
    }
}

impl<T: Into<Vec<u8>>> From<T> for Blob {
    fn from(bytes: T) -> Self {
        let bytes = bytes.into();
        let size = bytes.len() as u64;
        Self::new(bytes, size)
    }
}

/// For libraries that pull. Unlike `BufReader` it keeps its window across seeks and can be cloned,
/// which archives need: each read of a browser's blob costs a round trip.
#[derive(Clone)]
pub struct BlobReader {
    blob: Blob,
    position: u64,
    window: Rc<Vec<u8>>,
    window_start: u64,
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let window_end = self.window_start + self.window.len() as u64;
        if !(self.window_start..window_end).contains(&self.position) {
            let sequential = self.position == window_end;
            let size = if sequential { self.window.len() * 4 } else { 0 }.clamp(64 << 10, 4 << 20);
            self.window = Rc::new(self.blob.slice(self.position..self.position.saturating_add(size as u64)).read()?);
            self.window_start = self.position;
        }
        let count = (&self.window[(self.position - self.window_start) as usize..]).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(delta) => self.blob.size().checked_add_signed(delta),
            SeekFrom::Current(delta) => self.position.checked_add_signed(delta),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
