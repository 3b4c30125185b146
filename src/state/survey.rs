//! A session's work on many builds.

use super::{Session, Stage};
use crate::lookups::Input;
use crate::lookups::survey::Surveyor;
use crate::model::{Error, FailureId, Masked, Subject};
use crate::pipeline::Pace;
use crate::pipeline::survey::{self, Survey};
use crate::protocol::Lookup;
use crate::sources::Files;
use crate::sources::resolve::Resolved;
use futures::StreamExt;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

const PARTS_AT_ONCE: usize = 6;
const INTERIM_PAUSE_MILLIS: i64 = 1000;
const INTERIM_PAUSE_FACTOR: i64 = 10;

impl Session {
    pub(super) async fn open_survey(&self, resolved: Resolved) -> Result<(), Error> {
        let publish = |survey: &Survey, stage, is_private| {
            let mut input = Input::new(&resolved, Files::new(), None);
            input.is_private |= is_private;
            let assessment = survey::assess(survey, self.platform.host.now());
            self.state.borrow_mut().take_assessment(assessment, input, stage);
            self.choose_repo();
        };
        let options = self.state().options.clone();
        let surveyor = Surveyor {
            platform: &self.platform,
            options: &options,
            survey: RefCell::new(Survey {
                gaps: resolved.gaps.clone(),
                warnings: resolved.warnings.clone(),
                ..Survey::default()
            }),
            parts: &self.parts,
            is_private: Cell::new(false),
            interim: &|survey| publish(survey, Stage::Interim, true),
            progress: &|progress| self.progress(progress),
            pace: Pace::new(INTERIM_PAUSE_MILLIS, INTERIM_PAUSE_FACTOR),
        };
        surveyor.read(&resolved.many).await?;
        publish(&surveyor.survey.borrow(), Stage::Read, surveyor.is_private.get());
        Ok(())
    }

    pub(super) async fn look_up_survey(&self) {
        let context = self.context();
        let has_parts = match context.report.subject {
            Subject::Jobs(_) => false,
            Subject::Pull(_) => true,
            _ => context.options.history > 0,
        };
        let sightings =
            context.report.failures.iter().filter_map(|failure| failure.sighting.as_ref()).filter(|_| has_parts);
        let links: BTreeSet<&Masked> = sightings.filter_map(|sighting| sighting.link.as_ref()).collect();
        self.update(|state| (state.lookups.have_begun, state.lookups.history) = (true, Lookup::Busy));
        let judge = async |link: &Masked| self.apply(self.parts.judge(link, &context).await);
        let history = async {
            futures::stream::iter(links).for_each_concurrent(PARTS_AT_ONCE, judge).await;
            self.update(|state| state.lookups.history = Lookup::Done);
        };
        futures::join!(self.find_issues(), history);
    }

    /// Reads all of the build that a failure was seen in, and looks for causes there.
    pub(super) async fn explain_in_survey(&self, id: FailureId) -> Result<(), Error> {
        let context = self.context();
        let Some(failure) = context.report.failure(id).filter(|failure| failure.sighting.is_some()) else {
            return Ok(());
        };
        self.update(|state| state.lookups.clues = Lookup::Busy);
        let patch = self.parts.explain(&self.platform, failure, &context).await;
        self.update(|state| state.lookups.clues = Lookup::Done);
        self.apply(patch?);
        Ok(())
    }

    /// For a report that nobody will open piece by piece.
    pub async fn explain_first_problems(&self, count: usize) {
        let report = self.state().report.clone();
        let firsts = report.failures.chunk_by(|a, b| a.group == b.group).take(count).map(|members| members[0].id);
        let faults = futures::future::join_all(firsts.map(|id| self.explain_in_survey(id))).await;
        faults
            .into_iter()
            .filter_map(Result::err)
            .for_each(|error| self.warn(error.about("A problem's cause was not sought").to_string()));
        if report.is_survey() && self.state().report.failures.iter().any(|failure| failure.cause.is_some()) {
            self.find_issues().await;
        }
    }
}
