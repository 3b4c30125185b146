//! Turns the command's arguments into links and files.

use crate::disk::{OnDisk, spool_reader};
use prowlight::analysis::Source;
use prowlight::limits;
use prowlight::scan::Blob;
use prowlight::sources::{File, Files};
use std::io;
use std::path::Path;
use walkdir::WalkDir;

/// What could be opened. `problems` gets why the rest could not.
pub fn source(input: &str, problems: &mut Vec<String>) -> Option<Source> {
    if is_url(input) {
        return Some(Source::Url(input.to_owned()));
    }
    Some(files(input, problems)).filter(|files| !files.is_empty()).map(Source::Files)
}

pub fn is_url(input: &str) -> bool {
    input.contains("://") || input.contains("/view/gs/") && !Path::new(input).exists()
}

/// Each file at or under a path: its name, and its bytes.
pub fn blobs(input: &str, problems: &mut Vec<String>) -> Vec<(String, Blob)> {
    let piped = |name: &str, blob| vec![(name.to_owned(), blob)];
    let found = match std::fs::metadata(input) {
        _ if input == "-" => spool_reader(std::io::stdin().lock()).map(|blob| piped("stdin", blob)),
        Ok(metadata) if metadata.is_dir() || metadata.is_file() => walk(input, problems),
        Ok(_) => std::fs::File::open(input).and_then(spool_reader).map(|blob| piped(input, blob)),
        Err(error) => Err(error),
    };
    found.map_err(|error| problems.push(format!("{input}: {error}"))).unwrap_or_default()
}

/// Links within a folder are not followed, so it gives only what lies in it.
fn walk(root: &str, problems: &mut Vec<String>) -> io::Result<Vec<(String, Blob)>> {
    let blob = |entry: Result<walkdir::DirEntry, walkdir::Error>| {
        let entry = entry?;
        if !entry.file_type().is_file() && (entry.depth() > 0 || entry.path().is_dir()) {
            return io::Result::Ok(None);
        }
        let (name, size) = (entry.path().to_string_lossy().replace('\\', "/"), std::fs::metadata(entry.path())?.len());
        Ok(Some((name, Blob::new(OnDisk(entry.into_path()), size))))
    };
    let entries = WalkDir::new(root).sort_by_file_name().into_iter();
    let readable = entries.filter_map(|entry| blob(entry).map_err(|error| problems.push(error.to_string())).ok()?);
    // One more than the limit shows that it was passed.
    let blobs: Vec<_> = readable.take(limits::FILES + 1).collect();
    if blobs.is_empty() { Err(io::Error::other("the folder has no files")) } else { Ok(blobs) }
}

pub fn files(input: &str, problems: &mut Vec<String>) -> Files {
    blobs(input, problems).into_iter().map(|(name, blob)| File::local(name, blob)).collect()
}

/// For one build's folder, the folders beside it with lower numbers, newest first.
pub fn earlier_builds(inputs: &[String], count: usize, problems: &mut Vec<String>) -> Vec<(String, Files)> {
    let number = |path: &Path| path.file_name()?.to_str()?.parse::<u64>().ok().filter(|_| path.is_dir());
    let own = inputs.first().and_then(|input| Path::new(input).canonicalize().ok());
    let Some((id, siblings)) = own.and_then(|own| Some((number(&own)?, own.parent()?.read_dir().ok()?))) else {
        return Vec::new();
    };
    let mut earlier: Vec<_> = siblings
        .flatten()
        .filter_map(|entry| Some((number(&entry.path()).filter(|other| *other < id)?, entry.path())))
        .collect();
    earlier.sort_by(|a, b| b.cmp(a));
    earlier
        .iter()
        .take(count)
        .filter_map(|(id, path)| Some((id.to_string(), files(path.to_str()?, problems))))
        .collect()
}
