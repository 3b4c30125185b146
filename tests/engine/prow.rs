//! A made-up Prow, which uploads each run as the real one does.

use crate::builds::{commit, open};
use crate::fake::{Fake, NOW};
use crate::support::Whole;
use prowlight::model::History;
use serde_json::json;
use std::cell::Cell;
use std::rc::Rc;

pub const TESTS: [&str; 6] = ["Van", "Cart", "Till", "Door", "Lift", "Gate"];
const MINUTE: i64 = 60_000;
const SNOWFLAKE_EPOCH: i64 = 1_288_834_974_657;

#[derive(Default)]
pub struct Prow {
    pub host: Rc<Fake>,
    minutes: Cell<i64>,
}

/// Each failed test with its message.
pub type Failed<'a> = &'a [(&'a str, &'a str)];

impl Prow {
    /// Gives the run's folder. `pulls` holds each one's number and push.
    pub fn run(&self, job: &str, base: u32, pulls: &[(u32, u32)], failed: Failed) -> String {
        self.minutes.update(|minutes| minutes + 1);
        let started = NOW - (3000 - self.minutes.get()) * MINUTE;
        let id = (started - SNOWFLAKE_EPOCH) << 22;
        let folder = match pulls {
            [] => format!("logs/{job}/{id}"),
            [(pull, _)] => format!("pr-logs/pull/acme_fleet/{pull}/{job}/{id}"),
            _ => format!("pr-logs/pull/batch/{job}/{id}"),
        };
        let head = |(pull, push): &(u32, u32)| format!("{pull:020}{push:020}");
        let listed: Vec<_> = pulls.iter().map(|own| json!({"number": own.0, "sha": head(own)})).collect();
        let refs =
            json!({"org": "acme", "repo": "fleet", "base_ref": "main", "base_sha": base_commit(base), "pulls": listed});
        let result = if failed.is_empty() { "SUCCESS" } else { "FAILURE" };
        let revision = pulls.first().map_or("main".to_owned(), head);
        let put = |name: &str, body: String| self.host.put(&format!("{folder}/{name}"), body);
        put("started.json", json!({"timestamp": started / 1000}).to_string());
        put(
            "finished.json",
            json!({"timestamp": started / 1000 + 50, "result": result, "revision": revision}).to_string(),
        );
        put("prowjob.json", json!({"spec": {"job": job, "refs": refs}, "status": {}}).to_string());
        if let [("pod", reason)] = failed {
            put("podinfo.json", json!({"pod": {"status": {"reason": reason}}}).to_string());
        } else {
            let case = |name: &str| {
                let failure = failed
                    .iter()
                    .find(|(own, _)| *own == name)
                    .map(|(_, message)| format!("<failure>{message}</failure>"));
                format!(
                    "<testcase classname='example.com/fleet/pkg/{}' name='Test{name}'>{}</testcase>",
                    name.to_lowercase(),
                    failure.unwrap_or_default()
                )
            };
            put("artifacts/junit.xml", format!("<testsuite>{}</testsuite>", TESTS.map(case).concat()));
        }
        if !pulls.is_empty() {
            self.host.put(&format!("pr-logs/directory/{job}/{id}.txt"), format!("gs://b/{folder}"));
        }
        folder
    }

    pub fn periodic(&self, base: u32, failed: Failed) -> String {
        self.run("ci-fleet-unit", base, &[], failed)
    }

    pub fn presubmit(&self, base: u32, pull: u32, push: u32, failed: Failed) -> String {
        self.run("pull-fleet-unit", base, &[(pull, push)], failed)
    }

    pub fn report(&self, links: &[&str]) -> Whole {
        Whole::of(&open(&self.host, links).unwrap())
    }

    pub fn history(&self, folder: &str) -> History {
        self.report(&[folder]).failures[0].history.clone().unwrap()
    }
}

pub fn base_commit(base: u32) -> String {
    if base < 100 { commit(base) } else { format!("{base:040}") }
}
