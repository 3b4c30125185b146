//! Prow and Gubernator, whose builds lie in Cloud Storage.

mod build;
pub mod job;
pub mod link;

use super::ci::{BuildRef, CiSystem, FoundBuild, Target};
use super::gcs::{self, Place, Storage};
use super::link::{Link, refused};
use super::{Files, Platform};
use crate::labels::file_name;
use crate::model::{Cause, Error};
use async_trait::async_trait;
use futures::stream::{FuturesOrdered, StreamExt};
use link::Meaning;
use std::rc::Rc;

pub struct Prow {
    pub platform: Rc<Platform>,
}

#[async_trait(?Send)]
impl CiSystem for Prow {
    fn owns(&self, link: &Link) -> bool {
        link::meaning(link, &self.platform.site).is_some()
    }

    async fn resolve(&self, link: &Link) -> Result<Target, Error> {
        let storage = self.storage();
        match link::meaning(link, &self.platform.site).ok_or_else(|| refused("This is no link into Prow."))?? {
            Meaning::Build { places, within } => {
                let (place, mut found) = build::find(storage, &places).await?;
                let named = within.filter(|path| is_file(path, link, &found.files));
                if let Some(path) = &named
                    && found.files.iter().all(|file| file.path != path.as_str())
                {
                    found.files.push(storage.file(&place, path, 0));
                }
                Ok(Target::Build(Box::new(found), named))
            }
            Meaning::Object(object) => {
                let (folder, name) = object.path.rsplit_once('/').unwrap_or(("", &object.path));
                Ok(Target::Files(vec![storage.file(&object.with_path(folder), name, 0)]))
            }
            Meaning::Many(many) => Ok(Target::Many(many)),
        }
    }

    async fn build(&self, build: &BuildRef) -> Result<FoundBuild, Error> {
        let (_, found) = build::find(self.storage(), &[place_of(build)?]).await?;
        Ok(found)
    }

    async fn peek(&self, build: &BuildRef, names: &[&str]) -> Result<FoundBuild, Error> {
        build::peek(self.storage(), &place_of(build)?, names).await
    }

    async fn all_files(&self, build: &BuildRef) -> Result<Files, Error> {
        self.storage().files(&place_of(build)?, &[]).await
    }

    async fn files_like(&self, build: &BuildRef, glob: &str) -> Result<Files, Error> {
        self.storage().files(&place_of(build)?, &[("matchGlob", glob)]).await
    }

    async fn earlier_builds(&self, build: &BuildRef, count: usize) -> Result<Vec<BuildRef>, Error> {
        let facts = job::facts(&place_of(build)?);
        let (Some(folder), Ok(id)) = (facts.job_folder, facts.id.parse()) else {
            return Err(refused("This build's path does not say which job it belongs to."));
        };
        Ok(job::before(self.storage(), &folder, id, count).await?.iter().map(reference).collect())
    }
}

impl Prow {
    fn storage(&self) -> Storage<'_> {
        Storage(&self.platform)
    }
}

/// The first of the folders, in any spelling, that has something. They are all tried at once.
pub async fn first_with<T>(
    storage: Storage<'_>,
    folders: &[Place],
    list: impl AsyncFn(&Place) -> Result<Vec<T>, Error>,
) -> Result<(Place, Vec<T>), Error> {
    let (spellings, mut errors) = (spellings(storage, folders), Vec::new());
    let mut lists: FuturesOrdered<_> =
        spellings.iter().map(async |folder| (folder.clone(), list(folder).await)).collect();
    while let Some((folder, listed)) = lists.next().await {
        match listed {
            Ok(all) if all.is_empty() => errors.push(gcs::nothing_at(&folder)),
            Ok(all) => return Ok((folder, all)),
            Err(error) => errors.push(error),
        }
    }
    Err(gravest(errors))
}

pub fn reference(place: &Place) -> BuildRef {
    BuildRef { id: place.name().to_owned(), link: Some(place.to_string()) }
}

fn place_of(build: &BuildRef) -> Result<Place, Error> {
    build.link.as_deref().and_then(Place::parse).ok_or_else(|| refused("This build is not in a bucket."))
}

/// Whether what a link names inside a build is a file to read, rather than a folder or a record.
fn is_file(path: &str, link: &Link, files: &Files) -> bool {
    let as_folder = format!("{path}/");
    let is_folder = link.text.contains(&as_folder) || files.iter().any(|file| file.path.starts_with(&as_folder));
    !is_folder && file_name(path).contains('.') && !path.ends_with(".json")
}

/// Each place under its bucket's present name, and then as it was given.
fn spellings(storage: Storage, places: &[Place]) -> Vec<Place> {
    let renamed = |place: &Place| {
        let bucket = storage.0.site.renamed_buckets.get(&place.bucket)?.clone();
        Some(Place { bucket, path: place.path.clone() })
    };
    places.iter().flat_map(|place| renamed(place).into_iter().chain([place.clone()])).collect()
}

/// Not knowing is worse than knowing that it is private, and that worse than finding nothing.
fn gravest(errors: Vec<Error>) -> Error {
    let mildness = |error: &Error| (error.cause == Cause::Absent, error.cause == Cause::Private);
    errors.into_iter().min_by_key(mildness).unwrap_or_else(|| refused("This link names no build."))
}
