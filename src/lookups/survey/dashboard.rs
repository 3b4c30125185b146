//! From a TestGrid tab to its job, which no reply names. A guess is proved by holding the tab's newest build.

use crate::lookups::{jobs, remembered};
use crate::model::{Cause, Error};
use crate::sources::gcs::{Place, Storage};
use crate::sources::prow::job;
use crate::sources::testgrid::{Header, TestGrid, normalised};
use crate::vocabulary::time;
use serde_json::Value;

const GUESSES: usize = 12;
const GUESSES_AT_ONCE: usize = 3;

pub(super) enum Found {
    /// With the ID of a recent build.
    Job(Place, Option<u64>),
    /// With its latest builds.
    Listed(Place, Vec<Place>),
    /// No job has them.
    Columns(Vec<Header>),
}

pub(super) async fn job_of(grid: TestGrid<'_>, tab: &str, bucket: &str, count: usize) -> Result<Found, Error> {
    let (platform, logs) = (grid.platform, Place::new(bucket, "logs"));
    let own_name = normalised(&format!("{}{tab}", grid.dashboard));
    if let Some((_, job)) = platform.site.tabs.iter().find(|(name, _)| normalised(name) == own_name) {
        return Ok(Found::Job(logs.join(job), None));
    }
    let key = format!("tab/{}/{bucket}/{own_name}", platform.site.endpoints.testgrid);
    if let Some(folder) = remembered::get::<String>(platform, Some(&key)).await {
        return Ok(Found::Job(logs.with_path(folder), None));
    }
    let headers = grid.headers(tab).await?;
    let Some((newest, header)) = headers.iter().find_map(|header| Some((header.build.parse::<u64>().ok()?, header)))
    else {
        return Ok(Found::Columns(headers));
    };

    let storage = Storage(platform);
    let is_named_as_job = !tab.contains([' ', '/']);
    let kinds = if tab.starts_with("pull") { &["pr-logs/directory", "logs"][..] } else { &["logs"] };
    let named: Vec<Place> =
        kinds.iter().filter(|_| is_named_as_job).map(|kind| logs.with_path(format!("{kind}/{tab}"))).collect();
    // The listing that proves the likeliest guess most often has all the builds that are wanted, too.
    let mut listed = Vec::new();
    let mut found = match &named[..] {
        [only] => {
            listed = job::since_shortly_before(storage, only, newest).await?;
            listed.iter().any(|build| build.name() == header.build).then(|| only.clone())
        }
        _ => first_holding(storage, &named, newest, None).await?,
    };
    listed.truncate(if found.is_some() { count } else { 0 });
    // Many jobs have a build of one number, so a counter is proved by its start.
    let is_counter = job::time_of(&header.build).is_none();
    let started = time::rfc3339(&header.started).filter(|_| is_counter);
    if found.is_none() && (!is_counter || started.is_some()) {
        let mut likely = jobs::like(platform, &logs, tab, None).await?;
        likely.retain(|folder| !named.contains(folder));
        likely.truncate(GUESSES);
        found = first_holding(storage, &likely, newest, started).await?;
    }
    let Some(folder) = found else { return Ok(Found::Columns(headers)) };
    remembered::put(platform, Some(&key), &folder.path).await;
    Ok(if listed.len() == count { Found::Listed(folder, listed) } else { Found::Job(folder, Some(newest)) })
}

async fn first_holding(
    storage: Storage<'_>,
    folders: &[Place],
    build: u64,
    started: Option<i64>,
) -> Result<Option<Place>, Error> {
    let holds = async |folder: &Place| match folder.path.starts_with("pr-logs/") {
        true => match storage.first_line(&folder.join(&format!("{build}.txt"))).await {
            Err(error) if error.cause == Cause::Absent => Ok(false),
            pointer => pointer.map(|_| true),
        },
        false if let Some(started) = started => {
            match storage.text(&folder.join(&format!("{build}/started.json"))).await {
                Err(error) if error.cause == Cause::Absent => Ok(false),
                text => {
                    Ok(serde_json::from_str::<Value>(&text?).is_ok_and(|record| record["timestamp"] == started / 1000))
                }
            }
        }
        false => storage
            .list(&folder.join(&build.to_string()), &[("delimiter", "/")])
            .await
            .map(|listing| !listing.is_empty()),
    };
    // The best guess is most often right, so it is tried alone.
    let (best, rest) = folders.split_at(folders.len().min(1));
    for folders in [best].into_iter().chain(rest.chunks(GUESSES_AT_ONCE)) {
        let answers = futures::future::try_join_all(folders.iter().map(holds)).await?;
        if let Some(at) = answers.iter().position(|holds| *holds) {
            return Ok(Some(folders[at].clone()));
        }
    }
    Ok(None)
}
