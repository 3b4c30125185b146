//! Searches all of the input's files for one text.

use super::{Context, logs};
use crate::model::{Error, Purpose};
use crate::protocol::{Hits, Sweep};
use crate::scan::Matcher;
use crate::sources::{File, Files, bearing, layout};
use crate::text::lossy;
use crate::viewer::paint;
use futures::StreamExt;
use std::rc::Rc;

const FILES_AT_ONCE: usize = 6;
const SHOWN_LINES: usize = 4;
/// More downloads than this need consent, however small they are.
const UNASKED_FILES: usize = 600;
const REPORT_MILLIS: i64 = 100;

pub struct Search {
    pub text: String,
    pub regex: bool,
    /// How many bytes may be downloaded.
    pub budget: u64,
}

/// Reports as it goes, and gives its last report.
pub async fn run(context: &Context<'_>, search: &Search, report: &dyn Fn(Sweep)) -> Result<Sweep, Error> {
    Matcher::new(&search.text, search.regex)?;
    let (files, unlisted) = context.input.all_files().await.into_parts();
    let mut sweep = Sweep { problems: Vec::from_iter(unlisted), ..Sweep::default() };
    let files = choose(context, files.unwrap_or_default(), search.budget, &mut sweep);
    let searches = futures::stream::iter(&files).map(|file| search_file(context, file, search));
    let (mut searches, mut reported) = (searches.buffer_unordered(FILES_AT_ONCE), 0);
    while let Some((hits, problem)) = searches.next().await {
        sweep.searched += 1;
        sweep.hits.extend((hits.lines > 0).then_some(hits));
        sweep.problems.extend(problem);
        let now = context.platform.host.now();
        if now - reported >= REPORT_MILLIS || !sweep.hits.is_empty() {
            reported = now;
            report(sweep.clone());
            sweep.hits.clear();
        }
    }
    Ok(sweep)
}

/// Those that fit the budget, the likeliest first.
fn choose(context: &Context, mut files: Files, budget: u64, sweep: &mut Sweep) -> Files {
    sweep.archives = files.extract_if(.., |file| layout::is_named_archive(&file.path)).count();
    files.retain(|file| !regex!(r"(?i-u:\.(png|jpe?g|gif|webp|pprof|pb))$").is_match(&file.path));
    files.sort_by_cached_key(|file| {
        let bearing = bearing::of(file, &[]);
        (Some(&file.path) != context.input.main_log.as_ref(), bearing.is_none(), bearing, file.size)
    });
    let (mut bytes, mut downloads) = (0, 0);
    // What an earlier search fetched still counts, or each search would fetch as much again.
    let mut fits = |file: &Rc<File>| {
        let size = if file.is_remote() && !file.was_read_as_log() { file.size } else { return true };
        let fits = budget == u64::MAX || bytes + size <= budget && downloads < UNASKED_FILES;
        if fits {
            (bytes, downloads) = (bytes + size, downloads + 1);
        }
        fits || file.download_size() == 0
    };
    // The listed size of an empty object is all that there is to know of it.
    files.retain(|file| {
        file.size > 0 || !file.is_remote() || context.input.files.iter().any(|own| Rc::ptr_eq(own, file))
    });
    let unasked: Files = files.extract_if(.., |file| !fits(file)).collect();
    sweep.unasked = (unasked.len(), unasked.iter().map(|file| file.size).sum());
    sweep.files = files.len();
    files
}

async fn search_file(context: &Context<'_>, file: &File, search: &Search) -> (Hits, Option<Error>) {
    let mut hits = Hits { path: file.path.to_string(), lines: 0, first: Vec::new() };
    let Ok(mut matcher) = Matcher::new(&search.text, search.regex) else { return (hits, None) };
    let mut first = Vec::new();
    let block = |before: u32, block: &[u8]| {
        matcher.lines(block, |line, text| {
            hits.lines += 1;
            first.extend((first.len() < SHOWN_LINES).then(|| (before + line + 1, lossy(text))));
        })
    };
    let gap = logs::scan(context.platform, file, Purpose::Clues, block).await;
    file.forget_passing_fault();
    hits.first = first.iter().map(|(number, line)| (*number, paint::glimpse(line, &mut matcher))).collect();
    (hits, gap.map(|gap| gap.error))
}
