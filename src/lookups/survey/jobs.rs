//! The latest builds of each job. A green one costs its result alone.

use super::{JOBS_AT_ONCE, Surveyor, dashboard, table};
use crate::investigate::history::RunRecord;
use crate::lookups::runs::{self, Green, RunReader, Wanted};
use crate::model::{Error, Gap, Masked, Outcome, Purpose, Subject};
use crate::sources::ci::{BuildRef, Many};
use crate::sources::gcs::{Place, Storage};
use crate::sources::link::refused;
use crate::sources::prow::{self, Prow, job};
use crate::sources::testgrid::TestGrid;
use futures::StreamExt;

const BUILDS_AT_ONCE: usize = 4;
/// So many jobs get the network to themselves for their newest builds, which shows a first problem soon.
const LEADING_JOBS: usize = 3;

enum Wish<'a> {
    Folders(&'a [Place]),
    Tab { grid: TestGrid<'a>, tab: String, bucket: &'a str },
}

pub(super) async fn read(surveyor: &Surveyor<'_>, wanted: &[Many]) {
    let name = if let [Many::Dashboard { name, tab: None, .. }] = wanted { Some(Masked::new(name)) } else { None };
    surveyor.survey.borrow_mut().subject = Subject::Jobs(name);
    let wishes = futures::future::join_all(wanted.iter().map(|many| wishes(surveyor, many))).await;
    let mut slots = surveyor.add_jobs(wishes.into_iter().flatten().collect());
    let is_alone = slots.len() == 1;
    let prow = Prow { platform: surveyor.platform.clone() };
    let green = if is_alone { Green::ResultAndCommit } else { Green::Result };
    let reader = &RunReader { platform: surveyor.platform, system: &prow, wanted: Wanted::Tests, green };

    let others = slots.split_off(slots.len().min(LEADING_JOBS));
    let begun = futures::future::join_all(slots.iter().map(|(at, wish)| begin(surveyor, reader, *at, wish))).await;
    let leading = slots.iter().zip(&begun).map(|((at, _), builds)| finish(surveyor, reader, *at, builds));
    let others = futures::stream::iter(&others).for_each_concurrent(JOBS_AT_ONCE, async |(at, wish)| {
        finish(surveyor, reader, *at, &begin(surveyor, reader, *at, wish).await).await;
    });
    futures::join!(futures::future::join_all(leading), others);
    // Two tabs can show one job.
    surveyor.survey.borrow_mut().jobs.retain(|job| !job.records.is_empty() || job.job.error.is_some());
}

/// Each with what to call it until its job is found.
async fn wishes<'a>(surveyor: &'a Surveyor<'_>, many: &'a Many) -> Vec<(String, Wish<'a>)> {
    match many {
        Many::Job(folders) => {
            Vec::from_iter(folders.first().map(|first| (first.name().to_owned(), Wish::Folders(folders))))
        }
        Many::Dashboard { name, tab, bucket } => {
            let grid = TestGrid { platform: surveyor.platform, dashboard: name };
            let tabs = if let Some(tab) = tab { Ok(vec![tab.clone()]) } else { grid.tabs().await };
            let unread = tabs.as_ref().err().map(|error| Gap::new(name, Purpose::Failures, error.about(name)));
            surveyor.survey.borrow_mut().gaps.extend(unread);
            tabs.into_iter().flatten().map(|tab| (tab.clone(), Wish::Tab { grid, tab, bucket })).collect()
        }
        Many::Pull { .. } | Many::Builds(_) => Vec::new(),
    }
}

/// Lists the job's builds, and reads the newest.
async fn begin(surveyor: &Surveyor<'_>, reader: &RunReader<'_>, at: usize, wish: &Wish<'_>) -> Vec<BuildRef> {
    let (folder, places) = match list(surveyor, at, wish).await {
        Ok(Some(listed)) => listed,
        Ok(None) => return Vec::new(),
        Err(error) => {
            surveyor.fail(at, &error);
            return Vec::new();
        }
    };
    let url = Some(Masked::new(folder.to_string()));
    if surveyor.survey.borrow().jobs.iter().any(|other| other.job.url == url) {
        return Vec::new();
    }
    let builds: Vec<BuildRef> = places.iter().map(prow::reference).collect();
    surveyor.change(at, |job| {
        (job.job.name, job.job.url) = (Masked::new(folder.name()), url);
        job.records = builds.iter().map(runs::unread).collect();
    });
    read_build(surveyor, reader, at, 0, &builds).await;
    builds
}

/// Nothing, if TestGrid's own cells have stood in for the job.
async fn list(surveyor: &Surveyor<'_>, at: usize, wish: &Wish<'_>) -> Result<Option<(Place, Vec<Place>)>, Error> {
    let (storage, count) = (Storage(surveyor.platform), surveyor.options.builds_of_a_job());
    let (folders, hint) = match wish {
        Wish::Folders(folders) => (folders.to_vec(), None),
        Wish::Tab { grid, tab, bucket } => match dashboard::job_of(*grid, tab, bucket).await? {
            dashboard::Found::Job(folder, hint) => (vec![folder], hint),
            dashboard::Found::Columns(headers) => {
                let records = table::records(*grid, tab, headers, count).await?;
                surveyor.warn(&format!(
                    "No job was found for the tab {tab}, so its problems are from TestGrid's own cells."
                ));
                surveyor.change(at, |job| job.records = records);
                return Ok(None);
            }
        },
    };
    match prow::first_with(storage, &folders, async |folder| job::latest(storage, folder, hint, count).await).await {
        Err(error) if folders.len() > 1 && !error.cause.may_pass() => {
            Err(refused("no known Prow has a job of this name"))
        }
        listed => listed.map(Some),
    }
}

async fn finish(surveyor: &Surveyor<'_>, reader: &RunReader<'_>, at: usize, builds: &[BuildRef]) {
    let read = |reader, index| read_build(surveyor, reader, at, index, builds);
    futures::stream::iter(1..builds.len()).for_each_concurrent(BUILDS_AT_ONCE, |index| read(reader, index)).await;
    let with_commit = reader.with(Green::ResultAndCommit);
    let edges = last_greens(&surveyor.survey.borrow().jobs[at].records);
    futures::future::join_all(
        edges.into_iter().filter(|index| *index < builds.len()).map(|index| read(&with_commit, index)),
    )
    .await;
}

/// Those before a lasting failure, whose commits begin its range.
fn last_greens(records: &[RunRecord]) -> Vec<usize> {
    let ended =
        records.iter().enumerate().filter(|(_, record)| matches!(record.run.result, Outcome::Passed | Outcome::Failed));
    let (mut edges, mut streak, mut has_passed) = (Vec::new(), 0, false);
    for (index, record) in ended {
        if record.run.result == Outcome::Failed {
            streak += 1;
            continue;
        }
        let is_lasting = streak > 1 || streak == 1 && !has_passed;
        edges.extend((is_lasting && record.run.commit.is_none()).then_some(index));
        (streak, has_passed) = (0, true);
    }
    edges
}

async fn read_build(surveyor: &Surveyor<'_>, reader: &RunReader<'_>, at: usize, index: usize, builds: &[BuildRef]) {
    let (record, gap) = reader.read(&builds[index]).await;
    let name = surveyor.survey.borrow().jobs[at].job.name.clone();
    surveyor.survey.borrow_mut().gaps.extend(gap.map(|gap| Gap { error: gap.error.about(&name), ..gap }));
    surveyor.change(at, |job| job.records[index] = record);
}
