//! Unhealthy rows in the tables that Kubernetes' e2e framework prints after a failure.
//!
//! ```text
//! INFO: restricted-pod          Pending  [{PodScheduled False 0001-01-01 ... Unschedulable }]
//! INFO: At 2024-05-17 20:08:13 +0000 UTC - event for web-1: {kubelet node} Failed: ErrImagePull
//! ```

use super::{Sighting, Sort, wording};
use crate::text::squeeze;
use crate::vocabulary::tokens::shape;
use crate::vocabulary::trouble::names_cause;
use foldhash::HashSet;

const MOST_ROWS: usize = 12;

/// They stand at `line` until their own lines have been looked up.
pub fn unhealthy_rows(output: &str, line: u32) -> Vec<Sighting> {
    let events = regex!(r"event for (\S+): ").captures_iter(output);
    let own: HashSet<&str> = events.filter_map(|event| Some(event.get(1)?.as_str())).collect();
    let mut found: Vec<(u64, Sighting)> = Vec::new();
    for row in output.lines().filter(|row| row.contains(" [{") || row.contains("event for ") || row.ends_with(" []")) {
        let Some((sort, said)) = pod(row, &own).or_else(|| event(row)) else {
            continue;
        };
        let key = shape(said.as_bytes());
        match found.iter_mut().find(|(other, _)| *other == key) {
            Some((_, sighting)) => sighting.count += 1,
            None => found.push((
                key,
                Sighting { is_state: true, ..Sighting::of_line(sort, line, row.trim(), None).saying(said) },
            )),
        }
        if found.len() == MOST_ROWS {
            break;
        }
    }
    found.into_iter().map(|(_, sighting)| sighting).collect()
}

/// Old frameworks list the whole cluster. The events of the test's namespace tell which pods are its `own`.
fn pod(row: &str, own: &HashSet<&str>) -> Option<(Sort, String)> {
    let parts =
        regex!(r"(?:INFO:|\]) +([a-z0-9][\w.-]*) +(?:\S+ +)?(Pending|Running|Failed|Unknown) +(?:\d+s +)?(\[.*)")
            .captures(row)
            .filter(|parts| if own.is_empty() { &parts[2] != "Running" } else { own.contains(&parts[1]) })?;
    let unmet = regex!(r"\{(\w+) False (?:\S+ \S+ [+-]\d{4} \S+ ){2}([^}]*)\}").captures(&parts[3]);
    let why = unmet.map(|condition| format!(", {}=False {}", &condition[1], &condition[2]));
    let why = why.or((&parts[2] != "Running").then(String::new)).filter(|why| !why.contains("PodCompleted"))?;
    let sort = if names_cause(&why) { Sort::Fault } else { Sort::Unready };
    Some((sort, squeeze(&format!("pod {} is {}{why}", &parts[1], &parts[2]))))
}

/// The table does not tell warnings from other events, so the reason must.
fn event(row: &str) -> Option<(Sort, String)> {
    let parts = regex!(r"event for (\S+): \{[^}]*\} (\w+): (.*)").captures(row)?;
    let is_bad = regex!("Fail|BackOff|Unhealthy|Evict|Err|OOM|OutOf|NotReady|Preempt").is_match(&parts[2]);
    is_bad.then(|| (wording::of_event(true, &parts[2], &parts[3]), format!("{}: {}", &parts[2], &parts[3])))
}
