//! Other builds: a strip of results, a job's grid, and a pull request's list.

use super::{Actions, list, text};
use crate::labels::{counted, short_commit, time_label};
use crate::model::{FailureId, GridGroup, Mark, Outcome, Run};
use yew::prelude::*;

/// The address at which this page opens a link.
pub fn address_of(url: &str) -> String {
    format!("?url={}", url.replace('%', "%25").replace('&', "%26").replace('#', "%23").replace('+', "%2B"))
}

/// A link that opens a build in this page, at a card if one is given.
pub fn run_link(
    run: &Run,
    card: Option<FailureId>,
    class: Classes,
    label: String,
    body: Html,
    actions: &Actions,
) -> Html {
    let fragment = card.map(|card| format!("#card={card}")).unwrap_or_default();
    match run.url.as_ref().filter(|_| actions.0.is_some()) {
        Some(url) => {
            html! { <a {class} href={address_of(url) + &fragment} title={label.clone()} aria-label={label}>{body}</a> }
        }
        None => html! { <span {class} role="img" title={label.clone()} aria-label={label}>{body}</span> },
    }
}

fn class_of(mark: Mark) -> Classes {
    classes!("mark", mark.label().replace(' ', "-"))
}

fn legend() -> Option<Html> {
    let marks = [Mark::Passed, Mark::Failed, Mark::Differed, Mark::Flaked, Mark::Outage, Mark::NotRun, Mark::Unread];
    list("legend", marks.map(|mark| html! { <><span class={class_of(mark)} />{mark.label()}</> }))
}

fn mark(run: &Run, mark: Mark, card: Option<FailureId>, actions: &Actions) -> Html {
    let when = run.started.as_deref().map(|time| format!(", {}", time_label(time))).unwrap_or_default();
    run_link(
        run,
        card.filter(|_| mark != Mark::Passed),
        class_of(mark),
        format!("{}: {}{when}", run.id, mark.label()),
        Html::default(),
        actions,
    )
}

fn mark_of(run: &Run) -> Mark {
    match run.result {
        Outcome::Passed => Mark::Passed,
        Outcome::Failed => Mark::Failed,
        Outcome::Unknown if run.failures.is_none() => Mark::Unread,
        _ => Mark::NotRun,
    }
}

/// Oldest first.
pub fn strip(runs: &[Run], marks: &[Mark], card: Option<FailureId>, actions: &Actions) -> Html {
    html! { <span class="strip">{for runs.iter().zip(marks).rev().map(|(run, result)| mark(run, *result, card, actions))}</span> }
}

pub fn results(runs: &[Run], actions: &Actions) -> Html {
    strip(runs, &runs.iter().map(mark_of).collect::<Vec<_>>(), None, actions)
}

/// The report of a job or a pull request.
pub fn builds(runs: &[Run], grid: &[GridGroup], actions: &Actions) -> Html {
    const ROWS: usize = 12;
    const GROUPS: usize = 25;
    let row = |name: Html, strip: Html| html! { <div class="grid-row">{name}{strip}</div> };
    let groups = grid.iter().take(GROUPS).map(|group| html! {
        <section class="group">
            <h2>{text("count", format!("{} ×", group.count))}{text("symptom", &group.symptom)}</h2>
            {for group.tests.iter().take(ROWS).map(|test| row(text("", &test.name), strip(runs, &test.marks, Some(test.id), actions)))}
            if group.tests.len() > ROWS { <p class="grid-row why">{format!("and {}", counted(group.tests.len() - ROWS, "more test"))}</p> }
        </section>
    });
    let build = |run: &Run| {
        let facts = [
            run.started.as_deref().map(time_label),
            run.commit.as_deref().map(|sha| short_commit(sha).to_owned()),
            run.pull.map(|pull| format!("PR #{pull}")),
        ];
        let label = format!("{} {}", run.job, run.id);
        html! { <>
            <span class={classes!("pill", run.result.label())}>{run.result.label()}</span>{" "}
            {run_link(run, None, Classes::new(), label.clone(), label.into(), actions)}{" "}
            {text("why", facts.into_iter().flatten().collect::<Vec<_>>().join(" · "))}
        </> }
    };
    html! { <>
        if !grid.is_empty() {
            <div class="grid">
                <section class="group">{row(text("why", "Builds, oldest first"), results(runs, actions))}{legend()}</section>
                {for groups}
                if grid.len() > GROUPS { <p class="why">{format!("{} are in the builds below.", counted(grid.len() - GROUPS, "more symptom"))}</p> }
            </div>
        }
        <section class="panel"><h2>{"Builds"}</h2>{list("changes", runs.iter().map(build))}</section>
    </> }
}
