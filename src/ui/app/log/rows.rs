//! Draws lines.

use crate::labels::{counted, file_name};
use crate::protocol::{Document, Row, Span};
use crate::ui::app::route::Route;
use crate::ui::{Shared, link};
use yew::prelude::*;

const SOURCE_COLOURS: u32 = 5;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub row: Shared<Row>,
    pub index: u32,
    pub is_marked: bool,
}

fn span(span: &Span) -> Html {
    let text = span.url.as_ref().map_or_else(|| span.text.as_str().into(), |url| link(span.text.clone(), Some(url)));
    let class = classes!(span.colour.map(|colour| format!("c{colour}")), span.bold.then_some("bold"));
    match span.hit {
        true => html! { <mark>{text}</mark> },
        false if class.is_empty() => text,
        false => html! { <span {class}>{text}</span> },
    }
}

/// Numbers and labels are drawn by the style sheet, so that they are not copied with the text. Clicks on
/// them are told apart by their `data-` attributes, at the container.
#[component]
pub fn Line(Props { row, index, is_marked }: &Props) -> Html {
    let gutter = match &row.origin {
        Some((source, line)) => {
            let href = Route::viewing(Document::File(source.clone()), Some((*line, *line))).href();
            let class = format!(
                "gutter origin s{}",
                source.bytes().fold(0, |sum, byte| (sum * 31 + u32::from(byte)) % 1009) % SOURCE_COLOURS
            );
            html! { <a {class} {href} tabindex="-1" title={source.clone()} data-label={format!("{}:{line}", file_name(source))} /> }
        }
        None => html! { <span class="gutter" data-line={row.line.to_string()} data-label={row.line.to_string()} /> },
    };
    html! {
        <div data-row={index.to_string()}>
            if row.folded_above > 0 {
                <div class="folded" data-unfold={row.line.to_string()} data-label={format!("⋯ {}", counted(row.folded_above as usize, "line"))} />
            }
            <div class={classes!("line", row.failure.then_some("failure"), row.error.then_some("error"), is_marked.then_some("marked"))}>
                {gutter}
                <span class="text">{for row.spans.iter().map(span)}if row.spans.is_empty() { <br /> }</span>
            </div>
        </div>
    }
}

pub fn preview(rows: &[Row]) -> Html {
    html! { <div class="lines preview">{for rows.iter().map(|row| html! { <Line row={Shared::new(row.clone())} index={row.line - 1} is_marked=false /> })}</div> }
}
