//! Prow and Gubernator, whose builds lie in Cloud Storage.

mod build;
mod job;
pub mod link;

use super::ci::{BuildList, BuildRef, CiSystem, FoundBuild, ListOf, Target};
use super::gcs::{self, Place, Storage};
use super::link::{Link, refused};
use super::{Files, Platform};
use crate::labels::file_name;
use crate::model::{Cause, Error};
use async_trait::async_trait;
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

    async fn resolve(&self, link: &Link, count: usize) -> Result<Target, Error> {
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
            Meaning::Job(folder) => {
                let of = ListOf::Job(file_name(&folder.path).to_owned());
                self.list(of, &[folder], async |folder| job::recent(storage, folder, None, count).await).await
            }
            Meaning::Pull(folders) => {
                let of = ListOf::Pull(file_name(&folders[0].path).to_owned());
                self.list(of, &folders, async |folder| job::of_pull(storage, folder).await).await
            }
        }
    }

    async fn build(&self, build: &BuildRef) -> Result<FoundBuild, Error> {
        let (_, found) = build::find(self.storage(), &[place_of(build)?]).await?;
        Ok(found)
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
        Ok(job::recent(self.storage(), &folder, Some(id), count).await?.iter().map(reference).collect())
    }
}

impl Prow {
    fn storage(&self) -> Storage<'_> {
        Storage(&self.platform)
    }

    /// Tries each spelling of the folders until one has builds.
    async fn list(
        &self,
        of: ListOf,
        folders: &[Place],
        builds_in: impl AsyncFn(&Place) -> Result<Vec<Place>, Error>,
    ) -> Result<Target, Error> {
        let mut errors = Vec::new();
        for folder in spellings(self.storage(), folders) {
            match builds_in(&folder).await {
                Ok(builds) if builds.is_empty() => errors.push(gcs::nothing_at(&folder)),
                Ok(builds) => {
                    return Ok(Target::List(BuildList { of, builds: builds.iter().map(reference).collect() }));
                }
                Err(error) => errors.push(error),
            }
        }
        Err(gravest(errors))
    }
}

fn reference(place: &Place) -> BuildRef {
    BuildRef { id: file_name(&place.path).to_owned(), link: Some(place.to_string()) }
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
