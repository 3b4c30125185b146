//! What the page shows, so that only what is new is sent.

use prowlight::model::{Failure, FailureId, Gap, Masked, Timeline};
use prowlight::present::{self, listing};
use prowlight::protocol::{Choices, Listing, Reply, Snapshot};
use prowlight::state::{Session, Stage};
use std::collections::BTreeMap;

const LISTED_ITEMS: usize = 300;

#[derive(Default)]
pub struct Screen {
    pub listing: Listing,
    pub last_progress: i64,
    /// Some of the input has come.
    pub has_bytes: bool,
    has_sent_whole: bool,
    /// The summaries of the cards that the page has, and what else they were made from.
    sent: BTreeMap<FailureId, Failure>,
    sent_for: (Stage, Option<Masked>, Vec<Gap>, Option<Timeline>),
}

impl Screen {
    pub fn snapshot(&mut self, session: &Session) -> Reply {
        let (state, material) = (session.state(), session.material());
        let report = &material.report;
        let basis = (state.stage, report.repo.clone(), report.gaps.clone(), report.timeline.clone());
        if basis != self.sent_for {
            self.sent.clear();
            self.sent_for = basis;
        }
        let listed = listing::list(report, &self.listing);
        // The first rows do not wait for what is inside them, which follows with the first look-up.
        let are_closed = state.stage == Stage::Read
            && !state.lookups.have_begun
            && report.failures.len() > 1
            && !self.has_sent_whole;
        self.has_sent_whole |= !are_closed;
        let mut cards = Vec::new();
        for failure in listed.failures {
            if are_closed {
                cards.push(present::closed_card(failure, &material));
            } else if self.sent.get(&failure.id) != Some(failure) {
                self.sent.insert(failure.id, failure.clone());
                cards.push(present::card(failure, &material));
            }
        }
        let mut overview = present::overview(report, LISTED_ITEMS);
        // While builds arrive, each job's row would have to be drawn anew every time.
        overview.jobs.iter_mut().filter(|_| state.stage != Stage::Read).for_each(|(grids, _)| grids.clear());
        Reply::Snapshot(Box::new(Snapshot {
            overview,
            lookups: state.lookups.clone(),
            choices: Choices {
                repo: state.options.repo.clone(),
                agreed_queries: state.options.agreed_queries.clone(),
                doublings: state.options.doublings,
            },
            sections: listed.sections,
            cards,
            matching: listed.matching,
            unlisted: listed.unlisted,
            has_log: state.input.main_log.is_some(),
            recent_link: state.input.recent_link.clone(),
            anchor: state.input.anchor.clone(),
            is_interim: state.stage != Stage::Read,
        }))
    }
}
