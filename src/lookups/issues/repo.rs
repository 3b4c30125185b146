//! Where to look for issues.

use crate::formats::Runner;
use crate::lookups::Context;
use crate::model::{Failure, Masked};
use crate::related::{Issue, repo};
use crate::sources::Site;
use std::collections::BTreeMap;

/// How many failures' paths have a say.
const VOTERS: usize = 200;

pub fn choose_repo(context: &Context, given: &[Issue]) -> Option<Masked> {
    let (report, site) = (&context.report, &context.platform.site);
    let own_issue = context.input.own_issue.as_ref().map(|(repo, _)| repo.clone());
    let repo = (context.options.repo.clone())
        .or(own_issue)
        .or_else(|| report.failures.iter().find_map(|failure| of_suite(failure, site)))
        .or_else(|| Some(report.build()?.repo.as_ref()?.to_string()))
        .or_else(|| {
            report.failures.iter().find_map(|failure| Some(report.build_of(failure)?.repo.as_ref()?.to_string()))
        })
        .or_else(|| by_paths(&report.failures, site))
        .or_else(|| given.first()?.repo.clone());
    repo.map(Masked::new)
}

/// Many repositories run the well-known suites, but their flakes are filed where they are written.
fn of_suite(failure: &Failure, site: &Site) -> Option<String> {
    let suite = Runner::named(&failure.runner).home_suite.or(failure.suite.as_deref())?;
    site.suite(suite).map(|(repo, _)| repo.to_owned())
}

fn by_paths(failures: &[Failure], site: &Site) -> Option<String> {
    let mut votes: BTreeMap<String, usize> = BTreeMap::new();
    for failure in failures.iter().take(VOTERS) {
        let paths = failure.location.iter().map(|place| &place.file).chain(&failure.suite);
        for path in paths.filter_map(|path| repo::resolve(path, &site.modules)) {
            *votes.entry(path.repo).or_default() += 1;
        }
    }
    votes.into_iter().max_by_key(|(_, count)| *count).map(|(repo, _)| repo)
}
