//! The Jira bugs that Sippy links to an OpenShift test.

use super::Platform;
use crate::model::{IssueMatch, Masked};
use crate::text::encode;
use serde::Deserialize;

#[derive(Deserialize)]
struct Bug {
    key: String,
    summary: Option<String>,
    status: Option<String>,
}

/// `None` if Sippy does not answer.
pub async fn bugs(platform: &Platform, test: &str) -> Option<Vec<IssueMatch>> {
    let url = format!("{}/api/tests/bugs?test={}", platform.site.endpoints.sippy.trim_end_matches('/'), encode(test));
    let response = platform.get(&url, &[]).await.ok().filter(|response| response.status == 200)?;
    let bugs: Option<Vec<Bug>> = response.json().await.ok()?;
    Some(bugs.unwrap_or_default().into_iter().filter_map(Bug::into_match).collect())
}

impl Bug {
    fn into_match(self) -> Option<IssueMatch> {
        let key = regex!(r"^[A-Z][A-Z0-9]*-(\d+)$").captures(&self.key)?;
        let is_open = |status: String| !matches!(status.to_lowercase().as_str(), "closed" | "verified" | "done");
        Some(IssueMatch {
            number: key[1].parse().ok()?,
            key: Masked::new(&self.key),
            url: Some(Masked::new(format!("https://redhat.atlassian.net/browse/{}", self.key))),
            title: self.summary.map(Masked::new),
            open: self.status.map(is_open),
            why: Masked::new("Sippy links it to this test"),
            ..IssueMatch::default()
        })
    }
}
