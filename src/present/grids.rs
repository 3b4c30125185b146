//! Failures against the runs of their jobs.

use super::history::own_card;
use crate::model::{Failure, Grid, GridRow, Job, Mark, Outcome, Report, Subject};
use foldhash::HashMap;
use std::rc::Rc;

const MOST_ROWS: usize = 8;
const JOBS_OF_A_PROBLEM: usize = 6;

fn of_job(job: &Job, mut rows: Vec<GridRow>, most_rows: usize, report: &Report) -> Grid {
    let unlisted = rows.split_off(rows.len().min(most_rows)).len();
    Grid { job: job.clone(), runs: report.runs_of(&job.name).cloned().collect(), rows, unlisted }
}

fn marks(failure: &Failure) -> Option<&[Mark]> {
    Some(&failure.history.as_ref().filter(|history| history.trend.is_some())?.marks)
}

pub(super) fn row(failure: &Failure) -> Option<GridRow> {
    Some(GridRow { id: own_card(failure), name: failure.name.clone(), marks: marks(failure)?.to_vec() })
}

/// A row for each test.
pub(super) fn of_problem(members: &[&Failure], report: &Report) -> Vec<Grid> {
    let grid = |members: &[&Failure]| {
        let job = report.jobs.iter().find(|job| Some(&job.name) == members[0].job())?;
        let rows: Vec<GridRow> = members.iter().filter_map(|failure| row(failure)).collect();
        (!rows.is_empty()).then(|| of_job(job, rows, MOST_ROWS, report))
    };
    members.chunk_by(|a, b| a.job() == b.job()).take(JOBS_OF_A_PROBLEM).filter_map(grid).collect()
}

/// A row for each problem. Those that could not be read come first, and then the red ones.
pub(super) fn of_jobs(report: &Report, most: usize) -> Vec<Rc<Grid>> {
    let mut rows: HashMap<&str, Vec<GridRow>> = HashMap::default();
    for members in report.failures.chunk_by(|a, b| (a.group, a.job()) == (b.group, b.job())) {
        let (Some(job), Some(mut merged)) = (members[0].job(), row(&members[0])) else { continue };
        for (own, other) in members.iter().filter_map(marks).flat_map(|marks| marks.iter().enumerate()) {
            merged.marks[own] = if other.is_sighting() { *other } else { merged.marks[own] };
        }
        rows.entry(job).or_default().push(GridRow { name: report.groups[members[0].group].title().clone(), ..merged });
    }
    let latest: HashMap<&str, Outcome> = report.latest_runs().map(|run| (run.job.as_str(), run.result)).collect();
    let mut jobs: Vec<&Job> = report.jobs.iter().collect();
    jobs.sort_by_key(|job| {
        let result = latest.get(job.name.as_str());
        (
            job.error.is_none(),
            result != Some(&Outcome::Failed),
            result.is_none(),
            result == Some(&Outcome::Passed),
            &job.name,
        )
    });
    if report.subject == Subject::Builds {
        jobs.dedup_by_key(|job| &job.name);
    }
    let grid = |job: &Job| of_job(job, rows.remove(job.name.as_str()).unwrap_or_default(), MOST_ROWS, report);
    jobs.into_iter().take(most).map(grid).map(Rc::new).collect()
}
