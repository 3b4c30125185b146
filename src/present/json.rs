//! The JSON report, as `docs/report.md` describes it. Programs rely on these names.

use super::Material;
use crate::model::{
    Build, Change, Clue, Detail, Failure, Gap, GridGroup, Group, IssueMatch, Masked, Outcome, Risk, Run,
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
    grid: &'a [GridGroup],
    new_lines: &'a [Clue],
    gaps: &'a [Gap],
    warnings: Vec<&'a Masked>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    summary: &'a Failure,
    job: Option<&'a Masked>,
    #[serde(flatten)]
    detail: Detail,
}

pub fn of(Material { report, evidence, .. }: &Material) -> String {
    let job = report.build().and_then(|build| build.job.as_ref());
    let entry = |summary| Entry { summary, job, detail: detail::of(summary, evidence.of(summary)) };
    let whole = Report {
        version: VERSION,
        result: report.result,
        verdict: &report.verdict,
        build: report.build(),
        repo: report.repo.as_ref(),
        tests: report.tests,
        failures: report.failures.iter().map(entry).collect(),
        groups: &report.groups,
        folded: &report.folded,
        suite_issues: &report.suite_issues,
        risk: report.risk.as_ref(),
        changes: &report.changes,
        runs: &report.runs,
        grid: report.grid(),
        new_lines: &report.new_lines,
        gaps: &report.gaps,
        warnings: report.all_warnings().collect(),
    };
    serde_json::to_string_pretty(&whole).expect("a report has only text for keys") + "\n"
}
