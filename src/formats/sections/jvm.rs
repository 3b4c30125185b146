//! Maven's Surefire, and Gradle.
//!
//! ```text
//! [ERROR] shop.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!      CartTest > adds() FAILED
//! java.lang.AssertionError: expected: <4> but was: <3>                     java.lang.AssertionError at CartTest.java:14
//! [ERROR] Failures:
//! [ERROR]   CartTest.adds:14 expected: <4> but was: <3>
//! ```

use super::{Dialect, Extent, Mark, argument, own_places, test};
use crate::formats::{Finding, Runner};
use crate::model::Status;
use crate::vocabulary::SourceLine;

pub const MAVEN: Dialect = Dialect {
    runner: &Runner {
        name: "maven",
        rerun: |failure| {
            Some(format!("mvn test -Dtest={}", argument(&format!("{}#{}", failure.suite?, failure.name))?))
        },
        ..Runner::GUEST
    },
    starts: &["[ERROR] Failures:", "[ERROR] Errors:", "[WARNING] Flakes:", "[INFO] BUILD SUCCESS"],
    ends: &["<<< FAILURE!", "<<< ERROR!"],
    extent: Extent::Marked,
    read: read_maven,
    explain: Some,
};

fn read_maven(line: &str, list: Option<&str>) -> Option<Mark> {
    let text = regex!(r"^\[[A-Z]+\] *").replace(line, "");
    let heading = regex!(r"^(?:([\w.$]+)\.(\w+)\S*|(\w+)\S*\(([\w.$]+)\)) +(?:-- )?Time elapsed: .*<<< [A-Z]+!$");
    if let Some(parts) = heading.captures(&text) {
        let (class, name) = (parts.get(1).or(parts.get(4))?, parts.get(2).or(parts.get(3))?);
        return Some(Mark::Heading(test(name.as_str(), Some(class.as_str()))));
    }
    match (&*text, list) {
        ("Failures:" | "Errors:" | "Flakes:", _) => Some(Mark::Suite(text.into_owned())),
        ("BUILD SUCCESS", _) => Some(Mark::Passed),
        (text, _) if text.starts_with("Tests run: ") || text.starts_with("Running ") => Some(Mark::End),
        (text, Some(list)) if text.len() < line.len() => Some(entry(text, list).map_or(Mark::Break, Mark::Entry)),
        (text, _) => (text.len() < line.len() || text.starts_with("Results")).then_some(Mark::Break),
    }
}

fn entry(text: &str, list: &str) -> Option<Finding> {
    let parts =
        regex!(r"^([\w.$]*[A-Z][\w$]*)(?:>\w+)?\.(\w+)(?::(\d+)\S*)?(?:\(\S*\))?(?: (?:» )?(.*))?$").captures(text)?;
    let file = format!("{}.java", parts[1].rsplit('.').next()?);
    Some(Finding {
        status: if list == "Flakes:" { Status::Flaky } else { Status::Failed },
        message: parts.get(4).map_or("", |said| said.as_str()).to_owned(),
        location: parts.get(3).and_then(|line| SourceLine::new(&file, line.as_str())),
        ..test(&parts[2], Some(&parts[1]))
    })
}

pub const GRADLE: Dialect = Dialect {
    runner: &Runner {
        name: "gradle",
        rerun: |failure| {
            Some(format!("./gradlew test --tests {}", argument(&format!("*{}.{}", failure.suite?, failure.name))?))
        },
        ..Runner::GUEST
    },
    starts: &[],
    ends: &[" FAILED"],
    extent: Extent::Indented,
    read: read_gradle,
    explain: explain_gradle,
};

fn read_gradle(line: &str, _: Option<&str>) -> Option<Mark> {
    let heading = regex!(r"^(?:Gradle .* > )?([\w.$]+) > (.+?)(?:\(\))? FAILED$").captures(line)?;
    Some(Mark::Heading(test(&heading[2], Some(&heading[1]))))
}

fn explain_gradle(finding: Finding) -> Option<Finding> {
    let location = own_places(regex!(r"(?m) at (\w+\.\w+):(\d+)$"), &finding.message).next();
    Some(Finding { location, ..finding })
}
