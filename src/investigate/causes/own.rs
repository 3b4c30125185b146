//! Weighs what happened to one test's own objects while it ran.

use super::noise::{Noise, Novelty};
use super::{Cluster, MOST_CLUES, SKEW, Seen, Test};
use crate::investigate::objects::{is_unique, stem};
use crate::investigate::observe::{Sighting, Sort};
use crate::model::Clue;
use crate::pattern::rule;
use crate::vocabulary::said::root;
use crate::vocabulary::tokens::shape;
use crate::vocabulary::trouble::names_cause;
use foldhash::{HashMap, HashSet};
use std::cmp::Reverse;

/// The least weight of a clue, and of a cause. A clue that is this much lighter than the best is left out.
const CLUE: i32 = 5;
const CAUSE: i32 = 6;
const OUTWEIGHED: i32 = 4;
const FEW_OBJECTS: usize = 3;
/// A controller tries again well within this time, so an obstacle that is still there would have shown again.
const RETRIED: i64 = 10_000;

rules! {
    /// Controllers say these of every test: conflicts are retried, and clean-up removes what they were working on.
    pub(super) static ROUTINE = [
        rule("a conflict", "kube-apiserver", "object has been modified", "the object has been modified; please apply"),
        rule("a closing namespace", "kube-apiserver", "being terminated", "in namespace a because it is being terminated"),
        rule("a deletion", "kube-controller-manager", "(has been|being) deleted", "Deployment has been deleted"),
        rule("a replaced object", "kube-apiserver", "UID in precondition", "Precondition failed: UID in precondition: 1"),
        rule("a dropped request", "Go's context", "context canceled", "watch ended: context canceled"),
        rule("a stale cache", "kube-controller-manager", "cache is out of date", "informer cache is out of date"),
    ];
}

rules! {
    /// These follow from something else, which is the better cause if it can be found.
    static EFFECTS = [
        rule("an unbound claim", "kube-scheduler", "has unbound immediate", "pod has unbound immediate PersistentVolumeClaims"),
        rule("a limit of patience", "workload controllers", "backoff limit|timed out progressing", "Job has reached the backoff limit"),
        rule("a restart", "kubelet", "Back-off restarting", "Back-off restarting failed container"),
        rule("a wait", "kubelet", "timed out waiting for the condition", "unmounted volumes=[a]: timed out waiting for the condition"),
        rule("a remainder", "the namespace controller", "(resources are remaining|content remains)", "Some resources are remaining"),
    ];
}

#[derive(Default)]
pub struct Found<'a> {
    pub clues: Vec<Clue>,
    pub cause: Option<&'a Sighting>,
    /// The nodes on which its pods were placed.
    pub nodes: HashSet<&'a str>,
}

/// The sightings by the names that they hold.
pub struct Index<'a> {
    cluster: &'a Cluster<'a>,
    noise: Noise,
    /// It stands in for the time of a test that has none.
    period: Option<(i64, i64)>,
    by_name: HashMap<&'a str, Vec<Seen<'a>>>,
}

impl<'a> Index<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let mut by_name: HashMap<&str, Vec<Seen>> = HashMap::default();
        for seen in cluster.all_seen() {
            seen.sighting.names.iter().for_each(|name| by_name.entry(name).or_default().push(seen));
        }
        Self {
            cluster,
            noise: cluster.noise.with_passing_tests(cluster.files, cluster.tests),
            period: cluster.period(),
            by_name,
        }
    }

    pub fn weigh(&self, test: &'a Test) -> Found<'a> {
        let printed = test.output.sightings.iter().map(|sighting| Seen { file: &test.output, sighting });
        // A check of the whole run has no time of its own, and lists many objects, each with its own trouble.
        let is_about_little = test.window.is_some() || test.names.len() <= FEW_OBJECTS;
        let about = if is_about_little { self.about(test) } else { Vec::new() };
        let has_wrong_value = test.has_wrong_value();
        let weighed = |seen: Seen<'a>| Some((self.weight(seen, test, has_wrong_value)?, seen));
        let mut ranked: Vec<(i32, Seen)> = about.into_iter().chain(printed).filter_map(weighed).collect();
        // Of equals, the earlier is likelier to be the cause of the other.
        ranked.sort_by_key(|(weight, Seen { file, sighting })| {
            (
                Reverse(*weight),
                sighting.first().unwrap_or(i64::MAX) / 1000,
                Reverse(sighting.sort),
                &file.source,
                sighting.line,
            )
        });
        let best = ranked.first().map_or(0, |(weight, _)| *weight);
        let is_placed = test.window.is_some() || test.names.iter().any(|name| is_unique(name));
        let mut roots = HashSet::default();
        ranked.retain(|(weight, seen)| {
            *weight >= CLUE.max(best - OUTWEIGHED + 1) && roots.insert(shape(root(&seen.sighting.said).as_bytes()))
        });
        let anchors = || test.names.iter().filter(|name| test.owns(name) || is_unique(name));
        let nodes = self.cluster.files.iter().flat_map(|file| anchors().filter_map(|name| file.nodes.get(name)));
        Found {
            clues: ranked.iter().take(MOST_CLUES).map(|(_, seen)| seen.clue()).collect(),
            cause: ranked
                .first()
                .map(|(_, seen)| seen.sighting)
                .filter(|first| best >= CAUSE && is_placed && may_be_cause(first, has_wrong_value)),
            nodes: nodes.flatten().map(String::as_str).collect(),
        }
    }

    /// Another test may have an object of the same name, but not in the same namespace or with the same UID.
    fn about(&self, test: &'a Test) -> Vec<Seen<'a>> {
        let of = |name: &str| self.by_name.get(name).into_iter().flatten().copied();
        let mut all: Vec<Seen> = Vec::new();
        for name in &test.names {
            if test.owns(name) {
                let aliases = self.cluster.files.iter().filter_map(|file| file.aliases.get(name)).flatten();
                all.extend(aliases.flat_map(|alias| of(alias)));
            }
            let is_its = |Seen { sighting, .. }: &Seen| match sighting.test_namespace() {
                Some(namespace) if test.names.iter().any(|own| own == namespace) => true,
                _ if test.owns(name) => true,
                Some(_) => test.namespace().is_none() && is_unique(name),
                // A namespace that all tests share has trouble of its own.
                None => {
                    sighting.namespace.as_ref() != Some(name)
                        && (is_unique(name) || test.message.contains(name.as_str()))
                }
            };
            all.extend(of(name).filter(is_its));
        }
        all
    }

    /// Its object got further afterwards, and before the test failed.
    fn was_overcome(&self, sighting: &Sighting, test: &Test) -> bool {
        let Sighting { namespace: Some(namespace), object: Some(object), times: Some((_, last)), .. } = sighting else {
            return false;
        };
        let is_obstacle = !sighting.is_state && !takes_away(sighting.sort) && sighting.sort != Sort::Change;
        let in_time = last + 1..test.window.map_or(i64::MAX, |(_, failed)| failed - SKEW);
        let key = (namespace.clone(), object.clone());
        is_obstacle
            && self.cluster.files.iter().filter_map(|file| file.recoveries.get(&key)).any(|time| in_time.contains(time))
    }

    /// Nothing, if it cannot be a cause.
    fn weight(&self, Seen { file, sighting }: Seen, test: &Test, has_wrong_value: bool) -> Option<i32> {
        let said = &sighting.said;
        let by_novelty = match self.noise.novelty(sighting) {
            Novelty::Routine => return None,
            Novelty::Seen => -1,
            Novelty::Unknown => 0,
            Novelty::New => 1,
        };
        if ROUTINE.any().find(said).is_some_and(|phrase| !test.message.contains(phrase.as_str())) {
            return None;
        }
        if self.was_overcome(sighting, test) {
            return None;
        }
        let is_named = sighting.object.as_deref().is_some_and(|object| test.message.contains(stem(object)));
        let evidence = [
            (1, names_cause(said)),
            (1, is_named),
            (1, sighting.is_state || sighting.count >= 3),
            (1, std::ptr::eq(file, &test.output)),
            (4, sighting.is_missed),
            (-3, EFFECTS.is_match(said)),
            (-2, has_wrong_value && sighting.sort < Sort::Deletion),
        ];
        let by_evidence: i32 = evidence.iter().filter(|(_, holds)| *holds).map(|(weight, _)| weight).sum();
        Some(by_sort(sighting.sort) + by_novelty + by_evidence + by_time(sighting, test.window.or(self.period))?)
    }
}

fn may_be_cause(sighting: &Sighting, has_wrong_value: bool) -> bool {
    takes_away(sighting.sort) || !has_wrong_value && sighting.sort != Sort::Unready
}

fn takes_away(sort: Sort) -> bool {
    matches!(sort, Sort::Removal | Sort::Deletion | Sort::Disruption)
}

fn by_sort(sort: Sort) -> i32 {
    match sort {
        Sort::Plain | Sort::Downtime => 0,
        Sort::Removal => 1,
        Sort::Complaint => 2,
        Sort::Warning => 3,
        Sort::Unready => 4,
        Sort::Change | Sort::Notice | Sort::Error | Sort::Refusal => 5,
        Sort::Deletion | Sort::Fault | Sort::NodeDown => 6,
        Sort::Disruption => 8,
    }
}

/// What began after the failure is clean-up, and what ended before the test is another's.
fn by_time(sighting: &Sighting, window: Option<(i64, i64)>) -> Option<i32> {
    let Some(((first, last), (start, end))) = sighting.times.zip(window) else { return Some(0) };
    if first > end + SKEW || last < start - SKEW && !sighting.is_state {
        return None;
    }
    // A dump's times are cut to the second.
    let may_be_clean_up = first > end || first % 1000 == 0 && first + 1000 > end;
    let is_retried = matches!(sighting.sort, Sort::Complaint | Sort::Warning | Sort::Error | Sort::Refusal);
    let came_and_went = is_retried && last - first < 1000 && end - last > RETRIED;
    Some(-3 * i32::from(may_be_clean_up) - 2 * i32::from(came_and_went))
}
