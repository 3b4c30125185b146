//! The input, once it has been read.

use crate::model::{Masked, Retrieved};
use crate::sources::ci::{CiSystem, FoundBuild, Origin};
use crate::sources::link::Anchor;
use crate::sources::resolve::Resolved;
use crate::sources::{Files, bearing};
use foldhash::HashSet;
use futures::lock::Mutex;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Default)]
pub struct Input {
    /// Those that are known without a further listing.
    pub files: Files,
    pub main_log: Option<Masked>,
    /// The rest are as in `Resolved`.
    pub origin: Option<Origin>,
    pub anchor: Option<Anchor>,
    pub recent_link: Option<String>,
    pub is_private: bool,
    pub own_issue: Option<(String, u64)>,
    /// Those that later listings have added.
    further: RefCell<Files>,
    /// Every file, once they are known.
    listed: Mutex<Option<Files>>,
}

impl Input {
    pub fn new(resolved: &Resolved, files: Files, main_log: Option<Masked>) -> Self {
        Self {
            listed: Mutex::new((!resolved.has_more_files).then(|| files.clone())),
            files,
            further: RefCell::default(),
            main_log: main_log.or(resolved.linked_file.clone()),
            origin: resolved.origin.clone(),
            anchor: resolved.anchor.clone(),
            recent_link: resolved.recent_link.clone(),
            is_private: resolved.is_private,
            own_issue: resolved.own_issue.clone(),
        }
    }

    /// For one of a survey's builds.
    pub fn of_build(system: Rc<dyn CiSystem>, found: FoundBuild, files: Files) -> Self {
        Self {
            listed: Mutex::new((!found.has_more_files).then(|| files.clone())),
            files,
            origin: Some(Origin { system, build: found.build }),
            is_private: found.is_private,
            ..Self::default()
        }
    }

    pub fn has_unlisted_files(&self) -> bool {
        self.origin.is_some() && self.listed.try_lock().is_none_or(|listed| listed.is_none())
    }

    /// All files if they are known, and otherwise those that most likely bear on objects with these names. What
    /// cannot be listed now is told by `all_files`.
    pub async fn central_files(&self, names: &[String]) -> Files {
        let listed = self.listed.lock().await;
        let (None, Some(origin)) = (&*listed, &self.origin) else { return listed.clone().unwrap_or_default() };
        let more = origin.system.files_like(&origin.build, &bearing::central_glob(names)).await;
        self.with(more.unwrap_or_default())
    }

    /// A remote build is listed in full only when this is first needed.
    pub async fn all_files(&self) -> Retrieved<Files> {
        let mut listed = self.listed.lock().await;
        let (None, Some(origin)) = (&*listed, &self.origin) else {
            return Retrieved::Whole(listed.clone().unwrap_or_default());
        };
        match origin.system.all_files(&origin.build).await {
            Ok(more) => Retrieved::Whole(listed.insert(self.with(more)).clone()),
            Err(error) => Retrieved::Partial(self.with(Files::new()), error),
        }
    }

    /// Every file so far. One that was known stays the same `File`, and so is fetched once.
    fn with(&self, mut more: Files) -> Files {
        let mut further = self.further.borrow_mut();
        let known: HashSet<&Masked> = self.files.iter().chain(&*further).map(|file| &file.path).collect();
        more.retain(|file| !known.contains(&file.path));
        further.extend(more);
        [&self.files[..], &further].concat()
    }
}
