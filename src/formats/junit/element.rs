//! What an element is, in JUnit's XML and in that of TestNG and NUnit.

#[derive(Clone, Copy, PartialEq)]
pub enum Tag {
    Suite,
    Case,
    Part(Part),
    Property,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Failure,
    /// A failed attempt of a test that passed in the end.
    Flake,
    /// A further failed attempt of a test that never passed.
    Rerun,
    Skip,
    Output,
    /// One of those with which TestNG called the test.
    Argument,
}

impl Tag {
    pub fn of(element: &str) -> Self {
        match element {
            // NUnit's `test-suite` is left out: its failure only says that a case failed.
            "testsuite" | "testsuites" | "class" => Self::Suite,
            "testcase" | "test-case" | "test-method" => Self::Case,
            "failure" | "error" | "exception" => Self::Part(Part::Failure),
            "flakyFailure" | "flakyError" => Self::Part(Part::Flake),
            "rerunFailure" | "rerunError" => Self::Part(Part::Rerun),
            "skipped" => Self::Part(Part::Skip),
            "system-out" | "system-err" | "output" | "reporter-output" => Self::Part(Part::Output),
            "param" => Self::Part(Part::Argument),
            "property" => Self::Property,
            _ => Self::Other,
        }
    }
}

/// What a case's `status` or `result` says.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stated {
    #[default]
    Nothing,
    Passed,
    /// Whatever else the case holds: TestNG lists the exception that a test expected.
    SurelyPassed,
    Failed,
    Interrupted,
    Skipped,
    /// Likewise, TestNG lists what kept a test from running.
    SurelySkipped,
}

impl Stated {
    pub fn of(word: &str) -> Self {
        match word {
            "passed" => Self::Passed,
            "PASS" => Self::SurelyPassed,
            "failed" | "panicked" | "timedout" | "FAIL" | "Failed" | "Failure" | "Error" => Self::Failed,
            "interrupted" => Self::Interrupted,
            "skipped" | "pending" | "notrun" | "Skipped" | "Ignored" | "Inconclusive" | "NotRunnable" => Self::Skipped,
            "SKIP" => Self::SurelySkipped,
            _ => Self::Nothing,
        }
    }
}
