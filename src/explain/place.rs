//! Where in the source a failure happened, as its message tells.

use super::stack;
use crate::pattern::rule;
use crate::vocabulary::SourceLine;

/// A place on a line of its own is looked for among this many last lines.
const LONE_PLACE_REACH: usize = 200;

rules! {
    /// Places that a framework states, each as a file and a line. The earlier rule wins.
    static STATED = [
        rule("a node's place", "Ginkgo 2", r"In \[[\w ()]+\] at: (\S+):(\d+)", "In [It] at: /src/a.go:31"),
        rule("an annotation", "Ginkgo's --github-output", r"::error file=([^,]+),line=(\d+)", "::error file=a.go,line=3"),
        rule("a verdict's place", "openshift-tests", r"fail \[(\S+):(\d+)\]", "fail [k8s.io/a.go:60]: no"),
        rule("a trace", "testify", r"Error Trace:\s+(\S+):(\d+)", "Error Trace:\t/src/a_test.go:17"),
        rule("a panic's place", "Rust", r"panicked at (\S+?):(\d+)", "thread 'a' panicked at src/a.rs:3:9:"),
    ];
}

/// `hint` is the place of the line that the headline was taken from.
pub fn of(message: &str, hint: Option<SourceLine>) -> Option<SourceLine> {
    // When a test is stopped from outside, every goroutine is dumped, and the first is not the test's.
    if message.contains("panic: test timed out") || message.contains("SIGQUIT: ") {
        return regex!(r"(?m)^\t(\S+_test\.go):(\d+)").captures(message).and_then(captured);
    }
    // Ginkgo places a panic in the runtime.
    let crash = ["Test Panicked", "test panicked: ", "panic: ", "WARNING: DATA RACE"]
        .iter()
        .find_map(|start| message.find(start));
    (crash.and_then(|start| own_frame(&message[start..])))
        .or_else(|| STATED.captures(message).and_then(captured))
        .or(hint)
        .or_else(|| on_own_line(message))
        .or_else(|| own_frame(message))
}

fn captured(parts: regex::Captures) -> Option<SourceLine> {
    SourceLine::new(&parts[1], &parts[2])
}

fn own_frame(text: &str) -> Option<SourceLine> {
    SourceLine::parse(&stack::first_own(text)?.place)
}

/// As Ginkgo 1 and pytest end a message.
fn on_own_line(message: &str) -> Option<SourceLine> {
    let before_stack = message.split("Full Stack Trace").next()?;
    before_stack.lines().rev().take(LONE_PLACE_REACH).find_map(|line| {
        let go = SourceLine::parse(line.trim()).filter(|place| place.file.ends_with(".go"));
        go.or_else(|| regex!(r"^(\S+\.py):(\d+): \w+$").captures(line).and_then(captured))
    })
}
