//! Blobs in the user's own files.

use futures::future::LocalBoxFuture;
use prowlight::scan::{Sink, Store};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::mpsc;

const CHUNK_BYTES: u64 = 1 << 20;
const CHUNKS_AHEAD: usize = 4;

/// Opened for each read, since a folder may hold more files than a process may keep open.
pub struct OnDisk(pub std::path::PathBuf);

impl Store for OnDisk {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        read_at(&mut std::fs::File::open(&self.0)?, offset, buffer)
    }

    /// A second thread reads ahead, into buffers that come back to it.
    fn stream<'a>(&'a self, range: Range<u64>, sink: Sink<'a>) -> LocalBoxFuture<'a, io::Result<()>> {
        if range.end - range.start <= CHUNK_BYTES {
            return self.stream_in_turn(range, sink);
        }
        let streamed = std::thread::scope(|threads| {
            let ((fill, filled), (give_back, spare)) = (mpsc::channel(), mpsc::channel::<Vec<u8>>());
            (0..CHUNKS_AHEAD).for_each(|_| _ = give_back.send(Vec::new()));
            let reader = threads.spawn(move || {
                for (offset, mut buffer) in range.clone().step_by(CHUNK_BYTES as usize).zip(spare) {
                    buffer.resize(CHUNK_BYTES.min(range.end - offset) as usize, 0);
                    self.read_at(offset, &mut buffer)?;
                    let _ = fill.send(buffer);
                }
                Ok(())
            });
            let _ = filled.iter().try_for_each(|buffer| sink(&buffer).map_continue(|()| _ = give_back.send(buffer)));
            drop(give_back);
            reader.join().expect("reading does not panic")
        });
        Box::pin(async { streamed })
    }
}

pub fn read_at(file: &mut (impl Read + Seek), offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(buffer)
}
