//! The rules, in the order in which they are tried.

use super::{RunRecord, Runs, Seen, by_age, pulls};
use crate::formats::prow_json;
use crate::model::{Failure, Kind, Mark, Status, Verdict};

/// A flake is no explanation for repeated failures that it would give this seldom.
const UNLIKELY: f64 = 0.1;

/// It is given only if it holds whether the runs that could not be read passed or failed.
pub(super) fn of(failure: &Failure, runs: &Runs) -> Verdict {
    let [if_passed, if_failed] = [Mark::Passed, Mark::Failed].map(|mark| {
        let mut filled = runs.clone();
        let all = [&mut filled.own, &mut filled.others, &mut filled.base].into_iter().flatten();
        all.filter(|seen| seen.mark == Mark::Unread).for_each(|seen| seen.mark = mark);
        without_gaps(failure, &filled)
    });
    if if_passed == if_failed { if_passed } else { Verdict::Unknown }
}

fn without_gaps(failure: &Failure, runs: &Runs) -> Verdict {
    let elsewhere = elsewhere(runs);
    let has_passes = elsewhere.iter().any(|seen| seen.mark == Mark::Passed);
    let passes_of_push = || runs.own.iter().filter(|seen| has_passed(seen) && runs.is_same_push(seen));
    let streak = own_streak(runs);
    if failure.kind == Kind::Infra {
        let is_only_here = has_passes && !elsewhere.iter().any(|seen| seen.mark.is_sighting());
        let is_own =
            prow_json::is_merge_conflict(failure) || prow_json::may_be_own_doing(failure) && streak > 1 && is_only_here;
        return if is_own { Verdict::ThisPull } else { Verdict::Infra };
    }
    if failure.status == Status::Flaky || passes_of_push().any(|seen| runs.is_same_base(seen)) {
        return Verdict::Flaky;
    }
    if is_broken_on_base(runs, &elsewhere) || is_broken_for_others(failure, runs, &elsewhere) {
        return Verdict::Inherited;
    }
    // On another base the same push is other code, and a check gives the same answer each time.
    let may_flake = !is_check(failure);
    if may_flake && streak == 1 && passes_of_push().any(|seen| runs.is_later(seen)) {
        return Verdict::Flaky;
    }
    let rate = if may_flake { flake_rate(runs, &elsewhere) } else { 0.0 };
    match has_passes {
        true if rate > 0.0 && rate.powi(streak as i32 - 1) >= UNLIKELY => Verdict::Flaky,
        // Either a flake, or a conflict with what the base has gained.
        true if may_flake && streak == 1 && passes_of_push().next().is_some() => Verdict::Unknown,
        true if has_pass_on(runs.judged, &elsewhere) => Verdict::ThisPull,
        // The base may have broken since its last pass.
        true if streak_at(&elsewhere, place(runs, &elsewhere)).iter().any(|seen| is_unanswered(seen, &elsewhere)) => {
            Verdict::Unknown
        }
        true if runs.base_at().is_some_and(|at| runs.base[at].mark == Mark::Passed) => Verdict::ThisPull,
        // A pass says nothing of what broke after it.
        true if around(runs, &elsewhere).into_iter().flatten().any(|seen| seen.mark == Mark::Passed) => {
            Verdict::ThisPull
        }
        _ => Verdict::Unknown,
    }
}

fn has_passed(seen: &Seen) -> bool {
    matches!(seen.mark, Mark::Passed | Mark::Flaked)
}

/// Someone has passed on the base that this run was on.
fn has_pass_on(record: &RunRecord, elsewhere: &[Seen]) -> bool {
    let base_of = |record: &RunRecord| {
        let run = &record.run;
        if run.pull.is_some() { run.base_commit.clone() } else { run.commit.clone() }
    };
    base_of(record).is_some()
        && elsewhere.iter().any(|seen| has_passed(seen) && base_of(seen.record) == base_of(record))
}

/// No pass has come after this failure or on its base, so it may be the start of a breakage.
fn is_unanswered(failed: &Seen, elsewhere: &[Seen]) -> bool {
    let mut later = elsewhere.iter().take_while(|seen| !std::ptr::eq(seen.record, failed.record));
    !later.any(has_passed) && !has_pass_on(failed.record, elsewhere)
}

/// Many people fail a compiler or a linter in the same words, each by their own change.
fn is_check(failure: &Failure) -> bool {
    failure.kind == Kind::Build || failure.runner == "verify"
}

/// The runs of others and of the base branch that passed or failed this way, newest first.
fn elsewhere<'a>(runs: &Runs<'a>) -> Vec<Seen<'a>> {
    let mut all: Vec<Seen> = runs.others.iter().filter(|seen| seen.tells()).copied().collect();
    for seen in runs.base.iter().filter(|seen| seen.tells()) {
        all.insert(all.partition_point(|other| by_age(&other.record.run, &seen.record.run).is_lt()), *seen);
    }
    all
}

/// Where the judged run stands among them.
fn place(runs: &Runs, all: &[Seen]) -> usize {
    all.partition_point(|seen| runs.is_later(seen))
}

fn around<'a>(runs: &Runs, all: &'a [Seen<'a>]) -> [Option<&'a Seen<'a>>; 2] {
    let (later, earlier) = all.split_at(place(runs, all));
    [later.last(), earlier.first()]
}

/// The unbroken failures on both sides of a place.
fn streak_at<'a, 'b>(all: &'a [Seen<'b>], at: usize) -> &'a [Seen<'b>] {
    let has_failed = |seen: &&Seen| seen.mark == Mark::Failed;
    &all[at - all[..at].iter().rev().take_while(has_failed).count()
        ..at + all[at..].iter().take_while(has_failed).count()]
}

fn own_streak(runs: &Runs) -> usize {
    let counted: Vec<Seen> = runs.own.iter().filter(|seen| seen.mark.counts()).copied().collect();
    streak_at(&counted, place(runs, &counted)).len().max(1)
}

fn is_broken_on_base(runs: &Runs, elsewhere: &[Seen]) -> bool {
    let Some(base) = runs.base_at().map(|at| runs.base[at]).filter(|base| base.mark == Mark::Failed) else {
        return false;
    };
    let of_base: Vec<Seen> = elsewhere.iter().filter(|seen| seen.record.run.pull.is_none()).copied().collect();
    let at = of_base.partition_point(|seen| by_age(&seen.record.run, &base.record.run).is_lt());
    let is_of_commit =
        |seen: &Seen| base.record.run.commit.is_some() && seen.record.run.commit == base.record.run.commit;
    if of_base.iter().any(|seen| has_passed(seen) && is_of_commit(seen)) {
        return false;
    }
    // Others who pass on top of it show that it has been mended, or was a flake.
    let since_base = elsewhere.partition_point(|seen| by_age(&seen.record.run, &base.record.run).is_lt());
    let passes =
        elsewhere[place(runs, elsewhere).min(since_base)..since_base].iter().filter(|seen| has_passed(seen)).count();
    match (runs.is_base_commit(&base), streak_at(&of_base, at).len()) {
        (true, 2..) => true,
        (true, _) => passes == 0 && at.checked_sub(1).is_none_or(|later| !has_passed(&of_base[later])),
        (false, streak) => passes == 0 && (streak > 1 || at == 0),
    }
}

/// Others in a row fail this way, for longer than it has ever flaked.
fn is_broken_for_others(failure: &Failure, runs: &Runs, elsewhere: &[Seen]) -> bool {
    let has_sound_base = runs.base.iter().any(|seen| has_passed(seen) && runs.is_base_commit(seen));
    let in_a_row = streak_at(elsewhere, place(runs, elsewhere));
    // What began after this pull request first failed may be its own doing, if it was merged.
    let first = runs.own.iter().rfind(|seen| seen.mark == Mark::Failed).map_or(runs.judged, |seen| seen.record);
    if !in_a_row.iter().any(|seen| by_age(&first.run, &seen.record.run).is_lt() || runs.is_same_base(seen)) {
        return false;
    }
    let streak = pulls(in_a_row, Mark::is_sighting).len();
    let between_passes = elsewhere.split(has_passed).map(|failed| pulls(failed, Mark::is_sighting).len());
    let as_long = between_passes.filter(|length| *length + 1 >= streak && *length > 0).count();
    !has_sound_base && streak >= if is_check(failure) { 3 } else { 2 } && (as_long == 1 || streak > 3)
}

/// A pull request that fails every time, or until its next push, has a fault of its own, and shows no flake.
fn flake_rate(runs: &Runs, elsewhere: &[Seen]) -> f64 {
    let has_own_fault = |pull: u64| {
        let all: Vec<&Seen> = elsewhere.iter().filter(|seen| seen.record.run.pull == Some(pull)).collect();
        let (failed, passed): (Vec<&Seen>, Vec<&Seen>) = all.iter().partition(|seen| seen.mark == Mark::Failed);
        let is_other_push = |pass: &&Seen| {
            failed.iter().all(|one| one.record.run.commit.is_some() && one.record.run.commit != pass.record.run.commit)
        };
        all.len() > 1 && passed.iter().all(|pass| pass.mark == Mark::Passed && is_other_push(pass))
    };
    let counted: Vec<Seen> =
        elsewhere.iter().filter(|seen| !seen.record.run.pull.is_some_and(has_own_fault)).copied().collect();
    // Three in a row are a breakage that has been mended, unless they are where the judged run is.
    let is_flake = |at: &usize| match counted[*at].mark {
        Mark::Failed if is_unanswered(&counted[*at], elsewhere) => false,
        Mark::Failed => streak_at(&counted, *at).len() < 3 || streak_at(&counted, place(runs, &counted)).len() >= 3,
        mark => mark == Mark::Flaked,
    };
    (0..counted.len()).filter(is_flake).count() as f64 / counted.len().max(1) as f64
}
