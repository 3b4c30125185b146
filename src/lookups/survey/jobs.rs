//! The latest builds of each job. A green one costs its result alone.

use super::{JOBS_AT_ONCE, Surveyor, dashboard, table};
use crate::investigate::history::RunRecord;
use crate::lookups::remembered;
use crate::lookups::runs::{self, Green, RunReader, Wanted};
use crate::model::{Error, Gap, Masked, Outcome, Purpose, Subject};
use crate::sources::ci::{BuildRef, Many};
use crate::sources::gcs::{Place, Storage};
use crate::sources::link::refused;
use crate::sources::prow::{self, Prow, job};
use crate::sources::testgrid::{Tab, TestGrid};
use futures::future::join_all;
use futures::{FutureExt, StreamExt};

/// Of all jobs together. A server takes about a hundred requests at once, and a red build makes several.
const BUILDS_AT_ONCE: usize = 256;
/// So many jobs get the network to themselves for their newest builds, which shows a first problem soon.
const LEADING_JOBS: usize = 3;

enum Wish<'a> {
    Folders(&'a [Place]),
    Tab { grid: TestGrid<'a>, tab: Tab, bucket: &'a str },
}

pub(super) async fn read(surveyor: &Surveyor<'_>, wanted: &[Many]) {
    let name = if let [Many::Dashboard { name, tab: None, .. }] = wanted { Some(Masked::new(name)) } else { None };
    surveyor.survey.borrow_mut().subject = Subject::Jobs(name);
    let wishes = join_all(wanted.iter().map(|many| wishes(surveyor, many))).await;
    let mut slots = surveyor.add_jobs(wishes.into_iter().flatten().collect());
    let is_alone = slots.len() == 1;
    let prow = Prow { platform: surveyor.platform.clone() };
    let green = if is_alone { Green::ResultAndCommit } else { Green::Result };
    let reader = &RunReader { platform: surveyor.platform, system: &prow, wanted: Wanted::Tests, green };

    let others = slots.split_off(slots.len().min(LEADING_JOBS));
    let lead = async |(at, wish): &(usize, Wish<'_>)| {
        let builds = begin(surveyor, reader, *at, wish).await;
        if unread(surveyor, *at).first() == Some(&0) {
            // What is likely to be red is listed at once, without waiting for its result.
            let is_failing = matches!(wish, Wish::Tab { tab, .. } if tab.is_failing);
            let reader = reader.with(if is_failing { Green::Tests } else { green });
            read_build(surveyor, &reader, *at, 0, &builds).await;
        }
        builds
    };
    let led = join_all(slots.iter().map(lead)).shared();
    let leading = async {
        join_all(slots.iter().zip(&led.clone().await).map(|((at, _), builds)| finish(surveyor, reader, *at, builds, 1)))
            .await
    };
    let others = futures::stream::iter(&others).for_each_concurrent(JOBS_AT_ONCE, async |(at, wish)| {
        let (builds, _) = futures::join!(begin(surveyor, reader, *at, wish), led.clone());
        finish(surveyor, reader, *at, &builds, 0).await;
    });
    futures::join!(leading, others);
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
            let tabs = match tab.clone() {
                Some(name) => Ok(vec![Tab { name, is_failing: false }]),
                None => grid.tabs().await,
            };
            let unread = tabs.as_ref().err().map(|error| Gap::new(name, Purpose::Failures, error.about(name)));
            surveyor.survey.borrow_mut().gaps.extend(unread);
            tabs.into_iter().flatten().map(|tab| (tab.name.clone(), Wish::Tab { grid, tab, bucket })).collect()
        }
        Many::Pull { .. } | Many::Builds(_) => Vec::new(),
    }
}

/// Lists the job's builds, and takes those that are cached.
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
    surveyor.change(at, |job| (job.job.name, job.job.url) = (Masked::new(folder.name()), url));
    let mut kept: Vec<RunRecord> =
        remembered::get(surveyor.platform, key(surveyor, reader, at).as_deref()).await.unwrap_or_default();
    let mut record = |build: &BuildRef| {
        kept.extract_if(.., |kept| kept.run.id == build.id.as_str()).next().unwrap_or_else(|| runs::unread(build))
    };
    surveyor.change(at, |job| job.records = builds.iter().map(&mut record).collect());
    builds
}

/// Nothing, if TestGrid's own cells have stood in for the job.
async fn list(surveyor: &Surveyor<'_>, at: usize, wish: &Wish<'_>) -> Result<Option<(Place, Vec<Place>)>, Error> {
    let (storage, count) = (Storage(surveyor.platform), surveyor.options.builds_of_a_job());
    let (folders, hint) = match wish {
        Wish::Folders(folders) => (folders.to_vec(), None),
        Wish::Tab { grid, tab: Tab { name: tab, .. }, bucket } => {
            match dashboard::job_of(*grid, tab, bucket, count).await? {
                dashboard::Found::Job(folder, hint) => (vec![folder], hint),
                dashboard::Found::Listed(folder, builds) => return Ok(Some((folder, builds))),
                dashboard::Found::Columns(headers) => {
                    let records = table::records(*grid, tab, headers, count).await?;
                    surveyor.warn(&format!(
                        "No job was found for the tab {tab}, so its problems are from TestGrid's own cells."
                    ));
                    surveyor.change(at, |job| job.records = records);
                    return Ok(None);
                }
            }
        }
    };
    match prow::first_with(storage, &folders, async |folder| job::latest(storage, folder, hint, count).await).await {
        Err(error) if folders.len() > 1 && !error.cause.may_pass() => {
            Err(refused("no known Prow has a job of this name"))
        }
        listed => listed.map(Some),
    }
}

/// The newest `tried` builds have had their turn.
async fn finish(surveyor: &Surveyor<'_>, reader: &RunReader<'_>, at: usize, builds: &[BuildRef], tried: usize) {
    if builds.is_empty() {
        return;
    }
    let read = |reader, index| read_build(surveyor, reader, at, index, builds);
    let at_once = BUILDS_AT_ONCE / surveyor.survey.borrow().jobs.len().clamp(4, JOBS_AT_ONCE);
    let older = unread(surveyor, at).into_iter().filter(|index| *index >= tried);
    futures::stream::iter(older).for_each_concurrent(at_once, |index| read(reader, index)).await;
    let with_commit = reader.with(Green::ResultAndCommit);
    let edges = last_greens(&surveyor.survey.borrow().jobs[at].records);
    join_all(edges.into_iter().map(|index| read(&with_commit, index))).await;
    let finals: Vec<RunRecord> =
        surveyor.survey.borrow().jobs[at].records.iter().filter(|record| record.is_final()).cloned().collect();
    remembered::put(surveyor.platform, key(surveyor, reader, at).as_deref(), &finals).await;
}

/// A job's builds are cached together, since a browser's cache is slow for each entry.
fn key(surveyor: &Surveyor, reader: &RunReader, at: usize) -> Option<String> {
    Some(format!("job/{}/{}", surveyor.survey.borrow().jobs[at].job.url.as_ref()?, reader.green as u8))
}

fn unread(surveyor: &Surveyor, at: usize) -> Vec<usize> {
    let records = &surveyor.survey.borrow().jobs[at].records;
    (0..records.len()).filter(|&index| !records[index].is_final()).collect()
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
    let (record, gap) = reader.read_uncached(&builds[index]).await;
    let name = surveyor.survey.borrow().jobs[at].job.name.clone();
    surveyor.survey.borrow_mut().gaps.extend(gap.map(|gap| gap.about(&name)));
    surveyor.change(at, |job| job.records[index] = record);
}
