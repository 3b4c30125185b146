//! Whose failure a presubmit's is.

use crate::fake::Fault;
use crate::prow::{Failed, Prow, base_commit};
use prowlight::model::{Lineage, Outcome, Verdict};
use serde_json::json;

const STUCK: Failed = &[("Van", "the wheel is stuck in the gutter")];
const OTHERWISE: Failed = &[("Van", "no driver has a licence for it")];

/// With a sound base branch, and other pull requests that pass.
fn calm() -> Prow {
    let prow = Prow::default();
    for pull in 1..=3 {
        prow.periodic(1, &[]);
        prow.presubmit(1, pull, 1, &[]);
    }
    prow
}

#[test]
fn a_failure_in_every_run_is_the_pull_requests_own_though_others_pass_between() {
    let prow = calm();
    let runs = [4, 5, 6].map(|other| {
        prow.presubmit(1, other, 1, if other == 5 { OTHERWISE } else { &[] });
        prow.presubmit(1, 9, 1, STUCK)
    });
    let clone = json!([{"refs": {"org": "acme", "repo": "fleet"}, "commands": [{"output": " pkg/van/van.go | 2 +-\n docs/a.md | 1 +\n"}]}]);
    prow.host.put(&format!("{}/clone-records.json", runs[2]), clone.to_string());
    let history = prow.history(&runs[2]);
    assert_eq!(history.verdict, Verdict::ThisPull);
    assert_eq!(
        history.summary(),
        "Only here: failed 3 of 3 runs; the job passed on 5 other pull requests; passed on main at your base commit."
    );
    assert_eq!(history.touched, ["pkg/van"]);
    assert_eq!(
        Vec::from_iter(history.strips.iter().map(|strip| strip.of)),
        [Lineage::ThisPull, Lineage::OtherPulls, Lineage::Base]
    );
}

#[test]
fn a_retest_that_passes_shows_a_flake_and_a_new_push_that_passes_does_not() {
    for (push, expected) in [(1, Verdict::Flaky), (2, Verdict::ThisPull)] {
        let prow = calm();
        let red = prow.presubmit(1, 9, 1, STUCK);
        prow.presubmit(1, 9, push, &[]);
        assert_eq!(prow.history(&red).verdict, expected);
    }
}

#[test]
fn a_flake_on_two_pull_requests_in_a_row_is_no_regression() {
    let prow = calm();
    prow.presubmit(1, 8, 1, STUCK);
    assert_eq!(prow.history(&prow.presubmit(1, 9, 1, STUCK)).verdict, Verdict::Flaky);
}

#[test]
fn another_pull_requests_own_fault_is_no_sign_of_a_flake() {
    for second in [(1, STUCK), (2, &[])] {
        let prow = calm();
        prow.presubmit(1, 8, 1, STUCK);
        prow.presubmit(1, 8, second.0, second.1);
        prow.presubmit(1, 7, 1, &[]);
        assert_eq!(prow.history(&prow.presubmit(1, 9, 1, STUCK)).verdict, Verdict::ThisPull);
    }
}

#[test]
fn a_base_that_broke_between_two_runs_is_inherited_with_its_range() {
    let prow = calm();
    prow.presubmit(1, 9, 1, &[]);
    (2..=6).for_each(|base| drop(prow.periodic(base, STUCK)));
    let history = prow.history(&prow.presubmit(6, 9, 1, STUCK));
    assert_eq!(
        (history.verdict, history.summary().as_str()),
        (Verdict::Inherited, "Already failing on main at your base commit.")
    );
    assert!(history.range.unwrap().url.ends_with(&format!("{}...{}", base_commit(1), base_commit(2))));
}

#[test]
fn others_in_a_row_show_a_broken_base_that_no_periodic_has_run() {
    let prow = calm();
    prow.presubmit(2, 7, 1, STUCK);
    prow.presubmit(2, 8, 1, STUCK);
    assert_eq!(prow.history(&prow.presubmit(2, 9, 1, STUCK)).verdict, Verdict::Inherited);
}

#[test]
fn a_base_that_fails_in_another_way_hides_nothing() {
    let prow = calm();
    prow.periodic(2, OTHERWISE);
    assert_eq!(prow.history(&prow.presubmit(2, 9, 1, STUCK)).verdict, Verdict::ThisPull);
}

#[test]
fn a_rebase_that_breaks_is_other_code() {
    let prow = calm();
    prow.presubmit(1, 9, 1, &[]);
    prow.periodic(2, &[]);
    assert_eq!(prow.history(&prow.presubmit(2, 9, 2, STUCK)).verdict, Verdict::ThisPull);
}

#[test]
fn a_batch_is_no_other_pull_request() {
    let prow = calm();
    prow.run("pull-fleet-unit", 1, &[(4, 1), (9, 1)], STUCK);
    prow.presubmit(1, 5, 1, &[]);
    assert_eq!(prow.history(&prow.presubmit(1, 9, 1, STUCK)).verdict, Verdict::ThisPull);
}

#[test]
fn an_eviction_is_nobodys_change() {
    let prow = calm();
    assert_eq!(prow.history(&prow.presubmit(1, 9, 1, &[("pod", "Evicted")])).verdict, Verdict::Infra);
}

#[test]
fn thin_or_unreadable_evidence_is_said_to_be_so() {
    let prow = Prow::default();
    assert!(
        prow.history(&prow.presubmit(1, 8, 1, OTHERWISE)).summary().ends_with("No run elsewhere shows its result.")
    );
    let other = prow.presubmit(1, 1, 1, &[]);
    let red = prow.presubmit(1, 9, 1, STUCK);
    assert!(prow.history(&red).summary().ends_with("The evidence is thin: 2 runs elsewhere."));
    prow.host.cache.take();
    prow.host.fail(&[&other], Fault::Status(503));
    let history = prow.history(&red);
    assert_eq!((history.verdict, history.summary().ends_with("1 run could not be read.")), (Verdict::Unknown, true));
}

#[test]
fn a_job_of_a_like_name_is_no_base_if_it_tests_another_repository() {
    let prow = Prow::default();
    for folder in [1, 1].map(|base| prow.periodic(base, STUCK)) {
        let refs = json!({"org": "acme", "repo": "depot", "base_sha": base_commit(1)});
        prow.host.put(
            &format!("{folder}/prowjob.json"),
            json!({"spec": {"job": "ci-fleet-unit", "refs": refs}}).to_string(),
        );
    }
    assert_eq!(prow.history(&prow.presubmit(1, 9, 1, STUCK)).verdict, Verdict::Unknown);
}

#[test]
fn a_pull_request_is_its_latest_runs_on_its_latest_push() {
    let prow = calm();
    let run = |job, push, failed| prow.run(job, 1, &[(9, push)], failed);
    run("pull-fleet-old", 1, STUCK);
    run("pull-fleet-lint", 2, STUCK);
    run("pull-fleet-lint", 2, &[]);
    run("pull-fleet-e2e", 2, &[("pod", "Evicted")]);
    run("pull-fleet-unit", 2, STUCK);
    let running = run("pull-fleet-slow", 2, &[]);
    prow.host.objects.borrow_mut().retain(|name, _| !name.starts_with(&running) || name.ends_with("prowjob.json"));
    prow.host.put(&format!("{running}/started.json"), json!({"timestamp": crate::builds::STARTED}).to_string());
    let aborted = run("pull-fleet-race", 2, STUCK);
    prow.host.put(&format!("{aborted}/finished.json"), json!({"timestamp": 1, "result": "ABORTED"}).to_string());

    let report = prow.report(&["pr-logs/pull/acme_fleet/9"]);
    assert_eq!(
        report.verdict,
        "2 of 5 jobs failed on pull request 9, with 2 problems: 1 points to this change, 1 is the infrastructure's; \
         1 still running; 1 aborted; 1 ran only on an earlier push"
    );
    let jobs: Vec<&str> = report.failures.iter().map(|failure| failure.job().unwrap().as_str()).collect();
    assert_eq!((report.result, jobs), (Outcome::Failed, vec!["pull-fleet-unit", "pull-fleet-e2e"]));
    let requests = prow.host.requests.take();
    assert!(!requests.iter().any(|url| url.contains("pull-fleet-lint") && url.contains("junit")));
}

#[test]
fn failures_since_the_last_pass_on_a_newer_base_may_be_a_breakage() {
    let prow = calm();
    let red = prow.presubmit(2, 9, 1, STUCK);
    (3..=5).for_each(|base| drop(prow.periodic(base, STUCK)));
    assert_eq!(prow.history(&red).verdict, Verdict::Unknown);

    let prow = calm();
    prow.presubmit(2, 8, 1, STUCK);
    assert_eq!(prow.history(&prow.presubmit(2, 9, 1, STUCK)).verdict, Verdict::Unknown);
}

#[test]
fn the_pull_request_that_broke_the_base_has_not_inherited_that() {
    let prow = Prow::default();
    (1..=2).for_each(|pull| drop(prow.presubmit(1, pull, 1, &[])));
    let red = [(); 3].map(|()| prow.presubmit(1, 9, 1, STUCK));
    (3..=4).for_each(|pull| drop(prow.presubmit(2, pull, 1, STUCK)));
    assert_eq!(prow.history(&red[2]).verdict, Verdict::ThisPull);
}

#[test]
fn a_pass_on_an_older_base_is_no_proof_of_a_flake() {
    let prow = calm();
    prow.presubmit(1, 9, 1, &[]);
    prow.periodic(2, &[]);
    let history = prow.history(&prow.presubmit(2, 9, 1, STUCK));
    assert_eq!(history.verdict, Verdict::Unknown);
    assert!(history.summary().contains("the same push passed here before, on another base"));
}

#[test]
fn flakes_in_the_same_words_do_not_hide_a_fault_of_its_own() {
    let prow = calm();
    let [van, cart, till] = ["Van", "Cart", "Till"].map(|test| (test, STUCK[0].1));
    prow.presubmit(1, 4, 1, &[cart, till]);
    prow.presubmit(1, 5, 1, &[]);
    prow.presubmit(1, 9, 1, &[van]);
    let report = prow.report(&[&prow.presubmit(1, 9, 1, &[van, cart, till])]);
    assert_eq!(Vec::from_iter(report.groups.iter().map(|group| group.verdict)), [Some(Verdict::ThisPull)]);
}
