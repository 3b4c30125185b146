//! A command that runs one test again.

use super::links::escape_pattern;
use crate::formats::names;
use crate::report::{Failure, Kind, Runner};
use crate::sources::Site;

/// For a POSIX shell. Names hold no control characters by the time they are in a report.
fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn command(failure: &Failure, site: &Site) -> Option<String> {
    let suite = failure.suite.as_deref();
    let package = suite
        .filter(|suite| *suite != "command-line-arguments" && regex!(r"^\w[\w.~/-]*$").is_match(suite))
        .map(|package| match package.split('/').next() {
            Some(host) if host.contains('.') => package.to_owned(),
            _ => format!("./{package}"),
        });
    match (failure.kind, failure.runner) {
        (Kind::Test, Runner::Go) => {
            let levels: Vec<String> =
                failure.name.split('/').map(|level| format!("^{}$", escape_pattern(level))).collect();
            let flag = if failure.name.starts_with("Benchmark") { "-run '^$' -bench" } else { "-run" };
            let race = if failure.message.contains("race detected") { " -race" } else { "" };
            Some(format!(
                "go test -count=1{race} {flag} {} {}",
                quote(&levels.join("/")),
                package.as_deref().unwrap_or("./...")
            ))
        }
        (Kind::Build | Kind::Log, Runner::Go) => Some(format!("go test -count=1 {}", package?)),
        (Kind::Test, Runner::Ginkgo) if !names::is_suite_node(&failure.name) => {
            // Ginkgo matches the suite's name and the spec's text, which has its spaces as written and no labels.
            let spaced = |text: &str| escape_pattern(text).replace(' ', " +");
            let pattern = match names::split_last_tag(&failure.name) {
                Some((text, tag)) => format!(r"{}( +\[{}\])? *$", spaced(text), spaced(tag)),
                None => format!("{} *$", spaced(&failure.name)),
            };
            let focus = format!("--focus={}", quote(&format!(" {pattern}")));
            Some(match suite.and_then(|suite| site.suite(suite)) {
                Some((_, folder)) => format!("ginkgo {focus} ./{folder}"),
                None => format!("ginkgo -r {focus}"),
            })
        }
        (Kind::Test, Runner::OpenShift) if !failure.name.starts_with('-') => {
            Some(format!("openshift-tests run-test {}", quote(&failure.name)))
        }
        _ => None,
    }
}
