//! What befell the whole cluster, and names none of the tests' objects: a component that stopped, a node that left,
//! an error that began everywhere at once.

use super::own::Found;
use super::{Cluster, SKEW, Seen, Test, endings};
use crate::investigate::observe::{Sighting, Sort};
use crate::model::{Clue, Masked};
use crate::vocabulary::said;
use crate::vocabulary::tokens::sentence_key;
use foldhash::{HashMap, HashSet};

/// One error is a burst from this many lines on.
const BURST_LINES: usize = 5;
/// A test may fail this long after a burst, or as long again as the burst lasted.
const AFTERMATH: i64 = 15_000;
/// If more tests than this passed during a stop for each that fell, it was no outage. For errors, one is enough.
const SPARED_FOR_EACH: usize = 3;
/// A line says that a node left, but not for how long.
const NODE_RECOVERY: i64 = 120_000;
/// A component's last words may be logged just after the first errors that they cause.
const HEAD_START: i64 = 3000;

pub struct Outage<'a> {
    pub clue: Clue,
    pub start: i64,
    /// Absent if it never ended.
    pub end: Option<i64>,
    /// The log that shows its own process ending, and how.
    pub ending: Option<(Seen<'a>, Ending)>,
    /// The words of the error that it caused.
    pub(super) error: Vec<String>,
    /// It can only have felled tests with a pod on this node.
    pub(super) node: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Stopped,
    /// Its lease lapsed, so it stopped or hung.
    FellSilent,
}

/// In the order in which they are blamed: the earliest first, since one outage brings on another.
pub fn find<'a>(cluster: &Cluster<'a>) -> Vec<Outage<'a>> {
    let Some((start, end)) = cluster.period() else { return Vec::new() };
    let is_unusual = |Seen { sighting, .. }: &Seen| {
        let Some((first, last)) = sighting.times else { return false };
        let is_from_start = first < start && cluster.noise.is_usual_at_start(sighting);
        let is_meanwhile = first <= end + SKEW && (last >= start || sighting.is_state);
        is_meanwhile && !is_from_start && cluster.is_unusual(sighting)
    };
    let mut unusual: Vec<Seen> = cluster.all_seen().filter(is_unusual).collect();
    unusual.sort_by_key(|Seen { file, sighting }| (sighting.first(), &file.source, sighting.line));

    let mut outages = bursts(&unusual, cluster.noise.has_passing_build, start);
    let stops = endings::find(cluster, &outages);
    // A refused connection is the server's stop, seen from outside.
    outages.retain(|burst| stops.iter().all(|stop| stop.error != burst.error));
    outages.extend(stops.into_iter().chain(states(&unusual)));
    outages.retain(|outage| outage.start <= end + SKEW && outage.end.is_none_or(|ended| ended >= start));
    outages.sort_by_key(|outage| match outage.ending {
        Some((_, Ending::FellSilent)) => (true, outage.start),
        Some(_) => (false, outage.start - HEAD_START),
        None => (false, outage.start),
    });
    outages
}

fn error_of(sighting: &Sighting) -> Vec<String> {
    sentence_key(said::root(&sighting.said))
}

impl<'a> Outage<'a> {
    pub(super) fn at(seen: Seen<'a>) -> Self {
        let start = seen.sighting.first().unwrap_or(0);
        Self { clue: seen.clue(), start, end: None, ending: None, error: Vec::new(), node: None }
    }

    pub(super) fn titled(mut self, title: String) -> Self {
        self.clue.gist = Masked::new(title);
        self
    }

    /// The indices of the tests that it felled. `own` is what each test's own objects show.
    pub(super) fn victims(&self, cluster: &Cluster, own: &[Found]) -> Vec<usize> {
        let tests = || cluster.tests.iter().zip(own).enumerate();
        let fell: Vec<usize> =
            tests().filter(|(_, (test, own))| self.may_have_felled(test, own)).map(|(at, _)| at).collect();
        let end = self.end.unwrap_or(i64::MAX);
        let spared = cluster.passes.iter().filter(|(from, to)| *from > self.start && *to < end).count();
        // Without the times of those that passed, only a new error speaks for itself.
        let is_borne_out = !cluster.passes.is_empty() || cluster.noise.has_passing_build;
        let is_outage = match self.node {
            // The tests on other nodes pass.
            Some(_) => spared <= SPARED_FOR_EACH * fell.len() * cluster.nodes().max(1),
            None if self.ending.is_some() => spared <= SPARED_FOR_EACH * fell.len() && fell.len() >= 2,
            None => spared <= fell.len() && fell.len() >= 2 && is_borne_out,
        };
        if is_outage {
            return fell;
        }
        fell.into_iter().filter(|&at| self.ending.is_some() && self.is_echoed_by(&cluster.tests[at].message)).collect()
    }

    /// It began before the step failed, and never ended.
    pub(super) fn outlasts(&self, test: &Test) -> bool {
        self.end.is_none() && test.step.is_some_and(|(_, failed)| self.start <= failed + SKEW)
    }

    fn may_have_felled(&self, test: &Test, own: &Found) -> bool {
        let Some((_, failed)) = test.window else { return self.is_echoed_by(&test.message) };
        let over = self.end.map_or(i64::MAX, |end| end + AFTERMATH.max(end - self.start));
        if !(self.start - SKEW..=over).contains(&failed) || test.has_wrong_value() && !self.is_echoed_by(&test.message)
        {
            return false;
        }
        let is_unanswered = regex!(r"(?i-u:timeout|timed out|deadline exceeded|connection|unavailable|\bEOF\b)");
        let is_effect = |cause: &Sighting| {
            let is_of_node = self.node.is_some() && regex!(r"(?i-u:node|evict)").is_match(&cause.said);
            let is_alike = is_of_node || self.is_echoed_by(&cause.said) || is_unanswered.is_match(&cause.said);
            is_alike && cause.first().is_none_or(|first| first >= self.start - SKEW)
        };
        self.node.is_none_or(|node| own.nodes.contains(node)) && own.cause.is_none_or(is_effect)
    }

    fn is_echoed_by(&self, text: &str) -> bool {
        let words = sentence_key(&text[..text.floor_char_boundary(4000)]);
        !self.error.is_empty() && words.windows(self.error.len()).any(|run| run == self.error)
    }
}

/// Errors with one root, outside the tests' namespaces. `unusual` is in the order of time.
fn bursts<'a>(unusual: &[Seen<'a>], has_passing_build: bool, first_test: i64) -> Vec<Outage<'a>> {
    let is_error =
        |seen: &&Seen| matches!(seen.sighting.sort, Sort::Warning | Sort::Error | Sort::Refusal | Sort::Fault);
    let mut by_error: HashMap<Vec<String>, Vec<Seen>> = HashMap::default();
    unusual.iter().filter(is_error).for_each(|seen| by_error.entry(error_of(seen.sighting)).or_default().push(*seen));
    let burst = |(error, all): (Vec<String>, Vec<Seen<'a>>)| {
        let count: usize = all.iter().map(|seen| seen.sighting.count).sum();
        let tests: HashSet<&str> = all.iter().filter_map(|seen| seen.sighting.test_namespace()).collect();
        let outside = || all.iter().filter(|seen| seen.sighting.test_namespace().is_none());
        // The server also logs one test's trouble without saying whose it is.
        let is_one_tests = tests.len() == 1 && outside().all(|seen| seen.sighting.namespace.is_none());
        // With no passing build to show that it is new, it must begin during the tests, and concern a second component.
        let is_confined =
            all.iter().all(|seen| seen.file.source == all[0].file.source) && !error.ends_with(&["refused".to_owned()]);
        let is_chronic = !has_passing_build && (all[0].sighting.first()? < first_test || is_confined);
        let is_spread = tests.len() >= 3 || outside().next().is_some() && !is_one_tests;
        let (start, end) = (all[0].sighting.first()?, all.iter().filter_map(|seen| Some(seen.sighting.times?.1)).max());
        let outage = Outage { error, start, end, ..Outage::at(*outside().next().unwrap_or(&all[0])) };
        let outage = Outage { clue: Clue { count, ..outage.clue }, ..outage };
        (count >= BURST_LINES && outage.error.len() >= 2 && is_spread && !is_chronic).then_some(outage)
    };
    let mut bursts: Vec<Outage> = by_error.into_iter().filter_map(burst).collect();
    bursts.sort_by_cached_key(|burst| (burst.start, burst.clue.source.clone(), burst.clue.line));
    bursts
}

/// For each node and each service, the first sign that it was down.
fn states<'a>(unusual: &[Seen<'a>]) -> Vec<Outage<'a>> {
    let is_down = |seen: &&Seen| {
        matches!(seen.sighting.sort, Sort::NodeDown | Sort::Downtime) && seen.sighting.namespace.is_none()
    };
    let mut down: Vec<&Seen> = unusual.iter().filter(is_down).collect();
    // A silent node has every condition unknown, of which this one tells most.
    down.sort_by_key(|seen| (seen.sighting.first(), !seen.sighting.said.contains("Ready")));
    let mut objects = HashSet::default();
    down.retain(|seen| seen.sighting.sort == Sort::Downtime || objects.insert(&seen.sighting.object));
    let outage = |seen: &Seen<'a>| {
        let Sighting { sort, object, times, is_state, .. } = seen.sighting;
        let node = (*sort == Sort::NodeDown).then(|| object.as_deref().unwrap_or_default());
        let lasts = if node.is_some() { NODE_RECOVERY } else { 0 };
        Outage { node, end: times.filter(|_| !is_state).map(|(_, last)| last + lasts), ..Outage::at(*seen) }
    };
    down.into_iter().map(outage).collect()
}
