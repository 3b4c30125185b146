//! Bazel's test targets, and GoogleTest.
//!
//! ```text
//! ==================== Test output for //shop:cart_test:
//! [ RUN      ] CartTest.Adds
//! shop/cart_test.cc:45: Failure
//! [  FAILED  ] CartTest.Adds (2 ms)
//! //shop:cart_test                         FAILED in 0.4s
//! ```

use super::{Dialect, Extent, Mark, argument, joined, own_places, test};
use crate::formats::{Finding, Role, Runner, likely};
use crate::model::{Kind, Status};

pub const GTEST: Dialect = Dialect {
    runner: &Runner {
        name: "gtest",
        rerun: |failure| Some(format!("GTEST_FILTER={} ctest", argument(failure.name)?)),
        ..Runner::GUEST
    },
    starts: &["[ RUN      ] ", "[  PASSED  ] "],
    ends: &[],
    extent: Extent::Judged,
    read: read_gtest,
    explain: explain_gtest,
};

fn read_gtest(line: &str, _: Option<&str>) -> Option<Mark> {
    let (word, name) = line.strip_prefix("[ ")?.split_once("] ")?;
    match word.trim() {
        "RUN" => Some(Mark::Heading(Finding {
            alias: name.split_once('.').map(|(_, name)| name.to_owned()),
            ..test(name, None)
        })),
        "FAILED" => Some(Mark::Failed),
        "OK" | "SKIPPED" => Some(Mark::End),
        "PASSED" => Some(Mark::Passed),
        _ => None,
    }
}

fn explain_gtest(finding: Finding) -> Option<Finding> {
    let failure = regex!(r"(?m)^(\S+?)[:(](\d+)\)?: (?:Failure|error:)");
    let said = failure.find(&finding.message).map(|start| &finding.message[start.end()..]);
    let lines =
        said.unwrap_or_default().trim_start().lines().take_while(|line| !line.is_empty() && !failure.is_match(line));
    let (headline, location) = (joined(lines.take(5)), own_places(failure, &finding.message).next());
    Some(Finding { headline, location, ..finding })
}

pub const BAZEL: Dialect = Dialect {
    runner: &Runner {
        name: "bazel",
        rerun: |failure| Some(format!("bazel test {}", argument(failure.name)?)),
        ..Runner::GUEST
    },
    starts: &["==================== Test output for ", "//", "@"],
    ends: &[],
    extent: Extent::Listed,
    read: read_bazel,
    explain: |finding| Some(Finding { headline: likely::headline_of(&finding.message), ..finding }),
};

fn read_bazel(line: &str, _: Option<&str>) -> Option<Mark> {
    let target = |name: &str| Finding { kind: Kind::Step, role: Role::RunsTests, ..test(name, None) };
    if let Some(heading) = regex!(r"^=+ Test output for (\S+?)(?: \(.*\))?:$").captures(line) {
        return Some(Mark::Heading(target(&heading[1])));
    }
    if let Some(entry) = regex!(r"^(@*[\w~+.-]*//\S*) +((FAILED|TIMEOUT|FLAKY),? (?:in|failed) .*)").captures(line) {
        let status = if &entry[3] == "FLAKY" { Status::Flaky } else { Status::Failed };
        return Some(Mark::Entry(Finding { status, message: entry[2].to_owned(), ..target(&entry[1]) }));
    }
    (line.len() == 80 && line.bytes().all(|byte| byte == b'=')).then_some(Mark::End)
}
