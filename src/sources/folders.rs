//! The earlier builds of a local one, as folders that lie beside it.

use super::ci::{BuildRef, CiSystem, FoundBuild, Origin};
use super::{Files, layout};
use crate::model::{Build, Cause, Error, Masked};
use async_trait::async_trait;
use std::rc::Rc;

/// Newest first. Each has its ID, and its files or why they could not be listed.
pub struct Folders(pub Vec<(String, Result<Files, Error>)>);

impl Folders {
    /// Of the build that came after them all.
    pub fn into_origin(self) -> Origin {
        Origin { system: Rc::new(self), build: BuildRef::default() }
    }
}

#[async_trait(?Send)]
impl CiSystem for Folders {
    async fn build(&self, build: &BuildRef) -> Result<FoundBuild, Error> {
        let mut files = self.all_files(build).await?;
        let is_for_cards = layout::for_cards(&files);
        files.retain(|file| is_for_cards(file));
        let facts = Build { id: Some(Masked::new(&build.id)), ..Build::default() };
        Ok(FoundBuild { build: build.clone(), facts, files, ..FoundBuild::default() })
    }

    async fn all_files(&self, build: &BuildRef) -> Result<Files, Error> {
        let folder = self.0.iter().find(|(id, _)| *id == build.id);
        let (_, files) = folder.ok_or_else(|| Error::new(Cause::Absent, format!("There is no build {}.", build.id)))?;
        files.clone()
    }

    async fn earlier_builds(&self, _: &BuildRef, count: usize) -> Result<Vec<BuildRef>, Error> {
        Ok(self.0.iter().take(count).map(|(id, _)| BuildRef { id: id.clone(), link: None }).collect())
    }
}
