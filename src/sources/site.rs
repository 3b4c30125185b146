//! What a site's owner can change without rebuilding: `site.json`, described in `docs/hosting.md`.

use crate::model::{Cause, Error};
use crate::related::repo::{KUBERNETES, Modules};
use crate::scan::user_regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const BUILT_IN: &str = include_str!("../../static/site.json");

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    pub endpoints: Endpoints,
    pub hosts: BTreeMap<String, ProwHost>,
    /// For a presubmit, the job that tests its base branch.
    pub base_jobs: BTreeMap<String, String>,
    /// For `dashboard#tab`, its job.
    pub tabs: BTreeMap<String, String>,
    pub renamed_buckets: BTreeMap<String, String>,
    pub modules: Modules,
    pub labels: Vec<String>,
    /// Well-known public repositories.
    pub repos: BTreeMap<String, Repo>,
    pub triage_buckets: Vec<String>,
    /// For a log whose bucket is not known.
    pub triage_owners: Vec<String>,
    pub sippy_owners: Vec<String>,
    pub error_patterns: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Endpoints {
    pub storage: String,
    pub github: String,
    pub sippy: String,
    pub testgrid: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProwHost {
    pub bucket: String,
    /// The repository whose pull requests have no folder of their own.
    pub repo: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Repo {
    pub labels: Option<Vec<String>>,
    pub forms: Option<Forms>,
    /// Short for the `forms` of Kubernetes itself.
    pub kubernetes_forms: bool,
    /// Ginkgo suites by name, each with its package's folder.
    pub suites: BTreeMap<String, String>,
}

/// The files of a repository's issue forms, and the ID of the field for each part of a draft.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Forms {
    pub failing: String,
    pub flaking: String,
    pub fields: BTreeMap<Part, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Jobs,
    Tests,
    Since,
    Testgrid,
    Reason,
    Additional,
    Sigs,
}

impl Part {
    pub fn label(self) -> &'static str {
        match self {
            Self::Jobs => "Jobs",
            Self::Tests => "Tests",
            Self::Since => "Since",
            Self::Testgrid => "TestGrid link",
            Self::Reason => "Reason for failure",
            Self::Additional => "Anything else",
            Self::Sigs => "Relevant SIGs",
        }
    }
}

impl Default for Site {
    fn default() -> Self {
        serde_json::from_str(BUILT_IN).expect("the built-in site.json is valid")
    }
}

impl Site {
    /// The owner's entries are laid over the built-in ones.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let invalid = |error: serde_json::Error| Error::new(Cause::Input, error.to_string());
        let mut merged = serde_json::from_str(BUILT_IN).map_err(invalid)?;
        overlay(&mut merged, serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(invalid)?);
        let site: Self = serde_json::from_value(merged).map_err(invalid)?;
        match site.error_patterns.iter().find(|pattern| user_regex(pattern).is_err()) {
            Some(pattern) => {
                Err(Error::new(Cause::Input, format!("the error pattern {pattern:?} is no regular expression")))
            }
            None => Ok(site),
        }
    }

    pub fn error_pattern(&self) -> Option<regex::bytes::Regex> {
        let any =
            self.error_patterns.iter().map(|pattern| format!("(?:{pattern})")).reduce(|a, b| format!("{a}|{b}"))?;
        user_regex(&any).ok()
    }

    pub fn labels_of(&self, repo: &str) -> &[String] {
        self.repos.get(repo).and_then(|repo| repo.labels.as_deref()).unwrap_or(&self.labels)
    }

    /// The repository and the folder of a well-known Ginkgo suite.
    pub fn suite(&self, name: &str) -> Option<(&str, &str)> {
        self.repos.iter().find_map(|(repo, settings)| Some((repo.as_str(), settings.suites.get(name)?.as_str())))
    }

    pub fn forms_of(&self, repo: &str) -> Option<&Forms> {
        let own = self.repos.get(repo)?;
        own.forms.as_ref().or_else(|| self.repos.get(KUBERNETES).filter(|_| own.kubernetes_forms)?.forms.as_ref())
    }

    /// Triage reads the builds of a bucket, whoever owns their code.
    pub fn has_triage(&self, bucket: Option<&String>, repo: Option<&str>) -> bool {
        match bucket {
            Some(bucket) => self.triage_buckets.contains(self.renamed_buckets.get(bucket).unwrap_or(bucket)),
            None => repo.is_some_and(|repo| is_owned(repo, &self.triage_owners)),
        }
    }

    /// Each once.
    pub fn buckets(&self) -> BTreeSet<&str> {
        self.hosts.values().map(|host| host.bucket.as_str()).collect()
    }

    /// The TestGrid that shows a bucket's jobs.
    pub fn testgrid_of(&self, bucket: Option<&str>) -> &str {
        let own = self.hosts.iter().find(|(name, host)| is_testgrid(name) && Some(host.bucket.as_str()) == bucket);
        own.map_or("testgrid.k8s.io", |(name, _)| name)
    }

    pub fn has_sippy(&self, repo: &str) -> bool {
        is_owned(repo, &self.sippy_owners)
    }
}

/// `hosts` lists both kinds, and only their names tell them apart.
pub fn is_testgrid(host: &str) -> bool {
    host.contains("testgrid")
}

fn is_owned(repo: &str, owners: &[String]) -> bool {
    owners.iter().any(|owner| repo.split('/').next() == Some(owner))
}

fn overlay(base: &mut Value, own: Value) {
    match (base, own) {
        (Value::Object(base), Value::Object(own)) => {
            own.into_iter().for_each(|(key, value)| overlay(base.entry(key).or_insert(Value::Null), value));
        }
        (base, own) => *base = own,
    }
}
