//! Failures against a job's runs, and the list of a survey's jobs.

use super::{Actions, list, runs, text};
use crate::labels::{counted, short_commit};
use crate::model::{Grid, GridRow, Mark, Outcome, Run};
use std::rc::Rc;
use yew::prelude::*;

fn name(grid: &Grid, actions: &Actions) -> Html {
    let url = if let [only] = &grid.runs[..] { only.url.as_ref() } else { grid.job.url.as_ref() };
    match url.filter(|_| actions.0.is_some()) {
        Some(url) => html! { <a class="job" href={runs::address_of(url, None)}>{&grid.job.name}</a> },
        None => text("job", &grid.job.name),
    }
}

/// The newest run is beside the names. A heading spans the runs that share it.
pub fn draw(grid: &Grid, actions: &Actions) -> Html {
    let oldest_first: Vec<&Run> = grid.runs.iter().rev().collect();
    let headings = |class: &'static str, label: fn(&Run) -> Option<&str>| {
        let heading = |runs: &[&Run]| {
            html! { <span {class} style={format!("grid-column:span {}", runs.len())} title={label(runs[0]).map(str::to_owned)}>{label(runs[0])}</span> }
        };
        html! { <>{for oldest_first.chunk_by(|a, b| label(a) == label(b)).map(heading)}</> }
    };
    let row = |GridRow { id, name, marks }: &GridRow| {
        let cells = grid.runs.iter().zip(marks).rev().map(|(run, mark)| runs::mark(run, *mark, Some(*id), actions));
        html! { <>{for cells}{text("row-name", name)}</> }
    };
    html! {
        <div class="grid" style={format!("--runs:{}", grid.runs.len())} tabindex="0" role="group" aria-label={format!("Runs of {}", grid.job.name)}>
            {headings("day", |run| run.time()?.get(5..10))}<span />
            {headings("commit", |run| Some(short_commit(run.kubernetes_commit.as_ref().or(run.commit.as_ref())?)))}
            <span class="row-name">{name(grid, actions)}</span>
            {for grid.rows.iter().map(row)}
            if grid.unlisted > 0 { {text("why rest", format!("and {}", counted(grid.unlisted, "more row")))} }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    /// An `Rc` of what is `Eq` is compared by its pointer first.
    grid: Rc<Grid>,
    actions: Actions,
    is_open: bool,
}

/// Its grid is drawn when it is first opened.
#[component]
fn JobRow(Props { grid, actions, is_open }: &Props) -> Html {
    let is_drawn = use_state(|| *is_open || actions.0.is_none());
    let standing = match &grid.runs[..] {
        [_, _, ..] => runs::strip(grid.runs.iter().map(|run| (run, run.mark())), None, actions),
        runs => {
            let result = runs.first().filter(|run| !run.superseded).map_or(Outcome::Unknown, |run| run.result);
            html! { <span class={classes!("pill", result.label())}>{grid.standing()}</span> }
        }
    };
    let draw_it = is_drawn.setter();
    html! { <>
        <div class="job-row">{standing}{name(grid, actions)}{grid.job.error.as_ref().map(|error| text("why", error))}</div>
        if !grid.rows.is_empty() {
            <details class="raw" open={*is_open} ontoggle={move |_| draw_it.set(true)}>
                <summary>{counted(grid.rows.len() + grid.unlisted, "problem")}</summary>
                if *is_drawn { {draw(grid, actions)} }
            </details>
        }
    </> }
}

pub fn jobs(grids: &[Rc<Grid>], most: usize, all: usize, actions: &Actions) -> Html {
    let marks = [Mark::Passed, Mark::Failed, Mark::Differed, Mark::Flaked, Mark::Outage, Mark::NotRun, Mark::Unread];
    let legend = list("legend", marks.map(|mark| html! { <><span class={runs::class_of(mark)} />{mark.label()}</> }));
    let row = |grid: &Rc<Grid>| html! { <li key={grid.job.name.to_string()}><JobRow grid={grid.clone()} actions={actions.clone()} is_open={all == 1} /></li> };
    html! {
        <section class="panel">
            <h2>{"Jobs"}</h2>
            <ul class="jobs">{for grids.iter().take(most).map(row)}</ul>
            if all > grids.len() { <p class="why">{format!("And {}, with fewer failures.", counted(all - grids.len(), "more job"))}</p> }
            {legend.filter(|_| grids.iter().any(|grid| grid.runs.len() > 1))}
        </section>
    }
}
