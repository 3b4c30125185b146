//! What is known of a test runner beyond how to parse its console.

use crate::model::Kind;

/// A runner's file declares one of these, starting from `Runner::PLAIN`.
#[derive(Debug)]
pub struct Runner {
    /// As the JSON report has it.
    pub name: &'static str,
    /// Whether a JUnit case is its own.
    pub wrote: fn(&JunitCase) -> bool,
    /// A command that runs one failure again.
    pub rerun: fn(&Rerun) -> Option<String>,
    /// The runners whose reports, within its own lines, are only something that its tests printed.
    pub quotes: &'static [&'static str],
    /// The runner in one of whose tests its whole suite runs.
    pub runs_within: Option<&'static str>,
    /// A test's name is a sentence, which tells it without its suite.
    pub has_long_names: bool,
    /// Its console puts labels after a name, where its JUnit file may not.
    pub appends_labels: bool,
    /// It reports a flake as a failure and a pass, in either order.
    pub pairs_flakes: bool,
    /// It reports a suite as failed whenever one of its tests did.
    pub fails_suites: bool,
    /// An end-to-end test may run it and print its report, and its JUnit file names suites otherwise than its console.
    pub is_guest: bool,
    /// The suite of `site.json` that all its tests belong to.
    pub home_suite: Option<&'static str>,
}

pub struct JunitCase<'a> {
    pub name: &'a str,
    /// The name of the suite element around it.
    pub container: &'a str,
    pub message: &'a str,
}

/// All its text is masked.
pub struct Rerun<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub message: &'a str,
    pub suite: Option<&'a str>,
    /// Where the suite lies in its repository, if that is known.
    pub folder: Option<&'a str>,
}

impl Runner {
    pub const PLAIN: Self = Self {
        name: "other",
        wrote: |_| false,
        rerun: |_| None,
        quotes: &[],
        runs_within: None,
        has_long_names: false,
        appends_labels: false,
        pairs_flakes: false,
        fails_suites: false,
        is_guest: false,
        home_suite: None,
    };

    pub const GUEST: Self = Self { is_guest: true, ..Self::PLAIN };

    pub fn named(name: &str) -> &'static Self {
        Self::all().find(|runner| runner.name == name).unwrap_or(&Self::PLAIN)
    }

    pub(super) fn of(case: &JunitCase) -> Option<&'static Self> {
        Self::all().find(|runner| (runner.wrote)(case))
    }

    fn all() -> impl Iterator<Item = &'static Self> {
        super::RUNNERS.iter().flatten().copied().chain(super::sections::DIALECTS.map(|dialect| dialect.runner))
    }
}

impl PartialEq for Runner {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Matches a name, and whatever stood where it is masked.
pub(super) fn name_pattern(name: &str) -> String {
    let parts: Vec<String> = name.split(crate::secrets::MASK).map(crate::text::escape_pattern).collect();
    parts.join(".*")
}
