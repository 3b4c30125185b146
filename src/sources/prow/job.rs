//! The builds of a job or of a pull request, found with few requests however many there are.

use super::link;
use crate::labels::file_name;
use crate::model::Error;
use crate::sources::gcs::{Place, Storage};

/// Build IDs from here up are snowflakes, which hold a time in milliseconds above their low 22 bits.
const FIRST_SNOWFLAKE: u64 = 1_000_000_000_000_000_000;
const HOUR: u64 = 3_600_000 << 22;
const BUILDS_PER_PULL_JOB: usize = 5;

/// What a build's path says about it.
#[derive(Default)]
pub struct PathFacts {
    pub job: Option<String>,
    pub id: String,
    pub pull: Option<u64>,
    pub repo: Option<String>,
    /// Where all builds of the job are listed.
    pub job_folder: Option<Place>,
}

pub fn facts(build: &Place) -> PathFacts {
    let segments: Vec<&str> = build.path.split('/').collect();
    let id = file_name(&build.path).to_owned();
    let Some(end) = link::layout(&segments).filter(|end| end + 1 == segments.len()) else {
        return PathFacts { id, ..PathFacts::default() };
    };
    let pulls = segments.iter().position(|segment| *segment == "pr-logs");
    let job_folder = match pulls {
        Some(at) if segments[at + 2] != "batch" => [&segments[..=at], &["directory", segments[end - 1]]].concat(),
        _ => segments[..end].to_vec(),
    };
    PathFacts {
        job: Some(segments[end - 1].to_owned()),
        id,
        pull: pulls.and_then(|_| segments[end - 2].parse().ok()),
        repo: pulls
            .filter(|at| end - at == 5)
            .and_then(|at| segments[at + 2].split_once('_'))
            .map(|(org, repo)| format!("{org}/{repo}")),
        job_folder: Some(build.with_path(job_folder.join("/"))),
    }
}

fn id_of(name: &str) -> Option<u64> {
    file_name(name.trim_end_matches('/')).trim_end_matches(".txt").parse().ok()
}

/// Up to `count` builds, newest first: those before `before`, or else the latest. In a folder of
/// symlinks, the places are still to be followed.
pub async fn recent(storage: Storage<'_>, job: &Place, before: Option<u64>, count: usize) -> Result<Vec<Place>, Error> {
    let newest = match before {
        Some(id) => Some(id.saturating_sub(1)),
        // It only saves requests, so one that cannot be read loses nothing.
        None => storage.first_line(&job.join("latest-build.txt")).await.ok().and_then(|id| id.parse().ok()),
    };
    // Listings only ascend, so each try reaches further back. Counters have no time, but come in a row.
    let reaches = match newest {
        Some(FIRST_SNOWFLAKE..) => vec![12 * HOUR, 5 * 24 * HOUR, 100 * 24 * HOUR, u64::MAX],
        _ => vec![2 * count as u64, u64::MAX],
    };
    let mut ids = Vec::new();
    for reach in reaches {
        let oldest = newest.and_then(|newest| reach_back(newest, reach));
        ids = list_ids(storage, job, oldest, before).await?;
        if ids.len() >= count || oldest.is_none() {
            break;
        }
    }
    ids.sort_unstable_by(|a, b| b.cmp(a));
    ids.dedup();
    Ok(ids.iter().take(count).map(|id| job.join(&id.to_string())).collect())
}

/// Names are listed as text, so only IDs of one length make a range.
fn reach_back(id: u64, reach: u64) -> Option<u64> {
    id.checked_sub(reach).filter(|oldest| oldest.checked_ilog10() == id.checked_ilog10())
}

async fn list_ids(
    storage: Storage<'_>,
    job: &Place,
    oldest: Option<u64>,
    before: Option<u64>,
) -> Result<Vec<u64>, Error> {
    let name = |id: u64| job.join(&id.to_string()).path;
    let start = oldest.map(name);
    let end = before.map(name);
    let mut options = Vec::new();
    if let Some(start) = &start {
        options.push(("startOffset", start.as_str()));
        options.extend(end.as_deref().filter(|end| *end > start.as_str()).map(|end| ("endOffset", end)));
    }
    options.push(("delimiter", "/"));
    let listing = storage.list(job, &options).await?;
    let names = listing.prefixes.iter().chain(listing.items.iter().map(|object| &object.name));
    let wanted = oldest.unwrap_or(0)..before.unwrap_or(u64::MAX);
    Ok(names.filter_map(|name| id_of(name)).filter(|id| wanted.contains(id)).collect())
}

/// The latest builds of each job that ran on a pull request.
pub async fn of_pull(storage: Storage<'_>, pull: &Place) -> Result<Vec<Place>, Error> {
    let started = storage.files(pull, &[("matchGlob", &format!("{}/*/*/started.json", pull.path))]).await?;
    let folders = started.iter().filter_map(|file| file.path.strip_suffix("/started.json")?.split_once('/'));
    let mut builds: Vec<(&str, u64)> = folders.filter_map(|(job, id)| Some((job, id.parse().ok()?))).collect();
    builds.sort_by_key(|&(job, id)| (job, std::cmp::Reverse(id)));
    let latest = builds.chunk_by(|a, b| a.0 == b.0).flat_map(|of_job| of_job.iter().take(BUILDS_PER_PULL_JOB));
    Ok(latest.map(|(job, id)| pull.join(&format!("{job}/{id}"))).collect())
}
