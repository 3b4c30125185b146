//! Which cards the page shows: all of a short report, and of a long one as many as were asked for.

use crate::order::Order;
use crate::protocol::{Listing, Section};
use crate::report::{Failure, Report};

/// Up to this many cards are all shown, and each "show more" adds as many.
const PAGE: usize = 50;
const GROUPS_PER_PAGE: usize = 16;
const CARDS_PER_GROUP: usize = 3;

pub struct Listed {
    pub sections: Vec<Section>,
    pub matching: usize,
    pub unlisted: usize,
}

/// Every word must be there, except those that start with `-`, which must not.
fn matches(failure: &Failure, filter: &str) -> bool {
    let verdict = failure.history.as_ref().map_or("", |history| history.verdict.label());
    let parts = [
        &failure.name,
        failure.suite.as_deref().unwrap_or_default(),
        &failure.headline,
        failure.status.label(),
        verdict,
        &failure.message,
    ];
    let clues = failure.clues.iter().map(|clue| clue.gist.as_str());
    let issues = failure.issues.iter().map(|issue| issue.key.as_str());
    let text = parts
        .into_iter()
        .chain(failure.step())
        .chain(clues)
        .chain(issues)
        .collect::<Vec<_>>()
        .join("\n")
        .to_lowercase();
    filter.split_whitespace().all(|word| match word.strip_prefix('-').filter(|rest| !rest.is_empty()) {
        Some(unwanted) => !text.contains(unwanted),
        None => text.contains(word),
    })
}

pub fn list(report: &Report, listing: &Listing) -> Listed {
    let filter = listing.filter.trim().to_lowercase();
    let failures = &report.failures;
    let mut matching: Vec<usize> =
        (0..failures.len()).filter(|&at| filter.is_empty() || matches(&failures[at], &filter)).collect();
    let focus = matching.iter().copied().find(|&at| Some(&failures[at].id) == listing.focus.as_ref());
    let presses = |target: Option<usize>| listing.more.iter().filter(|pressed| **pressed == target).count();
    let section = |group: Option<usize>, members: &[usize], shown: usize| {
        let mut cards: Vec<usize> = members.iter().copied().take(shown).collect();
        cards.extend(focus.filter(|focus| members.contains(focus) && !cards.contains(focus)));
        Section {
            group: group.map(|group| (group, report.groups[group].clone())),
            unlisted: members.len() - cards.len(),
            cards,
        }
    };
    if listing.flat {
        matching.order_by(|&at| &failures[at].name);
        let mut all = section(None, &matching, PAGE * (1 + presses(None)));
        return Listed { matching: matching.len(), unlisted: std::mem::take(&mut all.unlisted), sections: vec![all] };
    }
    let groups: Vec<&[usize]> = matching.chunk_by(|&a, &b| failures[a].group == failures[b].group).collect();
    let (shown_groups, per_group) = match matching.len() {
        ..=PAGE => (PAGE, PAGE),
        _ => (GROUPS_PER_PAGE * (1 + presses(None)), CARDS_PER_GROUP.max(PAGE / groups.len().max(2))),
    };
    let listed = groups
        .iter()
        .enumerate()
        .filter(|(at, members)| *at < shown_groups || focus.is_some_and(|focus| members.contains(&focus)));
    let of_group = |(_, members): (usize, &&[usize])| {
        let group = Some(failures[members[0]].group);
        section(group, members, per_group + PAGE * presses(group))
    };
    let sections: Vec<Section> = listed.map(of_group).collect();
    Listed { matching: matching.len(), unlisted: groups.len() - sections.len(), sections }
}
