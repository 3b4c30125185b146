//! The close reading of one issue.

use super::naming::{self, Naming};
use super::query::Query;
use crate::model::Strength;
use crate::related::index::Entry;
use crate::related::terms::holds;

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

/// The points that order matches of one strength.
const NAME_IN_TITLE: f32 = 1.0;
const NAME_IN_BODY: f32 = 0.9;
const NEARLY_THE_NAME: f32 = 0.8;
const PART_OF_NAME: f32 = 0.7;
const SAME_PACKAGE: f32 = 0.3;
/// The least share of `PART_OF_NAME` that a related test gets.
const RELATED_TEST_SHARE: f32 = 0.4;
const WHOLE_ERROR: f32 = 1.2;
const SAME_FILE: f32 = 0.15;
const SAME_JOB: f32 = 0.1;
const SAME_BUILD: f32 = 0.5;
const STILL_OPEN: f32 = 0.03;

pub struct Judgement {
    pub strength: Strength,
    pub score: f32,
    pub why: String,
    pub same_error: bool,
}

struct Likeness {
    naming: Naming,
    name_share: f32,
    error: Overlap,
    all_words: Overlap,
    is_distinctive: bool,
    /// The issue's error, read as a log's is, has the failure's symptom.
    same_symptom: bool,
    same_cause: bool,
    /// Both are of a data race.
    same_race: bool,
    /// Both have an error, so that the two can be said to differ.
    can_differ: bool,
    same_file: bool,
    same_rare_file: bool,
    same_job: bool,
    same_build: bool,
}

pub fn judge(query: &Query, entry: &Entry) -> Option<Judgement> {
    let likeness = Likeness::of(query, entry);
    let (strength, reason) = likeness.reason()?;
    let mut why = reason.to_owned();
    if likeness.same_file {
        why += ", same source file";
    }
    if likeness.same_build {
        why += ", cites this build";
    } else if query.builds_folder.as_ref().is_some_and(|folder| entry.issue.body.contains(folder)) {
        why += ", cites another build of this job";
    } else if likeness.same_job {
        why += ", same job";
    }
    Some(Judgement {
        strength,
        score: likeness.score() + points_if(entry.issue.open, STILL_OPEN),
        why,
        same_error: strength == Strength::Strong && (likeness.is_same_error() || likeness.is_distinctive),
    })
}

fn points_if(applies: bool, points: f32) -> f32 {
    if applies { points } else { 0.0 }
}

impl Likeness {
    fn of(query: &Query, entry: &Entry) -> Self {
        let error = Overlap {
            share: query.error.share_in(entry).max(query.root.share_in(entry) * ROOT_CAUSE_DISCOUNT),
            weight: query.error.found_in(entry),
        };
        let name_share = query.name_terms.share_in(entry);
        let same_file = query.files.iter().any(|file| holds(&entry.text, file));
        let naming = naming::of(query, entry, name_share);
        let errors = if naming != Naming::Other || error.share >= SIMILAR_ERROR.share { entry.errors() } else { &[] };
        Self {
            naming,
            same_symptom: !query.symptom.is_generic && errors.iter().any(|error| error.key == query.symptom.key),
            same_cause: Overlap { share: query.cause.share_in(entry), weight: query.cause.found_in(entry) }
                .reaches(DISTINCTIVE_ERROR),
            same_race: query.is_race && regex!(r"(?i-u:\brace\b)").is_match(&entry.issue.title),
            same_build: query.build.found_in(entry) > 0.0,
            name_share,
            error,
            all_words: Overlap {
                share: name_share + error.share + points_if(same_file, SAME_FILE),
                weight: query.name_terms.found_in(entry) + error.weight + query.file_terms.found_in(entry),
            },
            is_distinctive: error.reaches(DISTINCTIVE_ERROR) || holds(&entry.text, &query.phrase),
            can_differ: !errors.is_empty() && query.error.total() >= SAME_ERROR.weight,
            same_file,
            same_rare_file: same_file && query.is_file_rare,
            same_job: query.job.as_ref().is_some_and(|job| holds(&entry.text, job)),
        }
    }

    fn is_same_error(&self) -> bool {
        self.error.reaches(SAME_ERROR) || self.same_symptom || self.same_cause
    }

    fn reason(&self) -> Option<(Strength, &'static str)> {
        use Naming::{Container, InBody, InTitle, Package, Parent, Renamed, Similar};
        use Strength::{Strong, Weak};
        let is_same_error = self.is_same_error();
        let is_other_error = self.can_differ && self.error.share < DIFFERENT_ERROR_SHARE;
        Some(match self.naming {
            InTitle | InBody if self.same_cause => (Strong, "same test and same cause"),
            InTitle | InBody if is_same_error => (Strong, "same test and same error"),
            InTitle | InBody if is_other_error => (Weak, "same test, different error"),
            InTitle | InBody if self.can_differ => (Strong, "same test, similar error"),
            InTitle | InBody => (Strong, "same test"),
            _ if self.same_cause => (Strong, "same cause"),
            Renamed if is_same_error => (Strong, "nearly the same test, and same error"),
            Package if is_same_error => (Strong, "same package and same error"),
            Package if self.same_race => (Strong, "a data race in the same package"),
            Similar | Parent | Container if is_same_error => (Strong, "same error in a related test"),
            _ if self.is_distinctive => (Strong, "same error"),
            _ if self.same_file && self.error.reaches(SAME_ERROR_IN_SAME_FILE) => (Strong, "same error"),
            Parent if !self.can_differ => (Strong, "same top-level test"),
            Renamed => (Weak, "nearly the same test"),
            Container => (Weak, "its group of tests"),
            Package => (Weak, "same package"),
            Similar | Parent => (Weak, "a related test"),
            _ if self.error.reaches(SIMILAR_ERROR) => (Weak, "similar error"),
            _ if self.all_words.reaches(SOME_WORDS) => (Weak, "shares some distinctive words"),
            _ if self.same_rare_file => (Weak, "different test and error"),
            _ if self.same_build => (Weak, "shares little else"),
            _ => return None,
        })
    }

    fn score(&self) -> f32 {
        let by_name = match self.naming {
            Naming::InTitle => NAME_IN_TITLE,
            Naming::InBody => NAME_IN_BODY,
            Naming::Renamed => NEARLY_THE_NAME,
            Naming::Package => SAME_PACKAGE,
            Naming::Parent | Naming::Container => PART_OF_NAME,
            Naming::Similar => PART_OF_NAME * self.name_share.max(RELATED_TEST_SHARE),
            Naming::Other => PART_OF_NAME * self.name_share,
        };
        let by_error = self.error.share * (self.error.weight / DISTINCTIVE_ERROR.weight).min(1.0) * WHOLE_ERROR;
        let by_place = points_if(self.same_file, SAME_FILE) + points_if(self.same_job, SAME_JOB);
        by_name + by_error + points_if(self.same_cause, WHOLE_ERROR) + by_place + points_if(self.same_build, SAME_BUILD)
    }
}
