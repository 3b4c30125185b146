//! The builds of a job or of a pull request, found with few requests however many there are.

use super::bucket::{Refusal, Storage};
use super::url::{self, Place};
use crate::order::Order;
use crate::report::file_name;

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
    let Some(end) = url::layout(&segments).filter(|end| end + 1 == segments.len()) else {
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
    file_name(name).trim_end_matches(".txt").parse().ok()
}

/// Up to `count` builds, newest first: those before `before`, or else the latest. In a folder of
/// symlinks, the places are still to be followed.
pub async fn recent(
    storage: Storage<'_>,
    job: &Place,
    before: Option<u64>,
    count: usize,
) -> Result<Vec<Place>, Refusal> {
    let newest = match before {
        Some(id) => Some(id.saturating_sub(1)),
        None => storage.text(&job.join("latest-build.txt")).await.and_then(|id| id.parse().ok()),
    };
    // Listings only ascend, so each try reaches further back. Counters have no time, but come in a row.
    let reaches = match newest {
        Some(FIRST_SNOWFLAKE..) => vec![12 * HOUR, 5 * 24 * HOUR, 100 * 24 * HOUR, u64::MAX],
        _ => vec![2 * count as u64, u64::MAX],
    };
    let mut ids = Vec::new();
    for reach in reaches {
        let oldest = newest
            .and_then(|id| Some((id, id.checked_sub(reach)?)))
            .filter(|(id, oldest)| id.checked_ilog10() == oldest.checked_ilog10());
        let start = oldest.map(|(_, oldest)| job.join(&oldest.to_string()).path);
        let end = oldest.and(before).map(|id| job.join(&id.to_string()).path).filter(|end| Some(end) > start.as_ref());
        let bounds = [("startOffset", &start), ("endOffset", &end)]
            .into_iter()
            .filter_map(|(key, value)| Some((key, value.as_deref()?)));
        let listing = storage.list(job, &bounds.chain([("delimiter", "/")]).collect::<Vec<_>>()).await?;
        let names = listing.folders.iter().chain(listing.objects.iter().map(|(name, _)| name));
        let is_wanted =
            |id: &u64| before.is_none_or(|before| *id < before) && oldest.is_none_or(|(_, oldest)| *id >= oldest);
        ids = names.filter_map(|name| id_of(name)).filter(is_wanted).collect();
        if ids.len() >= count || start.is_none() {
            break;
        }
    }
    ids.order_by(|id| std::cmp::Reverse(*id));
    ids.dedup();
    Ok(ids.iter().take(count).map(|id| job.join(&id.to_string())).collect())
}

/// The latest builds of each job that ran on a pull request.
pub async fn of_pull(storage: Storage<'_>, pull: &Place) -> Result<Vec<Place>, Refusal> {
    let started = storage.files(pull, &[("matchGlob", &format!("{}/*/*/started.json", pull.path))]).await?;
    let folders = started.iter().filter_map(|file| file.path.strip_suffix("/started.json")?.split_once('/'));
    let mut builds: Vec<(&str, u64)> = folders.filter_map(|(job, id)| Some((job, id.parse().ok()?))).collect();
    builds.order_by(|&(job, id)| (job, std::cmp::Reverse(id)));
    let latest = builds.chunk_by(|a, b| a.0 == b.0).flat_map(|of_job| of_job.iter().take(BUILDS_PER_PULL_JOB));
    Ok(latest.map(|(job, id)| pull.join(&format!("{job}/{id}"))).collect())
}
