//! Each file in `tests/cases` against the `.snap` file beside it. `INSTA_UPDATE=always cargo test` rewrites those.

use crate::support::{case, cases, digest, report, report_on};

#[test]
fn each_case_gives_its_expected_report() {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path("../cases");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for (path, text) in cases() {
        settings.bind(|| insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), digest(&report(text))));
    }
}

#[test]
fn a_test_in_the_log_and_in_junit_is_one_failure() {
    let junit = r#"<testsuite><testcase classname="Other name" name="[It] [sig-cart] Cart should add an item">
        <failure>no carts</failure></testcase></testsuite>"#;
    let runner = r#"<testsuite><testcase classname="e2e.go" name="Test"><failure>exit status 1</failure></testcase></testsuite>"#;
    let report = report_on(vec![
        ("build-log.txt", case("ginkgo-v2.log").into()),
        ("artifacts/junit_01.xml", junit.into()),
        ("artifacts/junit_runner.xml", runner.into()),
        ("artifacts/node/kubelet.log", "--- FAIL: TestInAnArtifact (0.00s)\n".into()),
    ]);
    let (_, cart) = report.named("Cart");
    assert_eq!(
        cart.occurrences.iter().map(|seen| seen.source.as_str()).collect::<Vec<_>>(),
        ["artifacts/junit_01.xml", "build-log.txt"]
    );
    assert_eq!(report.failures.len(), 3);
    assert_eq!(report.folded, ["Test", "TestShop"]);
}

#[test]
fn a_failed_build_with_a_silent_log_still_gets_a_card() {
    let finished = r#"{"timestamp": "1798900000", "result": "failure"}"#;
    let report = report_on(vec![
        ("finished.json", finished.into()),
        ("build-log.txt", "starting\nthe last thing it said\n".into()),
    ]);
    assert_eq!(report.failures[0].headline, "the last thing it said");
}
