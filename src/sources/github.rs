//! GitHub's REST API, used sparingly: without a token it allows 60 calls an hour and 10 searches a minute.

use super::Host;
use crate::formats::changes;
use crate::related::Issue;
use crate::report::{Change, Link};
use crate::scan::time;
use crate::text::encode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

const MINUTE: i64 = 60_000;
const LIST_FRESH: i64 = 15 * MINUTE;
const SEARCH_FRESH: i64 = 60 * MINUTE;
const RECENTLY_CLOSED: i64 = 365 * 24 * 60 * MINUTE;
/// Pages of 100 in one list.
const PAGES: usize = 3;
const PAGES_WITH_TOKEN: usize = 20;

pub struct GitHub<'a> {
    pub host: &'a dyn Host,
    pub api: &'a str,
    pub token: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    /// When the last complete download began.
    fetched: Option<i64>,
    /// It stopped at the few pages that are taken without a token.
    is_shallow: bool,
    issues: Vec<Issue>,
}

impl GitHub<'_> {
    /// The answer, and the path of its next page.
    async fn page(&self, path: &str) -> Result<(Value, Option<String>), String> {
        let (api, is_search) = (self.api.trim_end_matches('/'), path.starts_with("/search/"));
        let pause_key = format!("pause-1/{api}/{is_search}/{}", self.token.is_some());
        if let Some(until) = self.host.cached(&pause_key).await.filter(|until| *until > self.host.now()) {
            return Err(self.limited(until));
        }
        // Any further header would fail the browser's preflight.
        let accept = if is_search { "application/vnd.github.text-match+json" } else { "application/vnd.github+json" };
        let mut headers = vec![("accept", accept.to_owned())];
        headers.extend(self.token.as_ref().map(|token| ("authorization", format!("Bearer {token}"))));
        let response = self.host.get(&format!("{api}{path}"), &headers).await;
        let response = response.map_err(|_| "GitHub could not be reached. The search links still work.")?;
        let number = |name| response.header(name)?.parse::<i64>().ok();
        let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
        let until = number("retry-after")
            .map(|seconds| self.host.now() + seconds * 1000)
            .or(reset.map(|seconds| seconds * 1000));
        // The token goes with every page, so a next page must be on the same API.
        let next = response.header("link").and_then(|links| regex!(r#"<([^>]+)>; rel="next""#).captures(links));
        let next =
            next.and_then(|next| next[1].strip_prefix(api).filter(|path| path.starts_with('/')).map(str::to_owned));
        let status = response.status;
        let body = response.json().await;
        let says_limit =
            body.as_ref().is_ok_and(|body| body["message"].as_str().is_some_and(|text| text.contains("rate limit")));
        match status {
            200..300 => Ok((body.map_err(|cause| format!("GitHub could not be read: {cause}."))?, next)),
            403 | 429 if until.is_some() || says_limit || status == 429 => {
                let until = until.unwrap_or(self.host.now() + MINUTE);
                self.host.cache(&pause_key, &until).await;
                Err(self.limited(until))
            }
            401 => Err("GitHub refused the token. Replace or remove it.".to_owned()),
            403 | 404 | 410 | 422 => {
                Err("GitHub does not show that repository or issue. Check its name, or add a token if it is private."
                    .to_owned())
            }
            _ => Err(format!("GitHub answered with status {status}. The search links still work.")),
        }
    }

    fn limited(&self, until: i64) -> String {
        let clock = time::format(until).and_then(|time| Some(time.get(11..16)?.to_owned())).unwrap_or_default();
        let minutes =
            crate::report::counted(((until - self.host.now()).max(1) as usize).div_ceil(MINUTE as usize), "minute");
        let advice = if self.token.is_none() { ", and a token raises the limit" } else { "" };
        format!(
            "GitHub's rate limit is used up. It resumes in {minutes}, at {clock} UTC. The search links still work{advice}."
        )
    }

    /// Tells whether there are further pages.
    async fn pages(&self, path: String, each: &mut dyn FnMut(&Value)) -> Result<bool, String> {
        let mut next = Some(path);
        for _ in 0..if self.token.is_some() { PAGES_WITH_TOKEN } else { PAGES } {
            let Some(path) = next.take() else { break };
            let page;
            (page, next) = self.page(&path).await?;
            each(&page);
        }
        Ok(next.is_some())
    }

    /// Gives the open and recently closed issues with any of the labels: first the cached ones, then the rest.
    pub async fn labelled_issues(&self, repo: &str, labels: &[String], each: &dyn Fn(&[Issue])) -> Result<(), String> {
        let key = format!("issues-1/{}/{repo}/{}", self.api, labels.join(","));
        let (mut saved, now): (Saved, _) = (self.host.cached(&key).await.unwrap_or_default(), self.host.now());
        each(&saved.issues);
        if saved.is_shallow && self.token.is_some() {
            (saved.fetched, saved.is_shallow) = (None, false);
        }
        if saved.fetched.is_some_and(|fetched| now - fetched < LIST_FRESH) {
            return Ok(());
        }
        let since = |time: i64| encode(&time::format(time).unwrap_or_default());
        let states = match saved.fetched {
            Some(fetched) => vec![format!("all&since={}", since(fetched - MINUTE))],
            None => vec!["open".to_owned(), format!("closed&since={}", since(now - RECENTLY_CLOSED))],
        };
        let mut issues: BTreeMap<u64, Issue> = saved.issues.into_iter().map(|issue| (issue.number, issue)).collect();
        let mut outcome = Ok(());
        // Labels in one request would mean all of them at once.
        for (state, label) in states.iter().flat_map(|state| labels.iter().map(move |label| (state, encode(label)))) {
            let path = format!("/repos/{repo}/issues?labels={label}&sort=updated&per_page=100&state={state}");
            let mut add = |page: &Value| {
                let page = Issue::list_from_json(page).unwrap_or_default();
                each(&page);
                issues.extend(page.into_iter().map(|issue| (issue.number, issue)));
            };
            let has_more = self.pages(path, &mut add).await;
            outcome = has_more.map(|has_more| saved.is_shallow |= has_more && self.token.is_none());
            if outcome.is_err() {
                break;
            }
        }
        let fetched = if outcome.is_ok() { Some(now) } else { saved.fetched };
        self.host.cache(&key, &Saved { fetched, issues: issues.into_values().collect(), ..saved }).await;
        outcome
    }

    pub async fn search(&self, query: &str) -> Result<Vec<Issue>, String> {
        // The query may come from a private log, so only its hash is kept.
        let key = format!("search-1/{}/{:x}", self.api, crate::text::stable_hash(query));
        let is_fresh = |saved: &Saved| saved.fetched.is_some_and(|fetched| self.host.now() - fetched < SEARCH_FRESH);
        if let Some(saved) = self.host.cached(&key).await.filter(is_fresh) {
            return Ok(saved.issues);
        }
        let (found, _) = self.page(&format!("/search/issues?q={}&per_page=20", encode(query))).await?;
        let issues = Issue::list_from_json(&found).unwrap_or_default();
        let saved = Saved { fetched: Some(self.host.now()), issues, ..Saved::default() };
        self.host.cache(&key, &saved).await;
        Ok(saved.issues)
    }

    /// An issue's title, body and comments as one text, and why comments are missing if they are.
    pub async fn thread(&self, repo: &str, number: u64) -> Result<(String, Option<String>), String> {
        let (issue, _) = self.page(&format!("/repos/{repo}/issues/{number}")).await?;
        let mut parts: Vec<String> =
            ["title", "body"].iter().filter_map(|key| issue[key].as_str().map(str::to_owned)).collect();
        let mut fault = None;
        if issue["comments"].as_u64() != Some(0) {
            let mut add = |page: &Value| {
                parts.extend(items(page).filter_map(|comment| comment["body"].as_str().map(str::to_owned)))
            };
            let has_more = self.pages(format!("/repos/{repo}/issues/{number}/comments?per_page=100"), &mut add).await;
            fault = has_more.map_or_else(Some, |has_more| has_more.then(|| "The thread is too long.".to_owned()));
        }
        Ok((parts.join("\n\n"), fault))
    }

    /// How a closed issue ended. No field says so; a pull request that merged just before the close is a guess.
    pub async fn resolution(&self, repo: &str, number: u64) -> Result<Link, String> {
        let mut events = Vec::new();
        let path = format!("/repos/{repo}/issues/{number}/timeline?per_page=100");
        self.pages(path, &mut |page| events.extend(items(page).cloned())).await?;
        let link = |label: String, path: String| Link { label, url: format!("https://github.com/{path}") };
        let at = |value: &Value| time::rfc3339(value.as_str()?);
        let closed = events.iter().rfind(|event| event["event"] == "closed").unwrap_or(&Value::Null);
        let duplicate = events.iter().rev().find_map(|event| {
            let named = regex!(r"(?i-u)\bdup(?:licate|e)? of:? +\S*(?:#|/issues/)\d+").find(event["body"].as_str()?)?;
            changes::read_message(named.as_str(), None).mentions.pop()
        });
        let merged = events.iter().filter_map(|event| {
            let source = &event["source"]["issue"];
            let before_close = at(&closed["created_at"])? - at(&source["pull_request"]["merged_at"])?;
            let path =
                regex!(r"^https://[\w.-]+/([\w-]+/[\w.-]+/pull/(\d+))$").captures(source["html_url"].as_str()?)?;
            let label = format!("probably fixed by #{} {}", &path[2], source["title"].as_str().unwrap_or_default());
            (-MINUTE..14 * 24 * 60 * MINUTE)
                .contains(&before_close)
                .then(|| (before_close.abs(), link(label, path[1].to_owned())))
        });
        let commit = closed["commit_id"].as_str().filter(|sha| regex!("^[0-9a-f]{40}$").is_match(sha));
        Ok(match (duplicate, merged.min_by_key(|(distance, _)| *distance), commit) {
            (Some(other), ..) => link(
                format!("duplicate of #{}", other.number),
                format!("{}/issues/{}", other.repo.as_deref().unwrap_or(repo), other.number),
            ),
            (_, Some((_, pull)), _) => pull,
            (.., Some(sha)) => link(format!("closed by commit {}", &sha[..7]), format!("{repo}/commit/{sha}")),
            _ => link("closed with no fix that links to it".to_owned(), format!("{repo}/issues/{number}")),
        })
    }

    /// The merged pull requests between two commits, or the commits where nothing was merged, and whether
    /// GitHub left some out.
    pub async fn changes(&self, repo: &str, base: &str, head: &str) -> Result<(Vec<Change>, bool), String> {
        let (range, _) = self.page(&format!("/repos/{repo}/compare/{base}...{head}")).await?;
        let read =
            |commit: &Value| Some(changes::read_message(commit["commit"]["message"].as_str()?, commit["sha"].as_str()));
        let mut all: Vec<Change> = items(&range["commits"]).filter_map(read).collect();
        let is_cut = range["total_commits"].as_u64().is_some_and(|total| total > all.len() as u64);
        if all.iter().any(|change| change.pull.is_some()) {
            all.retain(|change| change.pull.is_some());
        }
        Ok((all, is_cut))
    }
}

fn items(page: &Value) -> impl Iterator<Item = &Value> {
    page.as_array().into_iter().flatten()
}
