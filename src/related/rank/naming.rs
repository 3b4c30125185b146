//! How closely an issue names a failure's test.

use super::query::Query;
use crate::related::index::Entry;
use crate::related::terms::{self, Term, holds};
use crate::vocabulary::words::is_generic;
use similar::{Algorithm, DiffTag, capture_diff_slices};

const SIMILAR_NAME_SHARE: f32 = 0.5;
/// A title that was cut still names a test with this many of its words in a row, if they are most of it.
const CUT_NAME_WORDS: usize = 5;
const CUT_NAME_PERCENT: usize = 80;
/// A renamed test differs in at most this many words, and in no more than a third of them.
const RENAMED_WORDS: usize = 2;
/// With or without one of these, it is another test. `shouldn't` gives `t`.
const NEGATIONS: &str = "not no never non without cannot t";

#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    Other,
    /// Its title names the test's Go package, and no test.
    Package,
    /// It shares much of the name, or names a sibling of the test.
    Similar,
    /// Its title is a part of the name, such as the container of many specs.
    Container,
    /// Its title names the top-level test, and it names none of the subtests.
    Parent,
    /// It has the name but for a word or two.
    Renamed,
    InBody,
    InTitle,
}

pub fn of(query: &Query, entry: &Entry, name_share: f32) -> Naming {
    let is_in_text = holds(&entry.text, &query.name);
    let changes = if is_in_text || name_share < SIMILAR_NAME_SHARE { None } else { changes(&query.name, &entry.text) };
    let is_negated = changes.as_ref().is_some_and(|changes| changes.is_negated);
    if !is_negated && is_in_title(&query.name, &entry.title) {
        return Naming::InTitle;
    }
    if is_in_text {
        return Naming::InBody;
    }
    if let Some((name, parent)) = &query.parent
        && holds(&entry.text, parent)
    {
        let subtest = format!("{name}/");
        let names_subtest = entry.issue.title.contains(&subtest) || entry.issue.body.contains(&subtest);
        let is_about_all = query.is_subtest && holds(&entry.title, parent) && !names_subtest;
        return if is_about_all { Naming::Parent } else { Naming::Similar };
    }
    let is_package_named =
        || holds(&entry.title, &query.package) && !regex!(r"\bTest[A-Z_]").is_match(&entry.issue.title);
    match changes {
        Some(changes) if !is_negated && changes.words <= RENAMED_WORDS.min(query.name.len() / 3) => Naming::Renamed,
        _ if is_container(&entry.issue.title, &query.name) => Naming::Container,
        _ if name_share >= SIMILAR_NAME_SHARE => Naming::Similar,
        _ if is_package_named() => Naming::Package,
        _ => Naming::Other,
    }
}

fn is_container(title: &str, name: &[Term]) -> bool {
    let is_telling = |word: &String| !is_generic(word) && !regex!("^(flak|failing$|e2e$|integration$)").is_match(word);
    let words: Vec<Term> =
        terms::name_words(title).into_iter().filter(is_telling).map(|word| terms::word(&word)).collect();
    words.len() >= 2 && holds(name, &words)
}

struct Changes {
    words: usize,
    is_negated: bool,
}

/// Between the name, and the stretch of the text that is most like it.
fn changes(name: &[Term], text: &[Term]) -> Option<Changes> {
    let (_, from, at) = longest_run(text, name)?;
    let stretch =
        &text[at.saturating_sub(from + RENAMED_WORDS)..text.len().min(at + name.len() - from + RENAMED_WORDS)];
    let negations = terms::phrase(NEGATIONS);
    let negates = |words: &[Term]| words.iter().any(|word| negations.contains(word));
    let mut changes = Changes { words: 0, is_negated: false };
    for (_, own, other) in capture_diff_slices(Algorithm::Myers, name, stretch)
        .iter()
        .map(|edit| edit.as_tag_tuple())
        .filter(|(tag, ..)| *tag != DiffTag::Equal)
    {
        // What stands before and after the name is no change to it, and a title may have been cut.
        let is_at_edge = own.start == 0 || own.end == name.len();
        changes.words += if is_at_edge { own.len() } else { own.len().max(other.len()) };
        changes.is_negated |= !is_at_edge && negates(&name[own]) != negates(&stretch[other]);
    }
    Some(changes)
}

/// Titles are cut at either end, and drop the containers that lead a name.
fn is_in_title(name: &[Term], title: &[Term]) -> bool {
    let run = longest_run(title, name).map_or(0, |(run, ..)| run);
    if run < CUT_NAME_WORDS {
        return run > 0 && run == name.len();
    }
    let is_cut = title.ends_with(&name[..run]) || holds(title, &name[name.len() - run..]);
    run * 100 >= name.len() * CUT_NAME_PERCENT || is_cut && run * 2 >= name.len()
}

/// The most words of the name that stand in a row in the text, with where they start in each.
fn longest_run(text: &[Term], name: &[Term]) -> Option<(usize, usize, usize)> {
    let run = |from: usize, at: usize| name[from..].iter().zip(&text[at..]).take_while(|(a, b)| a == b).count();
    (0..text.len())
        .flat_map(|at| (0..name.len()).map(move |from| (run(from, at), from, at)))
        .max_by_key(|(run, ..)| *run)
}
