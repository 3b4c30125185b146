//! What the page shows, so that only what is new is sent.

use prowlight::analysis::Analysis;
use prowlight::present::{self, listing};
use prowlight::protocol::{Event, Listing, Snapshot};
use prowlight::report::Failure;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

const LISTED_ITEMS: usize = 300;

#[derive(Default)]
pub struct Screen {
    pub listing: RefCell<Listing>,
    sent: RefCell<BTreeMap<usize, (Failure, Option<String>)>>,
    pub last_progress: Cell<i64>,
}

impl Screen {
    pub fn snapshot(&self, analysis: &Analysis) -> Event {
        let state = analysis.state();
        let (report, mut sent) = (&state.report, self.sent.borrow_mut());
        let listed = listing::list(report, &self.listing.borrow());
        let mut cards = Vec::new();
        for &at in listed.sections.iter().flat_map(|section| &section.cards) {
            if sent.get(&at).is_none_or(|(failure, repo)| *failure != report.failures[at] || *repo != report.repo) {
                sent.insert(at, (report.failures[at].clone(), report.repo.clone()));
                cards.push((at, present::card(&report.failures[at], report, &analysis.site)));
            }
        }
        Event::Snapshot(Box::new(Snapshot {
            overview: report.overview(LISTED_ITEMS),
            lookups: state.lookups.clone(),
            sections: listed.sections,
            cards,
            failures: report.failures.len(),
            changes: report.changes.len(),
            matching: listed.matching,
            unlisted: listed.unlisted,
            main_log: state.main_log.clone(),
            recent_link: state.recent_link.clone(),
            anchor: state.anchor.clone(),
            complete: state.is_complete,
        }))
    }
}
