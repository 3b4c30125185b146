//! A made-up build, its job and its repository, for a first look that needs no network.

use crate::model::Error;
use crate::scan::Blob;
use crate::sources::folders::Folders;
use crate::sources::resolve::Source;
use crate::sources::{File, Files, Host, Response};
use crate::text::stable_hash;
use crate::vocabulary::time::{self, HOUR};
use async_trait::async_trait;
use futures::stream::{self, LocalBoxStream, StreamExt};
use serde_json::{Value, json};
use std::rc::Rc;

pub const BUILD_LOG: &str = include_str!("../../static/example/build-log.txt");
const SCHEDULER_LOG: &str = include_str!("../../static/example/kube-scheduler.log");
const SEPARATOR: &str = "------------------------------\n";
const BUILD: i64 = 1042;
/// 2026-03-14T09:18:30Z
const START: i64 = 1_773_479_910_000;

pub fn sources() -> Vec<Source> {
    vec![Source::Folder(files()), Source::Earlier(earlier_builds())]
}

fn files() -> Files {
    vec![
        File::local("build-log.txt", BUILD_LOG.into()),
        record(BUILD, "failure"),
        File::local("artifacts/kube-scheduler.log", SCHEDULER_LOG.into()),
        File::local("artifacts/kube-apiserver.log", include_str!("../../static/example/kube-apiserver.log").into()),
    ]
}

fn record(id: i64, state: &str) -> Rc<File> {
    let start = START - (BUILD - id) * 4 * HOUR;
    let commit = format!("{:016x}", stable_hash(&format!("{id} orchard"))).repeat(3);
    let record = json!({
        "spec": { "job": "example-orchard-e2e", "refs": { "org": "example", "repo": "orchard", "base_sha": commit[..40] } },
        "status": {
            "state": state,
            "build_id": id.to_string(),
            "startTime": time::format(start),
            "completionTime": time::format(start + 430_000),
        },
    });
    File::local("prowjob.json", format!("{record:#}").into())
}

/// Newest first. Each is the same run, with at most the one failure that its word names.
fn earlier_builds() -> Folders {
    let failing = [Some("harvester"), Some("harvester"), None, Some("resize"), None, None, Some("resize"), None];
    let build = |(id, word): (i64, Option<&str>)| {
        let is_kept = |part: &&str| match part.contains("• [FAILED]") {
            true => word.is_some_and(|word| part.contains(word)),
            false => !part.contains("Summarizing"),
        };
        let specs: String = BUILD_LOG.split_inclusive(SEPARATOR).filter(is_kept).collect();
        let verdict = if word.is_some() { "FAIL! -- 1 Failed" } else { "SUCCESS! -- 0 Failed" };
        let scheduled: String = SCHEDULER_LOG.split_inclusive('\n').filter(|line| !line.contains("Unable")).collect();
        let files = vec![
            File::local("build-log.txt", format!("{specs}Ran 9 of 9 Specs in 20 seconds\n{verdict}\n").into()),
            record(id, if word.is_some() { "failure" } else { "success" }),
            File::local("artifacts/kube-scheduler.log", scheduled.into()),
        ];
        (id.to_string(), Ok(files))
    };
    Folders((0..BUILD).rev().zip(failing).map(build).collect())
}

/// A host that answers for the example's repository by itself, and caches nothing.
pub struct World<H>(pub H);

#[async_trait(?Send)]
impl<H: Host> Host for World<H> {
    async fn get(&self, url: &str, _: &[(&'static str, String)]) -> Result<Response, Error> {
        let answers: Value = serde_json::from_str(include_str!("../../static/example/github.json")).unwrap_or_default();
        let body = match regex!(r"/(search|contents|compare)/").captures(url) {
            Some(kind) if &kind[1] == "contents" => include_str!("../../static/example/source.txt").to_owned(),
            Some(kind) => answers[&kind[1]].to_string(),
            None => answers["issues"].to_string(),
        };
        Ok(Response { status: 200, headers: Vec::new(), body: stream::iter([Ok(body.into_bytes())]).boxed_local() })
    }

    async fn spool(&self, chunks: LocalBoxStream<'_, Vec<u8>>, least_bytes: u64) -> std::io::Result<Blob> {
        self.0.spool(chunks, least_bytes).await
    }

    async fn sleep(&self, millis: u32) {
        self.0.sleep(millis).await;
    }

    fn now(&self) -> i64 {
        self.0.now()
    }
}
