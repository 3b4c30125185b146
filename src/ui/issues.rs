//! Lists of issues and of changes.

use super::{Action, Actions, link, list, text};
use crate::protocol::Request;
use crate::report::{Change, IssueMatch, IssueRef, Strength, short_commit};
use yew::prelude::*;

fn issue(issue: &IssueMatch, actions: &Actions) -> Html {
    let state = issue.open.map(|open| if open { text("pill open", "open") } else { text("pill closed", "closed") });
    let may_resolve = issue.url.clone().filter(|_| issue.open == Some(false) && issue.is_on_github());
    let resolution = match (&issue.resolution, may_resolve) {
        (Some(found), _) => Some(link(found.label.clone(), Some(&found.url))),
        (None, url) => {
            url.map(|url| actions.button("link", "How was it closed?", Action::Ask(Request::ResolveIssue(url))))
        }
    };
    let label = issue.title.as_ref().map_or_else(|| issue.key.clone(), |title| format!("{} {title}", issue.key));
    let why = if issue.strength == Strength::Weak { format!("weak match: {}", issue.why) } else { issue.why.clone() };
    html! { <>{link(label, issue.url.as_deref())}{" "}{state}{" "}{text("why", why)}{" "}{resolution}</> }
}

/// Open issues stand before closed ones.
pub fn issues(issues: &[IssueMatch], actions: &Actions) -> Option<Html> {
    let of = |closed: bool| {
        issues.iter().filter(move |found| (found.open == Some(false)) == closed).map(|found| issue(found, actions))
    };
    (!issues.is_empty()).then(|| html! { <>{list("issues", of(false))}{list("issues closed", of(true))}</> })
}

pub fn changes(changes: &[Change], repo: Option<&str>) -> Option<Html> {
    let references = |verb: &'static str, issues: &[IssueRef]| {
        let reference = |issue: &IssueRef| {
            link(format!("{}#{}", issue.repo.as_deref().unwrap_or_default(), issue.number), issue.url(repo).as_deref())
        };
        (!issues.is_empty()).then(|| html! { <span class="why">{verb}{for issues.iter().map(|issue| html! { <>{" "}{reference(issue)}</> })}</span> })
    };
    let change = |change: &Change| {
        let pull = change.pull.map(|pull| (format!("#{pull}"), format!("pull/{pull}")));
        let target =
            pull.or(change.commit.as_ref().map(|commit| (short_commit(commit).to_owned(), format!("commit/{commit}"))));
        let target = target
            .map(|(label, path)| link(label, repo.map(|repo| format!("https://github.com/{repo}/{path}")).as_deref()));
        html! { <>
            {target}{" "}{&change.title}{" "}
            {change.why.clone().map(|why| text("pill note", why))}
            {references(" fixes", &change.fixes)}
            {references(" mentions", &change.mentions)}
            {change.reverts.as_ref().map(|what| text("why", format!(" reverts {what}")))}
        </> }
    };
    list("changes", changes.iter().map(change))
}
