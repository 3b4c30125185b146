//! Jobs and pull requests, as lists of their builds.

use super::runs::{RunReader, Wanted};
use crate::investigate::history::{self, RunRecord};
use crate::labels::counted;
use crate::model::{Error, Masked, Outcome, Report, Subject};
use crate::protocol::Progress;
use crate::sources::Platform;
use crate::sources::ci::{BuildList, ListOf};
use crate::sources::resolve::Resolved;

/// Fails only if no build could be read.
pub async fn report(platform: &Platform, resolved: &Resolved, listener: &dyn Fn(Progress)) -> Result<Report, Error> {
    let mut report = Report { gaps: resolved.gaps.clone(), ..Report::default() };
    let mut records = Vec::new();
    let mut verdicts = Vec::new();
    let has_jobs = resolved.lists.iter().any(|(_, list)| matches!(list.of, ListOf::Job(_)));
    for (system, list) in &resolved.lists {
        let wanted = if has_jobs { Wanted::Tests } else { Wanted::Result };
        let runs = RunReader { platform, system: &**system, wanted }.read_all(&list.builds, listener).await;
        verdicts.push(verdict(list, &runs.records));
        records.extend(runs.records);
        report.gaps.extend(runs.gaps);
    }
    if let Some(gap) = report.gaps.first()
        && records.iter().all(|record| !record.is_whole && record.run.result == Outcome::Unknown)
    {
        return Err(gap.error.clone());
    }
    report.subject = if has_jobs { Subject::Jobs(history::grid(&records)) } else { Subject::Pull };
    report.verdict = Masked::new(verdicts.join("; "));
    report.runs = records.into_iter().map(|record| record.run).collect();
    Ok(report)
}

fn verdict(list: &BuildList, records: &[RunRecord]) -> String {
    let builds = counted(records.len(), "build");
    let all = match &list.of {
        ListOf::Job(name) => format!("the last {builds} of {name}"),
        ListOf::Pull(number) => format!("{builds} of pull request {number}"),
    };
    let failed = records.iter().filter(|record| record.run.result == Outcome::Failed).count();
    let unread = || records.iter().filter(|record| !record.is_whole);
    let bound = if unread().any(|record| record.run.result == Outcome::Unknown) { "At least " } else { "" };
    match unread().count() {
        0 => format!("{failed} of {all} failed"),
        count => format!("{bound}{failed} of {all} failed; {count} could not be read in full"),
    }
}
