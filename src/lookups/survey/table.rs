//! A tab's own cells as records of builds, for a tab whose job is not found.

use crate::formats::{Finding, Findings, names};
use crate::investigate::history::RunRecord;
use crate::lookups::runs;
use crate::model::{Build, Error, Kind, Masked, Outcome, Status};
use crate::pipeline::{self, Circumstances, Contents};
use crate::sources::ci::BuildRef;
use crate::sources::link::refused;
use crate::sources::testgrid::{CellResult, Header, Row, TestGrid};
use crate::vocabulary::time;

pub(super) async fn records(
    grid: TestGrid<'_>,
    tab: &str,
    headers: Vec<Header>,
    count: usize,
) -> Result<Vec<RunRecord>, Error> {
    let (headers, rows) = grid.table(tab, headers).await?;
    let record = |(column, header): (usize, &Header)| {
        let facts = Build { job: Some(Masked::new(tab)), id: Some(Masked::new(&header.build)), ..Build::default() };
        let circumstances =
            Circumstances { facts: Some(&facts), gaps: &[], warnings: &[], now: grid.platform.host.now() };
        let assessment =
            pipeline::assess(Contents { findings: findings(&rows, column), ..Contents::default() }, &circumstances);
        let mut record = runs::of_assessment(
            &assessment.report,
            &assessment.evidence,
            &BuildRef { id: header.build.clone(), link: None },
        );
        record.run.started = time::rfc3339(&header.started).and_then(time::format).map(Masked::new);
        record.facts.started = record.run.started.clone();
        record
    };
    if headers.is_empty() {
        return Err(refused("TestGrid has no builds for it"));
    }
    Ok(headers.iter().enumerate().take(count).map(record).collect())
}

fn findings(rows: &[Row], column: usize) -> Findings {
    let mut findings = Findings::default();
    let mut overall = None;
    for (row, cell) in rows.iter().filter_map(|row| Some((row, row.cells.get(column)?))) {
        // A row is named `SUITE.TEST`, and a Go package has dots of its own.
        let parts = regex!(r"^(\S+)\.(Test.*)$")
            .captures(&row.name)
            .or_else(|| regex!(r"^([^./\[]+)\.(.+)$").captures(&row.name));
        let [suite, name] =
            parts.map_or(["", &row.name], |parts| [1, 2].map(|at| parts.get(at).map_or("", |part| part.as_str())));
        let (suite, name) = ((!suite.is_empty()).then(|| suite.to_owned()), names::spec_name(name));
        let status = match cell.result() {
            result if name == "Overall" => {
                overall = Some((result, cell));
                continue;
            }
            CellResult::Failed => Status::Failed,
            CellResult::Flaked => Status::Flaky,
            CellResult::Passed => {
                findings.passes.tests.insert(names::test_id(suite.as_deref(), &name));
                continue;
            }
            CellResult::Running | CellResult::None => continue,
        };
        findings.failures.add(Finding {
            status,
            name,
            suite,
            message: cell.message.clone(),
            from_junit: true,
            ..Finding::default()
        });
    }
    let has_failures = findings.failures.list.iter().any(|finding| finding.status == Status::Failed);
    findings.outcome = match overall {
        Some((CellResult::Running, _)) => Outcome::Running,
        Some((CellResult::Failed, cell)) if !has_failures => {
            findings.failures.add(Finding {
                kind: Kind::Step,
                name: "Overall".to_owned(),
                message: cell.message.clone(),
                ..Finding::default()
            });
            Outcome::Failed
        }
        _ if has_failures => Outcome::Failed,
        None | Some((CellResult::None, _)) if findings.passes.tests.is_empty() => Outcome::Unknown,
        _ => Outcome::Passed,
    };
    findings
}
