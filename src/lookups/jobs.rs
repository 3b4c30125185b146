//! Guesses which of a bucket's jobs a name stands for. The caller proves the guess.

use super::remembered;
use crate::model::Error;
use crate::sources::Platform;
use crate::sources::gcs::{Place, Storage};
use crate::sources::link::JOB_KINDS;
use crate::vocabulary::time::HOUR;
use std::collections::BTreeSet;

const LEAST_LIKENESS: f64 = 0.2;

fn words(name: &str) -> BTreeSet<String> {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_lowercase);
    words.filter(|word| !word.is_empty() && !JOB_KINDS.contains(&word.as_str())).collect()
}

/// The job folders in `logs`, the likeliest first. A branch's own job may bear its name.
pub async fn like(platform: &Platform, logs: &Place, name: &str, branch: Option<&str>) -> Result<Vec<Place>, Error> {
    let own: BTreeSet<String> = words(name).into_iter().chain(words(branch.unwrap_or_default())).collect();
    let likeness = |job: &str| {
        let other = words(job);
        own.intersection(&other).count() as f64 / own.union(&other).count().max(1) as f64
    };
    let mut ranked: Vec<(f64, String)> =
        all(platform, logs).await?.into_iter().map(|job| (likeness(&job), job)).collect();
    ranked.retain(|(likeness, _)| *likeness >= LEAST_LIKENESS);
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(ranked.iter().map(|(_, job)| logs.join(job)).collect())
}

/// A bucket may have tens of thousands, so they are listed once a day, and once for all who ask meanwhile.
async fn all(platform: &Platform, logs: &Place) -> Result<Vec<String>, Error> {
    let _turn = platform.listing_jobs.lock().await;
    let (key, today) = (format!("jobs/{logs}"), platform.host.now() / (24 * HOUR));
    if let Some((_, names)) = remembered::get::<(i64, _)>(platform, Some(&key)).await.filter(|(day, _)| *day == today) {
        return Ok(names);
    }
    let names: Vec<String> = Storage(platform).folders(logs).await?.iter().map(|job| job.name().to_owned()).collect();
    remembered::put(platform, Some(&key), &(today, &names)).await;
    Ok(names)
}
