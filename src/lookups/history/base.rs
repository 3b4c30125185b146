//! Finds the job that runs a presubmit's tests on the base branch, and reads its builds around the presubmit.

use super::presubmit::unlisted;
use super::tests;
use crate::investigate::history::RunRecord;
use crate::investigate::history::presubmit::by_age;
use crate::lookups::runs::{Green, RunReader, Runs};
use crate::lookups::{Context, jobs};
use crate::model::{Error, Mark, Masked, Outcome};
use crate::related::repo::KUBERNETES;
use crate::sources::ci::BuildRef;
use crate::sources::gcs::{Place, Storage};
use crate::sources::prow::{self, job};

const CANDIDATES: usize = 3;
/// Of the branch's runs after the presubmit.
const LATER_RUNS: usize = 1;
/// A broken branch is followed back to its last pass in steps of this many, and at least this far.
const STEP: usize = 3;
const DEEPEST: usize = 24;

/// None, if there is no such job.
pub(super) async fn runs(context: &Context<'_>, own: &RunRecord, place: &Place, reader: &RunReader<'_>) -> Runs {
    let (folder, builds) = match find(context, own, place, reader).await {
        Ok(Some(found)) => found,
        Ok(None) => return Runs::default(),
        Err(error) => return Runs { records: Vec::new(), gaps: vec![unlisted("The base branch's jobs", &error)] },
    };
    // The first was read whole for the proof, and the one after it is from before the presubmit.
    let (proof, rest) = builds.split_at(builds.len().min(1));
    let (first, rest) = rest.split_at(rest.len().min(LATER_RUNS));
    let mut runs = reader.with(Green::Tests).read_all(proof, &context.listener).await;
    let reader = reader.with(Green::ResultAndCommit);
    for builds in [first].into_iter().chain(rest.chunks(STEP)) {
        let more = reader.read_all(builds, &context.listener).await;
        runs.records.extend(more.records);
        runs.gaps.extend(more.gaps);
        // Counters do not tell which builds came before the presubmit, so many later ones may come first.
        let earlier: Vec<&RunRecord> =
            runs.records.iter().filter(|record| by_age(&own.run, &record.run).is_le()).collect();
        let oldest_mark = |test| earlier.iter().rev().map(|record| record.mark(&test)).find(|mark| mark.counts());
        let marks: Vec<Mark> = tests(context).filter_map(oldest_mark).collect();
        if marks.iter().all(|mark| *mark == Mark::Passed) && (!marks.is_empty() || earlier.len() >= STEP) {
            break;
        }
    }
    runs.records.iter_mut().for_each(|record| record.run.job = Masked::new(folder.name()));
    runs
}

async fn find(
    context: &Context<'_>,
    own: &RunRecord,
    place: &Place,
    reader: &RunReader<'_>,
) -> Result<Option<(Place, Vec<BuildRef>)>, Error> {
    let storage = Storage(context.platform);
    let logs = place.with_path(format!("{}logs", &place.path[..place.path.find("pr-logs/").unwrap_or(0)]));
    let configured = context.platform.site.base_jobs.get(own.run.job.as_str());
    let candidates = match configured {
        Some(name) => vec![logs.join(name)],
        None => jobs::like(context.platform, &logs, &own.run.job, own.facts.branch.as_deref()).await?,
    };
    for folder in candidates.into_iter().take(CANDIDATES) {
        let (id, counts) = (place.name().parse().unwrap_or(0), [LATER_RUNS, DEEPEST.max(context.options.history)]);
        let builds: Vec<BuildRef> =
            job::around(storage, &folder, id, counts, false).await?.iter().map(prow::reference).collect();
        if configured.is_some() || is_proved(own, &builds, &reader.with(Green::Tests)).await? {
            return Ok(Some((folder, builds)));
        }
    }
    Ok(None)
}

/// By the first of its builds that ran any test: the same repository and branch, and some of the same tests.
async fn is_proved(own: &RunRecord, builds: &[BuildRef], reader: &RunReader<'_>) -> Result<bool, Error> {
    for build in builds.iter().take(STEP) {
        let (record, gap) = reader.read(build).await;
        if let Some(gap) = gap.filter(|gap| gap.error.cause.may_pass()) {
            return Err(gap.error);
        }
        let (theirs, ours) = (&record.facts, &own.facts);
        let tests_kubernetes = theirs.kubernetes_commit.is_some() && ours.repo.as_deref() == Some(KUBERNETES);
        let differ = |a: &Option<_>, b: &Option<_>| a.is_some() && b.is_some() && a != b;
        if !tests_kubernetes && (differ(&theirs.repo, &ours.repo) || differ(&theirs.branch, &ours.branch)) {
            return Ok(false);
        }
        let shares_tests = own.failed.iter().any(|past| record.mark(&past.as_test()).counts())
            || !own.passed.is_disjoint(&record.passed)
            || !own.whole_suites.is_disjoint(&record.whole_suites);
        if shares_tests || record.run.result == Outcome::Passed || !record.passed.is_empty() {
            return Ok(shares_tests);
        }
    }
    Ok(false)
}
