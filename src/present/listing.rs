//! Which cards the page shows: all of a short report, and of a long one as many as were asked for.

use crate::model::{Failure, Report};
use crate::protocol::{Listing, Section};

/// Up to this many cards are all shown, and each "show more" adds as many.
const PAGE: usize = 50;
const GROUPS_PER_PAGE: usize = 16;
const CARDS_PER_GROUP: usize = 3;

pub struct Listed<'a> {
    pub sections: Vec<Section>,
    /// Those of all sections.
    pub failures: Vec<&'a Failure>,
    pub matching: usize,
    pub unlisted: usize,
}

pub fn list<'a>(report: &'a Report, listing: &Listing) -> Listed<'a> {
    let mut matching = matching(report, &listing.filter);
    let pages = 1 + listing.more.iter().filter(|pressed| pressed.is_none()).count();
    let mut listed = Listed { sections: Vec::new(), failures: Vec::new(), matching: matching.len(), unlisted: 0 };
    if listing.flat {
        matching.sort_by_key(|failure| &failure.name);
        let mut section = listed.section(&matching, PAGE * pages, listing);
        listed.unlisted = std::mem::take(&mut section.unlisted);
        listed.sections.push(section);
        return listed;
    }
    let groups: Vec<&[&Failure]> = matching.chunk_by(|a, b| a.group == b.group).collect();
    let (shown_groups, per_group) = match matching.len() {
        ..=PAGE => (PAGE, PAGE),
        _ => (GROUPS_PER_PAGE * pages, CARDS_PER_GROUP.max(PAGE / groups.len().max(2))),
    };
    for (at, members) in groups.into_iter().enumerate() {
        let holds = |id| members.iter().any(|failure| Some(failure.id) == id);
        if at >= shown_groups && !holds(listing.focus) {
            listed.unlisted += 1;
            continue;
        }
        let presses = listing.more.iter().filter(|pressed| holds(**pressed)).count();
        let section = listed.section(members, per_group + PAGE * presses, listing);
        listed.sections.push(Section { problem: Some(super::problem(members, report)), ..section });
    }
    listed
}

impl<'a> Listed<'a> {
    /// The first members, and the one that is in focus.
    fn section(&mut self, members: &[&'a Failure], count: usize, listing: &Listing) -> Section {
        let (first, rest) = members.split_at(count.min(members.len()));
        let shown = first.iter().chain(rest.iter().find(|failure| Some(failure.id) == listing.focus));
        self.failures.extend(shown.clone());
        let cards: Vec<_> = shown.map(|failure| failure.id).collect();
        Section { problem: None, unlisted: members.len() - cards.len(), cards }
    }
}

pub fn matching<'a>(report: &'a Report, filter: &str) -> Vec<&'a Failure> {
    let filter = filter.trim().to_lowercase();
    report.failures.iter().filter(|failure| filter.is_empty() || matches(failure, &filter)).collect()
}

/// Every word must be there, except those that start with `-`, which must not.
fn matches(failure: &Failure, filter: &str) -> bool {
    let mut parts: Vec<&str> =
        vec![&failure.name, &failure.headline, failure.standing(), failure.status.label(), &failure.message];
    parts.extend(failure.suite.as_deref());
    parts.extend(failure.step.as_deref());
    parts.extend(failure.job().map(|job| job.as_str()));
    parts.extend(failure.history.as_ref().map(|history| history.verdict.label()));
    parts.extend(failure.clues.iter().map(|clue| clue.gist.as_str()));
    parts.extend(failure.issues.iter().map(|issue| issue.key.as_str()));
    let text = parts.join("\n").to_lowercase();
    filter.split_whitespace().all(|word| match word.strip_prefix('-') {
        Some(unwanted) if !unwanted.is_empty() => !text.contains(unwanted),
        _ => text.contains(word),
    })
}
