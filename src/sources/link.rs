//! A pasted link, taken apart.

use super::jenkins;
use crate::model::{Cause, Error};
use percent_encoding::percent_decode_str;

pub struct Link {
    /// Without the brackets and punctuation that were pasted with it.
    pub text: String,
    /// These two are in lower case.
    pub scheme: String,
    pub host: String,
    /// These two are as they were written.
    path: String,
    query: String,
    segments: Vec<String>,
}

/// A file's path, and the first and last lines of any range in it.
pub type Anchor = (String, Option<(u32, u32)>);

pub fn refused(why: impl AsRef<str>) -> Error {
    Error::new(Cause::Input, why)
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Words in the names of jobs that tell when a job runs or on which branch, and not what it does.
pub const JOB_KINDS: [&str; 12] =
    ["pull", "pr", "presubmit", "ci", "periodic", "post", "postsubmit", "branch", "push", "nightly", "master", "main"];

/// Such as `ci-kubernetes-e2e` or `periodic-ci-4.22-e2e`, which is no host and no file.
pub fn is_job_name(text: &str) -> bool {
    regex!(r"^[A-Za-z][\w.]*([-_][\w.]+)+$").is_match(text) && !regex!(r"\.[A-Za-z][A-Za-z0-9]*$").is_match(text)
}

/// Several links may be given as one text. A single one may have spaces in its path.
pub fn each(pasted: &str) -> Vec<&str> {
    let words: Vec<&str> = pasted.split_whitespace().map(|word| word.trim_end_matches(',')).collect();
    if words.len() > 1 && words.iter().all(|word| word.contains("://") || is_job_name(word)) {
        words
    } else {
        vec![pasted]
    }
}

impl Link {
    pub fn parse(pasted: &str) -> Result<Self, Error> {
        let text = pasted.trim().trim_start_matches(['<', '"', '\'', '(']);
        let text = text.trim_end_matches(['>', '"', '\'', ')', ',', '.']);
        if is_job_name(text) {
            let [host, path, query] = Default::default();
            return Ok(Self {
                text: text.to_owned(),
                scheme: "job".to_owned(),
                host,
                path,
                query,
                segments: Vec::new(),
            });
        }
        let parts = regex!(r"^(?:([A-Za-z][A-Za-z0-9]*)://)?([^/?#\s]*)([^?#]*)(?:\?([^#]*))?").captures(text);
        let is_link =
            |parts: &regex::Captures| parts.get(1).is_some() || parts[2].contains('.') && !parts[2].contains(':');
        let parts = parts
            .filter(is_link)
            .ok_or_else(|| refused("This is not a link. Paste a build's URL or a job's name, or drop its log."))?;
        let scheme = parts.get(1).map_or("https", |scheme| scheme.as_str()).to_lowercase();
        if !matches!(scheme.as_str(), "http" | "https" | "gs" | "s3") {
            return Err(refused("Only http, https and gs links can be opened."));
        }
        Ok(Self {
            text: text.to_owned(),
            scheme,
            host: parts[2].to_lowercase(),
            path: parts[3].to_owned(),
            query: parts.get(4).map_or("", |query| query.as_str()).to_owned(),
            segments: decode(&parts[3]).split('/').filter(|segment| !segment.is_empty()).map(str::to_owned).collect(),
        })
    }

    pub fn segments(&self) -> Vec<&str> {
        self.segments.iter().map(String::as_str).collect()
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        form_urlencoded::parse(self.query.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    /// It carries its own permission, which no other route to the same file would honour.
    pub fn is_signed(&self) -> bool {
        self.query.to_lowercase().contains("signature=")
    }

    /// The repository and number of a GitHub issue.
    pub fn issue(&self) -> Option<Result<(String, u64), Error>> {
        let ("github.com", &[owner, repo, "issues", number, ..]) = (self.host.as_str(), &self.segments()[..]) else {
            return None;
        };
        let number = number.parse().map_err(|_| refused("This link names no issue."));
        Some(number.map(|number| (format!("{owner}/{repo}"), number)))
    }

    /// For a link that is nothing but a log: a name for it, and where to get it. The name leaves out the query,
    /// which may hold a credential.
    pub fn download(&self) -> (String, String) {
        let origin = format!("{}://{}", self.scheme, self.host);
        let address = match jenkins::console_path(&self.path) {
            Some(console) => origin + &console,
            None if self.query.is_empty() => origin + &self.path,
            None => format!("{origin}{}?{}", self.path, self.query),
        };
        let without_query = address.split('?').next().unwrap_or_default();
        (crate::labels::file_name(without_query.trim_end_matches('/')).to_owned(), address)
    }

    /// Without any options after it.
    pub fn fragment(&self) -> Option<String> {
        Some(decode(self.text.split_once('#')?.1.split('&').next()?))
    }

    /// Spyglass writes `#1:build-log.txt%3A142-150`.
    pub fn anchor(&self) -> Option<Anchor> {
        let (_, fragment) = self.text.split_once('#')?;
        let fragment = decode(fragment.split(';').next()?);
        let parts = regex!(r"^(?:\d+:)?(.+?):(\d+)(?:-(\d+))?\W*$").captures(&fragment)?;
        let first = parts[2].parse().ok()?;
        let last = parts.get(3).and_then(|last| last.as_str().parse().ok());
        Some((parts[1].to_owned(), Some((first, last.unwrap_or(first)))))
    }
}
