//! Reads one of a build's files into `Sighting`s: what is amiss in it, with repeats folded. Each line is looked at
//! once, however many tests failed.

pub mod audit;
mod clock;
pub mod dump;
mod interval;
mod log;
mod names;
mod resource;
pub mod tables;
mod wording;

pub use log::LogReader;
pub use names::Names;
pub use wording::is_farewell;

use super::clues;
use crate::model::{Clue, Masked};
use crate::text::hash;
use crate::vocabulary::said;
use foldhash::{HashMap, HashSet};

/// For one file. Past it, only those that name a failure's object are kept, up to as many again.
const MOST_SIGHTINGS: usize = 20_000;
/// What comes again after so long a pause is a new sighting.
const PAUSE: i64 = 90_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// Nothing is amiss. It is only shown among an object's lines.
    #[default]
    Plain,
    /// A controller deleted an object.
    Removal,
    /// An object is not ready, which is often just the symptom again.
    Unready,
    /// A line at the level of information sounds like trouble.
    Complaint,
    /// Another client than the test's changed an object.
    Change,
    /// A warning, or an error that is logged as information.
    Warning,
    /// An event that is labelled normal says that something is lacking.
    Notice,
    Error,
    /// The API server refused a request.
    Refusal,
    /// Another client than the test's deleted an object.
    Deletion,
    /// A warning event, or a state that names what is wrong.
    Fault,
    /// A pod was preempted, evicted or killed.
    Disruption,
    /// A node is gone or short of something.
    NodeDown,
    /// A backend did not answer, or an operator was degraded, as OpenShift's monitor saw it.
    Downtime,
}

#[derive(Clone, Debug, Default)]
pub struct Sighting {
    pub sort: Sort,
    pub line: u32,
    /// The line, or the fields of a dump that tell. It is masked, and so is `said`.
    pub text: Masked,
    pub said: Masked,
    /// What it is about. A node is an object with no namespace.
    pub namespace: Option<String>,
    pub object: Option<String>,
    /// The failures' names that it holds, and its UIDs.
    pub names: Vec<String>,
    /// When it was first and last seen.
    pub times: Option<(i64, i64)>,
    pub count: usize,
    /// It still held when the dump was taken.
    pub is_state: bool,
    /// The object that it deleted was asked for afterwards.
    pub is_missed: bool,
}

impl Sighting {
    fn of_line(sort: Sort, line: u32, text: &str, time: Option<i64>) -> Self {
        let Clue { text, gist, .. } = clues::new(&Masked::default(), line, text, 1);
        Self { sort, line, text, said: gist, times: time.map(|time| (time, time)), count: 1, ..Self::default() }
    }

    fn saying(self, said: impl AsRef<str>) -> Self {
        Self { said: Masked::new(said).edited(said::tidy), ..self }
    }

    pub fn clue(&self, source: &Masked) -> Clue {
        let Self { line, text, said, count, .. } = self;
        Clue { source: source.clone(), line: *line, text: text.clone(), gist: said.clone(), count: *count }
    }

    pub fn first(&self) -> Option<i64> {
        self.times.map(|(first, _)| first)
    }

    /// Its namespace, if that was made for a test.
    pub fn test_namespace(&self) -> Option<&str> {
        self.namespace.as_deref().filter(|namespace| super::objects::is_generated(namespace))
    }
}

/// All that one file showed.
#[derive(Default)]
pub struct Observed {
    pub source: Masked,
    pub is_dump: bool,
    pub sightings: Vec<Sighting>,
    pub left_out: usize,
    /// Each of the failures' names with the UIDs and volumes that stood beside it, and with the nodes of its pods.
    pub aliases: HashMap<String, HashSet<String>>,
    pub nodes: HashMap<String, HashSet<String>>,
    pub all_nodes: HashSet<String>,
    /// When each of those names first came up, and when any test's namespace did.
    pub first_seen: HashMap<String, i64>,
    pub first_test: Option<i64>,
    /// When each object, by its namespace and name, was last said to have got further: placed, started, ready.
    pub recoveries: HashMap<(String, String), i64>,
    pub life: Life,
    /// The tests that a monitor saw pass, from and to.
    pub passes: Vec<(i64, i64)>,
    shift: i64,
    /// The latest sighting of each key.
    latest: HashMap<u64, usize>,
}

/// What a log shows of its own process.
#[derive(Default)]
pub struct Life {
    /// Each port that it served, and the lines that announce one for the second time.
    pub ports: HashSet<u16>,
    pub restarts: Vec<Sighting>,
    /// The last line that has a time, and the line with which it began to exit, if it did.
    pub last_line: Option<Sighting>,
    pub last_words: Option<Sighting>,
    pub first_time: Option<i64>,
    /// From an audit log: each lease's last renewal, up to when the next was due at the latest, and the log's end.
    pub leases: Vec<Sighting>,
    pub last_request: Option<i64>,
}

impl Observed {
    /// `new` is called only for the first of those with one key, and may decline. Gives the sighting's index.
    fn note(
        &mut self,
        key: u64,
        time: Option<i64>,
        is_wanted: bool,
        new: impl FnOnce() -> Option<Sighting>,
    ) -> Option<usize> {
        if let Some(&at) = self.latest.get(&key) {
            let known = self.sightings.get_mut(at)?;
            if known.times.zip(time).is_none_or(|((_, last), time)| (time - last).abs() < PAUSE) {
                known.count += 1;
                known.times = known.times.map(|(first, last)| (first, last.max(time.unwrap_or(last))));
                return Some(at);
            }
        }
        if self.sightings.len() >= MOST_SIGHTINGS * (1 + usize::from(is_wanted)) {
            self.left_out += 1;
            return None;
        }
        let at = new().map(|sighting| {
            self.sightings.push(sighting);
            self.sightings.len() - 1
        });
        if self.latest.len() < 8 * MOST_SIGHTINGS {
            self.latest.insert(key, at.unwrap_or(usize::MAX));
        }
        at
    }

    /// Takes a sighting that brings its own count and times.
    fn add(&mut self, sighting: Sighting) {
        let key = hash((&sighting.said, &sighting.namespace, &sighting.object));
        let times = sighting.times;
        if let Some(at) = self.note(key, sighting.first(), !sighting.names.is_empty(), || Some(sighting)) {
            let known = &mut self.sightings[at];
            known.times = known.times.zip(times).map(|(known, new)| (known.0.min(new.0), known.1.max(new.1)));
        }
    }

    /// Learns what any line or object says of the names in it.
    fn learn(&mut self, text: &str, names: &[String], time: Option<i64>) {
        const MOST_ALIASES: usize = 500;
        let aliases: Vec<&str> = names::aliases(text).collect();
        let node = names::node(text);
        if let Some(node) = node.filter(|node| !self.all_nodes.contains(*node)) {
            self.all_nodes.insert(node.to_owned());
        }
        for name in names {
            if !self.first_seen.contains_key(name) {
                self.first_seen.extend(time.map(|time| (name.clone(), time)));
            }
            if !aliases.is_empty() {
                let known = self.aliases.entry(name.clone()).or_default();
                let room = MOST_ALIASES.saturating_sub(known.len());
                known.extend(aliases.iter().take(room).map(|&alias| alias.to_owned()));
            }
            if let Some(node) = node {
                self.nodes.entry(name.clone()).or_default().insert(node.to_owned());
            }
        }
    }

    fn saw_recovery(&mut self, namespace: Option<&str>, object: Option<&str>, time: Option<i64>) {
        if let (Some(namespace), Some(object), Some(time)) = (namespace, object, time) {
            let latest = self.recoveries.entry((namespace.to_owned(), object.to_owned())).or_insert(time);
            *latest = time.max(*latest);
        }
    }

    fn saw_namespace(&mut self, namespace: Option<&str>, time: Option<i64>) {
        let is_earlier = time.is_some() && self.first_test.is_none_or(|first| time < Some(first));
        if is_earlier && namespace.is_some_and(super::objects::is_generated) {
            self.first_test = time;
        }
    }

    /// Makes all its times this much later than the file has them.
    pub fn set_shift(&mut self, shift: i64) {
        let by = shift - std::mem::replace(&mut self.shift, shift);
        let Life { restarts, last_line, last_words, leases, first_time, last_request, .. } = &mut self.life;
        let all = self.sightings.iter_mut().chain(restarts).chain(last_line).chain(last_words).chain(leases);
        let times = all.filter_map(|sighting| sighting.times.as_mut()).chain(&mut self.passes);
        times.for_each(|(first, last)| (*first, *last) = (*first + by, *last + by));
        let moments = [&mut self.first_test, first_time, last_request].into_iter().flatten();
        self.first_seen.values_mut().chain(self.recoveries.values_mut()).chain(moments).for_each(|time| *time += by);
    }

    /// The component that wrote it, as far as its path tells.
    pub fn component(&self) -> &str {
        let is_telling = |part: &&str| !part.starts_with(|first: char| first.is_ascii_digit());
        let name = self.source.rsplit('/').find(is_telling).unwrap_or(&self.source);
        let name = &name[..regex!(r"(-[0-9a-f]{64})?\.(log|txt|json|ya?ml|gz)")
            .find(name)
            .map_or(name.len(), |ending| ending.start())];
        // OpenShift writes NAMESPACE_POD_CONTAINER.
        name.trim_end_matches("_previous").rsplit('_').find(is_telling).unwrap_or(name)
    }
}
