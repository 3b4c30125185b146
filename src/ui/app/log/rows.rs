//! Draws lines.

use crate::labels::{counted, file_name, size_label};
use crate::protocol::{Document, Row, Span, WholeLine};
use crate::ui::app::route::Route;
use crate::ui::app::{Command, dom};
use crate::ui::card::message;
use crate::ui::{Shared, fold, link};
use yew::prelude::*;

const SOURCE_COLOURS: u32 = 5;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub row: Shared<Row>,
    pub index: u32,
    #[prop_or_default]
    pub is_marked: bool,
    #[prop_or_default]
    pub is_parked: bool,
}

pub fn spans(spans: &[Span]) -> Html {
    spans.iter().map(span).collect()
}

fn span(span: &Span) -> Html {
    if span.left_out > 0 {
        let label = format!("… {} more", size_label(span.left_out.into()));
        return html! { <button type="button" class="cut" data-expand="" aria-label={label.clone()} data-label={label} /> };
    }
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
pub fn Line(Props { row, index, is_marked, is_parked }: &Props) -> Html {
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
    let folded = counted(row.folded_above as usize, "line");
    html! {
        <div data-row={index.to_string()} class={classes!(is_parked.then_some("parked"))}>
            if row.folded_above > 0 {
                <button type="button" class="folded" data-unfold="" aria-label={format!("Unfold {folded}")} data-label={format!("⋯ {folded}")} />
            }
            <div class={classes!("line", row.failure.then_some("failure"), row.error.then_some("error"), is_marked.then_some("marked"))}>
                {gutter}
                if row.expands { <button type="button" class="expand" data-expand="" title="Expand this line" /> }
                <span class="text">{spans(&row.spans)}if row.spans.is_empty() { <br /> }</span>
            </div>
        </div>
    }
}

pub fn preview(rows: &[Row]) -> Html {
    html! { <div class="lines preview">{for rows.iter().map(|row| html! { <Line row={Shared::new(row.clone())} index={row.line - 1} /> })}</div> }
}

pub fn whole_line(line: &WholeLine, command: &Callback<Command>) -> Html {
    let text: String = line.pieces.iter().flatten().map(|span| span.text.as_str()).collect();
    let pieces = html! { <div class="message whole" tabindex="0">{for line.pieces.iter().map(|piece| html! { <pre>{spans(piece)}</pre> })}</div> };
    html! {
        <div class="expanded">
            if line.blocks.is_empty() { {pieces} } else { {message::all(&line.blocks)}{fold("raw", "Raw text".into(), false, pieces)} }
            <div>{dom::button("Copy the line", command.reform(move |_| Command::Copy(text.clone(), "the line")))}</div>
        </div>
    }
}
