//! The likeliest reason of a run in which no parser found one. `ending` watches the log for where it failed, and
//! keeps the `Tail` before that. `features` describes each of its lines, and `rank` scores them with learned weights.

mod checkers;
mod ending;
pub mod features;
mod rank;
mod signs;
mod tally;

pub use checkers::Checker;
pub(super) use ending::Ending;
pub use rank::{Weights, headline_at, headline_of};

use super::Finding;
use crate::model::Kind;
use crate::pattern::rule;
use crate::secrets::{mask, mask_keeping_lines};
use crate::text::{dedent, line_start, lossy};
use crate::vocabulary::SourceLine;
use features::Text;
use foldhash::HashSet;
use signs::Sign;
use std::ops::Range;
use std::rc::Rc;

const LINES_BEFORE: usize = 6;
const LINES_AFTER: usize = 20;
const LAST_LINES: usize = 40;
const RUNNERS_UP: usize = 3;
/// A runner-up scores at most this far below the best: it is at least a twentieth as likely.
const RUNNER_UP_MARGIN: f32 = 3.0;
const LINE_BYTES: usize = 2000;

rules! {
    /// Each gives a file and a line. The earlier rule wins.
    static PLACES = [
        rule("an annotation", "GitHub Actions", r"^::error file=([^,]+),line=(\d+)", "::error file=a.go,line=3::no"),
        rule("a frame", "Python", r#"^\s*File "(\S+)", line (\d+)"#, r#"File "a.py", line 3, in main"#),
        rule("a block", "Terraform", r"^\W*on (\S+) line (\d+)", "  on main.tf line 14, in resource"),
        rule("a script", "ShellCheck", r"^In (\S+) line (\d+):", "In hack/up.sh line 3:"),
        rule("a place", "compilers, linters, klog", r"(?:^|[ (])([\w./-]+\.[a-z]{1,5})[:(](\d+)[:,)\]]", "a.go:17:28: no"),
    ];
}

/// The text that leads up to a run's failure, or else to its end.
#[derive(Clone, Debug, Default)]
pub struct Tail {
    pub source: String,
    pub text: Rc<str>,
    pub last_line: u32,
    /// The log says that it failed.
    pub has_failed: bool,
    /// The latest line that matches one of the site's own patterns.
    pub site_line: Option<String>,
}

pub struct Guess {
    pub finding: Finding,
    /// If that is a compiler's or linter's error, the first error of each other one in the same step.
    pub others: Vec<Finding>,
    /// Its own program calls the line an error, so it is worth showing even if the run may have passed.
    pub is_plain_error: bool,
    pub score: f32,
}

impl Tail {
    /// A line whose shape is in `usual` is taken only if there is no other.
    pub fn guess(&self, usual: &HashSet<u64>) -> Option<Guess> {
        // A line that is picked alone may no longer show that it holds a credential.
        let masked = mask_keeping_lines(&self.text);
        let text = Text::new(&masked);
        let ranked = Weights::learned().rank(&text, usual);
        let from_site =
            self.site_line.as_deref().map(mask).and_then(|wanted| text.lines.iter().rposition(|line| *line == wanted));
        let last_line = text.lines.iter().rposition(|line| !line.trim().is_empty())?;
        let (at, score) = match (from_site, ranked.first()) {
            (Some(at), _) => (at, f32::INFINITY),
            (None, best) => best.copied().unwrap_or((last_line, f32::NEG_INFINITY)),
        };
        let is_build = text.has(at, Sign::Diagnostic) && from_site.is_none();
        let mut others = if is_build { text.first_of_each_checker() } else { Vec::new() };
        others.retain(|&other| text.checker(other) != text.checker(at) && !usual.contains(&text.shape(other)));

        let mut shapes: HashSet<u64> = others.iter().chain([&at]).map(|&line| text.shape(line)).collect();
        let is_new = |other: &usize| other.abs_diff(at) > 2 && shapes.insert(text.shape(*other));
        let close = ranked.iter().filter(|(_, other)| other + RUNNER_UP_MARGIN >= ranked[0].1).map(|(at, _)| *at);
        let runner_up = |at: usize| (self.number(&text, at), excerpt(&text.lines[at..=at]));
        let runners_up =
            close.filter(|&other| text.sounds_bad(other)).filter(is_new).take(RUNNERS_UP).map(runner_up).collect();
        Some(Guess {
            finding: Finding { runners_up, ..self.finding(&text, at, is_build) },
            others: others.into_iter().map(|other| self.finding(&text, other, true)).collect(),
            is_plain_error: from_site.is_some() || text.is_plain_error(at),
            score,
        })
    }

    fn number(&self, text: &Text, at: usize) -> u32 {
        self.last_line.saturating_sub((text.lines.len() - 1 - at) as u32).max(1)
    }

    fn finding(&self, text: &Text, at: usize, is_build: bool) -> Finding {
        let near = at.saturating_sub(LINES_BEFORE)..text.lines.len().min(at + LINES_AFTER);
        let Range { start, end } = if is_build { text.around(at, LINES_BEFORE, LINES_AFTER) } else { near };
        // ShellCheck names the place above the line that it marks.
        let is_marker = text.lines[at].trim_start().starts_with('^');
        let above = || text.lines[start..at].iter().rev().find_map(|line| place_near(&[line])).filter(|_| is_marker);
        Finding {
            kind: if is_build { Kind::Build } else { Kind::Log },
            name: if is_build { "Compiler or linter errors" } else { "The likeliest lines of the log" }.to_owned(),
            checker: text.checker(at).filter(|_| is_build),
            guessed_from: Some(Rc::new(self.clone())),
            headline: Some(headline_at(&text.lines, at)),
            message: excerpt(&text.lines[start..end]),
            output: excerpt(&text.lines[text.lines.len().saturating_sub(LAST_LINES).max(end)..]),
            location: place_near(&text.lines[at..end]).or_else(above),
            step: text.command(at),
            source: self.source.clone(),
            line: self.number(text, at),
            ..Finding::default()
        }
    }
}

fn excerpt(lines: &[&str]) -> String {
    let lines: Vec<String> = lines.iter().map(|line| lossy(line_start(line.as_bytes(), LINE_BYTES))).collect();
    dedent(&lines.join("\n"))
}

/// In the first line, or in those that are indented below it.
fn place_near(lines: &[&str]) -> Option<SourceLine> {
    let below = lines[1..].iter().take(3).take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '│']));
    let place = lines[..1].iter().chain(below).find_map(|line| PLACES.captures(line))?;
    SourceLine::new(&place[1], &place[2])
}
