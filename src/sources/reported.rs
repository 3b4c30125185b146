//! A failed check whose build cannot be read, of which GitHub's few words are all that is known.

use super::Files;
use super::ci::{BuildRef, CiSystem, FoundBuild};
use super::github::checks::Check;
use crate::formats::Finding;
use crate::model::{Build, Error, Kind, Masked, Outcome};
use async_trait::async_trait;

pub struct Reported(pub Check);

#[async_trait(?Send)]
impl CiSystem for Reported {
    async fn build(&self, build: &BuildRef) -> Result<FoundBuild, Error> {
        let Check { name, link, description, .. } = &self.0;
        let url = link.starts_with("https://").then(|| Masked::new(link));
        let facts = Build { job: Some(Masked::new(name)), url, ..Build::default() };
        let mut found = FoundBuild { build: build.clone(), facts, ..FoundBuild::default() };
        let headline = if description.is_empty() { format!("{name} failed") } else { description.clone() };
        found.stated.outcome = Outcome::Failed;
        found.stated.failures.add(Finding {
            kind: Kind::Step,
            name: name.clone(),
            message: format!("{headline}\nThis is GitHub's word alone, and no log was read.\n{link}"),
            headline: Some(headline),
            ..Finding::default()
        });
        Ok(found)
    }

    async fn all_files(&self, _: &BuildRef) -> Result<Files, Error> {
        Ok(Files::new())
    }

    async fn earlier_builds(&self, _: &BuildRef, _: usize) -> Result<Vec<BuildRef>, Error> {
        Ok(Vec::new())
    }
}
