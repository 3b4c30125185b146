//! The JSON report, as `docs/report.md` describes it. Programs rely on these names.

use super::{Material, grids};
use crate::model::{
    Build, Change, Clue, Detail, Failure, Gap, GridRow, Group, IssueMatch, Job, Masked, Outcome, Pull, Risk, Run,
    Subject,
};
use crate::pipeline::detail;
use serde::Serialize;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    result: Outcome,
    verdict: &'a Masked,
    build: Option<&'a Build>,
    repo: Option<&'a Masked>,
    tests: usize,
    failures: Vec<Entry<'a>>,
    groups: &'a [Group],
    folded: &'a [Masked],
    suite_issues: &'a [IssueMatch],
    risk: Option<&'a Risk>,
    changes: &'a [Change],
    runs: &'a [Run],
    other_runs: &'a [Run],
    jobs: &'a [Job],
    pull: Option<&'a Pull>,
    grid: Vec<GridGroup<'a>>,
    new_lines: &'a [Clue],
    gaps: &'a [Gap],
    warnings: Vec<&'a Masked>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    summary: &'a Failure,
    job: Option<&'a Masked>,
    build_id: Option<&'a Masked>,
    #[serde(flatten)]
    detail: Detail,
}

/// A problem of a single job, test by test.
#[derive(Serialize)]
struct GridGroup<'a> {
    symptom: &'a Masked,
    count: usize,
    tests: Vec<GridRow>,
}

pub fn of(Material { report, evidence, .. }: &Material) -> String {
    let entry = |summary| {
        let (job, build_id) =
            report.build_of(summary).map_or((None, None), |build| (build.job.as_ref(), build.id.as_ref()));
        Entry { summary, job, build_id, detail: detail::of(summary, evidence.of(summary)) }
    };
    let is_newest = |failure: &&Failure| failure.sighting.as_ref().is_none_or(|sighting| !sighting.is_outdated);
    let grid_group = |members: &[Failure]| {
        let tests: Vec<GridRow> = members.iter().filter_map(grids::row).collect();
        let count = tests.iter().flat_map(|test| &test.marks).filter(|mark| mark.is_sighting()).count();
        (!tests.is_empty() && report.jobs.len() == 1).then(|| GridGroup {
            symptom: &report.groups[members[0].group].symptom,
            count,
            tests,
        })
    };
    let whole = Report {
        version: VERSION,
        result: report.result,
        verdict: &report.verdict,
        build: report.build(),
        repo: report.repo.as_ref(),
        tests: report.tests,
        failures: report.failures.iter().filter(is_newest).map(entry).collect(),
        groups: &report.groups,
        folded: &report.folded,
        suite_issues: &report.suite_issues,
        risk: report.risk.as_ref(),
        changes: &report.changes,
        runs: &report.runs,
        other_runs: &report.other_runs,
        jobs: &report.jobs,
        pull: if let Subject::Pull(pull) = &report.subject { Some(pull) } else { None },
        grid: report.failures.chunk_by(|a, b| a.group == b.group).filter_map(grid_group).collect(),
        new_lines: &report.new_lines,
        gaps: &report.gaps,
        warnings: report.all_warnings().collect(),
    };
    serde_json::to_string_pretty(&whole).expect("a report has only text for keys") + "\n"
}
