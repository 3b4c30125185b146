//! RSpec.
//!
//! ```text
//! Failures:
//!   1) Cart adds the fee
//!      Failure/Error: expect(total).to eq(12)
//!        expected: 12
//!      # ./spec/cart_spec.rb:5:in 'block (2 levels)'
//! rspec ./spec/cart_spec.rb:4 # Cart adds the fee
//! ```

use super::{Dialect, Extent, Mark, argument, joined, own_places, test};
use crate::formats::{Finding, Runner};

pub const RSPEC: Dialect = Dialect {
    runner: &Runner {
        name: "rspec",
        rerun: |failure| Some(format!("rspec {} -e {}", argument(failure.suite?)?, argument(failure.name)?)),
        ..Runner::GUEST
    },
    starts: &["Failures:", "rspec "],
    ends: &[" 0 failures"],
    extent: Extent::Indented,
    read,
    explain,
};

fn read(line: &str, list: Option<&str>) -> Option<Mark> {
    if let Some(entry) = regex!(r"^rspec '?([^\s:\[]+\.rb)\S* # (.+)").captures(line) {
        return Some(Mark::Entry(test(&entry[2], Some(&entry[1]))));
    }
    match (line, regex!(r"^\d+\) (.+)").captures(line).filter(|_| list.is_some())) {
        ("Failures:", _) => Some(Mark::Suite(String::new())),
        (_, Some(heading)) => Some(Mark::Heading(test(&heading[1], None))),
        _ if regex!(r"^\d+ examples?, 0 failures$").is_match(line) => Some(Mark::Passed),
        _ => (!line.is_empty()).then_some(Mark::End),
    }
}

fn explain(finding: Finding) -> Option<Finding> {
    let text = &finding.message[finding.message.find("Failure/Error:")?..];
    // The first paragraph quotes the source.
    let said = text.split_once("\n\n").or(text.split_once('\n')).map_or(text, |(_, said)| said);
    let headline =
        joined(said.lines().take_while(|line| !line.is_empty() && !line.trim_start().starts_with("# ")).take(3));
    let location = own_places(regex!(r"# (\S+\.rb):(\d+)"), text).next();
    Some(Finding { headline, location, ..finding })
}
