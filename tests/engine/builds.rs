//! Whole builds by their links, with history, clues and issues, through a fake host.

use crate::fake::{Fake, NOW};
use crate::support::{Whole, session};
use prowlight::lookups::Options;
use prowlight::model::{Error, History, Kind, Mark, Verdict};
use prowlight::sources::Shelf;
use prowlight::sources::resolve::Source;
use prowlight::state::Session;
use serde_json::json;
use std::rc::Rc;

pub const CAUSE: &str = "no ramp named loading-bay was found";
pub const STARTED: i64 = NOW / 1000 - 3600;

pub fn commit(id: u32) -> String {
    format!("{id:02}").repeat(20)
}

/// Prow's records of a finished build.
pub fn put_records(host: &Fake, job: &str, id: u32, result: &str) {
    let put = |name: &str, value: serde_json::Value| host.put(&format!("logs/{job}/{id}/{name}"), value.to_string());
    let refs = json!({"org": "acme", "repo": "fleet", "base_sha": commit(id)});
    put("started.json", json!({"timestamp": STARTED}));
    put("finished.json", json!({"timestamp": STARTED + 60, "result": result}));
    put("prowjob.json", json!({"spec": {"job": job, "refs": refs}, "status": {"state": "pending"}}));
}

/// Builds 11 to 16. Van regresses in 14, and Cart fails in 12 and 16. Till fails in 16, and only in the log.
pub fn shop() -> Rc<Fake> {
    let host = Rc::<Fake>::default();
    for id in 11..=16 {
        let failing =
            [("Van", id >= 14, "pod van-4817 never ran"), ("Cart", id == 12 || id == 16, "its castor is jammed")];
        put_records(&host, "shop", id, if failing.iter().any(|(_, fails, _)| *fails) { "FAILURE" } else { "SUCCESS" });
        let put = |name: &str, body: String| host.put(&format!("logs/shop/{id}/{name}"), body);
        for (name, fails, message) in failing {
            let failure = if fails { format!("<failure>{message}</failure>") } else { String::new() };
            let case = format!("<testcase classname='Shop' name='{name} should roll to the door'>{failure}</testcase>");
            put(&format!("artifacts/junit_{name}.xml"), format!("<testsuite>{case}</testsuite>"));
        }
        let till = match id {
            16 => "    till_test.go:3: the drawer is stuck\n--- FAIL: TestTill (0.00s)\nFAIL\nFAIL\tshop/till\t0.1s\n",
            _ => "--- PASS: TestTill (0.00s)\nPASS\nok  \tshop/till\t0.1s\n",
        };
        let quiet = "cleaning up after the tests, which takes a while and says little of interest\n";
        put("build-log.txt", format!("=== RUN   TestTill\n{till}{quiet}"));
        let error = format!("E0102 10:00:01.000000 1 van.go:2] \"Sync failed\" pod=\"van-4817\" err=\"{CAUSE}\"\n");
        put("artifacts/manager.log", format!("syncing the vans\n{}{quiet}", if id >= 14 { &error } else { "" }));
    }
    host
}

pub fn open(host: &Rc<Fake>, links: &[&str]) -> Result<Session, Error> {
    let sources = links.iter().map(|link| Source::Url(format!("gs://b/{link}"))).collect();
    session(host, Options { history: 10, log_budget: 1 << 20, ..Options::default() }, sources)
}

pub fn whole(host: &Rc<Fake>, link: &str) -> Whole {
    Whole::of(&open(host, &[link]).unwrap())
}

pub fn history(report: &Whole, name: &str) -> History {
    report.named(name).0.history.clone().unwrap()
}

#[test]
fn a_build_gets_its_history_clues_and_issues() {
    let host = shop();
    host.issues.borrow_mut().push(json!({"number": 7, "title": "Cart should roll to the door", "state": "open"}));
    let report = whole(&host, "logs/shop/16");
    assert_eq!(report.build().unwrap().job.as_deref(), Some("shop"));
    assert_eq!(
        ["Van", "Cart", "Till"].map(|name| history(&report, name).verdict),
        [Verdict::Regressed, Verdict::Flaky, Verdict::New]
    );
    let van = history(&report, "Van");
    assert_eq!((van.last_passed.as_deref(), van.first_failed.as_deref()), (Some("13"), Some("14")));
    assert!(van.range.unwrap().url.ends_with(&format!("acme/fleet/compare/{}...{}", commit(13), commit(14))));
    assert_eq!(report.named("Van").0.clues[0].gist, CAUSE);
    assert_eq!(report.named("Cart").0.issues[0].key, "#7");
}

#[test]
fn only_the_engine_that_cached_a_build_uses_it() {
    let host = shop();
    let reads_earlier_build = || {
        host.requests.take();
        whole(&host, "logs/shop/16");
        host.requests.take().iter().any(|url| url.contains("shop/13/"))
    };
    assert!(reads_earlier_build());
    assert!(!reads_earlier_build());
    host.cache.borrow_mut().values_mut().for_each(|entry| *entry = entry.replace(env!("ENGINE_VERSION"), "older"));
    assert!(reads_earlier_build());
}

#[test]
fn what_a_token_read_is_cached_apart() {
    let host = shop();
    host.issues.borrow_mut().push(json!({"number": 7, "title": "A private matter"}));
    let options = Options { token: Some("t0ken".to_owned()), ..Options::default() };
    session(&host, options, vec![Source::Url("gs://b/logs/shop/16".to_owned())]).unwrap();
    let cache = host.cache.borrow();
    let shelves: Vec<Shelf> =
        cache.iter().filter(|(_, text)| text.contains("private matter")).map(|(key, _)| key.0).collect();
    assert_eq!(shelves, [Shelf::Token]);
}

#[test]
fn a_build_with_no_end_is_running_only_while_it_can_be() {
    let verdict = |files: &[(&str, String)]| {
        let host = Rc::<Fake>::default();
        host.put("logs/shop/1/build-log.txt", "Running Suite: Shop - /src\n");
        files.iter().for_each(|(name, body)| host.put(&format!("logs/shop/1/{name}"), body.as_str()));
        whole(&host, "logs/shop/1").verdict.to_string()
    };
    let started = |days_ago: i64| ("started.json", json!({"timestamp": STARTED - days_ago * 86_400}).to_string());
    let evicted = json!({"pod": {"status": {"phase": "Failed", "reason": "Evicted"}}}).to_string();
    assert_eq!(verdict(&[started(0)]), "The build is still running");
    assert!(verdict(&[started(60)]).starts_with("The build never reported its result"));
    assert_eq!(verdict(&[started(0), ("podinfo.json", evicted)]), "The job's pod was evicted");
}

#[test]
fn two_evictions_among_red_builds_are_no_regression_and_blame_no_commit() {
    let host = shop();
    let evict = |id: u32| {
        let pod = json!({"pod": {"status": {"reason": "Evicted", "message": format!("node-{id} is short of disk")}}});
        host.put(&format!("logs/shop/{id}/podinfo.json"), pod.to_string());
    };
    evict(16);
    let first = history(&whole(&host, "logs/shop/16"), "evicted");
    assert_eq!((first.verdict, first.range), (Verdict::New, None));

    evict(14);
    host.cache.take();
    let report = whole(&host, "logs/shop/16");
    assert_eq!(report.named("evicted").0.kind, Kind::Infra);
    let second = history(&report, "evicted");
    assert_eq!(second.marks[..3], [Mark::Passed, Mark::Failed, Mark::Passed]);
    assert_eq!(second.verdict, Verdict::Flaky);
}

#[test]
fn a_test_that_only_the_log_shows_counts_among_those_that_ran() {
    assert_eq!(Whole::of(&open(&shop(), &["logs/shop/16"]).unwrap()).tests, 3);
}
