//! A made-up build and its job, for a first look that needs no network.

use crate::sources::folders::Folders;
use crate::sources::resolve::Source;
use crate::sources::{File, Files};

pub const BUILD_LOG: &str = include_str!("../../static/example/build-log.txt");
const SCHEDULER_LOG: &str = include_str!("../../static/example/kube-scheduler.log");
const SEPARATOR: &str = "------------------------------\n";

pub fn sources() -> Vec<Source> {
    vec![Source::Folder(files()), Source::Earlier(earlier_builds())]
}

fn files() -> Files {
    vec![
        File::local("build-log.txt", BUILD_LOG.into()),
        File::local("prowjob.json", include_str!("../../static/example/prowjob.json").into()),
        File::local("issues.json", include_str!("../../static/example/issues.json").into()),
        File::local("artifacts/kube-scheduler.log", SCHEDULER_LOG.into()),
    ]
}

/// Newest first. Each is the same run, with at most the one failure that its word names.
fn earlier_builds() -> Folders {
    let failing = [Some("harvester"), Some("harvester"), None, Some("resize"), None, None, Some("resize"), None];
    let build = |(id, word): (u32, Option<&str>)| {
        let is_kept = |part: &&str| match part.contains("• [FAILED]") {
            true => word.is_some_and(|word| part.contains(word)),
            false => !part.contains("Summarizing"),
        };
        let specs: String = BUILD_LOG.split_inclusive(SEPARATOR).filter(is_kept).collect();
        let verdict = if word.is_some() { "FAIL! -- 1 Failed" } else { "SUCCESS! -- 0 Failed" };
        let scheduled: String = SCHEDULER_LOG.split_inclusive('\n').filter(|line| !line.contains("Unable")).collect();
        let files = vec![
            File::local("build-log.txt", format!("{specs}Ran 9 of 9 Specs in 20 seconds\n{verdict}\n").into()),
            File::local("artifacts/kube-scheduler.log", scheduled.into()),
        ];
        (id.to_string(), Ok(files))
    };
    Folders((0..1042).rev().zip(failing).map(build).collect())
}
