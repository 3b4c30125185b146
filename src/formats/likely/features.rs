//! Describes each line that may be the reason, in the same way for the engine and for the trainer.

use super::signs::Sign;
use super::tally::counts_failures;
use super::{Checker, LINE_BYTES};
use crate::text::indent_of;
use crate::vocabulary::tokens::shape;
use crate::vocabulary::trouble::{names_cause, sounds_bad};
use foldhash::{HashMap, HashSet};
use std::fmt::{Arguments, Write};
use std::ops::Range;

const MOST_CANDIDATES: usize = 1500;
/// Any of this many last lines is a candidate, and so is any this near to one that sounds like an error.
const LAST_LINES: usize = 40;
const NEAR_LINES: usize = 4;
/// Alarms with no more than this many lines between them are one cluster.
const CLUSTER_GAP: usize = 25;
const MOST_WORDS: usize = 24;
/// These features also get a weight for each kind of line: a test's verdict lies further from the end than a crash.
const DEPEND_ON_SIGN: [&str; 6] =
    ["to-end>=", "to-wrapper>=", "clusters-after>=", "indented", "names-cause", "has-place"];

pub struct Text<'a> {
    pub lines: Vec<&'a str>,
    /// The command or step that failed, if the log's runner names it.
    command: Option<String>,
    signs: Vec<Sign>,
    /// The first line of the last step's output.
    step_start: usize,
    /// The lines that are alarms, and the first line of each cluster of them.
    alarms: Vec<usize>,
    clusters: Vec<usize>,
    wrappers: Vec<usize>,
    shapes: Vec<u64>,
    /// For each shape, how many lines have it, and the first.
    repeats: HashMap<u64, (usize, usize)>,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str) -> Self {
        let lines: Vec<&str> = text.lines().map(|line| line.trim_prefix("##[error]")).collect();
        let mut signs: Vec<Sign> = lines.iter().map(|line| Sign::of(start_of(line))).collect();
        let (command, step_start) = last_step(&lines, &mut signs);
        let lines_with = |is_wanted: fn(Sign) -> bool| (0..lines.len()).filter(|&at| is_wanted(signs[at])).collect();
        let alarms: Vec<usize> = lines_with(Sign::is_alarm);
        let wrappers = lines_with(|sign| matches!(sign, Sign::Wrapper | Sign::Tally));
        let clusters = alarms.chunk_by(|a, b| b - a <= CLUSTER_GAP).map(|cluster| cluster[0]).collect();
        let shapes: Vec<u64> = lines.iter().map(|line| shape_of(line)).collect();
        let mut repeats: HashMap<u64, (usize, usize)> = HashMap::default();
        shapes.iter().enumerate().for_each(|(at, &shape)| repeats.entry(shape).or_insert((0, at)).0 += 1);
        Self { lines, command, signs, step_start, alarms, clusters, wrappers, shapes, repeats }
    }

    pub(super) fn has(&self, at: usize, sign: Sign) -> bool {
        self.signs[at] == sign
    }

    pub(super) fn sounds_bad(&self, at: usize) -> bool {
        self.signs[at].sounds_bad()
    }

    /// The command or step that printed a line, if the log names it.
    pub(super) fn command(&self, at: usize) -> Option<String> {
        let failed_target = regex!(r"^g?make\S*: \*\*\* \[(?:\S+: )?(\S+)\]");
        let target = || self.lines[at..].iter().find_map(|line| failed_target.captures(line));
        self.command.clone().or_else(|| Some(format!("make {}", &target()?[1])))
    }

    /// The lines around one, up to where another command ends.
    pub(super) fn around(&self, at: usize, before: usize, after: usize) -> Range<usize> {
        let is_end = |line: &usize| self.has(*line, Sign::Wrapper);
        let (first, last) = (at.saturating_sub(before), self.lines.len().min(at + after));
        let start = (first..at).rfind(is_end).map_or(first, |line| line + 1);
        start..(at..last).find(is_end).map_or(last, |line| line + 1)
    }

    pub(super) fn shape(&self, at: usize) -> u64 {
        self.shapes[at]
    }

    pub(super) fn checker(&self, at: usize) -> Option<&'static Checker> {
        self.has(at, Sign::Diagnostic).then(|| Checker::of(self.lines[at]))?
    }

    /// Within the step that failed.
    pub(super) fn first_of_each_checker(&self) -> Vec<usize> {
        let mut seen = HashSet::default();
        let is_first = |&at: &usize| self.checker(at).is_some_and(|checker| seen.insert(checker.title));
        (self.step_start..self.lines.len()).filter(is_first).collect()
    }

    /// Whether a log that does not say how it ended still shows that something failed. `at` is its likeliest line.
    pub(super) fn is_plain_error(&self, at: usize) -> bool {
        let last = |count| (0..self.lines.len()).rev().filter(|&line| !self.has(line, Sign::Blank)).take(count);
        let tally = |line: usize| counts_failures(start_of(self.lines[line]));
        let is_alarm = |line: usize| self.signs[line].is_alarm() && tally(line).is_none();
        if last(1).any(|line| self.has(line, Sign::Success)) {
            return false;
        }
        if last(2 * LAST_LINES).any(|line| tally(line) == Some(true)) {
            return true;
        }
        let is_trouble = |line: usize| is_alarm(line) || self.has(line, Sign::Wrapper);
        if last(2 * NEAR_LINES).take_while(|&line| line >= at && !is_trouble(line)).any(|line| tally(line).is_some()) {
            return false;
        }
        let is_last_word = self.lines.len() - at <= LAST_LINES / 2 && self.has(at, Sign::Trouble)
            || last(2).any(|line| line == at) && !self.has(at, Sign::Warning) && names_cause(self.lines[at]);
        let ends_badly = last(1).any(|line| self.has(line, Sign::Trouble)) || last(NEAR_LINES).any(is_alarm);
        let has_wrapper = self.wrappers.iter().any(|&line| self.has(line, Sign::Wrapper));
        is_alarm(at) || is_last_word || ends_badly || has_wrapper
    }

    /// The line that brought this one about: the first of a compiler's errors, or an exception's innermost cause.
    pub fn origin_of(&self, at: usize) -> usize {
        let earlier = |at: usize| (at.saturating_sub(CLUSTER_GAP)..at).rfind(|&line| self.has(line, Sign::Diagnostic));
        let inner = |at: usize| {
            let is_in_stack =
                |line: usize| self.has(line, Sign::Frame) || self.lines[line].trim_start().starts_with("... ");
            let next = (at + 1..self.lines.len()).find(|&line| !is_in_stack(line))?;
            self.lines[next].trim_start().starts_with("Caused by: ").then_some(next)
        };
        let step = |&line: &usize| if self.has(at, Sign::Diagnostic) { earlier(line) } else { inner(line) };
        std::iter::successors(Some(at), step).last().unwrap_or(at)
    }

    /// A wrapper, a frame or a count of none is never the reason, even where a person marked it as part of it.
    fn may_tell(&self, at: usize) -> bool {
        let line = self.lines[at].trim_end();
        // Ansible's word for an error that a play allows.
        let is_allowed = self.lines.get(at + 1) == Some(&"...ignoring");
        let counts_none = line.strip_suffix(" 0").is_some_and(|label| label.trim_end().ends_with(':'));
        !matches!(self.signs[at], Sign::Blank | Sign::Command | Sign::Wrapper | Sign::Frame)
            && !is_allowed
            && !counts_none
            && words(line).next().is_some()
    }

    pub fn candidates(&self) -> Vec<usize> {
        let is_suspect = |sign: &Sign| sign.sounds_bad() || *sign == Sign::Wrapper;
        let is_candidate = |&at: &usize| {
            let near = &self.signs[at.saturating_sub(NEAR_LINES)..self.signs.len().min(at + NEAR_LINES)];
            let is_in_reach = self.lines.len() - at <= LAST_LINES || near.iter().any(is_suspect);
            is_in_reach && self.may_tell(at)
        };
        let from = |start: usize| (start..self.lines.len()).rev().filter(is_candidate).take(MOST_CANDIDATES).collect();
        // The steps before the one that failed have passed, whatever they printed.
        Some(from(self.step_start)).filter(|own: &Vec<usize>| !own.is_empty()).unwrap_or_else(|| from(0))
    }

    /// Gives each feature's name to `each`.
    pub fn describe(&self, at: usize, mut each: impl FnMut(&str)) {
        let mut name = String::new();
        let mut feature = |parts: Arguments| {
            name.clear();
            _ = name.write_fmt(parts);
            each(&name);
            if DEPEND_ON_SIGN.iter().any(|start| name.starts_with(start)) {
                _ = write!(name, "&is:{:?}", self.signs[at]);
                each(&name);
            }
        };
        self.describe_position(at, &mut feature);
        self.describe_neighbours(at, &mut feature);
        self.describe_words(at, &mut feature);
    }

    fn describe_position(&self, at: usize, feature: &mut impl FnMut(Arguments)) {
        let sign = self.signs[at];
        let before = |lines: &[usize]| lines.partition_point(|&line| line < at);
        let in_step =
            |lines: &[usize]| before(lines).saturating_sub(lines.partition_point(|&line| line < self.step_start));
        let next = |lines: &[usize]| lines.get(lines.partition_point(|&line| line <= at)).map(|line| line - at);
        let previous = |lines: &[usize]| lines[..before(lines)].last().map(|line| at - line);
        let (repeats, first) = self.repeats[&self.shapes[at]];
        let amounts = [
            ("to-end", Some(self.lines.len() - at)),
            ("to-wrapper", next(&self.wrappers)),
            ("from-wrapper", previous(&self.wrappers)),
            ("to-alarm", next(&self.alarms)),
            ("from-alarm", previous(&self.alarms)),
            ("from-step", at.checked_sub(self.step_start)),
            ("alarms-before", Some(in_step(&self.alarms))),
            ("alarms-after", Some(self.alarms.len() - before(&self.alarms))),
            ("wrappers-before", Some(in_step(&self.wrappers))),
            ("clusters-after", Some(self.clusters.len() - self.clusters.partition_point(|&line| line <= at))),
            ("repeats", Some(repeats)),
            ("words", Some(words(self.lines[at]).count())),
        ];
        for (name, amount) in amounts {
            let Some(amount) = amount else {
                feature(format_args!("{name}:none"));
                continue;
            };
            // Steps rather than bins, so that what is learned of one amount holds for its neighbours.
            for step in [1, 2, 3, 5, 8, 16, 40, 100, 400].into_iter().take_while(|&step| amount >= step) {
                feature(format_args!("{name}>={step}"));
                if sign.is_alarm() {
                    feature(format_args!("alarm&{name}>={step}"));
                }
            }
        }
        feature(format_args!("is:{sign:?}"));
        feature(format_args!("is:{sign:?}&first:{}", first == at));
        feature(format_args!("is:{sign:?}&no-alarms:{}", self.alarms.last() < Some(&self.step_start)));
    }

    fn describe_neighbours(&self, at: usize, feature: &mut impl FnMut(Arguments)) {
        let sign = self.signs[at];
        for (side, others) in
            [("before", [1, 2, 3].map(|by| at.wrapping_sub(by))), ("after", [1, 2, 3].map(|by| at + by))]
        {
            let mut others = others.into_iter().filter(|&other| other < self.lines.len());
            others.clone().for_each(|other| feature(format_args!("near-{side}:{:?}", self.signs[other])));
            if others.clone().next().is_some_and(|other| self.has(other, Sign::Blank)) {
                feature(format_args!("blank-{side}"));
            }
            let Some(other) = others.find(|&other| !self.has(other, Sign::Blank)) else { continue };
            let line = self.lines[other];
            feature(format_args!("{side}:{:?}&is:{sign:?}", self.signs[other]));
            feature(format_args!("{side}-indent:{:?}", indent_of(line).cmp(&indent_of(self.lines[at]))));
            feature(format_args!("{side}-starts:{}", outline(line)));
            feature(format_args!("{side}-ends:{}", last_mark(line)));
        }
    }

    fn describe_words(&self, at: usize, feature: &mut impl FnMut(Arguments)) {
        let line = self.lines[at];
        feature(format_args!("starts:{}", outline(line)));
        feature(format_args!("ends:{}", last_mark(line)));
        feature(format_args!("indented:{}", indent_of(line) > 0));
        feature(format_args!("has-place:{}", regex!(r"\.[a-z]+[:(]\d+").is_match(start_of(line))));
        feature(format_args!("sounds-bad:{}", sounds_bad(start_of(line))));
        feature(format_args!("names-cause:{}", names_cause(start_of(line))));
        let mut seen = HashSet::default();
        for word in words(line).take(MOST_WORDS) {
            if seen.is_empty() {
                feature(format_args!("first-word:{word}"));
            }
            if !seen.contains(&word) {
                feature(format_args!("word:{word}"));
            }
            seen.insert(word);
        }
    }
}

/// The command that the log's last step ran, and where its output starts. The step's own script is no output.
fn last_step(lines: &[&str], signs: &mut [Sign]) -> (Option<String>, usize) {
    let named = lines.last().and_then(|last| regex!(r#"^The command "(?:eval )?(.*?) ?" "#).captures(last)?.get(1));
    let (mut command, mut start, mut is_script) = (named.map(|command| command.as_str()), 0, false);
    for (at, line) in lines.iter().enumerate() {
        if let Some(script) = line.strip_prefix("##[group]Run ") {
            (command, start, is_script) = (Some(script), at, true);
        } else if named.is_some_and(|named| line.strip_prefix("$ ") == Some(named.as_str()))
            || line.ends_with("exited with 0.")
        {
            start = at;
        }
        if is_script {
            signs[at] = Sign::Command;
            is_script = *line != "##[endgroup]";
        }
    }
    (command.map(str::to_owned), start)
}

/// As `Tail::guess` compares lines.
pub fn shape_of(line: &str) -> u64 {
    shape(start_of(line.trim_prefix("##[error]")).as_bytes())
}

fn start_of(line: &str) -> &str {
    &line[..line.floor_char_boundary(LINE_BYTES / 4)]
}

/// In small letters, with `KeyError` as `key` and `error`.
fn words(line: &str) -> impl Iterator<Item = String> {
    regex!(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}").find_iter(start_of(line)).map(|word| word.as_str().to_ascii_lowercase())
}

/// The kinds of a line's first characters: `1) Cart` gives `0) `.
fn outline(line: &str) -> String {
    let kind = |character: char| match character {
        'a'..='z' => 'a',
        'A'..='Z' => 'A',
        '0'..='9' => '0',
        ' ' | '\t' => '_',
        other => other,
    };
    let mut kinds: Vec<char> = start_of(line).trim_start().chars().take(40).map(kind).collect();
    kinds.dedup();
    kinds.into_iter().take(3).collect()
}

fn last_mark(line: &str) -> char {
    line.trim_end().chars().last().filter(char::is_ascii_punctuation).unwrap_or('a')
}
