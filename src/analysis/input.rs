//! Turns links into files.

use super::{Analysis, Source, layout};
use crate::explain::secrets::safe;
use crate::report::{Build, file_name, size_label};
use crate::sources::url::{self, Place, Target};
use crate::sources::{File, Files, Site, job};
use crate::text::encode_path;

#[derive(Default)]
pub struct Input {
    pub files: Files,
    /// What the build's path says, for what its own records leave out.
    pub build: Option<Build>,
    /// The file that the link points at.
    pub named_file: Option<String>,
    /// A job or a pull request was opened: there are builds to list rather than files to read.
    pub is_list: bool,
    pub problems: Vec<String>,
}

impl Analysis {
    pub(super) async fn resolve(&self, sources: Vec<Source>) -> Input {
        let (mut input, mut local) = (Input::default(), Files::new());
        self.state.borrow_mut().is_public = true;
        for source in sources {
            match source {
                Source::Files(files) => local.extend(files),
                Source::Url(link) => {
                    self.progress("Finding the build", 0, 0);
                    if let Err(problem) = self.resolve_url(&link, &mut input).await {
                        input.problems.push(problem);
                    }
                }
            }
        }
        self.state.borrow_mut().is_public &= local.is_empty();
        input.files.extend(layout::without_common_folder(local));
        layout::make_paths_unique(&mut input.files);
        input
    }

    async fn resolve_url(&self, link: &str, input: &mut Input) -> Result<(), String> {
        let target = url::parse(link, &self.site)?;
        if self.options.borrow().offline {
            return Err("A link cannot be opened with --offline.".to_owned());
        }
        // Any other link may carry credentials.
        if matches!(target, Target::Build { .. } | Target::Job(_) | Target::Pull(_)) && safe(link) == link {
            self.state.borrow_mut().recent_link = Some(link.to_owned());
        }
        let storage = self.storage();
        match target {
            Target::Build { places, within } => {
                let mut build = storage.find_build(&places).await?;
                if !build.is_listed {
                    input.problems.push(format!(
                        "The bucket {} cannot be listed, so only files with the usual names were read.",
                        build.place.bucket
                    ));
                }
                input.problems.extend(build.passed_over.iter().map(|file| {
                    format!(
                        "{} was not read for failures: it is {}, and not named as JUnit.",
                        file.path,
                        size_label(file.size)
                    )
                }));
                let is_folder = |path: &str| {
                    link.contains(&format!("{path}/"))
                        || build.files.iter().any(|file| file.path.starts_with(&format!("{path}/")))
                };
                input.named_file =
                    within.filter(|path| file_name(path).contains('.') && !path.ends_with(".json") && !is_folder(path));
                let unlisted =
                    input.named_file.as_ref().filter(|path| build.files.iter().all(|file| file.path != **path));
                build.files.extend(unlisted.map(|path| storage.file(&build.place, path, 0)));
                let mut state = self.state.borrow_mut();
                if state.bucket.is_none() {
                    input.build = Some(build_at(&build.place, &self.site));
                    (state.bucket, state.anchor) = (Some((build.place, !build.is_listed)), url::anchor(link));
                    input.files.extend(build.files);
                } else {
                    let folder = file_name(&build.place.path);
                    input.files.extend(build.files.iter().map(|file| file.renamed(&format!("{folder}/{}", file.path))));
                }
            }
            Target::Object(object) => {
                let (folder, name) = object.path.rsplit_once('/').unwrap_or(("", &object.path));
                input.files.push(storage.file(&object.with_path(folder), name, 0));
            }
            Target::Job(folder) => {
                self.read_job(&folder).await?;
                input.is_list = true;
            }
            Target::Pull(folders) => {
                self.read_pull(&folders).await?;
                input.is_list = true;
            }
            Target::Issue { repo, number } => {
                let (thread, fault) = self.github().thread(&repo, number).await?;
                input.problems.extend(fault.map(|fault| format!("Some comments are missing. {fault}")));
                input.files.push(File::local(format!("issue-{number}.md"), thread.into()));
                let mut state = self.state.borrow_mut();
                // With a token, the repository may be a private one.
                state.is_public &= self.options.borrow().token.is_none() || self.site.repos.contains_key(&repo);
                state.own_issue = Some((repo, number));
            }
            Target::Plain(url) => {
                // The host may be a private one that only this user can reach.
                self.state.borrow_mut().is_public = false;
                input.files.push(File::remote(url::last_segment(&url), 0, url.clone()));
            }
        }
        Ok(())
    }
}

pub fn build_at(place: &Place, site: &Site) -> Build {
    let facts = job::facts(place);
    let prow = site
        .hosts
        .iter()
        .filter(|(_, host)| host.bucket == place.bucket)
        .min_by_key(|(name, _)| name.contains("gubernator"));
    Build {
        url: prow.map(|(name, _)| format!("https://{name}/view/gs/{}/{}", place.bucket, encode_path(&place.path))),
        repo: facts.repo.or_else(|| facts.pull.and(prow?.1.repo.clone())),
        job: facts.job,
        job_folder: facts.job_folder.map(|folder| folder.to_string()),
        id: Some(facts.id),
        pull: facts.pull,
        ..Build::default()
    }
}
