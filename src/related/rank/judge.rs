//! The close reading of one issue.

use super::query::Query;
use crate::model::Strength;
use crate::related::index::Entry;

/// How much of a failure's terms an issue holds: as a share of them, and in weight. A rare word weighs 1.
#[derive(Clone, Copy)]
struct Overlap {
    share: f32,
    weight: f32,
}

impl Overlap {
    fn reaches(self, least: Self) -> bool {
        self.share >= least.share && self.weight >= least.weight
    }
}

/// Enough of the error to match with no word of the test.
const DISTINCTIVE_ERROR: Overlap = Overlap { share: 0.7, weight: 4.0 };
const SAME_ERROR_IN_SAME_FILE: Overlap = Overlap { share: 0.6, weight: 2.0 };
const SAME_ERROR: Overlap = Overlap { share: 0.6, weight: 1.0 };
const SIMILAR_ERROR: Overlap = Overlap { share: 0.4, weight: 1.5 };
/// Of the name, the error and the file together.
const SOME_WORDS: Overlap = Overlap { share: 0.25, weight: 2.0 };
/// An issue that quotes an error with a smaller share quotes another.
const DIFFERENT_ERROR_SHARE: f32 = 0.35;
/// The root cause alone counts for a little less than all that the failure says.
const ROOT_CAUSE_DISCOUNT: f32 = 0.9;
const SIMILAR_NAME_SHARE: f32 = 0.5;
/// A title that was cut still names a test with this many of its words in a row, if they are most of it.
const CUT_NAME_WORDS: usize = 5;
const CUT_NAME_PERCENT: usize = 80;

/// The points that order matches of one strength.
const NAME_IN_TITLE: f32 = 1.0;
const NAME_IN_BODY: f32 = 0.9;
const PART_OF_NAME: f32 = 0.7;
/// The least share of `PART_OF_NAME` that a related test gets.
const RELATED_TEST_SHARE: f32 = 0.4;
const WHOLE_ERROR: f32 = 1.2;
const SAME_FILE: f32 = 0.15;
const SAME_JOB: f32 = 0.1;
const STILL_OPEN: f32 = 0.03;

pub struct Judgement {
    pub strength: Strength,
    pub score: f32,
    pub why: String,
    pub same_error: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Other,
    /// It shares much of the name, or names a sibling of the test.
    Similar,
    /// Its title names the top-level test, and it names none of the subtests.
    Parent,
    InBody,
    InTitle,
}

struct Likeness {
    naming: Naming,
    name_share: f32,
    error: Overlap,
    all_words: Overlap,
    is_distinctive: bool,
    /// Both have an error, so that the two can be said to differ.
    can_differ: bool,
    same_file: bool,
    same_rare_file: bool,
    same_job: bool,
}

pub fn judge(query: &Query, entry: &Entry) -> Option<Judgement> {
    let likeness = Likeness::of(query, entry);
    let (strength, reason) = likeness.reason()?;
    let mut why = reason.to_owned();
    if likeness.same_file {
        why += ", same source file";
    }
    if likeness.same_job {
        why += ", same job";
    }
    Some(Judgement {
        strength,
        score: likeness.score() + points_if(entry.issue.open, STILL_OPEN),
        why,
        same_error: strength == Strength::Strong && (likeness.error.reaches(SAME_ERROR) || likeness.is_distinctive),
    })
}

fn points_if(applies: bool, points: f32) -> f32 {
    if applies { points } else { 0.0 }
}

impl Likeness {
    fn of(query: &Query, entry: &Entry) -> Self {
        let error = Overlap {
            share: query.error.share_in(entry).max(query.cause.share_in(entry) * ROOT_CAUSE_DISCOUNT),
            weight: query.error.found_in(entry),
        };
        let name_share = query.name_terms.share_in(entry);
        let same_file = query.files.iter().any(|file| holds(&entry.text, file));
        Self {
            naming: naming(query, entry),
            name_share,
            error,
            all_words: Overlap {
                share: name_share + error.share + points_if(same_file, SAME_FILE),
                weight: query.name_terms.found_in(entry) + error.weight + query.file_terms.found_in(entry),
            },
            is_distinctive: error.reaches(DISTINCTIVE_ERROR) || holds(&entry.text, &query.phrase),
            can_differ: entry.quotes_error && query.error.total() >= SAME_ERROR.weight,
            same_file,
            same_rare_file: same_file && query.is_file_rare,
            same_job: query.job.as_ref().is_some_and(|job| holds(&entry.text, job)),
        }
    }

    fn reason(&self) -> Option<(Strength, &'static str)> {
        use Naming::{InBody, InTitle, Parent, Similar};
        use Strength::{Strong, Weak};
        let is_same_error = self.error.reaches(SAME_ERROR);
        let is_other_error = self.can_differ && self.error.share < DIFFERENT_ERROR_SHARE;
        Some(match self.naming {
            InTitle | InBody if is_same_error => (Strong, "same test and same error"),
            InTitle | InBody if is_other_error => (Weak, "same test, different error"),
            InTitle | InBody if self.can_differ => (Strong, "same test, similar error"),
            InTitle | InBody => (Strong, "same test"),
            Similar | Parent if is_same_error => (Strong, "same error in a related test"),
            _ if self.is_distinctive => (Strong, "same error"),
            _ if self.same_file && self.error.reaches(SAME_ERROR_IN_SAME_FILE) => (Strong, "same error"),
            Parent if !self.can_differ => (Strong, "same top-level test"),
            Similar | Parent => (Weak, "a related test"),
            _ if self.error.reaches(SIMILAR_ERROR) => (Weak, "similar error"),
            _ if self.all_words.reaches(SOME_WORDS) => (Weak, "shares some distinctive words"),
            _ if self.same_rare_file => (Weak, "different test and error"),
            _ => return None,
        })
    }

    fn score(&self) -> f32 {
        let by_name = match self.naming {
            Naming::InTitle => NAME_IN_TITLE,
            Naming::InBody => NAME_IN_BODY,
            Naming::Parent => PART_OF_NAME,
            Naming::Similar => PART_OF_NAME * self.name_share.max(RELATED_TEST_SHARE),
            Naming::Other => PART_OF_NAME * self.name_share,
        };
        let by_error = self.error.share * (self.error.weight / DISTINCTIVE_ERROR.weight).min(1.0) * WHOLE_ERROR;
        by_name + by_error + points_if(self.same_file, SAME_FILE) + points_if(self.same_job, SAME_JOB)
    }
}

fn naming(query: &Query, entry: &Entry) -> Naming {
    if is_in_title(&query.name, &entry.title) {
        return Naming::InTitle;
    }
    if holds(&entry.text, &query.name) {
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
    if query.name_terms.share_in(entry) >= SIMILAR_NAME_SHARE { Naming::Similar } else { Naming::Other }
}

/// Titles are cut at either end, and drop the containers that lead a name.
fn is_in_title(name: &[u64], title: &[u64]) -> bool {
    let run = longest_run(title, name);
    if run < CUT_NAME_WORDS {
        return run > 0 && run == name.len();
    }
    let is_cut = title.ends_with(&name[..run]) || holds(title, &name[name.len() - run..]);
    run * 100 >= name.len() * CUT_NAME_PERCENT || is_cut && run * 2 >= name.len()
}

fn holds(text: &[u64], phrase: &[u64]) -> bool {
    !phrase.is_empty() && text.windows(phrase.len()).any(|window| window == phrase)
}

/// The most words of the name that stand in a row in the text.
fn longest_run(text: &[u64], name: &[u64]) -> usize {
    let run = |from: usize, at: usize| name[from..].iter().zip(&text[at..]).take_while(|(a, b)| a == b).count();
    (0..text.len()).flat_map(|at| (0..name.len()).map(move |from| run(from, at))).max().unwrap_or(0)
}
