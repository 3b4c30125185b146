//! Markdown for GitHub. All text from logs and issues goes into code spans and fences, where it can
//! neither format, link nor mention anyone.

use super::{Material, digest, listing, overview, phrases};
use crate::labels::{counted, time_label};
use crate::model::card::Card;
use crate::model::facts::{Phrase, Piece, Topic};
use crate::model::{Build, Failure, Grid, Mark, Outcome, Report, strip};
use crate::pipeline::verdict;
use crate::protocol::Scope;
use crate::text::{cut_middle, squeeze};
use std::rc::Rc;

const MESSAGE_BYTES: usize = 3000;
const CLUES: usize = 3;
const LISTED_ITEMS: usize = 100;

/// Of the failures that pass the filter.
pub fn of(scope: Scope, filter: &str, material: &Material) -> String {
    let report = &material.report;
    let mut parts = Vec::new();
    let is_whole = matches!(scope, Scope::Report | Scope::Digest);
    if is_whole {
        parts.push(format!("## {}", heading(report)));
    }
    parts.extend(Some(joined(&phrases::subject(report))).filter(|line| !line.is_empty()));
    let failures = within(scope, filter, report);
    if is_whole && failures.len() < report.failures.len() {
        let all = counted(report.failures.len(), "failure");
        parts.push(format!("{} of {all} match the filter {}.", failures.len(), code(filter)));
    }
    if is_whole && report.is_survey() {
        parts.extend(digest::of(&failures, report));
    }
    if scope == Scope::Digest {
        return parts.join("\n\n") + "\n";
    }
    let shows_groups = !matches!(scope, Scope::Card(_)) && report.groups.len() < report.failures.len();
    for members in failures.chunk_by(|a, b| a.group == b.group) {
        if shows_groups {
            let problem = super::problem(members, report);
            parts.push(format!("### {}: {}", problem.size, code(&problem.title)));
        }
        parts.extend(members.iter().map(|failure| card(&super::brief_card(failure, material))));
    }
    if scope == Scope::Report {
        parts.extend(lists(report));
    }
    parts.join("\n\n") + "\n"
}

/// Beside a problem's reason, the verdict may hold a file's name.
fn heading(report: &Report) -> String {
    let plain = |text: &str| regex!(r"[[:punct:]--[,;:.']]").replace_all(text, r"\$0").replace('@', "@\u{2060}");
    let mut reasons = report.groups.iter().map(verdict::reason).filter(|reason| !reason.is_empty());
    let around = |reason: String| {
        let (before, after) = report.verdict.split_once(&format!(": {reason}"))?;
        let is_whole = after.is_empty() || after.starts_with("; ");
        is_whole.then(|| format!("{}: {}{}", plain(before), code(&reason), plain(after)))
    };
    reasons.find_map(around).unwrap_or_else(|| plain(&report.verdict))
}

fn within<'a>(scope: Scope, filter: &str, report: &'a Report) -> Vec<&'a Failure> {
    match scope {
        Scope::Report | Scope::Digest => listing::matching(report, filter),
        Scope::Card(id) => Vec::from_iter(report.failure(id)),
        Scope::GroupOf(id) => {
            let group = report.failure(id).map(|failure| failure.group);
            listing::matching(report, filter).into_iter().filter(|failure| Some(failure.group) == group).collect()
        }
    }
}

fn lists(report: &Report) -> Vec<String> {
    let overview = overview(report, LISTED_ITEMS);
    let footnotes = overview.footnotes.iter().filter(|footnote| footnote.is_prominent);
    let mut lists: Vec<(String, Vec<String>)> =
        footnotes.map(|footnote| (footnote.title.clone(), footnote.items.iter().map(phrase).collect())).collect();
    let job = |grid: &Rc<Grid>| format!("{}: {}", code(&grid.job.name), code(&grid.standing()));
    lists.push(("Jobs".to_owned(), super::grids::of_jobs(report, usize::MAX).iter().map(job).collect()));
    lists.push(("Warnings".to_owned(), report.all_warnings().map(|warning| code(warning)).collect()));
    lists.retain(|(_, items)| !items.is_empty());
    lists.iter().map(|(title, items)| format!("### {title}\n\n- {}", items.join("\n- "))).collect()
}

fn card(card: &Card) -> String {
    let failure = &card.failure;
    let mut parts = vec![format!("#### {}: {}", failure.standing(), code(&failure.name)), code(&failure.headline)];
    parts.extend(failure.job().map(|job| format!("In {}", code(job))));
    let facts = facts(card, |_| true);
    if !facts.is_empty() {
        parts.push(facts.join("\n"));
    }
    if !failure.message.is_empty() && squeeze(&failure.message) != failure.headline.as_str() {
        let message = fenced(&cut_middle(failure.message.to_string(), MESSAGE_BYTES));
        parts.push(format!("<details><summary>Message</summary>\n\n{message}\n\n</details>"));
    }
    parts.join("\n\n")
}

/// As list items, without those that mean nothing away from the input.
pub(super) fn facts(card: &Card, is_wanted: fn(Topic) -> bool) -> Vec<String> {
    let facts =
        card.facts.iter().filter(|fact| is_wanted(fact.topic) && !matches!(fact.topic, Topic::Search | Topic::SeenIn));
    let items = facts.flat_map(|fact| {
        let most = if fact.topic == Topic::Clues { CLUES } else { usize::MAX };
        fact.items.iter().take(most).map(|item| format!("- {}: {}", fact.topic.label(), phrase(item)))
    });
    items.collect()
}

pub(super) fn build_line(build: &Build, report: &Report) -> String {
    joined(&phrases::build(build, if report.is_survey() { Outcome::Unknown } else { report.result }))
}

fn joined(facts: &[Phrase]) -> String {
    facts.iter().map(phrase).collect::<Vec<_>>().join(" · ")
}

pub(super) fn phrase(phrase: &Phrase) -> String {
    phrase.iter().map(piece).collect::<String>().trim().to_owned()
}

fn piece(piece: &Piece) -> String {
    match piece {
        Piece::Words(text) => text.clone(),
        Piece::Strong(text) => format!("**{text}**"),
        Piece::Aside(text) => format!("({text})"),
        Piece::Badge(text, _) | Piece::Quote(text) | Piece::Code(text) => code(text),
        Piece::Link(label, Some(url)) | Piece::Source(label, Some(url)) => {
            format!("[{}]({})", code(label), url.replace('(', "%28").replace(')', "%29").replace('\\', "%5C"))
        }
        Piece::Link(label, None) | Piece::Source(label, None) => code(label),
        Piece::Build(id, started, url) => {
            let time = started.as_deref().map_or_default(|time| format!(" · {}", time_label(time)));
            self::piece(&phrases::link(format!("#{id}"), url.as_ref())) + &time
        }
        Piece::InFile(source, line) => code(&format!("{source}:{line}")),
        Piece::Job(name, _) => code(name),
        Piece::Run(run) => code(&run.id),
        Piece::Time(time) => time_label(time),
        Piece::Open(label, ..) => code(label),
        Piece::Marks(cells, _) if cells.is_empty() => String::new(),
        Piece::Marks(cells, _) => code(&strip(&cells.iter().map(|(_, mark)| *mark).collect::<Vec<Mark>>())),
        Piece::Offer(_) => String::new(),
    }
}

pub(super) fn code(text: &str) -> String {
    let text = squeeze(text);
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    let pad = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub(super) fn fenced(text: &str) -> String {
    let fence = "`".repeat(longest_ticks(text).max(2) + 1);
    // Prow obeys a line such as `/close` even inside a fence.
    format!("{fence}text\n{}\n{fence}", regex!(r"(?m)^/").replace_all(text, " /"))
}

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
