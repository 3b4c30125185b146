//! gocheck, whose suites run within one Go test.
//!
//! ```text
//! FAIL: well_test.go:30: wellSuite.TestDraw
//! well_test.go:36:
//!     c.Assert(buckets, Equals, 5)
//! ... obtained int = 2
//! ```

use super::{Dialect, Extent, Mark, argument, joined, own_places, test};
use crate::formats::{Finding, Runner};

pub const GOCHECK: Dialect = Dialect {
    runner: &Runner {
        name: "gocheck",
        rerun: |failure| Some(format!("go test -check.f {}", argument(&format!("{}$", failure.name))?)),
        runs_within: Some("go"),
        ..Runner::GUEST
    },
    starts: &["FAIL: ", "PANIC: "],
    ends: &[],
    extent: Extent::Marked,
    read,
    explain,
};

fn read(line: &str, _: Option<&str>) -> Option<Mark> {
    match regex!(r"^(?:FAIL|PANIC): \S+:\d+: (\w+\.\w+)$").captures(line) {
        Some(heading) => Some(Mark::Heading(test(&heading[1], None))),
        None => regex!(r"^(-{70}$|OOPS: |(PASS|START|SKIP): |--- FAIL)").is_match(line).then_some(Mark::End),
    }
}

fn explain(finding: Finding) -> Option<Finding> {
    let headline = joined(finding.message.lines().filter_map(|line| line.strip_prefix("... ")).take(2));
    // A panic's frames in the test's own folder are relative.
    let location = own_places(regex!(r"(?m)^([^/\s]\S*\.go):(\d+):?$"), &finding.message).next();
    Some(Finding { headline, location, ..finding })
}
