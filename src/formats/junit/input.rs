//! The text under the XML reader: it counts lines, and bounds what one node may take.

use crate::labels::size_label;
use crate::limits::XML_NODE_BYTES;
use crate::scan::count_lines;
use std::io::{self, BufRead, BufReader, Read};

pub struct Input<R> {
    text: BufReader<R>,
    pub line: u32,
    node_bytes: usize,
}

impl<R: Read> Input<R> {
    pub fn new(text: R) -> Self {
        Self { text: BufReader::with_capacity(256 << 10, text), line: 1, node_bytes: 0 }
    }

    /// Passes the text up to the next tag to `each`.
    pub fn skip_text(&mut self, mut each: impl FnMut(&[u8])) -> io::Result<()> {
        loop {
            self.node_bytes = 0;
            let buffer = self.fill_buf()?;
            let length = memchr::memchr(b'<', buffer).unwrap_or(buffer.len());
            if length == 0 {
                return Ok(());
            }
            each(&buffer[..length]);
            self.consume(length);
        }
    }
}

impl<R: Read> Read for Input<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: Read> BufRead for Input<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.node_bytes > XML_NODE_BYTES {
            return Err(io::Error::other(format!(
                "one node is over the limit of {}",
                size_label(XML_NODE_BYTES as u64)
            )));
        }
        self.text.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.line = self.line.saturating_add(count_lines(&self.text.buffer()[..count]));
        self.node_bytes += count;
        self.text.consume(count);
    }
}

/// Unlike the XML reader's own, this leaves a bad reference as it is, and keeps the rest.
pub fn unescape(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let resolved = piece.split_once(';').and_then(|(name, rest)| {
            let character = match name.strip_prefix('#') {
                Some(code) => char::from_u32(
                    code.strip_prefix('x').map_or(code.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?,
                ),
                None => quick_xml::escape::resolve_xml_entity(name)?.chars().next(),
            };
            Some((character?, rest))
        });
        let (character, rest) = resolved.unwrap_or(('&', piece));
        plain.push(character);
        plain.push_str(rest);
    }
    plain
}
