//! Scores lines with the weights that `examples/train.rs` learned.

use super::LINE_BYTES;
use super::features::Text;
use crate::secrets::mask_keeping_lines;
use crate::text::{line_start, lossy, squeeze};
use crate::vocabulary::said::leads_in;
use crate::vocabulary::trouble::sounds_bad;
use foldhash::{HashMap, HashSet};
use std::sync::LazyLock;

/// A line that only leads in is followed this far.
const LEAD_IN_LINES: usize = 3;

pub struct Weights<'a>(pub HashMap<&'a str, f32>);

impl Weights<'_> {
    pub fn learned() -> &'static Weights<'static> {
        static LEARNED: LazyLock<Weights> = LazyLock::new(|| {
            let entry =
                |line: &'static str| line.split_once(' ').and_then(|(weight, name)| Some((name, weight.parse().ok()?)));
            Weights(include_str!("weights.txt").lines().filter_map(entry).collect())
        });
        &LEARNED
    }

    /// Each candidate's index and score, the best first. Those with a `usual` shape are left out, unless all have one.
    pub fn rank(&self, text: &Text, usual: &HashSet<u64>) -> Vec<(usize, f32)> {
        let score = |at: usize| {
            let mut sum = 0.0;
            text.describe(at, |feature| sum += self.0.get(feature).unwrap_or(&0.0));
            (at, sum)
        };
        let (known, new): (Vec<usize>, Vec<usize>) =
            text.candidates().into_iter().partition(|&at| usual.contains(&text.shape(at)));
        let mut ranked: Vec<(usize, f32)> = if new.is_empty() { known } else { new }.into_iter().map(score).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        if let Some((best, _)) = ranked.first_mut() {
            *best = Some(text.origin_of(*best)).filter(|&at| !usual.contains(&text.shape(at))).unwrap_or(*best);
        }
        ranked
    }
}

/// The likeliest line of one script's or test's output.
pub fn headline_of(output: &str) -> Option<String> {
    let masked = mask_keeping_lines(output);
    let text = Text::new(&masked);
    Weights::learned().rank(&text, &HashSet::default()).first().map(|(at, _)| headline_at(&text.lines, *at))
}

/// The line, and those after it that it only leads in to.
pub fn headline_at(lines: &[&str], at: usize) -> String {
    if let Some(said) = said_by_task(lines[at]) {
        return said;
    }
    let near = lines[at..].iter().take(2 * LEAD_IN_LINES).map(|line| line.trim());
    let mut near: Vec<&str> = near.filter(|line| line.contains(char::is_alphanumeric)).collect();
    // The name of a failed test stands above its reason.
    let is_heading = |line: &str| regex!(r"^(\d+\)|✗|✕|✖|×) ").is_match(line);
    let below = || near.iter().skip(1).take_while(|line| !is_heading(line)).position(|line| sounds_bad(line));
    let reason = near.first().filter(|first| is_heading(first) && !first.ends_with(':')).and_then(|_| below());
    if let Some(between) = reason {
        near.drain(1..=between);
    }
    let mut headline = String::new();
    for (count, line) in near.iter().enumerate().take(LEAD_IN_LINES + 1) {
        headline += &format!(" {}", lossy(line_start(line.as_bytes(), LINE_BYTES)));
        let words = headline.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count();
        if words >= 3 && !leads_in(line, near.get(count + 1).unwrap_or(&"")) && (count > 0 || reason.is_none()) {
            break;
        }
    }
    let headline = if headline.is_empty() { lines[at] } else { &headline };
    squeeze(&regex!(r"^ ::error[^:]*::").replace(headline, ""))
}

/// Ansible prints a task's whole result, in which the reason lies far behind.
fn said_by_task(line: &str) -> Option<String> {
    let (task, result) = line.split_once(" => ")?;
    let result: serde_json::Value = serde_json::from_str(result).ok()?;
    let said =
        ["stderr", "msg"].iter().find_map(|field| result[field].as_str()?.lines().rfind(|line| !line.is_empty()))?;
    Some(squeeze(&format!("{task} {said}")))
}
