//! Turns the command's arguments into links and files.

use crate::host::{OnDisk, spool_reader};
use prowlight::analysis::Source;
use prowlight::limits;
use prowlight::scan::Blob;
use prowlight::sources::{File, Files};
use std::path::Path;
use walkdir::WalkDir;

/// What could be opened, and why the rest could not.
pub fn open(inputs: &[String]) -> (Vec<Source>, Vec<String>) {
    let mut problems = Vec::new();
    let sources =
        inputs.iter().filter_map(|input| source(input).map_err(|problem| problems.push(problem)).ok()).collect();
    (sources, problems)
}

pub fn source(input: &str) -> Result<Source, String> {
    if is_url(input) { Ok(Source::Url(input.to_owned())) } else { files(input).map(Source::Files) }
}

pub fn is_url(input: &str) -> bool {
    input.contains("://") || input.contains("/view/gs/") && !Path::new(input).exists()
}

/// Each file at or under a path: its name, and its bytes.
pub fn blobs(input: &str) -> Result<Vec<(String, Blob)>, String> {
    let problem = |error: &dyn std::fmt::Display| format!("{input}: {error}");
    if input == "-" {
        return Ok(vec![("stdin".to_owned(), spool_reader(std::io::stdin().lock()).map_err(|error| problem(&error))?)]);
    }
    let metadata = std::fs::metadata(input).map_err(|error| problem(&error))?;
    if !metadata.is_dir() && !metadata.is_file() {
        let piped = std::fs::File::open(input).and_then(spool_reader).map_err(|error| problem(&error))?;
        return Ok(vec![(input.to_owned(), piped)]);
    }
    let mut blobs = Vec::new();
    // Links are not followed, so a folder gives only what lies in it. One more than the limit shows that it was passed.
    for entry in WalkDir::new(input).sort_by_file_name() {
        let entry = entry.map_err(|error| problem(&error))?;
        if entry.file_type().is_file() || entry.depth() == 0 && metadata.is_file() {
            let size = std::fs::metadata(entry.path()).map_err(|error| problem(&error))?.len();
            let name = entry.path().to_string_lossy().replace('\\', "/");
            blobs.push((name, Blob::new(OnDisk(entry.into_path()), size)));
        }
        if blobs.len() > limits::FILES {
            break;
        }
    }
    if blobs.is_empty() { Err(problem(&"the folder is empty")) } else { Ok(blobs) }
}

pub fn files(input: &str) -> Result<Files, String> {
    Ok(blobs(input)?.into_iter().map(|(name, blob)| File::local(name, blob)).collect())
}

/// For one build's folder, the folders beside it with lower numbers, newest first.
pub fn earlier_builds(inputs: &[String], count: usize) -> Vec<(String, Files)> {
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
    earlier.iter().take(count).filter_map(|(id, path)| Some((id.to_string(), files(path.to_str()?).ok()?))).collect()
}
