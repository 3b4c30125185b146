//! Chooses and searches a build's logs.

use super::Context;
use crate::investigate::trail::Trail;
use crate::model::{Cause, Error, Gap, Purpose, Retrieved};
use crate::scan::unpack::Form;
use crate::scan::{colour, without_last_stump};
use crate::sources::{File, Files, Platform, layout};
use futures::StreamExt;
use std::ops::ControlFlow;
use std::rc::Rc;

const LOGS_AT_ONCE: usize = 4;

#[derive(Default)]
pub struct Logs {
    /// In the order of their paths.
    pub files: Files,
    /// The size of those that do not fit the download budget.
    pub unread_bytes: u64,
    pub gaps: Vec<Gap>,
}

impl Logs {
    pub async fn of_input(context: &Context<'_>, purpose: Purpose) -> Self {
        let (files, fault) = context.input.all_files().await.into_parts();
        let gap = fault.map(|error| Gap::new("the list of the build's logs", purpose, error));
        Self { gaps: Vec::from_iter(gap), ..Self::affordable(&files.unwrap_or_default(), context.options.log_budget) }
    }

    /// Those that fit the budget, from the smallest up.
    pub fn affordable(files: &Files, budget: u64) -> Self {
        let mut candidates: Files = files.iter().filter(|file| layout::may_be_log(file)).cloned().collect();
        // What an earlier search fetched still counts, or each search would fetch as much again.
        let cost = |log: &File| if log.was_read_as_log() { 0 } else { log.remote_size() };
        candidates.sort_by_cached_key(|log| cost(log));
        let mut logs = Self::default();
        let mut spent = 0;
        for log in candidates {
            spent += cost(&log);
            if spent <= budget || log.download_size() == 0 {
                logs.files.push(log);
            } else {
                logs.unread_bytes += log.download_size();
            }
        }
        logs.files.sort_by(|a, b| a.path.cmp(&b.path));
        logs
    }
}

/// Runs a file's text through `each`, in blocks without colour codes, each with the number of lines before it.
pub async fn scan(platform: &Platform, file: &File, purpose: Purpose, mut each: impl FnMut(u32, &[u8])) -> Option<Gap> {
    let retrieved = file.open(platform, &|_| {}).await;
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

#[derive(Default)]
pub struct Followed {
    pub trail: Trail,
    /// For each list of names, those that were learned from it.
    pub learned: Vec<Vec<String>>,
    pub gaps: Vec<Gap>,
}

/// The lines that hold any of the names, or those learned from them.
pub async fn follow(context: &Context<'_>, logs: &Files, lists: &[Vec<String>]) -> Result<Followed, Error> {
    let mut followed = Followed::default();
    let names = lists.concat();
    collect(context, logs, &names, &mut followed).await?;
    followed.learned = lists.iter().map(|names| followed.trail.learn(names)).collect();
    // A child that bears its parent's name has been found with it.
    let is_found = |name: &String| names.iter().any(|known| name == known || name.starts_with(&format!("{known}-")));
    let new_names: Vec<String> = followed.learned.concat().into_iter().filter(|name| !is_found(name)).collect();
    collect(context, logs, &new_names, &mut followed).await?;
    Ok(followed)
}

async fn collect(context: &Context<'_>, logs: &Files, names: &[String], followed: &mut Followed) -> Result<(), Error> {
    if names.is_empty() || logs.is_empty() {
        return Ok(());
    }
    let mut finder = Trail::matcher(names)?;
    let mut namer = Trail::matcher(names)?;
    // Downloads run ahead, but the logs are searched in order, so the result is always the same.
    let fetch = async |log: &Rc<File>| _ = log.open(context.platform, &|_| {}).await;
    let mut fetched = futures::stream::iter(logs).map(fetch).buffered(LOGS_AT_ONCE).enumerate();
    while let Some((at, ())) = fetched.next().await {
        context.progress("Searching logs", at as u64, logs.len() as u64);
        let search = |before: u32, block: &[u8]| {
            let add = |line, text: &[u8]| {
                followed.trail.add(&mut namer, (at, before + line + 1), text, context.evidence.near)
            };
            finder.lines(block, add);
        };
        if let Some(gap) = scan(context.platform, &logs[at], Purpose::Clues, search).await
            && !followed.gaps.contains(&gap)
        {
            followed.gaps.push(gap);
        }
    }
    Ok(())
}
