//! Scores lines with the weights that `examples/train.rs` learned.

use super::LINE_BYTES;
use super::features::Text;
use crate::secrets::mask_keeping_lines;
use crate::text::{line_start, lossy, squeeze};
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
        // Of a compiler's errors, the first causes the others.
        if let Some((best, _)) = ranked.first_mut() {
            *best = Some(text.first_of_kind(*best)).filter(|&at| !usual.contains(&text.shape(at))).unwrap_or(*best);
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

/// The line, and the next ones while it ends in a colon or is too short to tell anything.
pub fn headline_at(lines: &[&str], at: usize) -> String {
    let mut headline = String::new();
    let near = lines[at..].iter().take(2 * LEAD_IN_LINES).map(|line| line.trim());
    for line in near.filter(|line| line.contains(char::is_alphanumeric)).take(LEAD_IN_LINES) {
        headline += &format!(" {}", lossy(line_start(line.as_bytes(), LINE_BYTES)));
        if !line.ends_with(':')
            && headline.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count() >= 3
        {
            break;
        }
    }
    let headline = if headline.is_empty() { lines[at] } else { &headline };
    squeeze(&regex!(r"^ ::error[^:]*::").replace(headline, ""))
}
