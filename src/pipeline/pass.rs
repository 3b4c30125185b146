//! The one pass over a log, which may be made while it is still being downloaded or unpacked.

use crate::formats::{Findings, LogParser};
use crate::scan::unpack::{self, Content, Form, HEAD_BYTES};
use crate::scan::{LearnedPrefixes, LineIndex, Splitter};
use crate::sources::Site;
use crate::text::lossy;

pub struct Pass {
    pub parser: LogParser,
    pub index: LineIndex,
    pub splitter: Splitter,
    pub bytes: u64,
}

impl Pass {
    pub fn new(site: &Site) -> Self {
        let parser = LogParser::new(site.error_pattern(), LearnedPrefixes::default());
        Self { parser, index: LineIndex::default(), splitter: Splitter::default(), bytes: 0 }
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        self.bytes += chunk.len() as u64;
        self.splitter.feed(chunk, &mut |offset, block| self.index.add_block(offset, self.parser.block(block)));
    }

    pub fn finish(&mut self) {
        self.splitter.finish(&mut |offset, block| self.index.add_block(offset, self.parser.block(block)));
    }
}

/// What has been made of the bytes that have come of a file.
pub enum Arriving {
    Head(Vec<u8>),
    Log(Box<Pass>),
    /// It is packed, or XML, which has a reader of its own.
    Other,
}

impl Arriving {
    /// Gives the head, once that shows it to be a log.
    pub fn take(&mut self, offset: u64, chunk: &[u8], site: &Site) -> Option<Vec<u8>> {
        if offset == 0 {
            *self = Self::Head(Vec::new());
        }
        let head = match self {
            Self::Head(head) => head,
            Self::Log(pass) => {
                pass.feed(chunk);
                return None;
            }
            Self::Other => return None,
        };
        head.extend_from_slice(chunk);
        let start = head.get(..HEAD_BYTES as usize)?.to_vec();
        let is_markup = lossy(&start).trim_start_matches('\u{feff}').trim_start().starts_with('<');
        if is_markup || !matches!(unpack::recognise(&start), Content::Bare(Form::Text)) {
            *self = Self::Other;
            return None;
        }
        let mut pass = Box::new(Pass::new(site));
        pass.feed(head);
        *self = Self::Log(pass);
        Some(start)
    }

    pub fn so_far(&self, source: &str) -> Option<Findings> {
        if let Self::Log(pass) = self { Some(pass.parser.so_far(source)) } else { None }
    }

    pub fn into_pass(self) -> Option<Pass> {
        if let Self::Log(pass) = self { Some(*pass) } else { None }
    }
}
