//! Gathers what a presubmit is judged by: its pull request's other runs, those of others, and the base branch's.

use super::{Judged, base, first_green, tests, touched};
use crate::investigate::history::{RunRecord, Test, presubmit};
use crate::lookups::Context;
use crate::lookups::runs::{Green, RunReader, Runs};
use crate::model::{Error, Gap, Mark, Outcome, Purpose, Verdict};
use crate::sources::ci::BuildRef;
use crate::sources::gcs::{Place, Storage};
use crate::sources::prow::{self, job};

/// Of the pull request's other runs, and of the job's runs after this one.
const OWN_RUNS: usize = 3;
const LATER_RUNS: usize = 3;

pub(super) async fn judge(context: &Context<'_>, own: &RunRecord, reader: &RunReader<'_>) -> Judged {
    let place = own.run.url.as_deref().and_then(Place::parse);
    let (mut of_job, base) = match &place {
        Some(place) => futures::join!(of_job(context, own, place, reader), base::runs(context, own, place, reader)),
        None => match &context.input.origin {
            Some(origin) => (super::earlier(context, origin, reader).await, Runs::default()),
            None => Default::default(),
        },
    };
    for record in &mut of_job.records {
        let run = &mut record.run;
        run.job = own.run.job.clone();
        run.superseded =
            run.pull == own.run.pull && run.commit.is_some() && run.commit != own.run.commit && run.id < own.run.id;
    }
    let others: Vec<&RunRecord> = of_job.records.iter().collect();
    let judge = |test: Test| (test.failure.id, presubmit::judge(&test, own, &others, &base.records));
    let mut judged = Judged { histories: tests(context).map(judge).collect(), ..Judged::default() };
    let gaps = [of_job.gaps, base.gaps].concat();
    // A list that is missing may hold what would decide.
    if gaps.iter().any(|gap| gap.source == UNLISTED) {
        let guesses = judged.histories.values_mut().filter(|history| history.verdict == Verdict::ThisPull);
        guesses.for_each(|history| history.verdict = Verdict::Unknown);
    }
    touched::mark(context, own, &mut judged.histories).await;
    Judged {
        last_green: first_green(&of_job.records).or_else(|| first_green(&base.records)),
        runs: of_job.records.into_iter().map(|record| record.run).collect(),
        base_runs: [own.run.clone()].into_iter().chain(base.records.into_iter().map(|record| record.run)).collect(),
        gaps,
        ..judged
    }
}

const UNLISTED: &str = "a list of builds";

pub(super) fn unlisted(what: &str, error: &Error) -> Gap {
    Gap::new(UNLISTED, Purpose::History, error.about(&format!("{what} could not be listed")))
}

/// Newest first.
async fn of_job(context: &Context<'_>, own: &RunRecord, place: &Place, reader: &RunReader<'_>) -> Runs {
    let (storage, count) = (Storage(context.platform), context.options.history);
    let id: u64 = place.name().parse().unwrap_or(0);
    let folder = job::facts(place).job_folder.unwrap_or(place.parent());
    let on_pull = async { if own.facts.batch { Ok(Vec::new()) } else { job::all(storage, &place.parent()).await } };
    let (on_pull, around) =
        futures::join!(on_pull, job::around(storage, &folder, id, [LATER_RUNS + OWN_RUNS, count + OWN_RUNS], true));
    let gaps = [("This pull request's runs", &on_pull), ("The job's runs", &around)];
    let gaps: Vec<Gap> =
        gaps.iter().filter_map(|(what, listed)| Some(unlisted(what, listed.as_ref().err()?))).collect();

    let number = |place: &Place| place.name().parse::<u64>().unwrap_or(0);
    let (mut on_pull, mut others) = (on_pull.unwrap_or_default(), around.unwrap_or_default());
    others.retain(|other| on_pull.iter().all(|own| own.name() != other.name()));
    others.drain(..others.partition_point(|other| number(other) > id).saturating_sub(LATER_RUNS.min(count / 3)));
    others.truncate(count);
    on_pull.retain(|other| number(other) != id);
    on_pull.sort_by_key(|other| number(other).abs_diff(id));
    on_pull.truncate(OWN_RUNS.max(count / 3));
    let mut all = [on_pull, others].concat();
    all.sort_by_key(|place| std::cmp::Reverse(number(place)));

    let builds: Vec<BuildRef> = all.iter().map(prow::reference).collect();
    let mut runs = reader.with(Green::Result).read_all(&builds, &context.listener).await;
    // Whether a pass was of the same code depends on its base, which its result does not tell.
    let has_passed = |record: &RunRecord| {
        record.run.result == Outcome::Passed || tests(context).any(|test| record.mark(&test) == Mark::Passed)
    };
    let may_be_same = |record: &RunRecord| record.run.commit.is_none() || record.run.commit == own.run.commit;
    let with_commit = reader.with(Green::ResultAndCommit);
    // So does whether the base has changed between the last pass and the failures of others since.
    let last_pass = runs.records.iter().position(|record| record.run.pull != own.run.pull && has_passed(record));
    let has_failed = |record: &RunRecord| record.run.pull != own.run.pull && record.run.result == Outcome::Failed;
    let last_pass = last_pass.filter(|&at| runs.records[..at].iter().any(has_failed));
    let unsure = runs.records.iter_mut().zip(&builds).enumerate().filter(|(at, (record, _))| {
        let is_own_pass = record.run.pull == own.run.pull && has_passed(record) && may_be_same(record);
        let is_since_pass = last_pass == Some(*at) || Some(*at) < last_pass && has_failed(record);
        record.run.base_commit.is_none() && (is_own_pass || is_since_pass)
    });
    let again = futures::future::join_all(unsure.map(async |(_, (record, build))| {
        let gap;
        (*record, gap) = with_commit.read(build).await;
        gap
    }));
    let more_gaps: Vec<Gap> = again.await.into_iter().flatten().collect();
    Runs { gaps: [gaps, runs.gaps, more_gaps].concat(), ..runs }
}
