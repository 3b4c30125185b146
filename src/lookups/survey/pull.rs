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
use crate::sources::reported::Reported;
use crate::vocabulary::time;
use futures::StreamExt;
use std::rc::Rc;

enum Wish {
    /// With the build that its link names, which has a link itself if it can be read.
    Reported(Check, BuildRef),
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
    let checks = pull.as_ref().map_or(&[][..], |pull| &pull.checks);
    let (wishes, unlinked) = of_checks(surveyor, checks);
    let unlisted = pull.as_ref().and_then(|pull| pull.refusal.as_ref());
    let gap = |error: &Error| Gap::new("its check runs", Purpose::Failures, error.about("Its check runs are missing"));
    surveyor.survey.borrow_mut().gaps.extend(unlisted.map(gap));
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
        read_jobs(surveyor, &subject, jobs.into_iter().filter_map(|job| listed_job(job, &unlinked)).collect()).await;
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

/// The jobs that GitHub reports, the red ones first, and the statuses that link to no build. One of those may be no
/// job at all, as Tide's is not.
fn of_checks<'a>(surveyor: &Surveyor, checks: &'a [Check]) -> (Vec<(String, Wish)>, Vec<&'a Check>) {
    let (mut wishes, mut unlinked) = (Vec::new(), Vec::new());
    for check in checks {
        let (name, build) = reported(surveyor, check);
        let is_unlinked = check.is_status && build.link.is_none();
        unlinked.extend(is_unlinked.then_some(check));
        if !is_unlinked || check.result == Outcome::Failed {
            wishes.push((name, Wish::Reported(check.clone(), build)));
        }
    }
    wishes.sort_by_key(|(_, wish)| !matches!(wish, Wish::Reported(check, _) if check.result == Outcome::Failed));
    (wishes, unlinked)
}

/// A check's job, and its build.
fn reported(surveyor: &Surveyor, check: &Check) -> (String, BuildRef) {
    let meaning = Link::parse(&check.link).ok().and_then(|link| link::meaning(&link, &surveyor.platform.site));
    if let Some(Ok(Meaning::Build { places, .. })) = meaning
        && let Some(place) = places.last()
    {
        return (place.parent().name().to_owned(), prow::reference(place));
    }
    let is_readable = check.link.contains("/actions/runs/") && ci::owner(surveyor.platform, None, &check.link).is_ok();
    let id = crate::labels::file_name(check.link.split(['?', '#']).next().unwrap_or_default()).to_owned();
    (
        check.name.clone(),
        if is_readable { BuildRef { id, link: Some(check.link.clone()) } } else { BuildRef::default() },
    )
}

/// A run that has no pod has no folder either, so its status is newer than what the bucket holds of its job.
fn listed_job(folder: Place, unlinked: &[&Check]) -> Option<(String, Wish)> {
    let name = folder.name().to_owned();
    // OpenShift reports `pull-ci-org-repo-main-unit` as `ci/prow/unit`.
    let is_its = |check: &&&Check| {
        check.name == name || check.name.strip_prefix("ci/prow/").is_some_and(|end| name.ends_with(&format!("-{end}")))
    };
    match unlinked.iter().find(is_its) {
        Some(check) if check.result == Outcome::Failed => None,
        Some(&check) if check.result == Outcome::Running => {
            Some((name, Wish::Reported(check.clone(), BuildRef::default())))
        }
        _ => Some((name, Wish::Listed(folder))),
    }
}

/// GitHub's word stands where the build cannot be read.
async fn read_failed(surveyor: &Surveyor<'_>, at: usize, check: Check, build: &BuildRef) {
    if build.link.is_some() {
        match super::open(surveyor.platform, surveyor.options, build).await {
            Ok(opened) => return surveyor.take(at, build, opened),
            Err(error) => surveyor.fail(at, &error),
        }
    }
    let build = BuildRef { link: None, ..build.clone() };
    match super::open_in(surveyor.platform, Rc::new(Reported(check)), &build).await {
        Ok(opened) => surveyor.take(at, &build, opened),
        Err(error) => surveyor.fail(at, &error),
    }
}

async fn read_jobs(surveyor: &Surveyor<'_>, subject: &Pull, wishes: Vec<(String, Wish)>) {
    let read = async |(at, wish): (usize, Wish)| {
        match wish {
            Wish::Reported(check, build) if check.result == Outcome::Failed => {
                read_failed(surveyor, at, check, &build).await
            }
            Wish::Reported(Check { result, .. }, build) => {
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
