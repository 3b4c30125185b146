//! Markdown for GitHub. All text from logs and issues goes into code spans and fences, where it can
//! neither format, link nor mention anyone.

use crate::protocol::Scope;
use crate::report::{
    Change, Failure, GridRow, IssueMatch, Report, Strength, counted, duration_label, short_commit, strip,
};
use crate::sources::Site;
use crate::text::{cut_middle, squeeze};

const MESSAGE_BYTES: usize = 3000;

fn longest_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

pub fn code(text: &str) -> String {
    let text = squeeze(text);
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    let pad = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub fn fenced(text: &str) -> String {
    let fence = "`".repeat(longest_ticks(text).max(2) + 1);
    // Prow obeys a line such as `/close` even inside a fence.
    format!("{fence}text\n{}\n{fence}", regex!(r"(?m)^/").replace_all(text, " /"))
}

fn link(label: &str, url: Option<&str>) -> String {
    let escape = |url: &str| url.replace('(', "%28").replace(')', "%29").replace('\\', "%5C");
    url.map_or_else(|| label.to_owned(), |url| format!("[{label}]({})", escape(url)))
}

fn issue(issue: &IssueMatch) -> String {
    let state = issue.open.map(|open| if open { "open" } else { "closed" });
    let notes: Vec<&str> = state
        .into_iter()
        .chain((issue.strength == Strength::Weak).then_some("weak match"))
        .chain([issue.why.as_str()])
        .collect();
    let title = issue.title.as_deref().map(|title| format!(" {}", code(title))).unwrap_or_default();
    let key = if issue.url.is_some() { issue.key.clone() } else { code(&issue.key) };
    format!("{}{title} ({})", link(&key, issue.url.as_deref()), notes.join("; "))
}

fn change(change: &Change, repo: Option<&str>) -> String {
    let fixes: Vec<String> = change
        .fixes
        .iter()
        .map(|issue| link(&code(&format!("#{}", issue.number)), issue.url(repo).as_deref()))
        .collect();
    let note = change.why.as_deref().map(code).or((!fixes.is_empty()).then(|| format!("fixes {}", fixes.join(", "))));
    [code(&change.title)].into_iter().chain(note).collect::<Vec<_>>().join(", ")
}

pub fn build_line(report: &Report) -> Option<String> {
    let build = report.build.as_ref()?;
    let name: Vec<&str> = [&build.job, &build.id].into_iter().flatten().map(String::as_str).collect();
    let facts = [
        (!name.is_empty()).then(|| link(&code(&name.join(" ")), build.url.as_deref())),
        build.started.clone(),
        build.seconds.map(duration_label),
        build.pull.map(|pull| format!("PR {pull}")),
        build.commit.as_deref().map(|commit| code(short_commit(commit))),
    ];
    Some(facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")).filter(|line| !line.is_empty())
}

pub fn history_line(failure: &Failure) -> Option<String> {
    let history = failure.history.as_ref()?;
    let since = history.last_passed.as_ref().zip(history.first_failed.as_ref());
    let since = since.map(|(green, red)| format!("; last green {}, first red {}", code(green), code(red)));
    let range = history.range.as_ref().map(|range| format!(", {}", link(&range.label(), Some(&range.url))));
    Some(format!(
        "{} ({}){}{}",
        history.verdict.label(),
        history.summary(),
        since.unwrap_or_default(),
        range.unwrap_or_default()
    ))
}

/// What is known beside the message, as list items.
pub fn facts(failure: &Failure, report: &Report, site: &Site) -> Vec<String> {
    let mut facts = Vec::new();
    facts.extend(failure.step().map(|step| format!("During: {}", code(step))));
    facts.extend(failure.location.as_ref().map(|place| {
        let url = super::links::source(place, failure, report, site);
        format!("At: {}", link(&code(&format!("{}:{}", place.file, place.line)), url.as_deref()))
    }));
    facts.extend(history_line(failure).map(|line| format!("History: {line}")));
    facts.extend(
        failure
            .clues
            .iter()
            .take(3)
            .map(|clue| format!("Clue in {}: {}", code(&format!("{}:{}", clue.source, clue.line)), code(&clue.gist))),
    );
    facts.extend(failure.issues.iter().map(|found| format!("Issue: {}", issue(found))));
    facts.extend(failure.changes.iter().map(|found| format!("Change: {}", change(found, report.repo.as_deref()))));
    facts.extend(super::rerun::command(failure, site).map(|command| format!("Rerun: {}", code(&command))));
    facts.into_iter().map(|fact| format!("- {fact}")).collect()
}

pub fn failure(failure: &Failure, report: &Report, site: &Site) -> String {
    let mut parts = vec![format!("#### {}: {}", failure.status.label(), code(&failure.name)), code(&failure.headline)];
    parts.extend(Some(facts(failure, report, site).join("\n")).filter(|facts| !facts.is_empty()));
    if squeeze(&failure.message) != failure.headline && !failure.message.is_empty() {
        let message = fenced(&cut_middle(failure.message.clone(), MESSAGE_BYTES));
        parts.push(format!("<details><summary>Message</summary>\n\n{message}\n\n</details>"));
    }
    parts.join("\n\n")
}

pub fn of(scope: Scope, report: &Report, site: &Site) -> String {
    let mut parts = Vec::new();
    if scope == Scope::Build {
        // The verdict may be a failure's own name.
        parts.push(format!("## {}", regex!(r"[^\w ,;:.']").replace_all(&report.verdict, r"\$0")));
    }
    parts.extend(build_line(report));
    let mut group = None;
    for (at, entry) in report.failures.iter().enumerate() {
        if ![Scope::Build, Scope::Group(entry.group), Scope::Card(at)].contains(&scope) {
            continue;
        }
        let shared = &report.groups[entry.group];
        if group.replace(entry.group) != Some(entry.group)
            && scope != Scope::Card(at)
            && report.groups.len() < report.failures.len()
        {
            parts.push(format!("### {}: {}", counted(shared.count, "failure"), code(&shared.symptom)));
        }
        parts.push(failure(entry, report, site));
    }
    if scope == Scope::Build {
        let mut list = |title: &str, items: Vec<String>| {
            parts.extend((!items.is_empty()).then(|| format!("### {title}\n\n- {}", items.join("\n- "))))
        };
        list("Issues for this suite", report.suite_issues.iter().map(issue).collect());
        list(
            "Changes",
            report
                .changes
                .iter()
                .filter(|_| report.failures.is_empty())
                .map(|found| change(found, report.repo.as_deref()))
                .collect(),
        );
        let builds = report.runs.iter().filter(|_| report.build.is_none());
        list(
            "Builds",
            builds.map(|run| format!("{}: {}", code(&format!("{} {}", run.job, run.id)), run.result.label())).collect(),
        );
        for group in &report.grid {
            let row = |test: &GridRow| format!("{} {}", code(&strip(&test.marks)), code(&test.name));
            list(&code(&group.symptom), group.tests.iter().map(row).collect());
        }
        list("New since the passing run", report.new_lines.iter().take(30).map(|line| code(&line.gist)).collect());
        list("Warnings", report.warnings.iter().map(|warning| code(warning)).collect());
    }
    parts.join("\n\n") + "\n"
}
