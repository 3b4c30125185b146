//! The Test Anything Protocol, as bats, tape and Node.js print it.
//!
//! ```text
//! not ok 2 counts the coins
//! # (in test file till.bats, line 23)
//! #   `[ "$coins" -eq 10 ]' failed
//! ```

use super::{Dialect, Extent, Mark, argument, joined, own_places, test};
use crate::formats::runner::name_pattern;
use crate::formats::{Finding, Rerun, Runner};

pub const TAP: Dialect = Dialect {
    runner: &Runner { name: "tap", rerun, ..Runner::GUEST },
    starts: &["not ok "],
    ends: &[],
    extent: Extent::Marked,
    read,
    explain,
};

fn read(line: &str, _: Option<&str>) -> Option<Mark> {
    match regex!(r"^not ok \d+ (?:- )?(.+?)(?: in \d+m?s(?:ec)?)?(?: # (.*))?$").captures(line) {
        Some(test) if test.get(2).is_some_and(|note| regex!(r"^(?i-u:todo|skip)").is_match(note.as_str())) => {
            Some(Mark::End)
        }
        Some(heading) => Some(Mark::Heading(test(&heading[1], None))),
        None => regex!(r"^(ok \d|\d+\.\.\d+$|\.\.\.$|# (Subtest|tests )|npm |make\S*: |##\[)")
            .is_match(line)
            .then_some(Mark::End),
    }
}

fn explain(finding: Finding) -> Option<Finding> {
    let is_own = |line: &&str| line.starts_with(['#', ' ']) || !finding.message.starts_with('#');
    let lines: Vec<&str> =
        finding.message.lines().take_while(is_own).map(|line| line.trim_start_matches('#')).collect();
    let message = crate::text::dedent(&lines.join("\n"));
    let command = message.lines().find(|line| regex!(r"^\s*`.*' failed").is_match(line));
    let fields =
        message.lines().filter(|line| regex!(r"^\s*(error|message|operator|expected|actual): +[^|>\s]").is_match(line));
    let headline = joined(command.into_iter()).or_else(|| joined(fields.take(3)));
    let location =
        own_places(regex!(r"(?:in test file |location: '|at: .*\()([^\s,:]+)(?:, line |:)(\d+)"), &message).next();
    let suite = location.as_ref().map(|place| place.file.clone()).filter(|file| file.ends_with(".bats"));
    Some(Finding { headline, location, suite, message, ..finding })
}

fn rerun(failure: &Rerun) -> Option<String> {
    Some(format!(
        "bats --filter {} {}",
        argument(&format!("^{}$", name_pattern(failure.name)))?,
        argument(failure.suite?)?
    ))
}
