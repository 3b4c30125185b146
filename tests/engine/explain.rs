//! Headlines, groups, readable messages and next steps.

use crate::support::{cards, case, junit, report};
use prowlight::model::card::{Block, Card, Node, Side};
use prowlight::model::facts::{Piece, Topic};

fn card(name: &str, message: &str) -> Card {
    cards(junit(&[(name, message)])).remove(0)
}

fn are_grouped(a: &str, b: &str) -> bool {
    report(junit(&[("a", a), ("b", b)])).groups.len() == 1
}

#[test]
fn the_headline_is_the_most_specific_cause() {
    for (message, headline) in [
        (
            "error running kubectl get:\nstdout:\n\nstderr:\nError from server: the shelf is locked\n\nerror:\nexit status 1",
            "Error from server: the shelf is locked",
        ),
        (
            "Get \"https://10.0.0.1/api\": dial tcp 10.0.0.1:443: connect: connection refused",
            "dial tcp 10.0.0.1:443: connect: connection refused",
        ),
        ("Timed out after 5.001s.\njars\nExpected\n    <int>: 1\nto be >\n    <int>: 2", "jars: expected 1 to be > 2"),
        (
            "opening the till\nExpected error:\n    <*errors.errorString | 0xc0>: {\n        s: \"EOF\",\n    }\n    EOF\nnot to have occurred",
            "opening the till: EOF",
        ),
        (
            "a_test.go:3: waiting for the van\na_test.go:9: failed to unload: the ramp is up\na_test.go:12: cleaning up",
            "failed to unload: the ramp is up",
        ),
        (
            "logger.go:7: 2027-01-02T10:00:00Z\tWARN\tfailed to ring the bell\na_test.go:9: the lease lasted 3 s",
            "the lease lasted 3 s",
        ),
        (
            "a_test.go:9: wrong cart (-want +got):\n      Cart{\n    - \tWheels: 4,\n    + \tWheels: 3,\n      }",
            "wrong cart (-want +got): want Wheels: 4, got Wheels: 3",
        ),
        (
            "pod \"a\" failed with status: {Phase:Failed Message:the node ran short of disk Reason:Evicted}",
            "pod \"a\" failed with status: Evicted",
        ),
        (
            "the pod never ran\nGot instead:\n    <*v1.Pod | 0xc0>: \n        metadata: {}\n        status:\n          reason: Evicted",
            "the pod never ran: Evicted",
        ),
        (
            "Expected\n    <string>: sent\n    to the van\nto contain substring\n    <string>: jar",
            "expected sent to the van to contain substring jar",
        ),
        ("the van stalled\nExpected\n    <string>: Warning\nnot to equal\n    <string>: Warning", "the van stalled"),
        ("Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'jar'", "KeyError: 'jar'"),
    ] {
        assert_eq!(card("a", message).failure.headline, headline);
    }
}

#[test]
fn names_addresses_times_and_counts_do_not_part_a_group() {
    for (a, b) in [
        ("pod \"web-x2k9p\" lost its volume after 3m2s", "pod \"db-0\" lost its volume after 10s"),
        (
            "listing: dial tcp 10.0.0.1:443: connect: no route to host",
            "Get \"https://a/b\": dial tcp 10.9.9.9:80: connect: no route to host",
        ),
        ("only 2 of 5 replicas became ready", "only 0 of 3 replicas became ready"),
        (
            "the claim of tenant alice was refused by the quota controller",
            "the claim of tenant bob was refused by the quota controller",
        ),
        (
            "timed out waiting for the condition\nIn [It] at: a.go:1",
            "timed out waiting for the condition\nIn [It] at: a.go:1",
        ),
    ] {
        assert!(are_grouped(a, b), "{a}");
    }
}

#[test]
fn generic_words_and_different_statuses_join_nothing() {
    for (a, b) in [
        (
            "the registry would not hand over the image and answered 403",
            "the registry would not hand over the image and answered 503",
        ),
        (
            "timed out waiting for the condition\nIn [It] at: a.go:1",
            "timed out waiting for the condition\nIn [It] at: b.go:1",
        ),
        ("the registry answered with 403 status", "the registry answered with 503 status"),
        ("the registry answered StatusCode=403", "the registry answered StatusCode=503"),
        (
            "Expected\n    <int>: 403\nto equal\n    <int>: 200\nIn [It] at: a.go:1",
            "Expected\n    <int>: 503\nto equal\n    <int>: 200\nIn [It] at: a.go:1",
        ),
        ("the container cannot start: reason=CrashLoopBackOff", "the container cannot start: reason=ErrImagePull"),
        (
            "cannot stock the shop: [jars are broken, lids are lost]",
            "cannot stock the shop: [tills are off, doors are shut]",
        ),
        ("exit status 1", "exit status 1"),
        ("Expected\n    <bool>: false\nto be true", "Expected\n    <bool>: false\nto be true"),
    ] {
        assert!(!are_grouped(a, b), "{a}");
    }
}

#[test]
fn long_values_are_shown_where_they_part_and_still_share_a_group() {
    let expected = "jar ".repeat(60);
    let message = |at| format!("Expected\n    <string>: {}lid\nto equal\n    <string>: {expected}", &expected[..at]);
    assert!(card("a", &message(120)).failure.headline.contains("jar lid"));
    assert!(are_grouped(&message(120), &message(82)));
}

#[test]
fn a_folded_parents_words_stay_in_the_report() {
    let log = "--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.00s)\n        a_test.go:3: no\n    a_test.go:9: 2 jars left over\n";
    let [child] = &report(log).details[..] else { panic!() };
    assert_eq!(child.occurrences[1].message, "a_test.go:9: 2 jars left over");
}

#[test]
fn groups_are_the_same_in_any_order_and_equals_keep_theirs() {
    let mut failures = [
        ("a", "pod \"a-1\" lost its volume"),
        ("b", "the till is empty of coins"),
        ("c", "pod \"c-2\" lost its volume"),
        ("d", "EOF"),
    ];
    let first = report(junit(&failures)).groups.clone();
    assert_eq!(first[0].symptom, "pod … lost its volume");
    assert_eq!(first[0].varies, ["\"a-1\"", "\"c-2\""]);
    for _ in 0..failures.len() {
        failures.rotate_left(1);
        failures.swap(0, 2);
        let groups = report(junit(&failures)).groups.clone();
        let lone = failures.iter().filter(|(_, message)| !message.starts_with("pod")).map(|(_, message)| *message);
        assert_eq!(groups[0], first[0]);
        assert!(groups[1..].iter().map(|group| group.symptom.as_str()).eq(lone));
    }
}

fn outline(node: &Node) -> String {
    let children: Vec<String> =
        node.children.iter().map(outline).chain(node.empty.iter().map(|name| format!("-{name}"))).collect();
    if node.children.is_empty() {
        format!("{}={}", node.key, node.value)
    } else {
        format!("{}({})", node.key, children.join(" "))
    }
}

#[test]
fn dumps_become_trees() {
    for (dump, expected) in [
        (
            r#"v1.Cart{Name:"a, b}", Since:time.Date(2027, time.January, 2, 3, 4, 5, 0, time.UTC), Owner:(*string)(nil), Tags:[]string{"x"}}"#,
            r#"(Name="a, b}" Since=2027-01-02 03:04:05 UTC Tags(="x") -Owner)"#,
        ),
        (
            "{Name:red cart Reason: Labels:map[app:shop tier:web] Since:2027-01-02 03:04:05 +0000 UTC}",
            "(Name=red cart Labels(app=shop tier=web) Since=2027-01-02 03:04:05 +0000 UTC -Reason)",
        ),
        (
            "{\n    msg: \"the outer error\",\n    err: <*errors.errorString | 0xc000010>{\n        s: \"inner\",\n    },\n}",
            r#"(msg="the outer error" err(s="inner"))"#,
        ),
        (
            r#"{"kind": "Cart", "metadata": {"name": "red", "labels": null}, "wheels": [1, 2, 3]}"#,
            r#"(kind="Cart" metadata(name="red" -labels) wheels(=1 =2 =3))"#,
        ),
    ] {
        let blocks = card("a", &format!("got {dump} instead")).blocks;
        let [Block::Text(_), Block::Tree(tree), Block::Text(after)] = blocks.as_slice() else { panic!("{blocks:?}") };
        assert_eq!((outline(tree).as_str(), after.as_str()), (expected, "instead"));
    }
}

#[test]
fn what_does_not_parse_stays_as_it_is() {
    let cut = r#"got v1.Cart{Name:"red", Wheels:[]v1.Wheel{v1.Wheel{Size:3, Colour:"black", Maker:"some"#;
    assert_eq!(card("a", cut).blocks, [Block::Text(cut.to_owned())]);
}

#[test]
fn unhealthy_conditions_are_brought_forward() {
    let dump = r#"{Conditions:[{Type:Available Status:False Reason:NoWheels} {Type:DiskPressure Status:False} {Type:Degraded Status:True}]}"#;
    let state =
        card("a", &format!("status: {dump}")).facts.into_iter().find(|fact| fact.topic == Topic::State).unwrap();
    assert_eq!(
        state.items.concat(),
        ["Available=False (NoWheels)", "Degraded=True"].map(|text| Piece::Code(text.into()))
    );
}

#[test]
fn a_comparison_is_a_diff() {
    let blocks = card("a", "Expected\n    <string>: two red jars\nto equal\n    <string>: two blue jars").blocks;
    let [Block::Diff(lines)] = blocks.as_slice() else { panic!("{blocks:?}") };
    let differing =
        |at: usize| (lines[at].side, lines[at].parts.iter().find(|(_, differs)| *differs).unwrap().0.trim());
    assert_eq!([differing(0), differing(1)], [(Side::Expected, "blue"), (Side::Actual, "red")]);
}

#[test]
fn a_spec_has_timed_steps_and_its_stack_tells_own_frames() {
    let cards = cards(case("ginkgo-v2.log"));
    let of = |name: &str| cards.iter().find(|card| card.failure.name.contains(name)).unwrap();
    assert_eq!(of("Cart").detail.steps.iter().map(|step| step.seconds).collect::<Vec<_>>(), [Some(0.5), Some(2.0)]);
    let Some(Block::Stack(frames)) = of("Till").blocks.last() else { panic!("no stack") };
    assert_eq!(frames.iter().map(|frame| frame.own).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn rerun_commands_select_one_test() {
    let rerun = |name: &str, message: &str| card(name, message).rerun.unwrap();
    assert_eq!(rerun("TestA/x.y_(z)", "a_test.go:1: no"), r"go test -count=1 -run '^TestA$/^x\.y_\(z\)$' ./...");
    assert_eq!(rerun("[It] Till isn't [Slow]", "no"), r"ginkgo -r --focus=' Till +isn'\''t( +\[Slow\])? *$'");
    assert_eq!(rerun("a $b [Suite:openshift/x]", "no"), "openshift-tests run-test 'a $b [Suite:openshift/x]'");
}
