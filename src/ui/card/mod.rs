//! One failure.

mod buttons;
mod facts;
pub mod message;

use super::phrase::{phrase, without_links};
use super::{Action, Actions, Shared, fold, problem, text, timeline};
use crate::labels::noticeable_duration;
use crate::model::card::Card;
use crate::model::{Kind, Masked, Status, Step};
use crate::protocol::Lookup;
use yew::prelude::*;

/// What all cards of a report share.
#[derive(Clone, Default, PartialEq)]
pub struct Setting {
    pub repo: Option<Masked>,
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
    let setting = &Setting { actions: setting.actions.within(card.elsewhere.as_ref()), ..(**setting).clone() };
    let (failure, actions) = (&card.failure, &setting.actions);
    let raw = html! { <pre tabindex="0">{&failure.message}</pre> };
    let says_more = !failure.message.is_empty() && !message::is_within(&failure.message, &failure.headline);
    // A closed card keeps its text for the browser's own search, and nothing else.
    let is_drawn_whole = *open || actions.0.is_none();
    let is_mild = !failure.blocking || failure.status != Status::Failed;
    html! {
        <article id={format!("card-{}", failure.id)} class={classes!("card", is_mild.then_some("mild"))}>
            <details open={*open}>
                <summary class="row" onclick={actions.on_toggle(Action::Toggle { id: failure.id, open: !open })}>
                    {summary(card, setting)}
                </summary>
                <div class="body">
                    if is_drawn_whole {
                        {buttons::of(card, setting)}
                        {facts::of(card, setting)}
                        {message::readable(&card.blocks, failure)}
                        {card.timeline.as_ref().map(|own| timeline::draw(own, actions))}
                        {steps(&card.detail.steps)}
                        <div class="folds">
                            if says_more { {fold("raw", "Raw message".into(), false, raw)} }
                            if !card.detail.output.is_empty() {
                                {fold("raw", "Output that led up to it".into(), false, html! { <div class="tail" tabindex="0"><pre>{&card.detail.output}</pre></div> })}
                            }
                        </div>
                    } else { {raw} }
                </div>
            </details>
        </article>
    }
}

/// The cause is the strong text if there is one, and otherwise the symptom.
fn summary(card: &Card, setting: &Setting) -> Html {
    let failure = &card.failure;
    let cause = failure.cause.as_ref().map(|cause| &cause.gist).filter(|cause| **cause != failure.headline);
    let clue = failure.clues.first().filter(|_| failure.cause.is_none() && !failure.guess);
    let took = failure.seconds.and_then(noticeable_duration);
    html! { <>
        {text("size", if failure.kind == Kind::Test { "1 test" } else { failure.kind.label() })}
        {match cause {
            Some(cause) => text("reason cause", cause),
            None => text("reason headline", &failure.headline),
        }}
        <span class="badges">{phrase(&card.badges, setting)}{took.map(|took| text("time", took))}</span>
        <span class="which">
            <span class="name">{name(card)}</span>
            {failure.step.as_ref().map(|step| text("during", format!("during: {step}")))}
        </span>
        {cause.map(|_| problem::saw("it saw: ", &failure.headline))}
        if !card.note.is_empty() { <span class="remark">{phrase(&without_links(&card.note), setting)}</span> }
        {clue.map(|clue| html! { <span class="saw first-clue">{"clue: "}<code>{&clue.gist}</code></span> })}
    </> }
}

/// The whole name, with its `[tags]` set back.
fn name(Card { failure, shown_suite, .. }: &Card) -> Html {
    let part = |part: &str| match part.split_once('[').filter(|_| part.ends_with(']') && failure.kind == Kind::Test) {
        Some((words, tag)) => html! { <>{words}{text("tag", format!("[{tag}"))}</> },
        None => part.into(),
    };
    html! { <>{for failure.name.split_inclusive(']').map(part)}{" "}{shown_suite.as_ref().map(|suite| text("tag", suite))}</> }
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
                    {text("time", step.seconds.and_then(noticeable_duration).unwrap_or_default())}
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
