//! The input, once it has been read.

use crate::model::{Masked, Retrieved};
use crate::sources::Files;
use crate::sources::ci::Origin;
use crate::sources::link::Anchor;
use crate::sources::resolve::Resolved;
use foldhash::HashSet;
use futures::lock::Mutex;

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
    /// Every file, once they are known.
    listed: Mutex<Option<Files>>,
}

impl Input {
    pub fn new(resolved: &Resolved, files: Files, main_log: Option<Masked>) -> Self {
        Self {
            listed: Mutex::new((!resolved.has_more_files).then(|| files.clone())),
            files,
            main_log: resolved.linked_file.clone().or(main_log),
            origin: resolved.origin.clone(),
            anchor: resolved.anchor.clone(),
            recent_link: resolved.recent_link.clone(),
            is_private: resolved.is_private,
            own_issue: resolved.own_issue.clone(),
        }
    }

    /// A remote build is listed in full only when this is first needed.
    pub async fn all_files(&self) -> Retrieved<Files> {
        let mut listed = self.listed.lock().await;
        let (None, Some(origin)) = (&*listed, &self.origin) else {
            return Retrieved::Whole(listed.clone().unwrap_or_default());
        };
        let mut more = match origin.system.all_files(&origin.build).await {
            Ok(more) => more,
            Err(error) => return Retrieved::Partial(self.files.clone(), error),
        };
        let known: HashSet<&Masked> = self.files.iter().map(|file| &file.path).collect();
        more.retain(|file| !known.contains(&file.path));
        Retrieved::Whole(listed.insert([self.files.clone(), more].concat()).clone())
    }
}
