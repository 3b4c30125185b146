//! Judges each failure of a build against other builds.

mod base;
mod presubmit;
mod touched;

use super::runs::{self, Green, RunReader, Runs, Wanted};
use super::{Context, Patch};
use crate::investigate::history::{self, RunRecord, Test};
use crate::labels::thousands;
use crate::limits::LOOKED_UP_FAILURES;
use crate::model::{Failure, FailureId, Gap, History, Outcome, Purpose, Run};
use crate::sources::ci::{BuildRef, Origin};
use foldhash::HashMap;

#[derive(Default)]
pub struct Judged {
    /// Of the same job, and of the base branch's.
    pub runs: Vec<Run>,
    pub base_runs: Vec<Run>,
    pub histories: HashMap<FailureId, History>,
    pub last_green: Option<BuildRef>,
    pub gaps: Vec<Gap>,
}

pub fn is_possible(context: &Context) -> bool {
    context.options.history > 0 && context.input.origin.is_some() && !context.report.failures.is_empty()
}

pub async fn find(context: &Context<'_>) -> Vec<Patch> {
    let mut patches = vec![Patch::History(Box::new(judge(context).await))];
    if context.report.failures.len() > LOOKED_UP_FAILURES {
        let most = thousands(LOOKED_UP_FAILURES as u64);
        patches.push(Patch::Warning(format!("History was looked up for the first {most} failures only.")));
    }
    patches
}

pub async fn judge(context: &Context<'_>) -> Judged {
    let Some(origin) = &context.input.origin else { return Judged::default() };
    let own = runs::of_assessment(&context.report, &context.evidence, &origin.build);
    let wanted = Wanted::to_judge(&context.report, &context.evidence);
    let reader = RunReader { platform: context.platform, system: &*origin.system, wanted, green: Green::Tests };
    if own.run.pull.is_some() {
        return presubmit::judge(context, &own, &reader).await;
    }
    let Runs { records, gaps } = earlier(context, origin, &reader).await;
    let judge = |test: Test| (test.failure.id, history::judge(&test, &own, &records));
    let is_known = !records.is_empty() || gaps.is_empty();
    Judged {
        histories: tests(context).filter(|_| is_known).map(judge).collect(),
        last_green: first_green(&records),
        runs: records.into_iter().map(|record| record.run).collect(),
        base_runs: Vec::new(),
        gaps,
    }
}

async fn earlier(context: &Context<'_>, origin: &Origin, reader: &RunReader<'_>) -> Runs {
    match origin.system.earlier_builds(&origin.build, context.options.history).await {
        Ok(builds) => reader.read_all(&builds, &context.listener).await,
        Err(error) => Runs {
            records: Vec::new(),
            gaps: vec![Gap::new("earlier builds", Purpose::History, error.about("There is no history"))],
        },
    }
}

fn tests<'a>(context: &'a Context) -> impl Iterator<Item = Test<'a>> + Clone {
    let test = |failure: &'a Failure| {
        let case = context.evidence.of(failure);
        let may_be_cut = context.report.gaps.iter().any(|gap| gap.source == case.merged.best().source.as_str());
        Test { failure, test_id: case.merged.test_id(), symptom: &case.symptom, may_be_cut }
    };
    context.report.failures.iter().take(LOOKED_UP_FAILURES).map(test)
}

fn first_green(records: &[RunRecord]) -> Option<BuildRef> {
    records.iter().map(|record| &record.run).find(|run| run.result == Outcome::Passed).map(BuildRef::from)
}
