//! What Sippy knows of an OpenShift run and its tests. It matches a test by the exact name in its JUnit file.

use super::{Platform, Shelf};
use crate::model::{Cause, Error, IssueMatch, Masked, PassRate, Risk};
use crate::text::{encode, stable_hash};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const FRESH_MILLIS: i64 = 15 * 60_000;

#[derive(Clone, Copy)]
pub struct Sippy<'a>(pub &'a Platform);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Analysis {
    release: String,
    overall_risk: Judgement,
    tests: Option<Vec<JudgedTest>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct JudgedTest {
    name: String,
    risk: Judgement,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Judgement {
    level: Level,
    current_runs: u64,
    current_pass_percentage: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Level {
    name: String,
}

#[derive(Deserialize)]
struct Bug {
    key: String,
    summary: Option<String>,
    status: Option<String>,
}

impl Analysis {
    pub fn risk(&self) -> Option<Risk> {
        let level = &self.overall_risk.level.name;
        (!level.is_empty()).then(|| Risk { level: Masked::new(level), release: Masked::new(&self.release) })
    }

    /// It judges failed tests, and no flakes.
    pub fn pass_rate(&self, test: &str) -> Option<PassRate> {
        let JudgedTest { risk, .. } = self.tests.iter().flatten().find(|judged| judged.name == test)?;
        PassRate::of(risk.current_runs, risk.current_pass_percentage)
    }
}

/// As its API and its pages take it.
pub fn name_filter(test: &str) -> String {
    encode(&json!({"items": [{"columnField": "name", "operatorValue": "equals", "value": test}]}).to_string())
}

impl Sippy<'_> {
    /// Nothing, for a run that it has not imported.
    pub async fn analysis(self, build: &str) -> Result<Option<Analysis>, Error> {
        self.get(&format!("jobs/runs/risk_analysis?prow_job_run_id={}", encode(build))).await
    }

    pub async fn pass_rate(self, release: &str, test: &str) -> Result<Option<PassRate>, Error> {
        let found: Option<Vec<Value>> =
            self.get(&format!("tests?release={}&filter={}", encode(release), name_filter(test))).await?;
        let rate =
            |test: &Value| PassRate::of(test["current_runs"].as_u64()?, test["current_pass_percentage"].as_f64()?);
        Ok(found.iter().flatten().filter_map(rate).max_by_key(|rate| rate.runs))
    }

    pub async fn bugs(self, test: &str) -> Result<Vec<IssueMatch>, Error> {
        let bugs: Option<Vec<Bug>> = self.get(&format!("tests/bugs?test={}", encode(test))).await?;
        Ok(bugs.into_iter().flatten().filter_map(Bug::into_match).collect())
    }

    async fn get<T: DeserializeOwned>(self, path: &str) -> Result<Option<T>, Error> {
        let (platform, now) = (self.0, self.0.host.now());
        let url = format!("{}/api/{path}", platform.site.endpoints.sippy.trim_end_matches('/'));
        // The name may come from a private log, so only its hash is in the key.
        let key = format!("sippy-1/{:x}", stable_hash(&url));
        let saved: Option<(i64, Value)> = platform.cached(Shelf::Public, &key).await;
        let body = match saved.filter(|(fetched, _)| now - fetched < FRESH_MILLIS) {
            Some((_, body)) => body,
            None => {
                let response = platform.get(&url, &[]).await.map_err(|_| fault("could not be reached"))?;
                let body = match response.status {
                    200 => response.json().await.map_err(|_| fault("could not be read"))?,
                    400 if path.starts_with("jobs/") => Value::Null,
                    status => return Err(fault(&format!("answered with status {status}"))),
                };
                platform.cache(Shelf::Public, &key, &(now, &body)).await;
                body
            }
        };
        serde_json::from_value(body).map_err(|_| fault("gave an answer that is not understood"))
    }
}

fn fault(what: &str) -> Error {
    Error::new(Cause::Network, format!("Sippy {what}."))
}

impl Bug {
    fn into_match(self) -> Option<IssueMatch> {
        let key = regex!(r"^[A-Z][A-Z0-9]*-(\d+)$").captures(&self.key)?;
        let is_open = |status: String| !matches!(status.to_lowercase().as_str(), "closed" | "verified" | "done");
        Some(IssueMatch {
            number: key[1].parse().ok()?,
            key: Masked::new(&self.key),
            url: Some(Masked::new(format!("https://redhat.atlassian.net/browse/{}", self.key))),
            title: self.summary.map(Masked::new),
            open: self.status.map(is_open),
            why: Masked::new("Sippy links it to this test"),
            ..IssueMatch::default()
        })
    }
}
