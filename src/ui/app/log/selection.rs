//! What the browser's selection covers of the rows.

use crate::ui::app::dom;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node, Range};

/// A row's index, and how many bytes of its text come before.
pub type End = (u32, u32);

/// Its first and last ends. They are the same for a caret, from which a selection may yet be drawn out.
pub fn ends() -> Option<[End; 2]> {
    let selection = dom::selection()?;
    // Firefox breaks a selection around each line's number.
    let [first, last] = [0, selection.range_count() - 1].map(|at| selection.get_range_at(at).ok());
    let (first, last) = (first?, last?);
    let whole = first.clone_range();
    whole.set_end(&last.end_container().ok()?, last.end_offset().ok()?).ok()?;
    let all = gloo::utils::document().query_selector_all(".log [data-row]").ok()?;
    let mut rows = (0..all.length()).filter_map(|at| all.get(at)).filter(|row| whole.intersects_node(row) == Ok(true));
    let top = rows.next()?;
    let bottom = rows.next_back().unwrap_or(top.clone());
    Some([
        end_in(&top, &whole.start_container().ok()?, whole.start_offset().ok()?)?,
        end_in(&bottom, &whole.end_container().ok()?, whole.end_offset().ok()?)?,
    ])
}

fn end_in(row: &Node, container: &Node, offset: u32) -> Option<End> {
    let before = Range::new().ok()?;
    before.select_node_contents(row).ok()?;
    let column = match before.compare_point(container, offset).ok()? {
        ..0 => 0,
        0 => before.set_end(container, offset).map(|()| String::from(before.to_string()).len() as u32).ok()?,
        _ => u32::MAX,
    };
    Some((row.unchecked_ref::<Element>().get_attribute("data-row")?.parse().ok()?, column))
}

pub fn is_empty() -> bool {
    dom::selection().is_none_or(|selection| selection.is_collapsed())
}

pub fn clear() {
    let _ = dom::selection().map(|selection| selection.remove_all_ranges());
}
