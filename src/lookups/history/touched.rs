//! Ties a failure to the files that its pull request changed.

use crate::investigate::history::RunRecord;
use crate::lookups::Context;
use crate::model::{Failure, FailureId, History, Masked, Verdict};
use foldhash::HashMap;

const MOST_FOLDERS: usize = 3;

/// It only adds to a verdict, so without GitHub or the clone's record it is left out.
pub(super) async fn mark(context: &Context<'_>, own: &RunRecord, histories: &mut HashMap<FailureId, History>) {
    let is_open = |history: &History| matches!(history.verdict, Verdict::ThisPull | Verdict::Unknown);
    let mut changed: Vec<String> = own.facts.merged_files.iter().map(ToString::to_string).collect();
    let may_ask = !context.options.offline && !context.input.is_private && histories.values().any(is_open);
    if let (true, Some(repo), Some(pull)) = (may_ask, &own.facts.repo, own.run.pull)
        && let Ok(files) = context.github().changed_files(repo, pull).await
    {
        changed = files;
    }
    for failure in &context.report.failures {
        if let Some(history) = histories.get_mut(&failure.id).filter(|history| is_open(history)) {
            history.touched = shared_folders(failure, &changed);
        }
    }
}

/// Those of the changed files that are the failure's package, or hold its line.
fn shared_folders(failure: &Failure, changed: &[String]) -> Vec<Masked> {
    let of_line = failure.location.as_ref().and_then(|place| Some(place.file.rsplit_once('/')?.0));
    let own: Vec<String> = of_line.into_iter().chain(failure.suite.as_deref()).map(|path| format!("/{path}")).collect();
    let folders = changed.iter().filter_map(|path| Some(path.trim_start_matches(".../").rsplit_once('/')?.0));
    let mut shared: Vec<&str> =
        folders.filter(|folder| own.iter().any(|own| own.ends_with(&format!("/{folder}")))).collect();
    shared.sort_unstable();
    shared.dedup();
    shared.into_iter().take(MOST_FOLDERS).map(Masked::new).collect()
}
