//! The report that Kubernetes' flake robot filed as an issue.
//!
//! ```text
//! Multiple broken tests:
//!
//! Failed: [k8s.io] SSH should run commands {Kubernetes e2e suite}
//!
//! ...message...
//!
//! Issues about this test specifically: #26129
//! Previous issues for this suite: #26742
//! ```

use super::ginkgo::GINKGO;
use super::{Collector, Finding, Format, Line, mentions, names};
use crate::limits::MESSAGE_BYTES;
use crate::scan::Excerpt;
use crate::text::{dedent, lossy};

#[derive(Default)]
pub struct Robot {
    /// "Failed: " is common in logs; without a suite in braces it counts only in a report that says what it is.
    is_report: bool,
    open: Option<(Finding, Excerpt)>,
}

impl Format for Robot {
    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        match line.text {
            [b'F', b'a', b'i', b'l', b'e', b'd', b':', b' ', title @ ..] if self.is_report || title.ends_with(b"}") => {
                self.start(&lossy(title), line, found);
            }
            b"Multiple broken tests:" => self.is_report = true,
            [b'I', b's', ..] if line.text.starts_with(b"Issues about this test specifically:") => {
                if let Some((finding, _)) = &mut self.open {
                    finding.mentions =
                        mentions::read(&lossy(line.text), "named for this test in the report", line.number);
                }
                self.finish(line, found);
            }
            [b'P', b'r', ..] if line.text.starts_with(b"Previous issues for this suite:") => {
                self.finish(line, found);
                found.suite_mentions.extend(mentions::read(
                    &lossy(line.text),
                    "a previous issue for this suite",
                    line.number,
                ));
            }
            _ => self.open.iter_mut().for_each(|(_, message)| message.push_line(line.text)),
        }
    }

    fn finish(&mut self, _: &Line, found: &mut Collector) {
        if let Some((finding, message)) = self.open.take() {
            found.add(Finding { message: dedent(&message.into_text()), ..finding });
        }
    }
}

impl Robot {
    fn start(&mut self, title: &str, line: &Line, found: &mut Collector) {
        let parts = regex!(r"^(.+) \{([\w ./-]+)\}$").captures(title);
        if parts.is_none() && !self.is_report {
            return;
        }
        self.finish(line, found);
        let name = names::spec_name(parts.as_ref().map_or(title, |parts| &parts[1]));
        let suite = parts.map(|parts| parts[2].to_owned());
        let runner = (!names::is_go_test(&name)).then_some(GINKGO);
        let finding = Finding { name, suite, runner, line: line.number, ..Finding::default() };
        self.open = Some((finding, Excerpt::new(MESSAGE_BYTES)));
    }
}
