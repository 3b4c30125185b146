//! The report as one HTML file, with no scripts.

use super::card::{FailureCard, Setting};
use super::{Shared, overview, problem};
use crate::model::Report;
use crate::model::card::Card;
use crate::present::{self, Material};
use yew::prelude::*;

const STYLE: &str = concat!(include_str!("../../static/theme.css"), include_str!("../../static/report.css"));
const LISTED_ITEMS: usize = 10_000;
const OPEN_CARDS: usize = 3;

#[derive(Properties, PartialEq)]
struct Props {
    report: Shared<Report>,
    cards: Vec<Shared<Card>>,
}

#[component]
fn Standalone(Props { report, cards }: &Props) -> Html {
    let overview = present::overview(report, LISTED_ITEMS);
    let setting = Shared::new(Setting { repo: report.repo.clone(), ..Setting::default() });
    let open = cards.len() <= OPEN_CARDS;
    let card = |card: &Shared<Card>| html! { <FailureCard card={card.clone()} setting={setting.clone()} {open} /> };
    let group = |members: &[Shared<Card>]| {
        let failures: Vec<_> = members.iter().map(|card| &card.failure).collect();
        let (row, is_only) = (present::problem(&failures, report), report.groups.len() == 1);
        problem::row(&row, failures[0].id, is_only, members.iter().map(card).collect(), &setting)
    };
    html! {
        <main>
            {overview::heading(&overview, "", &setting)}
            {overview::warnings(&overview, &setting)}
            {overview::timeline(&overview, &setting)}
            <div class="groups">{for cards.chunk_by(|a, b| a.failure.group == b.failure.group).map(group)}</div>
            {overview::footnotes(&overview, usize::MAX, &setting)}
        </main>
    }
}

pub async fn render(material: &Material<'_>) -> String {
    let cards = material.report.failures.iter().map(|failure| Shared::new(present::card(failure, material)));
    let props = Props { report: Shared(material.report.clone()), cards: cards.collect() };
    let body = yew::LocalServerRenderer::<Standalone>::with_props(props).hydratable(false).render().await;
    // Spyglass's HTML lens puts the file into a `srcdoc` attribute without escaping `&`, which undoes one
    // level of escaping. After that, an empty comment keeps `<` and `&` in text from starting anything,
    // and an attribute's value has no quote to end it.
    let body = regex!(r"<[^>]*>|&(lt|amp);").replace_all(&body, |found: &regex::Captures| match found.get(1) {
        Some(_) => format!("{}<!---->", &found[0]),
        None => found[0].replace("&quot;", "%22"),
    });
    // The lens also takes the title as markup, so it holds no text from the log.
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>Prowlight</title>\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><style>{STYLE}</style></head>\
         <body>{body}</body></html>\n"
    )
}
