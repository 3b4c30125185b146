//! The evidence for a verdict, as a sentence. It never says what to do.

use super::{Runs, Seen, pulls};
use crate::labels::counted;
use crate::model::{Mark, Verdict};

/// Fewer runs elsewhere than this could all be chance.
const AMPLE_RUNS: usize = 3;

pub(super) fn of(verdict: Verdict, runs: &Runs) -> String {
    let count = |all: &[Seen], is_counted: fn(Mark) -> bool| all.iter().filter(|seen| is_counted(seen.mark)).count();
    let of_all =
        |all: &[Seen]| format!("{} of {}", count(all, Mark::is_sighting), counted(count(all, Mark::counts), "run"));
    let branch = runs.judged.facts.branch.as_deref().filter(|name| regex!(r"^[A-Za-z0-9./-]{1,40}$").is_match(name));
    let branch = branch.unwrap_or("the base branch");
    let (failing, all) = (pulls(&runs.others, Mark::is_sighting).len(), pulls(&runs.others, Mark::counts).len());
    let passing = pulls(&runs.others, |mark| mark == Mark::Passed).len();
    let base = runs.base_at().map(|at| runs.base[at]);
    let at_commit = if base.is_some_and(|base| runs.is_base_commit(&base)) { " at your base commit" } else { "" };

    let here = format!("failed {} here", of_all(&runs.own));
    let on_others = match failing {
        0 => (passing > 0)
            .then(|| format!("{}passed on {}", what_passed(&runs.others), counted(passing, "other pull request"))),
        _ => Some(format!("failed on {failing} of {}", counted(all, "other pull request"))),
    };
    let on_base = match count(&runs.base, Mark::is_sighting) {
        0 => base.map(|_| format!("{}passed on {branch}{at_commit}", what_passed(&runs.base))),
        _ => Some(format!("failed {} on {branch}", of_all(&runs.base))),
    };
    let same_push = runs.own.iter().find(|seen| seen.mark == Mark::Passed && runs.is_same_push(seen)).map(|seen| {
        let on_base = if runs.is_same_base(seen) { "" } else { ", on another base" };
        format!("the same push passed {}{on_base}", if runs.is_later(seen) { "on a retest" } else { "here before" })
    });
    let is_only_here = failing == 0 && count(&runs.base, Mark::is_sighting) == 0;
    let (lead, clauses) = match verdict {
        Verdict::ThisPull if is_only_here => {
            ("Only here: ".to_owned(), vec![Some(format!("failed {}", of_all(&runs.own))), on_others, on_base])
        }
        Verdict::Inherited if base.is_some_and(|base| base.mark == Mark::Failed) => (
            String::new(),
            vec![Some(format!("already failing on {branch}{at_commit}")), on_others.filter(|_| failing > 0)],
        ),
        Verdict::Inherited => {
            (String::new(), vec![Some("already failing on other pull requests in a row".to_owned()), on_others])
        }
        Verdict::Flaky => (
            String::new(),
            vec![Some(here), same_push, on_others.filter(|_| failing > 0), on_base.filter(|_| !is_only_here)],
        ),
        Verdict::Infra => (
            "The job's own machinery failed: ".to_owned(),
            vec![Some(format!("seen in {} here", of_all(&runs.own))), on_others.filter(|_| failing > 0)],
        ),
        _ => (String::new(), vec![Some(here), same_push, on_others, on_base]),
    };
    let sentence = lead + &clauses.into_iter().flatten().collect::<Vec<_>>().join("; ");

    let elsewhere = count(&runs.others, Mark::counts) + count(&runs.base, Mark::counts);
    let unread = [&runs.own, &runs.others, &runs.base].map(|all| count(all, |mark| mark == Mark::Unread)).iter().sum();
    let caveat = match verdict {
        _ if unread > 0 => format!(" {} could not be read.", counted(unread, "run")),
        Verdict::Infra => String::new(),
        Verdict::Flaky if runs.own.len() > 1 => String::new(),
        _ if elsewhere == 0 => " No run elsewhere shows its result.".to_owned(),
        _ if elsewhere < AMPLE_RUNS => format!(" The evidence is thin: {} elsewhere.", counted(elsewhere, "run")),
        Verdict::ThisPull if count(&runs.own, Mark::is_sighting) == 1 => {
            " One run cannot rule out a rare flake.".to_owned()
        }
        _ => String::new(),
    };
    format!("{}.{caveat}", crate::text::capitalised(&sentence))
}

/// Of a green run only the result is read, so a test that is new here may not have run in it.
fn what_passed(runs: &[Seen]) -> &'static str {
    if runs.iter().any(|seen| seen.mark == Mark::Passed && !seen.record.is_result_only) { "" } else { "the job " }
}
