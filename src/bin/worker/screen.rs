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
        let mut cards = Vec::new();
        for failure in listed.failures {
            if self.sent.get(&failure.id) != Some(failure) {
                self.sent.insert(failure.id, failure.clone());
                cards.push(present::card(failure, &material));
            }
        }
        Reply::Snapshot(Box::new(Snapshot {
            overview: present::overview(report, LISTED_ITEMS),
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
