//! Follows the failures' objects through the build's logs.

use super::logs::{self, Logs};
use super::{Context, Patch};
use crate::investigate::clues::{self, MOST_CLUES, Search};
use crate::labels::counted;
use crate::limits::FAILURES_WITH_CLUES;
use crate::model::{Clue, Error, Failure, Gap, Masked, Purpose};
use crate::pipeline::detail;
use crate::scan::Matcher;
use crate::sources::File;
use foldhash::{HashMap, HashSet};

/// However many clues the other logs give, this many from the test's own output stay.
const OWN_CLUES_KEPT: usize = 2;
/// A row is known again by this much of its start.
const ROW_START_BYTES: usize = 100;

pub async fn find(context: &Context<'_>) -> Vec<Patch> {
    search(context).await.unwrap_or_else(|error| {
        let gap = Gap::new("the build's logs", Purpose::Clues, error.about("There are no clues"));
        vec![Patch::Clues { clues: HashMap::default(), gaps: vec![gap] }]
    })
}

async fn search(context: &Context<'_>) -> Result<Vec<Patch>, Error> {
    let (report, evidence) = (&context.report, &context.evidence);
    let failures = &report.failures[..report.failures.len().min(FAILURES_WITH_CLUES)];
    let names_of = |failure| detail::objects(failure, evidence.of(failure)).iter().map(Masked::to_string).collect();
    let has_other_logs = context.input.origin.is_some() || context.input.files.len() > 1;
    let names: Vec<Vec<String>> =
        failures.iter().map(|failure| if has_other_logs { names_of(failure) } else { Vec::new() }).collect();
    let mut found: Vec<Vec<Clue>> =
        failures.iter().map(|failure| detail::clues_in_output(evidence.of(failure))).collect();
    place_rows(context, &mut found).await?;

    let has_names = names.iter().any(|names| !names.is_empty());
    let mut logs = if has_names { Logs::of_input(context, Purpose::Clues).await } else { Logs::default() };
    let places = failures.iter().flat_map(|failure| detail::places(evidence.of(failure)));
    let own_sources: HashSet<&str> = places.map(|finding| finding.source.as_str()).collect();
    logs.files.retain(|log| !own_sources.contains(log.path.as_str()));
    let followed = logs::follow(context, &logs.files, &names).await?;

    let paths: Vec<Masked> = logs.files.iter().map(|log| log.path.clone()).collect();
    for (at, failure) in failures.iter().enumerate() {
        let window = detail::window(evidence.of(failure), evidence.near);
        let search = Search { names: &names[at], learned: &followed.learned[at], message: &failure.message, window };
        let picked = clues::pick(&search, &followed.trail, &paths);
        found[at].truncate(MOST_CLUES.saturating_sub(picked.len()).max(OWN_CLUES_KEPT));
        found[at].extend(picked);
        found[at].truncate(MOST_CLUES);
    }
    let has_any = found.iter().any(|clues| !clues.is_empty());
    let clues = failures.iter().map(|failure: &Failure| failure.id).zip(found).collect();
    let mut patches =
        vec![Patch::Clues { clues, gaps: [logs.gaps, followed.gaps].concat() }, Patch::LargeLogs(logs.unread_bytes)];
    if followed.trail.left_out > 0 {
        let lines = counted(followed.trail.left_out, "line");
        patches.push(Patch::Warning(format!("The failures' objects are named so often that clues leave out {lines}.")));
    }
    if report.failures.len() > failures.len() && (has_any || has_other_logs) {
        patches.push(Patch::Warning(format!(
            "Clues were looked for on behalf of the first {FAILURES_WITH_CLUES} failures only."
        )));
    }
    Ok(patches)
}

/// Finds the lines of the clues that came from a test's own output.
async fn place_rows(context: &Context<'_>, found: &mut [Vec<Clue>]) -> Result<(), Error> {
    let mut by_source: HashMap<Masked, Vec<&mut Clue>> = HashMap::default();
    for clue in found.iter_mut().flatten() {
        by_source.entry(clue.source.clone()).or_default().push(clue);
    }
    for file in &context.input.files {
        if let Some(clues) = by_source.remove(&file.path) {
            place_in(context, file, clues).await?;
        }
    }
    Ok(())
}

/// Each moves to the nearest line with the same text.
async fn place_in(context: &Context<'_>, file: &File, clues: Vec<&mut Clue>) -> Result<(), Error> {
    let starts: Vec<&str> =
        clues.iter().map(|clue| &clue.text[..clue.text.floor_char_boundary(ROW_START_BYTES)]).collect();
    let mut matcher = Matcher::any_of(&starts)?;
    let mut nearest: Vec<Option<u32>> = vec![None; clues.len()];
    let mut consider = |number: u32, text: &[u8]| {
        let text = String::from_utf8_lossy(text);
        for at in (0..clues.len()).filter(|&at| text.contains(starts[at])) {
            nearest[at] = nearest[at].into_iter().chain([number]).min_by_key(|line| line.abs_diff(clues[at].line));
        }
    };
    let search = |before: u32, block: &[u8]| matcher.lines(block, |line, text| consider(before + line + 1, text));
    // A gap in this file was told when its failures were read.
    logs::scan(context.platform, file, Purpose::Clues, search).await;
    for (clue, line) in clues.into_iter().zip(nearest) {
        clue.line = line.unwrap_or(clue.line);
    }
    Ok(())
}
