//! Finds and lists the input's files, also within the archives among them.

use super::Context;
use crate::limits;
use crate::model::{Cause, Error, Retrieved};
use crate::protocol::{Entry, Folder};
use crate::scan::unpack::Form;
use crate::sources::link::refused;
use crate::sources::{File, Files, Opened, layout};
use std::cell::Cell;
use std::rc::Rc;

pub async fn folder(context: &Context<'_>, path: &str) -> Folder {
    let (files, problem) = beside(context, path).await.into_parts();
    Folder { entries: layout::entries(&files.unwrap_or_default(), path), problem }
}

/// Those whose paths hold all the words, in any case.
pub async fn named(context: &Context<'_>, words: &str) -> Folder {
    let (files, problem) = context.input.all_files().await.into_parts();
    let words = words.to_lowercase();
    let is_wanted = |file: &Rc<File>| {
        let path = file.path.to_lowercase();
        words.split_whitespace().all(|word| path.contains(word))
    };
    let entry = |file: Rc<File>| Entry { path: file.path.to_string(), bytes: file.size, files: None };
    let mut entries: Vec<Entry> = files.into_iter().flatten().filter(is_wanted).map(entry).collect();
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Folder { entries, problem }
}

/// What there is of it, with why the rest is missing. Opening it again tries for the rest.
pub async fn open(context: &Context<'_>, path: &str) -> Result<(Rc<Opened>, Option<Error>), Error> {
    let among = |files: &[Rc<File>]| files.iter().find(|file| file.path == path).cloned();
    let file = match among(&context.input.files) {
        Some(file) => file,
        None => {
            let (files, fault) = beside(context, path).await.into_parts();
            let absent = || Error::new(Cause::Absent, format!("There is no file {path} here."));
            among(&files.unwrap_or_default()).ok_or_else(|| fault.unwrap_or_else(absent))?
        }
    };
    opened(context, &file).await
}

async fn opened(context: &Context<'_>, file: &File) -> Result<(Rc<Opened>, Option<Error>), Error> {
    let (task, done) = (format!("Opening {}", file.path), Cell::new(0));
    let progress = |_, chunk: &[u8]| {
        done.update(|done| done + chunk.len() as u64);
        context.progress(&task, done.get(), 0);
    };
    let (opened, fault) = file.open(context.platform, &progress).await.into_parts();
    file.forget_passing_fault();
    let fault = fault.map(|fault| fault.about(&file.path));
    match opened {
        Some(opened) => Ok((opened, fault)),
        None => Err(fault.unwrap_or_else(|| refused("It cannot be opened."))),
    }
}

/// The files of the innermost archive on the way to a path, or else of the whole input.
async fn beside(context: &Context<'_>, path: &str) -> Retrieved<Files> {
    let mut files = context.input.all_files().await;
    for _ in 0..limits::NESTING {
        let holds = |file: &&Rc<File>| path.strip_prefix(file.path.as_str()).is_some_and(|rest| rest.starts_with('/'));
        let (Retrieved::Whole(listed) | Retrieved::Partial(listed, _)) = &files else { break };
        let Some(archive) = listed.iter().find(holds).cloned() else { break };
        files = members(context, &archive).await.unwrap_or_else(Retrieved::failed);
    }
    files
}

pub(super) async fn members(context: &Context<'_>, archive: &File) -> Result<Retrieved<Files>, Error> {
    let (opened, fault) = opened(context, archive).await?;
    if !matches!(opened.form, Form::Zip | Form::Tar) {
        return Err(refused(format!("{} is no zip or tar archive.", archive.path)));
    }
    let (members, unlisted) = opened.members.get_or_init(|| opened.list(&format!("{}/", archive.path))).clone();
    Ok(Retrieved::new(members, fault.or(unlisted.map(|error| error.about(&archive.path)))))
}
