//! What a link into Prow, Gubernator or a bucket means. Hosts and ports vary, so most shapes are told by their path.

use crate::model::Error;
use crate::sources::Site;
use crate::sources::ci::Many;
use crate::sources::gcs::Place;
use crate::sources::link::{Link, refused};
use crate::sources::site::ProwHost;
use crate::sources::site::is_testgrid;

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// Any of these folders may be the build. `within` is what the link named inside it.
    Build {
        places: Vec<Place>,
        within: Option<String>,
    },
    Object(Place),
    Many(Many),
}

/// `None` for a link that has nothing to do with Prow.
pub fn meaning(link: &Link, site: &Site) -> Option<Result<Meaning, Error>> {
    of_other_site(link, site)
        .or_else(|| of_deck(link, site))
        .or_else(|| of_gubernator(link, site))
        .or_else(|| of_storage(link))
        .or_else(|| of_testgrid(link, site))
}

fn of_other_site(link: &Link, site: &Site) -> Option<Result<Meaning, Error>> {
    Some(match (link.scheme.as_str(), link.host.as_str(), &link.segments()[..]) {
        ("gs", bucket, path) => stored(bucket, path),
        ("s3", bucket, path) => Err(in_s3(bucket, path)),
        ("job", ..) => {
            let folders =
                |bucket| ["logs", "pr-logs/directory"].map(|kind| Place::new(bucket, format!("{kind}/{}", link.text)));
            Ok(Meaning::Many(Many::Job(site.buckets().into_iter().flat_map(folders).collect())))
        }
        (_, "github.com", [org, repo, "pull", number, ..]) => {
            let hosts = home_of(org, site).map_or_else(|| site.hosts.values().collect(), |home| vec![home]);
            pull(&hosts, org, repo, number)
        }
        _ => return None,
    })
}

fn of_deck(link: &Link, site: &Site) -> Option<Result<Meaning, Error>> {
    let parameter = |name| link.parameter(name).unwrap_or_default();
    Some(match &link.segments()[..] {
        ["view" | "job-history", "s3", bucket, path @ ..] => Err(in_s3(bucket, path)),
        ["view", "prowjob", job, id] => known_host(link, site).map(|host| by_id(host, job, id)),
        ["view", "gs" | "gcs", bucket, path @ ..] => stored(bucket, path),
        ["job-history", "gs" | "gcs", bucket, path @ ..] | ["job-history", bucket, path @ ..] => {
            Ok(Meaning::Many(Many::Job(vec![Place::new(bucket, path.join("/"))])))
        }
        ["log"] if link.parameter("job").is_some() => {
            known_host(link, site).map(|host| by_id(host, &parameter("job"), &parameter("id")))
        }
        ["spyglass", "lens", ..] => {
            let request: serde_json::Value = serde_json::from_str(&parameter("req")).unwrap_or_default();
            let view = format!("https://{}/view/{}", link.host, request["src"].as_str().unwrap_or_default());
            let of_view = Link::parse(&view).ok().and_then(|view| of_deck(&view, site));
            of_view.unwrap_or_else(|| Err(refused("This lens link names no build.")))
        }
        ["pr-history"] => known_host(link, site)
            .and_then(|host| pull(&[host], &parameter("org"), &parameter("repo"), &parameter("pr"))),
        [] if site.hosts.contains_key(&link.host) => {
            Err(refused("This is Prow's front page. Open a build there, and paste its link."))
        }
        _ => return None,
    })
}

fn of_gubernator(link: &Link, site: &Site) -> Option<Result<Meaning, Error>> {
    let is_gubernator = link.host.contains("gubernator") || link.host.ends_with(".appspot.com");
    let is_build = |path: &[&str]| layout(path).is_some() && path.iter().any(|part| part.parse::<u64>().is_ok());
    Some(match (&link.segments()[..], site.hosts.get(&link.host)) {
        (["build" | "builds", bucket, path @ ..], _) if is_gubernator || is_build(path) => {
            stored(bucket, path.trim_suffix(&["nodelog"]))
        }
        (["pr", path @ .., "build-log.txt"], Some(host)) => {
            stored(&host.bucket, &[&["pr-logs", "pull"], path].concat())
        }
        (["pr", number], Some(host)) => pull(&[host], "kubernetes", "kubernetes", number),
        (["pr", repo, number], Some(host)) => pull(&[host], "kubernetes", repo, number),
        (["pr", org, repo, number], Some(host)) => pull(&[host], org, repo, number),
        _ => return None,
    })
}

/// `/DASHBOARD#TAB&options`, on a host whose bucket is known.
fn of_testgrid(link: &Link, site: &Site) -> Option<Result<Meaning, Error>> {
    let host = site.hosts.get(&link.host.replace("k8s-testgrid.appspot.com", "testgrid.k8s.io"));
    let (Some(host), [name]) = (host, &link.segments()[..]) else {
        let problem = "This names no dashboard of a TestGrid that is known here. Paste a dashboard's link, or a job's.";
        return is_testgrid(&link.host).then(|| Err(refused(problem)));
    };
    let tab = link.fragment().filter(|tab| !tab.is_empty() && tab != "Summary");
    Some(Ok(Meaning::Many(Many::Dashboard { name: (*name).to_owned(), tab, bucket: host.bucket.clone() })))
}

/// gcsweb, the JSON API, the Cloud Console and plain downloads.
fn of_storage(link: &Link) -> Option<Result<Meaning, Error>> {
    Some(match (link.host.as_str(), &link.segments()[..]) {
        (
            _,
            ["gcs", bucket, path @ ..]
            | ["download", "storage", "v1", "b", bucket, "o", path @ ..]
            | ["storage", "v1", "b", bucket, "o", path @ ..]
            | ["m", "cloudstorage", "b", bucket, "o", path @ ..],
        ) => stored(bucket, path),
        (_, ["storage", "browser", "_details", bucket, path @ ..] | ["storage", "browser", bucket, path @ ..]) => {
            let without_options = path.iter().filter_map(|segment| segment.split(';').next());
            stored(bucket, &without_options.filter(|segment| !segment.is_empty()).collect::<Vec<_>>())
        }
        _ if link.is_signed() => return None,
        ("storage.googleapis.com" | "storage.cloud.google.com", [bucket, path @ ..]) => stored(bucket, path),
        (host, path) => stored(host.strip_suffix(".storage.googleapis.com")?, path),
    })
}

fn in_s3(bucket: &str, path: &[&str]) -> Error {
    refused(format!(
        "This is s3://{bucket}/{}, and browsers may not read S3 buckets. Download its log or artifacts, and drop them here.",
        path.join("/")
    ))
}

fn known_host<'a>(link: &Link, site: &'a Site) -> Result<&'a ProwHost, Error> {
    site.hosts.get(&link.host).ok_or_else(|| {
        let host = &link.host;
        refused(format!(
            "This link names no bucket, and {host} is not a known Prow host. Paste the build's /view/gs/… link."
        ))
    })
}

/// The Prow that tests an owner's pull requests.
fn home_of<'a>(org: &str, site: &'a Site) -> Option<&'a ProwHost> {
    let is_home = |host: &&ProwHost| {
        let owner = host.repo.as_deref().and_then(|repo| repo.split('/').next());
        owner.is_some_and(|owner| org == owner || org.starts_with(&format!("{owner}-")))
    };
    site.hosts.values().find(is_home)
}

fn by_id(host: &ProwHost, job: &str, id: &str) -> Meaning {
    let place = |kind| Place { bucket: host.bucket.clone(), path: format!("{kind}/{job}/{id}") };
    Meaning::Build { places: ["logs", "pr-logs/directory"].map(place).into(), within: None }
}

/// Where the job's folder ends in one of Prow's layouts. A build's folder is one deeper.
pub fn layout(path: &[&str]) -> Option<usize> {
    let start = path
        .iter()
        .take_while(|segment| **segment != "artifacts")
        .position(|segment| matches!(*segment, "logs" | "pr-logs"))?;
    let is_number = |segment: &str| segment.bytes().all(|byte| byte.is_ascii_digit());
    let length = match path[start..] {
        ["logs", ..] => 2,
        [_, "directory", ..] => 3,
        [_, "pull", pull, ..] if pull == "batch" || is_number(pull) => 4,
        _ => 5,
    };
    Some(start + length)
}

fn stored(bucket: &str, path: &[&str]) -> Result<Meaning, Error> {
    if !regex!(r"^[a-z0-9][\w.-]*$").is_match(bucket) || path.is_empty() {
        return Err(refused("This link names no build in a bucket. Paste the link of one build."));
    }
    let place = |end: usize| Place { bucket: bucket.to_owned(), path: path[..end].join("/") };
    let name = path[path.len() - 1];
    let end = match layout(path) {
        Some(job) if path.len() == job || path.len() == job + 1 && name == "latest-build.txt" => {
            return Ok(Meaning::Many(Many::Job(vec![place(job)])));
        }
        Some(job)
            if path.len() + 1 == job
                && path.contains(&"pull")
                && let Ok(number) = name.parse() =>
        {
            let repo = super::job::facts(&place(job - 1).join("job/0")).repo;
            return Ok(Meaning::Many(Many::Pull { repo, number, folders: vec![place(job - 1)] }));
        }
        Some(job) if path.len() == job + 1 && name.contains('.') && !path.contains(&"directory") => {
            return Ok(Meaning::Object(place(job + 1)));
        }
        Some(job) if path.len() > job => job + 1,
        _ => match path.iter().position(|segment| *segment == "artifacts") {
            Some(artifacts) => artifacts,
            None if name.ends_with("build-log.txt") || name == "finished.json" || name == "started.json" => {
                path.len() - 1
            }
            None if regex!(r"\.[a-z]+$").is_match(name) => return Ok(Meaning::Object(place(path.len()))),
            None => path.len(),
        },
    };
    let build = place(end);
    let within = Some(path[end..].join("/")).filter(|within| !within.is_empty());
    Ok(Meaning::Build { places: vec![build.with_path(build.path.trim_end_matches(".txt"))], within })
}

/// Prow leaves out the owner, or the whole repository, where it is the instance's own.
fn pull(hosts: &[&ProwHost], org: &str, repo: &str, number: &str) -> Result<Meaning, Error> {
    let number = number.parse().map_err(|_| refused("This link names no pull request."))?;
    let mut folders = Vec::new();
    for host in hosts {
        let own = host.repo.as_deref().and_then(|own| own.split_once('/')).filter(|own| own.0 == org);
        let short = own.map(|own| if own.1 == repo { String::new() } else { format!("{repo}/") });
        for folder in short.into_iter().chain([format!("{org}_{repo}/")]) {
            let place = Place::new(&host.bucket, format!("pr-logs/pull/{folder}{number}"));
            folders.extend((!folders.contains(&place)).then_some(place));
        }
    }
    let repo = Some(format!("{org}/{repo}")).filter(|repo| crate::related::repo::is_valid(repo));
    Ok(Meaning::Many(Many::Pull { repo, number, folders }))
}
