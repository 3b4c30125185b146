//! Errors of the Go compiler and of vet.
//!
//! ```text
//! # example.com/store/compact [example.com/store/compact.test]
//! compact/compact_test.go:6:12: undefined: mergeSegments
//! ```

use super::go_test::GO;
use super::{Collector, Finding, Format, Line, Role};
use crate::limits::MESSAGE_BYTES;
use crate::model::Kind;
use crate::scan::Excerpt;
use crate::text::lossy;

#[derive(Default)]
pub struct GoBuild {
    open: Option<Errors>,
}

struct Errors {
    package: String,
    line: u32,
    text: Excerpt,
}

impl Format for GoBuild {
    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        if self.open.is_some() || line.text.starts_with(b"# ") {
            self.read(line, found);
        }
    }

    fn finish(&mut self, _: &Line, found: &mut Collector) {
        let Some(errors) = self.open.take().filter(|errors| errors.text.bytes() > 0) else { return };
        let message = errors.text.into_text().trim_end().to_owned();
        found.add(Finding {
            kind: Kind::Build,
            role: Role::Suspect,
            runner: Some(GO),
            suite: Some(errors.package.clone()),
            name: errors.package,
            headline: message.lines().next().map(str::to_owned),
            message,
            line: errors.line,
            ..Finding::default()
        });
    }
}

impl GoBuild {
    fn read(&mut self, line: &Line, found: &mut Collector) {
        let text = lossy(line.text);
        let text = text.trim_start_matches("##[error]");
        if let Some(errors) = &mut self.open {
            let continues = text.starts_with('\t') && errors.text.bytes() > 0;
            if continues || regex!(r"^(vet: )?\S+\.go:\d+(:\d+)?: ").is_match(text) && !text.contains(": warning: ") {
                return errors.text.push_line(text.as_bytes());
            }
            // Vet repeats the package in brackets.
            if text.starts_with("# [") {
                return;
            }
        }
        self.finish(line, found);
        if let Some(heading) = regex!(r"^# ([\w./~-]+)( \[\S+\])?$").captures(text) {
            let package = heading[1].trim_end_matches("_test").to_owned();
            self.open = Some(Errors { package, line: line.number + 1, text: Excerpt::new(MESSAGE_BYTES) });
        }
    }
}
