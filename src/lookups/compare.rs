//! The lines that a passing run lacks, once names, times and numbers are ignored.

use super::logs::{self, Logs};
use super::{Context, Patch};
use crate::investigate::clues;
use crate::labels::{counted, size_label};
use crate::limits::MERGED_LINES;
use crate::model::{Cause, Clue, Error, Gap, Purpose};
use crate::pipeline::{self, Unobserved};
use crate::scan::lines_of;
use crate::secrets::KeyLines;
use crate::sources::ci::{BuildRef, CiSystem};
use crate::sources::link::refused;
use crate::sources::resolve::Resolved;
use crate::sources::{File, Files, Platform, bearing};
use crate::text::lossy;
use crate::vocabulary::tokens::shape;
use foldhash::{HashMap, HashSet};

#[derive(Clone)]
pub enum Baseline {
    /// The passing run that the user gave, or why it is of no use.
    Given(Result<Files, Error>),
    /// From the history.
    LastGreen(Option<BuildRef>),
}

impl Baseline {
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::LastGreen(None))
    }

    /// Of a finished build in a bucket.
    pub fn link(&self) -> Option<&str> {
        let Self::LastGreen(Some(build)) = self else { return None };
        build.link.as_deref()
    }
}

pub struct Comparison {
    /// What the run was compared with.
    pub baseline: String,
    /// The first line of each new kind, those that sound worst first.
    pub lines: Vec<Clue>,
    pub gaps: Vec<Gap>,
    pub unread_log_bytes: u64,
}

/// The files of a passing run that the user gave.
pub async fn files_of(platform: &Platform, given: Resolved) -> Result<Files, Error> {
    if let Some(origin) = &given.origin {
        return origin.system.all_files(&origin.build).await;
    }
    let mut contents = pipeline::read(platform, given.files, &given.named, &Unobserved).await;
    if contents.main_log.is_some() {
        return Ok(contents.files);
    }
    contents.gaps.extend(given.gaps);
    let why = Error::joined(&contents.problems()).map(|problems| format!(" {problems}"));
    Err(refused(format!("The passing run has no log.{}", why.unwrap_or_default())))
}

/// For the report.
pub async fn find(context: &Context<'_>, baseline: Baseline) -> Vec<Patch> {
    match compare(context, baseline).await {
        Ok(Comparison { lines, gaps, .. }) => vec![Patch::NewLines { lines, gaps }],
        Err(error) => {
            let error = Error::new(error.cause, format!("Nothing was compared. {error}"));
            vec![Patch::NewLines { lines: Vec::new(), gaps: vec![gap("the passing run", error)] }]
        }
    }
}

pub async fn compare(context: &Context<'_>, baseline: Baseline) -> Result<Comparison, Error> {
    let (baseline, mut green_files) =
        open(context, baseline, async |system, build| system.all_files(build).await).await?;
    green_files.retain(|file| file.was_read_as_log() || !bearing::may_be_dump(&file.path));
    let green = Logs::bearing_on(&green_files, &[], context.options.log_budget);
    let mut red = Logs::of_input(context, &[], Purpose::Comparison).await;
    red.files.sort_by(|a, b| a.path.cmp(&b.path));
    let mut gaps = red.gaps;
    let unread_log_bytes = red.unread_bytes + green.unread_bytes;
    if unread_log_bytes > 0 {
        gaps.push(left_out(format!("{} of large logs were not downloaded.", size_label(unread_log_bytes))));
    }
    let known = Known::read(context, &green.files, &baseline, &mut gaps).await?;

    // A lone log pairs with the main one, whatever their names.
    let lone_pair = context.input.main_log.as_ref().filter(|_| green.files.len() == 1 && known.logs.len() == 1);
    let is_paired = |log: &File| known.logs.contains(&bearing::kind_of(&log.path)) || Some(&log.path) == lone_pair;
    let unpaired = red.files.extract_if(.., |log| !is_paired(log)).count();
    if red.files.is_empty() && gaps.is_empty() {
        return Err(refused(format!("This run and {baseline} have no log in common.")));
    }
    if unpaired > 0 {
        gaps.push(left_out(format!("The passing run has no match for {}.", counted(unpaired, "log"))));
    }
    let mut lines = new_lines(context, &red.files, &known.lines, &mut gaps).await;
    lines.sort_by_cached_key(|line| -clues::severity(&line.text));
    Ok(Comparison { baseline, lines, gaps, unread_log_bytes })
}

fn gap(source: &str, error: Error) -> Gap {
    Gap::new(source, Purpose::Comparison, error)
}

fn left_out(message: String) -> Gap {
    gap("some logs", Error::new(Cause::Limit, message))
}

/// The passing run's dumps and central logs.
pub async fn central_files(context: &Context<'_>, baseline: Baseline) -> Result<Files, Error> {
    let glob = bearing::central_glob(&[]);
    Ok(open(context, baseline, async |system, build| system.files_like(build, &glob).await).await?.1)
}

/// Those of the passing run that cards would be made from.
pub async fn card_files(context: &Context<'_>, baseline: Baseline) -> Result<Files, Error> {
    Ok(open(context, baseline, async |system, build| Ok(system.build(build).await?.files)).await?.1)
}

/// With what to call it. `list` chooses the files of a build from the history.
async fn open(
    context: &Context<'_>,
    baseline: Baseline,
    list: impl AsyncFn(&dyn CiSystem, &BuildRef) -> Result<Files, Error>,
) -> Result<(String, Files), Error> {
    match (baseline, &context.input.origin) {
        (Baseline::Given(files), _) => {
            let files = files?;
            let name = if let [only] = files.as_slice() { only.path.as_str() } else { "the given run" };
            Ok((name.to_owned(), files))
        }
        (Baseline::LastGreen(Some(build)), Some(origin)) => {
            Ok((format!("build {}", build.id), list(&*origin.system, &build).await?))
        }
        _ => match context.report.gaps_in(Purpose::History).next() {
            Some(gap) => Err(Error::new(gap.error.cause, format!("No passing build could be read. {}", gap.error))),
            None => Err(refused("No passing build of this job is known. Choose a passing run to compare with.")),
        },
    }
}

/// What the passing run has, as shapes.
#[derive(Default)]
struct Known {
    lines: HashSet<u64>,
    /// The kinds of log of which all were read whole.
    logs: HashSet<u64>,
}

impl Known {
    /// Fails on a fault that may pass: any line might be in what is missing.
    async fn read(context: &Context<'_>, logs: &Files, baseline: &str, gaps: &mut Vec<Gap>) -> Result<Self, Error> {
        let mut known = Self { logs: logs.iter().map(|log| bearing::kind_of(&log.path)).collect(), ..Self::default() };
        for log in logs {
            let learn = |_, block: &[u8]| known.lines.extend(lines_of(block).map(shape));
            let Some(unread) = logs::scan(context.platform, log, Purpose::Comparison, learn).await else { continue };
            let error = Error::new(unread.error.cause, format!("In {baseline}, {}", unread.error));
            if error.cause.may_pass() {
                return Err(error);
            }
            known.logs.remove(&bearing::kind_of(&log.path));
            gaps.push(Gap { error, ..unread });
        }
        Ok(known)
    }
}

async fn new_lines(context: &Context<'_>, logs: &Files, known: &HashSet<u64>, gaps: &mut Vec<Gap>) -> Vec<Clue> {
    let mut lines: Vec<Clue> = Vec::new();
    let mut places: HashMap<u64, usize> = HashMap::default();
    let mut past_limit = 0;
    for log in logs {
        let mut key_lines = KeyLines::default();
        let mut add = |number: u32, line: &[u8]| {
            let shape = shape(line);
            if key_lines.holds(line) || shape == 0 || known.contains(&shape) {
                return;
            }
            if let Some(&at) = places.get(&shape) {
                lines[at].count += 1;
            } else if lines.len() < MERGED_LINES {
                places.insert(shape, lines.len());
                lines.push(clues::new(&log.path, number, &lossy(line), 1));
            } else {
                past_limit += 1;
            }
        };
        let block = |before: u32, block: &[u8]| {
            (before + 1..).zip(lines_of(block)).for_each(|(number, line)| add(number, line))
        };
        gaps.extend(logs::scan(context.platform, log, Purpose::Comparison, block).await);
    }
    if past_limit > 0 {
        gaps.push(left_out(format!("{} past the limit were left out.", counted(past_limit, "new line"))));
    }
    lines
}
