//! Fetched and unpacked bytes in the worker's memory. Handing them to the browser to store takes five times as long
//! as parsing them. They lie outside WASM's own memory, which never shrinks.

use crate::host::Browser;
use futures::future::LocalBoxFuture;
use js_sys::Uint8Array;
use prowlight::scan::{Blob, Sink, Store};
use prowlight::sources::Host;
use std::cell::Cell;
use std::io;
use std::ops::Range;

/// For all files together.
const MOST_BYTES: u64 = 400 << 20;
/// After this much work on them, other requests get their turn.
const TURN_BYTES: u64 = 24 << 20;

thread_local!(static TOTAL_BYTES: Cell<u64> = const { Cell::new(0) });

#[derive(Default)]
pub struct Held {
    /// Each with the offset at which it ends.
    pieces: Vec<(u64, Uint8Array)>,
    size: u64,
}

pub fn has_room_for(bytes: u64) -> bool {
    TOTAL_BYTES.get() + bytes <= MOST_BYTES
}

impl Held {
    pub async fn push(&mut self, chunk: &[u8]) {
        let turn = self.size / TURN_BYTES;
        self.size += chunk.len() as u64;
        TOTAL_BYTES.set(TOTAL_BYTES.get() + chunk.len() as u64);
        self.pieces.push((self.size, chunk.into()));
        if self.size / TURN_BYTES > turn {
            Browser.sleep(0).await;
        }
    }

    pub fn into_blob(self) -> Blob {
        let size = self.size;
        Blob::new(self, size)
    }

    pub fn into_pieces(mut self) -> impl Iterator<Item = Uint8Array> {
        std::mem::take(&mut self.pieces).into_iter().map(|(_, piece)| piece)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        TOTAL_BYTES.set(TOTAL_BYTES.get() - self.size);
    }
}

impl Store for Held {
    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        let mut pieces = self.pieces[self.pieces.partition_point(|(end, _)| *end <= offset)..].iter();
        while !buffer.is_empty() {
            let (end, piece) = pieces.next().ok_or(io::ErrorKind::UnexpectedEof)?;
            let left = (end - offset) as u32;
            let (filled, rest) = buffer.split_at_mut(buffer.len().min(left as usize));
            let start = piece.length() - left;
            piece.subarray(start, start + filled.len() as u32).copy_to(filled);
            (offset, buffer) = (*end, rest);
        }
        Ok(())
    }

    fn is_in_memory(&self) -> bool {
        true
    }

    fn stream<'a>(&'a self, range: Range<u64>, sink: Sink<'a>) -> LocalBoxFuture<'a, io::Result<()>> {
        Box::pin(async move {
            let flow = Cell::new(std::ops::ControlFlow::Continue(()));
            let mut watched = |chunk: &[u8]| {
                flow.set(sink(chunk));
                flow.get()
            };
            for start in range.clone().step_by(TURN_BYTES as usize).take_while(|_| flow.get().is_continue()) {
                if start > range.start {
                    Browser.sleep(0).await;
                }
                self.stream_in_turn(start..range.end.min(start + TURN_BYTES), &mut watched).await?;
            }
            Ok(())
        })
    }
}
