//! A pull request, the results that were reported on it, and the jobs of GitHub Actions.

use super::{GitHub, items};
use crate::model::{Cause, Error, Outcome};
use crate::scan::Blob;
use crate::text::encode;
use serde_json::Value;

pub struct PullRequest {
    pub head: String,
    pub is_private: bool,
    /// The latest of each name: commit statuses, which Prow reports, and check runs.
    pub checks: Vec<Check>,
    /// Why the check runs are missing, as they are for a token that may not read them.
    pub refusal: Option<Error>,
}

#[derive(Clone)]
pub struct Check {
    pub name: String,
    pub description: String,
    pub link: String,
    /// Prow reports an aborted job as failed.
    pub result: Outcome,
    pub is_status: bool,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// Of a status, a check run or a job. Nothing, for one that was skipped.
pub fn outcome(check: &Value) -> Option<Outcome> {
    Some(match check["conclusion"].as_str().or(check["state"].as_str()) {
        Some("skipped" | "neutral" | "stale") => return None,
        Some("success") => Outcome::Passed,
        Some("cancelled") => Outcome::Aborted,
        Some("pending") | None => Outcome::Running,
        Some(_) => Outcome::Failed,
    })
}

impl GitHub<'_> {
    async fn all(&self, path: String, key: Option<&str>) -> Result<Vec<Value>, Error> {
        let mut all = Vec::new();
        let has_more =
            self.pages(path, &mut |page| all.extend(items(key.map_or(page, |key| &page[key])).cloned())).await?;
        if has_more { Err(Error::new(Cause::Limit, "GitHub's list is too long to read.")) } else { Ok(all) }
    }

    pub async fn pull_request(&self, repo: &str, number: u64) -> Result<PullRequest, Error> {
        let pull = self.page(&format!("/repos/{repo}/pulls/{number}")).await?.body;
        let head = text(&pull["head"]["sha"]);
        let commit = format!("/repos/{repo}/commits/{}", encode(&head));
        let (statuses, runs) = futures::join!(
            self.all(format!("{commit}/status?per_page=100"), Some("statuses")),
            self.all(format!("{commit}/check-runs?per_page=100"), Some("check_runs")),
        );
        let check = |check: &Value| {
            let is_status = check["context"].is_string();
            let (name, link) = if is_status { ("context", "target_url") } else { ("name", "details_url") };
            let said = text(if is_status { &check["description"] } else { &check["output"]["title"] });
            // Prow pads its own words, and adds the base commit.
            let description = said.split("BaseSHA:").next()?.trim().to_owned();
            Some(Check {
                name: text(&check[name]),
                description,
                link: text(&check[link]),
                result: outcome(check)?,
                is_status,
            })
        };
        let checks = statuses?.iter().chain(runs.iter().flatten()).filter_map(check).collect();
        Ok(PullRequest { head, is_private: pull["base"]["repo"]["private"] == true, checks, refusal: runs.err() })
    }

    /// As many as a few pages hold.
    pub async fn changed_files(&self, repo: &str, number: u64) -> Result<Vec<String>, Error> {
        let mut paths = Vec::new();
        let mut add = |page: &Value| paths.extend(items(page).map(|file| text(&file["filename"])));
        self.pages(format!("/repos/{repo}/pulls/{number}/files?per_page=100"), &mut add).await?;
        Ok(paths)
    }

    pub async fn jobs_of_run(&self, repo: &str, run: u64) -> Result<Vec<Value>, Error> {
        self.all(format!("/repos/{repo}/actions/runs/{run}/jobs?per_page=100"), Some("jobs")).await
    }

    pub async fn job(&self, repo: &str, id: u64) -> Result<Value, Error> {
        Ok(self.page(&format!("/repos/{repo}/actions/jobs/{id}")).await?.body)
    }

    /// A job is a check run with the same ID.
    pub async fn annotations(&self, repo: &str, job: u64) -> Result<Vec<Value>, Error> {
        self.all(format!("/repos/{repo}/check-runs/{job}/annotations?per_page=100"), None).await
    }

    /// It needs a token, even in a public repository, and lies behind a redirect that a browser may not follow.
    pub async fn log(&self, repo: &str, job: u64) -> Result<Blob, Error> {
        let token = self.token().ok_or_else(|| Error::new(Cause::Token, "GitHub gives it only for a token"))?;
        let url = format!("{}/repos/{repo}/actions/jobs/{job}/logs", self.api());
        let refused = |why: String| Error::new(Cause::Token, format!("GitHub did not give it ({why})"));
        let response = self.platform.get(&url, &[("authorization", format!("Bearer {token}"))]).await;
        let response = response.map_err(|_| refused("no answer that may be read".to_owned()))?;
        if response.status != 200 {
            return Err(refused(format!("status {}", response.status)));
        }
        match self.platform.store(response.body, 0).await? {
            (log, None) => Ok(log),
            (_, Some(fault)) => Err(Error::new(Cause::Network, format!("the download broke off ({fault})"))),
        }
    }
}
