//! What a tool's closing count of its failures says, in whatever words it comes.
//!
//! ```text
//! 2 runs, 1 failures, 0 errors        Tests: 2 Failed: 1        unreachable=0 failed=0        No errors detected
//! ```

/// Whether the line counts any failure. Nothing, if it is no count.
pub fn counts_failures(line: &str) -> Option<bool> {
    let count = regex!(concat!(
        // The label after a number may be that of the next one.
        r"(?i-u:\b(?:fail(?:ed|ures?)?|errors)(?: *[:=] *|\s)(\d+) *(?:$|[,.;)\]|](?: |$)| \w+[:=])|\berror: +(0)$|",
        r"(?:^|[ (])(\d+|no) (?:(?:test|spec|example|check|scenario|step|chart)\S* )?(?:fail(?:ed|ures?|ing)|errors?)(?:$|[ ,.;)]))"
    ));
    let is_some = |found: regex::Captures| {
        found.iter().skip(1).flatten().any(|number| number.as_str().contains(|digit| matches!(digit, '1'..='9')))
    };
    let is_awaited = regex!(r"(?i-u:\bexpected fail)").is_match(line);
    count.captures_iter(line).map(is_some).reduce(|any, one| any || one).filter(|_| !is_awaited)
}

#[cfg(test)]
mod tests {
    #[test]
    fn counts_of_real_tools_are_read() {
        let lines = [
            ("2 runs, 2 assertions, 1 failures, 0 errors, 0 skips", Some(true)),
            ("0 successes / 1 failure / 0 errors / 0 pending : 0.000992 seconds", Some(true)),
            ("Fail:               1   ", Some(true)),
            ("Total tests run: 12, Failures: 4, Skips: 3", Some(true)),
            ("50% tests passed, 1 tests failed out of 2", Some(true)),
            ("t/a.t (Wstat: 0 Tests: 2 Failed: 0)", Some(false)),
            ("localhost : ok=2    changed=2    unreachable=0    failed=0    skipped=0    ignored=1", Some(false)),
            ("1 chart(s) linted, 0 chart(s) failed", Some(false)),
            ("*** No errors detected", Some(false)),
            ("# ERROR: 0", Some(false)),
            ("ℹ fail 0", Some(false)),
            ("a.tcl:\tTotal\t1\tPassed\t1\tSkipped\t0\tFailed\t0", Some(false)),
            ("Expected Fail:      2", None),
            ("the request failed: 503 Service Unavailable", None),
            ("make: *** [all] Error 1", None),
        ];
        lines.iter().for_each(|(line, counted)| assert_eq!(super::counts_failures(line), *counted, "{line}"));
    }
}
