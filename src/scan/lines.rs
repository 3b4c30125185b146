//! Cuts a stream into blocks of whole lines, and remembers where they lie.

use super::Blob;
use crate::limits::LINE_BYTES;
use memchr::{memchr, memchr_iter, memrchr};
use std::io;
use std::ops::ControlFlow;

/// Small enough to stay in the processor's cache between passes.
const BLOCK_BYTES: usize = 64 << 10;

/// Takes chunks of any size, and gives blocks that each end with a newline, with their offsets.
#[derive(Default)]
pub struct Splitter {
    /// The start of a line whose end has not come yet.
    carry: Vec<u8>,
    carry_offset: u64,
    offset: u64,
    /// How many lines passed the limit and lost their ends.
    pub cut_lines: usize,
}

impl Splitter {
    pub fn feed(&mut self, chunk: &[u8], each: &mut impl FnMut(u64, &[u8])) {
        for mut piece in chunk.chunks(BLOCK_BYTES) {
            if !self.carry.is_empty()
                && let Some(end) = memchr(b'\n', piece)
            {
                self.hold(&piece[..end]);
                self.finish(each);
                self.offset += 1;
                piece = &piece[end + 1..];
            }
            let (whole, rest) = piece.split_at(memrchr(b'\n', piece).map_or(0, |end| end + 1));
            if !whole.is_empty() {
                each(self.offset, whole);
                self.offset += whole.len() as u64;
            }
            self.hold(rest);
        }
    }

    /// Ends the line in progress, as if its newline had come.
    pub fn finish(&mut self, each: &mut impl FnMut(u64, &[u8])) {
        if !self.carry.is_empty() {
            self.cut_lines += usize::from(self.offset - self.carry_offset > LINE_BYTES as u64);
            self.carry.push(b'\n');
            each(self.carry_offset, &self.carry);
            self.carry.clear();
        }
    }

    fn hold(&mut self, bytes: &[u8]) {
        if self.carry.is_empty() {
            self.carry_offset = self.offset;
        }
        self.carry.extend_from_slice(&bytes[..bytes.len().min(LINE_BYTES - self.carry.len())]);
        self.offset += bytes.len() as u64;
    }

    /// Runs a whole blob through `each`, until that breaks.
    pub async fn run(&mut self, blob: &Blob, mut each: impl FnMut(u64, &[u8]) -> ControlFlow<()>) -> io::Result<()> {
        let flow = std::cell::Cell::new(ControlFlow::Continue(()));
        let mut block = |offset, block: &[u8]| {
            if flow.get().is_continue() {
                flow.set(each(offset, block));
            }
        };
        let streamed = blob
            .stream(&mut |chunk| {
                self.feed(chunk, &mut block);
                flow.get()
            })
            .await;
        self.finish(&mut block);
        streamed
    }
}

/// For a text that was cut: half a line may name another test or object than the whole.
pub fn without_last_stump(blob: &Blob) -> io::Result<Blob> {
    let start = blob.size().saturating_sub(LINE_BYTES as u64);
    let tail = blob.slice(start..blob.size()).read()?;
    Ok(blob.slice(0..start + memrchr(b'\n', &tail).map_or(0, |end| end as u64 + 1)))
}

/// The lines of a block, without their newlines.
pub fn lines_of(block: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr_iter(b'\n', block).map(move |end| &block[std::mem::replace(&mut start, end + 1)..end])
}

pub fn count_lines(bytes: &[u8]) -> u32 {
    memchr_iter(b'\n', bytes).count() as u32
}

/// The offset of a line in every block, so that any line is one small read away.
#[derive(Default)]
pub struct LineIndex {
    /// Offsets, each with the number of lines before it.
    checkpoints: Vec<(u64, u32)>,
    lines: u32,
}

impl LineIndex {
    pub fn add_block(&mut self, offset: u64, lines: u32) {
        if self.checkpoints.last().is_none_or(|&(last, _)| offset - last >= BLOCK_BYTES as u64 / 2) {
            self.checkpoints.push((offset, self.lines));
        }
        self.lines = self.lines.saturating_add(lines);
    }

    pub fn lines(&self) -> u32 {
        self.lines
    }

    /// Reads the given lines, which count from 1 and must ascend.
    pub fn read(&self, blob: &Blob, wanted: &[u32]) -> io::Result<Vec<Vec<u8>>> {
        let checkpoint_of =
            |line: u32| self.checkpoints.partition_point(|&(_, before)| before < line).saturating_sub(1);
        let mut found = Vec::new();
        for run in wanted.chunk_by(|a, b| checkpoint_of(*a) == checkpoint_of(*b)) {
            let at = checkpoint_of(run[0]);
            let Some(&(start, before)) = self.checkpoints.get(at) else { break };
            let end = self.checkpoints.get(at + 1).map_or(blob.size(), |next| next.0);
            let mut bytes = blob.slice(start..end.min(start + (LINE_BYTES + 2 * BLOCK_BYTES) as u64)).read()?;
            bytes.push(b'\n');
            let lines = (before + 1..).zip(lines_of(&bytes));
            found.extend(lines.filter(|(number, _)| run.binary_search(number).is_ok()).map(|(_, line)| line.to_vec()));
        }
        Ok(found)
    }
}
