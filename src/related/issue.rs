//! An issue, as GitHub's REST API and `gh issue list --json` give it.

use crate::model::{IssueMatch, IssueRef, Masked, Strength};
use crate::vocabulary::time;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use std::rc::Rc;

/// Bodies run to megabytes of pasted log; what identifies a failure comes early.
const BODY_BYTES: usize = 12 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Issue {
    pub number: u64,
    pub title: String,
    pub body: Rc<str>,
    pub open: bool,
    /// RFC 3339.
    #[serde(default)]
    pub closed_at: Option<String>,
    /// From its URL, where it has one.
    pub repo: Option<String>,
    pub url: Option<String>,
}

impl Issue {
    /// Pull requests, which GitHub mixes in, give `None`.
    pub fn from_json(item: &Value) -> Option<Self> {
        let url = item["html_url"].as_str().or(item["url"].as_str()).unwrap_or_default();
        // Only an address of this form ever becomes a link.
        let parts = regex!(r"^https://[\w.-]+/([\w-]+/[\w.-]+)/issues/\d+$").captures(url);
        let mut body = item["body"].as_str().unwrap_or_default();
        body = &body[..body.floor_char_boundary(BODY_BYTES)];
        // A search gives the only view of a match in a comment.
        let fragments =
            item["text_matches"].as_array().into_iter().flatten().filter_map(|found| found["fragment"].as_str());
        item["pull_request"].is_null().then_some(Self {
            number: item["number"].as_u64()?,
            title: item["title"].as_str()?.to_owned(),
            body: [body].into_iter().chain(fragments).collect::<Vec<_>>().join("\n").into(),
            closed_at: item["closed_at"]
                .as_str()
                .or(item["closedAt"].as_str())
                .and_then(|at| time::format(time::rfc3339(at)?)),
            open: !item["state"].as_str().is_some_and(|state| state.eq_ignore_ascii_case("closed")),
            repo: parts.as_ref().map(|parts| parts[1].to_owned()),
            url: parts.map(|parts| parts[0].to_owned()),
        })
    }

    /// A list, a search result, pages of either, or one issue. `None` if the value is none of these.
    pub fn list_from_json(value: &Value) -> Option<Vec<Self>> {
        match value {
            Value::Array(items) => items.iter().map(Self::list_from_json).try_fold(Vec::new(), |mut all, issues| {
                all.extend(issues?);
                Some(all)
            }),
            _ if value["total_count"].is_u64() => Self::list_from_json(&value["items"]),
            _ => (value["number"].is_u64() && value["title"].is_string())
                .then(|| Self::from_json(value).into_iter().collect()),
        }
    }

    /// The same, but it holds only one issue's tree at a time.
    pub fn list_from_text(json: &RawValue) -> Option<Vec<Self>> {
        let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json.get()) else {
            return Self::list_from_json(&serde_json::from_str(json.get()).ok()?);
        };
        Some(items.into_iter().map(Self::list_from_text).collect::<Option<Vec<_>>>()?.concat())
    }

    pub fn matched(&self, repo: Option<&str>, strength: Strength, why: &str) -> IssueMatch {
        let named = named(&IssueRef { repo: self.repo.as_ref().map(Masked::new), number: self.number }, repo, why);
        IssueMatch {
            url: self.url.as_ref().map(Masked::new).or(named.url),
            title: Some(Masked::new(&self.title)),
            open: Some(self.open),
            closed_at: self.closed_at.as_ref().filter(|_| !self.open).map(Masked::new),
            strength,
            ..named
        }
    }
}

/// An issue that is known only by its number.
pub fn named(issue: &IssueRef, repo: Option<&str>, why: &str) -> IssueMatch {
    let other_repo = issue.repo.as_deref().filter(|own| repo.is_some_and(|repo| !repo.eq_ignore_ascii_case(own)));
    IssueMatch {
        number: issue.number,
        key: Masked::new(format!("{}#{}", other_repo.unwrap_or_default(), issue.number)),
        url: issue.url(repo).map(Masked::new),
        why: Masked::new(why),
        ..IssueMatch::default()
    }
}
