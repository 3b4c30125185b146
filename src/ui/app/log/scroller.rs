//! Scrolls over any number of rows, of any heights, while only those near the viewport exist.
//!
//! One row is the anchor, with a known place in the scrolling element; the others are laid out from it.
//! The wheel, keys and touch move over them pixel for pixel. Only a leap of the scrollbar goes through
//! the scale, and when scrolling pauses the scrollbar is moved to where the anchor belongs.

use super::scale::{ROW_HEIGHT, Scale};
use web_sys::HtmlElement;
use yew::NodeRef;

/// No wheel moves this far in one frame; a dragged scrollbar on a long log always does.
const LEAP: f64 = 2500.0;

#[derive(Default)]
pub struct Scroller {
    pub node: NodeRef,
    /// Holds the rows that exist.
    pub window: NodeRef,
    pub rows: u32,
    pub anchor: u32,
    anchor_top: f64,
    last_top: f64,
    viewport: f64,
    /// A scroll position to take once the anchor has been drawn in its new place.
    pending_top: Option<f64>,
}

impl Scroller {
    fn element(&self) -> Option<HtmlElement> {
        self.node.cast()
    }

    pub fn scale(&self) -> Scale {
        Scale::new(self.rows, self.viewport)
    }

    pub fn visible_rows(&self) -> u32 {
        (self.viewport.max(400.0) / ROW_HEIGHT) as u32 + 1
    }

    pub fn row_element(&self, row: u32) -> Option<web_sys::Element> {
        self.element()?.query_selector(&format!("[data-row='{row}']:not(.parked)")).ok()?
    }

    pub fn scroll_by(&self, rows: f64) {
        self.element().inspect(|element| element.scroll_by_with_x_and_y(0.0, rows * ROW_HEIGHT));
    }

    /// Follows a scroll event.
    pub fn scrolled(&mut self) {
        let Some(element) = self.element().filter(|_| self.pending_top.is_none()) else { return };
        let top = f64::from(element.scroll_top());
        // One wrapped line can be taller than a leap.
        let view = element.get_bounding_client_rect().top();
        let drawn = self.window.cast::<HtmlElement>().map(|window| window.get_bounding_client_rect());
        let is_among_drawn = drawn.is_some_and(|drawn| (drawn.top()..drawn.bottom()).contains(&view));
        if (top - std::mem::replace(&mut self.last_top, top)).abs() > LEAP && !is_among_drawn {
            self.anchor = self.scale().row_at(top).min(self.rows.saturating_sub(1));
            self.anchor_top = self.scale().top_of(self.anchor);
            return;
        }
        let height = |row: u32| self.row_element(row).map_or(ROW_HEIGHT, |row| row.get_bounding_client_rect().height());
        let (mut row, mut row_top) = (self.anchor, self.anchor_top);
        while row > 0 && row_top > top {
            row -= 1;
            row_top -= height(row);
        }
        while row + 1 < self.rows && row_top + height(row) <= top {
            row_top += height(row);
            row += 1;
        }
        (self.anchor, self.anchor_top) = (row, row_top);
    }

    /// Moves the scrollbar to where the anchor belongs, without moving what is on screen.
    pub fn settle(&mut self) -> bool {
        let shift = self.scale().top_of(self.anchor) - self.anchor_top;
        let is_adrift = shift.abs() >= ROW_HEIGHT && self.pending_top.is_none() || self.anchor == 0 && shift != 0.0;
        if is_adrift {
            self.anchor_top += shift;
            self.pending_top = Some(self.last_top + shift);
        }
        is_adrift
    }

    /// Puts a row `above` rows' height below the top, as far as the ends allow.
    pub fn show(&mut self, row: u32, above: u32) {
        self.anchor = row.min(self.rows.saturating_sub(1));
        self.anchor_top = self.scale().top_of(self.anchor);
        self.pending_top = Some((self.anchor_top - f64::from(above) * ROW_HEIGHT).max(0.0));
    }

    /// The top and bottom of the viewport, and of a row that is drawn.
    fn edges(&self, row: u32) -> Option<[(f64, f64); 2]> {
        let bounds = [self.element()?.get_bounding_client_rect(), self.row_element(row)?.get_bounding_client_rect()];
        Some(bounds.map(|bounds| (bounds.top(), bounds.bottom())))
    }

    pub fn shows_all_of(&self, row: u32) -> bool {
        self.edges(row).is_some_and(|[view, row]| row.0 >= view.0 && row.1 <= view.1 - ROW_HEIGHT)
    }

    pub fn shows_some_of(&self, row: u32) -> bool {
        self.edges(row).is_some_and(|[view, row]| row.1 > view.0 && row.0 < view.1)
    }

    /// To be called after each render, with the rows that exist. Places them so that the anchor is where it belongs.
    pub fn rendered(&mut self, first: u32, count: u32) {
        let Some((element, window)) = self.element().zip(self.window.cast::<HtmlElement>()) else { return };
        let nearest = self.anchor.clamp(first, first + count.saturating_sub(1));
        let within = self
            .row_element(nearest)
            .map_or(0.0, |row| row.get_bounding_client_rect().top() - window.get_bounding_client_rect().top());
        let gap = (f64::from(self.anchor) - f64::from(nearest)) * ROW_HEIGHT;
        // Rows from before a leap would stretch the element if they lay past its end.
        let top = if gap.abs() > LEAP { -1e7 } else { self.anchor_top - within - gap };
        let _ = window.style().set_property("top", &format!("{}px", top.round() as i64));
        if let Some(top) = self.pending_top.take() {
            element.set_scroll_top(top as i32);
            self.last_top = element.scroll_top().into();
        }
        self.viewport = element.client_height().into();
    }
}
