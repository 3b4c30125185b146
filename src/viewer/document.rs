//! A text that the viewer can show: a file, or lines merged from several.

use super::blocks::Blocks;
use crate::model::{Cause, Error};
use crate::protocol::Content;
use crate::scan::{Blob, LineIndex, Matcher, Splitter, count_lines};
use crate::vocabulary::{klog, trouble};
use roaring::RoaringBitmap;
use std::cell::{OnceCell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

/// A search reports its first match at once, and then after each stretch of this length.
const REPORT_BYTES: u64 = 64 << 20;
const REMEMBERED_QUERIES: usize = 8;

#[derive(Clone, PartialEq)]
pub enum Query {
    /// The text, and whether it is a regular expression.
    Pattern(String, bool),
    Errors,
}

pub struct Document {
    pub title: String,
    pub content: Content,
    pub is_main_log: bool,
    /// For merged lines, where each came from.
    pub origins: Vec<(String, u32)>,
    pub failures: RoaringBitmap,
    /// The line to open it at, and the routine lines that are hidden until they are asked for.
    pub start: Option<u32>,
    pub folded: RoaringBitmap,
    /// For a followed object, the names that were given and those that were learned.
    pub names: Vec<String>,
    pub learned: Vec<String>,
    /// What is missing from it.
    pub omissions: Vec<Error>,
    /// The site's own pattern for errors.
    pub error_pattern: Option<regex::bytes::Regex>,
    pub blob: Blob,
    index: Rc<LineIndex>,
    blocks: Blocks,
    results: RefCell<Vec<(Query, Rc<RoaringBitmap>)>>,
}

fn unreadable(error: std::io::Error) -> Error {
    Error::new(Cause::Storage, format!("The file can no longer be read ({error}). If it has changed, open it again."))
}

impl Document {
    /// `index` is filled in, unless an earlier reading has done that.
    pub async fn open(title: String, blob: Blob, index: &OnceCell<Rc<LineIndex>>) -> Result<Self, Error> {
        let mut counted = LineIndex::default();
        if index.get().is_none() {
            let count = |offset, block: &[u8]| {
                counted.add_block(offset, count_lines(block));
                ControlFlow::Continue(())
            };
            Splitter::default().run(&blob, count).await.map_err(unreadable)?;
        }
        Ok(Self {
            index: index.get_or_init(|| Rc::new(counted)).clone(),
            ..Self::without_lines(title, blob, Content::Text)
        })
    }

    pub fn without_lines(title: String, blob: Blob, content: Content) -> Self {
        Self {
            title,
            content,
            is_main_log: false,
            origins: Vec::new(),
            failures: RoaringBitmap::new(),
            start: None,
            folded: RoaringBitmap::new(),
            names: Vec::new(),
            learned: Vec::new(),
            omissions: Vec::new(),
            error_pattern: None,
            blob,
            index: Rc::default(),
            blocks: Blocks::default(),
            results: RefCell::default(),
        }
    }

    pub fn lines(&self) -> u32 {
        self.index.lines()
    }

    pub(super) fn read(&self, lines: &[u32]) -> Result<Vec<Vec<u8>>, Error> {
        self.index.read(&self.blob, lines).map_err(unreadable)
    }

    /// Makes later searches faster. They read whatever this could not.
    pub async fn prepare_search(&self, is_wanted: impl Fn() -> bool) {
        if self.content == Content::Text {
            let _ = self.blocks.build(&self.blob, is_wanted).await;
        }
    }

    pub(super) fn error_matchers(&self) -> Result<Vec<Matcher>, Error> {
        let words = Matcher::new(&trouble::ALARMS.join("|"), true)?;
        let own = self.error_pattern.clone().map(Matcher::from);
        Ok([words, Matcher::new(&format!("^{}", klog::pattern("EF")), true)?].into_iter().chain(own).collect())
    }

    /// The lines that match. `partial` sees them grow, and may stop the search.
    pub(super) async fn find(
        &self,
        query: &Query,
        partial: &dyn Fn(&RoaringBitmap) -> ControlFlow<()>,
    ) -> Result<Rc<RoaringBitmap>, Error> {
        if self.content != Content::Text {
            return Ok(Rc::default());
        }
        if let Some((_, lines)) = self.results.borrow().iter().find(|(known, _)| known == query) {
            return Ok(lines.clone());
        }
        let mut matchers = match query {
            Query::Pattern(pattern, is_regex) => vec![Matcher::new(pattern, *is_regex)?],
            Query::Errors => self.error_matchers()?,
        };
        let candidates = self.blocks.candidates(&self.blob, &matchers);
        let is_quick = candidates.is_quick(&self.blob);
        let (mut lines, mut unreported, mut flow) = (RoaringBitmap::new(), 0, ControlFlow::Continue(()));
        let mut search = |before: u32, block: &[u8]| {
            let had_none = lines.is_empty();
            for matcher in &mut matchers {
                matcher.lines(block, |line, text| {
                    if *query != Query::Errors || !trouble::is_false_alarm(text) {
                        lines.insert(before + line + 1);
                    }
                });
            }
            unreported += block.len() as u64;
            if unreported >= REPORT_BYTES || had_none && !lines.is_empty() && !is_quick {
                (unreported, flow) = (0, partial(&lines));
            }
            flow
        };
        self.blocks.search(&self.blob, candidates, &mut search).await.map_err(unreadable)?;
        let lines = Rc::new(lines);
        if flow.is_continue() {
            let mut results = self.results.borrow_mut();
            results.truncate(REMEMBERED_QUERIES);
            results.insert(0, (query.clone(), lines.clone()));
        }
        Ok(lines)
    }
}
