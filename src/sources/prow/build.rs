//! Finds a build in its bucket, and the files that its cards are made from.

use super::{gravest, job, reference, spellings};
use crate::formats::prow_json::Record;
use crate::labels::size_label;
use crate::model::{Build, Cause, Error, Gap, Masked, Purpose};
use crate::sources::ci::FoundBuild;
use crate::sources::gcs::{self, Place, Storage};
use crate::sources::site::is_testgrid;
use crate::sources::{Files, Site, layout};
use crate::text::encode_path;
use crate::vocabulary::time;

/// A JUnit file need not be named so, but a large XML file or archive that is not is something else.
const UNNAMED_JUNIT_BYTES: u64 = 10 << 20;
const USUAL_NAMES: [&str; 6] =
    ["build-log.txt", "started.json", "finished.json", "prowjob.json", "podinfo.json", "artifacts/junit_01.xml"];

/// The first of the places that holds a build, or leads to one.
pub async fn find(storage: Storage<'_>, places: &[Place]) -> Result<(Place, FoundBuild), Error> {
    let mut errors = Vec::new();
    for place in spellings(storage, places) {
        match at_or_behind(storage, &place).await {
            Ok(found) => return Ok(found),
            Err(error) => errors.push(error),
        }
    }
    Err(gravest(errors))
}

/// Prow keeps a pointer file beside the path of a build that lies elsewhere.
async fn at_or_behind(storage: Storage<'_>, place: &Place) -> Result<(Place, FoundBuild), Error> {
    let is_surely_pointer = place.path.contains("pr-logs/directory/");
    if !is_surely_pointer {
        match at(storage, place).await {
            Err(error) if error.cause == Cause::Absent => {}
            found => return found,
        }
    }
    let pointer = storage.first_line(&place.with_path(format!("{}.txt", place.path))).await;
    let target = match pointer {
        Ok(address) => Place::parse(&address).filter(|target| job::facts(target).id == job::facts(place).id),
        Err(error) if error.cause.may_pass() => return Err(gcs::explained(&error, place)),
        Err(_) if is_surely_pointer => return at(storage, place).await,
        Err(_) => return Err(gcs::nothing_at(place)),
    };
    let target =
        target.ok_or_else(|| Error::new(Cause::Network, format!("The pointer to {place} names no such build.")))?;
    let mut errors = Vec::new();
    for target in spellings(storage, &[target]) {
        match at(storage, &target).await {
            Ok(found) => return Ok(found),
            Err(error) => errors.push(error),
        }
    }
    Err(gravest(errors))
}

/// With no listing. Whatever is amiss is left for `find` to explain.
pub async fn peek(storage: Storage<'_>, place: &Place, names: &[&str]) -> Result<FoundBuild, Error> {
    let mut place = place.clone();
    if place.path.contains("pr-logs/directory/") {
        let address = storage.first_line(&place.with_path(format!("{}.txt", place.path))).await?;
        let target = Place::parse(&address).filter(|target| target.name() == place.name());
        place = spellings(storage, &[target.ok_or_else(|| gcs::nothing_at(&place))?]).remove(0);
    }
    let files = present(storage, &place, names).await;
    Ok(FoundBuild {
        build: reference(&place),
        facts: facts_from_path(&place, &storage.0.site),
        files,
        ..FoundBuild::default()
    })
}

async fn at(storage: Storage<'_>, place: &Place) -> Result<(Place, FoundBuild), Error> {
    let (root, results) = futures::join!(
        storage.files(place, &[("delimiter", "/")]),
        storage.files(place, &[("matchGlob", layout::RESULTS_GLOB)]),
    );
    let found = match root {
        Ok(root) => listed(place, root, results)?,
        Err(error) if error.cause == Cause::Private => guessed(storage, place).await.ok_or(error)?,
        Err(error) => return Err(error),
    };
    let facts = facts_from_path(place, &storage.0.site);
    Ok((place.clone(), FoundBuild { build: reference(place), facts, ..found }))
}

fn listed(place: &Place, mut files: Files, results: Result<Files, Error>) -> Result<FoundBuild, Error> {
    files.retain(|file| layout::is_build_log(&file.path) || Record::by_name(&file.path).is_some());
    // The log comes first: it is the largest download, and the likeliest to give a first card.
    files.sort_by_key(|file| !layout::is_build_log(&file.path));
    let mut found = FoundBuild { files, has_more_files: true, ..FoundBuild::default() };
    let results = match results {
        Ok(results) => results,
        Err(error) if found.files.is_empty() => return Err(error),
        Err(error) => {
            found.gaps.push(Gap::new("the list of JUnit files", Purpose::Failures, error));
            return Ok(found);
        }
    };
    for file in results.into_iter().filter(|file| layout::may_hold_results(&file.path)) {
        if file.size < UNNAMED_JUNIT_BYTES || regex!(r"(?i-u:junit)|\.jsonl?(\.gz)?$").is_match(&file.path) {
            found.files.push(file);
            continue;
        }
        let size = size_label(file.size);
        found.warnings.push(format!("{} was not read for failures: it is {size}, and not named as JUnit.", file.path));
    }
    if found.files.is_empty() {
        return Err(gcs::nothing_at(place));
    }
    Ok(found)
}

async fn present(storage: Storage<'_>, place: &Place, names: &[&str]) -> Files {
    let attempts = names.iter().map(async |name| {
        let file = storage.file(place, name, 0);
        let opened = file.open(storage.0, &|_, _| {}).await.whole();
        // Without the right to list, an absent object is refused like a private one.
        let is_absent = opened.is_err_and(|error| matches!(error.cause, Cause::Absent | Cause::Private));
        (!is_absent).then_some(file)
    });
    futures::future::join_all(attempts).await.into_iter().flatten().collect()
}

/// Listing and reading are separate permissions.
async fn guessed(storage: Storage<'_>, place: &Place) -> Option<FoundBuild> {
    let files = present(storage, place, &USUAL_NAMES).await;
    if files.is_empty() {
        return None;
    }
    let warning =
        format!("The bucket {} cannot be listed, so only files with the usual names were read.", place.bucket);
    let gap = Gap::new("the list of its files", Purpose::Failures, Error::new(Cause::Private, warning));
    Some(FoundBuild { files, gaps: vec![gap], ..FoundBuild::default() })
}

fn facts_from_path(place: &Place, site: &Site) -> Build {
    let facts = job::facts(place);
    let hosts = site.hosts.iter().filter(|(name, host)| host.bucket == place.bucket && !is_testgrid(name));
    let prow = hosts.min_by_key(|(name, _)| name.contains("gubernator"));
    let url = prow.map(|(name, _)| format!("https://{name}/view/gs/{}/{}", place.bucket, encode_path(&place.path)));
    // The pull requests of an instance's own repository have no folder that names it.
    let own_repo = facts.pull.and(prow).and_then(|(_, host)| host.repo.clone());
    Build {
        url: url.map(Masked::new),
        repo: facts.repo.or(own_repo).map(Masked::new),
        job: facts.job.map(Masked::new),
        job_folder: facts.job_folder.map(|folder| Masked::new(folder.to_string())),
        started: job::time_of(&facts.id).and_then(time::format).map(Masked::new),
        id: Some(Masked::new(facts.id)),
        batch: place.path.contains("pr-logs/pull/batch/"),
        pull: facts.pull,
        ..Build::default()
    }
}
