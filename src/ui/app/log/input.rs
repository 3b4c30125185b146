//! The viewer's mouse, keys and clipboard.

use super::{LogView, Msg, Props, selection};
use crate::limits::SHOWN_LINE_BYTES;
use crate::protocol::{Point, Request, Seek, View};
use crate::ui::app::dom;
use yew::prelude::*;

impl LogView {
    pub(super) fn mark(&mut self, lines: Option<(u32, u32)>, props: &Props) {
        self.marked = lines;
        props.amend(props.view.clone(), lines);
    }

    pub(super) fn go_to(&mut self, text: &str, props: &Props) {
        let numbers: Vec<u32> =
            text.replace(',', "").split('-').filter_map(|number| number.trim().parse().ok()).collect();
        let lines = numbers.iter().min().copied().zip(numbers.iter().max().copied());
        if let Some((first, _)) = lines {
            self.seek(Seek::Line(first), props);
        }
        self.mark(lines, props);
        dom::focus(".lines");
    }

    pub(super) fn clicked(&mut self, click: &MouseEvent, props: &Props) {
        let target: web_sys::Element = click.target_unchecked_into();
        if let Ok(Some(minimap)) = target.closest(".minimap") {
            let bounds = minimap.get_bounding_client_rect();
            let share = (f64::from(click.client_y()) - bounds.top()) / bounds.height();
            return self
                .scroller
                .show((share * f64::from(self.scroller.rows)) as u32, self.scroller.visible_rows() / 2);
        }
        let index =
            target.closest("[data-row]").ok().flatten().and_then(|row| row.get_attribute("data-row")?.parse().ok());
        let Some(line) = index.and_then(|index| self.window.get(index)).map(|row| row.line) else { return };
        if target.has_attribute("data-line") {
            let from = props.lines.filter(|_| click.shift_key()).map_or(line, |(first, _)| first);
            selection::clear();
            self.ordinal = None;
            self.mark(Some((from.min(line), from.max(line))), props);
        } else if target.has_attribute("data-unfold") {
            self.ask(props, &Request::Unfold(line));
            dom::focus(".lines");
        } else if target.has_attribute("data-expand") {
            self.ask(props, &Request::Expand(line));
        }
    }

    /// The browser can copy only what is drawn, so any more comes from the worker.
    pub(super) fn copy(&self, event: &Event, props: &Props) {
        if dom::is_within(event, "input, textarea, dialog") {
            return;
        }
        if selection::is_empty() {
            return self.copy_marked(props);
        }
        let Some([first, last]) = selection::ends() else { return };
        let is_drawn_whole = |index: u32| {
            let is_whole = self.window.get(index).is_some_and(|row| row.spans.iter().all(|span| span.left_out == 0));
            is_whole && self.window.range().contains(&index)
        };
        let is_around_far_match = first.0 == last.0 && first.1 as usize >= SHOWN_LINE_BYTES;
        let point = |(index, column)| Some(Point { line: self.window.get(index)?.line, column });
        if !is_around_far_match
            && !(first.0..=last.0).all(is_drawn_whole)
            && let Some((from, to)) = point(first).zip(point(last))
        {
            event.prevent_default();
            self.ask(props, &Request::Excerpt(from, to));
        }
    }

    pub(super) fn copy_marked(&self, props: &Props) {
        if let Some((first, last)) = props.lines {
            self.ask(
                props,
                &Request::Excerpt(Point { line: first, column: 0 }, Point { line: last, column: u32::MAX }),
            );
        }
    }

    pub(super) fn key(&mut self, key: &str, context: &Context<Self>) {
        let (view, link) = (&context.props().view, context.link());
        match key {
            "/" => dom::select("#search"),
            ":" => dom::select("#line"),
            "n" | "N" => link.send_message(Msg::Step(key == "n")),
            "f" => link.send_message(Msg::NextFailure),
            "e" => link.send_message(Msg::Change(View { errors_only: !view.errors_only, ..view.clone() })),
            "w" => link.send_message(Msg::ToggleWrap),
            "j" | "k" => self.scroller.scroll_by(if key == "j" { 1.0 } else { -1.0 }),
            "g" | "Home" => self.scroller.show(0, 0),
            _ => {
                self.to_reveal = self.scroller.rows.checked_sub(1);
                self.scroller.show(u32::MAX, self.scroller.visible_rows());
            }
        }
    }
}
