//! Issues, changes, clues and builds, as phrases.

use crate::labels::{counted, date_label, duration_label, short_commit};
use crate::model::facts::{Offer, Phrase, Piece, Tone};
use crate::model::{Build, Change, Clue, IssueMatch, IssueRef, Outcome, Pull, Report, Strength, Subject};

pub(super) fn words(text: impl Into<String>) -> Piece {
    Piece::Words(text.into())
}

pub(super) fn link(label: impl ToString, url: Option<impl ToString>) -> Piece {
    Piece::Link(label.to_string(), url.map(|url| url.to_string()))
}

/// With a space between each two.
pub(super) fn spaced(pieces: impl IntoIterator<Item = Piece>) -> Phrase {
    pieces.into_iter().flat_map(|piece| [words(" "), piece]).skip(1).collect()
}

pub fn issue(issue: &IssueMatch) -> Phrase {
    let label = issue.title.as_ref().map_or(issue.key.to_string(), |title| format!("{} {title}", issue.key));
    let mut pieces = vec![link(label, issue.url.as_ref())];
    match issue.open {
        Some(true) => pieces.push(Piece::Badge("open".to_owned(), Tone::Open)),
        Some(false) => {
            let when = issue.closed_at.as_deref().map_or_default(|time| format!(" {}", date_label(time)));
            pieces.push(Piece::Badge(format!("closed{when}"), Tone::Closed));
        }
        None => {}
    }
    if issue.is_back {
        pieces.push(Piece::Strong("back since it was closed".to_owned()));
    }
    let strength = if issue.strength == Strength::Weak { "weak match: " } else { "" };
    pieces.push(Piece::Aside(format!("{strength}{}", issue.why)));
    match (&issue.resolution, &issue.url) {
        (Some(found), _) => pieces.push(link(&found.label, Some(&found.url))),
        (None, Some(url)) if issue.open == Some(false) && issue.is_on_github() => {
            pieces.push(Piece::Offer(Offer::ResolveIssue(url.clone())));
        }
        _ => {}
    }
    spaced(pieces)
}

pub(super) fn change(change: &Change, repo: Option<&str>) -> Phrase {
    let on_github = |path: String| repo.map(|repo| format!("https://github.com/{repo}/{path}"));
    let by_pull = change.pull.map(|pull| link(format!("#{pull}"), on_github(format!("pull/{pull}"))));
    let by_commit = change.commit.as_ref().map(|sha| link(short_commit(sha), on_github(format!("commit/{sha}"))));
    let mut pieces = Vec::from_iter(by_pull.or(by_commit));
    pieces.push(Piece::Quote(change.title.to_string()));
    pieces.extend(change.why.as_ref().map(|why| Piece::Badge(why.to_string(), Tone::Note)));
    let reference = |issue: &IssueRef| {
        link(format!("{}#{}", issue.repo.as_deref().unwrap_or_default(), issue.number), issue.url(repo))
    };
    for (verb, issues) in [("fixes", &change.fixes), ("mentions", &change.mentions)] {
        if !issues.is_empty() {
            pieces.push(words(verb));
            pieces.extend(issues.iter().map(reference));
        }
    }
    if let Some(reverted) = &change.reverts {
        pieces.extend([words("reverts"), Piece::Quote(reverted.to_string())]);
    }
    spaced(pieces)
}

pub(super) fn clue(clue: &Clue) -> Phrase {
    let mut pieces = vec![Piece::InFile(clue.source.clone(), clue.line), Piece::Code(clue.gist.to_string())];
    if clue.count > 1 {
        pieces.push(Piece::Aside(format!("{} times", clue.count)));
    }
    spaced(pieces)
}

/// One for each thing that is known of what the report is about.
pub(super) fn subject(report: &Report) -> Vec<Phrase> {
    let pieces = match &report.subject {
        Subject::Build(own) => return build(own, report.result),
        Subject::Pull(Pull { number, repo, commit }) => {
            let on_github = |path: String| repo.as_ref().map(|repo| format!("https://github.com/{repo}/{path}"));
            let name =
                link(format!("{}#{number}", repo.as_deref().unwrap_or_default()), on_github(format!("pull/{number}")));
            [name]
                .into_iter()
                .chain(commit.as_ref().map(|sha| link(short_commit(sha), on_github(format!("commit/{sha}")))))
                .collect()
        }
        Subject::Jobs(name) => {
            let name = name.iter().map(|name| Piece::Quote(name.to_string()));
            name.chain([words(counted(report.runs.len(), "build") + " read")]).collect()
        }
        Subject::Log | Subject::Builds => Vec::new(),
    };
    pieces.into_iter().map(|piece| vec![piece]).collect()
}

pub(super) fn build(build: &Build, result: Outcome) -> Vec<Phrase> {
    let on_github = |path: String| build.repo.as_ref().map(|repo| format!("https://github.com/{repo}/{path}"));
    let facts = [
        build.job.clone().map(|job| Piece::Job(job, build.job_folder.clone())),
        match &build.id {
            Some(id) => Some(Piece::Build(id.clone(), build.started.clone(), build.url.clone())),
            None => build.started.as_ref().map(|time| Piece::Time(time.clone())),
        },
        (result != Outcome::Unknown).then(|| words(result.label())),
        build.seconds.map(|seconds| words(duration_label(seconds))),
        build.pull.map(|pull| link(format!("PR #{pull}"), on_github(format!("pull/{pull}")))),
        build.commit.as_ref().map(|sha| link(short_commit(sha), on_github(format!("commit/{sha}")))),
    ];
    facts.into_iter().flatten().map(|piece| vec![piece]).collect()
}
