//! Turns what the user gave into files to read, or lists of builds.

use super::ci::{self, CiSystem, FoundBuild, Many, Origin, Target};
use super::folders::Folders;
use super::github::GitHub;
use super::link::{self, Anchor, Link, refused};
use super::{File, Files, Platform, layout};
use crate::formats::Findings;
use crate::model::{Build, Error, Gap, Masked, Purpose};
use std::rc::Rc;

pub enum Source {
    Url(String),
    /// Files that the user named one by one, and that are read whatever their paths.
    Files(Files),
    /// The files of a folder, whose layout says which are read.
    Folder(Files),
    /// The builds before the local one.
    Earlier(Folders),
    /// What could not even be opened, with its name.
    Unreadable(String, Error),
}

#[derive(Default)]
pub struct Resolved {
    pub files: Files,
    /// Those of the files that the user named.
    pub named: Files,
    /// The file that a link points at within its build.
    pub linked_file: Option<Masked>,
    pub anchor: Option<Anchor>,
    /// What the build's address says of it.
    pub facts: Option<Build>,
    pub origin: Option<Origin>,
    /// The origin has files beyond these.
    pub has_more_files: bool,
    pub stated: Findings,
    pub many: Vec<Many>,
    /// Not everyone may read all of it, so its text must stay out of searches.
    pub is_private: bool,
    /// The issue that was opened, which is no match for its own failures.
    pub own_issue: Option<(String, u64)>,
    /// The link, if it is fit to be stored.
    pub recent_link: Option<String>,
    pub gaps: Vec<Gap>,
    pub warnings: Vec<String>,
}

pub struct Resolver<'a> {
    pub platform: &'a Rc<Platform>,
    pub token: Option<&'a str>,
    pub offline: bool,
}

impl Resolver<'_> {
    pub async fn resolve(&self, sources: Vec<Source>) -> Resolved {
        let mut resolved = Resolved::default();
        let mut local = Files::new();
        let mut is_named = Vec::new();
        for source in sources {
            match source {
                Source::Url(links) => {
                    for link in link::each(&links) {
                        if let Err(error) = self.follow(link, &mut resolved).await {
                            resolved.gaps.push(Gap::new("a link", Purpose::Failures, error));
                        }
                    }
                }
                Source::Files(files) => {
                    local.extend(files);
                    is_named.resize(local.len(), true);
                }
                Source::Folder(files) => {
                    local.extend(files);
                    is_named.resize(local.len(), false);
                }
                Source::Earlier(folders) => resolved.origin = resolved.origin.or(Some(folders.into_origin())),
                Source::Unreadable(name, error) => {
                    resolved.gaps.push(Gap::new(&name, Purpose::Failures, error.about(&name)))
                }
            }
        }
        // A build beside other links is one of a survey.
        if let Some(origin) = resolved.origin.take_if(|origin| origin.build.link.is_some() && !resolved.many.is_empty())
        {
            resolved.many.insert(0, Many::Builds(vec![origin.build]));
            (resolved.files, resolved.facts) = (Files::new(), None);
        }
        resolved.is_private |= !local.is_empty();
        let first_local = resolved.files.len();
        resolved.files.extend(layout::without_common_folder(local));
        layout::make_paths_unique(&mut resolved.files);
        let named = resolved.files[first_local..].iter().zip(is_named).filter(|(_, is_named)| *is_named);
        resolved.named.extend(named.map(|(file, _)| file.clone()));
        resolved
    }

    async fn follow(&self, pasted: &str, resolved: &mut Resolved) -> Result<(), Error> {
        let link = Link::parse(pasted)?;
        if self.offline {
            return Err(refused("A link cannot be opened with --offline."));
        }
        if let Some(issue) = link.issue() {
            return self.add_issue(issue?, resolved).await;
        }
        let Some(system) = ci::systems(self.platform, self.token).into_iter().find(|system| system.owns(&link)) else {
            let (name, address) = link.download();
            resolved.files.push(File::remote(name, 0, address));
            // The host may be a private one that only this user can reach.
            resolved.is_private = true;
            return Ok(());
        };
        let mut address = None;
        match system.resolve(&link).await? {
            Target::Files(files) => {
                resolved.files.extend(files);
                return Ok(());
            }
            Target::Build(found, _) if resolved.facts.is_some() => {
                address = found.build.link.clone();
                resolved.many.push(Many::Builds(vec![found.build]));
            }
            Target::Build(found, linked_file) => {
                // One build has many links, and is to be listed once.
                address = found.build.link.clone();
                // The answer to a build's own log or results is its cards.
                let is_for_viewer = |path: &&String| !layout::is_build_log(path) && !layout::may_hold_results(path);
                resolved.anchor =
                    link.anchor().or(linked_file.as_ref().filter(is_for_viewer).map(|path| (path.clone(), None)));
                resolved.add_build(system, *found, linked_file.map(Masked::new));
            }
            Target::Many(many) => resolved.many.push(many),
        }
        let address = address.unwrap_or(pasted.to_owned());
        if Masked::new(&address) == address.as_str() {
            resolved.recent_link =
                Some(resolved.recent_link.take().map_or(address.clone(), |earlier| format!("{earlier} {address}")));
        }
        Ok(())
    }

    async fn add_issue(&self, (repo, number): (String, u64), resolved: &mut Resolved) -> Result<(), Error> {
        let github = GitHub::new(self.platform, self.token);
        let (thread, fault) = github.thread(&repo, number).await?;
        let gap = |fault: Error| Gap::new("some comments", Purpose::Failures, fault.about("Some comments are missing"));
        resolved.gaps.extend(fault.map(gap));
        resolved.files.push(File::local(format!("issue-{number}.md"), thread.into()));
        // With a token, the repository may be a private one.
        resolved.is_private |= self.token.is_some() && !self.platform.site.repos.contains_key(&repo);
        resolved.own_issue = Some((repo, number));
        Ok(())
    }
}

impl Resolved {
    fn add_build(&mut self, system: Rc<dyn CiSystem>, found: FoundBuild, linked_file: Option<Masked>) {
        self.named.extend(found.files.iter().find(|file| Some(&file.path) == linked_file.as_ref()).cloned());
        self.linked_file = linked_file;
        self.facts = Some(found.facts);
        self.origin = Some(Origin { system, build: found.build });
        self.has_more_files = found.has_more_files;
        self.is_private |= found.is_private;
        self.stated = found.stated;
        self.files.extend(found.files);
        self.gaps.extend(found.gaps);
        self.warnings.extend(found.warnings);
    }
}
