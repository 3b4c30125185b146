//! The lines of a build's logs that hold an object's name, and the further names that they teach.

use super::observe::audit;
use super::{objects, zones};
use crate::model::Error;
use crate::scan::Matcher;
use crate::text::{line_start, lossy};
use foldhash::{HashMap, HashSet};

const MOST_HITS: usize = 4 * crate::limits::MERGED_LINES;
const HIT_BYTES: usize = 4000;
const MOST_LEARNED: usize = 8;

pub struct Hit {
    /// An index into the logs that were searched.
    pub log: usize,
    pub line: u32,
    pub text: String,
    /// A line with no time has that of the hit before it.
    pub time: Option<i64>,
}

#[derive(Default)]
pub struct Trail {
    pub hits: Vec<Hit>,
    by_name: HashMap<String, Vec<usize>>,
    by_place: HashMap<(usize, u32), usize>,
    /// Hits past the limit.
    pub left_out: usize,
}

impl Trail {
    /// Longer names come first, so that an automaton prefers them to their own beginnings.
    pub fn matcher(names: &[String]) -> Result<Matcher, Error> {
        let mut names: Vec<&String> = names.iter().collect::<HashSet<_>>().into_iter().collect();
        names.sort_by_key(|name| (std::cmp::Reverse(name.len()), *name));
        Matcher::any_of(&names)
    }

    /// Takes a line that `matcher` found.
    pub fn add(
        &mut self,
        matcher: &mut Matcher,
        (log, line): (usize, u32),
        text: &[u8],
        time_of: impl Fn(&str) -> Option<i64>,
    ) {
        if self.hits.len() >= MOST_HITS {
            self.left_out += 1;
            return;
        }
        // `pods-193` is not `pods-1931`, but a child's name goes on after a dash.
        let is_word = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric);
        let whole = matcher
            .ranges(text)
            .into_iter()
            .filter(|name| !is_word(name.start.checked_sub(1)) && !is_word(Some(name.end)));
        for name in whole {
            let hit = self.by_place.get(&(log, line)).copied().unwrap_or_else(|| {
                let text = audit::in_brief(text).unwrap_or_else(|| lossy(line_start(text, HIT_BYTES).trim_ascii_end()));
                self.insert((log, line), &text, time_of(&text))
            });
            let hits = self.by_name.entry(lossy(&text[name])).or_default();
            if hits.last() != Some(&hit) {
                hits.push(hit);
            }
        }
    }

    /// Takes a line whatever it names, unless it is known. Gives its index.
    pub fn insert(&mut self, (log, line): (usize, u32), text: &str, time: Option<i64>) -> usize {
        *self.by_place.entry((log, line)).or_insert_with(|| {
            let previous = self.hits.last().filter(|hit| hit.log == log).and_then(|hit| hit.time);
            self.hits.push(Hit { log, line, time: time.or(previous), text: text.replace('\n', " ") });
            self.hits.len() - 1
        })
    }

    fn of(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// UIDs and generated names that stand beside the unique ones of these names.
    pub fn learn(&self, names: &[String]) -> Vec<String> {
        let anchors: Vec<&String> = names.iter().filter(|name| objects::is_unique(name) || names.len() == 1).collect();
        let uid = regex!(r#"(?i-u:(?:pod|object|owner|pvc?|volume|\b)uid)\W{1,4}([0-9a-f-]{36})"#);
        let mut learned: Vec<String> = Vec::new();
        for anchor in anchors {
            for text in self.of(anchor).iter().take(2000).map(|&hit| &self.hits[hit].text) {
                let children = text.match_indices(anchor.as_str()).filter_map(|(at, _)| {
                    let rest = &text[at + anchor.len()..];
                    let child = regex!(r"^[/-][a-z0-9][a-z0-9-]*[a-z0-9]").find(rest)?.as_str();
                    Some(child.strip_prefix('/').map_or_else(|| format!("{anchor}{child}"), str::to_owned))
                });
                let uids = uid.captures_iter(text).map(|found| found[1].to_owned());
                for name in children.chain(uids).filter(|name| objects::is_unique(name)) {
                    if !names.contains(&name) && !learned.iter().any(|known| name.starts_with(known.as_str())) {
                        learned.push(name);
                    }
                    if learned.len() == MOST_LEARNED {
                        return learned;
                    }
                }
            }
        }
        learned
    }

    /// For each log, what to add to its times, going by when most logs first saw the objects.
    fn zone_shifts(&self, hits: &[usize]) -> HashMap<usize, i64> {
        let mut firsts: HashMap<usize, i64> = HashMap::default();
        for (log, time) in hits.iter().filter_map(|&hit| Some((self.hits[hit].log, self.hits[hit].time?))) {
            firsts.entry(log).and_modify(|first| *first = time.min(*first)).or_insert(time);
        }
        let mut times: Vec<i64> = firsts.values().copied().collect();
        times.sort_unstable();
        let usual = times.get(times.len() / 2).copied().unwrap_or(0);
        firsts.into_iter().map(|(log, first)| (log, zones::shift(first, usual).unwrap_or(0))).collect()
    }

    /// All hits, in the order of their times.
    pub fn merged(&self) -> Vec<&Hit> {
        let unique: Vec<usize> = self
            .by_name
            .iter()
            .filter(|(name, _)| objects::is_unique(name))
            .flat_map(|(_, hits)| hits)
            .copied()
            .collect();
        let shifts = self.zone_shifts(&unique);
        let mut hits: Vec<&Hit> = self.hits.iter().collect();
        hits.sort_by_key(|hit| (hit.time.map(|time| time + shifts.get(&hit.log).unwrap_or(&0)), hit.log, hit.line));
        hits
    }
}
