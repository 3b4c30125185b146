//! The steps of ci-operator and kubetest, on the console and in JUnit.
//!
//! ```text
//! INFO[2024-02-14T21:02:51Z] Logs for container test in pod e2e-aws-install:
//! ...the step's output...
//! INFO[2024-02-14T21:02:51Z] Step e2e-aws-install failed after 20m57s.
//! ERRO[2024-02-14T21:13:23Z] Some steps failed:
//!   * could not run steps: step e2e-aws failed: ...
//! ```

use super::prow_log::why_stopped;
use super::{Collector, Finding, Format, Line, Role, StepRun, likely};
use crate::model::Kind;
use crate::pattern::rule;
use crate::scan::Excerpt;
use crate::text::{dedent, go_seconds, lossy};
use crate::vocabulary::time;

/// A step's error is at the end of its output.
const STEP_LINES: usize = 200;
/// What a later line takes back is among this many latest failures.
const RETRY_REACH: usize = 100;
/// For the timeline.
const MOST_STEPS: usize = 200;

#[derive(Default)]
pub struct CiOperator {
    /// The pod or build whose output is being printed.
    printing: Option<Printing>,
    /// The latest output, under its pod's name.
    printed: Vec<(String, String)>,
    errors: Option<(u32, Excerpt)>,
}

struct Printing {
    name: String,
    kind: Kind,
    position: u64,
    line: u32,
}

impl Format for CiOperator {
    #[inline]
    fn line(&mut self, line: &Line, found: &mut Collector) {
        if let [b'I' | b'E' | b'W', _, _, _, b'[', b'2', ..] = line.text {
            self.entry(line, found);
        } else if let Some((_, errors)) = &mut self.errors {
            errors.push_line(line.text);
        }
    }

    fn finish(&mut self, end: &Line, found: &mut Collector) {
        self.end_printing(end, found);
        let Some((line, errors)) = self.errors.take() else { return };
        disown_entrypoints(line, found);
        let message = dedent(&errors.into_text());
        let headline = message.lines().next().map(|first| first.trim_start_matches("* ").to_owned());
        // What the failed container printed follows three dashes.
        let printed = message.split_once("\n---\n").and_then(|(_, printed)| likely::headline_of(printed));
        let headline = printed.or(headline);
        let name = regex!(r"could not run steps: step (\S+) failed")
            .captures(&message)
            .map_or("ci-operator".to_owned(), |step| step[1].to_owned());
        found.add(Finding {
            kind: Kind::Step,
            role: Role::Summary,
            name,
            message,
            headline,
            line,
            ..Finding::default()
        });
    }
}

impl CiOperator {
    fn entry(&mut self, line: &Line, found: &mut Collector) {
        let text = lossy(line.text);
        let Some(entry) = regex!(r"^(?:INFO|ERRO|WARN)\[[\dT:-]+Z\] ?(.*)").captures(&text) else { return };
        let entry = entry.get(1).map_or("", |entry| entry.as_str());
        let is_own = regex!(r"^(Step |Running |Logs for container |Build |Some steps|Ran for |Reporting job state)")
            .is_match(entry);
        if !is_own {
            self.errors.iter_mut().for_each(|(_, errors)| errors.push_line(entry.as_bytes()));
            return;
        }
        self.finish(line, found);
        found.steps.extend(step_run(entry, &text, line.number).filter(|_| found.steps.len() < MOST_STEPS));
        let printing = |name: &str, kind| Printing {
            name: name.to_owned(),
            kind,
            position: line.before.position(),
            line: line.number,
        };
        if let Some(pod) = regex!(r"^Logs for container \S+ in pod (\S+):").captures(entry) {
            self.printing = Some(printing(&pod[1], Kind::Step));
        } else if let Some(build) = regex!(r"^Build (\S+) failed, printing logs:").captures(entry) {
            self.printing = Some(printing(&build[1], Kind::Build));
        } else if let Some(build) = regex!(r"^Build (\S+) succeeded").captures(entry) {
            let latest = found.failures.list.len().saturating_sub(RETRY_REACH)..;
            found
                .failures
                .list
                .extract_if(latest, |failed| failed.role == Role::Suspect && failed.name == build[1])
                .for_each(drop);
        } else if let Some(step) = regex!(r"^Step (\S+) failed after (\S+)\.").captures(entry) {
            let printed = self.printed.extract_if(.., |(pod, _)| *pod == step[1]).map(|(_, text)| text);
            let message = printed.collect::<Vec<_>>().join("\n");
            let headline = why_stopped(&message);
            found.add(Finding {
                kind: Kind::Step,
                role: if headline.is_none() && FAILED_TESTS.is_match(&message) { Role::RunsTests } else { Role::Own },
                headline,
                name: step[1].to_owned(),
                seconds: go_seconds(&step[2]),
                message,
                line: line.number,
                ..Finding::default()
            });
        } else if entry.starts_with("Some steps failed:") {
            self.errors = Some((line.number, Excerpt::new(crate::limits::MESSAGE_BYTES)));
        } else if entry.starts_with("Reporting job state 'succeeded'") {
            found.passed_at = Some(line.number);
        }
    }

    fn end_printing(&mut self, end: &Line, found: &mut Collector) {
        let Some(Printing { name, kind, position, line }) = self.printing.take() else { return };
        disown_entrypoints(line, found);
        let printed = end.before.since(position);
        let lines: Vec<&str> = printed.lines().skip(1).collect();
        let message = dedent(&lines[lines.len().saturating_sub(STEP_LINES)..].join("\n"));
        if kind == Kind::Build {
            // ci-operator retries builds, so this one may yet succeed.
            found.add(Finding { kind, role: Role::Suspect, name, message, line: end.number, ..Finding::default() });
        } else {
            self.printed.drain(..self.printed.len().saturating_sub(16));
            self.printed.push((name, message));
        }
    }
}

fn step_run(entry: &str, whole: &str, line: u32) -> Option<StepRun> {
    let step = regex!(r"^(?:Step|Build) (\S+) (succeeded|failed) after (\S+?)\.?$").captures(entry)?;
    let to = time::rfc3339(whole)?;
    let from = to - (go_seconds(&step[3])?.min(1e7) * 1000.0) as i64;
    Some(StepRun { name: step[1].to_owned(), from, to, has_failed: &step[2] == "failed", source: String::new(), line })
}

/// Each step has an entrypoint like the job's. What it says in the step's quoted output is of that step alone.
fn disown_entrypoints(from_line: u32, found: &mut Collector) {
    let latest = found.failures.list.len().saturating_sub(RETRY_REACH)..;
    found.failures.list.extract_if(latest, |fault| fault.kind == Kind::Infra && fault.line > from_line).for_each(drop);
}

rules! {
    /// What shows, in a step's output, that the step ran tests and they failed.
    static FAILED_TESTS = [
        rule("a summary", "Ginkgo", r"^\s*Summarizing \d+ Failure", "Summarizing 2 Failures:"),
        rule("a suite's verdict", "Ginkgo", r"^\s*(FAIL! -|Test Suite Failed)", "FAIL! -- 1 Passed | 2 Failed"),
        rule("a test's verdict", "go test, gotestsum", r"^\s*(---|===) FAIL: ", "--- FAIL: TestCart (0.00s)"),
        rule("a package's verdict", "go test", r"^\s*FAIL\t", "FAIL\tshop/cart\t0.1s"),
        rule("a closing list", "openshift-tests", r"^\s*(Failing tests|Blocking test failures):", "Failing tests:"),
        rule("a count", "openshift-tests", r"^\s*error: \d+ (\w+ )?fail", "error: 2 fail, 30 pass, 4 skip (1m2s)"),
        rule("a last word", "openshift-tests", r"^\s*Suite run returned error", "Suite run returned error: 2 fail"),
    ];
}

/// Turns a JUnit case into a step if a harness wrote it. `container` is its test suite's name.
pub fn recognise_step(finding: &mut Finding, container: &str) {
    let is_kubetest = matches!(finding.suite.as_deref(), Some("e2e.go" | "kubetest" | "kubetest2"));
    let is_operator =
        matches!(container, "step graph" | "operator") || finding.name.starts_with("Run multi-stage test ");
    if !is_kubetest && !is_operator {
        return;
    }
    finding.kind = Kind::Step;
    finding.headline = why_stopped(&finding.message);
    finding.alias = regex!(r"(\S+) container \S+$").captures(&finding.name).map(|pod| pod[1].to_owned());
    let runs_tests =
        is_kubetest && regex!(r"^(\w+ )?Tests?$|[Gg]inkgo|^SkewTest$|^UpgradeTest$").is_match(&finding.name);
    finding.role =
        if finding.name == "Overall" || finding.name.starts_with("Run multi-stage test ") && finding.alias.is_none() {
            Role::Summary
        } else if finding.headline.is_none() && (runs_tests || FAILED_TESTS.is_match(&finding.message)) {
            Role::RunsTests
        } else {
            Role::Own
        };
}
