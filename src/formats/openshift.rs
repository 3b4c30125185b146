//! openshift-tests. Tests run in parallel; each one's output is printed whole, and then its verdict.
//!
//! ```text
//! started: 0/1/2 "[sig-apps] name"
//! ...output...
//! fail [k8s.io/kubernetes/test/e2e/apps.go:60]: message
//! failed: (5m2s) 2025-07-31T16:44:14 "[sig-apps] name"
//! Failing tests:
//!
//! [sig-apps] name
//! ```
//!
//! People also paste failures as `# name`, followed by the `fail [` text.

use super::collector::Span;
use super::{Collector, Finding, Format, JunitCase, Line, Rerun, Runner, names};
use crate::limits::MESSAGE_BYTES;
use crate::model::{Kind, Status};
use crate::scan::Excerpt;
use crate::text::{dedent, go_seconds, lossy, shell_quoted, squeeze};
use foldhash::{HashMap, HashSet};

const OPENSHIFT: &Runner = &Runner {
    name: "openshift",
    wrote,
    rerun,
    quotes: &["go", "ginkgo"],
    has_long_names: true,
    pairs_flakes: true,
    home_suite: Some("openshift-tests"),
    ..Runner::PLAIN
};

fn wrote(case: &JunitCase) -> bool {
    case.container.starts_with("openshift-tests") || case.name.contains("[Suite:openshift")
}

/// It takes a test's exact name, so one that is masked cannot be run.
fn rerun(failure: &Rerun) -> Option<String> {
    let is_argument = !failure.name.starts_with('-') && !failure.name.contains(crate::secrets::MASK);
    (failure.kind == Kind::Test && is_argument)
        .then(|| format!("openshift-tests run-test {}", shell_quoted(failure.name)))
}

#[derive(Default)]
pub struct OpenShift {
    /// Tests that have started, with their lines.
    running: HashMap<String, u32>,
    /// The first and last lines of the console so far.
    lines: Option<(u32, u32)>,
    failed: HashSet<String>,
    output_from: u64,
    list: Option<List>,
    pasted: Option<Pasted>,
}

struct List {
    status: Status,
    is_informing: bool,
    has_entries: bool,
}

struct Pasted {
    name: String,
    line: u32,
    message: Excerpt,
}

impl Format for OpenShift {
    const RUNNER: Option<&'static Runner> = Some(OPENSHIFT);

    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        let may_mark = matches!(
            line.text,
            [b's' | b'p' | b'f', .., b'"'] | [b'F' | b'B' | b'I', .., b's' | b')', b':'] | [b'#', b' ', ..]
        );
        if may_mark || self.list.is_some() || self.pasted.is_some() {
            self.read(line, found);
        }
    }

    fn finish(&mut self, end: &Line, found: &mut Collector) {
        self.end_pasted(found);
        let Some((first, last)) = self.lines else { return };
        found.spans.push(Span { runner: OPENSHIFT, lines: first..=last, failed: false });
        let mut running: Vec<_> = self.running.drain().collect();
        running.sort_by_key(|(_, line)| *line);
        for (name, line) in running {
            let message = "This test started and never ended.".to_owned();
            found.add(Finding { status: Status::Unfinished, message, ..finding(&name, line.min(end.number)) });
        }
    }
}

fn finding(name: &str, line: u32) -> Finding {
    let written_name = name.contains("  ").then(|| name.to_owned());
    Finding { runner: Some(OPENSHIFT), name: squeeze(name), written_name, line, ..Finding::default() }
}

/// Newer versions quote names as Go strings.
fn unquote(quoted: &str) -> String {
    serde_json::from_str(quoted).unwrap_or_else(|_| quoted.trim_matches('"').to_owned())
}

impl OpenShift {
    fn read(&mut self, line: &Line, found: &mut Collector) {
        let text = lossy(line.text);
        let console = regex!(
            r#"^(?:started: \(?\d+/\d+/\d+\)?|(passed|skipped|failed|flaked): \((\S+)\)(?: [\dT:-]+)?) (".*")$"#
        );
        let heading = regex!(r"^(Failing|Flaky|Blocking|Informing) (tests|invariants|test failures)( \(.*\))?:$");
        if let Some(parts) = console.captures(&text) {
            let verdict = parts.get(1).map(|word| (word.as_str(), go_seconds(&parts[2])));
            self.console(unquote(&parts[3]), verdict, line, found);
        } else if let Some(parts) = heading.captures(&text) {
            self.list = Some(List {
                status: if &parts[1] == "Flaky" { Status::Flaky } else { Status::Failed },
                is_informing: &parts[1] == "Informing",
                has_entries: false,
            });
            // The run got to its end, so a test with no verdict lost it to a cut in the log.
            self.running.clear();
        } else if let Some(list) = &mut self.list {
            let name = text.trim().trim_start_matches("* ");
            // Other tools print this heading too; only a tagged name, or a console above, shows whose it is.
            let is_test =
                name.starts_with('[') || self.failed.contains(name) || self.lines.is_some() && !list.has_entries;
            if !name.is_empty() && is_test {
                list.has_entries = true;
                found.add(Finding {
                    status: list.status,
                    is_final: true,
                    is_informing: list.is_informing,
                    ..finding(name, line.number)
                });
            } else if list.has_entries || !name.is_empty() {
                self.list = None;
            }
        } else {
            self.pasted(&text, line, found);
        }
    }

    fn console(&mut self, name: String, verdict: Option<(&str, Option<f64>)>, line: &Line, found: &mut Collector) {
        self.lines =
            Some((self.lines.map_or(if verdict.is_some() { 0 } else { line.number }, |lines| lines.0), line.number));
        let output_from = std::mem::replace(&mut self.output_from, line.end_position());
        (self.list, self.pasted) = (None, None);
        let Some((word, seconds)) = verdict else {
            self.running.insert(name, line.number);
            return;
        };
        self.running.remove(&name);
        found.passes.ran_on_console += usize::from(word != "skipped");
        match word {
            "skipped" => {}
            "passed" => {
                found.pass(names::test_id(None, &squeeze(&name)));
                found.passed_at = Some(line.number);
            }
            _ => {
                let printed = line.before.since(output_from);
                let start =
                    regex!(r"(?m)^(fail \[|flake: )").find_iter(&printed).last().map_or(0, |found| found.start());
                found.add(Finding {
                    status: if word == "flaked" { Status::Flaky } else { Status::Failed },
                    message: dedent(&printed[start..]),
                    output: dedent(&printed[..start]),
                    seconds,
                    ..finding(&name, line.number)
                });
                self.failed.insert(name);
            }
        }
    }

    fn pasted(&mut self, text: &str, line: &Line, found: &mut Collector) {
        if let Some(name) = text.strip_prefix("# ") {
            self.end_pasted(found);
            self.pasted =
                Some(Pasted { name: name.to_owned(), line: line.number, message: Excerpt::new(MESSAGE_BYTES) });
        } else if let Some(pasted) = &mut self.pasted {
            if pasted.message.bytes() > 0 || text.trim_start_matches(['{', ' ']).starts_with("fail [") {
                pasted.message.push_line(line.text);
            } else if !matches!(text.trim(), "" | "```") {
                self.pasted = None;
            }
            if text.starts_with("Ginkgo exit error") {
                self.end_pasted(found);
            }
        }
    }

    fn end_pasted(&mut self, found: &mut Collector) {
        if let Some(pasted) = self.pasted.take().filter(|pasted| pasted.message.bytes() > 0) {
            found.add(Finding { message: dedent(&pasted.message.into_text()), ..finding(&pasted.name, pasted.line) });
        }
    }
}
