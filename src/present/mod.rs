//! From a report to what people take away: cards, links, commands, Markdown and issue drafts.

pub mod draft;
mod links;
pub mod listing;
pub mod markdown;
mod rerun;

use crate::explain::{blocks, stack};
use crate::report::card::{Block, Card};
use crate::report::{Failure, Report};
use crate::sources::Site;

pub fn card(failure: &Failure, report: &Report, site: &Site) -> Card {
    let mut blocks = blocks::of(&failure.message);
    for block in &mut blocks {
        if let Block::Stack(frames) = block {
            for frame in frames.iter_mut().filter(|frame| frame.own) {
                frame.url =
                    stack::location(&frame.place).and_then(|place| links::source(&place, failure, report, site));
            }
        }
    }
    let mut failure = failure.clone();
    // The page needs a few places to go to, and each message only where it differs.
    failure.occurrences.truncate(50);
    for occurrence in &mut failure.occurrences {
        occurrence.message = if occurrence.message == failure.message {
            String::new()
        } else {
            crate::text::shorten(&occurrence.message, 4000)
        };
    }
    Card {
        conditions: blocks::conditions(&blocks),
        blocks,
        source_url: failure.location.as_ref().and_then(|place| links::source(place, &failure, report, site)),
        rerun: rerun::command(&failure, site),
        links: links::searches(&failure, report, site),
        failure,
    }
}
