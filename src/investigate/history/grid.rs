//! A job's failed tests against its builds.

use super::{RunRecord, Test};
use crate::explain::{Symptom, groups};
use crate::model::{Failure, GridGroup, GridRow, Mark};
use foldhash::HashSet;

/// Every test that failed in any of the builds, under each symptom that it showed. The latest come first.
pub fn grid(records: &[RunRecord]) -> Vec<GridGroup> {
    let all_past = || records.iter().flat_map(|record| &record.failed);
    let mut failures: Vec<Failure> = all_past().map(|past| past.failure.clone()).collect();
    let symptoms: Vec<&Symptom> = all_past().map(|past| &past.symptom).collect();
    let groups = groups::assign(&mut failures, &symptoms).into_iter();
    let mut grid: Vec<GridGroup> =
        groups.map(|group| GridGroup { symptom: group.symptom, count: group.count, tests: Vec::new() }).collect();
    let mut listed = HashSet::default();
    for (failure, past) in failures.iter().zip(all_past()) {
        if listed.insert((failure.group, failure.id)) {
            let test = Test { failure, test_id: past.test_id, symptom: &past.symptom, may_be_cut: false };
            let marks = records.iter().map(|record| record.mark(&test)).collect();
            grid[failure.group].tests.push(GridRow { id: failure.id, name: failure.name.clone(), marks });
        }
    }
    let last_seen = |test: &GridRow| test.marks.iter().position(|mark| matches!(mark, Mark::Failed | Mark::Flaked));
    grid.sort_by_cached_key(|group| (group.tests.iter().filter_map(last_seen).min(), std::cmp::Reverse(group.count)));
    grid
}
