//! Formats nest: `go test` runs Ginkgo, openshift-tests runs Ginkgo, and any test may print another
//! runner's report. The runner that owns a stretch of lines has the say over them.

use super::collector::Span;
use super::{Collector, Finding, Role, Runner};
use crate::model::Kind;
use foldhash::HashSet;

/// Ginkgo may print deprecation notices between its verdict and that of the Go test around it.
const LINES_TO_WRAPPER: u32 = 60;

pub fn resolve(found: &mut Collector) {
    let mut spans = std::mem::take(&mut found.spans);
    spans.sort_by_key(|span| span.runner.name);
    for of_runner in spans.chunk_by(|a, b| a.runner == b.runner) {
        found.failures.list.retain(|finding| !is_quoted(finding, of_runner));
    }
    for of_runner in spans.chunk_by(|a, b| a.runner == b.runner) {
        mark_wrappers(&mut found.failures.list, of_runner);
    }
}

/// The spans are one runner's, in the order of their lines.
fn is_quoted(finding: &Finding, spans: &[Span]) -> bool {
    let start = finding.started.unwrap_or(finding.line);
    let Some(span) = spans.get(spans.partition_point(|span| *span.lines.end() < start)) else { return false };
    let may_quote =
        |runner: &Runner| span.runner.quotes.contains(&runner.name) || runner.is_guest && !span.runner.is_guest;
    span.lines.contains(&start) && finding.runner.is_some_and(may_quote)
}

/// The test in which a failed suite ran has failed only through that suite.
fn mark_wrappers(findings: &mut [Finding], suites: &[Span]) {
    let Some(outer) = suites[0].runner.runs_within else { return };
    let is_outer_test =
        |test: &Finding| test.kind == Kind::Test && test.runner.is_some_and(|runner| runner.name == outer);
    let mut tests: Vec<&mut Finding> = findings.iter_mut().filter(|finding| is_outer_test(finding)).collect();
    tests.sort_by_key(|test| test.line);
    let identity = |test: &Finding| (test.name.clone(), test.suite.clone());
    let mut wrappers = HashSet::default();
    for suite in suites.iter().filter(|suite| suite.failed) {
        let end = *suite.lines.end();
        let Some(next) = tests.get(tests.partition_point(|test| test.line < end)) else { continue };
        if next.started.map_or(next.line - end <= LINES_TO_WRAPPER, |started| started < end) {
            wrappers.insert(identity(next));
        }
    }
    // Without its start, a repeat of the log's end shows the wrapper by itself.
    for test in tests.into_iter().filter(|test| !wrappers.is_empty() && wrappers.contains(&identity(test))) {
        test.role = Role::RunsTests;
    }
}
