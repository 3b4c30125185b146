//! Prow's own lines in a build log.
//!
//! ```text
//! {"component":"entrypoint","level":"error","msg":"Process did not finish before 2h0m0s timeout"}
//! # FAILED
//! # Cloning kubernetes/kubernetes at master
//! ```

use super::{Collector, Finding, Format, Line, Role, prow_json};
use crate::limits::MESSAGE_BYTES;
use crate::model::Kind;
use crate::scan::Excerpt;
use crate::text::lossy;

#[derive(Default)]
pub struct ProwLog {
    /// The record of a clone that failed.
    clone: Option<(u32, Excerpt)>,
}

impl Format for ProwLog {
    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        if line.text.starts_with(br#"{"component":"entrypoint""#) {
            entrypoint(line, found);
        } else if line.text == b"# FAILED" || line.text == b"# FAILED!" {
            self.finish(line, found);
            self.clone = Some((line.number, Excerpt::new(MESSAGE_BYTES)));
        } else if let Some((_, record)) = &mut self.clone {
            record.push_line(line.text);
            if line.text.starts_with(b"# Final SHA:") {
                self.finish(line, found);
            }
        }
    }

    fn finish(&mut self, _: &Line, found: &mut Collector) {
        let Some((line, record)) = self.clone.take() else { return };
        let record = record.into_text();
        if let Some(repo) = regex!(r"^# Cloning (\S+) at ").captures(&record) {
            let last_command = record.rfind("\n$ ").map_or(0, |at| at + 1);
            let message = record[last_command..].split("\n# Final SHA:").next().unwrap_or_default().to_owned();
            found.add(Finding { line, ..prow_json::clone_failure(&repo[1], message) });
        }
    }
}

/// What an entrypoint said when it stopped its process.
pub fn why_stopped(text: &str) -> Option<String> {
    let said = regex!(r#""msg":"((?:Process did not finish before|Entrypoint received interrupt)[^"]*)""#);
    Some(said.captures(text)?[1].to_owned())
}

fn entrypoint(line: &Line, found: &mut Collector) {
    let Some(headline) = why_stopped(&lossy(line.text)) else { return };
    found.add(Finding {
        kind: Kind::Infra,
        // A step that is allowed to fail has an entrypoint too.
        role: Role::Suspect,
        name: if headline.starts_with("Process") { prow_json::TIMED_OUT } else { prow_json::ABORTED }.to_owned(),
        message: headline.clone(),
        headline: Some(headline),
        output: line.before.last_lines(60),
        line: line.number,
        ..Finding::default()
    });
}
