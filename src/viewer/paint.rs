//! One line as spans: its colours, its URLs and the matches in it.

use crate::limits::SHOWN_LINE_BYTES;
use crate::protocol::Span;
use crate::scan::{Matcher, colour};
use crate::text::lossy;
use crate::vocabulary::klog;
use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};
use std::ops::Range;

/// More changes of colour would stall the page, and help nobody.
const MOST_STYLES: usize = 100;
/// How much is drawn before and after a match, where the whole line is not.
const AROUND_MATCH: [usize; 2] = [80, 240];

/// A long line's start, and then the first match that lies past that.
pub fn spans(line: &[u8], mut matcher: Option<&mut Matcher>) -> Vec<Span> {
    let line = line.trim_suffix(b"\r");
    if line.len() <= SHOWN_LINE_BYTES {
        return piece(line, matcher);
    }
    let text = plain(line);
    let end = text.floor_char_boundary(SHOWN_LINE_BYTES);
    let hits = matcher.as_mut().map_or_default(|matcher| matcher.ranges(text.as_bytes()));
    let stretches = match hits.iter().find(|hit| hit.end > end).map(|hit| around(&text, hit.start)) {
        Some(far) if far.start > end => vec![0..end, far],
        near => std::iter::once(0..near.map_or(end, |near| near.end.max(end))).collect(),
    };
    let starts = stretches.iter().skip(1).map(|next| next.start).chain([text.len()]);
    let drawn = |(stretch, next): (&Range<usize>, usize)| {
        let mut spans = piece(text[stretch.clone()].as_bytes(), matcher.as_deref_mut());
        spans.push(Span { left_out: (next - stretch.end) as u32, ..Span::default() });
        spans
    };
    stretches.iter().zip(starts).flat_map(drawn).collect()
}

/// Only what stands around the first match.
pub fn glimpse(line: &str, matcher: &mut Matcher) -> Vec<Span> {
    let stretch = around(line, matcher.ranges(line.as_bytes()).first().map_or(0, |hit| hit.start));
    let [before, after] = [stretch.start > 0, stretch.end < line.len()].map(|is_cut| if is_cut { "…" } else { "" });
    piece(format!("{before}{}{after}", line[stretch].trim()).as_bytes(), Some(matcher))
}

fn around(text: &str, at: usize) -> Range<usize> {
    let [before, after] = AROUND_MATCH;
    text.floor_char_boundary(at.saturating_sub(before))..text.floor_char_boundary(at + after)
}

/// The text that the spans of a whole line would hold.
pub fn plain(line: &[u8]) -> String {
    lossy(colour::strip(line.trim_suffix(b"\r"), &mut Vec::new()))
}

pub fn piece(text: &[u8], matcher: Option<&mut Matcher>) -> Vec<Span> {
    let Styled { text, mut styles, .. } = Styled::parse(text);
    styles.truncate(MOST_STYLES);
    let hits = matcher.map_or_default(|matcher| matcher.ranges(text.as_bytes()));
    let urls: Vec<_> = regex!(r#"https?://[^\s"'<>\\`]*[\w/=#-]"#).find_iter(&text).take(MOST_STYLES).collect();

    let ranges = hits.iter().cloned().chain(urls.iter().map(|url| url.range()));
    let mut edges: Vec<usize> = ranges.flat_map(|range| [range.start, range.end]).collect();
    edges.extend(styles.iter().map(|(at, _)| *at));
    edges.retain(|&edge| edge < text.len() && text.is_char_boundary(edge));
    edges.sort_unstable();
    edges.dedup();
    edges.push(text.len());

    let span = |edge: &[usize]| {
        let (_, style) = styles[styles.partition_point(|(at, _)| *at <= edge[0]) - 1];
        Span {
            text: text[edge[0]..edge[1]].to_owned(),
            colour: style.colour,
            bold: style.bold,
            hit: hits.iter().any(|hit| hit.contains(&edge[0])),
            url: urls.iter().find(|url| url.range().contains(&edge[0])).map(|url| url.as_str().to_owned()),
            left_out: 0,
        }
    };
    edges.windows(2).map(span).collect()
}

/// Among merged lines, what each says matters more than its time, process and place.
pub fn with_dim_header(line: &[u8]) -> Vec<u8> {
    let line = String::from_utf8_lossy(line);
    let header = regex!(&format!(r#"^.{{0,80}}?\b{}|^[\d-]{{10}}T\S+"#, klog::pattern("IWEF")));
    header.replace(&line, "\x1b[90m$0\x1b[m").into_owned().into_bytes()
}

#[derive(Clone, Copy, Default)]
struct Style {
    colour: Option<u8>,
    bold: bool,
}

#[derive(Default)]
struct Styled {
    text: String,
    /// Each with where it starts in the text.
    styles: Vec<(usize, Style)>,
    current: Style,
    /// Jenkins hides its own notes in concealed text.
    is_concealed: bool,
}

impl Styled {
    fn parse(line: &[u8]) -> Self {
        let mut styled = Self { styles: vec![(0, Style::default())], ..Self::default() };
        let mut parser = Parser::<DefaultCharAccumulator>::new();
        for byte in String::from_utf8_lossy(&colour::with_plain_spaces(line)).bytes() {
            parser.advance(&mut styled, byte);
        }
        styled
    }

    /// Backgrounds are left out, since they would fight the theme.
    fn restyle(&mut self, mut numbers: impl Iterator<Item = u16>) {
        while let Some(number) = numbers.next() {
            match number {
                0 => (self.current, self.is_concealed) = (Style::default(), false),
                1 | 22 => self.current.bold = number == 1,
                8 | 28 => self.is_concealed = number == 8,
                30..=37 | 90..=97 => self.current.colour = Some((number % 10) as u8),
                38 => self.current.colour = Some(nearest_basic_colour(&mut numbers)),
                39 => self.current.colour = None,
                48 => _ = nearest_basic_colour(&mut numbers),
                _ => {}
            }
        }
    }
}

impl Perform for Styled {
    fn print(&mut self, character: char) {
        if !self.is_concealed {
            self.text.push(character);
        }
    }

    fn execute(&mut self, control: u8) {
        self.print(control.into());
    }

    fn csi_dispatch(&mut self, parameters: &Params, _: &[u8], _: bool, action: u8) {
        if action == b'm' {
            self.restyle(parameters.iter().flatten().copied());
            self.styles.push((self.text.len(), self.current));
        }
    }
}

/// Takes the parameters of one of 256 colours, or of a true colour.
fn nearest_basic_colour(numbers: &mut impl Iterator<Item = u16>) -> u8 {
    let mut next = || numbers.next().unwrap_or(0);
    let [red, green, blue] = match (next(), next()) {
        (5, basic @ ..16) => [basic & 1, basic & 2, basic & 4].map(|bit| bit > 0),
        (5, cube @ ..232) => [(cube - 16) / 36, (cube - 16) / 6 % 6, (cube - 16) % 6].map(|level| level > 2),
        (5, _) => [false; 3],
        (_, red) => [red, next(), next()].map(|level| level > 127),
    };
    u8::from(red) | u8::from(green) << 1 | u8::from(blue) << 2
}

#[cfg(test)]
mod tests {
    #[test]
    fn codes_become_styles_and_leave_the_text() {
        let line = "\x1b[1;31mré\x1b[m\ta\x1b[38;5;46mb\x1b[8mha:note\x1b[0m\x1b]0;title\x07c";
        let spans = super::spans(line.as_bytes(), None);
        let styled: Vec<_> = spans.iter().map(|span| (span.text.as_str(), span.colour, span.bold)).collect();
        assert_eq!(styled, [("ré", Some(1), true), ("\ta", None, false), ("b", Some(2), false), ("c", None, false)]);
    }
}
