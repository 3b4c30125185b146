//! What Prowlight needs of a CI system. To add one, implement `CiSystem` and list it in `systems`.

use super::link::Link;
use super::prow::Prow;
use super::{Files, Platform};
use crate::model::{Build, Cause, Error, Gap};
use async_trait::async_trait;
use std::rc::Rc;

/// Those that links can lead to, in the order in which they are asked.
pub fn systems(platform: &Rc<Platform>) -> Vec<Rc<dyn CiSystem>> {
    vec![Rc::new(Prow { platform: platform.clone() })]
}

#[async_trait(?Send)]
pub trait CiSystem {
    /// Makes no request.
    fn owns(&self, _link: &Link) -> bool {
        false
    }

    /// For a link that it owns. A job gives at most `count` builds.
    async fn resolve(&self, _link: &Link, _count: usize) -> Result<Target, Error> {
        Err(Error::new(Cause::Input, "This link cannot be opened."))
    }

    async fn build(&self, build: &BuildRef) -> Result<FoundBuild, Error>;

    /// Every file, and not only those that cards are made from.
    async fn all_files(&self, build: &BuildRef) -> Result<Files, Error>;

    /// At least those that match a glob, where that is quicker to list than all.
    async fn files_like(&self, build: &BuildRef, _glob: &str) -> Result<Files, Error> {
        self.all_files(build).await
    }

    /// Up to `count` builds of the same job, newest first.
    async fn earlier_builds(&self, build: &BuildRef, count: usize) -> Result<Vec<BuildRef>, Error>;
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BuildRef {
    pub id: String,
    /// A link that Prowlight opens. Only a build that has one is cached.
    pub link: Option<String>,
}

/// A build, and the system to ask for more about it.
#[derive(Clone)]
pub struct Origin {
    pub system: Rc<dyn CiSystem>,
    pub build: BuildRef,
}

#[derive(Default)]
pub struct FoundBuild {
    pub build: BuildRef,
    /// What its address says, for what its own records leave out.
    pub facts: Build,
    /// Those that cards are made from.
    pub files: Files,
    /// `all_files` can tell of more.
    pub has_more_files: bool,
    pub gaps: Vec<Gap>,
    pub warnings: Vec<String>,
}

pub enum Target {
    /// With the path of the file in it that the link points at.
    Build(Box<FoundBuild>, Option<String>),
    Files(Files),
    List(BuildList),
}

pub struct BuildList {
    pub of: ListOf,
    pub builds: Vec<BuildRef>,
}

/// Each with its name or number.
#[derive(Clone, PartialEq)]
pub enum ListOf {
    Job(String),
    Pull(String),
}
