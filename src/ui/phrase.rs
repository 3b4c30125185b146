//! Draws the pieces that facts are made of.

use super::card::Setting;
use super::{Action, link, list, runs, text, when};
use crate::labels::time_label;
use crate::model::facts::{Offer, Phrase, Piece, Tone, Topic};
use crate::protocol::Request;
use yew::prelude::*;

pub fn phrase(phrase: &Phrase, setting: &Setting) -> Html {
    phrase.iter().map(|one| piece(one, setting)).collect()
}

/// Nothing, if there are no items.
pub fn phrases(topic: Topic, items: &[Phrase], setting: &Setting) -> Option<Html> {
    let class = match topic {
        Topic::State => "conditions",
        Topic::Cause | Topic::Clues => "clues",
        Topic::Issues => "issues",
        Topic::Changes => "changes",
        Topic::Search | Topic::SeenIn => "inline",
        _ => "",
    };
    list(class, items.iter().map(|item| phrase(item, setting)))
}

fn piece(piece: &Piece, setting: &Setting) -> Html {
    let actions = &setting.actions;
    match piece {
        Piece::Words(words) | Piece::Quote(words) => words.into(),
        Piece::Strong(words) => html! { <strong>{words}</strong> },
        Piece::Aside(words) => text("why", words.clone()),
        Piece::Badge(words, tone) => text(pill(*tone), words.clone()),
        Piece::Code(code) => html! { <code>{code}</code> },
        Piece::Link(label, url) => link(label.clone(), url.as_deref()),
        Piece::Source(place, url) => {
            // The last folders tell the file; the rest is the build machine's.
            let start = place.rmatch_indices('/').nth(2).map_or(0, |(at, _)| at + 1);
            link(place[start..].to_owned(), url.as_deref())
        }
        Piece::InFile(source, line) => actions.place(source, *line),
        Piece::Job(name, Some(folder)) if actions.0.is_some() => {
            html! { <a class="job" href={runs::address_of(folder, None)} title="The job's history">{name}</a> }
        }
        Piece::Job(name, _) => text("job", name),
        Piece::Build(id, Some(started), url) => {
            html! { <span title={format!("Build {id}, {}", time_label(started))}>{link(when(started), url.as_deref())}</span> }
        }
        Piece::Build(id, None, url) => link(format!("#{id}"), url.as_deref()),
        Piece::Run(run) => {
            let label = run.time().map_or(run.id.to_string(), |time| when(time));
            runs::run_link(run, None, Classes::new(), format!("{label}: build {}", run.id), label.into(), actions)
        }
        Piece::Marks(cells, card) => runs::strip(cells.iter().map(|(run, mark)| (run, *mark)), *card, actions),
        Piece::Time(time) => html! { <span title={time_label(time)}>{when(time)}</span> },
        Piece::Open(label, link, card) if actions.0.is_some() => {
            html! { <a href={runs::address_of(link, *card)}>{label}</a> }
        }
        Piece::Open(label, ..) => label.into(),
        Piece::Offer(Offer::Copy(text)) => actions.button("link", "Copy it", Action::Copy(text.clone(), "the command")),
        Piece::Offer(Offer::ListChanges(id)) => {
            actions.button("link", "List the changes", Action::Ask(Request::ListChanges(*id)))
        }
        Piece::Offer(Offer::ResolveIssue(url)) => {
            actions.button("link", "How was it closed?", Action::Ask(Request::ResolveIssue(url.clone())))
        }
        Piece::Offer(Offer::ShowSource(id)) => {
            actions.button("link", "Show the source", Action::Ask(Request::ShowSource(*id)))
        }
        Piece::Offer(Offer::Retry) => actions.button("link", "Read it again", Action::Retry),
    }
}

fn pill(tone: Tone) -> &'static str {
    match tone {
        Tone::Open => "pill open",
        Tone::Closed => "pill closed",
        Tone::Note => "pill note",
        Tone::Plain => "pill",
        Tone::Mild => "pill flaky",
        Tone::Grave => "pill failed",
    }
}

/// For a summary, which is itself a button.
pub fn without_links(phrase: &Phrase) -> Phrase {
    let plain = |piece: &Piece| match piece {
        Piece::Link(label, _) | Piece::Open(label, ..) => Piece::Quote(label.clone()),
        other => other.clone(),
    };
    phrase.iter().map(plain).collect()
}
