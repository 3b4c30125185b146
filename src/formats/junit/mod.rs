//! JUnit XML, in all its dialects. The counts in its headers are ignored, because they are often wrong.

mod case;
mod input;

use super::Findings;
use crate::limits::{MESSAGE_BYTES, OUTPUT_BYTES, XML_DEPTH};
use crate::report::Outcome;
use crate::scan::Excerpt;
use case::{Case, Part};
use input::{Input, unescape};
use quick_xml::events::{BytesStart, Event};
use std::io::Read;

/// Whether a text that starts like this is a JUnit report, perhaps pasted in a Markdown fence.
pub fn is_junit(head: &str) -> bool {
    let start = regex!(r"^\u{feff}?\s*(```\w*\s*)?(<\?[^>]*>\s*|<!--(?s:.*?)-->\s*|<!DOCTYPE[^>]*>\s*)*<(\w+:)?(\w+)");
    start.captures(head).is_some_and(|root| root[4].starts_with("testsuite") || head.contains("<testcase "))
}

/// For choosing files that are not yet downloaded.
pub fn is_named_as_report(path: &str) -> bool {
    regex!(r"\.xml(\.gz|\.zst)?$").is_match(path)
}

/// `text` must be valid UTF-8.
pub fn read(text: impl Read, source: &str) -> Findings {
    let mut reader = quick_xml::Reader::from_reader(Input::new(text));
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
    config.expand_empty_elements = true;
    let mut parser = Parser::default();
    if let Err(fault) = parser.run(&mut reader) {
        let line = reader.get_mut().line;
        parser.found.warnings.push(format!("{fault}, at line {line}. The results before that point are shown."));
    }
    while !parser.open.is_empty() {
        parser.end(false);
    }
    let mut found = parser.found.close(source);
    if !found.warnings.is_empty() && found.outcome == Outcome::Passed {
        found.outcome = Outcome::Unknown;
    }
    found
}

#[derive(Default)]
struct Parser {
    open: Vec<Element>,
    found: Findings,
}

enum Element {
    /// A suite is held as a case, since it can have errors and output too. The number is of failures before it.
    Suite(Case, usize),
    Case(Case),
    /// A failure or an output, with its `message` attribute and its text.
    Part(Part, String, Excerpt),
    Other,
}

impl Parser {
    fn run(&mut self, reader: &mut quick_xml::Reader<Input<impl Read>>) -> Result<(), String> {
        let mut buffer = Vec::new();
        loop {
            // Text is taken past the XML reader, which would hold megabytes of output whole.
            let mut text = self.text();
            reader
                .get_mut()
                .skip_text(|piece| text.iter_mut().for_each(|text| text.push(piece)))
                .map_err(|e| e.to_string())?;
            let line = reader.get_mut().line;
            buffer.clear();
            match reader
                .read_event_into(&mut buffer)
                .map_err(|error| format!("the XML is cut or malformed ({error})"))?
            {
                Event::Start(_) if self.open.len() >= XML_DEPTH => {
                    return Err(format!("the XML is nested deeper than the limit of {XML_DEPTH}"));
                }
                Event::Start(tag) => self.start(&tag, line),
                Event::End(tag) => self.end_named(tag.local_name().as_ref()),
                Event::CData(data) => {
                    if let Some(text) = self.text() {
                        text.push(data.into_inner().replace('&', "&amp;").as_bytes());
                    }
                }
                Event::Eof if self.open.is_empty() => return Ok(()),
                Event::Eof => return Err("the XML is cut short".to_owned()),
                _ => {}
            }
        }
    }

    /// Where text goes at this point. Surefire nests a stack trace in its rerun elements.
    fn text(&mut self) -> Option<&mut Excerpt> {
        self.open.iter_mut().rev().take(2).find_map(|element| match element {
            Element::Part(_, _, text) => Some(text),
            _ => None,
        })
    }

    fn start(&mut self, tag: &BytesStart, line: u32) {
        let mut attributes = tag.html_attributes();
        attributes.with_checks(false);
        let attributes = attributes.flatten().map(|attribute| (attribute.key.into_inner(), attribute.value));
        let element = match tag.local_name().as_ref() {
            "testsuite" | "testsuites" => Element::Suite(Case::new(attributes, line), self.found.failures.len()),
            "testcase" => {
                self.end_named("testcase");
                Element::Case(Case::new(attributes, line))
            }
            name => match Part::of(name) {
                Some(part) => {
                    let message =
                        attributes.filter(|(key, _)| *key == "message").map(|(_, value)| unescape(&value)).next();
                    let room = if part == Part::Output { OUTPUT_BYTES } else { MESSAGE_BYTES };
                    Element::Part(part, message.unwrap_or_default(), Excerpt::new(room))
                }
                None => Element::Other,
            },
        };
        self.open.push(element);
    }

    /// Also ends the elements inside that were left open, as markup in unescaped output is.
    fn end_named(&mut self, name: &str) {
        let at = self.open.iter().rposition(|element| match element {
            Element::Suite(..) => name.starts_with("testsuite"),
            Element::Case(_) => name == "testcase",
            Element::Part(part, ..) => Part::of(name) == Some(*part),
            Element::Other => !name.starts_with("test") && Part::of(name).is_none(),
        });
        while at.is_some_and(|at| at < self.open.len()) {
            self.end(true);
        }
    }

    fn end(&mut self, is_whole: bool) {
        match self.open.pop() {
            Some(Element::Part(part, message, text)) => {
                let owner = self.open.iter_mut().rev().find_map(|element| match element {
                    Element::Suite(case, _) | Element::Case(case) => Some(case),
                    _ => None,
                });
                if let Some(owner) = owner {
                    owner.add(part, message, text);
                }
            }
            Some(Element::Case(case)) => {
                let suite = self.open.iter().rev().find_map(|element| match element {
                    Element::Suite(suite, _) => Some(suite.name.as_str()).filter(|name| !name.is_empty()),
                    _ => None,
                });
                case.report(suite, is_whole, &mut self.found);
            }
            Some(Element::Suite(suite, first_failure)) => suite.report_suite(first_failure, &mut self.found),
            _ => {}
        }
    }
}
