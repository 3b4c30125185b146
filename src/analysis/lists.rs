//! A job or a pull request, as a list of its builds.

use super::Analysis;
use super::records::Wanted;
use crate::explain::secrets::safe;
use crate::investigate::history::{self, RunRecord};
use crate::report::{Outcome, Report, Run, VERSION, counted, file_name};
use crate::sources::bucket::Refusal;
use crate::sources::job;
use crate::sources::url::Place;

const BUILDS_OF_A_JOB: usize = 20;

impl Analysis {
    /// Tries each spelling of the folders until one has builds.
    async fn first_with_builds(
        &self,
        folders: &[Place],
        list: impl AsyncFn(&Place) -> Result<Vec<Place>, Refusal>,
    ) -> Result<Vec<Place>, String> {
        let mut problem = None;
        for folder in self.storage().spellings(folders) {
            match list(&folder).await {
                Ok(builds) if !builds.is_empty() => return Ok(builds),
                Ok(_) => problem = problem.or(Some(Refusal::Absent.explain(&folder))),
                Err(refusal) => problem = Some(refusal.explain(&folder)),
            }
        }
        Err(problem.unwrap_or_default())
    }

    pub(super) async fn read_job(&self, folder: &Place) -> Result<(), String> {
        let count = self.options.borrow().history.max(BUILDS_OF_A_JOB);
        let places = self
            .first_with_builds(std::slice::from_ref(folder), async |folder| {
                job::recent(self.storage(), folder, None, count).await
            })
            .await?;
        let records = self.remote_records(places, &Wanted::Tests).await?;
        self.list_runs(
            &records,
            &format!("the last {} of {}", counted(records.len(), "build"), file_name(&folder.path)),
        );
        self.state.borrow_mut().report.grid = history::grid(&records);
        Ok(())
    }

    pub(super) async fn read_pull(&self, folders: &[Place]) -> Result<(), String> {
        let places = self.first_with_builds(folders, async |folder| job::of_pull(self.storage(), folder).await).await?;
        let records = self.remote_records(places, &Wanted::Result).await?;
        self.list_runs(
            &records,
            &format!("{} of pull request {}", counted(records.len(), "build"), file_name(&folders[0].path)),
        );
        Ok(())
    }

    fn list_runs(&self, records: &[RunRecord], what: &str) {
        let runs: Vec<Run> = records.iter().map(|record| record.run.clone()).collect();
        let failed = runs.iter().filter(|run| run.result == Outcome::Failed).count();
        let report = &mut self.state.borrow_mut().report;
        let verdict = safe(&format!("{failed} of {what} failed"));
        *report = Report {
            version: VERSION,
            verdict,
            runs,
            warnings: std::mem::take(&mut report.warnings),
            ..Report::default()
        };
    }
}
