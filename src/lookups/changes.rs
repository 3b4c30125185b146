//! What was merged between a failure's last green and first red builds.

use super::{Context, Patch};
use crate::model::{Change, Error, Failure, FailureId, Masked};
use crate::related::queries;

/// The likeliest come first.
pub async fn find(context: &Context<'_>, id: FailureId) -> Result<Vec<Patch>, Error> {
    let Some(failure) = context.report.failure(id) else { return Ok(Vec::new()) };
    let Some(range) = failure.history.as_ref().and_then(|history| history.range.as_ref()) else {
        return Ok(Vec::new());
    };
    let (mut changes, is_cut) = context.github().changes(&range.repo, &range.from, &range.to).await?;
    for change in &mut changes {
        change.why = concern(change, failure).map(Masked::new);
    }
    changes.sort_by_key(|change| change.why.is_none());
    let mut patches = vec![Patch::Changes(id, changes)];
    if is_cut {
        let warning = "GitHub lists only the first 250 commits of a range. Its own page has the rest.";
        patches.push(Patch::Warning(warning.to_owned()));
    }
    Ok(patches)
}

/// Why a change may concern a failure.
fn concern(change: &Change, failure: &Failure) -> Option<String> {
    let mut named = change.fixes.iter().chain(&change.mentions);
    if let Some(issue) = named.find(|named| failure.issues.iter().any(|issue| issue.number == named.number)) {
        return Some(format!("mentions #{}", issue.number));
    }
    let shared = queries::shared_words(&change.title, failure);
    (!shared.is_empty()).then(|| format!("mentions {}", shared.join(", ")))
}
