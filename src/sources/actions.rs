//! GitHub Actions. A job's log is its one file, and without that its failed steps and annotations must do.

use super::ci::{BuildRef, CiSystem, FoundBuild, Many, Target};
use super::github::{GitHub, checks};
use super::link::{Link, refused};
use super::{File, Files, Platform};
use crate::formats::Finding;
use crate::model::{Build, Error, Gap, Kind, Masked, Outcome, Purpose};
use crate::related::repo;
use crate::vocabulary::SourceLine;
use async_trait::async_trait;
use serde_json::Value;
use std::rc::Rc;

const LOG: &str = "job-log.txt";

pub struct Actions {
    pub platform: Rc<Platform>,
    pub token: Option<String>,
}

/// The repository, the run, and any job in it.
fn address(link: &Link) -> Option<(String, u64, Option<u64>)> {
    let ("github.com", [owner, name, "actions", "runs", run, rest @ ..]) = (link.host.as_str(), &link.segments()[..])
    else {
        return None;
    };
    let job = if let ["job" | "jobs", job, ..] = rest { Some(job.parse().ok()?) } else { None };
    Some((Some(format!("{owner}/{name}")).filter(|name| repo::is_valid(name))?, run.parse().ok()?, job))
}

fn reference(repo: &str, run: u64, job: u64) -> BuildRef {
    BuildRef { id: job.to_string(), link: Some(format!("https://github.com/{repo}/actions/runs/{run}/job/{job}")) }
}

#[async_trait(?Send)]
impl CiSystem for Actions {
    fn owns(&self, link: &Link) -> bool {
        address(link).is_some()
    }

    async fn resolve(&self, link: &Link) -> Result<Target, Error> {
        let (repo, run, job) = address(link).ok_or_else(|| refused("This link names no run."))?;
        let mut builds = Vec::from_iter(job.map(|job| reference(&repo, run, job)));
        if job.is_none() {
            let mut jobs = self.github().jobs_of_run(&repo, run).await?;
            // Each job costs calls, so those that passed are read only where no other is left.
            if jobs.iter().any(|job| checks::outcome(job) == Some(Outcome::Failed)) {
                jobs.retain(|job| checks::outcome(job) == Some(Outcome::Failed));
            }
            builds.extend(jobs.iter().filter_map(|job| Some(reference(&repo, run, job["id"].as_u64()?))));
        }
        match &builds[..] {
            [] => Err(refused("This run has no jobs.")),
            [only] => Ok(Target::Build(Box::new(self.build(only).await?), None)),
            _ => Ok(Target::Many(Many::Builds(builds))),
        }
    }

    async fn build(&self, build: &BuildRef) -> Result<FoundBuild, Error> {
        let link = build.link.as_deref().unwrap_or_default();
        let Some((repo, _, Some(id))) = address(&Link::parse(link)?) else {
            return Err(refused("This link names no job."));
        };
        let github = self.github();
        let job = github.job(&repo, id).await?;
        let text = |key: &str| job[key].as_str().map(Masked::new);
        let facts = Build {
            job: text("name"),
            id: Some(Masked::new(&build.id)),
            url: Some(Masked::new(link)),
            started: text("started_at"),
            ended: text("completed_at"),
            commit: text("head_sha"),
            repo: Some(Masked::new(&repo)),
            ..Build::default()
        };
        // With a token, the repository may be a private one.
        let is_private = self.token.is_some() && !self.platform.site.repos.contains_key(&repo);
        let mut found = FoundBuild { build: build.clone(), facts, is_private, ..FoundBuild::default() };
        found.stated.outcome = checks::outcome(&job).unwrap_or(Outcome::Aborted);
        if found.stated.outcome != Outcome::Failed {
            return Ok(found);
        }
        match github.log(&repo, id).await {
            Ok(log) => found.files.push(File::local(LOG, log)),
            Err(error) => {
                let advice = format!("The log was not read: {error}. Download it from {link} and drop it here.");
                found.gaps.push(Gap::new(link, Purpose::Failures, Error::new(error.cause, advice)));
                let annotations = github.annotations(&repo, id).await;
                found.gaps.extend(
                    annotations
                        .as_ref()
                        .err()
                        .map(|error| Gap::new("its annotations", Purpose::Failures, error.clone())),
                );
                found.stated.failures.add(failed_step(&job, &annotations.unwrap_or_default()));
            }
        }
        Ok(found)
    }

    async fn all_files(&self, build: &BuildRef) -> Result<Files, Error> {
        Ok(self.build(build).await?.files)
    }

    async fn earlier_builds(&self, _: &BuildRef, _: usize) -> Result<Vec<BuildRef>, Error> {
        Ok(Vec::new())
    }
}

impl Actions {
    fn github(&self) -> GitHub<'_> {
        GitHub::new(&self.platform, self.token.as_deref())
    }
}

/// The runner's own annotations have `.github` for their path, and say the least.
fn failed_step(job: &Value, annotations: &[Value]) -> Finding {
    let steps = job["steps"].as_array().into_iter().flatten();
    let failed: Vec<&str> = steps
        .filter(|step| checks::outcome(step) == Some(Outcome::Failed))
        .filter_map(|step| step["name"].as_str())
        .collect();
    let place = |note: &Value| {
        let file = note["path"].as_str().filter(|path| *path != ".github")?.to_owned();
        Some(SourceLine { file, line: note["start_line"].as_u64()? as u32 })
    };
    let mut errors: Vec<&Value> = annotations.iter().filter(|note| note["annotation_level"] == "failure").collect();
    errors.sort_by_key(|note| place(note).is_none());
    let said = |note: &&Value| {
        let at = place(note).map_or_default(|place| format!("{}:{}: ", place.file, place.line));
        at + note["message"].as_str().unwrap_or_default()
    };
    Finding {
        kind: Kind::Step,
        name: if failed.is_empty() { job["name"].as_str().unwrap_or_default().to_owned() } else { failed.join(", ") },
        headline: errors.first().and_then(|note| note["message"].as_str()?.lines().next()).map(str::to_owned),
        location: errors.first().and_then(|note| place(note)),
        message: errors.iter().map(said).collect::<Vec<_>>().join("\n"),
        ..Finding::default()
    }
}
