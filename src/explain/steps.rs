//! The course of a test, from its output: its steps, and the point at which it failed.

use crate::model::{Masked, Step};
use crate::pattern::rule;
use crate::text::shorten;
use crate::vocabulary::time;

const MOST_STEPS: usize = 60;

pub struct Timeline<'a> {
    /// The attempt's output, up to and with the line that marks the failure.
    pub lead: &'a str,
    /// The same, with its clean-up.
    pub attempt: &'a str,
    /// All output up to the same point.
    pub until_failure: &'a str,
}

impl<'a> Timeline<'a> {
    pub fn of_first_attempt(output: &'a str) -> Self {
        Self::from(output, 0)
    }

    pub fn of_last_attempt(output: &'a str) -> Self {
        Self::from(output, output.rfind("Retrying ↺").unwrap_or(0))
    }

    /// `retry` is where the attempt starts.
    fn from(output: &'a str, retry: usize) -> Self {
        let failed = regex!(r"(?m)^[ \t]*\[(FAILED|PANICKED|TIMEDOUT|INTERRUPTED)\].*|^.{0,24}\d: FAIL: .*")
            .find_at(output, retry);
        // v1 marks nothing, but clean-up comes straight after.
        let clean_up = || regex!(r"(?m)^\[(Just)?AfterEach\]").find_at(output, retry).map(|found| found.start());
        let end = failed.map(|found| found.end()).or_else(clean_up).unwrap_or(output.len());
        let next_attempt = output[end..].find("Retrying ↺").map_or(output.len(), |at| end + at);
        Self { lead: &output[retry..end], attempt: &output[retry..next_attempt], until_failure: &output[..end] }
    }

    /// When the attempt began and when it failed.
    pub fn times(&self, near: i64) -> Option<(i64, i64)> {
        let time = |line| time::of_line(line, near);
        // In JUnit, the time follows the message. Otherwise the output may end in a dump, which has none.
        let after = &self.attempt[self.lead.rfind('\n').unwrap_or(0)..];
        let stated = regex!(r"(?m)^\s*(\[[A-Z]+\] in|In) \[.* @ .*").find(after).and_then(|line| time(line.as_str()));
        Some((
            self.lead.lines().take(50).find_map(time)?,
            stated.or_else(|| self.lead.lines().rev().take(1000).find_map(time))?,
        ))
    }

    /// The one that was running when it failed.
    pub fn failed_step(&self) -> Option<Masked> {
        if !self.lead.contains("STEP: ") {
            return None;
        }
        let lines: Vec<&str> = self.lead.lines().collect();
        let at = lines.iter().rposition(|line| is_step(line)).filter(|&at| !has_ended(&lines[at..]))?;
        Some(text_of_step(lines[at]))
    }

    pub fn steps(&self) -> Vec<Step> {
        if !self.lead.contains("STEP: ") {
            return Vec::new();
        }
        let lines: Vec<&str> = self.lead.lines().collect();
        let mut starts: Vec<usize> = (0..lines.len()).filter(|&at| is_step(lines[at])).collect();
        starts.drain(..starts.len().saturating_sub(MOST_STEPS));
        // Only differences are used, so any year will do that the first full date agrees with.
        let near = starts.first().and_then(|&at| time::of_line(lines[at], 0)).unwrap_or(0);
        // v1 gives a step no time, so the line before it stands in.
        let time_at = |at: usize| lines[..=at].iter().rev().take(20).find_map(|line| time::of_line(line, near));
        let mut times: Vec<Option<i64>> = starts.iter().map(|&at| time_at(at)).collect();
        let running = starts.last().filter(|&&at| !has_ended(&lines[at..]));
        times.push(running.and_then(|_| time_at(lines.len() - 1)));
        let steps = starts.iter().zip(times.windows(2)).map(|(&at, times)| Step {
            text: text_of_step(lines[at]),
            seconds: times[0]
                .zip(times[1])
                .map(|(start, end)| (end - start) as f64 / 1000.0)
                .filter(|s| (0.0..1e6).contains(s)),
            failed: Some(&at) == running,
        });
        steps.collect()
    }
}

fn is_step(line: &str) -> bool {
    line.trim_start().starts_with("STEP: ")
}

fn text_of_step(line: &str) -> Masked {
    let text = line.trim_start().strip_prefix("STEP: ").unwrap_or(line);
    Masked::new(regex!(r"( - \S+:\d+)?( @)? \d\d/\d\d/\d\d [\d:.]+$").replace(text, ""))
        .edited(|text| shorten(text, 200))
}

/// Whether the step on the first of these lines was over when the test failed on the last.
fn has_ended(lines: &[&str]) -> bool {
    let starts_node = |line: &&str| regex!(r"^\s*(> Enter )?\[(It|(Just)?BeforeEach)\] ").is_match(line);
    lines.iter().any(starts_node) || SET_UP.is_match(lines[0]) && lines[lines.len() - 1].contains("] in [It] - ")
}

rules! {
    /// Only verbose output marks where a node starts. Without it, the steps of a set-up are known by their words.
    static SET_UP = [
        rule("a client", "Kubernetes' e2e framework", "STEP: Creating a kubernetes client", "STEP: Creating a kubernetes client"),
        rule(
            "a namespace",
            "Kubernetes' e2e framework",
            "STEP: Building a namespace api object",
            "STEP: Building a namespace api object, basename pods",
        ),
        rule(
            "a namespace's defaults",
            "Kubernetes' e2e framework",
            "STEP: Waiting for .* to be provisioned in namespace",
            "STEP: Waiting for kube-root-ca.crt to be provisioned in namespace",
        ),
    ];
}
