//! The standard library's lossy decoding, over a blob of any size. `encoding_rs` would do this, and add
//! the tables of forty other encodings to every download of the page.

use super::Blob;
use std::io::{self, Cursor, Read};

/// Large, since each read of a browser's blob costs a round trip.
const PIECE_BYTES: u64 = 8 << 20;

pub fn utf8(blob: &Blob) -> impl Read + use<> {
    Pieces::new(blob, |mut bytes, is_last| {
        let last_start = bytes.iter().rev().take(4).position(|byte| byte & 0xc0 != 0x80);
        bytes.truncate(bytes.len() - last_start.filter(|_| !is_last).map_or(0, |back| back + 1));
        (bytes.len(), String::from_utf8(bytes).unwrap_or_else(|invalid| crate::text::lossy(invalid.as_bytes())))
    })
}

pub fn utf16(blob: &Blob, unit: fn([u8; 2]) -> u16) -> impl Read + use<> {
    Pieces::new(blob, move |bytes, is_last| {
        let mut units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        let held_back = units.pop_if(|unit| !is_last && (0xd800..0xdc00).contains(unit));
        (bytes.len() - held_back.map_or(0, |_| 2), String::from_utf16_lossy(&units))
    })
}

/// The text with `rewrite` applied to runs of whole lines.
pub fn rewritten(blob: &Blob, rewrite: fn(&str) -> String) -> impl Read + use<> {
    Pieces::new(blob, move |bytes, is_last| {
        let last_line = bytes.iter().rposition(|byte| matches!(byte, b'\r' | b'\n'));
        let last_line = last_line.map(|at| at - usize::from(bytes[..at].ends_with(b"\r")));
        let used = last_line.filter(|&at| !is_last && at > 0).unwrap_or(bytes.len());
        (used, rewrite(&crate::text::lossy(&bytes[..used])))
    })
}

/// `decode` takes a piece and whether it is the last. It says how many bytes it used, so that a
/// character which the piece cuts in two starts the next.
struct Pieces<F> {
    rest: Blob,
    decode: F,
    text: Cursor<String>,
}

impl<F: Fn(Vec<u8>, bool) -> (usize, String)> Pieces<F> {
    fn new(blob: &Blob, decode: F) -> Self {
        Self { rest: blob.clone(), decode, text: Cursor::default() }
    }
}

impl<F: Fn(Vec<u8>, bool) -> (usize, String)> Read for Pieces<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 && self.rest.size() > 0 {
            let (used, text) = (self.decode)(self.rest.slice(0..PIECE_BYTES).read()?, self.rest.size() <= PIECE_BYTES);
            (self.rest, self.text) = (self.rest.slice(used as u64..u64::MAX), Cursor::new(text));
        }
        self.text.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_survives_the_edge_of_a_piece() {
        for padding in 0..4 {
            let text = "a".repeat(padding) + &"😀".repeat(PIECE_BYTES as usize / 3);
            let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            assert!(io::read_to_string(utf8(&text.as_str().into())).unwrap() == text);
            assert!(io::read_to_string(utf16(&wide.into(), u16::from_be_bytes)).unwrap() == text);
        }
    }
}
