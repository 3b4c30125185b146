//! A made-up build, for a first look that needs no network.

use crate::sources::{File, Files};

pub const BUILD_LOG: &str = include_str!("../../static/example/build-log.txt");

pub fn files() -> Files {
    vec![
        File::local("build-log.txt", BUILD_LOG.into()),
        File::local("prowjob.json", include_str!("../../static/example/prowjob.json").into()),
        File::local("artifacts/kube-scheduler.log", include_str!("../../static/example/kube-scheduler.log").into()),
    ]
}
