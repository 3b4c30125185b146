//! Searches all of the input's files, and those within its archives, for one text.

use super::{Context, files, logs};
use crate::limits;
use crate::model::{Cause, Error, Purpose, Retrieved};
use crate::protocol::{Hits, Sweep};
use crate::scan::Matcher;
use crate::scan::unpack::Form;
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
    let (mut files, mut reported) = (files.unwrap_or_default(), 0);
    for depth in 0..=limits::NESTING {
        let chosen = choose(context, std::mem::take(&mut files), search.budget, &mut sweep);
        let searches = futures::stream::iter(&chosen).map(|file| search_file(context, file, search, depth));
        let mut searches = searches.buffer_unordered(FILES_AT_ONCE);
        while let Some(Searched { hits, members, problem }) = searches.next().await {
            sweep.searched += 1;
            sweep.hits.extend(hits);
            sweep.problems.extend(problem);
            files.extend(members);
            let now = context.platform.host.now();
            if now - reported >= REPORT_MILLIS || !sweep.hits.is_empty() {
                reported = now;
                report(sweep.clone());
                sweep.hits.clear();
            }
        }
    }
    Ok(sweep)
}

/// Those that fit the budget, the likeliest first.
fn choose(context: &Context, mut files: Files, budget: u64, sweep: &mut Sweep) -> Files {
    files.retain(|file| !regex!(r"(?i-u:\.(png|jpe?g|gif|webp|pprof|pb))$").is_match(&file.path));
    files.sort_by_cached_key(|file| {
        let (is_archive, bearing) = (layout::is_named_archive(&file.path), bearing::of(file, &[]));
        (Some(&file.path) != context.input.main_log.as_ref(), is_archive, bearing.is_none(), bearing, file.size)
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
    sweep.unasked.0 += unasked.len();
    sweep.unasked.1 += unasked.iter().map(|file| file.size).sum::<u64>();
    sweep.files += files.len();
    files
}

#[derive(Default)]
struct Searched {
    hits: Option<Hits>,
    /// Of an archive.
    members: Files,
    problem: Option<Error>,
}

/// The file lies within `depth` archives.
async fn search_file(context: &Context<'_>, file: &File, search: &Search, depth: usize) -> Searched {
    let (opened, _) = file.open(context.platform, &|_, _| {}).await.into_parts();
    if !opened.is_some_and(|opened| matches!(opened.form, Form::Zip | Form::Tar)) {
        return search_text(context, file, search).await;
    }
    if depth == limits::NESTING {
        let problem = Error::new(Cause::Limit, format!("it is nested deeper than the limit of {depth} archives"));
        return Searched { problem: Some(problem.about(&file.path)), ..Searched::default() };
    }
    let (members, problem) = files::members(context, file).await.unwrap_or_else(Retrieved::failed).into_parts();
    Searched { hits: None, members: members.unwrap_or_default(), problem }
}

async fn search_text(context: &Context<'_>, file: &File, search: &Search) -> Searched {
    let mut hits = Hits { path: file.path.to_string(), lines: 0, first: Vec::new() };
    let Ok(mut matcher) = Matcher::new(&search.text, search.regex) else { return Searched::default() };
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
    Searched { hits: (hits.lines > 0).then_some(hits), members: Files::new(), problem: gap.map(|gap| gap.error) }
}
