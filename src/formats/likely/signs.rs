//! What kind of line a line is, whatever its words. The ranker learns what each kind is worth.

use crate::pattern::rule;
use crate::vocabulary::endings::{CLOSINGS, STEP_ENDS};
use crate::vocabulary::klog;
use crate::vocabulary::trouble::{ERROR_LABELS, reports_trouble, sounds_bad};

rules! {
    static DIAGNOSTICS = [
        rule("a place with a column", "go, clang", r"^\S+\.[a-zA-Z]+:\d+:\d+: ", "a.go:17:28: undefined: x"),
        rule("a place with a label", "javac, mypy", r"^\S+\.[a-zA-Z]+:\d+: (fatal )?error: ", "a.py:3: error: no"),
        rule("a place in brackets", "tsc, MSVC", r"^\S+\.[a-zA-Z]+\(\d+,\d+\): ", "a.ts(3,9): error TS2322: no"),
        rule("a code", "rustc", r"^error\[E\d+\]: ", "error[E0308]: mismatched types"),
        rule("a place after a level", "Maven, sbt", r"^\[(?i-u:error)\] \S+\.[a-z]+:\[?\d+[:,]\d+", "[ERROR] /A.java:[3,9] no"),
        rule("a place in a table", "ESLint", r"^\s+\d+:\d+ +error ", "  3:9  error  'a' is never used"),
        rule("a marked span", "ShellCheck", r"^\s*\^-*\^? SC\d+", "   ^--^ SC2086 (info): Double quote it"),
        rule("an annotation", "golangci-lint", r"^::error file=", "::error file=a.go,line=3::no"),
    ];
}

rules! {
    pub static CRASHES = [
        rule("a crash", "Go's runtime", r"^(panic|fatal error): ", "panic: no disk"),
        rule("a killed test", "go test", r"^\*\*\* Test killed", "*** Test killed: ran too long (10m0s)."),
        rule(
            "a last word",
            "kubetest",
            r"^\S+ \S+ main\.go:\d+: Something went wrong",
            "2027/01/02 10:00:00 main.go:316: Something went wrong: starting e2e cluster",
        ),
        rule("a time-out", "Jenkins", r"^Build timed out", "Build timed out (after 45 minutes)."),
    ];
}

pub fn is_diagnostic(line: &str) -> bool {
    DIAGNOSTICS.is_match(line) && !regex!(r"(?i-u): (warning|note|info)\b").is_match(line)
}

/// A line has the first of these that fits it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Blank,
    /// A command, as a shell or a runner echoes it.
    Command,
    /// Says that something failed, but not why.
    Wrapper,
    /// Counts tests or errors.
    Tally,
    Frame,
    /// Stands between two rules.
    Banner,
    Warning,
    Diagnostic,
    Crash,
    Labelled,
    /// Marks one test or check as failed.
    Verdict,
    Success,
    Trouble,
    Complaint,
    Plain,
}

impl Sign {
    pub fn of(line: &str) -> Self {
        let text = line.trim();
        match text {
            "" => Self::Blank,
            _ if regex!(r"^(\$|\++|>|##\[(group|command)\]|\[command\]) ?\S").is_match(text)
                && !text.starts_with("> Task") =>
            {
                Self::Command
            }
            _ if is_wrapper(text) => Self::Wrapper,
            _ if regex!(
                r"(?i-u:\b\d+ (\w+ )?(fail|error|pass|problem|offen[cs]e)\w*|\b(failures|errors|failed): \d)"
            )
            .is_match(text) =>
            {
                Self::Tally
            }
            _ if regex!(
                r#"^(\[\w+\]\s+)?(at \S|from \S+:\d|File ".*", line|#\d+ +(0x|/)|\S+:\d+:in [^:]*(::[^:]+)*$)"#
            )
            .is_match(text) =>
            {
                Self::Frame
            }
            _ if regex!(r"^[#*=-]{4}.*[#*=-]{4}$").is_match(text) => Self::Banner,
            _ if is_diagnostic(line) => Self::Diagnostic,
            _ if regex!(r"(?i-u:\bwarn(ing)?\b|deprecat|\bnote:)").is_match(text) => Self::Warning,
            _ if CRASHES.is_match(text) || klog::is_fatal(text) => Self::Crash,
            _ if ERROR_LABELS.is_match(text)
                || regex!(r"(?i-u:(error|exception)\)?:|\[error\])|^\w+ Error\b").is_match(text) =>
            {
                Self::Labelled
            }
            _ if regex!(r"\b(FAIL|FAILED|FAILURES?|ERROR)\b|^(✗|✕|✖|×|not ok|\d+\) )").is_match(text) => {
                Self::Verdict
            }
            _ if regex!(r"^(✓|✔|ok\b)|\b(ok|OK|PASS|PASSED|passed|[Ss]uccess\w*)\W*$").is_match(text) => {
                Self::Success
            }
            _ if reports_trouble(text) => Self::Trouble,
            _ if sounds_bad(text) => Self::Complaint,
            _ => Self::Plain,
        }
    }

    pub fn sounds_bad(self) -> bool {
        self.is_alarm() || matches!(self, Self::Trouble | Self::Complaint)
    }

    pub fn is_alarm(self) -> bool {
        matches!(self, Self::Diagnostic | Self::Crash | Self::Labelled | Self::Verdict)
    }
}

rules! {
    /// Beside the lines that end a run, these too only pass a failure on.
    static WRAPPERS = [
        // A larger number is an HTTP status, which tells something.
        rule(
            "a status",
            "most launchers",
            r"(?i-u:\b(exit(ed|ing)?|return(ed)?|failed)( with)?( non-zero)?( exit| error)? (status|code|value)):? ?\(?([1-9]\d?|1\d\d|25\d)\W*$",
            "command terminated with exit code 7",
        ),
        rule("a status and a command", "Rake", r"^Command failed with status \(\d+\): ", "Command failed with status (1): [ruby]"),
        rule(
            "some tests",
            "Gradle, Maven, MSBuild",
            r"(?i-u:\b(there (were|are) (failing tests|test failures)|(some|one or more) tests failed))",
            "> There were failing tests. See the report",
        ),
        rule("a status in words", "Python's subprocess, Docker", r"non-zero (exit|code)", "returned a non-zero code"),
        rule("a helper's status", "gcc", r"returned \d+ exit status$", "collect2: error: ld returned 1 exit status"),
        rule("earlier errors", "tar", r"due to (\d+ )?previous errors?", "tar: Exiting due to previous errors"),
        rule("a failed target", "ninja", r"^FAILED: (\[code=\d+\] )?\S+$", "FAILED: obj/cart.o"),
        rule("a stopped build", "ninja", r"^ninja: build stopped", "ninja: build stopped: subcommand failed."),
        rule("a run's verdict", "prove, PHPUnit", r"^(Result: FAIL|FAILURES!)$", "Result: FAIL"),
        rule("a recipe", "make 4.1", r"recipe for target", "Makefile:3: recipe for target 'a' failed"),
        rule("a pointer", "npm, Gradle", r"\b[Ss]ee (above|\S+ for (more )?(details|information))", "See above for more."),
        rule(
            "a bare verdict",
            "Gradle, Rake and others",
            r"^\W*(\w+\W+)?(?i-u:(build|tests?|job|task \S+) (has )?fail(ed|ure)|aborted)\W*( with an exception\.)?$",
            "FAILURE: Build failed with an exception.",
        ),
        rule("a package's verdict", "go test", r"^FAIL(\t|$)", "FAIL\tshop/cart [build failed]"),
        rule("a script's failure", "npm", r"^npm (ERR!|error) (code |errno |Failed at |\S+@\S+ \S+: `)", "npm ERR! code 1"),
        rule("a crate's failure", "Cargo, rustc", r"^error: ([Cc]ould not compile|aborting due to)", "error: could not compile `a`"),
    ];
}

fn is_wrapper(text: &str) -> bool {
    [&CLOSINGS, &STEP_ENDS, &WRAPPERS].iter().any(|rules| rules.is_match(text))
}
