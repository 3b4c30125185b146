//! Chooses and searches a build's logs.

use super::Context;
use crate::investigate::observe::{LogReader, Names, Observed, dump};
use crate::investigate::trail::Trail;
use crate::labels::size_label;
use crate::limits;
use crate::model::{Cause, Error, Gap, Masked, Purpose, Retrieved};
use crate::scan::unpack::Form;
use crate::scan::{Matcher, colour, decode, without_last_stump};
use crate::sources::{File, Files, Platform, bearing};
use crate::vocabulary::time;
use foldhash::HashMap;
use futures::{Stream, StreamExt};
use std::ops::ControlFlow;
use std::rc::Rc;

const LOGS_AT_ONCE: usize = 4;
/// A row is known again by this much of its start.
const ROW_START_BYTES: usize = 100;

#[derive(Default)]
pub struct Logs {
    /// Those of most bearing first.
    pub files: Files,
    /// The size of those that do not fit the budget.
    pub unread_bytes: u64,
    pub gaps: Vec<Gap>,
}

impl Logs {
    pub async fn of_input(context: &Context<'_>, names: &[String], purpose: Purpose) -> Self {
        let (files, fault) = context.input.all_files().await.into_parts();
        let gap = fault.map(|error| Gap::new("the list of the build's logs", purpose, error));
        let mut files = files.unwrap_or_default();
        if purpose == Purpose::Comparison {
            files.retain(|file| file.was_read_as_log() || !bearing::may_be_dump(&file.path));
        }
        Self { gaps: Vec::from_iter(gap), ..Self::bearing_on(&files, names, context.options.log_budget) }
    }

    /// The logs and dumps that fit a budget of bytes to download, and the limits that go with any budget.
    pub fn bearing_on(files: &Files, names: &[String], budget: u64) -> Self {
        let files = bearing::without_empty_and_repeated(files).into_iter();
        let mut ranked: Vec<_> = files.filter_map(|file| Some((bearing::of(&file, names)?, file))).collect();
        ranked.sort_by_cached_key(|(bearing, file)| (*bearing, file.size, file.path.clone()));
        let (mut logs, mut spent) = (Self::default(), [0; 3]);
        let allowed = [budget, budget.saturating_mul(limits::UNPACKED_FOR_EACH_DOWNLOADED), limits::UNASKED_FILES];
        for (_, file) in ranked {
            // What an earlier search fetched still counts, or each search would fetch as much again.
            let is_free = !file.is_remote() || file.was_read_as_log() || budget == u64::MAX;
            let with_it = [spent[0] + file.size, spent[1] + file.likely_unpacked_size(), spent[2] + 1];
            if !is_free && with_it.iter().zip(allowed).all(|(spent, allowed)| *spent <= allowed) {
                spent = with_it;
            } else if !is_free && file.download_size() > 0 {
                logs.unread_bytes += file.download_size();
                continue;
            }
            logs.files.push(file);
        }
        logs
    }
}

/// Downloads run ahead, but the files come in order, so the result is always the same.
fn fetched<'a>(context: &'a Context, files: &'a Files, at_once: usize) -> impl Stream<Item = (usize, &'a Rc<File>)> {
    let fetch = async |(at, file): (usize, &'a Rc<File>)| {
        file.open(context.platform, &|_, _| {}).await;
        (at, file)
    };
    let fetched = futures::stream::iter(files.iter().enumerate()).map(fetch).buffered(at_once);
    fetched.inspect(|(at, _)| context.progress("Searching logs", *at as u64, files.len() as u64))
}

pub async fn observe(
    context: &Context<'_>,
    files: &Files,
    names: &mut Names,
    at_once: usize,
) -> (Vec<Observed>, Vec<Gap>) {
    let (mut all, mut gaps) = (Vec::new(), Vec::new());
    let mut fetched = std::pin::pin!(fetched(context, files, at_once));
    while let Some((_, file)) = fetched.next().await {
        let gap = if is_dump(file) {
            let read = |text: &str| {
                let (observed, fault) = dump::observe(&file.path, text, names);
                all.push(observed);
                fault
            };
            read_dump(context.platform, file, read).await
        } else {
            let mut reader = LogReader::new(&file.path, names, context.evidence.near);
            let gap = scan(context.platform, file, Purpose::Clues, |before, block| reader.block(before, block)).await;
            all.push(reader.finish(gap.is_none()));
            gap
        };
        gaps.extend(gap);
    }
    (all, gaps)
}

fn is_dump(file: &File) -> bool {
    bearing::may_be_dump(&file.path) && !file.was_read_as_log()
}

/// Gives `read` the whole text, unless it is some other JSON or YAML than a dump.
async fn read_dump(platform: &Platform, file: &File, read: impl FnOnce(&str) -> Option<Error>) -> Option<Gap> {
    let retrieved = file.open(platform, &|_, _| {}).await;
    let gap = Gap::in_file(&file.path, Purpose::Clues, &retrieved);
    let (Some(opened), None) = retrieved.into_parts() else { return gap };
    let fault = match opened.head() {
        Ok(head) if !dump::is_dump(&head) => None,
        Ok(_) if opened.blob.size() > limits::DOCUMENT_BYTES => {
            Some(Error::new(Cause::Limit, format!("it is over the limit of {}", size_label(limits::DOCUMENT_BYTES))))
        }
        _ => decode::to_string(&opened.blob).map_or_else(|error| Some(error.into()), |text| read(&text)),
    };
    Gap::in_file(&file.path, Purpose::Clues, &Retrieved::new((), fault))
}

/// Runs a file's text through `each`, in blocks without colour codes, each with the number of lines before it.
pub async fn scan(platform: &Platform, file: &File, purpose: Purpose, mut each: impl FnMut(u32, &[u8])) -> Option<Gap> {
    let retrieved = file.open(platform, &|_, _| {}).await;
    let gap = Gap::in_file(&file.path, purpose, &retrieved);
    let (Some(opened), _) = retrieved.into_parts() else { return gap };
    let block = |before, block: &[u8]| {
        each(before, block);
        ControlFlow::Continue(())
    };
    let is_cut = gap.is_some();
    let read_lines = async {
        let blob = if is_cut { without_last_stump(&opened.blob)? } else { opened.blob.clone() };
        Ok(colour::plain_blocks(&blob, block).await?)
    };
    let scanned = match opened.form {
        Form::Text => read_lines.await,
        Form::Unsupported(packer) => {
            Err(Error::new(Cause::Input, format!("it is packed with {packer}, which is not read")))
        }
        Form::Zip | Form::Tar | Form::Binary => Ok(()),
    };
    gap.or(Gap::in_file(&file.path, purpose, &Retrieved::new((), scanned.err())))
}

/// Moves the rows that tests printed, from their failures' lines to the nearest with the same text.
pub async fn place_rows(context: &Context<'_>, outputs: impl Iterator<Item = &mut Observed>) {
    let mut by_source: HashMap<Masked, Vec<(&str, &mut u32)>> = HashMap::default();
    for Observed { source, sightings, .. } in outputs {
        let rows =
            sightings.iter_mut().map(|row| (&row.text[..row.text.floor_char_boundary(ROW_START_BYTES)], &mut row.line));
        by_source.entry(source.clone()).or_default().extend(rows);
    }
    for file in &context.input.files {
        let Some(rows) = by_source.remove(&file.path).filter(|rows| !rows.is_empty()) else { continue };
        let starts: Vec<&str> = rows.iter().map(|(start, _)| *start).collect();
        let Ok(mut matcher) = Matcher::any_of(&starts) else { continue };
        let mut nearest: Vec<Option<u32>> = vec![None; rows.len()];
        let mut consider = |number: u32, text: &[u8]| {
            let text = String::from_utf8_lossy(text);
            for at in (0..rows.len()).filter(|&at| text.contains(starts[at])) {
                nearest[at] = nearest[at].into_iter().chain([number]).min_by_key(|line| line.abs_diff(*rows[at].1));
            }
        };
        let search = |before: u32, block: &[u8]| matcher.lines(block, |line, text| consider(before + line + 1, text));
        // A gap in this file was told when its failures were read.
        scan(context.platform, file, Purpose::Clues, search).await;
        rows.into_iter().zip(nearest).for_each(|((_, line), nearest)| *line = nearest.unwrap_or(*line));
    }
}

#[derive(Default)]
pub struct Followed {
    pub trail: Trail,
    pub learned: Vec<String>,
    pub gaps: Vec<Gap>,
}

/// The lines and statements that hold any of the names, or those learned from them.
pub async fn follow(context: &Context<'_>, logs: &Files, names: &[String]) -> Result<Followed, Error> {
    let mut followed = Followed::default();
    collect(context, logs, names, &mut followed).await?;
    followed.learned = followed.trail.learn(names);
    // A child that bears its parent's name has been found with it.
    let is_found = |name: &String| names.iter().any(|known| name == known || name.starts_with(&format!("{known}-")));
    let new_names: Vec<String> = followed.learned.iter().filter(|name| !is_found(name)).cloned().collect();
    collect(context, logs, &new_names, &mut followed).await?;
    Ok(followed)
}

async fn collect(context: &Context<'_>, logs: &Files, names: &[String], followed: &mut Followed) -> Result<(), Error> {
    if names.is_empty() {
        return Ok(());
    }
    let (mut finder, mut namer) = (Trail::matcher(names)?, Trail::matcher(names)?);
    let (trail, near) = (&mut followed.trail, context.evidence.near);
    let mut fetched = std::pin::pin!(fetched(context, logs, LOGS_AT_ONCE));
    while let Some((at, file)) = fetched.next().await {
        let gap = if is_dump(file) {
            let add = |said: dump::Statement| {
                trail.add(&mut namer, (at, said.line), said.text.as_bytes(), |_| Some(said.times?.0))
            };
            read_dump(context.platform, file, |text| dump::statements(text, add)).await
        } else {
            let mut add =
                |number, text: &[u8]| trail.add(&mut namer, (at, number), text, |line| time::of_line(line, near));
            let search = |before: u32, block: &[u8]| finder.lines(block, |line, text| add(before + line + 1, text));
            scan(context.platform, file, Purpose::Clues, search).await
        };
        followed.gaps.extend(gap.filter(|gap| !followed.gaps.contains(gap)));
    }
    Ok(())
}
