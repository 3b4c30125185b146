//! Past each limit, something is cut or refused, and the report says so.

use crate::forms::{gzip, tar, zstd};
use crate::support::{analyse, report};
use prowlight::limits;
use prowlight::model::Cause;

const FAILURE: &str = "--- FAIL: TestLast (0.00s)\n";

#[test]
fn a_line_past_the_limit_is_cut_and_the_next_is_read() {
    let report = report(format!("{}\n{FAILURE}", "x".repeat(limits::LINE_BYTES + 1)));
    assert_eq!(report.details[0].occurrences[0].line, 2);
    assert!(report.warning().contains("1 line cut"));
}

#[test]
fn xml_past_the_depth_limit_keeps_the_failures_before_it() {
    let report = report(format!("<testsuite><testcase name='a'><failure/></testcase>{}", "<a>".repeat(100_000)));
    assert_eq!(report.failures.len(), 1);
    assert!(report.warning().contains("nested deeper"));
}

#[test]
fn entities_are_never_expanded() {
    let report = report(
        r#"<!DOCTYPE testsuite><testsuite><testcase name="a"><failure>&bomb; &#xZZ;</failure></testcase></testsuite>"#,
    );
    assert_eq!(report.failures[0].message, "&bomb; &#xZZ;");
}

#[test]
fn failures_past_the_limit_are_counted() {
    let report = report(FAILURE.repeat(limits::FAILURES + 5));
    assert_eq!(report.details[0].occurrences.len(), limits::FAILURES);
    assert!(report.warning().starts_with("5 failures past the limit"));
}

#[test]
fn a_huge_message_keeps_its_start_and_end() {
    let report = report(format!(
        "<testsuite><testcase name='a'><failure>start{}end</failure></testcase></testsuite>",
        " x".repeat(3_000_000)
    ));
    let message = &report.failures[0].message;
    assert!(message.starts_with("start") && message.ends_with("end") && message.contains("bytes left out"));
    assert!(message.len() < 2 * limits::MESSAGE_BYTES);
}

#[test]
fn layers_past_the_limit_are_refused() {
    let layers =
        |wrap: fn(&[u8]) -> Vec<u8>| (0..=limits::NESTING).fold(FAILURE.as_bytes().to_vec(), |bytes, _| wrap(&bytes));
    for packed in [layers(gzip), layers(|bytes| tar(&[("inner", bytes)]))] {
        assert!(analyse(vec![("input", packed.into())]).err().unwrap().message.contains("the limit of 4"));
    }
}

#[test]
fn an_input_has_one_total_to_unpack_to_and_the_rest_of_it_survives() {
    let megabyte = zstd(&vec![b'x'; 1 << 20]);
    let bomb = megabyte.repeat(40);
    let members = [("a", &bomb[..]), ("b", &bomb), ("c", &bomb), ("d", &bomb), ("log", FAILURE.as_bytes())];
    let session = analyse(vec![("input", gzip(&tar(&members)).into())]).unwrap();
    let state = session.state();
    let causes: Vec<Cause> = state.report.gaps.iter().map(|gap| gap.error.cause).collect();
    assert_eq!(causes, [Cause::Limit; 3], "the first member fits");
    assert_eq!(state.report.failures[0].name, "TestLast");
}

#[test]
fn a_huge_dump_in_clean_up_does_not_bury_the_failing_step() {
    let dump = "Jan  2 10:00:02.000: INFO: a pod of the cluster is running\n".repeat(20_000);
    let log = format!(
        "Running Suite: Shop\n{0}\n[It] should park\nSTEP: parking the cart\n[AfterEach] Cart\n{dump}\
         STEP: Destroying the namespace\n\n• Failure [2.000 seconds]\nCart\n/src/cart.go:1\n  should park [It]\n  \
         /src/cart.go:2\n\n  the bay is flooded\n\n  /src/cart.go:3\n{0}\n",
        "-".repeat(30)
    );
    assert_eq!(report(log).failures[0].step.as_deref(), Some("parking the cart"));
}
