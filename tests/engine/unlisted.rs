//! Logs of tools and runners that no parser lists: learned prefixes, and the likeliest reason.

use crate::support::{Whole, cards, case, cases, report, report_on};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use prowlight::model::Outcome;
use prowlight::model::facts::{Piece, Topic};

fn cards_of(report: &Whole) -> Vec<(String, String)> {
    report.failures.iter().map(|failure| (failure.name.to_string(), failure.headline.to_string())).collect()
}

/// `%` stands for a number that changes with each line, and `~` for an ID that does.
fn any_prefix() -> impl Strategy<Value = String> {
    let part =
        r"\[[a-z]{2,8}(/[a-z]{3}-[0-9])?\]|[a-z]{3,9}(-[1-9])?|#[1-9]|\[~\]|%\.%|%/%/% %:%|<[a-z]{4}>|\([a-z]{3}=%\)";
    (prop::collection::vec(part, 1..4), r" \||:| >| -|\]").prop_map(|(parts, end)| format!("{}{end} ", parts.join(" ")))
}

fn with_prefix(text: &str, prefix: &str) -> String {
    text.lines()
        .zip(7..)
        .map(|(line, number)| {
            format!(
                "{}{line}\n",
                prefix
                    .replace('%', &number.to_string())
                    .replace('~', &format!("{:08x}", 0x9e37_79b9u32.wrapping_mul(number)))
            )
        })
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_prefix_gives_the_same_cards(prefix in any_prefix()) {
        let mut changed = Vec::new();
        for (path, text) in cases() {
            // One line shows nothing to be a prefix.
            let is_console = path.extension().unwrap() == "log" && text.lines().count() > 1 && !text.starts_with("commit ");
            if is_console && cards_of(&report(with_prefix(&text, &prefix))) != cards_of(&report(text)) {
                changed.push(path);
            }
        }
        prop_assert!(changed.is_empty(), "{changed:?}");
    }
}

#[test]
fn interleaved_streams_are_read_apart() {
    let (go, ginkgo) = (case("go-test-parallel.log"), case("ginkgo-v2.log"));
    let (first, second) = (with_prefix(&go, "unit-1  | "), with_prefix(&ginkgo, "unit-12 | "));
    let mut lines: Vec<(usize, &str)> = first.lines().enumerate().chain(second.lines().enumerate()).collect();
    lines.sort_by_key(|(at, _)| *at);
    let mut mixed = cards_of(&report(lines.iter().map(|(_, line)| format!("{line}\n")).collect::<String>()));
    let mut apart = [cards_of(&report(go)), cards_of(&report(ginkgo))].concat();
    mixed.sort();
    apart.sort();
    assert_eq!(mixed, apart);
}

#[test]
fn buildkites_times_are_no_text() {
    let log = case("go-test.log");
    assert_eq!(report(with_prefix(&log, "\x1b_bk;t=17%\x07")), report(log));
}

#[test]
fn a_log_with_no_ending_says_so_and_a_passing_one_gets_no_card() {
    let error = "fetching the charts\nError: chart \"till\" not found in the index\nwaiting\nwaiting\nwaiting\n";
    let open_ended = report(error);
    assert_eq!((open_ended.result, open_ended.failures[0].guess), (Outcome::Unknown, true));
    assert!(open_ended.verdict.contains("does not say how"), "{}", open_ended.verdict);
    for ending in
        ["Post job cleanup.", "Done. Your build exited with 0.", "==== 3 passed in 0.1s ====", "Installed successfully"]
    {
        assert_eq!(report(format!("{error}{ending}\n")).failures, [], "{ending}");
    }
}

#[test]
fn a_reason_survives_a_long_dump_after_it() {
    let dump = "collecting the node's state, line after line of it\n".repeat(50_000);
    let report = report(format!("error: no quota is left for routers\nmake: *** [up] Error 1\n{dump}+ EXIT_VALUE=2\n"));
    let (failure, detail) = report.named("likeliest");
    assert_eq!((failure.headline.as_str(), detail.occurrences[0].line), ("error: no quota is left for routers", 1));
}

#[test]
fn a_guess_is_not_searched_for_by_its_name() {
    let card = cards("error: failed\nmake: *** [up] Error 1\n").remove(0);
    assert!(card.failure.guess && !format!("{:?}", card.facts).contains("likeliest"), "{:?}", card.facts);
}

#[test]
fn a_card_says_what_its_log_says_to_run() {
    let advice = cards(case("verify.log")).remove(0).facts.into_iter().find(|fact| fact.topic == Topic::Advice);
    assert_eq!(advice.unwrap().items[0][1], Piece::Code("./hack/update-docs.sh".into()));
}

#[test]
fn each_runner_has_its_command() {
    for (file, command) in [
        ("pytest.log", "pytest 'tests/test_cart.py::TestCart::test_adds[2]'"),
        ("unittest.log", "python -m unittest 'test_van.VanTest.test_parks'"),
        ("jest.log", "npx jest 'cart.test.js' -t 'cart rolls'"),
        ("vitest.log", "npx vitest run 'cart.test.js' -t 'cart rolls'"),
        ("mocha.log", "npx mocha --grep 'cart rolls'"),
        ("nextest.log", "cargo test -p 'shop' 'tests::adds' -- --exact"),
        ("maven-flake.log", "mvn test -Dtest='shop.CartTest#adds'"),
        ("bats.log", "bats --filter '^counts the coins$' 'hive.bats'"),
        ("rspec.log", "rspec './spec/cart_spec.rb' -e 'Cart adds the fee'"),
    ] {
        let commands: Vec<String> = cards(case(file)).into_iter().filter_map(|card| card.rerun).collect();
        assert!(commands.contains(&command.to_owned()), "{commands:?}");
    }
}

#[test]
fn a_test_on_the_console_and_in_junit_is_one_card() {
    for (file, class, name) in [
        ("pytest.log", "tests.test_cart.TestCart", "test_adds[2]"),
        ("jest.log", "cart rolls", "cart rolls"),
        ("gtest.log", "CartTest", "Adds"),
        ("verify.log", "verify", "docs"),
    ] {
        let junit = format!(
            "<testsuite><testcase classname='{class}' name='{name}'><failure>no</failure></testcase></testsuite>"
        );
        let both = report_on(vec![("log", case(file).into()), ("junit.xml", junit.into())]);
        assert_eq!(both.failures.len(), report(case(file)).failures.len(), "{file}");
    }
}
