//! Causes in the cluster, the problems that they make, and the timeline.

use crate::builds::{open, put_records};
use crate::fake::{Fake, Fault};
use crate::support::{Whole, analyse, report_on};
use futures::executor::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use prowlight::model::{MomentSort, Verdict};
use prowlight::protocol::{Document, View};
use prowlight::viewer::Viewer;
use serde_json::{Value, json};
use std::rc::Rc;

const TIMED_OUT: &str = "timed out waiting for the condition";
const REFUSED: &str = "dial tcp 10.0.0.1:8443: connect: connection refused";

fn clock(second: u32) -> String {
    format!("10:{:02}:{:02}", second / 60, second % 60)
}

fn stamp(second: u32) -> String {
    format!("2027-01-02T{}Z", clock(second))
}

/// A spec that ran in the namespace `NAME-100`, and failed unless its message is empty.
fn spec(name: &str, (from, to): (u32, u32), message: &str) -> String {
    let at = |second| format!("@ 01/02/27 {}.5", clock(second));
    let (failure, mark) = match message {
        "" => Default::default(),
        _ => (format!("<failure>{message}</failure>"), format!("[FAILED] in [It] - a.go:1 {}\n", at(to))),
    };
    let output = format!("&gt; Enter [It] {}\n{mark}STEP: Destroying namespace \"{name}-100\" {}", at(from), at(to));
    format!("<testcase name='{name}' time='{}'>{failure}<system-err>{output}</system-err></testcase>", to - from)
}

fn suite(specs: &[String]) -> String {
    format!("<testsuite>{}</testsuite>", specs.concat())
}

fn klog(level: char, second: u32, text: &str) -> String {
    format!("{level}0102 {}.200000 1 a.go:1] {text}\n", clock(second))
}

fn errors(seconds: impl IntoIterator<Item = u32>, fields: &str, error: &str) -> String {
    seconds.into_iter().map(|second| klog('E', second, &format!("\"Sync failed\" {fields} err=\"{error}\""))).collect()
}

fn files(specs: &[String], others: &[(&'static str, String)]) -> Vec<(&'static str, prowlight::scan::Blob)> {
    let own = [("finished.json", json!({"result": "FAILURE"}).to_string()), ("artifacts/junit.xml", suite(specs))];
    own.iter().chain(others).map(|(path, text)| (*path, text.as_str().into())).collect()
}

fn build(specs: &[String], others: &[(&'static str, String)]) -> Whole {
    report_on(files(specs, others))
}

fn cause(report: &Whole, name: &str) -> Option<String> {
    report.named(name).0.cause.as_ref().map(|cause| cause.gist.to_string())
}

fn list(items: &[Value]) -> String {
    serde_json::to_string_pretty(&json!({"apiVersion": "v1", "items": items})).unwrap()
}

fn warning(namespace: &str, second: u32, message: &str) -> Value {
    let subject = json!({"kind": "Pod", "namespace": namespace, "name": "web"});
    json!({"involvedObject": subject, "type": "Warning", "reason": "Failed", "message": message, "firstTimestamp": stamp(second)})
}

fn audit(second: u32, user: &str, verb: &str, (resource, name): (&str, &str), code: u16) -> String {
    let object = json!({"resource": resource, "namespace": "cart-100", "name": name});
    let request = json!({"auditID": "a", "verb": verb, "user": {"username": user}, "objectRef": object,
        "responseStatus": {"code": code}, "stageTimestamp": stamp(second)});
    format!("{request}\n")
}

#[test]
fn problems_go_by_cause_and_not_by_symptom() {
    let specs = [
        spec("cart", (0, 30), TIMED_OUT),
        spec("van", (0, 30), "gave up on the van"),
        spec("till", (0, 30), TIMED_OUT),
    ];
    let events =
        [("cart-100", "no wheels are left"), ("van-100", "no wheels are left"), ("till-100", "the drawer is locked")];
    let report =
        build(&specs, &[("artifacts/events.json", list(&events.map(|(namespace, said)| warning(namespace, 5, said))))]);
    let problems: Vec<_> = report.groups.iter().map(|group| (group.count, group.title().as_str())).collect();
    assert_eq!(problems, [(2, "Failed: no wheels are left"), (1, "Failed: the drawer is locked")]);
    assert_eq!(report.verdict, "2 tests failed with one cause: Failed: no wheels are left; 1 other test failed");
    assert_eq!(report.groups[0].cause.as_ref().unwrap().line, 11);
}

#[test]
fn clean_up_and_other_tests_give_no_clue() {
    let log = errors(31..36, "pod=\"cart-100/web\"", "the namespace has no such door")
        + &errors(5..9, "pod=\"van-100/web\"", "no such ramp")
        + &["cart", "van", "till", "well"]
            .map(|name| errors(5..9, &format!("pod=\"{name}-100/a\""), "cannot sync yet"))
            .concat();
    let report = build(&[spec("cart", (0, 28), "pod \"web\" timed out")], &[("artifacts/kubelet.log", log)]);
    assert_eq!(report.failures[0].clues, []);
}

#[test]
fn a_wrong_value_has_no_cause_in_a_warning() {
    let events = ("artifacts/events.json", list(&[warning("cart-100", 5, "cannot pull the image")]));
    assert_eq!(cause(&build(&[spec("cart", (0, 30), "expected 2 to equal 3")], &[events]), "cart"), None);
}

#[test]
fn another_clients_delete_comes_before_the_tests_own_404() {
    let log = |deleter| {
        audit(1, "tester", "create", ("namespaces", "cart-100"), 201)
            + &audit(4, deleter, "delete", ("configmaps", "map"), 200)
            + &(5..20).map(|second| audit(second, "tester", "get", ("configmaps", "map"), 404)).collect::<String>()
    };
    let cause_if =
        |deleter| cause(&build(&[spec("cart", (0, 30), TIMED_OUT)], &[("artifacts/audit.log", log(deleter))]), "cart");
    assert_eq!(cause_if("sweeper").unwrap(), "sweeper deleted configmaps/map");
    assert_eq!(cause_if("tester"), None);
}

const PODS: &str = "apiVersion: v1
items:
- kind: Pod
  metadata:
    name: web
    namespace: cart-100
  status:
    containerStatuses:
    - name: main
      lastState:
        terminated: {exitCode: 137, reason: OOMKilled}
      state:
        waiting:
          reason: CrashLoopBackOff
kind: List
";

#[test]
fn a_dump_in_yaml_gives_a_state_with_its_line() {
    for text in [PODS.to_owned(), PODS.replace('\n', "\r\n"), format!("\u{feff}{PODS}")] {
        let report = build(&[spec("cart", (0, 30), TIMED_OUT)], &[("artifacts/pods.yaml", text)]);
        let cause = report.failures[0].cause.clone().unwrap();
        assert_eq!(
            (cause.line, cause.text.as_str()),
            (14, "Pod cart-100/web: container main: exited with 137: OOMKilled; CrashLoopBackOff")
        );
    }
}

#[test]
fn a_dump_that_is_cut_is_named() {
    let events = list(&[warning("cart-100", 5, "no wheels")]);
    let report =
        build(&[spec("cart", (0, 30), TIMED_OUT)], &[("artifacts/events.json", events[..events.len() - 9].to_owned())]);
    assert!(report.warning().starts_with("artifacts/events.json: it is not valid JSON"), "{}", report.warning());
}

fn stopped_server() -> [(&'static str, String); 2] {
    let server = klog('I', 0, "Serving securely on [::]:8443") + &klog('I', 19, "all is well");
    [("artifacts/shop-server.log", server), ("artifacts/client.log", errors(20..40, "", REFUSED))]
}

#[test]
fn a_server_that_stops_is_one_problem_whatever_the_tests_say() {
    let specs = [
        spec("well", (0, 10), ""),
        spec("cart", (5, 21), REFUSED),
        spec("van", (22, 23), "The connection to the server was refused"),
        spec("till", (0, 9), TIMED_OUT),
    ];
    let report = build(&specs, &stopped_server());
    assert_eq!(report.groups[0].title(), &"shop-server stopped at 10:00:20, and its port refused connections");
    assert_eq!((report.groups[0].count, cause(&report, "till")), (2, None));
    let lanes = &report.timeline.as_ref().unwrap().lanes;
    let first = |lane: &prowlight::model::Lane| (lane.name.to_string(), lane.moments[0].sort);
    let expected = [
        ("passed", MomentSort::Passed),
        ("failed", MomentSort::Failed),
        ("shop-server", MomentSort::Down),
        ("client", MomentSort::Error),
    ];
    assert_eq!(lanes.iter().map(first).collect::<Vec<_>>(), expected.map(|(name, sort)| (name.to_owned(), sort)));
}

#[test]
fn errors_that_most_tests_pass_through_are_no_outage() {
    let log = ["artifacts/client.log", "artifacts/other.log"]
        .map(|path| (path, errors(5..60, "", "the metrics backend is away")));
    let failed = [spec("cart", (6, 40), TIMED_OUT), spec("van", (6, 40), TIMED_OUT)];
    let with_passes = |count| {
        [
            failed.to_vec(),
            (0..count).map(|at| spec(&format!("well{at}"), (if at == 0 { 0 } else { 10 }, 20), "")).collect(),
        ]
        .concat()
    };
    assert_eq!(cause(&build(&with_passes(2), &log), "cart").unwrap(), "the metrics backend is away");
    assert_eq!(cause(&build(&with_passes(4), &log), "cart"), None);
}

/// As a container's runtime stores them.
fn in_cri(log: String) -> String {
    log.lines().map(|line| format!("2027-01-02T{}Z stderr F {line}\n", &line[6..21])).collect()
}

#[test]
fn a_stop_lasts_until_the_next_start_in_the_same_log_or_the_next() {
    let serving = |second| klog('I', second, "Serving securely on 127.0.0.1:10259");
    let (first, second) = (in_cri(serving(0) + &klog('E', 20, "leaderelection lost")), in_cri(serving(60)));
    let [old, new] = ["artifacts/pods/a/kube-scheduler/0.log", "artifacts/pods/a/kube-scheduler/1.log"];
    for logs in [vec![(old, format!("{first}{second}"))], vec![(old, first), (new, second)]] {
        let specs =
            [spec("cart", (10, 40), TIMED_OUT), spec("van", (15, 45), TIMED_OUT), spec("till", (300, 330), TIMED_OUT)];
        let report = build(&specs, &logs);
        let expected = "kube-scheduler stopped at 10:00:20, and started again at 10:01:00: leaderelection lost";
        assert_eq!((cause(&report, "van").as_deref(), cause(&report, "till")), (Some(expected), None));
    }
}

#[test]
fn routine_sights_are_no_cause() {
    let lease = |seconds: std::ops::Range<u32>| {
        let renewal =
            |second| audit(second, "s", "update", ("leases", "kube-scheduler"), 200).replace("cart-100", "kube-system");
        seconds.map(renewal).collect::<String>().replace("\"verb\"", "\"userAgent\":\"kube-scheduler/v1\",\"verb\"")
    };
    let lapsed = ("artifacts/audit-0.log", lease(0..9) + &audit(50, "tester", "create", ("pods", "a"), 201));
    let optional = json!({"type": "SCAAvailable", "status": "False", "lastTransitionTime": stamp(1)});
    let operator =
        json!({"kind": "ClusterOperator", "metadata": {"name": "insights"}, "status": {"conditions": [optional]}});
    let bound =
        |pod| klog('I', 8, &format!("\"Successfully bound pod to node\" pod=\"cart-100/{pod}\" node=\"north\""));
    let rolled = klog('I', 0, "ready") + &klog('I', 9, "Shutting down");
    let cause_in = |files: &[_]| {
        cause(&build(&[spec("cart", (0, 30), TIMED_OUT), spec("van", (0, 30), TIMED_OUT)], files), "cart")
    };
    assert_eq!(
        cause_in(std::slice::from_ref(&lapsed)).unwrap(),
        "kube-scheduler did not renew its lease after 10:00:08"
    );
    for files in [
        vec![lapsed, ("artifacts/audit-1.log", lease(9..50))],
        vec![("artifacts/clusteroperators.json", list(&[operator]))],
        vec![("artifacts/scheduler.log", bound("oomkilled-target"))],
        vec![
            ("artifacts/events.json", list(&[warning("cart-100", 5, "Insufficient cpu")])),
            ("artifacts/scheduler.log", bound("web")),
        ],
        vec![("artifacts/capi/manager.log", rolled.clone())],
        vec![
            ("artifacts/a/etcd.log", rolled),
            ("artifacts/b/etcd.log", klog('I', 0, "ready") + &klog('I', 50, "compacted")),
        ],
    ] {
        assert_eq!(cause_in(&files), None, "{}", files[0].0);
    }
}

#[test]
fn an_audit_records_object_stays_out_of_the_report() {
    let mut record = audit(4, "tester", "create", ("secrets", "db"), 403);
    record = record.replace("}\n", ",\"requestObject\":{\"data\":{\"db\":\"c2VzYW1l\"}}}\n");
    let report = build(&[spec("cart", (0, 5), TIMED_OUT)], &[("artifacts/audit.log", record)]);
    assert!(!report.failures[0].clues[0].text.contains("c2VzYW1l"));
}

#[test]
fn a_junit_file_tells_when_a_silent_wait_ended() {
    let case =
        spec("cart", (0, 30), TIMED_OUT).replace("[FAILED] in [It] - a.go:1", "[FAILED] timed out\nIn [It] at: a.go:1");
    let case = case.replacen('\n', "\nSTEP: waiting @ 01/02/27 10:00:01.5\n", 1);
    let events = ("artifacts/events.json", list(&[warning("cart-100", 20, "no wheels are left")]));
    assert!(cause(&build(&[case], &[events]), "cart").is_some());
}

#[test]
fn a_node_that_left_fells_only_the_tests_with_a_pod_on_it() {
    let silent = json!({"type": "Ready", "status": "Unknown", "message": "Kubelet stopped posting", "lastHeartbeatTime": stamp(2)});
    let nodes = list(&[json!({"kind": "Node", "metadata": {"name": "north"}, "status": {"conditions": [silent]}})]);
    let bound = |test, node| {
        klog('I', 3, &format!("\"Successfully bound pod to node\" pod=\"{test}-100/web\" node=\"{node}\""))
    };
    let others =
        [("artifacts/nodes.json", nodes), ("artifacts/scheduler.log", bound("cart", "north") + &bound("van", "south"))];
    let report = build(&[spec("cart", (0, 30), TIMED_OUT), spec("van", (0, 30), TIMED_OUT)], &others);
    assert_eq!(cause(&report, "cart").unwrap(), "Node north: Ready=Unknown: Kubelet stopped posting");
    assert_eq!(cause(&report, "van"), None);
}

#[test]
fn openshifts_intervals_give_downtime_in_either_form() {
    let passed = json!({"level": "Info", "locator": "e2e-test/\"well\"", "message": "finished As \"Passed\"", "from": stamp(0), "to": stamp(4)});
    let old = json!({"locator": "backend-disruption-name/kube-api", "message": "reason/DisruptionBegan it stopped responding"});
    let new = json!({"locator": {"keys": {"backend-disruption-name": "kube-api"}}, "message": {"reason": "DisruptionBegan", "humanMessage": "it stopped responding"}});
    for mut down in [old, new] {
        (down["level"], down["from"], down["to"]) = ("Error".into(), stamp(10).into(), stamp(25).into());
        let intervals = ("artifacts/e2e-timelines_spyglass_1.json", json!({"items": [passed, down]}).to_string());
        let report = build(&[spec("cart", (0, 20), REFUSED), spec("van", (0, 22), TIMED_OUT)], &[intervals]);
        assert_eq!(cause(&report, "van").unwrap(), "kube-api: DisruptionBegan: it stopped responding");
    }
}

/// Build 1 passed, with `green` for its kubelet's log.
fn job(specs: &[String], red: &[(&str, String)], green: String) -> Rc<Fake> {
    let host = Rc::<Fake>::default();
    put_records(&host, "shop", 1, "SUCCESS");
    put_records(&host, "shop", 2, "FAILURE");
    let passes = ["cart", "van"].map(|name| spec(name, (0, 9), ""));
    host.put("logs/shop/1/artifacts/junit.xml", suite(&passes));
    host.put("logs/shop/1/artifacts/kubelet.log", green);
    host.put("logs/shop/2/artifacts/junit.xml", suite(specs));
    red.iter().for_each(|(path, text)| host.put(&format!("logs/shop/2/{path}"), text.clone()));
    host
}

#[test]
fn what_the_passing_build_has_too_is_noise() {
    let usual = |namespace: &str| errors(3..9, &format!("pod=\"{namespace}/web\""), "cannot find the fan");
    let host =
        job(&[spec("cart", (0, 30), TIMED_OUT)], &[("artifacts/kubelet.log", usual("cart-100"))], usual("cart-731"));
    assert_eq!(Whole::of(&open(&host, &["logs/shop/2"]).unwrap()).failures[0].clues, []);

    host.cache.take();
    host.fail(&["shop/1/artifacts/kubelet"], Fault::Status(500));
    let report = Whole::of(&open(&host, &["logs/shop/2"]).unwrap());
    assert_eq!(report.failures[0].clues[0].gist, "cannot find the fan");
    assert!(report.warning().starts_with("Clues may include what a passing build has too"));
}

#[test]
fn tests_that_fell_to_an_outage_are_new_only_together() {
    let host = job(&[spec("cart", (5, 21), REFUSED), spec("van", (22, 23), REFUSED)], &stopped_server(), String::new());
    let report = Whole::of(&open(&host, &["logs/shop/2"]).unwrap());
    assert_eq!(report.groups.iter().map(|group| group.verdict).collect::<Vec<_>>(), [Some(Verdict::New)]);
    assert!(report.failures.iter().all(|failure| failure.history.as_ref().unwrap().verdict == Verdict::Outage));
}

#[test]
fn a_large_build_is_not_listed_or_fetched_whole() {
    let events = ("artifacts/gather/events.json", list(&[warning("cart-100", 5, "no wheels are left")]));
    let host = job(&[spec("cart", (0, 30), TIMED_OUT)], &[events], String::new());
    for pod in 0..500 {
        host.put(&format!("logs/shop/2/artifacts/gather/pods/shop_web-{pod}_main.log"), "started\n");
        host.put(&format!("logs/shop/2/artifacts/gather/pods/etcd_etcd-{pod}_etcd_previous.log"), "");
    }
    let pod_logs_fetched = || {
        let session = open(&host, &["logs/shop/2"]).unwrap();
        let fetched = host.requests.take().into_iter().filter(|url| url.contains("/pods/"));
        (fetched.inspect(|url| assert!(!url.contains("previous"))).count(), session.state().lookups.unread_log_bytes)
    };
    assert_eq!(pod_logs_fetched(), (0, 0));
    host.put("logs/shop/2/artifacts/gather/events.json", list(&[]));
    assert_eq!(pod_logs_fetched(), (79, 421 * 8));
}

#[test]
fn following_opens_at_the_cause_and_folds_what_succeeded() {
    let requests: String = (1..5).map(|second| audit(second, "tester", "get", ("pods", "web"), 200)).collect();
    let others =
        [("artifacts/audit.log", requests), ("artifacts/events.json", list(&[warning("cart-100", 5, "no wheels")]))];
    let session = analyse(files(&[spec("cart", (0, 30), TIMED_OUT)], &others)).unwrap();
    let document = block_on(session.document(&Document::Follow(vec!["cart-100".to_owned()]))).unwrap();
    let viewer = Viewer::default();
    block_on(viewer.show(document.into(), &View::default(), || true, |pane| assert_eq!(pane.start, Some(5)))).unwrap();
    let [row] = &viewer.rows(0, 100).unwrap()[..] else { panic!("the requests are not folded") };
    assert_eq!(
        (row.failure, row.folded_above, row.origin.clone().unwrap().0.as_str()),
        (true, 4, "artifacts/events.json")
    );
}

#[test]
fn ci_operators_steps_are_a_timeline() {
    let log = "INFO[2027-01-02T10:20:00Z] Step e2e-install succeeded after 20m0s.\n\
               INFO[2027-01-02T10:25:00Z] Step e2e-test failed after 5m0s.\n";
    let timeline = report_on(vec![("build-log.txt", log.into())]).timeline.clone().unwrap();
    let steps = timeline.lanes[0]
        .moments
        .iter()
        .map(|step| (step.label.as_str(), step.sort, (step.from - timeline.from) / 60_000));
    assert_eq!(
        steps.collect::<Vec<_>>(),
        [("e2e-install", MomentSort::Passed, 0), ("e2e-test", MomentSort::Failed, 20)]
    );
}

#[test]
fn a_line_that_the_passing_run_has_too_is_not_the_likeliest() {
    let usual = "error: cannot find the cache: no such file\nresolving the parts\n";
    let host = job(
        &[],
        &[("build-log.txt", format!("{usual}the hinge does not fit\nmake: *** [all] Error 1\n"))],
        String::new(),
    );
    let headline = || Whole::of(&open(&host, &["logs/shop/2"]).unwrap()).failures[0].headline.clone();
    assert_eq!(headline(), "error: cannot find the cache: no such file");
    host.put("logs/shop/1/build-log.txt", format!("{usual}done\n"));
    assert_eq!(headline(), "the hinge does not fit");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_dump_or_log_leaves_the_card(cut in any::<(prop::sample::Index, u8)>(), noise in "[-:\"{}\\[\\]\n é0-9]{0,6}") {
        let damaged = |text: String| {
            let at = text.floor_char_boundary(cut.0.index(text.len()));
            format!("{}{noise}{}", &text[..at], &text[text.ceil_char_boundary(at + usize::from(cut.1 % 20))..])
        };
        let others = [
            ("artifacts/pods.yaml", PODS.to_owned()),
            ("artifacts/events.json", list(&[warning("cart-100", 5, "no wheels")])),
            ("artifacts/audit.log", audit(4, "sweeper", "delete", ("pods", "web"), 200)),
            ("artifacts/kubelet.log", errors(5..7, "pod=\"cart-100/web\"", REFUSED)),
        ];
        let report = build(&[spec("cart", (0, 30), TIMED_OUT)], &others.map(|(path, text)| (path, damaged(text))));
        prop_assert_eq!(report.failures.len(), 1);
    }
}

#[test]
fn a_failed_step_has_clues_in_what_stayed_down_but_no_cause() {
    let operator = |name: &str, status: &str, second: u32| {
        let condition = json!({"type": "Available", "status": status, "message": format!("{name} has no replica"), "lastTransitionTime": stamp(second)});
        json!({"kind": "ClusterOperator", "metadata": {"name": name}, "status": {"conditions": [condition]}})
    };
    let operators = [
        operator("console", "False", 600),
        operator("ingress", "False", 300),
        operator("dns", "True", 200),
        operator("storage", "False", 1400),
    ];
    let report = report_on(vec![
        ("build-log.txt", include_str!("../cases/ci-operator-install.log").into()),
        ("artifacts/e2e/gather-extra/artifacts/clusteroperators.json", list(&operators).as_str().into()),
    ]);
    let step = &report.failures[0];
    let clues: Vec<&str> = step.clues.iter().map(|clue| clue.gist.as_str()).collect();
    assert_eq!(
        clues,
        ["ingress", "console"].map(|name| format!("ClusterOperator {name}: Available=False: {name} has no replica"))
    );
    assert_eq!((&step.cause, step.outage), (&None, false));
    assert!(report.timeline.as_ref().unwrap().lanes.iter().any(|lane| lane.name == "ingress"));
}
