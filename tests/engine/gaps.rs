//! A request that fails, stalls or is cut may leave things unsaid, but never makes a report say what is not so.

use crate::builds::{commit, history, open, shop, whole};
use crate::fake::{Fake, Fault};
use crate::support::Whole;
use futures::executor::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use prowlight::model::{Cause, History, Kind, Mark, Outcome, Verdict};
use prowlight::present;
use prowlight::protocol::{Document, Lookup, Scope};
use prowlight::state::Session;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

const RED: &str = "logs/shop/16";
const BUSY: Fault = Fault::Status(503);

#[test]
fn the_heading_the_card_and_the_exports_say_what_was_not_read() {
    let host = shop();
    host.fail(&["16/build-log.txt"], BUSY);
    let session = open(&host, &[RED]).unwrap();
    let material = session.material();
    let verdict = &material.report.verdict;
    assert!(verdict.starts_with("At least 2 tests failed") && verdict.ends_with("; build-log.txt could not be read"));
    let failure = &material.report.failures[0];
    let draft = present::draft::choices(failure, &material).remove(0);
    for text in [present::markdown::of(Scope::Card(failure.id), "", &material), format!("{:?}", draft.fields)] {
        assert!(text.contains("Not read: `build-log.txt`"), "{text}");
    }
    assert!(present::json::of(&material).contains(r#""cause": "network""#));
}

#[test]
fn an_unreadable_file_is_not_an_absent_one() {
    let host = shop();
    host.fail(&["16/build-log.txt", "16/artifacts/junit"], BUSY);
    assert_eq!(whole(&host, RED).verdict, "The build failed; build-log.txt and 2 other files could not be read");
    host.fail(&["16/finished.json"], BUSY);
    assert_eq!(whole(&host, RED).result, Outcome::Unknown);

    host.put("pr-logs/directory/shop/16.txt", format!("gs://b/{RED}"));
    host.fail(&["16.txt"], BUSY);
    assert_eq!(open(&host, &["pr-logs/directory/shop/16"]).err().unwrap().cause, Cause::Network);
    assert_eq!(open(&host, &["pr-logs/directory/shop/17"]).err().unwrap().cause, Cause::Absent);
}

#[test]
fn a_gap_in_history_widens_the_range_and_is_not_cached() {
    for fault in [BUSY, Fault::EndsEarly(60)] {
        let host = shop();
        host.fail(&["14/artifacts/junit_Van", "15/artifacts/junit_Van"], fault);
        let van = history(&whole(&host, RED), "Van");
        assert_eq!(van.marks[..3], [Mark::Unread, Mark::Unread, Mark::Passed]);
        assert_eq!((van.verdict, van.first_failed), (Verdict::Unknown, None));
        assert!(van.range.unwrap().url.ends_with(&format!("{}...{}", commit(13), commit(16))));

        host.faults.take();
        assert_eq!(history(&whole(&host, RED), "Van").verdict, Verdict::Regressed);
    }
}

#[test]
fn a_stalled_file_holds_nothing_back_and_can_be_opened_again() {
    let host = shop();
    host.fail(&["16/build-log.txt"], Fault::Stalls(20));
    let session = open(&host, &[RED]).unwrap();
    let report = Whole::of(&session);
    assert!(report.gaps[0].partial && report.gaps[0].error.message.contains("nothing came for"));
    assert_eq!(history(&report, "Van").verdict, Verdict::Regressed);

    host.faults.take();
    let log = || block_on(session.document(&Document::MainLog)).unwrap();
    let (start, all) = (log(), log());
    assert_eq!((start.lines(), start.omissions.len()), (2, 1));
    assert_eq!((all.lines(), all.omissions.len()), (6, 0));
}

#[test]
fn nothing_is_new_since_a_green_log_that_was_not_read() {
    let host = shop();
    host.fail(&["13/artifacts/manager.log"], BUSY);
    let session = open(&host, &[RED]).unwrap();
    let refusal = block_on(session.document(&Document::NewLines)).err().unwrap();
    assert!(refusal.message.starts_with("In build 13, artifacts/manager.log:") && refusal.cause.may_pass());
    host.faults.take();
    assert!(block_on(session.document(&Document::NewLines)).unwrap().lines() > 0);
}

fn any_fault() -> impl Strategy<Value = Fault> {
    prop_oneof![
        prop::sample::select(&[404, 403, 429, 500, 503][..]).prop_map(Fault::Status),
        Just(Fault::Unreachable),
        Just(Fault::NoAnswer),
        (0..100usize).prop_map(Fault::BreaksOff),
        (0..100usize).prop_map(Fault::Stalls),
        (0..100usize).prop_map(Fault::EndsEarly),
    ]
}

fn compared(host: &Rc<Fake>, link: &str) -> Option<Session> {
    let session = open(host, &[link]).ok()?;
    block_on(session.compare());
    Some(session)
}

/// Panics at whatever `said` states that `truth`, which was made from all the data, does not bear out.
fn check(said: &Session, truth: &Session) {
    let has_looked = said.state().lookups.issues == Lookup::Done;
    let (said, truth) = (Whole::of(said), Whole::of(truth));
    assert!([truth.result, Outcome::Unknown].contains(&said.result), "{:?}", said.result);
    assert!([truth.tests, 0].contains(&said.tests));
    // What it says beyond the count is made of the causes and verdicts, which are checked below.
    let count = |verdict: &str| verdict.split([',', ':', ';']).next().map(str::to_owned);
    assert!(
        count(&said.verdict) == count(&truth.verdict) || said.verdict.contains("could not be read"),
        "{}",
        said.verdict
    );
    assert!(!said.verdict.contains("nothing that says why") && !said.verdict.contains("outside any test"));
    // The likeliest lines are offered as no more than that.
    for failure in said.failures.iter().filter(|failure| failure.kind != Kind::Log) {
        let real = truth.failures.iter().find(|real| real.name == failure.name).expect("the failure is real");
        assert_eq!(failure.status, real.status);
        assert!(
            failure.clues.iter().all(|clue| real.clues.iter().any(|real| real.text == clue.text)),
            "{:?}",
            failure.clues
        );
        assert!(failure.clues.len() == real.clues.len() || !said.gaps.is_empty());
        assert!(!has_looked || failure.issues.is_empty() == real.issues.is_empty());
        if let Some(history) = &failure.history {
            check_history(history, real.history.as_ref().unwrap());
        }
    }
    let green = |report: &Whole| report.runs.iter().find(|run| run.result == Outcome::Passed).map(|run| run.id.clone());
    if green(&said) == green(&truth) {
        assert!(
            said.new_lines.iter().all(|line| truth.new_lines.iter().any(|real| real.text == line.text)),
            "{:?}",
            said.new_lines
        );
    }
    for (run, real) in said.runs.iter().zip(&truth.runs) {
        assert!(run.id == real.id && [real.result, Outcome::Unknown].contains(&run.result), "{run:?}");
    }
}

fn check_history(said: &History, truth: &History) {
    assert_eq!(said.marks.len(), truth.marks.len());
    assert!(said.marks.iter().zip(&truth.marks).all(|(mark, real)| [*real, Mark::Unread].contains(mark)), "{said:?}");
    assert!([truth.verdict, Verdict::Unknown].contains(&said.verdict));
    assert!(said.last_passed.is_none() || said.last_passed == truth.last_passed);
    assert!(said.first_failed.is_none() || said.first_failed == truth.first_failed);
    if let Some((range, real)) = said.range.as_ref().zip(truth.range.as_ref()) {
        assert!(range.from <= real.from && real.to <= range.to, "the range holds the real one");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_subset_of_failed_requests_makes_a_false_statement(
        link in prop::sample::select(&[RED, RED, "logs/shop/15", "logs/shop/13"][..]),
        seed: u64,
        faults in prop::collection::vec(any_fault(), 1..4),
        one_in in 2..20u64,
    ) {
        let with_issue = || {
            let host = shop();
            host.issues.borrow_mut().push(serde_json::json!({"number": 7, "title": "Cart should roll to the door"}));
            host
        };
        let truth = compared(&with_issue(), link).unwrap();
        let host = with_issue();
        host.faults.replace(Some(Box::new(move |url| {
            let mut hasher = DefaultHasher::new();
            (seed, url).hash(&mut hasher);
            let lot = hasher.finish();
            lot.is_multiple_of(one_in).then(|| faults[(lot / one_in) as usize % faults.len()])
        })));
        if let Some(said) = compared(&host, link) {
            check(&said, &truth);
        }

        // Nothing partial was cached. Only the wait for a rate limit is remembered.
        host.faults.take();
        host.cache.borrow_mut().retain(|(_, key), _| !key.starts_with("pause"));
        prop_assert_eq!(Whole::of(&compared(&host, link).unwrap()), Whole::of(&truth));
    }
}
