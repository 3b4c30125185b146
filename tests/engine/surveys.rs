//! Problems across jobs, and builds side by side.

use crate::fake::Fault;
use crate::prow::{Failed, Prow, base_commit};
use prowlight::model::{Group, Verdict};
use serde_json::json;

const STUCK: Failed = &[("Van", "the wheel is stuck in the gutter")];
const JAMMED: Failed = &[("Cart", "its castor is jammed against the kerb")];
const SHUT: Failed = &[("Door", "the hinge has rusted shut")];
const JOBS: [&str; 3] = ["logs/ci-a", "logs/ci-b", "logs/ci-c"];

/// Van breaks at commit 6, which `ci-a` sees by 7 and `ci-b` at once. Cart flakes in `ci-a`, and Door was mended in `ci-c`.
fn dashboard() -> Prow {
    let prow = Prow::default();
    for base in 1..=10 {
        if base % 2 == 1 {
            prow.run("ci-a", base, &[], [JAMMED, &[], &[], STUCK, STUCK][base as usize / 2]);
        } else {
            prow.run("ci-b", base, &[], if base >= 6 { STUCK } else { &[] });
        }
        prow.run("ci-c", base, &[], if (2..=4).contains(&base) { SHUT } else { &[] });
    }
    prow
}

fn titles(groups: &[Group]) -> Vec<(&str, Option<Verdict>)> {
    groups.iter().map(|group| (group.symptom.as_str(), group.verdict)).collect()
}

#[test]
fn jobs_share_their_problems_and_narrow_their_range() {
    let report = dashboard().report(&JOBS);
    assert_eq!(report.verdict, "2 of 3 jobs are red, with 1 problem: 1 has no issue; 2 more problems in earlier runs");
    let expected = [(STUCK, Verdict::Regressed), (JAMMED, Verdict::Flaky), (SHUT, Verdict::Recovered)];
    assert_eq!(titles(&report.groups), expected.map(|(failed, verdict)| (failed[0].1, Some(verdict))));
    let (van, door) = (&report.groups[0], report.groups[2].trend.clone().unwrap());
    assert_eq!(van.jobs, ["ci-a", "ci-b"]);
    assert!(van.range.as_ref().unwrap().url.ends_with(&format!("{}...{}", base_commit(5), base_commit(6))));
    assert_eq!(van.trend.as_ref().map(|trend| (trend.failed, trend.runs)), Some((5, 10)));
    assert_eq!((door.quiet_runs, door.chance), (6, Some(0.25_f64.powi(6))));
}

#[test]
fn an_untracked_regression_comes_before_a_larger_one_that_has_an_issue() {
    let prow = dashboard();
    (11..=12).for_each(|base| drop(prow.run("ci-c", base, &[], &[("Lift", "the cable has frayed through")])));
    let issue = json!({"number": 7, "state": "open", "title": "TestVan fails", "body": STUCK[0].1});
    prow.host.issues.borrow_mut().push(issue);
    let report = prow.report(&JOBS);
    assert!(report.verdict.starts_with("3 of 3 jobs are red, with 2 problems: 1 is tracked, 1 has no issue;"));
    assert_eq!(report.groups[0].symptom, "the cable has frayed through");
}

#[test]
fn a_green_build_costs_its_result_and_a_second_visit_no_build() {
    let prow = dashboard();
    let green = prow.run("ci-c", 11, &[], &[]);
    prow.report(&JOBS);
    let requests = prow.host.requests.take();
    assert_eq!(requests.iter().filter(|url| url.contains(&green)).count(), 1);
    prow.report(&JOBS);
    assert_eq!(
        prow.host
            .requests
            .take()
            .iter()
            .filter(|url| url.contains("/21"))
            .filter(|url| !url.contains("Offset"))
            .count(),
        0
    );
}

#[test]
fn a_job_that_cannot_be_read_is_named_and_the_rest_stand() {
    let prow = dashboard();
    prow.host.fail(&["ci-b"], Fault::Status(503));
    let report = prow.report(&JOBS);
    assert!(report.verdict.starts_with("1 of 3 jobs is red") && report.verdict.ends_with("1 job could not be read"));
    assert!(report.warning().starts_with("ci-b: "));
    assert_eq!(report.groups[0].jobs, ["ci-a"]);
}

#[test]
fn a_newest_build_that_cannot_be_read_is_no_recovery() {
    let prow = dashboard();
    prow.host.fail(&[&prow.run("ci-b", 12, &[], STUCK)], Fault::Status(503));
    let report = prow.report(&["logs/ci-b"]);
    assert_eq!(report.groups[0].verdict, Some(Verdict::Unknown));
    assert!(report.verdict.ends_with("1 build could not be read in full"));
}

#[test]
fn two_builds_stay_two() {
    let prow = Prow::default();
    let report = prow.report(&[&prow.periodic(1, STUCK), &prow.periodic(2, &[STUCK[0], SHUT[0]])]);
    assert_eq!(report.verdict, "2 of 2 builds failed, with 2 problems");
    assert_eq!((report.runs.len(), report.failures.len()), (2, 3));
}

#[test]
fn a_problem_has_recovered_only_if_it_has_in_every_job() {
    let prow = Prow::default();
    for base in 1..=5 {
        for (job, last) in [("ci-a", 3), ("ci-b", 3), ("ci-c", 5)] {
            prow.run(job, base, &[], if (2..=last).contains(&base) { STUCK } else { &[] });
        }
    }
    assert_eq!(titles(&prow.report(&JOBS).groups), [(STUCK[0].1, Some(Verdict::Regressed))]);
}

#[test]
fn a_test_that_fails_in_a_new_way_has_not_recovered_and_its_range_reaches_the_change() {
    let prow = Prow::default();
    let otherwise: Failed = &[("Van", "no driver has a licence for it")];
    (1..).zip([&[], STUCK, STUCK, otherwise, otherwise]).for_each(|(base, failed)| drop(prow.periodic(base, failed)));
    let groups = &prow.report(&["logs/ci-fleet-unit"]).groups;
    assert!(groups.iter().all(|group| group.verdict == Some(Verdict::Regressed)));
    let newer = groups.iter().find(|group| group.symptom == otherwise[0].1).unwrap();
    assert_eq!(newer.range.as_ref().unwrap().to, base_commit(4).as_str());
}
