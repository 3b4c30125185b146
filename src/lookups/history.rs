//! Judges each failure against the earlier builds of its job.

use super::runs::{RunReader, Runs, Wanted};
use super::{Context, Patch};
use crate::investigate::history::{self, Test};
use crate::labels::thousands;
use crate::limits::LOOKED_UP_FAILURES;
use crate::model::{Failure, Gap, Outcome, Purpose};
use crate::sources::ci::BuildRef;
use foldhash::HashMap;

pub fn is_possible(context: &Context) -> bool {
    context.options.history > 0 && context.input.origin.is_some() && !context.report.failures.is_empty()
}

pub async fn find(context: &Context<'_>) -> Vec<Patch> {
    let Some(origin) = &context.input.origin else { return Vec::new() };
    let builds = match origin.system.earlier_builds(&origin.build, context.options.history).await {
        Ok(builds) => builds,
        Err(error) => {
            let gaps = vec![Gap::new("earlier builds", Purpose::History, error.about("There is no history"))];
            return vec![Patch::History { runs: Vec::new(), histories: HashMap::default(), last_green: None, gaps }];
        }
    };
    let wanted = Wanted::to_judge(&context.report, &context.evidence);
    let reader = RunReader { platform: context.platform, system: &*origin.system, wanted };
    let Runs { records, gaps } = reader.read_all(&builds, &context.listener).await;

    let build = context.report.build().cloned().unwrap_or_default();
    let judge = |failure: &Failure| {
        let case = context.evidence.of(failure);
        let is_cut = |gap: &Gap| gap.source == case.merged.best().source.as_str();
        let may_be_cut = context.report.gaps.iter().any(is_cut);
        let test = Test { failure, test_id: case.merged.test_id(), symptom: &case.symptom, may_be_cut };
        (failure.id, history::judge(&test, &build, &records))
    };
    let histories = context.report.failures.iter().take(LOOKED_UP_FAILURES).map(judge).collect();
    let green = records.iter().map(|record| &record.run).find(|run| run.result == Outcome::Passed);
    let last_green = green.map(|run| BuildRef { id: run.id.to_string(), link: run.url.as_deref().map(str::to_owned) });
    let runs = records.into_iter().map(|record| record.run).collect();
    let mut patches = vec![Patch::History { runs, histories, last_green, gaps }];
    if context.report.failures.len() > LOOKED_UP_FAILURES {
        let most = thousands(LOOKED_UP_FAILURES as u64);
        patches.push(Patch::Warning(format!("History was looked up for the first {most} failures only.")));
    }
    patches
}
