//! Lists, searches and threads of issues.

use super::{GitHub, MINUTE, items};
use crate::model::{Cause, Error};
use crate::related::Issue;
use crate::text::{encode, stable_hash};
use crate::vocabulary::time;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

const LIST_FRESH: i64 = 15 * MINUTE;
const SEARCH_FRESH: i64 = 60 * MINUTE;
const RECENTLY_CLOSED: i64 = 365 * 24 * 60 * MINUTE;

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    /// When the last complete download began.
    fetched: Option<i64>,
    issues: Vec<Issue>,
}

impl Saved {
    fn is_younger_than(&self, age: i64, now: i64) -> bool {
        self.fetched.is_some_and(|fetched| now - fetched < age)
    }
}

impl GitHub<'_> {
    /// Gives the open and recently closed issues with any of the labels: first the cached ones, then the rest.
    pub async fn labelled_issues(&self, repo: &str, each: &mut dyn FnMut(&[Issue])) -> Result<(), Error> {
        let labels = self.platform.site.labels_of(repo);
        let key = format!("issues-1/{}/{repo}/{}", self.api(), labels.join(","));
        let saved: Saved = self.platform.cached(self.shelf(), &key).await.unwrap_or_default();
        let now = self.now();
        each(&saved.issues);
        if saved.is_younger_than(LIST_FRESH, now) {
            return Ok(());
        }
        let since = |time: i64| encode(&time::format(time).unwrap_or_default());
        let states = match saved.fetched {
            Some(fetched) => vec![format!("all&since={}", since(fetched - MINUTE))],
            None => vec!["open".to_owned(), format!("closed&since={}", since(now - RECENTLY_CLOSED))],
        };
        let mut issues: BTreeMap<u64, Issue> = saved.issues.into_iter().map(|issue| (issue.number, issue)).collect();
        let mut add = |page: &Value| {
            let page = Issue::list_from_json(page).unwrap_or_default();
            each(&page);
            issues.extend(page.into_iter().map(|issue| (issue.number, issue)));
        };
        let outcome = self.each_list(repo, &states, labels, &mut add).await;
        let fetched = if outcome.is_ok() { Some(now) } else { saved.fetched };
        self.platform.cache(self.shelf(), &key, &Saved { fetched, issues: issues.into_values().collect() }).await;
        outcome
    }

    /// Labels in one request would mean all of them at once.
    async fn each_list(
        &self,
        repo: &str,
        states: &[String],
        labels: &[String],
        each: &mut dyn FnMut(&Value),
    ) -> Result<(), Error> {
        for state in states {
            for label in labels {
                let path =
                    format!("/repos/{repo}/issues?labels={}&sort=updated&per_page=100&state={state}", encode(label));
                self.pages(path, each).await?;
            }
        }
        Ok(())
    }

    pub async fn search(&self, query: &str) -> Result<Vec<Issue>, Error> {
        // The query may come from a private log, so only its hash is kept.
        let key = format!("search-1/{}/{:x}", self.api(), stable_hash(query));
        let saved: Saved = self.platform.cached(self.shelf(), &key).await.unwrap_or_default();
        if saved.is_younger_than(SEARCH_FRESH, self.now()) {
            return Ok(saved.issues);
        }
        let found = self.page(&format!("/search/issues?q={}&per_page=20", encode(query))).await?;
        let saved = Saved { fetched: Some(self.now()), issues: Issue::list_from_json(&found.body).unwrap_or_default() };
        self.platform.cache(self.shelf(), &key, &saved).await;
        Ok(saved.issues)
    }

    /// An issue's title, body and comments as one text, and why comments are missing if they are.
    pub async fn thread(&self, repo: &str, number: u64) -> Result<(String, Option<Error>), Error> {
        let issue = self.page(&format!("/repos/{repo}/issues/{number}")).await?.body;
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let mut parts: Vec<String> = [&issue["title"], &issue["body"]].into_iter().filter_map(text).collect();
        if issue["comments"].as_u64() == Some(0) {
            return Ok((parts.join("\n\n"), None));
        }
        let mut add = |page: &Value| parts.extend(items(page).filter_map(|comment| text(&comment["body"])));
        let fault = match self.pages(format!("/repos/{repo}/issues/{number}/comments?per_page=100"), &mut add).await {
            Ok(has_more) => has_more.then(|| Error::new(Cause::Limit, "the thread is too long")),
            Err(error) => Some(error),
        };
        Ok((parts.join("\n\n"), fault))
    }
}
