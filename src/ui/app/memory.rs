//! Where the user was in the files and the logs. It outlives their tabs.

use super::route::Route;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Memory {
    pub wraps: Cell<bool>,
    pub toggled_folders: RefCell<BTreeSet<String>>,
    /// For each document that was left, its view then and its top line.
    places: RefCell<Vec<(Route, u32)>>,
}

impl Memory {
    pub fn leave(&self, route: Route, top_line: u32) {
        self.forget(&route);
        self.places.borrow_mut().push((route, top_line));
    }

    /// Only the very same view returns to its old place.
    pub fn place_of(&self, route: &Route) -> Option<u32> {
        self.places.borrow().iter().find(|(left, _)| left == route).map(|(_, line)| *line)
    }

    pub fn forget(&self, route: &Route) {
        let is_same_document = |left: &Route| matches!((left, route), (Route::Viewer(a, _), Route::Viewer(b, _)) if a.document == b.document);
        self.places.borrow_mut().retain(|(left, _)| !is_same_document(left));
    }
}
