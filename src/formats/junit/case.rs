//! What one `testcase` element means.

use super::input::unescape;
use crate::formats::{Finding, Findings, ci_operator, ginkgo, names};
use crate::report::{Kind, Location, Runner, Status};
use crate::scan::{Excerpt, colour};
use crate::text::{dedent, squeeze};
use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Failure,
    /// A failed attempt of a test that passed in the end.
    Flake,
    /// A further failed attempt of a test that never passed.
    Rerun,
    Skip,
    Output,
}

impl Part {
    pub fn of(element: &str) -> Option<Self> {
        match element {
            "failure" | "error" => Some(Self::Failure),
            "flakyFailure" | "flakyError" => Some(Self::Flake),
            "rerunFailure" | "rerunError" => Some(Self::Rerun),
            "skipped" => Some(Self::Skip),
            "system-out" | "system-err" => Some(Self::Output),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Case {
    pub name: String,
    class: String,
    status: String,
    seconds: Option<f64>,
    file: Option<String>,
    file_line: Option<u32>,
    line: u32,
    /// Each with its `message` attribute, and its text still escaped: most of it is never looked at.
    parts: Vec<(Part, String, String)>,
}

impl Case {
    const MOST_PARTS: usize = 100;

    pub fn new<'a>(attributes: impl Iterator<Item = (&'a str, Cow<'a, str>)>, line: u32) -> Self {
        let mut case = Self { line, ..Self::default() };
        for (key, value) in attributes {
            match key {
                "name" => case.name = unescape(&value),
                "classname" => case.class = unescape(&value),
                "status" => case.status = value.into_owned(),
                "time" => {
                    case.seconds = value.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds >= 0.0)
                }
                "file" => case.file = Some(unescape(&value)),
                "line" => case.file_line = value.parse().ok(),
                _ => {}
            }
        }
        case
    }

    pub fn add(&mut self, part: Part, message: String, text: Excerpt) {
        if self.parts.len() < Self::MOST_PARTS || !self.has(part) {
            self.parts.push((part, message, text.into_text()));
        }
    }

    fn has(&self, wanted: Part) -> bool {
        self.parts.iter().any(|(part, ..)| *part == wanted)
    }

    fn text(&self, wanted: Part) -> String {
        let texts = self.parts.iter().filter(|(part, ..)| *part == wanted).map(|(_, message, text)| {
            let (message, text) = (colour::clean_text(message), dedent(&colour::clean_text(&unescape(text))));
            // The attribute is often a copy of the text, or a word such as "Failed".
            let adds_nothing =
                !text.is_empty() && (message.split(' ').count() < 2 || squeeze(&text).contains(&squeeze(&message)));
            if adds_nothing { text } else { format!("{message}\n{text}").trim().to_owned() }
        });
        texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    fn outcome(&self) -> Option<Status> {
        // Ginkgo shows a spec that passed on a retry as passed, with its attempts in the output.
        let was_retried = |(_, _, text): &(Part, String, String)| {
            self.status == "passed" && memchr::memmem::find(text.as_bytes(), b"Attempt #1 Failed.").is_some()
        };
        if self.has(Part::Failure) || matches!(self.status.as_str(), "failed" | "panicked" | "timedout") {
            Some(if self.status == "interrupted" { Status::Unfinished } else { Status::Failed })
        } else {
            (self.has(Part::Flake) || self.has(Part::Rerun) || self.parts.iter().any(was_retried))
                .then_some(Status::Flaky)
        }
    }

    /// `container` names the suite element around it. A case that is not whole may have lost its failure.
    pub fn report(self, container: Option<&str>, is_whole: bool, found: &mut Findings) {
        let status = self.outcome();
        if status.is_none()
            && (!is_whole || self.has(Part::Skip) || matches!(self.status.as_str(), "skipped" | "pending" | "notrun"))
        {
            return;
        }
        let suite = Some(self.class.as_str()).filter(|class| !class.is_empty()).or(container);
        let name = match squeeze(&self.name) {
            name if name.is_empty() => suite.unwrap_or("Unnamed test").to_owned(),
            name if name.contains("[It]") || name.contains("Suite]") || name.ends_with("Suite") => {
                names::spec_name(&name)
            }
            name => name,
        };
        let is_step = matches!(container, Some("step graph" | "operator")) || suite == Some("e2e.go");
        let Some(status) = status else {
            found.junit_tests += usize::from(
                found.passed.insert(names::test_id(suite, &name)) && !is_step && !names::is_suite_node(&name),
            );
            return;
        };
        found.junit_tests += usize::from(!is_step);
        let mut output = self.text(Part::Output);
        let mut message = [Part::Failure, Part::Flake, Part::Rerun]
            .map(|part| self.text(part))
            .into_iter()
            .find(|text| !text.is_empty());
        if status == Status::Flaky {
            message = message.or_else(|| ginkgo::failure_in_timeline(&output, status));
        }
        // With nothing else to say what went wrong, the output does.
        let message =
            message.filter(|text| text != "Failed" || output.is_empty()).unwrap_or_else(|| std::mem::take(&mut output));
        let mut finding = Finding {
            status,
            runner: runner(&self.name, container, &message),
            name,
            suite: suite.map(str::to_owned),
            message,
            output,
            location: self.file.zip(self.file_line).map(|(file, line)| Location { file, line }),
            seconds: self.seconds,
            line: self.line,
            from_junit: true,
            ..Finding::default()
        };
        // go-junit-report's names for a package that did not build.
        if matches!(finding.name.as_str(), "[build failed]" | "[setup failed]") {
            (finding.kind, finding.runner, finding.alias) = (Kind::Build, Runner::Go, finding.suite.clone());
            finding.name = format!("{} {}", suite.unwrap_or_default(), finding.name);
        }
        ci_operator::recognise_step(&mut finding, container.unwrap_or_default());
        found.add(finding);
    }

    /// A suite's own error is a failure too, and its output serves the failures that have none.
    pub fn report_suite(self, first_failure: usize, found: &mut Findings) {
        if let Some([only]) = found.failures.get_mut(first_failure..)
            && only.output.is_empty()
        {
            only.output = self.text(Part::Output);
        }
        if self.has(Part::Failure) {
            found.add(Finding {
                kind: Kind::Log,
                message: self.text(Part::Failure),
                output: self.text(Part::Output),
                name: if self.name.is_empty() { "Unnamed suite".to_owned() } else { self.name },
                line: self.line,
                from_junit: true,
                ..Finding::default()
            });
        }
    }
}

fn runner(name: &str, container: Option<&str>, message: &str) -> Runner {
    if container.is_some_and(|suite| suite.starts_with("openshift-tests")) || name.contains("[Suite:openshift") {
        Runner::OpenShift
    } else if names::is_go_test(name)
        && (message.contains(".go:") || container.is_some_and(|suite| suite.contains('/')))
    {
        Runner::Go
    } else if name.contains("[It]") || name.contains(' ') && message.contains(".go:") {
        Runner::Ginkgo
    } else {
        Runner::Other
    }
}
