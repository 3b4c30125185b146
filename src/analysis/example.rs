//! A made-up build, for a first look that needs no network.

use crate::sources::{File, Files};

pub fn files() -> Files {
    vec![
        File::local("build-log.txt", include_str!("../../static/example/build-log.txt").into()),
        File::local("prowjob.json", include_str!("../../static/example/prowjob.json").into()),
        File::local("artifacts/kube-scheduler.log", include_str!("../../static/example/kube-scheduler.log").into()),
    ]
}
