//! How a closed issue ended. No field says so, so its timeline is read.

use super::{GitHub, MINUTE, items};
use crate::formats::changes;
use crate::labels::short_commit;
use crate::model::{Error, Link, Masked};
use crate::vocabulary::time;
use serde_json::Value;

/// How long before the close a pull request may have merged, and be taken for the fix.
const FIX_WINDOW: std::ops::Range<i64> = -MINUTE..14 * 24 * 60 * MINUTE;

impl GitHub<'_> {
    pub async fn resolution(&self, repo: &str, number: u64) -> Result<Link, Error> {
        let mut events = Vec::new();
        let path = format!("/repos/{repo}/issues/{number}/timeline?per_page=100");
        let has_more = self.pages(path, &mut |page| events.extend(items(page).cloned())).await?;
        let closed = events.iter().rfind(|event| event["event"] == "closed").unwrap_or(&Value::Null);
        let found = duplicate(&events, repo).or_else(|| merged_fix(&events, closed)).or_else(|| commit(closed, repo));
        let otherwise =
            if has_more { "its timeline is too long to read" } else { "closed with no fix that links to it" };
        Ok(found.unwrap_or_else(|| link(otherwise, &format!("{repo}/issues/{number}"))))
    }
}

fn link(label: &str, path: &str) -> Link {
    Link { label: Masked::new(label), url: Masked::new(format!("https://github.com/{path}")) }
}

fn duplicate(events: &[Value], repo: &str) -> Option<Link> {
    let other = events.iter().rev().find_map(|event| {
        let named = regex!(r"(?i-u)\bdup(?:licate|e)? of:? +\S*(?:#|/issues/)\d+").find(event["body"].as_str()?)?;
        changes::read_message(named.as_str(), None).mentions.pop()
    })?;
    let repo = other.repo.as_deref().unwrap_or(repo);
    Some(link(&format!("duplicate of #{}", other.number), &format!("{repo}/issues/{}", other.number)))
}

/// The pull request that merged nearest to the close. That is a guess, and is worded as one.
fn merged_fix(events: &[Value], closed: &Value) -> Option<Link> {
    let time_of = |value: &Value| time::rfc3339(value.as_str()?);
    let closed_at = time_of(&closed["created_at"])?;
    let candidates = events.iter().filter_map(|event| {
        let pull = &event["source"]["issue"];
        let before_close = closed_at - time_of(&pull["pull_request"]["merged_at"])?;
        FIX_WINDOW.contains(&before_close).then_some((before_close.abs(), pull))
    });
    let (_, pull) = candidates.min_by_key(|(distance, _)| *distance)?;
    let address = regex!(r"^https://[\w.-]+/([\w-]+/[\w.-]+/pull/(\d+))$").captures(pull["html_url"].as_str()?)?;
    Some(link(
        &format!("probably fixed by #{} {}", &address[2], pull["title"].as_str().unwrap_or_default()),
        &address[1],
    ))
}

fn commit(closed: &Value, repo: &str) -> Option<Link> {
    let sha = closed["commit_id"].as_str().filter(|sha| regex!("^[0-9a-f]{40}$").is_match(sha))?;
    Some(link(&format!("closed by commit {}", short_commit(sha)), &format!("{repo}/commit/{sha}")))
}
