//! pytest and unittest.
//!
//! ```text
//! _______ TestCart.test_adds[2] _______          FAIL: test_parks (test_van.VanTest)
//! E       assert 3 == 2                          ----------------------------------
//! tests/test_cart.py:9: AssertionError           Traceback (most recent call last):
//! FAILED tests/test_cart.py::TestCart::test_adds[2] - assert 3 == 2
//! ```

use super::{Dialect, Extent, Mark, argument, joined, own_places, test};
use crate::formats::{Finding, Rerun, Runner};
use crate::text::dedent;

pub const PYTEST: Dialect = Dialect {
    runner: &Runner { name: "pytest", rerun: rerun_pytest, ..Runner::GUEST },
    starts: &["_", "==", "FAILED ", "ERROR "],
    ends: &[],
    extent: Extent::Marked,
    read: read_pytest,
    explain: explain_pytest,
};

fn read_pytest(line: &str, _: Option<&str>) -> Option<Mark> {
    if let Some(heading) = regex!(r"^_+ (?:ERROR (?:at \w+ of|collecting) )?([^_ ].*?|_\w.*?) _+$").captures(line) {
        // The closing list has the class, with the file.
        let name = regex!(r"^(?:\w+\.)+(test|[A-Za-z_]\w*\[)").replace(&heading[1], "$1");
        return Some(Mark::Heading(test(&name, None)));
    }
    if let Some(entry) =
        regex!(r"^(?:FAILED|ERROR) (\S+?\.py(?:::\w+)*?)(?:::(\w+(?:\[.*?\])?))?(?: - (.*))?$").captures(line)
    {
        let finding = entry.get(2).map_or_else(|| test(&entry[1], None), |name| test(name.as_str(), Some(&entry[1])));
        let message = entry.get(3).map_or("", |said| said.as_str()).to_owned();
        return Some(Mark::Entry(Finding { message, ..finding }));
    }
    let banner = regex!(r"^={2,} (.*) ={2,}$").captures(line)?;
    let has_passed = regex!(r"^\d+ passed.* in \d").is_match(&banner[1]) && !banner[1].contains("error");
    Some(if has_passed { Mark::Passed } else { Mark::End })
}

fn explain_pytest(finding: Finding) -> Option<Finding> {
    let captured =
        regex!(r"(?m)^-+ Captured .* -+$").find(&finding.message).map_or(finding.message.len(), |line| line.start());
    let (message, output) = finding.message.split_at(captured);
    // With chained exceptions, the last is the one that failed the test.
    let errors = regex!(r"(?m)(?:^E(?: .*)?\n?)+").find_iter(message).last().map(|errors| errors.as_str());
    let mut said = errors.unwrap_or_default().lines().map(|line| line[1..].trim()).filter(|line| !line.is_empty());
    let first = said.next();
    let headline =
        joined(first.into_iter().chain(said.next().filter(|_| first.is_some_and(|first| first.ends_with(':')))));
    let location = own_places(regex!(r"(?m)^(\S+\.py):(\d+):"), message).last();
    let is_pytest = headline.is_some() || location.is_some() || message.contains("Traceback (most");
    is_pytest.then(|| Finding {
        headline,
        location,
        message: dedent(message),
        output: dedent(output),
        ..finding.clone()
    })
}

fn rerun_pytest(failure: &Rerun) -> Option<String> {
    Some(match failure.suite {
        Some(suite) if suite.contains(".py") => format!("pytest {}", argument(&format!("{suite}::{}", failure.name))?),
        _ if failure.name.ends_with(".py") => format!("pytest {}", argument(failure.name)?),
        _ => format!("pytest -k {}", argument(failure.name.split('[').next()?)?),
    })
}

pub const UNITTEST: Dialect = Dialect {
    runner: &Runner { name: "unittest", rerun: rerun_unittest, ..Runner::GUEST },
    starts: &["FAIL: ", "ERROR: "],
    ends: &[],
    extent: Extent::Marked,
    read: read_unittest,
    explain: explain_unittest,
};

fn read_unittest(line: &str, _: Option<&str>) -> Option<Mark> {
    if let Some(heading) = regex!(r"^(?:FAIL|ERROR): (?:(\w+) \(([\w.]+)\)|([\w.]+)\.(test\w+)$)").captures(line) {
        let (name, class) = (heading.get(1).or(heading.get(4))?.as_str(), heading.get(2).or(heading.get(3))?.as_str());
        // Since Python 3.11 the brackets repeat the name.
        return Some(Mark::Heading(test(name, Some(class.strip_suffix(&format!(".{name}")).unwrap_or(class)))));
    }
    regex!(r"^(={70}|Ran \d+ tests? in \S+)$").is_match(line).then_some(Mark::End)
}

fn explain_unittest(finding: Finding) -> Option<Finding> {
    let message = dedent(finding.message.trim_matches(['-', '\n']));
    let traceback = &message[message.rfind("Traceback (most")?..];
    let headline = traceback.lines().skip(1).find(|line| !line.starts_with(' ')).map(str::to_owned);
    let location = own_places(regex!(r#"File "(\S+)", line (\d+)"#), traceback).last();
    Some(Finding { headline, location, message, ..finding })
}

fn rerun_unittest(failure: &Rerun) -> Option<String> {
    Some(format!("python -m unittest {}", argument(&format!("{}.{}", failure.suite?, failure.name))?))
}
