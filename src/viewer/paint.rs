//! One line as spans: its colours, its URLs and the matches in it.

use crate::limits::SHOWN_LINE_BYTES;
use crate::order::Order;
use crate::protocol::Span;
use crate::report::size_label;
use crate::scan::{Matcher, colour};
use crate::text::lossy;

/// More would stall the page, and help nobody.
const MOST_SPANS: usize = 200;

pub fn spans(line: &[u8], matcher: Option<&mut Matcher>) -> Vec<Span> {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let (mut rest, cut) = line.split_at(line.len().min(SHOWN_LINE_BYTES));
    // Where each style starts in the text without its codes.
    let (mut text, mut styles) = (String::new(), vec![(0, Span::default())]);
    while !rest.is_empty() {
        let (plain, code, after) = colour::next_code(rest);
        text += &lossy(plain);
        if let Some(parameters) = code.strip_prefix(b"\x1b[").and_then(|code| code.strip_suffix(b"m")) {
            let current = styles.last().map(|(_, style)| style.clone()).unwrap_or_default();
            styles.push((text.len(), restyle(current, &lossy(parameters))));
        }
        rest = after;
    }
    let hits = matcher.map(|matcher| matcher.ranges(text.as_bytes())).unwrap_or_default();
    let urls: Vec<_> = regex!(r#"https?://[^\s"'<>\\`]*[\w/=#-]"#).find_iter(&text).collect();
    let ranges = hits.iter().cloned().chain(urls.iter().map(|url| url.range()));
    let mut edges: Vec<usize> =
        ranges.flat_map(|range| [range.start, range.end]).chain(styles.iter().map(|(at, _)| *at)).collect();
    edges.retain(|&edge| edge < text.len() && text.is_char_boundary(edge));
    edges.order_by(|edge| *edge);
    edges.dedup();
    edges.truncate(MOST_SPANS);
    edges.push(text.len());

    let span = |edge: &[usize]| Span {
        text: text[edge[0]..edge[1]].to_owned(),
        hit: hits.iter().any(|hit| hit.contains(&edge[0])),
        url: urls.iter().find(|url| url.range().contains(&edge[0])).map(|url| url.as_str().to_owned()),
        ..styles[styles.partition_point(|(at, _)| *at <= edge[0]) - 1].1.clone()
    };
    let mut spans: Vec<Span> = edges.windows(2).map(span).collect();
    if !cut.is_empty() {
        let text = format!(" [… {} more in this line, searched but not shown]", size_label(cut.len() as u64));
        spans.push(Span { text, bold: true, ..Span::default() });
    }
    spans
}

/// Applies the parameters of one colour code. Backgrounds are left out, since they would fight the theme.
fn restyle(mut style: Span, parameters: &str) -> Span {
    let mut numbers = parameters.split(';').map(|number| number.parse::<u8>().unwrap_or(0));
    while let Some(number) = numbers.next() {
        match number {
            0 => style = Span::default(),
            1 => style.bold = true,
            22 => style.bold = false,
            30..=37 | 90..=97 => style.colour = Some(number % 10),
            39 => style.colour = None,
            38 | 48 => {
                let rgb = match (numbers.next(), numbers.next().unwrap_or(0)) {
                    (Some(5), basic @ ..16) => [basic & 1, basic & 2, basic & 4].map(|bit| bit > 0),
                    (Some(5), cube @ ..232) => {
                        [(cube - 16) / 36, (cube - 16) / 6 % 6, (cube - 16) % 6].map(|level| level > 2)
                    }
                    (Some(5), _) => [false; 3],
                    (_, red) => {
                        [red, numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)].map(|level| level > 127)
                    }
                };
                if number == 38 {
                    style.colour = Some(u8::from(rgb[0]) | u8::from(rgb[1]) << 1 | u8::from(rgb[2]) << 2);
                }
            }
            _ => {}
        }
    }
    style
}
