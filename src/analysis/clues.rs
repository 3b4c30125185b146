//! Follows the failures' objects through the build's logs.

use super::assemble::TRACED_FAILURES;
use super::{Analysis, layout};
use crate::investigate::clues::{self, Case};
use crate::investigate::trail::Trail;
use crate::order::Order;
use crate::protocol::Lookup;
use crate::report::{Clue, Failure, counted};
use crate::scan::{Matcher, colour};
use crate::sources::{File, Files, Form};
use foldhash::HashMap;
use futures::StreamExt;
use std::ops::ControlFlow;

const LOGS_AT_ONCE: usize = 4;

impl Analysis {
    /// The logs that fit the download budget, smallest first, and the size of those that do not.
    pub(super) fn affordable_logs(&self, files: &Files) -> (Files, u64) {
        let mut logs: Files = files.iter().filter(|file| layout::may_be_log(file)).cloned().collect();
        // What an earlier search fetched still counts, or each search would fetch as much again.
        let cost = |log: &File| if log.was_read_as_log() { 0 } else { log.remote_size() };
        logs.order_by(|log| cost(log));
        let (mut spent, budget) = (0, self.options.borrow().log_budget);
        let (mut affordable, rest): (Files, Files) = logs.into_iter().partition(|log| {
            spent += cost(log);
            spent <= budget || log.download_size() == 0
        });
        affordable.order_by(|log| log.path.clone());
        (affordable, rest.iter().map(|log| log.download_size()).sum())
    }

    /// Runs a file's text through `each`, in blocks without colour codes. A fault becomes a warning.
    pub(super) async fn scan(&self, file: &File, mut each: impl FnMut(u32, &[u8])) {
        let outcome = match file.open(&*self.host, &|_| {}).await {
            Ok(opened) if opened.form == Form::Text => {
                let each = |before, block: &[u8]| {
                    each(before, block);
                    ControlFlow::Continue(())
                };
                let scanned = colour::plain_blocks(&opened.blob, each).await.map_err(|error| error.to_string());
                scanned.and(opened.warning.clone().map_or(Ok(()), Err))
            }
            Ok(_) => Ok(()),
            Err(cause) => Err(cause),
        };
        if let Err(cause) = outcome {
            self.warn(format!("{}: {}.", file.path, cause.trim_end_matches('.')));
        }
    }

    /// The lines that hold any of the names or those learned from them, and for each list what was learned.
    pub(super) async fn follow(
        &self,
        logs: &Files,
        lists: &[Vec<String>],
    ) -> Result<(Trail, Vec<Vec<String>>), String> {
        let mut trail = Trail::default();
        let names = lists.concat();
        self.collect(logs, &names, &mut trail).await?;
        let learned: Vec<Vec<String>> = lists.iter().map(|names| trail.learn(names)).collect();
        // A child that bears its parent's name has been found with it.
        let is_new = |name: &String| !names.iter().any(|known| name.starts_with(&format!("{known}-")) || name == known);
        self.collect(logs, &learned.concat().into_iter().filter(is_new).collect::<Vec<_>>(), &mut trail).await?;
        Ok((trail, learned))
    }

    async fn collect(&self, logs: &Files, names: &[String], trail: &mut Trail) -> Result<(), String> {
        if names.is_empty() || logs.is_empty() {
            return Ok(());
        }
        let (mut finder, mut namer, near) = (Trail::matcher(names)?, Trail::matcher(names)?, self.state().facts.near);
        // Downloads run ahead, but the logs are searched in order, so the result is always the same.
        let fetch = async |(at, log): (usize, &std::rc::Rc<File>)| (at, log.open(&*self.host, &|_| {}).await.is_ok()).0;
        let mut fetched = futures::stream::iter(logs.iter().enumerate()).map(fetch).buffered(LOGS_AT_ONCE);
        while let Some(at) = fetched.next().await {
            self.progress("Searching logs", at as u64, logs.len() as u64);
            self.scan(&logs[at], |before, block| {
                finder.lines(block, |line, text| trail.add(&mut namer, (at, before + line + 1), text, near))
            })
            .await;
        }
        Ok(())
    }

    pub async fn find_clues(&self) {
        let failures: Vec<Failure> = self.state().report.failures.iter().take(TRACED_FAILURES).cloned().collect();
        if failures.iter().all(|failure| failure.objects.is_empty() && failure.clues.is_empty()) {
            return;
        }
        self.update(|state| (state.lookups.clues, state.lookups.unread_log_bytes) = (Lookup::Busy, 0));
        let found = self.clues_of(&failures).await;
        self.update(|state| match found {
            Ok((clues, unread)) => {
                state.report.failures.iter_mut().zip(clues).for_each(|(failure, clues)| failure.clues = clues);
                (state.lookups.clues, state.lookups.unread_log_bytes) = (Lookup::Done, unread);
            }
            Err(problem) => state.lookups.clues = Lookup::Stopped(problem),
        });
    }

    /// Also gives the size of the logs that were too large to fetch unasked.
    async fn clues_of(&self, failures: &[Failure]) -> Result<(Vec<Vec<Clue>>, u64), String> {
        let files = self.all_files().await?;
        let own_sources: foldhash::HashSet<&str> =
            failures.iter().flat_map(|failure| &failure.occurrences).map(|seen| seen.source.as_str()).collect();
        let is_own = |path: &str| own_sources.contains(path);
        let mut rows: Vec<Vec<Clue>> = failures
            .iter()
            .map(|failure| failure.clues.iter().filter(|clue| is_own(&clue.source)).cloned().collect())
            .collect();
        self.place_rows(&files, &mut rows).await?;

        let (mut logs, unread) = self.affordable_logs(&files);
        logs.retain(|log| !is_own(&log.path));
        let lists: Vec<Vec<String>> = failures.iter().map(|failure| failure.objects.clone()).collect();
        let (trail, learned) = self.follow(&logs, &lists).await?;
        if trail.left_out > 0 {
            self.warn(format!(
                "The failures' objects are named so often that clues leave out {}.",
                counted(trail.left_out, "line")
            ));
        }
        let paths: Vec<&str> = logs.iter().map(|log| log.path.as_str()).collect();
        for (at, (failure, clues)) in failures.iter().zip(&mut rows).enumerate() {
            let window = self.state().facts.failures[at].window;
            let case = Case { names: &failure.objects, learned: &learned[at], message: &failure.message, window };
            let followed = clues::pick(&case, &trail, &paths);
            // Neither kind crowds the other out.
            clues.truncate(clues::MOST_CLUES.saturating_sub(followed.len()).max(2));
            clues.extend(followed);
            clues.truncate(clues::MOST_CLUES);
        }
        Ok((rows, unread))
    }

    /// Finds the lines of the clues that came from a test's own output: the nearest with the same text.
    async fn place_rows(&self, files: &Files, rows: &mut [Vec<Clue>]) -> Result<(), String> {
        let mut by_source: HashMap<String, Vec<&mut Clue>> = HashMap::default();
        rows.iter_mut().flatten().for_each(|clue| by_source.entry(clue.source.clone()).or_default().push(clue));
        for (file, clues) in files.iter().filter_map(|file| Some((file, by_source.remove(&file.path)?))) {
            let starts: Vec<&str> = clues.iter().map(|clue| &clue.text[..clue.text.floor_char_boundary(100)]).collect();
            let (mut matcher, mut lines) = (Matcher::any_of(&starts)?, vec![None::<u32>; clues.len()]);
            let mut consider = |number: u32, text: &[u8]| {
                let text = String::from_utf8_lossy(text);
                for at in (0..clues.len()).filter(|&at| text.contains(starts[at])) {
                    lines[at] = lines[at].into_iter().chain([number]).min_by_key(|line| line.abs_diff(clues[at].line));
                }
            };
            self.scan(file, |before, block| matcher.lines(block, |line, text| consider(before + line + 1, text))).await;
            clues.into_iter().zip(lines).for_each(|(clue, line)| clue.line = line.unwrap_or(clue.line));
        }
        Ok(())
    }
}
