//! Picks, from the lines about a failure's objects, the few that are likeliest to explain it.

use super::objects::is_unique;
use super::trail::Trail;
use crate::explain::words::{is_generic, shape};
use crate::order::Order;
use crate::report::Clue;
use crate::text::shorten;
use foldhash::HashMap;

pub const MOST_CLUES: usize = 5;
/// Clocks of different machines differ by about this much.
const SKEW: i64 = 2000;
const LEAST_SCORE: i32 = 4;

pub struct Case<'a> {
    pub names: &'a [String],
    pub learned: &'a [String],
    pub message: &'a str,
    /// When the test began and when it failed.
    pub window: Option<(i64, i64)>,
}

/// What a line says, without its header and its other fields.
pub fn gist(line: &str) -> String {
    let field = regex!(r#"\b(?:err|error|message|MESSAGE)"?[=:]"((?:[^"\\]|\\.)+)""#).captures_iter(line).last();
    let header = regex!(r"^.*?\b[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |^\w{3} +\d+ [\d:.]+ (INFO: )?");
    let said =
        field.map_or_else(|| header.replace(line.trim(), "").into_owned(), |field| field[1].replace("\\\"", "\""));
    shorten(&crate::text::squeeze(&said), 400)
}

/// How much a line sounds like trouble, from 0 up.
pub fn severity(line: &str) -> i32 {
    let level = regex!(r#"\b([IWEF])\d{4} \d\d:|"level":"(?i-u:(warn)|(error|fatal))|level=(?:(warn)|(error|fatal))"#)
        .captures(line);
    let by_level = level.map_or(0, |found| match found.get(1).map(|letter| letter.as_str()) {
        Some("I") => 0,
        Some("W") => 1,
        _ if found.get(2).or(found.get(4)).is_some() => 1,
        _ => 2,
    });
    let is_warning = regex!(r#"(?i-u:type)\W{1,4}Warning\b"#).is_match(line);
    let says_so = regex!(concat!(
        r"(?i-u)\b(errors?|err=\x22\w|fail(s|ed|ure)|unable|cannot|could(n't| not)|forbidden|denied|refused|invalid|",
        r"timed out|exceeded|insufficient|unschedulable|back-?off|unhealthy|evicted|oomkilled|panic)\b"
    ));
    by_level + 3 * i32::from(is_warning) + 2 * i32::from(says_so.is_match(line))
}

/// `logs` are the paths of the logs that were searched.
pub fn pick(case: &Case, trail: &Trail, logs: &[&str]) -> Vec<Clue> {
    // A generated child's name may recur in another namespace; a UID never does.
    let is_own = |name: &String| is_unique(name) && (case.names.contains(name) || super::objects::uid().is_match(name));
    let anchors: Vec<usize> = case
        .names
        .iter()
        .chain(case.learned)
        .filter(|name| is_own(name))
        .flat_map(|name| trail.of(name))
        .copied()
        .collect();
    let shifts = trail.zone_shifts(&anchors, case.window.map(|(start, _)| start));
    // For each line: how many of the names it holds, and whether one of them belongs to this test alone.
    let mut holds: HashMap<usize, (i32, bool)> = HashMap::default();
    for name in case.names.iter().chain(case.learned) {
        let (weight, is_own) = (1 + i32::from(case.message.contains(name.as_str())), is_own(name));
        for &hit in trail.of(name) {
            let (count, own) = holds.entry(hit).or_default();
            (*count, *own) = (*count + weight, *own || is_own);
        }
    }
    let words: Vec<&str> = case
        .message
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| word.len() > 3 && !is_generic(word))
        .take(40)
        .collect();
    // Controllers say these of every test: conflicts are retried, and clean-up removes what they were working on.
    let routine = regex!(
        r"object has been modified|being terminated|has been deleted|being deleted|UID in precondition|context canceled"
    );

    let mut best: HashMap<u64, (i32, usize, usize)> = HashMap::default();
    for (&at, &(count, is_own)) in &holds {
        let hit = &trail.hits[at];
        let time = hit.time.map(|time| time + shifts.get(&hit.log).unwrap_or(&0));
        let timing =
            case.window.zip(time).map(|((start, end), time)| ((start - SKEW..=end + SKEW).contains(&time), time > end));
        let severity = severity(&hit.text);
        let is_elsewhere = !is_own && timing.map_or(!anchors.is_empty(), |(within, _)| !within);
        if severity < 2 || is_elsewhere {
            continue;
        }
        let said = gist(&hit.text);
        let echoes = words.iter().filter(|word| said.contains(**word)).count() >= 3;
        let is_routine = routine.find(&hit.text).is_some_and(|phrase| !case.message.contains(phrase.as_str()));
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
    ranked.order_by(|&(score, at, _)| (-score, at));
    // Beside a line that explains much, one that explains little is noise.
    let top = ranked.first().map_or(0, |(score, ..)| *score);
    ranked.retain(|(score, ..)| *score > top - 3);
    let clue = |&(_, at, count): &(i32, usize, usize)| {
        let hit = &trail.hits[at];
        new(logs[hit.log], hit.line, &hit.text, count)
    };
    ranked.iter().take(MOST_CLUES).map(clue).collect()
}

pub fn new(source: &str, line: u32, text: &str, count: usize) -> Clue {
    let text = crate::explain::secrets::safe(text);
    Clue { source: source.to_owned(), line, gist: gist(&text), text, count }
}
