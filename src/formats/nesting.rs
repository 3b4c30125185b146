//! Formats nest: `go test` runs Ginkgo, openshift-tests runs Ginkgo, and any test may print another
//! runner's report. The runner that owns a stretch of lines has the say over them.

use super::{Finding, Findings, Role};
use crate::order::Order;
use crate::report::{Kind, Runner};

/// Ginkgo may print deprecation notices between its verdict and that of the Go test around it.
const LINES_TO_WRAPPER: u32 = 60;

pub fn resolve(found: &mut Findings) {
    let spans = std::mem::take(&mut found.spans);
    let of = |runner| spans.iter().filter(|span| span.runner == runner).collect::<Vec<_>>();
    let (suites, consoles) = (of(Runner::Ginkgo), of(Runner::OpenShift));
    let start = |finding: &Finding| finding.started.unwrap_or(finding.line);

    found.failures.retain(|finding| {
        let within = |spans: &[&super::finding::Span]| {
            let at = spans.partition_point(|span| *span.lines.end() < start(finding));
            spans.get(at).is_some_and(|span| span.lines.contains(&start(finding)))
        };
        match finding.runner {
            Runner::Go => !within(&suites) && !within(&consoles),
            Runner::Ginkgo => !within(&consoles),
            _ => true,
        }
    });

    let mut go_tests: Vec<&mut Finding> = found
        .failures
        .iter_mut()
        .filter(|finding| finding.runner == Runner::Go && finding.kind == Kind::Test)
        .collect();
    go_tests.order_by(|test| test.line);
    let mut wrappers = foldhash::HashSet::default();
    for suite in suites.iter().filter(|suite| suite.failed) {
        let end = *suite.lines.end();
        let next = go_tests.get(go_tests.partition_point(|test| test.line < end));
        let wrapper = next.filter(|test| test.started.map_or(test.line - end <= LINES_TO_WRAPPER, |line| line < end));
        wrappers.extend(wrapper.map(|test| (test.name.clone(), test.suite.clone())));
    }
    for test in go_tests {
        // Without its start, a repeat of the log's end shows the wrapper by itself.
        if !wrappers.is_empty() && wrappers.contains(&(test.name.clone(), test.suite.clone())) {
            test.role = Role::RunsTests;
        }
    }
}
