//! Links to searches in other tools.

use super::Material;
use crate::explain::Symptom;
use crate::formats::{Runner, names};
use crate::lookups::issues::searches::exact_name;
use crate::model::facts::Piece;
use crate::model::{Failure, Kind, Report};
use crate::related::queries;
use crate::sources::gcs::Place;
use crate::sources::sippy::name_filter;
use crate::text::{encode, escape_pattern};

/// Each is a label and an address.
pub fn searches(failure: &Failure, material: &Material) -> Vec<(&'static str, String)> {
    let Material { report, site, .. } = material;
    let repo = report.repo.as_deref();
    let is_test = failure.kind == Kind::Test;
    let error =
        if failure.message.is_empty() { None } else { queries::for_symptom(&Symptom::stated(&failure.headline)) };
    let mut links = Vec::new();
    links.extend(queries::for_test(failure).map(|phrase| ("Search GitHub by test", github(&phrase, repo))));
    links.extend(error.as_ref().map(|phrase| ("Search GitHub by error", github(phrase, repo))));
    if links.is_empty() {
        let text = if failure.guess { &failure.headline } else { &failure.name };
        links.push(("Search GitHub", github(&queries::for_text(text), repo)));
    }

    let error_pattern = error.map(|phrase| escape_pattern(phrase.trim_matches('"')).replace(' ', r"\W+"));
    let pattern = if is_test { Some(name_pattern(&failure.name)) } else { error_pattern };
    let folder = report.build_of(failure).and_then(|build| Place::parse(build.job_folder.as_ref()?));
    if let Some(pattern) = &pattern
        && site.has_triage(folder.as_ref().map(|folder| &folder.bucket), repo)
    {
        let field = if is_test { "test" } else { "text" };
        links.push((
            "Triage",
            format!("https://storage.googleapis.com/k8s-triage/index.html?pr=1&{field}={}", encode(pattern)),
        ));
    }
    links.extend(testgrid(failure, report).map(|url| ("TestGrid", url)));

    let home = Runner::named(&failure.runner).home_suite.and_then(|suite| site.suite(suite)).map(|(repo, _)| repo);
    if home.into_iter().chain(repo).any(|repo| site.has_sippy(repo)) {
        links.extend(is_test.then(|| ("Sippy", sippy(failure, material))));
        links.extend(pattern.map(|pattern| ("ci-search", ci_search(&pattern))));
    }
    links
}

pub fn testgrid(failure: &Failure, report: &Report) -> Option<String> {
    let (dashboard, tab) = report.build_of(failure)?.testgrid.as_ref()?;
    let mut url = format!("https://testgrid.k8s.io/{}#{}", encode(dashboard), encode(tab));
    if failure.kind == Kind::Test {
        url += &format!("&include-filter-by-regex={}", encode(&name_pattern(&failure.name)));
    }
    Some(url)
}

/// The failure's problem among all the jobs of its own dashboard.
pub fn where_else(failure: &Failure, Material { report, site, .. }: &Material) -> Option<Piece> {
    let build = report.build()?;
    let ((dashboard, _), job) = build.testgrid.as_ref().zip(build.job.as_ref())?;
    let folder = build.job_folder.as_deref().and_then(Place::parse);
    let link = format!(
        "https://{}/{}",
        site.testgrid_of(folder.as_ref().map(|folder| folder.bucket.as_str())),
        encode(dashboard)
    );
    Some(Piece::Open("Where else?".to_owned(), link, Some(failure.id.in_job(job))))
}

/// A name's runs of spaces were squeezed, and its last tag may be a label that other tools leave out.
fn name_pattern(name: &str) -> String {
    let name = names::split_last_tag(name).map_or(name, |(rest, _)| rest);
    escape_pattern(name).replace(' ', " +")
}

fn github(phrase: &str, repo: Option<&str>) -> String {
    let query = encode(&queries::in_repo(phrase, None));
    match repo {
        Some(repo) => format!("https://github.com/{repo}/issues?q={query}"),
        None => format!("https://github.com/search?type=issues&q={query}"),
    }
}

fn sippy(failure: &Failure, Material { report, evidence, site }: &Material) -> String {
    let name = exact_name(failure, evidence);
    let query = format!("test={}&filters={}", encode(&name), name_filter(&name));
    format!("{}/sippy-ng/tests/{}/analysis?{query}", site.endpoints.sippy, encode(&release(failure, report)))
}

/// As Sippy states it. Until then the job's name must do, which misleads for a few jobs.
fn release(failure: &Failure, report: &Report) -> String {
    if let Some(risk) = report.risk.as_ref().filter(|risk| !risk.release.is_empty()) {
        return risk.release.to_string();
    }
    let job = report
        .build_of(failure)
        .filter(|build| build.pull.is_none())
        .and_then(|build| build.job.as_deref())
        .unwrap_or_default();
    match regex!(r"\b[4-9]\.\d+\b").find(job) {
        Some(version) if job.contains("okd") => format!("{}-okd", version.as_str()),
        version => version.map_or("Presubmits", |version| version.as_str()).to_owned(),
    }
}

fn ci_search(pattern: &str) -> String {
    let options = "maxAge=336h&context=1&type=bug%2Bjunit&groupBy=job";
    format!("https://search.dptools.openshift.org/?search={}&{options}", encode(pattern))
}
