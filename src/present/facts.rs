//! What a card says beside its message.

use super::phrases::{self, link, spaced, words};
use super::{Material, history, links, source_link};
use crate::explain::blocks;
use crate::labels::counted;
use crate::model::card::Card;
use crate::model::facts::{Fact, Offer, Phrase, Piece, Topic};
use crate::model::{Failure, Gap, PassRate, Purpose, Report};

const NAMED_GAPS: usize = 3;

pub fn of(card: &Card, material: &Material) -> Vec<Fact> {
    let (failure, report) = (&card.failure, &material.report);
    let code = |text: &str| vec![Piece::Code(text.to_owned())];
    let place = failure.location.as_ref().map(|place| {
        let url = source_link::of(&place.file, place.line, failure, material);
        let mut pieces = vec![Piece::Source(format!("{}:{}", place.file, place.line), url)];
        if failure.snippet.is_none() && source_link::of_failure(failure, material).is_some() {
            pieces.extend([words(" "), Piece::Offer(Offer::ShowSource(failure.id))]);
        }
        pieces
    });
    let seen = card.detail.occurrences.iter().map(|seen| vec![Piece::InFile(seen.source.clone(), seen.line)]);
    let searches = links::searches(failure, material).into_iter().map(|(label, url)| vec![link(label, Some(url))]);
    let facts = [
        (Topic::During, Vec::from_iter(failure.step.as_deref().map(code))),
        (Topic::At, Vec::from_iter(place)),
        (Topic::State, blocks::conditions(&card.blocks).iter().map(|condition| code(condition)).collect()),
        (Topic::Cause, failure.cause.iter().map(phrases::clue).collect()),
        (Topic::Clues, failure.clues.iter().skip(usize::from(failure.cause.is_some())).map(phrases::clue).collect()),
        (Topic::History, Vec::from_iter(history::verdict(failure, report))),
        (Topic::Runs, history::strips(failure, report)),
        (Topic::Since, history::since(failure, report)),
        (Topic::Retest, Vec::from_iter(history::retest(failure, report))),
        (Topic::Sippy, Vec::from_iter(sippy(failure, report))),
        (Topic::Issues, failure.issues.iter().map(phrases::issue).collect()),
        (
            Topic::Search,
            links::where_else(failure, material).map(|piece| vec![piece]).into_iter().chain(searches).collect(),
        ),
        (
            Topic::Changes,
            failure.changes.iter().map(|change| phrases::change(change, report.repo.as_deref())).collect(),
        ),
        (Topic::Advice, Vec::from_iter(advice(&failure.message))),
        (Topic::Rerun, Vec::from_iter(card.rerun.as_deref().map(code))),
        (Topic::SeenIn, seen.collect()),
        (Topic::NotRead, Vec::from_iter(not_read(failure, report))),
    ];
    facts.into_iter().filter(|(_, items)| !items.is_empty()).map(|(topic, items)| Fact { topic, items }).collect()
}

fn sippy(failure: &Failure, report: &Report) -> Option<Phrase> {
    let risk = report.risk.as_ref()?;
    let mut pieces = Vec::new();
    if let Some(PassRate { runs, percent }) = failure.pass_rate {
        // 99.96% must not read as all.
        let tenths = (percent * 10.0).floor() / 10.0;
        pieces.extend([
            words("passes "),
            Piece::Strong(format!("{tenths}%")),
            words(format!(" of {} in ", counted(runs as usize, "run"))),
        ]);
        pieces.extend([Piece::Quote(risk.release.to_string()), words(" · ")]);
    }
    pieces.extend([words("this run's risk: "), Piece::Quote(risk.level.to_string())]);
    Some(pieces)
}

/// The files that might have told more of any failure.
fn not_read(failure: &Failure, report: &Report) -> Option<Phrase> {
    let page = report.build_of(failure).and_then(|build| build.url.as_ref());
    if let Some(page) = page.filter(|page| report.gaps.iter().any(|gap| gap.source == **page)) {
        return Some(vec![words("Its log. "), link("Download it", Some(page)), words(", and drop it here.")]);
    }
    if report.is_survey() {
        return None;
    }
    let gaps: Vec<&Gap> = report.gaps.iter().filter(|gap| gap.needed_for != Purpose::Comparison).collect();
    gaps.first()?;
    let named = gaps.iter().take(NAMED_GAPS).flat_map(|gap| {
        let extent = gap.partial.then(|| words("the end of"));
        extent.into_iter().chain([Piece::Code(gap.source.to_string())])
    });
    let mut pieces: Vec<Piece> = named.collect();
    if gaps.len() > NAMED_GAPS {
        pieces.push(words(format!("and {} more", gaps.len() - NAMED_GAPS)));
    }
    if gaps.iter().any(|gap| gap.error.cause.may_pass()) {
        pieces.push(Piece::Offer(Offer::Retry));
    }
    Some(spaced(pieces))
}

/// A check that finds stale files often names the command that renews them.
fn advice(message: &str) -> Option<Phrase> {
    let instruction = regex!(concat!(
        r"(?m)(?:^\W*R|[.:;] +[Rr]|\b(?:[Pp]lease|to|[Tt]ry) r)un(?:ning)?:?\s+",
        r#"(?:[`'"]([\w./][\w ./=:@-]{2,100})[`'"]|([\w.]*/[\w./-]*\w|(?:make|yarn|npm run|go mod) [\w:-]*\w))"#
    ));
    let command = instruction.captures(message)?.iter().skip(1).flatten().next()?;
    Some(vec![Piece::Words("Run ".to_owned()), Piece::Code(command.as_str().to_owned())])
}
