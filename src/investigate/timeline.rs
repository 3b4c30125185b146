//! Lays a build's steps and tests, and what was unusual in its cluster, along one axis.

use super::causes::{Cluster, Ending, Outage, Seen};
use super::observe::Sort;
use crate::formats::StepRun;
use crate::labels::{counted, file_name};
use crate::model::{Failure, Lane, Masked, Moment, MomentSort, Timeline};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const MOST_LANES: usize = 12;
const MOST_MOMENTS: usize = 80;
/// Passed tests that begin within one such part of the axis are one bar.
const PARTS: i64 = 200;

/// `failures` are those of the cluster's tests. Nothing, if there are only tests to show.
pub fn draw(cluster: &Cluster, failures: &[Failure], outages: &[Outage], steps: &[StepRun]) -> Option<Timeline> {
    let of_steps = steps.iter().map(|step| (step.from, step.to));
    let (from, to) = of_steps.chain(cluster.period()).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))?;
    // What ends the run needs room to be seen.
    let to = to + (to - from) / 30;
    let components = components(cluster, failures, outages, (from, to));
    if components.is_empty() && steps.len() < 2 {
        return None;
    }
    let lane = |name, moments| Lane { name: Masked::literal(name), moments };
    let failed = failures.iter().zip(cluster.tests).filter_map(|(failure, test)| {
        Some(Moment { failure: Some(failure.id), ..moment(test.window?, MomentSort::Failed, failure.name.clone()) })
    });
    let mut failed: Vec<Moment> = failed.collect();
    failed.sort_by_key(|test| test.from);
    let mut steps: Vec<Moment> = steps.iter().map(step).collect();
    steps.sort_by_key(|step| step.from);
    let mut lanes = vec![
        lane("steps", steps),
        lane("passed", passes(cluster.passes, (to - from) / PARTS + 1)),
        lane("failed", failed),
    ];
    lanes.extend(components);
    lanes.retain(|lane| !lane.moments.is_empty());
    Some(Timeline { from, to, lanes })
}

fn moment((from, to): (i64, i64), sort: MomentSort, label: Masked) -> Moment {
    Moment { from, to, sort, label, place: None, failure: None, is_of_one_test: false }
}

fn step(step: &StepRun) -> Moment {
    let sort = if step.has_failed { MomentSort::Failed } else { MomentSort::Passed };
    Moment {
        place: Some((Masked::new(&step.source), step.line)),
        ..moment((step.from, step.to), sort, Masked::new(&step.name))
    }
}

fn passes(passes: &[(i64, i64)], part: i64) -> Vec<Moment> {
    let mut by_start: BTreeMap<i64, Vec<(i64, i64)>> = BTreeMap::new();
    passes.iter().for_each(|&pass| by_start.entry(pass.0 / part).or_default().push(pass));
    let bar = |all: Vec<(i64, i64)>| {
        let times = all.iter().fold(all[0], |all, one| (all.0.min(one.0), all.1.max(one.1)));
        moment(times, MomentSort::Passed, Masked::new(counted(all.len(), "test")))
    };
    by_start.into_values().map(bar).collect()
}

/// Those that stopped come first, and then those with a clue.
fn components(cluster: &Cluster, failures: &[Failure], outages: &[Outage], (from, to): (i64, i64)) -> Vec<Lane> {
    let clues: foldhash::HashSet<(&Masked, u32)> =
        failures.iter().flat_map(|failure| &failure.clues).map(|clue| (&clue.source, clue.line)).collect();
    let mut by_lane: BTreeMap<&str, Vec<(bool, Moment)>> = BTreeMap::new();
    for outage in outages {
        let Some((seen, ending)) = outage.ending else { continue };
        let name = if ending == Ending::FellSilent { seen.sighting.object.as_deref() } else { None };
        let down = moment((outage.start, outage.end.unwrap_or(to)), MomentSort::Down, outage.clue.gist.clone());
        let place = Some((seen.file.source.clone(), seen.sighting.line));
        by_lane.entry(name.unwrap_or(seen.file.component())).or_default().push((true, Moment { place, ..down }));
    }
    for seen @ Seen { file, sighting } in cluster.all_seen() {
        let is_clue = clues.contains(&(&file.source, sighting.line));
        let Some(((first, last), (name, sort))) = sighting.times.zip(place_of(seen)) else { continue };
        let last = if sort == MomentSort::Down && sighting.is_state { to } else { last };
        if is_clue || first <= to && last >= from && sighting.sort >= Sort::Error && cluster.is_unusual(sighting) {
            let place = Some((file.source.clone(), sighting.line));
            let is_of_one_test = sighting.test_namespace().is_some();
            let mark = Moment { place, is_of_one_test, ..moment((first, last), sort, sighting.said.clone()) };
            by_lane.entry(name).or_default().push((is_clue, mark));
        }
    }
    let gravity = |(is_clue, moment): &(bool, Moment)| (moment.sort == MomentSort::Down, *is_clue);
    let mut lanes: Vec<(&str, Vec<(bool, Moment)>)> = by_lane.into_iter().collect();
    lanes.sort_by_key(|(_, moments)| Reverse((moments.iter().map(gravity).max(), moments.len())));
    let lane = |(name, mut moments): (&str, Vec<(bool, Moment)>)| {
        // Of marks that would hide each other, the gravest stays.
        let part = (to - from) / MOST_MOMENTS as i64 + 1;
        moments.sort_by_key(|marked| (Reverse((gravity(marked), marked.1.sort)), marked.1.from));
        let mut taken = foldhash::HashSet::default();
        moments.retain(|(is_clue, moment)| taken.insert(moment.from.max(from) / part) || *is_clue);
        moments.sort_by_key(|(is_clue, moment)| (*is_clue, moment.sort));
        Lane { name: Masked::new(name), moments: moments.into_iter().map(|(_, moment)| moment).collect() }
    };
    lanes.into_iter().take(MOST_LANES).map(lane).collect()
}

/// Its lane, and how it is drawn.
fn place_of<'a>(Seen { file, sighting }: Seen<'a>) -> Option<(&'a str, MomentSort)> {
    let component = file.component();
    Some(match sighting.sort {
        Sort::NodeDown | Sort::Downtime if sighting.namespace.is_none() => {
            (sighting.object.as_deref()?, MomentSort::Down)
        }
        _ if file_name(&file.source).starts_with("e2e-") => ("events", MomentSort::Warning),
        _ if file.is_dump => (component, MomentSort::Warning),
        Sort::Error | Sort::Refusal => (component, MomentSort::Error),
        _ => (component, MomentSort::Warning),
    })
}
