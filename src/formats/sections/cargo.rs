//! `cargo test` and nextest.
//!
//! ```text
//! test tests::adds ... FAILED                          FAIL [   0.004s] (2/3) shop tests::adds
//! ---- tests::adds stdout ----                    stderr ───
//! thread 'tests::adds' panicked at src/lib.rs:3:45:
//! ```

use super::{Dialect, Extent, Mark, argument, joined, own_places, test};
use crate::formats::{Finding, Rerun, Runner};
use crate::model::Status;

pub const CARGO: Dialect = Dialect {
    runner: &Runner { name: "cargo", rerun, ..Runner::GUEST },
    starts: &["test ", "---- ", "FAIL [", "TRY ", "FLAKY ", "SIG", "TIMEOUT [", "Summary ["],
    ends: &[],
    extent: Extent::Marked,
    read,
    explain,
};

/// Within a section of nextest, `is_nested`, the test's own harness reports it again.
fn read(line: &str, is_nested: Option<&str>) -> Option<Mark> {
    let status = regex!(r"^(?:TRY \d+ )?([A-Z]+)(?: \d+/\d+)? \[[ >\d.]+s\] (?:\(.*?\) )?(\S+) (\S+)$");
    if let Some(parts) = status.captures(line) {
        let finding = test(&parts[3], Some(&parts[2]));
        return Some(match &parts[1] {
            "FLAKY" => Mark::Entry(Finding { status: Status::Flaky, ..finding }),
            word if matches!(word, "FAIL" | "TIMEOUT" | "ABORT") || word.starts_with("SIG") => Mark::Quoting(finding),
            _ => Mark::End,
        });
    }
    if line.starts_with("Summary [") {
        return Some(if line.contains("failed") || line.contains("timed out") { Mark::End } else { Mark::Passed });
    }
    if is_nested.is_some() {
        return regex!(r"^(─{8}|-{12}$|error: test run failed|Cancel)").is_match(line).then_some(Mark::End);
    }
    if let Some(heading) = regex!(r"^---- (.+) stdout ----$").captures(line) {
        return Some(Mark::Heading(test(&heading[1], None)));
    }
    if let Some(entry) = regex!(r"^test (.+?)(?: - should panic)? \.\.\. FAILED$").captures(line) {
        return Some(Mark::Entry(test(&entry[1], None)));
    }
    if line.starts_with("test result: ok.") {
        return Some(Mark::Passed);
    }
    (line == "failures:" || line.starts_with("test result: ")).then_some(Mark::End)
}

fn explain(finding: Finding) -> Option<Finding> {
    let text = &finding.message;
    // Before Rust 1.73, the message stood in quotes before the place.
    let panic = regex!(r"panicked at (?:'((?s:.*?))', \S+:\d+|\S+:\n(.*(?:\n\s+(?:left|right): .*)*))").captures(text);
    let said = panic.and_then(|panic| panic.get(1).or(panic.get(2)));
    let returned = || regex!(r"(?m)^\s*(Error: .*)").captures(text)?.get(1);
    let headline = said.or_else(returned).and_then(|said| joined(said.as_str().lines().take(3)));
    let location = own_places(regex!(r"(?:panicked at |', )(\S+\.rs):(\d+)"), text).next();
    Some(Finding { headline, location, ..finding })
}

fn rerun(failure: &Rerun) -> Option<String> {
    // A documentation test is named by its file and line.
    if let Some((_, item)) = failure.name.split_once(" - ") {
        return Some(format!("cargo test --doc {}", argument(item.split(" (line").next()?)?));
    }
    let package = failure.suite.and_then(|suite| argument(suite.split("::").next()?));
    let package = package.map_or_default(|package| format!(" -p {package}"));
    Some(format!("cargo test{package} {} -- --exact", argument(failure.name)?))
}
