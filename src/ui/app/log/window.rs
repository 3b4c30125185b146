//! The rows that the page has: those near the viewport, and those in which a selection ends.

use crate::protocol::Row;
use crate::ui::Shared;
use std::ops::Range;

#[derive(Default)]
pub struct Window {
    first: u32,
    near: Vec<Shared<Row>>,
    /// A browser forgets a selection whose ends are removed, so these stay drawn, unseen. By their indices.
    parked: Vec<(u32, Shared<Row>)>,
    pub is_stale: bool,
}

impl Window {
    pub fn range(&self) -> Range<u32> {
        self.first..self.first + self.near.len() as u32
    }

    /// In order, each with its index.
    pub fn drawn(&self) -> impl Iterator<Item = (u32, &Shared<Row>)> {
        let (above, below) = self.parked.split_at(self.parked.partition_point(|(index, _)| *index < self.first));
        let [above, below] = [above, below].map(|rows| rows.iter().map(|(index, row)| (*index, row)));
        above.chain((self.first..).zip(&self.near)).chain(below)
    }

    pub fn get(&self, index: u32) -> Option<&Shared<Row>> {
        self.drawn().find(|(own, _)| *own == index).map(|(_, row)| row)
    }

    pub fn index_of(&self, line: u32) -> Option<u32> {
        self.drawn().find(|(_, row)| row.line == line).map(|(index, _)| index)
    }

    /// A row that is unchanged keeps its elements, and so any selection in them.
    pub fn take(&mut self, first: u32, rows: Vec<Row>, selected: &[u32]) {
        let range = first..first + rows.len() as u32;
        let is_parked = |index: &u32| !self.is_stale && selected.contains(index) && !range.contains(index);
        let parked =
            self.drawn().filter(|(index, _)| is_parked(index)).map(|(index, row)| (index, row.clone())).collect();
        let shared = |(index, row): (u32, Row)| {
            self.get(index).filter(|known| ***known == row).cloned().unwrap_or_else(|| Shared::new(row))
        };
        *self = Self { first, near: (first..).zip(rows).map(shared).collect(), parked, is_stale: false };
    }
}
