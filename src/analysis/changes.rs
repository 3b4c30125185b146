//! What was merged between a failure's last green and first red builds.

use super::Analysis;
use super::assemble::safe_change;
use crate::order::Order;
use crate::protocol::Lookup;
use crate::related::queries;
use crate::report::{Change, Failure};

impl Analysis {
    /// The likeliest come first.
    pub async fn list_changes(&self, at: usize) {
        let Some(failure) = self.state().report.failures.get(at).cloned() else { return };
        let Some(range) = failure.history.as_ref().and_then(|history| history.range.as_ref()) else { return };
        match self.github().changes(&range.repo, &range.from, &range.to).await {
            Ok((changes, is_cut)) => {
                let mut changes: Vec<Change> = changes
                    .iter()
                    .map(|change| Change { why: concern(change, &failure), ..safe_change(change) })
                    .collect();
                changes.order_by(|change| change.why.is_none());
                if is_cut {
                    self.warn(
                        "GitHub lists only the first 250 commits of a range. Its own page has the rest.".to_owned(),
                    );
                }
                self.update(|state| {
                    state.report.failures[at]
                        .history
                        .iter_mut()
                        .for_each(|history| history.changes = Some(changes.clone()))
                });
            }
            Err(problem) => self.update(|state| state.lookups.history = Lookup::Stopped(problem)),
        }
    }
}

/// Why a change may concern a failure.
fn concern(change: &Change, failure: &Failure) -> Option<String> {
    let named = change
        .fixes
        .iter()
        .chain(&change.mentions)
        .find(|named| failure.issues.iter().any(|issue| issue.number == named.number));
    let shared = queries::shared_words(&change.title, failure);
    let by_words = (!shared.is_empty()).then(|| format!("mentions {}", shared.join(", ")));
    named.map(|issue| format!("mentions #{}", issue.number)).or(by_words)
}
