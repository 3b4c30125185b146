//! What was worked out from a finished build, kept for the next visit.

use crate::sources::{Platform, Shelf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const ENGINE: &str = env!("ENGINE_VERSION");

/// Symptoms and shapes depend on every rule, so only the engine that made a record may use it.
#[derive(Serialize, Deserialize)]
struct Entry<T> {
    engine: String,
    record: T,
}

fn in_storage(platform: &Platform, key: &str) -> String {
    format!("{}/{key}", platform.site.endpoints.storage)
}

/// What has no key is never kept.
pub async fn get<T: DeserializeOwned>(platform: &Platform, key: Option<&str>) -> Option<T> {
    let entry: Entry<T> = platform.cached(Shelf::Public, &in_storage(platform, key?)).await?;
    (entry.engine == ENGINE).then_some(entry.record)
}

pub async fn put<T: Serialize>(platform: &Platform, key: Option<&str>, record: &T) {
    if let Some(key) = key {
        platform.cache(Shelf::Public, &in_storage(platform, key), &Entry { engine: ENGINE.to_owned(), record }).await;
    }
}
