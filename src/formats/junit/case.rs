//! What one `testcase` element means.

use super::element::{Part, Stated};
use super::go_package;
use super::input::unescape;
use crate::formats::go_test::GO;
use crate::formats::{Collector, Finding, JunitCase, Runner, ci_operator, ginkgo, names};
use crate::labels::counted;
use crate::model::{Kind, Status};
use crate::scan::{Excerpt, colour};
use crate::text::{dedent, shorten, squeeze};
use crate::vocabulary::{SourceLine, time};
use std::borrow::Cow;

const ARGUMENT_BYTES: usize = 200;

#[derive(Default)]
pub struct Case {
    pub name: String,
    class: String,
    stated: Stated,
    is_informing: bool,
    /// TestNG lists set-up and clean-up among the tests.
    is_set_up: bool,
    /// The failures and errors that a suite's header counts.
    declared_failures: u64,
    pub has_cases: bool,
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
                "status" | "result" if case.stated == Stated::Nothing => case.stated = Stated::of(&value),
                "time" | "duration" => case.seconds = amount(&value),
                "duration-ms" => case.seconds = amount(&value).map(|millis| millis / 1000.0),
                "is-config" => case.is_set_up = value == "true",
                "failures" | "errors" => case.declared_failures += u64::from(value.parse().unwrap_or(0u32)),
                "file" => case.file = Some(unescape(&value)),
                "line" => case.file_line = value.parse().ok(),
                _ => case.set_property(key, &value),
            }
        }
        case
    }

    pub fn set_property(&mut self, name: &str, value: &str) {
        self.is_informing |= name == "lifecycle" && value == "informing";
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
            self.stated == Stated::Passed && memchr::memmem::find(text.as_bytes(), b"Attempt #1 Failed.").is_some()
        };
        match self.stated {
            Stated::SurelyPassed | Stated::SurelySkipped => None,
            Stated::Interrupted if self.has(Part::Failure) => Some(Status::Unfinished),
            _ if self.stated == Stated::Failed || self.has(Part::Failure) => Some(Status::Failed),
            _ if self.has(Part::Flake) || self.has(Part::Rerun) || self.parts.iter().any(was_retried) => {
                Some(Status::Flaky)
            }
            _ => None,
        }
    }

    /// Ginkgo ends the first line of a spec's output with its time.
    fn times(&self) -> Option<(i64, i64)> {
        let (.., output) =
            self.parts.iter().find(|(part, _, text)| *part == Part::Output && text.starts_with("&gt; Enter"))?;
        let from = time::of_ginkgo(output.lines().next()?)?;
        Some((from, from + (self.seconds?.min(1e7) * 1000.0) as i64))
    }

    fn has_run(&self) -> bool {
        let is_skipped = matches!(self.stated, Stated::Skipped | Stated::SurelySkipped | Stated::Interrupted);
        !is_skipped && !self.is_set_up && !self.has(Part::Skip)
    }

    /// `container` names the suite element around it. A case that is not whole may have lost its failure.
    pub fn report(mut self, container: Option<&str>, is_whole: bool, found: &mut Collector) {
        let status = self.outcome();
        if status.is_none() && !(is_whole && self.has_run()) {
            return;
        }
        // Without them, a pass with other arguments would read as a retry.
        if self.has(Part::Argument) {
            self.name += &format!("({})", shorten(&self.text(Part::Argument).replace("\n\n", ", "), ARGUMENT_BYTES));
        }
        let package = go_package::named_by(&self.class, &self.name);
        let suite = Some(self.class.as_str()).filter(|class| !class.is_empty()).or(container);
        let name = match squeeze(&self.name) {
            name if name.is_empty() => suite.unwrap_or("Unnamed test").to_owned(),
            name if names::has_node(&name) => names::spec_name(&name),
            name => name,
        };
        let is_step = matches!(container, Some("step graph" | "operator")) || suite == Some("e2e.go");
        let is_test = !is_step && package.is_none();
        let Some(status) = status else {
            let is_first_pass = found.pass(names::test_id(suite, &name));
            found.passes.ran_in_junit += usize::from(is_first_pass && is_test && !names::is_suite_node(&name));
            found.passes.times.extend(self.times().filter(|_| is_test));
            if let Some(package) = &package {
                found.passes.whole_suites.insert(names::suite_id(Some(package)));
                found.passed_at = Some(self.line);
            }
            return;
        };
        found.passes.ran_in_junit += usize::from(is_test);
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
            runner: Runner::of(&JunitCase {
                name: &self.name,
                container: container.unwrap_or_default(),
                message: &message,
            }),
            written_name: (name != self.name).then(|| self.name.clone()),
            name,
            suite: suite.map(str::to_owned),
            message,
            output,
            location: self.file.zip(self.file_line).map(|(file, line)| SourceLine { file, line }),
            seconds: self.seconds,
            line: self.line,
            from_junit: true,
            is_informing: self.is_informing,
            ..Finding::default()
        };
        if let Some(package) = package {
            return go_package::findings(&package, finding).into_iter().for_each(|test| found.add(test));
        }
        // go-junit-report's names for a package that did not build.
        if matches!(finding.name.as_str(), "[build failed]" | "[setup failed]") {
            (finding.kind, finding.runner, finding.alias) = (Kind::Build, Some(GO), finding.suite.clone());
            finding.name = format!("{} {}", suite.unwrap_or_default(), finding.name);
        }
        ci_operator::recognise_step(&mut finding, container.unwrap_or_default());
        found.add(finding);
    }

    /// A suite's own error is a failure too, and its output serves the failures that have none.
    pub fn report_suite(self, first_failure: usize, found: &mut Collector) {
        if let Some([only]) = found.failures.list.get_mut(first_failure..)
            && only.output.is_empty()
        {
            only.output = self.text(Part::Output);
        }
        let is_unshown =
            self.declared_failures > 0 && found.failures.list.len() == first_failure && !self.has(Part::Failure);
        let count = counted(self.declared_failures as usize, "failure");
        if is_unshown && self.has_cases && found.doubts.is_empty() {
            found
                .doubts
                .push(format!("the suite on line {} counts {count}, but none of its cases shows one", self.line));
        }
        // A suite that could not be loaded has no case to show its failure.
        if self.has(Part::Failure) || is_unshown && !self.has_cases {
            found.add(Finding {
                kind: Kind::Log,
                headline: is_unshown.then(|| format!("The suite counts {count}, and lists no case.")),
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

fn amount(text: &str) -> Option<f64> {
    text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
}
