//! One file for each format: lines or XML events in, findings out. `reconcile` makes one list of them.

pub mod changes;
mod ci_operator;
mod collector;
mod finding;
mod ginkgo;
mod go_build;
mod go_test;
mod json_lines;
pub mod junit;
pub mod likely;
mod log;
mod mentions;
pub mod names;
mod nesting;
mod openshift;
mod pasted;
pub mod prow_json;
mod prow_log;
pub mod reconcile;
mod robot;
mod runner;
mod sections;

pub use finding::{Finding, Findings, Mention, Passes, Role, StepRun};
pub use ginkgo::first_of_attempts;
pub use log::LogParser;
pub use runner::{JunitCase, Rerun, Runner};

use crate::scan::Recent;
use collector::Collector;

/// A line without colour codes or a runner's prefix.
pub struct Line<'a> {
    pub number: u32,
    pub text: &'a [u8],
    /// The text without white space at either end.
    pub trimmed: &'a [u8],
    pub indent: usize,
    /// The lines before this one.
    pub before: &'a Recent,
}

impl Line<'_> {
    /// Where the next line starts, as `Recent` counts.
    #[inline]
    fn end_position(&self) -> u64 {
        self.before.position() + self.text.len() as u64 + 1
    }
}

/// A parser of console text. It sees every line, so it decides from the first bytes whether one matters.
trait Format: Default {
    /// The runner whose console this is.
    const RUNNER: Option<&'static Runner> = None;

    fn line(&mut self, line: &Line, found: &mut Collector);

    /// `end` is an empty line after the last one.
    fn finish(&mut self, _end: &Line, _found: &mut Collector) {}
}

/// Fields rather than trait objects, so that each format's first test is inlined into the line loop.
macro_rules! register {
    ($($field:ident: $format:ty,)*) => {
        const RUNNERS: &[Option<&Runner>] = &[$(<$format>::RUNNER,)*];

        #[derive(Default)]
        struct Formats { $($field: $format,)* }

        impl Format for Formats {
            #[inline]
            fn line(&mut self, line: &Line, found: &mut Collector) { $(self.$field.line(line, found);)* }
            fn finish(&mut self, end: &Line, found: &mut Collector) { $(self.$field.finish(end, found);)* }
        }
    };
}

// The first runner that claims a JUnit case gets it.
register! {
    openshift: openshift::OpenShift,
    go_test: go_test::GoTest,
    ginkgo: ginkgo::Ginkgo,
    go_build: go_build::GoBuild,
    sections: sections::Sections,
    robot: robot::Robot,
    ci_operator: ci_operator::CiOperator,
    prow: prow_log::ProwLog,
    mentions: mentions::Mentions,
    ending: likely::Ending,
}
