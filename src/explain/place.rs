//! Where in the source a failure happened, as its message tells.

use super::stack;
use crate::report::Location;

/// `hint` is the place of the line that the headline was taken from.
pub fn of(message: &str, hint: Option<Location>) -> Option<Location> {
    let at = |parts: regex::Captures| Some(Location { file: parts[1].to_owned(), line: parts[2].parse().ok()? });
    // Ginkgo places a panic in the runtime.
    let crash = ["Test Panicked", "panic: ", "WARNING: DATA RACE"].iter().find_map(|start| message.find(start));
    let own_frame = |from: usize| stack::location(&stack::first_own(&message[from..])?.place);
    let stated = || {
        let patterns = [
            regex!(r"In \[[\w ()]+\] at: (\S+):(\d+)"),
            regex!(r"::error file=([^,]+),line=(\d+)"),
            regex!(r"fail \[(\S+):(\d+)\]"),
            regex!(r"Error Trace:\s+(\S+):(\d+)"),
            regex!(r"panicked at (\S+?):(\d+)"),
        ];
        patterns.into_iter().find_map(|pattern| at(pattern.captures(message)?))
    };
    let alone = || {
        let before_stack = message.split("Full Stack Trace").next()?;
        let pytest = |line: &str| at(regex!(r"^(\S+\.py):(\d+): \w+$").captures(line)?);
        let place = |line: &str| {
            stack::location(line.trim()).filter(|place| place.file.ends_with(".go")).or_else(|| pytest(line))
        };
        before_stack.lines().rev().take(200).find_map(place)
    };
    // When a test is stopped from outside, every goroutine is dumped, and the first is not the test's.
    if message.contains("panic: test timed out") || message.contains("SIGQUIT: ") {
        return regex!(r"(?m)^\t(\S+_test\.go):(\d+)").captures(message).and_then(at);
    }
    crash.and_then(own_frame).or_else(stated).or(hint).or_else(alone).or_else(|| own_frame(0))
}
