//! What the paths of a set of files say: which belong to a build, and which are its logs.

use super::{File, Files};
use crate::formats::junit::is_named_as_report;
use crate::formats::prow_json::Record;
use crate::labels::file_name;
use crate::protocol::Entry;
use foldhash::HashSet;
use std::collections::BTreeMap;

pub fn without_common_folder(files: Files) -> Files {
    let first = files.first().map_or_default(|file| file.path.to_string());
    let mut folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    match folders.find(|folder| files.iter().all(|file| file.path.starts_with(folder))) {
        Some(folder) => files.iter().map(|file| file.renamed(&file.path[folder.len()..])).collect(),
        None => files,
    }
}

/// Two dropped files can have one name.
pub fn make_paths_unique(files: &mut Files) {
    let mut seen = HashSet::default();
    for (number, file) in (1..).zip(files) {
        if !seen.insert(file.path.clone()) {
            *file = file.renamed(&format!("{number}/{}", file.path));
        }
    }
}

pub fn is_build_log(path: &str) -> bool {
    path.ends_with("build-log.txt")
}

/// Lists at least the files for which `may_hold_results` holds, if their names are in small letters.
pub const RESULTS_GLOB: &str =
    "**/*{.xml*,test*.json*,unit*.json*,junit*.zip,junit*.t*,result*.zip,result*.t*,report*.zip,report*.t*}";

/// Whether an artifact is named like results: JUnit, the events of `go test -json`, or an archive of either.
pub fn may_hold_results(path: &str) -> bool {
    let events = regex!(
        r"(^|[_.-])((go-?|unit-?)?tests?([_.-]?(out|output|results?|log))?|gotestsum|test2json|unit)\.jsonl?(\.gz)?$"
    );
    let archive = regex!(r"(junit|results?|reports?)[^/]*\.(zip|tar|tgz|tar\.gz|tar\.zst|tar\.bz2|tar\.xz)$");
    let name = file_name(path).to_lowercase();
    is_named_as_report(path) || events.is_match(&name) || archive.is_match(&name)
}

/// Tells the files that cards are made from. Of a build's artifacts these are only those named like results: the
/// rest are the cluster's own logs, in which an error is no failed test.
pub fn for_cards(files: &Files) -> impl Fn(&File) -> bool + use<> {
    let is_root_file = |path: &&str| Record::by_name(path).is_some() || file_name(path) == "build-log.txt";
    let roots = files.iter().map(|file| file.path.as_str()).filter(is_root_file);
    let roots: HashSet<String> = roots.map(|path| path[..path.len() - file_name(path).len()].to_owned()).collect();
    move |file| {
        let path = file.path.as_str();
        let is_artifact = path.match_indices("artifacts/").any(|(at, _)| roots.contains(&path[..at]));
        let is_litter =
            path.split('/').any(|part| matches!(part, "__MACOSX" | ".DS_Store" | ".git") || part.starts_with("._"));
        let repeats_others = matches!(file_name(path), "clone-log.txt" | "sidecar-logs.json") && !roots.is_empty();
        !is_litter && !repeats_others && (!is_artifact || may_hold_results(path))
    }
}

/// A file that is at hand costs nothing to look into, so only its name can rule it out.
pub fn may_be_log(file: &File) -> bool {
    let is_named_log = regex!(r"(?i-u:\.(log|txt|out|jsonl|info|error|warning))([.-][\w.-]+)?$|(^|/)journal[^/]*$")
        .is_match(&file.path);
    let is_other = regex!(r"\.(xml|json|ya?ml|html?|png|svg|tar|tgz|zip|pb|pprof|md)(\.gz)?$|clone-log\.txt$")
        .is_match(&file.path);
    file.was_read_as_log() || !is_other && (is_named_log || file.download_size() == 0)
}

pub fn is_named_archive(path: &str) -> bool {
    regex!(r"(?i-u:\.(zip|tar|tgz|tar\.gz|tar\.zst))$").is_match(path)
}

/// What lies directly in a folder: folders first.
pub fn entries(files: &Files, folder: &str) -> Vec<Entry> {
    let mut entries: BTreeMap<(bool, &str), Entry> = BTreeMap::new();
    for file in files.iter().filter(|file| file.path.starts_with(folder)) {
        let subfolder = file.path[folder.len()..].find('/').map(|slash| &file.path[..=folder.len() + slash]);
        let path = subfolder.unwrap_or(&file.path);
        let new = || Entry { path: path.to_owned(), bytes: 0, files: subfolder.map(|_| 0) };
        let entry = entries.entry((subfolder.is_none(), path)).or_insert_with(new);
        entry.bytes += file.size;
        entry.files = entry.files.map(|count| count + 1);
    }
    entries.into_values().collect()
}
