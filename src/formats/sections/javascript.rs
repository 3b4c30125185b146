//! Jest, Vitest and Mocha.
//!
//! ```text
//! FAIL src/cart.test.js         FAIL  cart.test.ts > cart > rolls       2 failing
//!   ● cart › rolls             TypeError: no wheel                      1) cart
//!     TypeError: no wheel       ❯ cart.test.ts:3:28                          rolls:
//! ```

use super::{Dialect, Extent, Mark, argument, joined, own_places, test};
use crate::formats::runner::name_pattern;
use crate::formats::{Finding, Rerun, Runner};
use crate::text::{dedent, squeeze};

pub const JEST: Dialect = Dialect {
    runner: &Runner { name: "jest", rerun: |failure| rerun("jest", failure), ..Runner::GUEST },
    starts: &["FAIL ", "● ", "Tests: "],
    ends: &[],
    extent: Extent::Indented,
    read: read_jest,
    explain: |finding| explain(finding).filter(|finding| finding.suite.is_some() || finding.location.is_some()),
};

fn read_jest(line: &str, file: Option<&str>) -> Option<Mark> {
    if let Some(title) = line.strip_prefix("● ").filter(|title| *title != "Console" && !title.ends_with(':')) {
        let name = if title == "Test suite failed to run" { file? } else { title };
        return Some(Mark::Heading(Finding { alias: Some(name.replace(" › ", " ")), ..test(name, file) }));
    }
    if let Some(file) = regex!(r"^FAIL +(?:\S+ +)?(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$").captures(line) {
        return Some(Mark::Suite(file[1].trim_start_matches("./").to_owned()));
    }
    if regex!(r"^Tests: .*\d+ passed, \d+ total").is_match(line) && !line.contains("failed") {
        return Some(Mark::Passed);
    }
    (line.starts_with("PASS ") || line.starts_with("Test Suites: ")).then_some(Mark::End)
}

fn explain(finding: Finding) -> Option<Finding> {
    let lines = || finding.message.lines().map(str::trim).filter(|line| !line.is_empty());
    let compared = joined(lines().take(6).filter(|line| regex!(r"^(Expected|Received)\b.*: ").is_match(line)));
    let first = lines().next()?;
    let headline = match compared {
        Some(compared) if first.starts_with("expect(") => Some(compared),
        _ => joined(lines().take(if first.ends_with(':') { 2 } else { 1 })),
    };
    let frames = regex!(r"(?m)^\s*(?:at|❯) (?:.*[ (])?(?:file://)?([^\s()]+):(\d+):\d+\)?$");
    let location = own_places(frames, &finding.message).next();
    Some(Finding { headline, location, ..finding })
}

fn rerun(tool: &str, failure: &Rerun) -> Option<String> {
    let file = failure.suite.and_then(argument).map_or_default(|file| format!(" {file}"));
    if failure.suite == Some(failure.name) {
        return Some(format!("npx {tool}{file}"));
    }
    let pattern = name_pattern(&failure.name.replace(" › ", " ").replace(" > ", " "));
    Some(format!("npx {tool}{file} {} {}", if tool == "mocha" { "--grep" } else { "-t" }, argument(&pattern)?))
}

pub const VITEST: Dialect = Dialect {
    runner: &Runner { name: "vitest", rerun: |failure| rerun("vitest run", failure), ..Runner::GUEST },
    starts: &["FAIL ", "Tests  "],
    ends: &[],
    extent: Extent::Marked,
    read: read_vitest,
    // Tests with one error share a section, whose text follows the last of their headings.
    explain: |finding| explain(finding.clone()).or(Some(finding)),
};

fn read_vitest(line: &str, _: Option<&str>) -> Option<Mark> {
    if let Some(heading) = regex!(r"^FAIL +(?:\S+ +)?(\S+\.[cm]?[jt]sx?) (?:> (.+)|\[ \S+ \])$").captures(line) {
        return Some(Mark::Heading(test(heading.get(2).map_or(&heading[1], |name| name.as_str()), Some(&heading[1]))));
    }
    if regex!(r"^Tests  \d+ passed").is_match(line) {
        return Some(Mark::Passed);
    }
    (line.starts_with('⎯') || line.starts_with("Test Files ")).then_some(Mark::End)
}

pub const MOCHA: Dialect = Dialect {
    runner: &Runner { name: "mocha", rerun: |failure| rerun("mocha", failure), ..Runner::GUEST },
    starts: &[],
    ends: &[" failing"],
    extent: Extent::Marked,
    read: read_mocha,
    explain: explain_mocha,
};

fn read_mocha(line: &str, list: Option<&str>) -> Option<Mark> {
    if regex!(r"^\d+ failing$").is_match(line) {
        return Some(Mark::Suite(String::new()));
    }
    list?;
    match regex!(r"^\d+\)(?: (.*))?$").captures(line) {
        Some(heading) => Some(Mark::Heading(test(heading.get(1).map_or("", |title| title.as_str()), None))),
        None => {
            regex!(r"^(npm |error Command|The command |##\[|make\S*: |\d+ passing)").is_match(line).then_some(Mark::End)
        }
    }
}

/// The title goes on, a level on each line, up to a colon.
fn explain_mocha(finding: Finding) -> Option<Finding> {
    let text = format!("{}\n{}", finding.name, finding.message);
    let parts = regex!(r"^((?:.*\n){0,8}?.*):\n((?s:.*?)\n\s+at (?s:.*?))(?:\n\n\n|$)|^((?:.*\n){0,8}?.*):\n((?s:.*))")
        .captures(&text)?;
    let (name, message) = (parts.get(1).or(parts.get(3))?.as_str(), parts.get(2).or(parts.get(4))?.as_str());
    explain(Finding { name: squeeze(name), message: dedent(message), ..finding })
}
