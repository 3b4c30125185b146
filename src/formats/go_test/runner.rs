//! How `go test` names its tests, and runs one again.

use crate::formats::runner::name_pattern;
use crate::formats::{JunitCase, Rerun, Runner, names};
use crate::model::Kind;
use crate::text::shell_quoted;

pub const GO: &Runner = &Runner { name: "go", wrote, rerun, fails_suites: true, ..Runner::PLAIN };

fn wrote(case: &JunitCase) -> bool {
    names::is_go_test(case.name) && (case.message.contains(".go:") || case.container.contains('/'))
}

fn rerun(failure: &Rerun) -> Option<String> {
    let package = package(failure);
    if failure.kind != Kind::Test {
        return Some(format!("go test -count=1 {}", package?));
    }
    let levels: Vec<String> = failure.name.split('/').map(|level| format!("^{}$", name_pattern(level))).collect();
    let pattern = shell_quoted(&levels.join("/"));
    let flag = if failure.name.starts_with("Benchmark") { "-run '^$' -bench" } else { "-run" };
    let race = if failure.message.contains("race detected") { " -race" } else { "" };
    Some(format!("go test -count=1{race} {flag} {pattern} {}", package.as_deref().unwrap_or("./...")))
}

/// As an argument: a folder, or an import path.
fn package(failure: &Rerun) -> Option<String> {
    let name = failure.folder.or(failure.suite)?;
    if name == "command-line-arguments" || !regex!(r"^\w[\w.~/-]*$").is_match(name) {
        return None;
    }
    Some(if failure.folder.is_some() { format!("./{name}") } else { name.to_owned() })
}
