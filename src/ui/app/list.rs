//! Which cards are listed, drawn and open. It outlives the failures tab, so that the tab comes back as it was left.

use super::route::Route;
use crate::model::FailureId;
use crate::model::card::Card;
use crate::protocol::{Listing, Section};
use crate::ui::Shared;
use std::collections::BTreeMap;

/// Cards are drawn and opened a few at a time, so that no task is long.
const DRAWN_AT_ONCE: usize = 25;
/// The first take longest, since the browser compiles their code and loads their fonts.
const DRAWN_FIRST: usize = 6;
/// A job's row of builds takes as long to draw as this many cards.
const JOB_ROWS: usize = 4;
const OPENED_AT_ONCE: usize = 3;

pub enum Change {
    Filter(String),
    ToggleFlat,
    ToggleAll,
    /// Of the group that this failure is in, or of the list itself.
    More(Option<FailureId>),
    /// Opens the card with this id, and has it listed.
    Focus(FailureId),
    DrawMore,
}

#[derive(Default)]
pub struct List {
    /// What the worker is asked to list.
    pub listing: Listing,
    pub sections: Vec<Section>,
    /// They are drawn after the cards.
    pub jobs: usize,
    pub is_expanded: bool,
    /// The user has asked for the filter, so even a short list has one.
    pub has_filtered: bool,
    cards: BTreeMap<FailureId, Shared<Card>>,
    open: Vec<FailureId>,
    /// The card that the address names.
    pub current: Option<FailureId>,
    /// The user's choices, each by a member of the group, the latest last.
    toggled_groups: Vec<(FailureId, bool)>,
    to_open: Vec<FailureId>,
    /// How many cards are drawn after the first few.
    further: usize,
    /// The next sections will have other cards, to be drawn from the start.
    is_stale: bool,
}

impl List {
    pub fn change(&mut self, change: Change) {
        let Listing { filter, flat, .. } = self.listing.clone();
        match change {
            Change::Filter(filter) => {
                self.has_filtered = true;
                self.start_over(filter, flat);
            }
            Change::ToggleFlat => self.start_over(filter, !flat),
            Change::ToggleAll => {
                self.is_expanded = !self.is_expanded;
                self.toggled_groups.clear();
                if self.is_expanded {
                    self.to_open = self.listed().collect();
                } else {
                    self.to_open.clear();
                    self.open.clear();
                }
            }
            Change::More(group) => self.listing.more.push(group),
            Change::Focus(id) => {
                self.set_open(id, true);
                self.listing.focus = Some(id);
            }
            Change::DrawMore => {
                self.further = (self.further + DRAWN_AT_ONCE).min(self.rows().saturating_sub(DRAWN_FIRST));
                self.open.extend(self.to_open.drain(..self.to_open.len().min(OPENED_AT_ONCE)));
            }
        }
    }

    fn start_over(&mut self, filter: String, flat: bool) {
        self.listing = Listing { filter, flat, ..Listing::default() };
        self.is_stale = true;
    }

    pub fn take(&mut self, sections: Vec<Section>, changed: Vec<Card>) {
        self.sections = sections;
        let new = changed.iter().map(|card| card.failure.id).filter(|id| !self.cards.contains_key(id));
        self.to_open.extend(new.filter(|_| self.is_expanded));
        self.cards.extend(changed.into_iter().map(|card| (card.failure.id, Shared::new(card))));
        if std::mem::take(&mut self.is_stale) {
            self.draw_from_start();
        }
    }

    pub fn card(&self, id: FailureId) -> Option<&Shared<Card>> {
        self.cards.get(&id)
    }

    pub fn listed(&self) -> impl Iterator<Item = FailureId> {
        self.sections.iter().flat_map(|section| &section.cards).copied()
    }

    pub fn is_open(&self, id: FailureId) -> bool {
        self.open.contains(&id)
    }

    pub fn set_open(&mut self, id: FailureId, is_open: bool) {
        self.open.retain(|other| *other != id);
        self.open.extend(is_open.then_some(id));
        self.current = is_open.then_some(id);
        self.set_group_open(id, true);
    }

    pub fn set_group_open(&mut self, member: FailureId, is_open: bool) {
        self.toggled_groups.retain(|(other, _)| *other != member);
        self.toggled_groups.push((member, is_open));
    }

    /// Unless the user has chosen, a group is folded only where there are others to see.
    pub fn is_group_open(&self, section: &Section) -> bool {
        let chosen = self.toggled_groups.iter().rfind(|(member, _)| section.cards.contains(member));
        let is_open_anyway = self.is_expanded || self.sections.len() == 1 || !self.listing.filter.is_empty();
        chosen.map_or(is_open_anyway, |(_, is_open)| *is_open)
    }

    pub fn route(&self) -> Route {
        Route::Failures(self.current, self.listing.filter.clone())
    }

    fn rows(&self) -> usize {
        self.listed().count() + self.jobs * JOB_ROWS
    }

    pub fn drawn(&self) -> usize {
        DRAWN_FIRST + self.further
    }

    pub fn drawn_jobs(&self) -> usize {
        self.drawn().saturating_sub(self.listed().count()) / JOB_ROWS
    }

    pub fn draw_from_start(&mut self) {
        self.further = 0;
    }

    pub fn is_drawing(&self) -> bool {
        self.drawn() < self.rows()
    }

    pub fn is_opening(&self) -> bool {
        !self.to_open.is_empty()
    }
}
