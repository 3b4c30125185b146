//! Words that sound like an error. They are hints for ranking, never a verdict.

use crate::pattern::rule;

/// Alarming wherever they stand, even inside a longer word.
pub const ALARMS: [&str; 9] =
    ["error", "fail", "panic", "fatal", "timed out", "denied", "refused", "forbidden", "data race"];

/// An alarming word that says that nothing is wrong: a count of none, or one of the endings that are awaited.
pub fn is_false_alarm(line: &[u8]) -> bool {
    let harmless = regex!(
        r#"(?i-u:fail(ed|ures?)?|errors?)"?(: ?|=)(0|<nil>|nil|null|false|""|\[\])([^\w.]|$)|(?i-u:\b(0|no) (fail(ed|ures?)|errors?)\b|succeeded or failed)"#
    );
    let line = crate::text::lossy(line);
    let rest = harmless.replace_all(&line, " ");
    rest.len() < line.len() && !regex!(&format!(r"(?i-u:{})|^[EF]\d{{4}} ", ALARMS.join("|"))).is_match(&rest)
}

/// How a program says that it could not do something.
const SETBACKS: &str = "unable|cannot|can't|couldn't|could not|invalid|exceeded|insufficient|unschedulable|back-?off|\
                        unhealthy|evicted|oomkilled";

/// How a test complains. A healthy program's log is full of these.
const COMPLAINTS: &str =
    "err|not found|timeout|unexpected|expected|want|got|mismatch|missing|undefined|no such|did not|didn't|should";

fn inflected(words: &str) -> String {
    format!(r"(?i-u:\b({}|{words})(s|ed|ure|ing|ly)?\b)", ALARMS.join("|"))
}

/// For a line of any program's log.
pub fn reports_trouble(line: &str) -> bool {
    regex!(&inflected(SETBACKS)).is_match(line)
}

/// For what a failed test or script said.
pub fn sounds_bad(line: &str) -> bool {
    regex!(&(inflected(&format!("{SETBACKS}|{COMPLAINTS}")) + r"|[a-z](Error|Exception)\b")).is_match(line)
}

/// Says what was wrong, and not just that something was.
pub fn names_cause(line: &str) -> bool {
    const LACKS: &str =
        "not (be )?(found|exist|defined|allowed|supported|available|permitted)|no such|undefined|unknown|missing";
    const FAULTS: &str = "denied|refused|forbidden|timed out|failed to|expected|unexpected|mismatch|conflict|out of";
    regex!(&format!(r"(?i-u:\b({SETBACKS}|{LACKS}|{FAULTS})\b)")).is_match(line)
}

rules! {
    /// Lines that their own program labels as errors.
    pub static ERROR_LABELS = [
        rule("a leading label", "most programs", r"^\W*(?i-u:error|fatal)\b", "Error from server: no such pod"),
        rule("a label after the program's name", "argparse, gcc", r"^\S+: (?i-u:error|fatal)\b", "gcc: fatal error"),
        rule("a level", "logrus", r"^\W*level=(error|fatal)\b", "level=error msg=no"),
        rule("a conflict", "git", r"^CONFLICT \(", "CONFLICT (content): Merge conflict in go.mod"),
        rule("a letter", "apt", r"^E: ", "E: Unable to locate package jq"),
        rule("npm's label", "npm", r"^npm (ERR!|error)", "npm ERR! missing script: test"),
        rule("three bangs", "Kubernetes' hack scripts", r"^!!! ", "!!! [0102 10:00:00] etcd must be in your PATH"),
        rule("a failed target", "ninja, pytest", r"^FAILED\b", "FAILED: obj/cart.o"),
        rule("an exception", "Python, Node.js, the JVM", r"^[\w.]*\w(Error|Exception): ", "KeyError: 'jar'"),
        rule("a script's line", "bash", r"^\S+: line \d+: ", "./test.sh: line 9: JOB: unbound variable"),
        rule(
            "a system error",
            "sh, coreutils",
            r"^\S+: .*(command not found|No such file or directory|Permission denied)$",
            "cp: cannot stat 'a': No such file or directory",
        ),
    ];
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_count_of_no_failures_is_no_alarm() {
        let is_false = |line: &str| super::is_false_alarm(line.as_bytes());
        assert!([r#"{"passed":3,"failed":0}"#, "4 passed, 0 failed", "done error=<nil>"].map(is_false) == [true; 3]);
        assert!(
            [r#"{"failed":0,"msg":"panic"}"#, "10 failed", "error: 0.5 is too low", "failed: 01"].map(is_false)
                == [false; 4]
        );
    }
}
