//! From a report to what people take away: cards, facts, links, Markdown, JSON and issue drafts.

mod digest;
pub mod draft;
mod facts;
mod grids;
mod history;
pub mod json;
mod links;
pub mod listing;
pub mod markdown;
mod overview;
pub mod phrases;
mod problem;
pub mod source_link;

pub use overview::overview;
pub use problem::problem;

use crate::explain::blocks;
use crate::formats::Runner;
use crate::lookups::issues::searches;
use crate::model::card::{Block, Card};
use crate::model::{Detail, Failure, Masked, Report};
use crate::pipeline::{Evidence, detail};
use crate::sources::Site;
use crate::text::shorten;
use crate::vocabulary::SourceLine;
use std::rc::Rc;

/// A card needs only a few places to go to.
const MOST_OCCURRENCES: usize = 50;

pub struct Material<'a> {
    pub report: Rc<Report>,
    pub evidence: Rc<Evidence>,
    pub site: &'a Site,
}

pub fn card(failure: &Failure, material: &Material) -> Card {
    let timeline = material.report.timeline.as_ref().and_then(|timeline| timeline.of_failure(failure));
    let all = if failure.searched {
        Vec::new()
    } else {
        searches::of(failure, &material.report, &material.evidence, material.site)
    };
    Card {
        timeline,
        searches: all.iter().map(ToString::to_string).collect(),
        ..card_with(detail::of(failure, material.evidence.of(failure)), failure, material)
    }
}

/// Without the steps, output and objects, which are the costly part, and which only the page draws.
pub fn brief_card(failure: &Failure, material: &Material) -> Card {
    let occurrences = detail::occurrences(failure, material.evidence.of(failure));
    card_with(Detail { occurrences, ..Detail::default() }, failure, material)
}

/// Only what its row shows.
pub fn closed_card(failure: &Failure, material: &Material) -> Card {
    let needs_suite = !Runner::named(&failure.runner).has_long_names && failure.suite.as_ref() != Some(&failure.name);
    Card {
        failure: failure.clone(),
        shown_suite: if needs_suite { failure.suite.clone() } else { None },
        badges: problem::badges(&[failure]),
        note: problem::note(failure, &material.report),
        elsewhere: failure.sighting.as_ref().and_then(|sighting| sighting.link.clone()),
        snippet: failure.snippet.clone(),
        ..Card::default()
    }
}

fn card_with(mut detail: Detail, failure: &Failure, material: &Material) -> Card {
    let case = material.evidence.of(failure);
    detail.occurrences.truncate(MOST_OCCURRENCES);
    // Each message is kept only where it differs from the card's.
    for seen in &mut detail.occurrences {
        let differs = seen.message != failure.message;
        seen.message = if differs { seen.message.edited(|text| shorten(text, 4000)) } else { Masked::default() };
    }
    let mut card = Card {
        detail,
        blocks: linked_blocks(failure, material),
        rerun: detail::rerun(failure, case, material.site),
        ..closed_card(failure, material)
    };
    card.facts = facts::of(&card, material);
    card
}

fn linked_blocks(failure: &Failure, material: &Material) -> Vec<Block> {
    let mut blocks = blocks::of(&failure.message);
    for block in &mut blocks {
        let Block::Stack(frames) = block else { continue };
        for frame in frames.iter_mut().filter(|frame| frame.own) {
            let place = SourceLine::parse(&frame.place);
            frame.url = place.and_then(|place| source_link::of(&place.file, place.line, failure, material));
        }
    }
    blocks
}
