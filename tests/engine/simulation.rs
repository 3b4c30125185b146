//! A busy repository whose truth is known. Each failure is judged when it happens, from what is in the bucket by then.
//! `cargo test simulation -- --nocapture` prints the table.

use crate::prow::{Prow, TESTS};
use prowlight::model::Verdict;
use std::collections::BTreeMap;

const STEPS: u32 = 500;
const FLAKES: [(&str, &str, u64); 2] =
    [("Cart", "its castor jammed on the kerb", 12), ("Till", "the drawer opened too slowly", 4)];
const PARTS: [&str; 8] = ["axle", "brake", "chain", "gear", "horn", "lamp", "pedal", "seat"];
const FAULTS: [&str; 8] = ["bent", "loose", "rusty", "absent", "cracked", "reversed", "soaked", "melted"];

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % bound
    }

    fn percent(&mut self, chance: u64) -> bool {
        self.below(100) < chance
    }

    fn fault(&mut self, number: u32) -> (&'static str, String) {
        let (part, fault) = (PARTS[number as usize % 8], FAULTS[number as usize / 8 % 8]);
        (TESTS[self.below(6) as usize], format!("its {part} is {fault}"))
    }
}

struct Pull {
    number: u32,
    push: u32,
    /// With the truth about it.
    bug: Option<(&'static str, String, &'static str)>,
}

type Table = BTreeMap<(&'static str, &'static str), u32>;

fn simulate(seed: u64, table: &mut Table) {
    let (prow, mut dice) = (Prow::default(), Dice(seed));
    let (mut base, mut breakage, mut pulls, mut numbers) = (100, None, Vec::<Pull>::new(), 1..);
    for step in 0..STEPS {
        if dice.percent(15) {
            base += 1;
            if dice.percent(if breakage.is_some() { 20 } else { 6 }) {
                breakage = breakage.is_none().then(|| dice.fault(numbers.next().unwrap()));
            }
        }
        while pulls.len() < 6 {
            let number = numbers.next().unwrap();
            let bug = match dice.below(100) {
                ..25 => Some(dice.fault(number)).map(|(test, message)| (test, message, "own")),
                25..29 => Some((FLAKES[0].0, FLAKES[0].1.to_owned(), "own, in a flake's words")),
                _ => None,
            };
            pulls.push(Pull { number, push: 1, bug });
        }
        let at = dice.below(6) as usize;
        let is_periodic = step % 8 == 0;
        // The first of a test's faults is the one that it reports.
        let mut faults: Vec<(&str, String, &str)> =
            pulls[at].bug.clone().filter(|_| !is_periodic).into_iter().collect();
        faults.extend(breakage.clone().map(|(test, message)| (test, message, "broken base")));
        faults.extend(
            FLAKES.iter().filter(|flake| dice.percent(flake.2)).map(|flake| (flake.0, flake.1.to_owned(), "flake")),
        );
        if dice.percent(3) {
            faults = vec![("pod", "Evicted".to_owned(), "eviction")];
        }
        let failed: Vec<(&str, &str)> = faults.iter().map(|(test, message, _)| (*test, message.as_str())).collect();
        if is_periodic {
            prow.periodic(base, &failed);
            continue;
        }
        let pull = &mut pulls[at];
        if dice.percent(4) {
            prow.run("pull-fleet-unit", base, &[(9999, 1), (pull.number, pull.push)], &failed);
            continue;
        }
        let folder = prow.presubmit(base, pull.number, pull.push, &failed);
        if !failed.is_empty() {
            for failure in &prow.report(&[&folder]).failures {
                let truth = faults.iter().find(|(test, ..)| failure.name.ends_with(test)).unwrap_or(&faults[0]).2;
                *table.entry((truth, failure.history.as_ref().unwrap().verdict.label())).or_default() += 1;
            }
        }
        match dice.below(100) {
            ..70 if failed.is_empty() => drop(pulls.remove(at)),
            ..35 => (pull.push, pull.bug) = (pull.push + 1, None),
            35..50 => pull.push += 1,
            _ => {}
        }
    }
}

#[test]
fn a_pull_requests_own_failure_is_never_called_flaky_or_inherited() {
    let mut table = Table::new();
    let seeds = std::env::var("SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    (1..=seeds).for_each(|seed| simulate(seed, &mut table));
    table.iter().for_each(|((truth, verdict), count)| println!("{truth:24} {verdict:18} {count}"));
    let count = |truth, verdict: Verdict| table.get(&(truth, verdict.label())).copied().unwrap_or(0);
    let all = |truth| table.iter().filter(|((own, _), _)| *own == truth).map(|(_, count)| count).sum::<u32>();
    assert_eq!([Verdict::Flaky, Verdict::Inherited].map(|verdict| count("own", verdict)), [0, 0]);
    for (truth, right, percent) in [
        ("own", Verdict::ThisPull, 90),
        ("broken base", Verdict::Inherited, 70),
        ("flake", Verdict::Flaky, 50),
        ("eviction", Verdict::Infra, 100),
    ] {
        assert!(all(truth) > 0 && count(truth, right) * 100 >= all(truth) * percent, "{truth}");
    }
}
