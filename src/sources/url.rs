//! What a pasted link means. Hosts and ports vary, so most shapes are told by their path.

use super::site::{ProwHost, Site};
use percent_encoding::percent_decode_str;

/// A folder or object in a bucket, with no slash at either end.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub bucket: String,
    pub path: String,
}

impl Place {
    pub fn with_path(&self, path: impl Into<String>) -> Self {
        Self { bucket: self.bucket.clone(), path: path.into() }
    }

    pub fn join(&self, rest: &str) -> Self {
        self.with_path(format!("{}/{rest}", self.path))
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "gs://{}/{}", self.bucket, self.path)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Any of these folders may be the build. `within` is what the link named inside it.
    Build {
        places: Vec<Place>,
        within: Option<String>,
    },
    Object(Place),
    Job(Place),
    /// Any of these folders may hold the pull request's builds.
    Pull(Vec<Place>),
    Issue {
        repo: String,
        number: u64,
    },
    Plain(String),
}

/// A line or range of a file.
pub type Anchor = (String, u32, u32);

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// A name for what a URL serves. The query is left out, since it may hold a credential.
pub fn last_segment(url: &str) -> &str {
    crate::report::file_name(url.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/'))
}

/// Spyglass writes `#1:build-log.txt%3A142-150`.
pub fn anchor(url: &str) -> Option<Anchor> {
    let fragment = decode(url.trim().split_once('#')?.1.split(';').next()?);
    let parts = regex!(r"^(?:\d+:)?(.+?):(\d+)(?:-(\d+))?\W*$").captures(&fragment)?;
    let first = parts[2].parse().ok()?;
    Some((parts[1].to_owned(), first, parts.get(3).and_then(|last| last.as_str().parse().ok()).unwrap_or(first)))
}

fn in_s3(bucket: &str, path: &[&str]) -> String {
    format!(
        "This is s3://{bucket}/{}, and browsers may not read S3 buckets. Download its log or artifacts, and drop them here.",
        path.join("/")
    )
}

pub fn parse(pasted: &str, site: &Site) -> Result<Target, String> {
    let url = pasted.trim().trim_start_matches(['<', '"', '\'', '(']).trim_end_matches(['>', '"', '\'', ')', ',', '.']);
    let parts = regex!(r"^(?:([A-Za-z][A-Za-z0-9]*)://)?([^/?#\s]+)([^?#]*)(?:\?([^#]*))?").captures(url);
    let parts = parts.filter(|parts| parts.get(1).is_some() || parts[2].contains('.') && !parts[2].contains(':'));
    let parts = parts.ok_or("This is not a link. Paste a build's URL, or drop its log.")?;
    let scheme = parts.get(1).map_or("https".to_owned(), |scheme| scheme.as_str().to_lowercase());
    let (host, path) = (parts[2].to_lowercase(), decode(&parts[3]));
    let query = parts.get(4).map_or("", |query| query.as_str());
    let parameter = |name: &str| {
        form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    };
    let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let prow = || {
        site.hosts.get(&host).ok_or(format!(
            "This link names no bucket, and {host} is not a known Prow host. Paste the build's /view/gs/… link."
        ))
    };
    let by_id = |job: &str, id: &str| {
        let root = Place { bucket: prow()?.bucket.clone(), path: String::new() };
        Ok(Target::Build {
            places: ["logs", "pr-logs/directory"].map(|kind| root.with_path(format!("{kind}/{job}/{id}"))).into(),
            within: None,
        })
    };

    match (scheme.as_str(), host.as_str(), segments.as_slice()) {
        ("gs", bucket, path) => stored(bucket, path),
        ("s3", bucket, path) => Err(in_s3(bucket, path)),
        (_, _, ["view" | "job-history", "s3", bucket, path @ ..]) => Err(in_s3(bucket, path)),
        (scheme, ..) if !matches!(scheme, "http" | "https") => {
            Err("Only http, https and gs links can be opened.".to_owned())
        }
        (_, "testgrid.k8s.io" | "k8s-testgrid.appspot.com", _) => {
            Err("A TestGrid link names no build. Click a red cell there, and paste the Prow link that opens."
                .to_owned())
        }
        (_, "github.com", [org, repo, "issues", number, ..]) => Ok(Target::Issue {
            repo: format!("{org}/{repo}"),
            number: number.parse().map_err(|_| "This link names no issue.")?,
        }),
        (_, "github.com", [org, repo, "pull", number, ..]) => {
            let is_home = |host: &&ProwHost| {
                let owner = host.repo.as_deref().and_then(|repo| repo.split('/').next());
                owner.is_some_and(|owner| *org == owner || org.starts_with(&format!("{owner}-")))
            };
            let problem =
                "No Prow is known for this pull request. Click a red check on it, and paste the link that opens.";
            pull(site.hosts.values().find(is_home).ok_or(problem)?, org, repo, number)
        }
        (_, _, ["view", "prowjob", job, id]) => by_id(job, id),
        (_, _, ["view", "gs" | "gcs", bucket, path @ ..] | ["gcs", bucket, path @ ..]) => stored(bucket, path),
        (_, _, ["job-history", "gs" | "gcs", bucket, path @ ..] | ["job-history", bucket, path @ ..]) => {
            Ok(Target::Job(Place { bucket: (*bucket).to_owned(), path: path.join("/") }))
        }
        (_, _, ["build" | "builds", bucket, path @ ..])
            if host.contains("gubernator")
                || host.ends_with(".appspot.com")
                || layout(path).is_some() && path.iter().any(|part| part.parse::<u64>().is_ok()) =>
        {
            stored(bucket, path.strip_suffix(&["nodelog"]).unwrap_or(path))
        }
        (_, _, ["log"]) if parameter("job").is_some() => {
            by_id(&parameter("job").unwrap_or_default(), &parameter("id").unwrap_or_default())
        }
        (_, _, ["spyglass", "lens", ..]) => {
            let request: serde_json::Value =
                serde_json::from_str(&parameter("req").unwrap_or_default()).unwrap_or_default();
            parse(
                &format!("https://{host}/view/{}", request["src"].as_str().ok_or("This lens link names no build.")?),
                site,
            )
        }
        (_, _, ["pr-history"]) => {
            let [org, repo, number] = ["org", "repo", "pr"].map(|name| parameter(name).unwrap_or_default());
            pull(prow()?, &org, &repo, &number)
        }
        (_, _, ["pr", path @ .., "build-log.txt"]) if prow().is_ok() => {
            stored(&prow()?.bucket, &[&["pr-logs", "pull"], path].concat())
        }
        (_, _, ["pr", number]) if prow().is_ok() => pull(prow()?, "kubernetes", "kubernetes", number),
        (_, _, ["pr", repo, number]) if prow().is_ok() => pull(prow()?, "kubernetes", repo, number),
        (_, _, ["pr", org, repo, number]) if prow().is_ok() => pull(prow()?, org, repo, number),
        (_, _, []) if prow().is_ok() => {
            Err("This is Prow's front page. Open a build there, and paste its link.".to_owned())
        }
        (
            _,
            _,
            ["download", "storage", "v1", "b", bucket, "o", path @ ..] | ["storage", "v1", "b", bucket, "o", path @ ..],
        )
        | (_, _, ["m", "cloudstorage", "b", bucket, "o", path @ ..]) => stored(bucket, path),
        (_, _, ["storage", "browser", "_details", bucket, path @ ..] | ["storage", "browser", bucket, path @ ..]) => {
            let path: Vec<&str> =
                path.iter().filter_map(|segment| segment.split(';').next()).filter(|s| !s.is_empty()).collect();
            stored(bucket, &path)
        }
        // A signed link carries its own permission, which the JSON API would not honour.
        _ if query.to_lowercase().contains("signature=") => Ok(Target::Plain(url.to_owned())),
        (_, "storage.googleapis.com" | "storage.cloud.google.com", [bucket, path @ ..]) => stored(bucket, path),
        (_, host, path) if host.ends_with(".storage.googleapis.com") => {
            stored(host.trim_end_matches(".storage.googleapis.com"), path)
        }
        _ => {
            let origin = format!("{scheme}://{}", &parts[2]);
            let whole = || format!("{origin}{}{}{query}", &parts[3], if query.is_empty() { "" } else { "?" });
            Ok(Target::Plain(jenkins_console(&parts[3]).map_or_else(whole, |path| format!("{origin}{path}"))))
        }
    }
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

fn stored(bucket: &str, path: &[&str]) -> Result<Target, String> {
    if !regex!(r"^[a-z0-9][\w.-]*$").is_match(bucket) || path.is_empty() {
        return Err("This link names no build in a bucket. Paste the link of one build.".to_owned());
    }
    let place = |end: usize| Place { bucket: bucket.to_owned(), path: path[..end].join("/") };
    let name = path[path.len() - 1];
    let end = match layout(path) {
        Some(job) if path.len() == job || path.len() == job + 1 && name == "latest-build.txt" => {
            return Ok(Target::Job(place(job)));
        }
        Some(job) if path.len() + 1 == job && path.contains(&"pull") => return Ok(Target::Pull(vec![place(job - 1)])),
        Some(job) if path.len() == job + 1 && name.contains('.') && !path.contains(&"directory") => {
            return Ok(Target::Object(place(job + 1)));
        }
        Some(job) if path.len() > job => job + 1,
        _ => match path.iter().position(|segment| *segment == "artifacts") {
            Some(artifacts) => artifacts,
            None if name.ends_with("build-log.txt") || name == "finished.json" || name == "started.json" => {
                path.len() - 1
            }
            None if regex!(r"\.[a-z]+$").is_match(name) => return Ok(Target::Object(place(path.len()))),
            None => path.len(),
        },
    };
    let build = place(end);
    let within = Some(path[end..].join("/")).filter(|within| !within.is_empty());
    Ok(Target::Build { places: vec![build.with_path(build.path.trim_end_matches(".txt"))], within })
}

/// Prow leaves out the owner, or the whole repository, where it is the instance's own.
fn pull(host: &ProwHost, org: &str, repo: &str, number: &str) -> Result<Target, String> {
    number.parse::<u64>().map_err(|_| "This link names no pull request.")?;
    let own = host.repo.as_deref().and_then(|own| own.split_once('/'));
    let mut folders = vec![format!("{org}_{repo}/")];
    folders.extend(
        own.filter(|own| own.0 == org).map(|own| if own.1 == repo { String::new() } else { format!("{repo}/") }),
    );
    let place = |folder: &String| Place { bucket: host.bucket.clone(), path: format!("pr-logs/pull/{folder}{number}") };
    Ok(Target::Pull(folders.iter().rev().map(place).collect()))
}

/// The path of a Jenkins build's console, from any page of that build.
fn jenkins_console(path: &str) -> Option<String> {
    let classic = regex!(
        r"^(.*/job/[^/]+/(?:[^/]+=[^/]+/)?(?:\d+|last\w*Build))(?:/(?:console\w*|testReport.*|display/redirect)?)?/?$"
    );
    if let Some(build) = classic.captures(path) {
        return Some(format!("{}/consoleText", &build[1]));
    }
    let blue = regex!(r"^(.*)/blue/organizations/jenkins/([^/]+)/detail/([^/]+)/(\d+)").captures(path)?;
    let mut jobs: Vec<&str> = blue[2].split("%2F").collect();
    if jobs.last() != Some(&&blue[3]) {
        jobs.push(&blue[3]);
    }
    Some(format!("{}/job/{}/{}/consoleText", &blue[1], jobs.join("/job/"), &blue[4]))
}
