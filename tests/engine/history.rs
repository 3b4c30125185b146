//! What counts as a pass in an earlier build, and which commits are blamed or linked.

use crate::builds::{STARTED, commit, history, open, put_records, whole};
use crate::fake::Fake;
use crate::support::{case, link};
use prowlight::model::{Mark, Outcome, Status};
use prowlight::present;
use serde_json::json;
use std::rc::Rc;

const GO_RED: &str =
    "--- FAIL: TestVan (0.00s)\n    van_test.go:3: no fuel\nFAIL\nFAIL\tgithub.com/acme/fleet/van\t0.1s\n";
const GO_GREEN: &str = "ok  \tgithub.com/acme/fleet/van\t0.1s\n";

/// Builds 1 and 2 of a job, each with one file.
fn job(file: &str, earlier: &str, red: &str) -> Rc<Fake> {
    let host = Rc::<Fake>::default();
    for (id, result, text) in [(1, "SUCCESS", earlier), (2, "FAILURE", red)] {
        put_records(&host, "job", id, result);
        host.put(&format!("logs/job/{id}/{file}"), text);
    }
    host
}

fn mark(file: &str, earlier: &str, red: &str, name: &str) -> Mark {
    history(&whole(&job(file, earlier, red), "logs/job/2"), name).marks[0]
}

#[test]
fn a_go_package_that_ran_no_test_passed_none() {
    for (earlier, expected) in [
        (GO_GREEN, Mark::Passed),
        (&GO_RED.replace("TestVan", "TestOther"), Mark::Passed),
        (&GO_GREEN.replace('\n', " [no tests to run]\n"), Mark::NotRun),
        ("?   \tgithub.com/acme/fleet/van\t[no test files]\n", Mark::NotRun),
        ("cannot start etcd\nFAIL\tgithub.com/acme/fleet/van\t0.1s\n", Mark::NotRun),
        (&format!("=== RUN   TestVan\n--- SKIP: TestVan (0.00s)\nPASS\n{GO_GREEN}"), Mark::NotRun),
    ] {
        assert_eq!(mark("build-log.txt", earlier, GO_RED, "TestVan"), expected, "{earlier}");
    }
}

#[test]
fn a_ginkgo_suite_with_skipped_specs_passed_only_those_that_it_names() {
    let red = case("ginkgo-top-level-setup.log");
    let rule = "-".repeat(30);
    let spec =
        |verdict| format!("{rule}\nSluice when the river is high opens halfway\n/src/a.go:4\n{verdict}\n{rule}\n");
    let suite = |ran: u32, specs: &str| {
        let end = format!("SUCCESS! -- {ran} Passed | 0 Failed | 0 Pending | {} Skipped", 2 - ran);
        format!(
            "Running Suite: Mill - /src\nWill run {ran} of 2 specs\n{specs}\nRan {ran} of 2 Specs in 1.0 seconds\n{end}\n"
        )
    };
    for (earlier, expected) in [
        (suite(2, "••"), Mark::Passed),
        (suite(1, "•S"), Mark::NotRun),
        (suite(1, &spec("• [0.1 seconds]")), Mark::Passed),
        (suite(1, &spec("S [SKIPPED] [0.1 seconds]")), Mark::NotRun),
    ] {
        assert_eq!(mark("build-log.txt", &earlier, &red, "Sluice"), expected, "{earlier}");
    }
}

#[test]
fn a_runner_that_names_no_passes_counts_only_if_it_skipped_nothing() {
    for (earlier, expected) in [("4 passed", Mark::Passed), ("3 passed, 1 skipped", Mark::NotRun)] {
        let log = format!("==== {earlier} in 0.1s ====\n");
        assert_eq!(mark("build-log.txt", &log, &case("pytest.log"), "test_total"), expected);
    }
}

#[test]
fn a_package_that_passed_in_junit_is_a_pass_of_its_tests() {
    let red = case("junit-go-packages.xml");
    let green = "<testsuite><testcase classname='[sig-shop] example.com/shop/pkg' name='cart'/></testsuite>";
    assert_eq!(mark("artifacts/junit_1.xml", green, &red, "TestRoll"), Mark::Passed);

    let host = job("artifacts/junit_1.xml", green, &red);
    host.put("logs/job/2/build-log.txt", "=== FAIL: pkg/cart TestRoll (0.01s)\n    cart_test.go:9: rolled 1, want 2\n");
    let report = whole(&host, "logs/job/2");
    assert_eq!((report.failures.len(), report.named("TestRoll").1.occurrences.len()), (3, 2));
}

#[test]
fn a_later_pass_is_a_flake_only_in_a_build_that_accepted_it() {
    let log = format!("{GO_RED}=== RUN   TestVan\n--- PASS: TestVan (0.00s)\nPASS\n{GO_GREEN}");
    let host = job("build-log.txt", &log, &log);
    assert_eq!(whole(&host, "logs/job/1").failures[0].status, Status::Flaky);
    assert_eq!(whole(&host, "logs/job/2").failures[0].status, Status::Failed);
}

#[test]
fn go_events_among_the_artifacts_are_read() {
    let report = whole(&job("artifacts/go-test.json", "", &case("go-count2-json.log")), "logs/job/2");
    assert_eq!((report.result, report.failures[0].name.as_str()), (Outcome::Failed, "TestLeaks"));
}

#[test]
fn a_prebuilt_kubernetes_gives_the_range() {
    let host = job("build-log.txt", GO_GREEN, GO_RED);
    for (id, result, sha) in [(1, "SUCCESS", "0a1b2c3d4e5f60"), (2, "FAILURE", "f0e1d2c3b4a596")] {
        let metadata = json!({"job-version": format!("v1.36.0-alpha.1.{id}+{sha}")});
        let finished = json!({"timestamp": STARTED + 60, "result": result, "metadata": metadata});
        host.put(&format!("logs/job/{id}/finished.json"), finished.to_string());
    }
    let range = history(&whole(&host, "logs/job/2"), "TestVan").range.unwrap();
    assert_eq!(range.url, "https://github.com/kubernetes/kubernetes/compare/0a1b2c3d4e5f60...f0e1d2c3b4a596");
}

#[test]
fn a_presubmit_links_to_the_pull_request_only_for_files_that_it_changed() {
    for (changed, expected) in [("van/van_test.go", 8), (".../van_test.go", 8), ("cart/van_test.go", 7)] {
        let host = job("build-log.txt", GO_GREEN, GO_RED);
        let pulls = [json!({"number": 5, "sha": commit(8)})];
        let refs = json!({"org": "acme", "repo": "fleet", "base_sha": commit(7), "pulls": pulls});
        let merge = json!({"output": format!("Merge made by the 'ort' strategy.\n {changed} | 2 +-\n")});
        host.put("logs/job/2/prowjob.json", json!({"spec": {"job": "job", "refs": refs}}).to_string());
        host.put("logs/job/2/clone-records.json", json!([{"refs": refs, "commands": [merge]}]).to_string());
        let session = open(&host, &["logs/job/2"]).unwrap();
        let material = session.material();
        let url = link(&present::card(&material.report.failures[0], &material), "van_test.go:3");
        assert_eq!(url, format!("https://github.com/acme/fleet/blob/{}/van/van_test.go#L3", commit(expected)));
    }
}
