//! From a place in the source to its address on GitHub.

use super::Material;
use crate::model::{Build, Failure, Masked};
use crate::related::repo::{self, KUBERNETES, SourcePath};
use crate::text::encode_path;

/// At the commit under test, where that is known.
pub fn of(file: &str, line: u32, failure: &Failure, material: &Material) -> Option<String> {
    let SourcePath { repo, path, version } = as_tested(file, failure, material)?;
    let version = encode_path(version.as_deref().unwrap_or("HEAD"));
    Some(format!("https://github.com/{repo}/blob/{version}/{}#L{line}", encode_path(&path)))
}

/// A failure's own file and line, only if the tested version of it is known.
pub fn of_failure(failure: &Failure, material: &Material) -> Option<(SourcePath, u32)> {
    let place = failure.location.as_ref()?;
    Some((as_tested(&place.file, failure, material).filter(|found| found.version.is_some())?, place.line))
}

fn as_tested(file: &str, failure: &Failure, material: &Material) -> Option<SourcePath> {
    let found = locate(file, failure, material)?;
    let version = found
        .version
        .as_deref()
        .or_else(|| tested_commit(material.report.build_of(failure)?, &found))
        .map(str::to_owned);
    let leaves_repo = [&found.path].into_iter().chain(&version).any(|path| path.split('/').any(|part| part == ".."));
    (!leaves_repo).then_some(SourcePath { version, ..found })
}

fn tested_commit<'a>(build: &'a Build, source: &SourcePath) -> Option<&'a str> {
    if source.repo == KUBERNETES && build.kubernetes_commit.is_some() {
        return build.kubernetes_commit.as_deref();
    }
    build.repo.as_ref().filter(|repo| **repo == source.repo.as_str())?;
    // A presubmit tests a merge, in which a file that the pull request leaves alone is the base's.
    let is_this_file = |shown: &Masked| match shown.strip_prefix("...") {
        Some(end) => source.path.ends_with(end),
        None => *shown == source.path.as_str(),
    };
    let base = build.base_commit.as_deref().filter(|_| !build.merged_files.iter().any(is_this_file));
    base.or(build.commit.as_deref())
}

fn locate(file: &str, failure: &Failure, material: &Material) -> Option<SourcePath> {
    let Material { report, site, .. } = material;
    let mut modules = site.modules.clone();
    if let Some(Build { module: Some(module), repo: Some(repo), .. }) = report.build_of(failure) {
        modules.insert(module.to_string(), repo.to_string());
    }
    // `go test` prints a file's name alone, and its package tells the rest.
    if let Some(package) = &failure.suite
        && !file.contains('/')
    {
        let is_kubernetes = report.build_of(failure).is_some_and(|build| build.repo.as_deref() == Some(KUBERNETES));
        let staging = if is_kubernetes && is_staged(package) { "k8s.io/kubernetes/staging/src/" } else { "" };
        return repo::resolve(&format!("{staging}{package}/{file}"), &modules);
    }
    let path = file.trim_start_matches("./");
    if let Some(found) = repo::resolve(path, &modules) {
        return Some(found);
    }
    // With -trimpath, a path is relative to the suite's own repository.
    if !regex!(r"^[\w-]+/").is_match(path) || path.starts_with("runtime/") {
        return None;
    }
    let suite_repo = failure.suite.as_deref().and_then(|suite| site.suite(suite)).map(|(repo, _)| repo);
    Some(SourcePath { repo: suite_repo.or(report.repo.as_deref())?.to_owned(), path: path.to_owned(), version: None })
}

/// Kubernetes tests its libraries in its own tree. Their repositories are mirrors, with other commits.
fn is_staged(package: &str) -> bool {
    package.starts_with("k8s.io/") && !package.starts_with("k8s.io/kubernetes/")
}
