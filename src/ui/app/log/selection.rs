//! What the browser's selection covers of the rows.

use crate::ui::app::dom;
use wasm_bindgen::JsCast;
use web_sys::{Element, MouseEvent, Node, Range};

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

/// A drag that ends off the text leaves a selection's end anywhere in the page. This puts it on the nearest line.
pub fn end_on_line(lines: &Element, release: &MouseEvent) -> Option<()> {
    let (selection, bounds) = (dom::selection()?, lines.get_bounding_client_rect());
    let (x, y) = (f64::from(release.client_x()), f64::from(release.client_y()));
    let (right, bottom) =
        (bounds.left() + f64::from(lines.client_width()), bounds.top() + f64::from(lines.client_height()));
    let row_of = |node: Node| {
        node.dyn_ref().cloned().or(node.parent_element()).and_then(|own: Element| own.closest("[data-row]").ok()?)
    };
    let is_inside = (bounds.left()..right).contains(&x) && (bounds.top()..bottom).contains(&y);
    let start = row_of(selection.anchor_node()?)?;
    if is_inside && selection.focus_node().and_then(row_of).is_some() {
        return None;
    }
    let level = y.clamp(bounds.top() + 1.0, bottom - 1.0);
    let all = lines.query_selector_all("[data-row]:not(.parked) .text").ok()?;
    let mut texts = (0..all.length()).filter_map(|at| all.get(at)).map(JsCast::unchecked_into::<Element>);
    let nearest = texts.rfind(|text| text.get_bounding_client_rect().top() <= level)?;
    let is_upward = start.compare_document_position(&nearest) & Node::DOCUMENT_POSITION_PRECEDING != 0
        || start.contains(Some(&nearest)) && x < bounds.left();
    selection.extend_with_offset(&nearest, if is_upward { 0 } else { nearest.child_nodes().length() }).ok()
}

pub fn is_empty() -> bool {
    dom::selection().is_none_or(|selection| selection.is_collapsed())
}

pub fn clear() {
    let _ = dom::selection().map(|selection| selection.remove_all_ranges());
}
