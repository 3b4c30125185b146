//! The report as one HTML file, with no scripts.

use super::card::{FailureCard, Setting};
use super::{Actions, Shared, overview};
use crate::report::Report;
use crate::report::card::Card;
use yew::prelude::*;

const STYLE: &str = concat!(include_str!("../../static/theme.css"), include_str!("../../static/report.css"));
const OPEN_CARDS: usize = 3;

#[derive(Properties, PartialEq)]
struct Props {
    report: Shared<Report>,
    cards: Vec<Shared<Card>>,
}

#[component]
fn Standalone(Props { report, cards }: &Props) -> Html {
    let actions = Actions::default();
    let setting = Shared::new(Setting { repo: report.repo.clone(), runs: report.runs.clone(), ..Setting::default() });
    let card = |card: &Shared<Card>| html! { <FailureCard card={card.clone()} index={0} setting={setting.clone()} open={cards.len() <= OPEN_CARDS} /> };
    let group = |members: &[Shared<Card>]| {
        let index = members[0].failure.group;
        overview::group(index, &report.groups[index], members.iter().map(card).collect(), &actions)
    };
    html! {
        <main>
            {overview::heading(report, "", &actions)}
            {overview::warnings(report)}
            {for cards.chunk_by(|a, b| a.failure.group == b.failure.group).map(group)}
            {overview::footnotes(report, !cards.is_empty(), report.changes.len(), &actions)}
        </main>
    }
}

pub async fn render(report: Report, cards: Vec<Card>) -> String {
    let props = Props { report: Shared::new(report), cards: cards.into_iter().map(Shared::new).collect() };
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
