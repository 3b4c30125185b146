//! The report, for a terminal.

use anstyle::{AnsiColor, Style};
use prowlight::labels::{counted, noticeable_duration, time_label};
use prowlight::model::card::{Block, Card, DiffLine, Node, Side};
use prowlight::model::facts::{Fact, Phrase, Piece, Topic};
use prowlight::model::{Grid, Outcome, Report, Status, strip};
use prowlight::present::{self, Material};
use prowlight::protocol::Overview;
use std::rc::Rc;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const MESSAGE_LINES: usize = 12;
const MESSAGE_COLUMNS: usize = 200;
const LISTED_ITEMS: usize = 2500;

pub fn report(material: &Material) -> String {
    let report = &material.report;
    let overview = present::overview(report, LISTED_ITEMS);
    let mut lines = heading(&overview);
    for members in report.failures.chunk_by(|a, b| a.group == b.group) {
        if report.groups.len() < report.failures.len() || report.is_survey() {
            let problem = present::problem(&Vec::from_iter(members), report);
            lines.push(paint(YELLOW, &format!("── {}: {}", problem.size, problem.title)));
            let notes: Vec<String> = problem
                .badges
                .iter()
                .map(label)
                .chain(problem.notes.iter().map(|note| note.iter().map(label).collect()))
                .collect();
            lines
                .extend((report.is_survey() && !notes.is_empty()).then(|| format!("   {}", plain(&notes.join(" · ")))));
            lines.extend(problem.issues.iter().map(|issue| format!("   {}", phrase(issue))));
        }
        for (at, failure) in members.iter().enumerate() {
            let card = present::brief_card(failure, material);
            lines.extend(summary(&card));
            lines.extend(card.facts.iter().flat_map(|fact| fact_lines(fact, &card)));
            // The first message speaks for the rest.
            if at == 0 {
                lines.extend(message(&card));
            }
            lines.push(String::new());
        }
    }
    for (title, items) in lists(report, &overview).into_iter().filter(|(_, items)| !items.is_empty()) {
        lines.push(paint(BOLD, &title));
        lines.extend(items.iter().map(|item| format!("  {}", plain(item))));
        lines.push(String::new());
    }
    lines.join("\n").trim_end().to_owned() + "\n"
}

fn heading(overview: &Overview) -> Vec<String> {
    let style = match overview.result {
        Outcome::Failed => RED,
        Outcome::Passed => GREEN,
        _ => BOLD,
    };
    let mut lines = vec![paint(style, &overview.verdict)];
    if !overview.build.is_empty() {
        let facts: Vec<String> = overview.build.iter().flatten().map(label).collect();
        lines.push(paint(DIM, &facts.join(" · ")));
    }
    lines.push(String::new());
    lines
}

fn lists(report: &Report, overview: &Overview) -> Vec<(String, Vec<String>)> {
    let footnotes = overview.footnotes.iter().filter(|footnote| footnote.is_prominent);
    let mut lists: Vec<(String, Vec<String>)> =
        footnotes.map(|footnote| (footnote.title.clone(), footnote.items.iter().map(phrase).collect())).collect();
    let job = |grid: &Rc<Grid>| format!("{:8} {}", grid.standing(), grid.job.name);
    lists.push(("Jobs".to_owned(), overview.jobs.iter().flat_map(|(grids, _)| grids).map(job).collect()));
    lists.push(("Warnings".to_owned(), report.all_warnings().map(ToString::to_string).collect()));
    lists
}

fn summary(Card { failure, .. }: &Card) -> [String; 2] {
    let is_red = failure.blocking && failure.status == Status::Failed;
    let sign = if is_red { paint(RED, "✗") } else { paint(YELLOW, "~") };
    let notes = [
        failure.job().map(ToString::to_string),
        (!is_red || failure.guess).then(|| failure.standing().to_owned()),
        failure.seconds.and_then(noticeable_duration),
    ];
    let notes: Vec<String> = notes.into_iter().flatten().collect();
    [
        format!("{sign} {}  {}", paint(BOLD, &failure.name), paint(DIM, &notes.join(", "))),
        format!("  {}", plain(&failure.headline)),
    ]
}

fn fact_lines(Fact { topic, items }: &Fact, card: &Card) -> Vec<String> {
    let texts = items.iter().map(phrase);
    let texts: Vec<String> = match topic {
        Topic::Clues => texts.take(3).collect(),
        Topic::Search => items
            .iter()
            .filter(|item| !matches!(item[0], Piece::Open(..)))
            .map(phrase)
            .take(usize::from(card.failure.issues.is_empty()))
            .collect(),
        Topic::SeenIn => {
            let more = (items.len() > 4).then(|| "…".to_owned());
            vec![texts.take(4).chain(more).collect::<Vec<_>>().join(", ")]
        }
        _ => texts.collect(),
    };
    let name = paint(DIM, &format!("{:8}", topic.label().to_lowercase()));
    texts.iter().map(|text| format!("    {name} {text}")).collect()
}

/// The first web address goes last, where a terminal makes it a link.
fn phrase(phrase: &Phrase) -> String {
    let text: String = phrase.iter().map(label).collect();
    let url = phrase.iter().find_map(|piece| match piece {
        Piece::Link(_, Some(url)) | Piece::Open(_, url, _) => Some(format!("  {url}")),
        _ => None,
    });
    plain(&(text.trim().to_owned() + &url.unwrap_or_default()))
}

fn label(piece: &Piece) -> String {
    match piece {
        Piece::Words(text) | Piece::Strong(text) | Piece::Quote(text) | Piece::Code(text) => text.clone(),
        Piece::Link(label, _) | Piece::Source(label, _) => label.clone(),
        Piece::Aside(text) => format!("({text})"),
        Piece::Badge(text, _) => format!("[{text}]"),
        Piece::Build(id, Some(started), _) => format!("#{id} · {}", time_label(started)),
        Piece::Build(id, None, _) => format!("#{id}"),
        Piece::InFile(source, line) => format!("{source}:{line}"),
        Piece::Job(name, _) => name.to_string(),
        Piece::Run(run) => run.id.to_string(),
        Piece::Time(time) => time_label(time),
        Piece::Open(label, ..) => label.clone(),
        Piece::Marks(cells, _) => strip(&cells.iter().map(|(_, mark)| *mark).collect::<Vec<_>>()),
        Piece::Offer(_) => String::new(),
    }
}

fn message(card: &Card) -> Vec<String> {
    let mut lines: Vec<String> = card.blocks.iter().flat_map(block).collect();
    if lines == [card.failure.headline.as_str()] {
        return Vec::new();
    }
    let more = lines.split_off(lines.len().min(MESSAGE_LINES)).len();
    if more > 0 {
        lines.push(format!("… {}", counted(more, "more line")));
    }
    let quoted =
        |line: &String| paint(DIM, &format!("    │ {}", line.chars().take(MESSAGE_COLUMNS).collect::<String>()));
    lines.iter().map(quoted).collect()
}

/// A message's part as lines. A dump is cut to its own values, and a stack to the project's frames.
fn block(block: &Block) -> Vec<String> {
    fn values(node: &Node) -> Vec<String> {
        let own = (node.children.is_empty()).then(|| format!("{}: {}", node.key, node.value));
        own.into_iter().chain(node.children.iter().flat_map(values)).collect()
    }
    let compared = |line: &DiffLine| {
        let side = match line.side {
            Side::Expected => "expected",
            Side::Actual => "actual",
            Side::Both => "",
        };
        line.parts.iter().fold(format!("{side:9}"), |text, (part, _)| text + part)
    };
    match block {
        Block::Text(text) => text.lines().map(str::to_owned).collect(),
        Block::Tree(node) => values(node).iter().map(|value| format!("  {}", value.trim_start_matches(": "))).collect(),
        Block::Diff(lines) => lines.iter().map(compared).collect(),
        Block::Stack(frames) => frames
            .iter()
            .filter(|frame| frame.own)
            .map(|frame| format!("{}  {}", frame.function, frame.place))
            .collect(),
    }
}

/// Text that cannot steer a terminal.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\t' { ' ' } else { c }).collect()
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}
