//! From a source path to the repository that holds it.

use std::collections::BTreeMap;

pub const KUBERNETES: &str = "kubernetes/kubernetes";

/// Import path prefixes, each with the GitHub owner or repository that it stands for.
pub type Modules = BTreeMap<String, String>;

#[derive(Debug, PartialEq)]
pub struct SourcePath {
    pub repo: String,
    /// The path within the repository.
    pub path: String,
    /// The tag or commit, for a path in the module cache.
    pub version: Option<String>,
}

pub fn is_valid(repo: &str) -> bool {
    regex!(r"^[A-Za-z0-9][\w-]*/[\w.-]*\w[\w.-]*$").is_match(repo)
}

/// A vendored or staged file resolves to the repository in which it is committed.
pub fn resolve(path: &str, modules: &Modules) -> Option<SourcePath> {
    let (outer, vendored) =
        path.split_at(regex!("/vendor/|/staging/src/").find(path).map_or(path.len(), |inner| inner.start()));
    // A dockerized build has a GOPATH within a GOPATH, so the last import path is the one that counts.
    let mut starts = outer.match_indices('/').map(|(at, _)| at + 1).rev().chain([0]);
    let (target, rest) = starts.find_map(|at| module(&outer[at..], modules))?;
    let (repo, folder) = target.split_at(target.match_indices('/').nth(1).map_or(target.len(), |(at, _)| at));
    let (subfolder, version, rest) = match regex!(r"^([^@]*)@(v[^/]+)(.*)").captures(rest) {
        Some(parts) => {
            (regex!(r"/v\d+$").replace(&parts[1], "").into_owned(), Some(parts[2].to_owned()), parts[3].to_owned())
        }
        None => (String::new(), None, rest.to_owned()),
    };
    // A major version is part of the import path, but is no folder.
    let within = format!("{subfolder}{rest}{vendored}");
    let path = format!("{folder}{}", regex!(r"^/v\d+(/|$)").replace(&within, "/")).trim_start_matches('/').to_owned();
    let version = version.map(|version| match regex!(r"\d{14}-([0-9a-f]{12})").captures(&version) {
        Some(pseudo) => pseudo[1].to_owned(),
        // A module in a folder is tagged with that folder.
        None => format!("{folder}{subfolder}/{}", version.trim_end_matches("+incompatible"))
            .trim_start_matches('/')
            .to_owned(),
    });
    is_valid(repo).then_some(SourcePath { repo: repo.to_owned(), path, version })
}

/// If the text starts with an import path: its repository, perhaps with a folder in it, and the rest.
fn module<'a>(text: &'a str, modules: &Modules) -> Option<(String, &'a str)> {
    let segment = |text: &'a str| {
        Some(text.split_at(text.find(['/', '@']).unwrap_or(text.len()))).filter(|(name, _)| !name.is_empty())
    };
    // The module cache writes a capital letter as `!` and the small one; GitHub ignores case.
    let repo = |owner: &str, rest: &'a str| {
        segment(rest.strip_prefix('/')?).map(|(name, rest)| (format!("{owner}/{name}").replace('!', ""), rest))
    };
    if let Some(rest) = text.strip_prefix("github.com/") {
        return segment(rest).and_then(|(owner, rest)| repo(owner, rest));
    }
    modules.iter().rev().find_map(|(prefix, target)| {
        let rest = text.strip_prefix(prefix.as_str()).filter(|rest| rest.is_empty() || rest.starts_with(['/', '@']))?;
        if target.contains('/') { Some((target.clone(), rest)) } else { repo(target, rest) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_resolve_to_their_repository() {
        let modules = Modules::from([
            ("k8s.io".into(), "kubernetes".into()),
            ("example.com/fleet/server/v3".into(), "acme/fleet/server".into()),
            ("example.com/fleet".into(), "acme/fleet".into()),
        ]);
        for (path, expected) in [
            (
                "/go/src/k8s.io/kubernetes/_output/local/go/src/k8s.io/kubernetes/test/a.go",
                "kubernetes/kubernetes test/a.go",
            ),
            ("/go/src/github.com/acme/app/vendor/k8s.io/api/a.go", "acme/app vendor/k8s.io/api/a.go"),
            (
                "/go/src/k8s.io/kubernetes/staging/src/k8s.io/api/a.go",
                "kubernetes/kubernetes staging/src/k8s.io/api/a.go",
            ),
            ("k8s.io/kubernetes@v1.29.0/test/a.go", "kubernetes/kubernetes test/a.go v1.29.0"),
            (
                "/go/pkg/mod/github.com/!acme/lib/v2@v2.0.0-20240101000000-0123456789ab/a.go",
                "acme/lib a.go 0123456789ab",
            ),
            ("example.com/fleet/server/v3/store/a.go", "acme/fleet server/store/a.go"),
            ("example.com/fleet/apis/v3/a.go", "acme/fleet apis/v3/a.go"),
            ("/go/pkg/mod/github.com/acme/lib/sub/v2@v2.1.0/a.go", "acme/lib sub/a.go sub/v2.1.0"),
            ("/src/example.com/fleet/e2e/a.go", "acme/fleet e2e/a.go"),
        ] {
            let found = resolve(path, &modules).unwrap();
            assert_eq!(format!("{} {} {}", found.repo, found.path, found.version.unwrap_or_default()).trim(), expected);
        }
        assert_eq!(resolve("test/e2e/a.go", &modules), None);
    }
}
