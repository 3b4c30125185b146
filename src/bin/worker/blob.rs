//! Reads a browser's blobs.

use futures::future::LocalBoxFuture;
use js_sys::{Reflect, Uint8Array};
use prowlight::scan::{Blob, Sink, Store};
use std::io;
use std::ops::Range;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{FileReaderSync, ReadableStreamByobReader, ReadableStreamReadResult};

const READ_BYTES: u32 = 1 << 20;
/// Copies into WASM memory are small, so that they are still in the processor's cache when parsed.
const COPY_BYTES: u32 = 128 << 10;

pub fn wrap(blob: web_sys::Blob) -> Blob {
    let size = blob.size() as u64;
    Blob::new(BrowserBlob(blob), size)
}

pub fn io_error(error: JsValue) -> io::Error {
    let message = Reflect::get(&error, &"message".into()).ok().and_then(|message| message.as_string());
    io::Error::other(message.unwrap_or_else(|| "the browser gave no reason".to_owned()))
}

/// The bytes of a read from a stream, or `None` at its end.
pub fn bytes_of(result: JsValue) -> Option<Uint8Array> {
    let result: ReadableStreamReadResult = result.unchecked_into();
    (result.get_done() != Some(true)).then(|| result.get_value().unchecked_into())
}

struct BrowserBlob(web_sys::Blob);

impl BrowserBlob {
    fn slice(&self, range: Range<u64>) -> io::Result<web_sys::Blob> {
        self.0.slice_with_f64_and_f64(range.start as f64, range.end as f64).map_err(io_error)
    }
}

impl Store for BrowserBlob {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let slice = self.slice(offset..offset + buffer.len() as u64)?;
        let read = FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(&slice)).map_err(io_error)?;
        let bytes = Uint8Array::new(&read);
        if bytes.length() as usize != buffer.len() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        bytes.copy_to(buffer);
        Ok(())
    }

    fn stream<'a>(&'a self, range: Range<u64>, sink: Sink<'a>) -> LocalBoxFuture<'a, io::Result<()>> {
        if range.end - range.start <= COPY_BYTES.into() {
            return self.stream_in_turn(range, sink);
        }
        Box::pin(async move {
            // The reader must stay referenced: Chromium hangs the reads of one that could be collected.
            let reader = ReadableStreamByobReader::new(&self.slice(range)?.stream()).map_err(io_error)?;
            let read = |buffer: &Uint8Array| JsFuture::from(reader.read_with_array_buffer_view(buffer));
            let (mut spare, mut copy) = (Uint8Array::new_with_length(READ_BYTES), vec![0; COPY_BYTES as usize]);
            let mut pending = read(&Uint8Array::new_with_length(READ_BYTES));
            while let Some(bytes) = bytes_of(pending.await.map_err(io_error)?) {
                // The next read is under way while this one is parsed.
                pending = read(&spare);
                for start in (0..bytes.length()).step_by(COPY_BYTES as usize) {
                    let piece = bytes.subarray(start, start + COPY_BYTES);
                    let copy = &mut copy[..piece.length() as usize];
                    piece.copy_to(copy);
                    if sink(copy).is_break() {
                        let _ = reader.cancel();
                        return Ok(());
                    }
                }
                spare = Uint8Array::new(&bytes.buffer());
            }
            Ok(())
        })
    }
}
