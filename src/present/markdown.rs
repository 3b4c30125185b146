//! Markdown for GitHub. All text from logs and issues goes into code spans and fences, where it can
//! neither format, link nor mention anyone.

use super::{Material, overview, phrases};
use crate::labels::counted;
use crate::model::card::Card;
use crate::model::facts::{Phrase, Piece, Topic};
use crate::model::{Failure, GridRow, Report, Run, strip};
use crate::protocol::Scope;
use crate::text::{cut_middle, squeeze};

const MESSAGE_BYTES: usize = 3000;
const CLUES: usize = 3;
const LISTED_ITEMS: usize = 100;

pub fn of(scope: Scope, material: &Material) -> String {
    let report = &material.report;
    let mut parts = Vec::new();
    if scope == Scope::Report {
        // The verdict may hold a failure's or a file's name.
        parts.push(format!(
            "## {}",
            regex!(r"[[:punct:]--[,;:.']]").replace_all(&report.verdict, r"\$0").replace('@', "@\u{2060}")
        ));
    }
    parts.extend(build_line(report));
    let shows_groups = !matches!(scope, Scope::Card(_)) && report.groups.len() < report.failures.len();
    for members in within(scope, report).chunk_by(|a, b| a.group == b.group) {
        let group = &report.groups[members[0].group];
        if shows_groups {
            parts.push(format!("### {}: {}", counted(group.count, "failure"), code(group.title())));
        }
        parts.extend(members.iter().map(|failure| card(&super::brief_card(failure, material))));
    }
    if scope == Scope::Report {
        parts.extend(lists(report));
    }
    parts.join("\n\n") + "\n"
}

fn within(scope: Scope, report: &Report) -> Vec<&Failure> {
    match scope {
        Scope::Report => report.failures.iter().collect(),
        Scope::Card(id) => Vec::from_iter(report.failure(id)),
        Scope::GroupOf(id) => {
            let group = report.failure(id).map(|failure| failure.group);
            report.failures.iter().filter(|failure| Some(failure.group) == group).collect()
        }
    }
}

fn lists(report: &Report) -> Vec<String> {
    let overview = overview(report, LISTED_ITEMS);
    let footnotes = overview.footnotes.iter().filter(|footnote| footnote.is_prominent);
    let mut lists: Vec<(String, Vec<String>)> =
        footnotes.map(|footnote| (footnote.title.clone(), footnote.items.iter().map(phrase).collect())).collect();
    if report.is_list() {
        let run = |run: &Run| format!("{}: {}", code(&format!("{} {}", run.job, run.id)), run.result.label());
        lists.push(("Builds".to_owned(), report.runs.iter().map(run).collect()));
    }
    let row = |test: &GridRow| format!("{} {}", code(&strip(&test.marks)), code(&test.name));
    lists.extend(report.grid().iter().map(|group| (code(&group.symptom), group.tests.iter().map(row).collect())));
    lists.push(("Warnings".to_owned(), report.all_warnings().map(|warning| code(warning)).collect()));
    lists.retain(|(_, items)| !items.is_empty());
    lists.iter().map(|(title, items)| format!("### {title}\n\n- {}", items.join("\n- "))).collect()
}

fn card(card: &Card) -> String {
    let failure = &card.failure;
    let mut parts = vec![format!("#### {}: {}", failure.standing(), code(&failure.name)), code(&failure.headline)];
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

pub(super) fn build_line(report: &Report) -> Option<String> {
    let facts: Vec<String> = phrases::build(report).iter().map(phrase).collect();
    (!facts.is_empty()).then(|| facts.join(" · "))
}

fn phrase(phrase: &Phrase) -> String {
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
        Piece::InFile(source, line) => code(&format!("{source}:{line}")),
        Piece::Job(name, _) | Piece::Run(name) => code(name),
        Piece::Marks(marks) if marks.is_empty() => String::new(),
        Piece::Marks(marks) => code(&strip(marks)),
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
