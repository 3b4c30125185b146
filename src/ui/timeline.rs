//! Draws a timeline: a lane for the tests and for each component, along one axis.

use super::{Action, Actions, text};
use crate::labels::clock_label;
use crate::model::{Lane, Moment, MomentSort, Timeline};
use crate::protocol::Document;
use yew::prelude::*;

/// Bars that run at once are stacked, in up to this many rows.
const MOST_ROWS: usize = 7;
const TICKS: i64 = 4;

pub fn draw(timeline: &Timeline, actions: &Actions) -> Html {
    let length = (timeline.to - timeline.from).max(1);
    let percent = |time: i64| ((time - timeline.from) * 1000 / length).clamp(0, 1000);
    let lane = |Lane { name, moments }: &Lane| {
        let rows = rows(moments, length / 200);
        let mark = |(moment, row): (&Moment, &usize)| {
            let (left, right) = (percent(moment.from).min(995), percent(moment.to));
            mark(moment, format!("--left:{left};--width:{};--row:{row}", (right - left).max(0)), actions)
        };
        html! { <>
            <span class="lane-name" title={name.to_string()}>{name}</span>
            <div class="lane" style={format!("--rows:{}", rows.iter().max().map_or(1, |last| last + 1))}>
                {for moments.iter().zip(&rows).map(mark)}
            </div>
        </> }
    };
    let tick = |at: i64| text("time", clock_label(timeline.from + length * at / TICKS));
    html! {
        <div class="timeline" role="group" aria-label="Timeline">
            {for timeline.lanes.iter().map(lane)}
            <div class="axis">{for (0..=TICKS).map(tick)}</div>
        </div>
    }
}

/// A test or step takes the row that has been free the longest, or a new one if none is free.
fn rows(moments: &[Moment], least_length: i64) -> Vec<usize> {
    let mut ends: Vec<i64> = Vec::new();
    let row = |moment: &Moment| {
        if moment.sort > MomentSort::Failed {
            return 0;
        }
        let freest = (0..ends.len()).min_by_key(|&row| ends[row]);
        let row = freest.filter(|&row| ends[row] <= moment.from || ends.len() == MOST_ROWS).unwrap_or(ends.len());
        ends.resize(ends.len().max(row + 1), i64::MIN);
        ends[row] = ends[row].max(moment.to.max(moment.from + least_length));
        row
    };
    moments.iter().map(row).collect()
}

/// A failed test leads to its card, and anything else to its line.
fn mark(moment: &Moment, style: String, actions: &Actions) -> Html {
    let class = classes!("moment", moment.sort.label());
    let title = format!("{} {}: {}", clock_label(moment.from), moment.sort.label(), moment.label);
    // The keyboard stops only where something went down or failed. The other lines are among the cards' clues.
    let tabindex = (!matches!(moment.sort, MomentSort::Down | MomentSort::Failed)).then_some("-1");
    match (&moment.place, moment.failure, actions.0.clone()) {
        (Some((source, line)), _, Some(act)) => {
            let action = Action::Show(Document::File(source.to_string()), Some(*line));
            html! { <button type="button" {class} {style} {title} {tabindex} onclick={move |_| act.emit(action.clone())} /> }
        }
        (_, Some(id), act) => {
            let href = format!("#card{}{id}", if act.is_some() { '=' } else { '-' });
            html! { <a {class} {style} {title} {href} /> }
        }
        _ => html! { <span {class} {style} {title} /> },
    }
}
