//! Picks, from the lines about a failure's objects, the few that are likeliest to explain it.

use super::objects::is_unique;
use super::trail::Trail;
use crate::model::{Clue, Masked};
use crate::pattern::rule;
use crate::text::{shorten, squeeze};
use crate::vocabulary::klog::{self, Level};
use crate::vocabulary::tokens::shape;
use crate::vocabulary::trouble::reports_trouble;
use crate::vocabulary::words::is_generic;
use foldhash::HashMap;

pub const MOST_CLUES: usize = 5;
/// Clocks of different machines differ by about this much.
const SKEW: i64 = 2000;
const CLUE_BYTES: usize = 4000;
const LEAST_SCORE: i32 = 4;

pub struct Search<'a> {
    pub names: &'a [String],
    pub learned: &'a [String],
    pub message: &'a str,
    /// When the test began and when it failed.
    pub window: Option<(i64, i64)>,
}

/// What a line says, without its header and its other fields.
fn gist(line: &str) -> String {
    let field = regex!(r#"\b(?:err|error|message|MESSAGE)"?[=:]"((?:[^"\\]|\\.)+)""#).captures_iter(line).last();
    let said = match (field, klog::anywhere(line)) {
        (Some(field), _) => field[1].replace("\\\"", "\""),
        (None, Some(header)) => header.message.to_owned(),
        (None, None) => regex!(r"^\w{3} +\d+ [\d:.]+ (INFO: )?").replace(line.trim(), "").into_owned(),
    };
    shorten(&squeeze(&said), 400)
}

/// How much a line sounds like trouble, from 0 up.
pub fn severity(line: &str) -> i32 {
    let by_level = match level(line) {
        Level::Info => 0,
        Level::Warning => 1,
        Level::Error | Level::Fatal => 2,
    };
    let is_warning_event = regex!(r#"(?i-u:type)\W{1,4}Warning\b"#).is_match(line);
    let says_so = reports_trouble(line) || regex!(r#"\berr="\w"#).is_match(line);
    by_level + 3 * i32::from(is_warning_event) + 2 * i32::from(says_so)
}

fn level(line: &str) -> Level {
    if let Some(header) = klog::anywhere(line) {
        return header.level;
    }
    match regex!(r#"(?:"level":"|level=)(?i-u:(warn)|error|fatal)"#).captures(line) {
        Some(field) if field.get(1).is_some() => Level::Warning,
        Some(_) => Level::Error,
        None => Level::Info,
    }
}

rules! {
    /// Controllers say these of every test: conflicts are retried, and clean-up removes what they were working on.
    static ROUTINE = [
        rule("a conflict", "kube-apiserver", "object has been modified", "the object has been modified; please apply"),
        rule("a closing namespace", "kube-apiserver", "being terminated", "in namespace a because it is being terminated"),
        rule("a deletion", "kube-controller-manager", "(has been|being) deleted", "Deployment has been deleted"),
        rule("a replaced object", "kube-apiserver", "UID in precondition", "Precondition failed: UID in precondition: 1"),
        rule("a dropped request", "Go's context", "context canceled", "watch ended: context canceled"),
    ];
}

/// `logs` are the paths of the logs that were searched.
pub fn pick(search: &Search, trail: &Trail, logs: &[Masked]) -> Vec<Clue> {
    // A generated child's name may recur in another namespace; a UID never does.
    let is_own =
        |name: &String| is_unique(name) && (search.names.contains(name) || super::objects::uid().is_match(name));
    let anchors: Vec<usize> = search
        .names
        .iter()
        .chain(search.learned)
        .filter(|name| is_own(name))
        .flat_map(|name| trail.of(name))
        .copied()
        .collect();
    let shifts = trail.zone_shifts(&anchors, search.window.map(|(start, _)| start));
    // For each line: how many of the names it holds, and whether one of them belongs to this test alone.
    let mut holds: HashMap<usize, (i32, bool)> = HashMap::default();
    for name in search.names.iter().chain(search.learned) {
        let (weight, is_own) = (1 + i32::from(search.message.contains(name.as_str())), is_own(name));
        for &hit in trail.of(name) {
            let (count, own) = holds.entry(hit).or_default();
            (*count, *own) = (*count + weight, *own || is_own);
        }
    }
    let words: Vec<&str> = search
        .message
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| word.len() > 3 && !is_generic(word))
        .take(40)
        .collect();

    let mut best: HashMap<u64, (i32, usize, usize)> = HashMap::default();
    for (&at, &(count, is_own)) in &holds {
        let hit = &trail.hits[at];
        let time = hit.time.map(|time| time + shifts.get(&hit.log).unwrap_or(&0));
        let timing = search
            .window
            .zip(time)
            .map(|((start, end), time)| ((start - SKEW..=end + SKEW).contains(&time), time > end));
        let severity = severity(&hit.text);
        let is_elsewhere = !is_own && timing.map_or(!anchors.is_empty(), |(within, _)| !within);
        if severity < 2 || is_elsewhere {
            continue;
        }
        let said = gist(&hit.text);
        let echoes = words.iter().filter(|word| said.contains(**word)).count() >= 3;
        let is_routine = ROUTINE.any().find(&hit.text).is_some_and(|phrase| !search.message.contains(phrase.as_str()));
        let by_time = match timing {
            Some((true, false)) => 1,
            Some((true, true)) => -1,
            Some((false, _)) => -4,
            None => 0,
        };
        let score =
            severity + count.min(3) + by_time + 2 * i32::from(echoes) - 6 * i32::from(is_routine) - i32::from(!is_own);
        // One error is logged again by each layer that passes it up.
        let root = said.rsplit(": ").find(|clause| clause.split(' ').count() >= 4).unwrap_or(&said);
        let entry = best.entry(shape(root.as_bytes())).or_insert((score, at, 0));
        if (score, std::cmp::Reverse(at)) > (entry.0, std::cmp::Reverse(entry.1)) {
            (entry.0, entry.1) = (score, at);
        }
        entry.2 += 1;
    }
    let mut ranked: Vec<_> = best.into_values().filter(|(score, ..)| *score >= LEAST_SCORE).collect();
    ranked.sort_by_key(|&(score, at, _)| (-score, at));
    // Beside a line that explains much, one that explains little is noise.
    let top = ranked.first().map_or(0, |(score, ..)| *score);
    ranked.retain(|(score, ..)| *score > top - 3);
    let clue = |&(_, at, count): &(i32, usize, usize)| {
        let hit = &trail.hits[at];
        new(&logs[hit.log], hit.line, &hit.text, count)
    };
    ranked.iter().take(MOST_CLUES).map(clue).collect()
}

pub fn new(source: &Masked, line: u32, text: &str, count: usize) -> Clue {
    let text = Masked::new(text).edited(|text| shorten(text.trim_end(), CLUE_BYTES));
    Clue { source: source.clone(), line, gist: text.edited(gist), text, count }
}
