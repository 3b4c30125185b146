//! Judges each failure against the earlier builds of its job.

use super::records::Wanted;
use super::{Analysis, layout};
use crate::investigate::history::{self, RunRecord};
use crate::protocol::Lookup;
use crate::report::Build;
use crate::sources::job;

const JUDGED_FAILURES: usize = 1000;

impl Analysis {
    async fn earlier_records(&self, count: usize) -> Result<Vec<RunRecord>, String> {
        let wanted = Wanted::to_judge(&self.state());
        let Some((place, _)) = self.state().bucket.clone() else {
            let (earlier, mut records) = (self.options.borrow().earlier.clone(), Vec::new());
            for (id, files) in earlier.into_iter().take(count) {
                let mut files = layout::without_common_folder(files);
                let for_cards = layout::for_cards(&files);
                files.retain(|file| for_cards(file));
                wanted.keep(&mut files);
                records.push(self.record(files, &Build { id: Some(id), ..Build::default() }, None).await.0);
            }
            return Ok(records);
        };
        let facts = job::facts(&place);
        let (folder, id) = facts
            .job_folder
            .zip(facts.id.parse().ok())
            .ok_or("This build's path does not say which job it belongs to.")?;
        let places =
            job::recent(self.storage(), &folder, Some(id), count).await.map_err(|refusal| refusal.explain(&folder))?;
        self.remote_records(places, &wanted).await
    }

    pub(super) async fn read_history(&self) {
        let count = self.options.borrow().history;
        let has_job = self.state().bucket.is_some() || !self.options.borrow().earlier.is_empty();
        if count == 0 || !has_job || self.state().report.failures.is_empty() {
            return;
        }
        self.update(|state| state.lookups.history = Lookup::Busy);
        let records = self.earlier_records(count).await;
        self.update(|state| match records {
            Ok(records) => {
                let build = state.report.build.clone().unwrap_or_default();
                for (failure, facts) in
                    state.report.failures.iter_mut().zip(&state.facts.failures).take(JUDGED_FAILURES)
                {
                    failure.history = Some(history::judge(failure, facts.test_id, &facts.symptom, &build, &records));
                }
                state.report.runs = records.iter().map(|record| record.run.clone()).collect();
                state.lookups.history = Lookup::Done;
            }
            Err(problem) => state.lookups.history = Lookup::Stopped(problem),
        });
    }
}
