//! Commit and merge messages, with the issues that each fixes or mentions.
//!
//! ```text
//! commit 23fc2f4a04b79e2762b8958a74fa0c52025dca45       git log
//! 23fc2f4 Wait for the pod (#4089)                      git log --oneline
//! Merge pull request #4089 from someone/branch          GitHub
//! Automatic merge from submit-queue                     Kubernetes' old merge robot
//! ```

use super::mentions::references;
use crate::model::{Change, Masked};

fn entry_start() -> &'static regex::Regex {
    regex!(
        r"(?m)^(?:commit ([0-9a-f]{7,40})\b.*$|([0-9a-f]{7,40}) |Merge pull request #|Automatic merge from submit-queue)"
    )
}

pub fn is_merge_log(head: &str) -> bool {
    let mut lines = head.lines().filter(|line| !matches!(line.trim(), "" | "```")).take(5);
    let is_oneline = |line: &str| regex!(r"^[0-9a-f]{7,40} \S").is_match(line) && !regex!(r"^\d+ ").is_match(line);
    match lines.next() {
        Some(first) if is_oneline(first) => lines.all(|line| regex!(r"^[0-9a-f]{7,40} \S").is_match(line)),
        Some(first) => entry_start().captures(first).is_some_and(|start| start.get(2).is_none()),
        None => false,
    }
}

/// Whether every line is one that `git log` itself writes: it indents messages, or puts them after a hash.
pub fn is_all_from_git(text: &str) -> bool {
    let own = regex!(r"^( |$|commit [0-9a-f]|[0-9a-f]{7,40} |(Merge|Author|Commit|Date|Notes)\w*:|```)");
    text.lines().all(|line| own.is_match(line))
}

pub fn read_log(text: &str) -> Vec<Change> {
    let mut entries: Vec<(usize, usize, Option<&str>)> = Vec::new();
    for start in entry_start().captures_iter(text) {
        let (whole, commit) = (start.get_match(), start.get(1).or(start.get(2)).map(|commit| commit.as_str()));
        // The robot's line follows GitHub's in one message.
        let continues = whole.as_str().starts_with("Automatic")
            && entries.last().is_some_and(|&(at, ..)| {
                text[at..].starts_with("Merge") && text[at..whole.start()].trim().lines().count() == 1
            });
        if !continues {
            entries.push((whole.start(), if commit.is_some() { whole.end() } else { whole.start() }, commit));
        }
    }
    let ends = entries.iter().skip(1).map(|entry| entry.0).chain([text.len()]);
    entries.iter().zip(ends).map(|(&(_, start, commit), end)| read_message(&text[start..end], commit)).collect()
}

pub fn read_message(message: &str, commit: Option<&str>) -> Change {
    let preamble = regex!(
        r"^(Merge: |Author(Date)?: |Commit(Date)?: |Date: |Merge pull request #|Automatic merge from submit-queue|```|$)"
    );
    let lines = || message.lines().map(str::trim);
    let title =
        lines().find(|line| !preamble.is_match(line)).or(lines().find(|line| !line.is_empty())).unwrap_or_default();
    let merged = regex!(r"(?m)^\s*Merge pull request #(\d+)").captures(message);
    let pull = merged.or_else(|| regex!(r"\(#(\d+)\)$").captures(title)).and_then(|number| number[1].parse().ok());
    let reverts = regex!(r"This reverts commit ([0-9a-f]{7,40})|(?m)^\s*Reverts (\S*#\d+)").captures(message);
    let reverts = reverts.or_else(|| regex!(r#"^Revert "(.*)"()"#).captures(title));
    let mut change = Change {
        title: Masked::new(title),
        commit: commit.map(Masked::new),
        pull,
        reverts: reverts.and_then(|what| Some(Masked::new(what.get(1).or(what.get(2))?.as_str()))),
        ..Change::default()
    };
    let fixing = regex!(r"(?i-u)(partially |partly |not )?\b(fix(e[sd])?|close[sd]?|resolve[sd]?)\b[:* ]*(issue )?$");
    for line in lines() {
        for (at, issue) in references(line).take(100) {
            let before = &line[line.floor_char_boundary(at.saturating_sub(40))..at];
            let fixes = fixing.captures(before).is_some_and(|words| words.get(1).is_none());
            let is_own = issue.repo.is_none() && Some(issue.number) == pull;
            if !is_own && !change.fixes.contains(&issue) {
                change.mentions.retain(|other| *other != issue);
                if fixes { &mut change.fixes } else { &mut change.mentions }.push(issue);
            }
        }
    }
    change
}
