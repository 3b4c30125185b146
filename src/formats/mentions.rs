//! Issues that a discussion names for a failure.
//!
//! ```text
//! Similar to:
//! #9397
//! it is a duplicate of openshift/origin#17682
//! ```

use super::{Collector, Format, Line, Mention};
use crate::model::{IssueRef, Kind, Masked};
use crate::text::lossy;

/// These phrases may stand anywhere in a line, which is too slow to look for in a log. No thread is longer.
const THREAD_LINES: u32 = 5000;

#[derive(Default)]
pub struct Mentions {
    /// The reason given by a heading whose list may go on.
    listing: Option<&'static str>,
}

impl Format for Mentions {
    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        if line.number <= THREAD_LINES && !line.trimmed.is_empty() {
            self.read(line, found);
        }
    }
}

impl Mentions {
    fn read(&mut self, line: &Line, found: &mut Collector) {
        let text = String::from_utf8_lossy(line.trimmed);
        let may_name = text.contains('#') || text.contains("/issues/") || text.len() < 40;
        let phrase = regex!(
            r"(?i-u)\b(?:(dup(?:licate|e)? of)|similar to|same as|related to):?(?: +(?:issue )?(?:\S*#\d|https://github)|$)"
        );
        if may_name && let Some(phrase) = phrase.captures(&text) {
            let why = if phrase.get(1).is_some() {
                "named as a duplicate in the text"
            } else {
                "named as similar in the text"
            };
            let start = phrase.get_match().start();
            found.mentions.extend(read(&lossy(&text.as_bytes()[start..]), why, line.number));
            self.listing = Some(why);
        } else if let Some(why) = self.listing {
            let is_item = regex!(r"^([-*] +)?(\S*#\d|https://github)").is_match(&text);
            self.listing = is_item.then_some(why);
            found.mentions.extend(if is_item { read(&text, why, line.number) } else { Vec::new() });
        }
    }
}

pub fn read(text: &str, why: &'static str, line: u32) -> Vec<Mention> {
    references(text).map(|(_, issue)| Mention { issue, why, line }).collect()
}

/// Every `#12`, `org/repo#12` and issue or pull request URL, with where it starts.
pub fn references(text: &str) -> impl Iterator<Item = (usize, IssueRef)> {
    let pattern = regex!(concat!(
        r"https?://github\.com/([\w-]+/[\w.-]+)/(?:issues|pull)/(\d{1,9})\b(?:#[\w-]+)?|",
        r"(?:\b([\w-]+/[\w.-]+))?#(\d{1,9})\b"
    ));
    pattern.captures_iter(text).filter_map(|parts| {
        let repo = parts.get(1).or(parts.get(3)).map(|repo| Masked::new(repo.as_str()));
        let number = parts.get(2).or(parts.get(4))?.as_str().parse().ok().filter(|&number| number > 0)?;
        Some((parts.get_match().start(), IssueRef { repo, number }))
    })
}

/// Gives each mention to the failed test above it, or else to the first. The failures are in line order.
pub fn attach(found: &mut Collector) {
    let mut tests: Vec<_> = found.failures.list.iter_mut().filter(|finding| finding.kind == Kind::Test).collect();
    for mention in std::mem::take(&mut found.mentions) {
        let above = tests.partition_point(|test| test.line <= mention.line).saturating_sub(1);
        tests.get_mut(above).map_or(&mut found.suite_mentions, |test| &mut test.mentions).push(mention);
    }
}
