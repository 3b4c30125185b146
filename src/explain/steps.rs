//! The course of a test, from its output: its steps, and the point at which it failed.

use crate::report::Step;
use crate::scan::time;
use crate::text::shorten;

const MOST_STEPS: usize = 60;

pub struct Timeline<'a> {
    /// The attempt's output, up to and with the line that marks the failure.
    pub lead: &'a str,
    /// All output up to the same point.
    pub until_failure: &'a str,
}

impl<'a> Timeline<'a> {
    /// Of the first attempt, or else of the last.
    pub fn of(output: &'a str, is_first: bool) -> Self {
        let retry = output.rfind("Retrying ↺").filter(|_| !is_first).unwrap_or(0);
        let failed = regex!(r"(?m)^[ \t]*\[(FAILED|PANICKED|TIMEDOUT|INTERRUPTED)\].*|^.{0,24}\d: FAIL: .*")
            .find_at(output, retry);
        // v1 marks nothing, but clean-up comes straight after.
        let clean_up = || regex!(r"(?m)^\[(Just)?AfterEach\]").find_at(output, retry).map(|found| found.start());
        let end = failed.map(|found| found.end()).or_else(clean_up).unwrap_or(output.len());
        Self { lead: &output[retry..end], until_failure: &output[..end] }
    }

    /// When the attempt began and when it failed.
    pub fn times(&self, near: i64) -> Option<(i64, i64)> {
        let time = |line| time::of_line(line, near);
        Some((self.lead.lines().take(50).find_map(time)?, self.lead.lines().rev().take(50).find_map(time)?))
    }

    pub fn steps(&self) -> Vec<Step> {
        if !self.lead.contains("STEP: ") {
            return Vec::new();
        }
        let lines: Vec<&str> = self.lead.lines().collect();
        let text = |line: &'a str| line.trim_start().strip_prefix("STEP: ");
        let mut starts: Vec<usize> = (0..lines.len()).filter(|&at| text(lines[at]).is_some()).collect();
        starts.drain(..starts.len().saturating_sub(MOST_STEPS));
        // Only differences are used, so any year will do that the first full date agrees with.
        let near = starts.first().and_then(|&at| time::of_line(lines[at], 0)).unwrap_or(0);
        // v1 gives a step no time, so the line before it stands in.
        let time_at = |at: usize| lines[..=at].iter().rev().take(20).find_map(|line| time::of_line(line, near));
        let mut times: Vec<Option<i64>> = starts.iter().map(|&at| time_at(at)).collect();
        let running = starts.last().filter(|&&at| !has_ended(&lines[at..]));
        times.push(running.and_then(|_| time_at(lines.len() - 1)));
        let suffix = regex!(r"( - \S+:\d+)?( @)? \d\d/\d\d/\d\d [\d:.]+$");
        let steps = starts.iter().zip(times.windows(2)).map(|(&at, times)| Step {
            text: shorten(&suffix.replace(text(lines[at]).unwrap_or_default(), ""), 200),
            seconds: times[0]
                .zip(times[1])
                .map(|(start, end)| (end - start) as f64 / 1000.0)
                .filter(|s| (0.0..1e6).contains(s)),
            failed: Some(&at) == running,
        });
        steps.collect()
    }
}

/// Whether the step on the first of these lines was over when the test failed on the last.
fn has_ended(lines: &[&str]) -> bool {
    // Only verbose output marks where a node starts. Without it, Kubernetes' own set-up is known by its words.
    let is_set_up = regex!(
        r"STEP: (Creating a kubernetes client|Building a namespace api object|Waiting for .* to be provisioned in namespace)"
    );
    lines.iter().any(|line| regex!(r"^\s*(> Enter )?\[(It|(Just)?BeforeEach)\] ").is_match(line))
        || is_set_up.is_match(lines[0]) && lines[lines.len() - 1].contains("] in [It] - ")
}
