//! Links to the source and to other tools.

use crate::explain::Symptom;
use crate::related::{queries, repo};
use crate::report::{Failure, Kind, Link, Location, Report, Runner};
use crate::sources::Site;
use crate::text::{encode, encode_path};

/// The file on GitHub, at the commit under test where that is known.
pub fn source(place: &Location, failure: &Failure, report: &Report, site: &Site) -> Option<String> {
    let build = report.build.as_ref();
    let tested = build.and_then(|build| build.repo.as_ref());
    let mut modules = site.modules.clone();
    modules.extend(build.and_then(|build| Some((build.module.clone()?, tested?.clone()))));
    // `go test` prints a file's name alone, and its package tells the rest.
    let file = match (place.file.contains('/'), &failure.suite) {
        (false, Some(package)) if tested.is_some_and(|repo| is_staged(package, repo)) => {
            format!("k8s.io/kubernetes/staging/src/{package}/{}", place.file)
        }
        (false, Some(package)) => format!("{package}/{}", place.file),
        _ => place.file.trim_start_matches("./").to_owned(),
    };
    // With -trimpath, a path is relative to the suite's own repository.
    let is_relative = place.file.contains('/') && regex!(r"^[\w-]+/").is_match(&file) && !file.starts_with("runtime/");
    let suite_repo = failure.suite.as_deref().and_then(|suite| site.suite(suite)).map(|(repo, _)| repo);
    let relative = || {
        Some(repo::SourcePath {
            repo: suite_repo.or(report.repo.as_deref())?.to_owned(),
            path: file.clone(),
            version: None,
        })
    };
    let found = repo::resolve(&file, &modules).or_else(|| relative().filter(|_| is_relative))?;
    let commit = build.and_then(|build| build.commit.clone()).filter(|_| tested == Some(&found.repo));
    let version = found.version.or(commit).unwrap_or_else(|| "HEAD".to_owned());
    let url = format!(
        "https://github.com/{}/blob/{}/{}#L{}",
        found.repo,
        encode(&version),
        encode_path(&found.path),
        place.line
    );
    Some(url).filter(|_| !found.path.split('/').any(|part| part == ".."))
}

/// Kubernetes tests its libraries in its own tree. Their repositories are mirrors, with other commits.
fn is_staged(package: &str, tested: &str) -> bool {
    tested == "kubernetes/kubernetes" && package.starts_with("k8s.io/") && !package.starts_with("k8s.io/kubernetes/")
}

/// For JavaScript's and Go's patterns alike; `regex::escape` also escapes what those would refuse.
pub fn escape_pattern(text: &str) -> String {
    regex!(r"[\\.+*?()|\[\]{}^$]").replace_all(text, r"\$0").into_owned()
}

/// A name's runs of spaces were squeezed, and its last tag may be a label that other tools leave out.
pub fn name_pattern(name: &str) -> String {
    let name = crate::formats::names::split_last_tag(name).map_or(name, |(rest, _)| rest);
    escape_pattern(name).replace(' ', " +")
}

pub fn testgrid(failure: &Failure, report: &Report) -> Option<String> {
    let (dashboard, tab) = report.build.as_ref()?.testgrid.as_ref()?;
    let filter = if failure.kind == Kind::Test {
        format!("&include-filter-by-regex={}", encode(&name_pattern(&failure.name)))
    } else {
        String::new()
    };
    Some(format!("https://testgrid.k8s.io/{}#{}{filter}", encode(dashboard), encode(tab)))
}

pub fn searches(failure: &Failure, report: &Report, site: &Site) -> Vec<Link> {
    let repo = report.repo.as_deref();
    let link = |label: &str, url: String| Link { label: label.to_owned(), url };
    let github = |phrase: &str| match repo {
        Some(repo) => format!("https://github.com/{repo}/issues?q={}", encode(&queries::in_repo(phrase, None))),
        None => format!("https://github.com/search?type=issues&q={}", encode(&queries::in_repo(phrase, None))),
    };
    let by_error = queries::for_symptom(&Symptom::stated(&failure.headline)).filter(|_| !failure.message.is_empty());
    let by_test = queries::for_test(failure);
    let mut links = Vec::new();
    links.extend(by_test.as_ref().map(|phrase| link("Search GitHub by test", github(phrase))));
    links.extend(by_error.as_ref().map(|phrase| link("Search GitHub by error", github(phrase))));
    if links.is_empty() {
        links.push(link("Search GitHub", github(&queries::for_text(&failure.name))));
    }

    let is_test = failure.kind == Kind::Test;
    let text = || by_error.as_ref().map(|phrase| escape_pattern(phrase.trim_matches('"')).replace(' ', r"\W+"));
    let pattern = if is_test { Some(name_pattern(&failure.name)) } else { text() };
    if let Some(pattern) = pattern.as_ref().filter(|_| repo.is_some_and(|repo| site.has_triage(repo))) {
        let field = if is_test { "test" } else { "text" };
        links.push(link(
            "Triage",
            format!("https://storage.googleapis.com/k8s-triage/index.html?pr=1&{field}={}", encode(pattern)),
        ));
    }
    links.extend(testgrid(failure, report).map(|url| link("TestGrid", url)));
    if failure.runner == Runner::OpenShift || repo.is_some_and(|repo| site.has_sippy(repo)) {
        let job = report.build.as_ref().and_then(|build| build.job.as_deref()).unwrap_or_default();
        let release = regex!(r"\b[4-9]\.\d+\b").find(job).map_or("Presubmits", |release| release.as_str());
        let filter =
            serde_json::json!({"items": [{"columnField": "name", "operatorValue": "equals", "value": failure.name}]});
        let query = format!("test={}&filters={}", encode(&failure.name), encode(&filter.to_string()));
        links.extend(
            is_test
                .then(|| link("Sippy", format!("{}/sippy-ng/tests/{release}/analysis?{query}", site.endpoints.sippy))),
        );
        let search = |pattern: String| {
            format!(
                "https://search.dptools.openshift.org/?search={}&maxAge=336h&context=1&type=bug%2Bjunit&groupBy=job",
                encode(&pattern)
            )
        };
        links.extend(pattern.map(|pattern| link("ci-search", search(pattern))));
    }
    links
}
