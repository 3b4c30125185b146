//! The builds of a job or of a pull request, found with few requests however many there are.

use super::link;
use crate::labels::file_name;
use crate::model::Error;
use crate::sources::gcs::{Place, Storage};

/// Build IDs from here up are snowflakes, which hold a time in milliseconds above their low 22 bits.
const FIRST_SNOWFLAKE: u64 = 1_000_000_000_000_000_000;
const HOUR: u64 = 3_600_000 << 22;
const SNOWFLAKE_EPOCH: i64 = 1_288_834_974_657;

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

/// When a build with a snowflake for its ID was begun.
pub fn time_of(id: &str) -> Option<i64> {
    id.parse::<u64>().ok().filter(|id| *id >= FIRST_SNOWFLAKE).map(|id| (id >> 22) as i64 + SNOWFLAKE_EPOCH)
}

/// Up to `count` builds, newest first. In a folder of symlinks, the places are still to be followed. `hint` is the ID
/// of a recent build, which saves a request.
pub async fn latest(storage: Storage<'_>, job: &Place, hint: Option<u64>, count: usize) -> Result<Vec<Place>, Error> {
    let newest = match hint {
        Some(id) => Some(id),
        // It only saves requests, so one that cannot be read loses nothing.
        None => storage.first_line(&job.join("latest-build.txt")).await.ok().and_then(|id| id.parse().ok()),
    };
    Ok(places(job, ids_back_from(storage, job, newest, None, count).await?.iter().take(count)))
}

/// Newest first, from one listing.
pub async fn since_shortly_before(storage: Storage<'_>, job: &Place, id: u64) -> Result<Vec<Place>, Error> {
    Ok(places(job, ids_back_from(storage, job, Some(id), None, 0).await?.iter()))
}

pub async fn before(storage: Storage<'_>, job: &Place, id: u64, count: usize) -> Result<Vec<Place>, Error> {
    Ok(places(job, ids_back_from(storage, job, Some(id.saturating_sub(1)), Some(id), count).await?.iter().take(count)))
}

/// Those next after a build of any job, and then those before it. Counters tell nothing of another job's, so for
/// one of those all are taken as before it.
pub async fn around(
    storage: Storage<'_>,
    job: &Place,
    id: u64,
    [later, earlier]: [usize; 2],
    is_own_job: bool,
) -> Result<Vec<Place>, Error> {
    if id < FIRST_SNOWFLAKE && !is_own_job {
        return latest(storage, job, None, later + earlier).await;
    }
    let end = (id >= FIRST_SNOWFLAKE).then(|| id.saturating_add(24 * HOUR));
    let mut ids = ids_back_from(storage, job, Some(id), end, earlier + 1).await?;
    ids.retain(|other| *other != id);
    let at = ids.partition_point(|other| *other > id);
    Ok(places(job, ids[at.saturating_sub(later)..ids.len().min(at + earlier)].iter()))
}

/// For a folder that has few.
pub async fn all(storage: Storage<'_>, job: &Place) -> Result<Vec<Place>, Error> {
    Ok(places(job, ids_back_from(storage, job, None, None, 0).await?.iter()))
}

fn places<'a>(job: &Place, ids: impl Iterator<Item = &'a u64>) -> Vec<Place> {
    ids.map(|id| job.join(&id.to_string())).collect()
}

/// Newest first, with `count` at or before `newest` if there are as many.
async fn ids_back_from(
    storage: Storage<'_>,
    job: &Place,
    newest: Option<u64>,
    end: Option<u64>,
    count: usize,
) -> Result<Vec<u64>, Error> {
    // Listings only ascend, so each try reaches further back. Counters have no time, but come in a row.
    let reaches = match newest {
        Some(FIRST_SNOWFLAKE..) if job.path.contains("pr-logs/") => {
            vec![12 * HOUR, 5 * 24 * HOUR, 100 * 24 * HOUR, u64::MAX]
        }
        // Few periodics run more than a thousand times in this long, which is one page.
        Some(FIRST_SNOWFLAKE..) => vec![7 * 24 * HOUR, 100 * 24 * HOUR, u64::MAX],
        _ => vec![2 * count as u64, u64::MAX],
    };
    let mut ids = Vec::new();
    for reach in reaches {
        let oldest = newest.and_then(|newest| reach_back(newest, reach));
        ids = list_ids(storage, job, oldest, end).await?;
        if ids.iter().filter(|id| Some(**id) <= newest).count() >= count || oldest.is_none() {
            break;
        }
    }
    ids.sort_unstable_by(|a, b| b.cmp(a));
    ids.dedup();
    Ok(ids)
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
