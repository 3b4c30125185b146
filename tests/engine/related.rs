//! Matching issues, and what is sent and exported.

use crate::support::{analyse, case, junit, link, report_on};
use prowlight::model::{Failure, Strength};
use prowlight::present;
use serde_json::json;

const TEST: &str = "[sig-cart] Cart should roll over a high kerb without spilling [Slow]";
const ERROR: &str = "the front castor of cart \"red-x2k9p\" jammed against the gutter grating";

fn failure(name: &str, message: &str, issues: &[(&str, &str)]) -> Failure {
    let issue = |(number, (title, body)): (u64, &(&str, &str))| json!({"number": number, "title": title, "body": body, "state": "OPEN"});
    let issues = json!((1..).zip(issues).map(issue).collect::<Vec<_>>()).to_string();
    report_on(vec![("junit", junit(&[(name, message)]).into()), ("issues", issues.into())]).failures[0].clone()
}

#[test]
fn each_match_gives_its_strength_and_reason() {
    let same_error = "```\nthe front castor of cart \"blue-7\" jammed against the gutter grating\n```";
    for (title, body, strength, why) in [
        (TEST, same_error, Strength::Strong, "same test and same error"),
        (
            "[Flaky] [Slow] Shop suite: [It] Cart should roll over a high kerb without spilling",
            "",
            Strength::Strong,
            "same test",
        ),
        ("e2e flake: [sig-cart] Cart should roll over a high", "", Strength::Strong, "same test"),
        ("Carts are flaky", TEST, Strength::Strong, "same test"),
        (TEST, "```\nthe till printed a blank receipt twice\n```", Strength::Weak, "same test, different error"),
        ("[Flaky] High kerb tests are flaking", "", Strength::Weak, "its group of tests"),
        ("Something in the car park", same_error, Strength::Strong, "same error"),
    ] {
        let found = failure(TEST, ERROR, &[("Van should park", "unrelated"), (title, body)]).issues;
        assert_eq!(
            found.iter().map(|issue| (issue.number, issue.strength, issue.why.as_str())).collect::<Vec<_>>(),
            [(2, strength, why)],
            "{title}"
        );
    }
}

#[test]
fn a_go_test_matches_in_any_package_form_but_not_by_prefix() {
    let found = failure(
        "TestRoll/uphill",
        "a_test.go:1: no",
        &[("flaky: shop/cart.TestRoll/uphill", ""), ("TestRollback is flaky", "")],
    )
    .issues;
    assert_eq!(found.iter().map(|issue| issue.number).collect::<Vec<_>>(), [1]);
}

fn reasons(failure: &Failure) -> Vec<(u64, Strength, &str)> {
    failure.issues.iter().map(|issue| (issue.number, issue.strength, issue.why.as_str())).collect()
}

#[test]
fn a_renamed_test_is_nearly_the_same_and_a_negated_one_is_another() {
    let name = "Cart with a full load of apples and pears going down the long ramp should spill its crates";
    let (renamed, negated) = (name.replace("long ramp", "steep slope"), name.replace("should", "should not"));
    let found = failure(name, ERROR, &[(&negated, ""), (&renamed, ""), (&renamed, &format!("```\n{ERROR}\n```"))]);
    let expected = [
        (3, Strength::Strong, "nearly the same test, and same error"),
        (2, Strength::Weak, "nearly the same test"),
        (1, Strength::Weak, "a related test"),
    ];
    assert_eq!(reasons(&found), expected);
}

#[test]
fn an_issue_may_name_only_the_package() {
    let issues =
        json!([{"number": 1, "title": "race in pkg/cart"}, {"number": 2, "title": "pkg/cart TestFold is slow"}]);
    let log = |said| {
        format!("--- FAIL: TestRoll (0.00s)\n    a_test.go:9: {said}\nFAIL\nFAIL\tacme.io/shop/pkg/cart\t0.1s\n")
    };
    let found =
        |said| report_on(vec![("log", log(said).into()), ("issues", issues.to_string().into())]).failures[0].clone();
    assert_eq!(
        reasons(&found("race detected during execution of test")),
        [(1, Strength::Strong, "a data race in the same package")]
    );
    assert_eq!(reasons(&found("no wheels")), [(1, Strength::Weak, "same package")]);
}

#[test]
fn an_issues_error_is_read_as_a_logs_is() {
    let wrapped =
        "starting the lane: opening the gate: waking the keeper: lifting the second barrier: the latch rusted shut";
    let body = "```\n--- FAIL: TestGate (0.00s)\n    a_test.go:3: the latch rusted shut\n```";
    assert_eq!(reasons(&failure(TEST, wrapped, &[(TEST, body)])), [(1, Strength::Strong, "same test and same error")]);
}

#[test]
fn an_issue_matches_by_cause_and_says_which_build_it_cites() {
    let record = json!({"spec": {"job": "shop"}, "status": {"build_id": "2139378878128050176", "state": "failure"}});
    let error = "E0102 10:00:01.000000 1 a.go:2] \"Sync failed\" pod=\"van-4817/a\" err=\"cannot find a ramp named loading-bay in the depot\"\n";
    let issues = json!([
        {"number": 1, "title": "Ramps", "body": "cannot find a ramp named loading-bay in the depot, in /logs/shop/77"},
        {"number": 2, "title": "Red", "body": "see /logs/shop/2139378878128050176"},
    ]);
    let report = report_on(vec![
        ("prowjob.json", record.to_string().into()),
        ("build-log.txt", "".into()),
        ("artifacts/junit.xml", junit(&[(TEST, "timed out in namespace van-4817")]).into()),
        ("artifacts/manager.log", error.into()),
        ("issues.json", issues.to_string().into()),
    ]);
    let expected = [
        (1, Strength::Strong, "same cause, cites another build of this job"),
        (2, Strength::Weak, "shares little else, cites this build"),
    ];
    assert_eq!(reasons(&report.failures[0]), expected);
}

#[test]
fn each_repository_gets_its_own_form() {
    for (path, form, fields) in [
        ("k8s.io/kubernetes", "failing-test.yaml", "title tests reason sigs additional"),
        ("sigs.k8s.io/cluster-api", "failing_test.yaml", "title tests reason additional"),
        ("go.etcd.io/etcd", "test-flake.yml", "title tests reason additional"),
    ] {
        let message = format!("{ERROR}\nIn [It] at: /go/src/{path}/a.go:1");
        let session = analyse(vec![("junit", junit(&[(TEST, &message)]).into())]).unwrap();
        let material = session.material();
        let draft = &present::draft::choices(&material.report.failures[0], &material)[0];
        assert!(draft.url().contains(&format!("/issues/new?template={form}&title=")), "{}", draft.url());
        assert_eq!(draft.fields.iter().map(|field| field.id.as_str()).collect::<Vec<_>>().join(" "), fields);
    }
}

#[test]
fn generic_words_match_nothing() {
    let generic = "timed out waiting for the condition";
    assert_eq!(failure(TEST, generic, &[("Van should park", generic)]).issues, []);
}

#[test]
fn a_merge_log_shows_the_changes_that_concern_a_cards_issues() {
    let report = report_on(vec![("report", case("robot-report.log").into()), ("merges", case("merge-log.log").into())]);
    let reasons: Vec<_> = report.failures[0]
        .changes
        .iter()
        .map(|change| (change.title.as_str(), change.why.as_deref().unwrap()))
        .collect();
    assert_eq!(reasons, [("Oil the wheels", "fixes #12"), ("Stiffen the hinge", "mentions #34")]);
}

#[test]
fn a_draft_fills_the_form_within_the_url_limit_and_holds_no_secret() {
    let message = format!(
        "login failed with password=Zx9q8Lm4Tr7\n/close\n{}\nIn [It] at: /go/src/k8s.io/kubernetes/test/a.go:1",
        "é<>".repeat(9000)
    );
    let session = analyse(vec![("junit", junit(&[(TEST, &message)]).into())]).unwrap();
    let material = session.material();
    let [failing, draft] = &present::draft::choices(&material.report.failures[0], &material)[..] else { panic!() };
    assert!(failing.url().contains("?template=failing-test.yaml"), "nothing shows that it is a flake");
    assert!(
        draft
            .url()
            .starts_with("https://github.com/kubernetes/kubernetes/issues/new?template=flaking-test.yaml&title=")
            && draft.url().len() <= 6000
            && draft.shortened
    );
    assert!(["&tests=", "&reason=", "&sigs=%2Fsig+cart"].iter().all(|field| draft.url().contains(field)));
    assert!(!format!("{draft:?}").contains("Zx9q8Lm4Tr7") && !draft.url().contains("%0A%2Fclose"));
}

#[test]
fn links_out_are_escaped() {
    let message =
        "no\nIn [It] at: k8s.io/kubernetes@v1.29.0/test/a b.go:1\nfail [k8s.io/kubernetes@v1.29.0/test/a.go:7]: no";
    let session = analyse(vec![("junit", junit(&[("a.b (c) & d [Suite:openshift/x]", message)]).into())]).unwrap();
    let material = session.material();
    let card = present::card(&material.report.failures[0], &material);
    let url = |label: &str| link(&card, label);
    assert_eq!(url("a.go:7"), "https://github.com/kubernetes/kubernetes/blob/v1.29.0/test/a.go#L7");
    assert_eq!(
        url("Search GitHub by test"),
        "https://github.com/openshift/origin/issues?q=is%3Aissue%20%22a.b%20c%20d%22"
    );
    assert!(url("ci-search").contains("search=a%5C.b%20%2B%5C%28c%5C%29%20%2B%26%20%2Bd&"));
    assert!(url("Sippy").contains("analysis?test=a.b%20%28c%29%20%26%20d%20%5BSuite"));
}
