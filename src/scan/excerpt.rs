//! Bounded memories of text, for parsers that learn late which lines matter.

use crate::text::{join_ends, lossy, without_cut_start};

/// The start and the end of a text of any length.
pub struct Excerpt {
    bytes: Vec<u8>,
    limit: usize,
    left_out: u64,
}

impl Excerpt {
    pub fn new(limit: usize) -> Self {
        Self { bytes: Vec::new(), limit, left_out: 0 }
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        if self.bytes.len() > 2 * self.limit {
            self.trim();
        }
    }

    #[inline]
    pub fn push_line(&mut self, line: &[u8]) {
        self.push(line);
        self.bytes.push(b'\n');
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    fn trim(&mut self) {
        let excess = self.bytes.len().saturating_sub(self.limit);
        if excess > 0 {
            self.bytes.drain(self.limit / 4..self.limit / 4 + excess);
            self.left_out += excess as u64;
        }
    }

    pub fn into_text(mut self) -> String {
        self.trim();
        if self.left_out == 0 {
            return lossy(&self.bytes);
        }
        let (head, tail) = self.bytes.split_at(self.limit / 4);
        join_ends(head, tail, self.bytes.len() as u64 + self.left_out)
    }
}

/// The latest lines of a log. A position counts the bytes pushed so far.
#[derive(Default)]
pub struct Recent {
    bytes: Vec<u8>,
    forgotten: u64,
}

impl Recent {
    const KEPT: usize = crate::limits::OUTPUT_BYTES;
    pub const TAIL_BYTES: usize = 2 * Self::KEPT;

    #[inline]
    pub fn push_line(&mut self, line: &[u8]) {
        if self.bytes.len() > 4 * Self::TAIL_BYTES {
            let excess = self.bytes.len() - Self::TAIL_BYTES;
            self.bytes.drain(..excess);
            self.forgotten += excess as u64;
        }
        self.bytes.extend_from_slice(line);
        self.bytes.push(b'\n');
    }

    #[inline]
    pub fn position(&self) -> u64 {
        self.forgotten + self.bytes.len() as u64
    }

    /// The text from a position on, or as much of its end as is kept.
    pub fn since(&self, position: u64) -> String {
        let position = position.min(self.position());
        let start = position.max(self.position().saturating_sub(Self::KEPT as u64));
        let kept = &self.bytes[(start - self.forgotten) as usize..];
        if start == position {
            return lossy(kept);
        }
        join_ends(b"", kept, self.position() - position).trim_start().to_owned()
    }

    /// As many whole lines as are kept.
    pub fn tail(&self) -> String {
        match self.bytes.len().checked_sub(Self::TAIL_BYTES) {
            Some(start) => lossy(without_cut_start(&self.bytes[start..])),
            None => lossy(&self.bytes),
        }
    }

    pub fn last_lines(&self, count: usize) -> String {
        let kept = &self.bytes[self.bytes.len().saturating_sub(Self::KEPT)..];
        match memchr::memrchr_iter(b'\n', kept).nth(count) {
            Some(end) => lossy(&kept[end + 1..]),
            None if kept.len() < self.bytes.len() => lossy(without_cut_start(kept)),
            None => lossy(kept),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Recent;

    #[test]
    fn there_is_no_text_since_a_line_that_is_still_to_come() {
        let mut recent = Recent::default();
        recent.push_line(b"one");
        assert_eq!((recent.since(1).as_str(), recent.since(9).as_str()), ("ne\n", ""));
    }
}
