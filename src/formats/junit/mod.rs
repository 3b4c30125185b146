//! JUnit XML in all its dialects, and TestNG's and NUnit's. The counts in headers are often wrong, so they make
//! no card.

mod case;
mod element;
mod go_package;
mod input;

use super::{Collector, Findings};
use crate::limits::{MESSAGE_BYTES, OUTPUT_BYTES, XML_DEPTH};
use crate::model::{Cause, Error, Retrieved};
use crate::scan::{Blob, Excerpt, decode};
use case::Case;
use element::{Part, Tag};
use encoding_rs::{Encoding, UTF_8};
use input::{Input, unescape};
use quick_xml::events::{BytesStart, Event};
use std::io::Read;

/// Whether a text that starts like this is a JUnit report, perhaps pasted in a Markdown fence.
pub fn is_junit(head: &str) -> bool {
    let is_root = |root| matches!(root, "testsuite" | "testsuites" | "testng-results" | "test-run" | "test-results");
    root_element(head).is_some_and(|root| is_root(root) || head.contains("<testcase "))
}

/// The tool whose own XML report a text is, if that is one of those that are not read.
pub fn foreign_report(head: &str) -> Option<&'static str> {
    match root_element(head)? {
        "assemblies" => Some("xUnit.net"),
        "TestRun" => Some("Visual Studio"),
        "robot" => Some("Robot Framework"),
        "Catch2TestRun" | "Catch" => Some("Catch2"),
        _ => None,
    }
}

fn root_element(head: &str) -> Option<&str> {
    // `kubectl exec` and `docker run` print their own remarks before a file that they pass on.
    let remarks = regex!(r"^(?:[^<\n]*\n){1,5}<\?xml ").find(head).map_or(0, |found| found.end() - "<?xml ".len());
    let start = regex!(r"^\s*(?:```\w*\s*)?(?:<\?[^>]*>\s*|<!--(?s:.*?)-->\s*|<!DOCTYPE[^>]*>\s*)*<(?:\w+:)?([\w-]+)");
    Some(start.captures(&head[remarks..])?.get(1)?.as_str())
}

/// For choosing files that are not yet downloaded.
pub fn is_named_as_report(path: &str) -> bool {
    regex!(r"\.xml(\.gz|\.zst)?$").is_match(path)
}

/// `head` is the start of the text, where an encoding may be declared.
pub fn read(blob: &Blob, head: &str, source: &str) -> Retrieved<Findings> {
    let declared = regex!(r#"<\?xml[^>]* encoding=["']([\w.-]+)"#).captures(head);
    let declared = declared.and_then(|label| Encoding::for_label(label[1].as_bytes()));
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    let encoding = declared.map_or(UTF_8, Encoding::output_encoding);
    let mut reader = quick_xml::Reader::from_reader(Input::new(decode::document(blob, encoding)));
    let config = reader.config_mut();
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    config.allow_dangling_amp = true;
    config.expand_empty_elements = true;

    let mut parser = Parser::default();
    let fault = parser.run(&mut reader).err().map(|fault| {
        let line = reader.get_mut().line;
        Error::new(fault.cause, format!("{fault}, at line {line}. The results before that point are shown."))
    });
    while !parser.open.is_empty() {
        parser.end(false);
    }
    Retrieved::new(parser.found.close(source), fault)
}

#[derive(Default)]
struct Parser {
    open: Vec<Element>,
    found: Collector,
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
    fn run(&mut self, reader: &mut quick_xml::Reader<Input<impl Read>>) -> Result<(), Error> {
        let mut buffer = Vec::new();
        loop {
            // Text is taken past the XML reader, which would hold megabytes of output whole.
            let mut text = self.text();
            reader.get_mut().skip_text(|piece| text.iter_mut().for_each(|text| text.push(piece)))?;
            let line = reader.get_mut().line;
            buffer.clear();
            match reader
                .read_event_into(&mut buffer)
                .map_err(|error| Error::new(Cause::Damaged, format!("the XML is cut or malformed ({error})")))?
            {
                Event::Start(_) if self.open.len() >= XML_DEPTH => {
                    return Err(Error::new(
                        Cause::Limit,
                        format!("the XML is nested deeper than the limit of {XML_DEPTH}"),
                    ));
                }
                Event::Start(tag) => self.start(&tag, line),
                Event::End(tag) => self.end_innermost(Tag::of(tag.local_name().as_ref())),
                Event::CData(data) => {
                    if let Some(text) = self.text() {
                        text.push(data.into_inner().replace('&', "&amp;").as_bytes());
                    }
                }
                Event::Eof if self.open.is_empty() => return Ok(()),
                Event::Eof => return Err(Error::new(Cause::Damaged, "the XML is cut short")),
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
        let element = match Tag::of(tag.local_name().as_ref()) {
            Tag::Suite => Element::Suite(Case::new(attributes, line), self.found.failures.list.len()),
            Tag::Case => {
                self.end_innermost(Tag::Case);
                for element in &mut self.open {
                    if let Element::Suite(suite, _) = element {
                        suite.has_cases = true;
                    }
                }
                Element::Case(Case::new(attributes, line))
            }
            Tag::Part(part) => {
                let message = attributes.filter(|(key, _)| *key == "message").map(|(_, value)| unescape(&value)).next();
                let room = if part == Part::Output { OUTPUT_BYTES } else { MESSAGE_BYTES };
                Element::Part(part, message.unwrap_or_default(), Excerpt::new(room))
            }
            Tag::Property => {
                let attributes: Vec<_> = attributes.collect();
                let get = |wanted| attributes.iter().find(|(key, _)| *key == wanted).map_or("", |(_, value)| value);
                if let Some(owner) = self.owner() {
                    owner.set_property(get("name"), get("value"));
                }
                Element::Other
            }
            Tag::Other => Element::Other,
        };
        self.open.push(element);
    }

    fn owner(&mut self) -> Option<&mut Case> {
        self.open.iter_mut().rev().find_map(|element| match element {
            Element::Suite(case, _) | Element::Case(case) => Some(case),
            _ => None,
        })
    }

    /// Also ends the elements inside that were left open, as markup in unescaped output is.
    fn end_innermost(&mut self, tag: Tag) {
        let at = self.open.iter().rposition(|element| match element {
            Element::Suite(..) => tag == Tag::Suite,
            Element::Case(_) => tag == Tag::Case,
            Element::Part(part, ..) => tag == Tag::Part(*part),
            Element::Other => matches!(tag, Tag::Other | Tag::Property),
        });
        while at.is_some_and(|at| at < self.open.len()) {
            self.end(true);
        }
    }

    fn end(&mut self, is_whole: bool) {
        match self.open.pop() {
            Some(Element::Part(part, message, text)) => {
                if let Some(owner) = self.owner() {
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
            // A message and a stack trace may be elements of their own, with nothing between them.
            Some(Element::Other) => self.text().into_iter().for_each(|text| text.push(b"\n")),
            None => {}
        }
    }
}
