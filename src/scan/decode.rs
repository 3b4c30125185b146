//! Bytes to UTF-8 text, for a blob of any size.

use super::{Blob, colour};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Cursor, Read};

const PIECE_BYTES: usize = 256 << 10;

/// A byte order mark overrules `encoding`, and is dropped.
pub fn transcoded(blob: &Blob, encoding: &'static Encoding) -> impl Read + use<> {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding)).bom_override(true).strip_bom(true);
    let buffer = vec![0; blob.size().clamp(4, PIECE_BYTES as u64) as usize];
    builder.build_with_buffer(blob.reader(), buffer).expect("the buffer is long enough")
}

/// For a document that is parsed whole, rather than line by line.
pub fn document(blob: &Blob, encoding: &'static Encoding) -> impl Read + use<> {
    Rewritten::new(transcoded(blob, encoding), colour::with_plain_spaces)
}

pub fn to_string(blob: &Blob) -> io::Result<String> {
    io::read_to_string(document(blob, UTF_8))
}

/// For a text whose lines end in carriage returns.
pub fn with_line_feeds(blob: &Blob) -> impl Read + use<> {
    Rewritten::new(blob.reader(), |text| String::from_utf8_lossy(text).replace("\r\n", "\n").replace('\r', "\n").into())
}

/// Rewrites a text piece by piece. No piece ends inside a character or a line end.
struct Rewritten<R> {
    source: R,
    rewrite: fn(&[u8]) -> Vec<u8>,
    held_back: Vec<u8>,
    ready: Cursor<Vec<u8>>,
}

impl<R: Read> Rewritten<R> {
    fn new(source: R, rewrite: fn(&[u8]) -> Vec<u8>) -> Self {
        Self { source, rewrite, held_back: Vec::new(), ready: Cursor::default() }
    }

    fn next_piece(&mut self) -> io::Result<Vec<u8>> {
        let mut piece = std::mem::take(&mut self.held_back);
        piece.reserve(self.ready.get_ref().len());
        let count = (&mut self.source).take(PIECE_BYTES as u64).read_to_end(&mut piece)?;
        if count == PIECE_BYTES {
            let starts_character = |byte: &u8| byte & 0xc0 != 0x80 && *byte != b'\n';
            let back = piece.iter().rev().take(4).position(starts_character).map_or(0, |back| back + 1);
            self.held_back = piece.split_off(piece.len() - back);
        }
        Ok(piece)
    }
}

impl<R: Read> Read for Rewritten<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            let piece = self.next_piece()?;
            self.ready = Cursor::new((self.rewrite)(&piece));
        }
        self.ready.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_lost_at_the_edge_of_a_piece() {
        for padding in 0..8 {
            let text = "a".repeat(padding) + &"😀\u{a0}\r\n".repeat(PIECE_BYTES / 3);
            let blob = text.as_str().into();
            assert!(to_string(&blob).unwrap() == text.replace('\u{a0}', " "));
            assert!(io::read_to_string(with_line_feeds(&blob)).unwrap() == text.replace('\r', ""));
        }
    }
}
