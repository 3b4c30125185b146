//! Kubernetes' unit and integration jobs write one case for each Go package, with its failed tests' output joined.
//!
//! ```text
//! <testcase classname="[sig-node] k8s.io/kubernetes/pkg" name="kubelet"><failure>--- FAIL: TestSync (0.1s)…
//! ```

use crate::formats::go_test::GO;
use crate::formats::{Finding, LogParser};
use crate::model::Kind;

/// The import path, if a case is named like a package.
pub fn named_by(class: &str, name: &str) -> Option<String> {
    // Every case comes through here, and most have a sentence for a name.
    if name.contains(' ') {
        return None;
    }
    let parent = regex!(r"^(?:\[[\w-]+\] )?((?:[a-z0-9-]+\.)+[a-z]+(?:/[\w.-]+)+|k8s\.io)$").captures(class)?;
    regex!(r"^[a-z0-9][\w.-]*$").is_match(name).then(|| format!("{}/{name}", &parent[1]))
}

/// One for each test that the failure of the package names, or else one for the package.
pub fn findings(package: &str, failure: Finding) -> Vec<Finding> {
    let mut parser = LogParser::default();
    parser.block(format!("{}\nFAIL\t{package}\t0s\n", failure.message).as_bytes());
    let mut tests = parser.finish("").failures.list;
    tests.retain(|test| test.kind == Kind::Test);
    let suite = Some(package.to_owned());
    if tests.is_empty() {
        return vec![Finding { kind: Kind::Log, runner: Some(GO), name: package.to_owned(), suite, ..failure }];
    }
    let in_case = |test| Finding { suite: suite.clone(), line: failure.line, started: None, from_junit: true, ..test };
    tests.into_iter().map(in_case).collect()
}
