//! What stands around the cards: the verdict, the build's facts, groups and footnotes.

use super::{Action, Actions, fold, issues, link, list, runs, text};
use crate::protocol::{Request, Scope};
use crate::report::{Group, Outcome, Report, counted, duration_label, short_commit};
use yew::prelude::*;

/// `files` names a local input, which is shown if it is no build.
pub fn heading(report: &Report, files: &str, actions: &Actions) -> Html {
    let facts = report.build.as_ref().and_then(|build| {
        let github = |path: String| build.repo.as_ref().map(|repo| format!("https://github.com/{repo}/{path}"));
        let facts = [
            build.job.clone().map(|job| match build.job_folder.as_deref().filter(|_| actions.0.is_some()) {
                Some(folder) => {
                    html! { <a class="job" href={runs::address_of(folder)} title="The job's history">{job}</a> }
                }
                None => text("job", job),
            }),
            build.id.as_ref().map(|id| link(format!("#{id}"), build.url.as_deref())),
            (report.result != Outcome::Unknown).then(|| text("", report.result.label())),
            build.started.as_deref().map(|time| text("", runs::time_label(time))),
            build.seconds.map(|seconds| text("", duration_label(seconds))),
            build.pull.map(|pull| link(format!("PR #{pull}"), github(format!("pull/{pull}")).as_deref())),
            build
                .commit
                .as_ref()
                .map(|sha| link(short_commit(sha).to_owned(), github(format!("commit/{sha}")).as_deref())),
            (!report.runs.is_empty()).then(|| html! { <>{"earlier "}{runs::results(&report.runs, actions)}</> }),
        ];
        list("build", facts.into_iter().flatten())
    });
    html! {
        <div class={classes!("verdict", report.result.label())}>
            <h1>{&report.verdict}</h1>
            {facts.or_else(|| list("build", (!files.is_empty()).then(|| files.into())))}
        </div>
    }
}

pub fn warnings(report: &Report) -> Option<Html> {
    const SHOWN: usize = 3;
    let items = |warnings: &[String]| list("", warnings.iter().map(Html::from));
    let (first, rest) = report.warnings.split_at(report.warnings.len().min(SHOWN));
    let more = items(rest).map(|body| fold("", counted(rest.len(), "more warning").into(), false, body));
    Some(html! { <div class="notice warning">{items(first)?}{more}</div> })
}

/// A group of one is just its card.
pub fn group(index: usize, group: &Group, cards: Html, actions: &Actions) -> Html {
    let varies = list("varies", group.varies.iter().map(|words| html! { <code>{words}</code> }));
    html! {
        <section class="group" key={index}>
            if group.count > 1 {
                <header>
                    <h2>{text("count", format!("{} ×", group.count))}{text("symptom", group.symptom.clone())}</h2>
                    {actions.button("link", "Copy group", Action::Ask(Request::Markdown(Scope::Group(index))))}
                    {varies.map(|varies| html! { <div class="shared">{text("why", "Varies:")}{varies}</div> })}
                    {issues::issues(&group.issues, actions).map(|issues| html! { <div class="shared">{issues}</div> })}
                </header>
            }
            {cards}
        </section>
    }
}

/// `changes` is how many there are, of which the report may hold only the first.
pub fn footnotes(report: &Report, has_failures: bool, changes: usize, actions: &Actions) -> Html {
    let panel =
        |title: String, open: bool, body: Option<Html>| body.map(|body| fold("panel", title.into(), open, body));
    let shown = if changes > report.changes.len() {
        format!(", the first {} shown", report.changes.len())
    } else {
        String::new()
    };
    let new_line = |line: &crate::report::Clue| html! { <>{actions.place(&line.source, line.line)}{" "}<code>{&line.gist}</code></> };
    html! { <>
        if report.build.is_none() && !report.runs.is_empty() { {runs::builds(report, actions)} }
        {panel("Issues for this suite".to_owned(), true, issues::issues(&report.suite_issues, actions))}
        {panel(counted(changes, "change") + &shown, !has_failures, issues::changes(&report.changes, report.repo.as_deref()))}
        {panel("New since the passing run".to_owned(), false, list("clues", report.new_lines.iter().map(new_line)))}
        {list("", report.folded.iter().map(Html::from)).map(|names| fold("raw", format!("{} failed only because of the above", counted(report.folded.len(), "other")).into(), false, names))}
    </> }
}
