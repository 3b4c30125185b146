//! One failure.

mod facts;
mod message;

use super::{Action, Actions, Shared, fold, text, timeline};
use crate::labels::duration_label;
use crate::model::card::Card;
use crate::model::{Failure, Kind, Masked, Run, Status, Step, Strength, Verdict};
use crate::protocol::{Document, Lookup, Request, Scope};
use yew::prelude::*;

/// What all cards of a report share.
#[derive(Default, PartialEq)]
pub struct Setting {
    pub repo: Option<Masked>,
    pub runs: Vec<Run>,
    pub issues: Lookup,
    /// The input has an address, so its cards do too.
    pub has_links: bool,
    pub actions: Actions,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub card: Shared<Card>,
    pub setting: Shared<Setting>,
    pub open: bool,
}

#[component]
pub fn FailureCard(Props { card, setting, open }: &Props) -> Html {
    let (failure, actions) = (&card.failure, &setting.actions);
    let onclick = actions.0.clone().map(|act| {
        let (id, open) = (failure.id, !open);
        Callback::from(move |click: MouseEvent| {
            click.prevent_default();
            act.emit(Action::Toggle { id, open });
        })
    });
    let raw = html! { <pre tabindex="0">{&failure.message}</pre> };
    // A closed card keeps its text for the browser's own search, but not its trees.
    let is_drawn_whole = *open || actions.0.is_none();
    html! {
        <article id={format!("card-{}", failure.id)} class={classes!("card", failure.standing())}>
            <details open={*open}>
                <summary {onclick}>
                    <span class="name">{name(card)}</span>
                    <span class="badges">{badges(failure)}</span>
                    <span class="headline">
                        {&failure.headline}
                        {failure.step.as_ref().map(|step| text("during", format!(" during: {step}")))}
                    </span>
                    {failure.clues.first().map(|clue| html! { <span class="first-clue">{text("why", if failure.cause.is_some() { "Cause " } else { "Clue " })}{&clue.gist}</span> })}
                </summary>
                <div class="body">
                    {facts::of(card, setting)}
                    if is_drawn_whole {
                        {card.timeline.as_ref().map(|own| timeline::draw(own, actions))}
                        {message::readable(&card.blocks, failure)}
                        {steps(&card.detail.steps)}
                        <div class="folds">
                            if !failure.message.is_empty() { {fold("raw", "Raw message".into(), false, raw)} }
                            if !card.detail.output.is_empty() {
                                {fold("raw", "Output that led up to it".into(), false, html! { <div class="tail" tabindex="0"><pre>{&card.detail.output}</pre></div> })}
                            }
                        </div>
                        {buttons(card, setting)}
                    } else { {raw} }
                </div>
            </details>
        </article>
    }
}

/// The whole name, with its `[tags]` set back.
fn name(Card { failure, shown_suite, .. }: &Card) -> Html {
    let part = |part: &str| match part.split_once('[').filter(|_| part.ends_with(']') && failure.kind == Kind::Test) {
        Some((words, tag)) => html! { <>{words}{text("tag", format!("[{tag}"))}</> },
        None => part.into(),
    };
    html! { <>{for failure.name.split_inclusive(']').map(part)}{" "}{shown_suite.as_ref().map(|suite| text("tag", suite))}</> }
}

fn badges(failure: &Failure) -> Html {
    // A flaky test can also fail in a new way.
    let history = failure.history.as_ref().filter(|history| history.verdict != Verdict::Flaky || history.is_familiar());
    let verdict = history.map(|history| history.verdict);
    let verdict = verdict.filter(|verdict| *verdict != Verdict::Unknown && failure.status != Status::Flaky);
    let issue = failure.issues.iter().find(|issue| issue.strength == Strength::Strong);
    html! { <>
        {(failure.kind != Kind::Test).then(|| text("pill", failure.kind.label()))}
        {(failure.status != Status::Failed || !failure.blocking || failure.guess).then(|| text("pill flaky", failure.standing()))}
        {verdict.map(|verdict| text(if matches!(verdict, Verdict::Flaky | Verdict::Outage) { "pill flaky" } else { "pill failed" }, verdict.label()))}
        {issue.map(|issue| text(if issue.open == Some(false) { "pill closed" } else { "pill note" }, &issue.key))}
        {failure.seconds.map(|seconds| text("time", duration_label(seconds)))}
    </> }
}

/// Each step's bar starts where the one before it ends, so a long wait stands out.
fn steps(steps: &[Step]) -> Option<Html> {
    const SHOWN: usize = 8;
    let total = steps.iter().filter_map(|step| step.seconds).sum::<f64>().max(0.001);
    let mut elapsed = 0.0;
    let mut rows: Vec<Html> = steps
        .iter()
        .map(|step| {
            let seconds = step.seconds.unwrap_or(0.0);
            let [start, width] = [elapsed, seconds].map(|seconds| (seconds / total * 100.0) as u32);
            elapsed += seconds;
            html! {
                <div class={classes!("step", step.failed.then_some("failed"))}>
                    {text("", &step.text)}
                    <span class="track"><span style={format!("margin-left:{}%;width:{width}%", start.min(99))} /></span>
                    {text("time", step.seconds.map(duration_label).unwrap_or_default())}
                </div>
            }
        })
        .collect();
    let earlier: Vec<Html> = rows.drain(..rows.len().saturating_sub(SHOWN)).collect();
    let earlier = (!earlier.is_empty()).then(|| {
        fold("", crate::labels::counted(earlier.len(), "earlier step").into(), false, earlier.into_iter().collect())
    });
    (steps.len() > 1).then(|| html! { <div class="steps">{text("why", "Steps")}{earlier}{rows}</div> })
}

fn buttons(card: &Card, setting: &Setting) -> Html {
    let (failure, actions) = (&card.failure, &setting.actions);
    let button = |label, action| actions.button("", label, action);
    let in_log = card.detail.occurrences.iter().min_by_key(|seen| seen.source.ends_with(".xml"));
    html! {
        <div class="actions">
            {in_log.map(|seen| button("Show in log", Action::Show(Document::File(seen.source.to_string()), Some(seen.line))))}
            {(!card.detail.objects.is_empty()).then(|| button("Follow its objects", Action::Show(Document::Follow(card.detail.objects.iter().map(Masked::to_string).collect()), None)))}
            {setting.has_links.then(|| button("Copy link", Action::CopyLink(failure.id)))}
            {card.rerun.clone().map(|command| button("Copy rerun command", Action::Copy(command, "the command")))}
            {button("Copy as Markdown", Action::Ask(Request::Markdown(Scope::Card(failure.id))))}
            {button("File an issue", Action::Ask(Request::Draft(failure.id)))}
        </div>
    }
}
