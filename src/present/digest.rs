//! A survey in a few lines of Markdown: a comment on a pull request, or the status of a set of jobs.

use super::markdown::{code, phrase};
use super::{history, problem};
use crate::labels::counted;
use crate::model::facts::Piece;
use crate::model::{Failure, Outcome, Report, Strength, Subject};

const PROBLEMS: usize = 30;
const TESTS: usize = 3;

pub(super) fn of(failures: &[&Failure], report: &Report) -> Vec<String> {
    let problems: Vec<&[&Failure]> = failures.chunk_by(|a, b| a.group == b.group).collect();
    let mut items: Vec<String> = problems.iter().take(PROBLEMS).map(|members| item(members, report)).collect();
    items.extend(
        (problems.len() > PROBLEMS).then(|| format!("- and {}", counted(problems.len() - PROBLEMS, "more problem"))),
    );
    let parts = [items.join("\n")].into_iter().chain(other_jobs(report));
    parts.filter(|part| !part.is_empty()).collect()
}

fn item(members: &[&Failure], report: &Report) -> String {
    let row = problem(members, report);
    // An issue is linked below.
    let words = row
        .badges
        .iter()
        .filter_map(|badge| if let Piece::Badge(text, _) = badge { Some(text.as_str()) } else { None });
    let badges: Vec<&str> = words.filter(|text| regex!("^[a-z -]+$").is_match(text)).collect();
    let lead = if badges.is_empty() { String::new() } else { format!("**{}**: ", badges.join(", ")) };
    let mut names: Vec<String> = members.iter().map(|failure| code(&failure.name)).collect();
    names.sort();
    names.dedup();
    let more = names.split_off(names.len().min(TESTS)).len();
    names.extend((more > 0).then(|| format!("and {more} more")));
    let issue = members.iter().flat_map(|failure| &failure.issues).find(|issue| issue.strength == Strength::Strong);
    let details = [
        Some(names.join(", ")),
        Some(row.notes.iter().map(phrase).collect::<Vec<_>>().join(" · ")),
        issue.map(|issue| phrase(&super::phrases::issue(issue))),
        history::retest(members[0], report).map(|retest| format!("To run it again: {}", phrase(&retest))),
    ];
    let details = details.into_iter().flatten().filter(|detail| !detail.is_empty());
    details.fold(format!("- {lead}{}", code(&row.title)), |item, detail| format!("{item}\n  - {detail}"))
}

/// Those that have no result to speak of.
fn other_jobs(report: &Report) -> Vec<String> {
    let named =
        |label: &str, names: Vec<String>| (!names.is_empty()).then(|| format!("{label}: {}.", names.join(", ")));
    let with = |result| report.latest_runs().filter(|run| run.result == result).map(|run| code(&run.job)).collect();
    let is_pull = matches!(report.subject, Subject::Pull(_));
    let lines = [
        named(
            "Could not be read",
            report.jobs.iter().filter(|job| job.error.is_some()).map(|job| code(&job.name)).collect(),
        ),
        named("Still running", with(Outcome::Running)).filter(|_| is_pull),
        named("Aborted", with(Outcome::Aborted)).filter(|_| is_pull),
        named(
            "Ran only on an earlier push",
            report.runs.iter().filter(|run| run.superseded).map(|run| code(&run.job)).collect(),
        ),
    ];
    lines.into_iter().flatten().collect()
}
