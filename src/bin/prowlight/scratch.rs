//! Temporary space for downloaded and unpacked files. One unnamed file holds them all, so that any number of
//! them takes one descriptor, and nothing stays behind however the program ends.

use prowlight::scan::{Blob, Store};
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Scratch(Rc<RefCell<Option<File>>>);

/// Several are written at once, so each lies in pieces.
pub struct Spool {
    scratch: Scratch,
    /// Where each piece starts in the spool, and where it lies in the file.
    pieces: Vec<(u64, Range<u64>)>,
    size: u64,
}

impl Scratch {
    pub fn spool(&self) -> Spool {
        Spool { scratch: self.clone(), pieces: Vec::new(), size: 0 }
    }

    /// For what can be read only once, such as a pipe.
    pub fn keep(&self, reader: impl Read) -> io::Result<Blob> {
        let mut spool = self.spool();
        for chunk in prowlight::scan::unpack::chunks(reader) {
            spool.append(&chunk?)?;
        }
        Ok(spool.into_blob())
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        match &mut *self.0.borrow_mut() {
            Some(file) => work(file),
            none => work(none.insert(tempfile::tempfile()?)),
        }
    }
}

impl Spool {
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let start = self.scratch.with_file(|file| {
            let start = file.seek(SeekFrom::End(0))?;
            file.write_all(bytes).map(|()| start)
        })?;
        let end = start + bytes.len() as u64;
        match self.pieces.last_mut() {
            Some((_, last)) if last.end == start => last.end = end,
            _ => self.pieces.push((self.size, start..end)),
        }
        self.size += bytes.len() as u64;
        Ok(())
    }

    pub fn into_blob(self) -> Blob {
        let size = self.size;
        Blob::new(self, size)
    }
}

impl Store for Spool {
    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        while !buffer.is_empty() {
            let (start, piece) = &self.pieces[self.pieces.partition_point(|(start, _)| *start <= offset) - 1];
            let position = piece.start + (offset - start);
            let (part, rest) = buffer.split_at_mut((piece.end - position).min(buffer.len() as u64) as usize);
            self.scratch.with_file(|file| crate::disk::read_at(file, position, part))?;
            offset += part.len() as u64;
            buffer = rest;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn spools_that_are_written_in_turn_keep_their_own_bytes() {
        let scratch = super::Scratch::default();
        let mut spools = [scratch.spool(), scratch.spool()];
        for (at, text) in [(0, "ab"), (1, "12"), (0, ""), (1, "3"), (0, "cd"), (0, "e")] {
            spools[at].append(text.as_bytes()).unwrap();
        }
        let [letters, digits] = spools.map(super::Spool::into_blob);
        assert_eq!(letters.slice(1..5).read().unwrap(), b"bcde");
        assert_eq!(digits.read().unwrap(), b"123");
    }
}
