//! The latest run of each job on a pull request. GitHub tells which are red, and the bucket has those that it lacks.

use super::{JOBS_AT_ONCE, Surveyor};
use crate::investigate::history::{RunRecord, presubmit};
use crate::lookups::runs::{self, Green, RunReader, Wanted};
use crate::model::{Cause, Error, Gap, Masked, Outcome, Pull, Purpose, Run, Subject};
use crate::sources::ci::{self, BuildRef};
use crate::sources::gcs::{Place, Storage};
use crate::sources::github::GitHub;
use crate::sources::github::checks::Check;
use crate::sources::link::{Link, refused};
use crate::sources::prow::link::{self, Meaning};
use crate::sources::prow::{self, Prow, job};
use crate::vocabulary::time;
use futures::StreamExt;

enum Wish {
    /// With the build that its link names, if it is one that can be read.
    Reported(Outcome, BuildRef),
    /// A job's folder on the pull request.
    Listed(Place),
}

pub(super) async fn read(
    surveyor: &Surveyor<'_>,
    repo: Option<&str>,
    number: u64,
    folders: &[Place],
) -> Result<(), Error> {
    let storage = Storage(surveyor.platform);
    let github = GitHub::new(surveyor.platform, surveyor.options.token.as_deref());
    let asked = async { Some(github.pull_request(repo?, number).await) };
    let list = async |folders: &[Place]| {
        prow::first_with(storage, folders, async |folder| storage.folders(folder).await).await
    };
    // Where its Prow is not known, every bucket would have to be tried, so GitHub's word is awaited.
    let is_bucket_known = folders.iter().all(|folder| folder.bucket == folders[0].bucket);
    let (asked, listed) =
        futures::join!(asked, async { if is_bucket_known { Some(list(folders).await) } else { None } });
    let (pull, refusal) = match asked {
        Some(Ok(pull)) => (Some(pull), None),
        other => (None, other.and_then(Result::err)),
    };
    let mut wishes: Vec<(String, Wish)> =
        pull.iter().flat_map(|pull| &pull.checks).filter_map(|check| reported(surveyor, check)).collect();
    wishes.sort_by_key(|(_, wish)| !matches!(wish, Wish::Reported(Outcome::Failed, _)));
    let reported_folder = wishes.iter().find_map(|(_, wish)| match wish {
        Wish::Reported(_, build) => Some(Place::parse(build.link.as_ref()?)?.parent().parent())
            .filter(|folder| folder.name() == number.to_string()),
        Wish::Listed(_) => None,
    });
    let subject =
        Pull { number, repo: repo.map(Masked::new), commit: pull.as_ref().map(|pull| Masked::new(&pull.head)) };
    surveyor.is_private.set(pull.as_ref().is_some_and(|pull| pull.is_private));
    surveyor.survey.borrow_mut().subject = Subject::Pull(subject.clone());
    let names: Vec<String> = wishes.iter().map(|(name, _)| name.clone()).collect();
    let unreported = async {
        let (_, mut jobs) = match (listed, reported_folder) {
            (Some(Ok(listed)), _) => listed,
            (_, Some(folder)) => list(&[folder]).await?,
            (Some(Err(error)), None) => return Err(error),
            (None, None) if pull.is_none() => list(folders).await?,
            (None, None) => return Err(Error::new(Cause::Absent, "")),
        };
        jobs.retain(|job| !names.iter().any(|name| name == job.name()));
        read_jobs(surveyor, &subject, jobs.into_iter().map(|job| (job.name().to_owned(), Wish::Listed(job))).collect())
            .await;
        Ok(())
    };
    match futures::join!(read_jobs(surveyor, &subject, wishes), unreported).1 {
        Err(error) if names.is_empty() => return Err(nothing_found(&error, refusal, is_bucket_known)),
        Err(error) if error.cause != Cause::Absent => {
            surveyor.survey.borrow_mut().gaps.push(Gap::new("the list of its jobs", Purpose::Failures, error));
        }
        _ => {}
    }
    // A repository that GitHub does not have lacks no checks.
    if let Some(error) = refusal.filter(|error| error.cause != Cause::Token) {
        surveyor.warn(&format!("Only the bucket was read, so checks other than Prow's are missing. {error}"));
    }
    Ok(())
}

fn nothing_found(error: &Error, refusal: Option<Error>, is_bucket_known: bool) -> Error {
    match refusal {
        Some(refusal) if !is_bucket_known || error.cause == Cause::Absent => {
            refusal.about("No run of this pull request was found")
        }
        _ if is_bucket_known => error.clone(),
        _ => refused("No run of this pull request was found. Its checks link to no build that can be read."),
    }
}

/// Statuses that are no builds, such as Tide's, are left out.
fn reported(surveyor: &Surveyor, check: &Check) -> Option<(String, Wish)> {
    let link = Link::parse(&check.link).ok();
    if let Some(Ok(Meaning::Build { places, .. })) =
        link.as_ref().and_then(|link| link::meaning(link, &surveyor.platform.site))
    {
        let place = places.last()?;
        return Some((place.parent().name().to_owned(), Wish::Reported(check.result, prow::reference(place))));
    }
    let is_readable = check.link.contains("/actions/runs/") && ci::owner(surveyor.platform, None, &check.link).is_ok();
    let id = check.link.split(['?', '#']).next()?.rsplit('/').next()?.to_owned();
    let build = BuildRef { id, link: is_readable.then(|| check.link.clone()) };
    (!check.is_status).then(|| (check.name.clone(), Wish::Reported(check.result, build)))
}

async fn read_jobs(surveyor: &Surveyor<'_>, subject: &Pull, wishes: Vec<(String, Wish)>) {
    let read = async |(at, wish): (usize, Wish)| {
        match wish {
            Wish::Reported(Outcome::Failed, build) if build.link.is_some() => surveyor.open(at, &build).await,
            Wish::Reported(result, build) => {
                let unread = runs::unread(&build);
                let started = job::time_of(&build.id).and_then(time::format).map(Masked::new);
                let run = Run {
                    result,
                    started,
                    commit: subject.commit.clone(),
                    pull: Some(subject.number),
                    failures: Some(0),
                    ..unread.run
                };
                surveyor.change(at, |job| {
                    job.records = vec![RunRecord { run, is_whole: true, is_result_only: true, ..RunRecord::default() }]
                });
            }
            Wish::Listed(folder) => {
                read_latest(surveyor, at, &folder).await.unwrap_or_else(|error| surveyor.fail(at, &error))
            }
        }
        if subject.commit.is_none() {
            take_newest_push(surveyor);
        }
    };
    futures::stream::iter(surveyor.add_jobs(wishes)).for_each_concurrent(JOBS_AT_ONCE, read).await;
}

async fn read_latest(surveyor: &Surveyor<'_>, at: usize, folder: &Place) -> Result<(), Error> {
    let builds = job::all(Storage(surveyor.platform), folder).await?;
    let latest = prow::reference(builds.first().ok_or_else(|| refused("it has no builds"))?);
    let prow = Prow { platform: surveyor.platform.clone() };
    let reader = RunReader { platform: surveyor.platform, system: &prow, wanted: Wanted::All, green: Green::Result };
    match reader.result_of(&latest).await {
        Some(record) if record.run.result != Outcome::Failed => {
            surveyor.change(at, |job| job.records = vec![record]);
        }
        _ => surveyor.open(at, &latest).await,
    }
    Ok(())
}

/// Without GitHub, the latest push is that of the newest run.
fn take_newest_push(surveyor: &Surveyor) {
    let survey = &mut *surveyor.survey.borrow_mut();
    let runs =
        survey.jobs.iter().flat_map(|job| &job.records).map(|record| &record.run).filter(|run| run.commit.is_some());
    let newest = runs.min_by(|a, b| presubmit::by_age(a, b)).and_then(|run| run.commit.clone());
    if let Subject::Pull(pull) = &mut survey.subject {
        pull.commit = newest;
    }
}
