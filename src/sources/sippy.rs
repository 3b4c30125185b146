//! The Jira bugs that Sippy links to an OpenShift test.

use super::Host;
use crate::explain::secrets::safe;
use crate::report::IssueMatch;
use crate::text::encode;

/// `None` if Sippy does not answer.
pub async fn bugs(host: &dyn Host, sippy: &str, test: &str) -> Option<Vec<IssueMatch>> {
    let url = format!("{}/api/tests/bugs?test={}", sippy.trim_end_matches('/'), encode(test));
    let bugs = host.get(&url, &[]).await.ok().filter(|response| response.status == 200)?.json().await.ok()?;
    let bug = |bug: &serde_json::Value| {
        let key = regex!(r"^[A-Z][A-Z0-9]*-(\d+)$").captures(bug["key"].as_str()?)?;
        Some(IssueMatch {
            number: key[1].parse().ok()?,
            key: key[0].to_owned(),
            url: Some(format!("https://redhat.atlassian.net/browse/{}", &key[0])),
            title: bug["summary"].as_str().map(safe),
            open: bug["status"]
                .as_str()
                .map(|status| !matches!(status.to_lowercase().as_str(), "closed" | "verified" | "done")),
            why: "Sippy links it to this test".to_owned(),
            ..IssueMatch::default()
        })
    };
    Some(bugs.as_array().into_iter().flatten().filter_map(bug).collect())
}
