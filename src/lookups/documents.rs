//! Makes the documents that the viewer shows.

use super::compare::{self, Baseline};
use super::logs::{self, Logs};
use super::{Context, Patch, files};
use crate::labels::{counted, size_label};
use crate::limits::MERGED_LINES;
use crate::model::{Cause, Clue, Error, Failure, Gap, Masked, Purpose};
use crate::pipeline::detail;
use crate::protocol::{self, Content};
use crate::scan::unpack::{Form, image_type};
use crate::sources::link::refused;
use crate::viewer::Document;
use crate::vocabulary::time;
use std::cell::OnceCell;

/// A merged document also tells how much it left for lack of consent.
pub async fn open(
    context: &Context<'_>,
    wanted: &protocol::Document,
    baseline: Baseline,
) -> Result<(Document, Option<Patch>), Error> {
    let input = &context.input;
    let (mut document, unread_log_bytes) = match wanted {
        protocol::Document::MainLog => {
            let path = input.main_log.as_ref().or(input.files.first().map(|file| &file.path));
            (of_file(context, path.ok_or_else(|| refused("There is no log here."))?).await?, None)
        }
        protocol::Document::File(path) => (of_file(context, path).await?, None),
        protocol::Document::Follow(names) => {
            let logs = Logs::of_input(context, names, Purpose::Clues).await;
            (followed(context, &logs, names).await?, Some(logs.unread_bytes))
        }
        protocol::Document::NewLines => {
            let comparison = compare::compare(context, baseline).await?;
            let title = format!("Lines that {} lacks, worst first", comparison.baseline);
            let lines = comparison.lines.iter().map(|line| (&line.source, line.line, line.text.as_str()));
            (merged(title, lines, &comparison.gaps).await?, Some(comparison.unread_log_bytes))
        }
    };
    document.error_pattern = context.platform.site.error_pattern();
    Ok((document, unread_log_bytes.map(Patch::LargeLogs)))
}

async fn of_file(context: &Context<'_>, path: &str) -> Result<Document, Error> {
    let (opened, fault) = files::open(context, path).await?;
    let (title, blob) = (path.to_owned(), opened.blob.clone());
    let mut document = match opened.form {
        _ if image_type(&blob).is_some() => Document::without_lines(title, blob, Content::Image),
        Form::Text => Document::open(title, blob, &opened.index).await?,
        Form::Zip | Form::Tar => Document::without_lines(title, blob, Content::Archive),
        Form::Binary | Form::Unsupported(_) => Document::without_lines(title, blob, Content::Binary),
    };
    if let Form::Unsupported(packer) = opened.form {
        document.omissions.push(refused(format!("It is packed with {packer}, which is not read.")));
    }
    document.is_main_log = context.input.main_log.as_deref().is_none_or(|main| main == path);
    document.omissions.extend(fault);
    let places = context.report.failures.iter().flat_map(|failure| detail::places(context.evidence.of(failure)));
    document.failures = places.filter(|finding| finding.source == path).map(|finding| finding.line).collect();
    Ok(document)
}

async fn followed(context: &Context<'_>, logs: &Logs, names: &[String]) -> Result<Document, Error> {
    let mut followed = logs::follow(context, &logs.files, names).await?;
    let causes = clues_of(context, names);
    let place = |clue: &Clue| Some((logs.files.iter().position(|log| log.path == clue.source)?, clue.line));
    // An outage names none of the objects.
    for (place, clue) in causes.iter().filter_map(|clue| Some((place(clue)?, clue))) {
        followed.trail.insert(place, &clue.text, time::of_line(&clue.text, context.evidence.near));
    }
    let hits = followed.trail.merged();
    let lines = hits.iter().take(MERGED_LINES).map(|hit| (&logs.files[hit.log].path, hit.line, hit.text.as_str()));
    let title = format!("{}, merged by time", counted(logs.files.len(), "log"));
    let mut document = merged(title, lines, &[&logs.gaps[..], &followed.gaps].concat()).await?;
    if logs.unread_bytes > 0 {
        let message = format!("{} of large logs were not downloaded.", size_label(logs.unread_bytes));
        document.omissions.push(Error::new(Cause::Limit, message));
    }
    let left_out = hits.len().saturating_sub(MERGED_LINES) + followed.trail.left_out;
    if left_out > 0 {
        let message = format!("{} past the limit were left out.", counted(left_out, "line"));
        document.omissions.push(Error::new(Cause::Limit, message));
    }
    let marked: Vec<(usize, u32)> = causes.iter().filter_map(|clue| place(clue)).collect();
    for (number, hit) in (1..=document.lines()).zip(&hits) {
        if marked.contains(&(hit.log, hit.line)) {
            document.failures.insert(number);
        } else if is_successful_request(&hit.text) && number < document.lines() {
            document.folded.insert(number);
        }
    }
    document.start = document.failures.min();
    document.names = names.to_vec();
    document.learned = followed.learned;
    Ok(document)
}

/// The best clue of each failure whose first object is among the names.
fn clues_of<'a>(context: &'a Context, names: &[String]) -> Vec<&'a Clue> {
    let is_followed = |failure: &&Failure| {
        detail::objects(failure, context.evidence.of(failure))
            .first()
            .is_some_and(|own| names.iter().any(|name| *own == name.as_str()))
    };
    let with_clues = context.report.failures.iter().filter(|failure| !failure.clues.is_empty());
    with_clues.filter(is_followed).map(|failure| &failure.clues[0]).collect()
}

fn is_successful_request(line: &str) -> bool {
    regex!(r#""HTTP" verb=.* resp=[23]\d\d|^\S+Z \S+ [a-z]+ \S* status=[0-3]"#).is_match(line)
}

async fn merged(
    title: String,
    lines: impl Iterator<Item = (&Masked, u32, &str)>,
    gaps: &[Gap],
) -> Result<Document, Error> {
    let (origins, text): (Vec<_>, String) =
        lines.map(|(source, line, text)| ((source.to_string(), line), format!("{text}\n"))).unzip();
    let mut document = Document::open(title, text.into(), &OnceCell::new()).await?;
    document.origins = origins;
    document.omissions = gaps.iter().map(|gap| gap.error.clone()).collect();
    Ok(document)
}
