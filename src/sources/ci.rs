//! What Prowlight needs of a CI system. To add one, implement `CiSystem` and list it in `systems`.

use super::actions::Actions;
use super::gcs::Place;
use super::link::{Link, refused};
use super::prow::Prow;
use super::{Files, Platform};
use crate::formats::Findings;
use crate::model::{Build, Error, Gap, Run};
use async_trait::async_trait;
use std::rc::Rc;

/// Those that links can lead to, in the order in which they are asked.
pub fn systems(platform: &Rc<Platform>, token: Option<&str>) -> Vec<Rc<dyn CiSystem>> {
    let actions = Actions { platform: platform.clone(), token: token.map(str::to_owned) };
    vec![Rc::new(actions), Rc::new(Prow { platform: platform.clone() })]
}

/// The system that a build's link leads to.
pub fn owner(platform: &Rc<Platform>, token: Option<&str>, link: &str) -> Result<Rc<dyn CiSystem>, Error> {
    let link = Link::parse(link)?;
    systems(platform, token)
        .into_iter()
        .find(|system| system.owns(&link))
        .ok_or_else(|| refused("This link names no build."))
}

#[async_trait(?Send)]
pub trait CiSystem {
    /// Makes no request.
    fn owns(&self, _link: &Link) -> bool {
        false
    }

    /// For a link that it owns.
    async fn resolve(&self, _link: &Link) -> Result<Target, Error> {
        Err(refused("This link cannot be opened."))
    }

    async fn build(&self, build: &BuildRef) -> Result<FoundBuild, Error>;

    /// The build with at least those of the named files that it has, where that is cheaper than finding all.
    async fn peek(&self, build: &BuildRef, _names: &[&str]) -> Result<FoundBuild, Error> {
        self.build(build).await
    }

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

impl From<&Run> for BuildRef {
    fn from(run: &Run) -> Self {
        Self { id: run.id.to_string(), link: run.url.as_deref().map(str::to_owned) }
    }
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
    /// What the system itself says of it.
    pub stated: Findings,
    /// Not everyone may read it.
    pub is_private: bool,
    pub gaps: Vec<Gap>,
    pub warnings: Vec<String>,
}

pub enum Target {
    /// With the path of the file in it that the link points at.
    Build(Box<FoundBuild>, Option<String>),
    Files(Files),
    Many(Many),
}

/// What a survey is made of. None of it has been looked up yet.
#[derive(Clone, Debug, PartialEq)]
pub enum Many {
    /// The first of these folders that has builds.
    Job(Vec<Place>),
    Dashboard {
        name: String,
        tab: Option<String>,
        bucket: String,
    },
    /// Any of these folders may hold its builds.
    Pull {
        repo: Option<String>,
        number: u64,
        folders: Vec<Place>,
    },
    Builds(Vec<BuildRef>),
}
