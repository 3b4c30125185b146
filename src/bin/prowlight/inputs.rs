//! Turns the command's arguments into links and files.

use crate::disk::OnDisk;
use crate::scratch::Scratch;
use prowlight::limits;
use prowlight::model::{Cause, Error};
use prowlight::scan::Blob;
use prowlight::sources::folders::Folders;
use prowlight::sources::resolve::Source;
use prowlight::sources::{File, Files, layout, link};
use std::io;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// What lies at or under a path.
#[derive(Default)]
pub struct Found {
    pub files: Vec<LocalFile>,
    pub is_folder: bool,
    /// Each with its name.
    pub unreadable: Vec<(String, Error)>,
}

pub struct LocalFile {
    pub name: String,
    pub content: Content,
}

pub enum Content {
    OnDisk(PathBuf),
    Kept(Blob),
}

impl LocalFile {
    /// As it is now: a log may still be growing.
    pub fn blob(&self) -> io::Result<Blob> {
        match &self.content {
            Content::OnDisk(path) => Ok(Blob::new(OnDisk(path.clone()), path.metadata()?.len())),
            Content::Kept(blob) => Ok(blob.clone()),
        }
    }
}

impl Found {
    fn engine_files(&self) -> Files {
        let file = |file: &LocalFile| match file.blob() {
            Ok(blob) => File::local(&file.name, blob),
            Err(error) => File::unreadable(&file.name, error.into()),
        };
        self.files.iter().map(file).collect()
    }
}

pub fn is_url(input: &str) -> bool {
    // A file's name that is mistyped should not be looked for in buckets.
    let may_be_job =
        link::is_job_name(input) && input.split('-').next().is_some_and(|word| link::JOB_KINDS.contains(&word));
    input.contains("://") || (input.contains("/view/gs/") || may_be_job) && !Path::new(input).exists()
}

pub fn sources(input: &str, scratch: &Scratch) -> Vec<Source> {
    if is_url(input) {
        return vec![Source::Url(input.to_owned())];
    }
    let found = find(input, scratch);
    let files = found.engine_files();
    let readable = if found.is_folder { Source::Folder(files) } else { Source::Files(files) };
    found.unreadable.into_iter().map(|(name, error)| Source::Unreadable(name, error)).chain([readable]).collect()
}

pub fn find(input: &str, scratch: &Scratch) -> Found {
    let name = if input == "-" { "stdin" } else { input };
    let content = match std::fs::metadata(input) {
        _ if input == "-" => scratch.keep(io::stdin().lock()).map(Content::Kept),
        Ok(metadata) if metadata.is_dir() => return walk(Path::new(input)),
        Ok(metadata) if metadata.is_file() => Ok(Content::OnDisk(input.into())),
        Ok(_) => std::fs::File::open(input).and_then(|pipe| scratch.keep(pipe)).map(Content::Kept),
        Err(error) => Err(error),
    };
    match content {
        Ok(content) => Found { files: vec![LocalFile { name: name_of(Path::new(name)), content }], ..Found::default() },
        Err(error) => Found { unreadable: vec![(name.to_owned(), unreadable(error))], ..Found::default() },
    }
}

fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

fn unreadable(why: impl ToString) -> Error {
    Error::new(Cause::Input, why.to_string())
}

/// A link to a file is read. One to a folder could lead to a whole disk, so it is only named.
fn walk(root: &Path) -> Found {
    let mut found = Found { is_folder: true, ..Found::default() };
    let real_root = root.canonicalize().unwrap_or_default();
    // One more than the limit shows that it was passed.
    let mut entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    while found.files.len() <= limits::FILES
        && let Some(entry) = entries.next()
    {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                found
                    .unreadable
                    .push((name_of(error.path().unwrap_or(root)), unreadable(io::Error::from(error).kind())));
                continue;
            }
        };
        let (path, name) = (entry.path(), name_of(entry.path()));
        // A broken link is kept as a file, which says so if it is needed.
        if path.is_file() || !path.exists() {
            found.files.push(LocalFile { name, content: Content::OnDisk(path.to_owned()) });
        } else if entry.path_is_symlink() && !path.canonicalize().is_ok_and(|target| target.starts_with(&real_root)) {
            found
                .unreadable
                .push((name, unreadable("it is a link that leads out of the folder. Name it too, to have it read")));
        }
    }
    if found.files.is_empty() && found.unreadable.is_empty() {
        found.unreadable.push((name_of(root), unreadable("the folder has no files")));
    }
    found
}

/// For one build's folder, the folders beside it with lower numbers.
pub fn earlier_builds(input: &str, count: usize) -> Option<Source> {
    let number = |path: &Path| if path.is_dir() { path.file_name()?.to_str()?.parse::<u64>().ok() } else { None };
    let own = Path::new(input).canonicalize().ok()?;
    let own_id = number(&own)?;
    let siblings = own.parent()?.read_dir().ok()?.flatten().map(|entry| entry.path());
    let mut earlier: Vec<(u64, PathBuf)> = siblings.filter_map(|path| Some((number(&path)?, path))).collect();
    earlier.retain(|(id, _)| *id < own_id);
    earlier.sort_by(|a, b| b.cmp(a));
    earlier.truncate(count);
    let build = |(id, path): &(u64, PathBuf)| {
        let found = walk(path);
        let fault = found.unreadable.first().map(|(name, error)| error.about(name));
        (id.to_string(), fault.map_or_else(|| Ok(layout::without_common_folder(found.engine_files())), Err))
    };
    (!earlier.is_empty()).then(|| Source::Earlier(Folders(earlier.iter().map(build).collect())))
}
