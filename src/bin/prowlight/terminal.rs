//! The report and the progress bar, for a terminal.

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use prowlight::present;
use prowlight::protocol;
use prowlight::report::card::{Block, DiffLine, Node, Side};
use prowlight::report::{
    Change, Clue, Failure, IssueMatch, Outcome, Report, Status, Strength, counted, duration_label, short_commit, strip,
};
use prowlight::sources::Site;
use std::time::Duration;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const MESSAGE_LINES: usize = 12;
const NEW_LINES: usize = 40;

/// Draws on standard error if that is a terminal, and only once the work has taken a while.
#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Default for Progress {
    fn default() -> Self {
        let style = ProgressStyle::with_template("{spinner} {prefix} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        Self(ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear))
    }
}

impl Progress {
    pub fn show(&self, state: &protocol::Progress) {
        if self.0.elapsed() > Duration::from_millis(250) || state.done == 0 && state.total == 0 {
            self.0.enable_steady_tick(Duration::from_millis(100));
            self.0.set_prefix(
                (state.done * 100).checked_div(state.total).map(|percent| format!("{percent}%")).unwrap_or_default(),
            );
            self.0.set_message(plain(&state.task));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// Text that cannot steer a terminal.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\t' { ' ' } else { c }).collect()
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}

fn issue(issue: &IssueMatch) -> String {
    let state = issue.open.map_or("", |open| if open { " open" } else { " closed" });
    let weak = if issue.strength == Strength::Weak { "weak: " } else { "" };
    let parts = [
        Some(format!("{}{state}", issue.key)),
        issue.title.clone(),
        Some(format!("({weak}{})", issue.why)),
        issue.url.clone(),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}

fn change(change: &Change) -> String {
    let fixes: Vec<String> = change.fixes.iter().map(|issue| format!("fixes #{}", issue.number)).collect();
    let note = change.why.clone().or(Some(fixes.join(", ")).filter(|fixes| !fixes.is_empty()));
    format!("{}{}", change.title, note.map(|note| format!("  ({note})")).unwrap_or_default())
}

fn clue(clue: &Clue) -> String {
    let repeats = if clue.count > 1 { format!("  ({} times)", clue.count) } else { String::new() };
    format!("{}:{}  {}{repeats}", clue.source, clue.line, clue.gist)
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

fn card(failure: &Failure, quotes_message: bool, report: &Report, site: &Site, lines: &mut Vec<String>) {
    let (style, sign) = if failure.status == Status::Failed { (RED, "✗") } else { (YELLOW, "~") };
    let notes = [
        (failure.status != Status::Failed).then(|| failure.status.label().to_owned()),
        failure.seconds.map(duration_label),
    ];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
    lines.push(format!("{} {}  {}", paint(style, sign), paint(BOLD, &failure.name), paint(DIM, &notes)));
    lines.push(format!("  {}", plain(&failure.headline)));

    let card = present::card(failure, report, site);
    let mut fact =
        |label: &str, text: String| lines.push(format!("    {} {}", paint(DIM, &format!("{label:8}")), plain(&text)));
    failure.step().into_iter().for_each(|step| fact("during", step.to_owned()));
    failure.location.iter().for_each(|place| fact("at", format!("{}:{}", place.file, place.line)));
    let seen: Vec<String> =
        failure.occurrences.iter().take(4).map(|seen| format!("{}:{}", seen.source, seen.line)).collect();
    fact("seen in", seen.join(", ") + if failure.occurrences.len() > 4 { ", …" } else { "" });
    card.conditions.iter().for_each(|condition| fact("state", condition.clone()));
    if let Some(history) = &failure.history {
        fact("history", format!("{} {}: {}", strip(&history.marks), history.verdict.label(), history.summary()));
        if let Some((green, red)) = history.last_passed.as_ref().zip(history.first_failed.as_ref()) {
            fact(
                "since",
                format!(
                    "last green {green}, first red {red}  {}",
                    history.range.as_ref().map_or("", |range| &range.url)
                ),
            );
        }
    }
    failure.clues.iter().take(3).for_each(|found| fact("clue", clue(found)));
    failure.issues.iter().for_each(|found| fact("issue", issue(found)));
    failure.changes.iter().for_each(|found| fact("change", change(found)));
    card.links.iter().take(1).filter(|_| failure.issues.is_empty()).for_each(|link| fact("search", link.url.clone()));
    card.rerun.into_iter().for_each(|command| fact("rerun", command));

    let message: Vec<String> = card.blocks.iter().filter(|_| quotes_message).flat_map(block).collect();
    if message != [failure.headline.as_str()] {
        let quoted = |line: &String| paint(DIM, &format!("    │ {}", line.chars().take(200).collect::<String>()));
        lines.extend(message.iter().take(MESSAGE_LINES).map(quoted));
        let more = message.len().saturating_sub(MESSAGE_LINES);
        lines.extend((more > 0).then(|| quoted(&format!("… {}", counted(more, "more line")))));
    }
    lines.push(String::new());
}

pub fn report(report: &Report, site: &Site) -> String {
    let style = match report.result {
        Outcome::Failed => RED,
        Outcome::Passed => GREEN,
        _ => BOLD,
    };
    let mut lines = vec![paint(style, &report.verdict)];
    if let Some(build) = &report.build {
        let facts = [
            build.job.clone(),
            build.id.clone(),
            Some(report.result.label().to_owned()),
            build.started.clone(),
            build.seconds.map(duration_label),
            build.pull.map(|pull| format!("PR #{pull}")),
            build.commit.as_deref().map(|commit| short_commit(commit).to_owned()),
        ];
        lines.push(paint(DIM, &facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")));
    }
    lines.push(String::new());
    for members in report.failures.chunk_by(|a, b| a.group == b.group) {
        let group = &report.groups[members[0].group];
        if report.groups.len() < report.failures.len() {
            lines.push(paint(YELLOW, &format!("── {} × {}", group.count, group.symptom)));
            lines.extend(group.issues.iter().map(|found| format!("   {}", plain(&issue(found)))));
        }
        // The first message speaks for the rest.
        members.iter().enumerate().for_each(|(at, failure)| card(failure, at == 0, report, site, &mut lines));
    }
    let mut section = |title: &str, items: Vec<String>| {
        if !items.is_empty() {
            lines.push(paint(BOLD, title));
            lines.extend(items.iter().map(|item| format!("  {}", plain(item))).chain([String::new()]));
        }
    };
    section("Issues for this suite", report.suite_issues.iter().map(issue).collect());
    section("Changes", report.changes.iter().filter(|_| report.failures.is_empty()).map(change).collect());
    let runs = report.runs.iter().filter(|_| report.build.is_none());
    section(
        "Builds",
        runs.map(|run| format!("{:8} {} {}", run.result.label(), run.job, run.url.as_deref().unwrap_or(&run.id)))
            .collect(),
    );
    for group in &report.grid {
        section(
            &group.symptom,
            group.tests.iter().map(|test| format!("{} {}", strip(&test.marks), test.name)).collect(),
        );
    }
    let more = report
        .new_lines
        .len()
        .checked_sub(NEW_LINES)
        .filter(|more| *more > 0)
        .map(|more| format!("… {more} more, in --format json"));
    section("New since the passing run", report.new_lines.iter().take(NEW_LINES).map(clue).chain(more).collect());
    section("Warnings", report.warnings.clone());
    lines.join("\n").trim_end().to_owned() + "\n"
}
