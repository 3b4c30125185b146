//! Look-ups in the single builds of a survey: a presubmit's verdicts, and the causes of a problem that is opened.

use crate::lookups::compare::Baseline;
use crate::lookups::history::{self, Judged};
use crate::lookups::runs::Opened;
use crate::lookups::{Context, Input, Patch, causes};
use crate::model::{Error, Failure, Outcome, Report, Sighting};
use crate::pipeline::Evidence;
use crate::sources::Platform;
use crate::sources::ci::BuildRef;
use foldhash::{HashMap, HashSet};
use std::cell::RefCell;
use std::rc::Rc;

struct Part {
    report: Rc<Report>,
    evidence: Rc<Evidence>,
    input: Rc<Input>,
}

/// The builds that have been read whole, by their links.
#[derive(Default)]
pub struct Parts {
    opened: RefCell<HashMap<String, Rc<Part>>>,
    explained: RefCell<HashSet<String>>,
    last_greens: RefCell<HashMap<String, BuildRef>>,
}

impl Parts {
    pub(super) fn keep(&self, link: &str, Opened { assessment, input }: Opened) {
        let part =
            Part { report: Rc::new(assessment.report), evidence: Rc::new(assessment.evidence), input: Rc::new(input) };
        self.opened.borrow_mut().insert(link.to_owned(), Rc::new(part));
    }

    fn context<'a>(&self, link: &str, whole: &'a Context) -> Option<Context<'a>> {
        let part = self.opened.borrow().get(link)?.clone();
        let (report, evidence, input) = (part.report.clone(), part.evidence.clone(), part.input.clone());
        let mut options = whole.options.clone();
        options.history = options.runs_beside_a_part();
        Some(Context { platform: whole.platform, options, input, report, evidence, listener: Box::new(|_| {}) })
    }

    /// For the failures of one build, under their IDs in the survey.
    pub async fn judge(&self, link: &str, whole: &Context<'_>) -> Option<Patch> {
        let context = self.context(link, whole)?;
        let mut judged = history::judge(&context).await;
        self.last_greens.borrow_mut().extend(judged.last_green.take().map(|green| (link.to_owned(), green)));
        let own = of_build(&whole.report, link)
            .filter_map(|(failure, sighting)| Some((failure.id, judged.histories.remove(&sighting.card)?)));
        let histories = own.collect();
        let job = context.report.build().and_then(|build| build.job.clone()).unwrap_or_default();
        let gaps = judged.gaps.iter().map(|gap| gap.about(&job)).collect();
        Some(Patch::PartJudged(Box::new(Judged { histories, gaps, ..judged })))
    }

    /// Nothing, if that has been done for this build.
    pub async fn explain(
        &self,
        platform: &Rc<Platform>,
        failure: &Failure,
        whole: &Context<'_>,
    ) -> Result<Option<Patch>, Error> {
        let Some(link) = failure.sighting.as_ref().and_then(|sighting| sighting.link.as_deref()) else {
            return Ok(None);
        };
        if !self.explained.borrow_mut().insert(link.to_owned()) {
            return Ok(None);
        }
        if !self.opened.borrow().contains_key(link) {
            let build = BuildRef { id: crate::labels::file_name(link).to_owned(), link: Some(link.to_owned()) };
            let opened = super::open(platform, &whole.options, &build).await;
            self.keep(link, opened.inspect_err(|_| _ = self.explained.borrow_mut().remove(link))?);
        }
        let Some(context) = self.context(link, whole) else { return Ok(None) };
        let mut search = causes::Search::run(&context, &|_| {}).await;
        let noise = search.noise(Baseline::LastGreen(self.last_green(link, failure, &whole.report))).await;
        let Some(Patch::Causes { failures, gaps, .. }) = search.patches(&noise).into_iter().next() else {
            return Ok(None);
        };
        let explained: HashMap<_, _> = failures.iter().map(|failure| (failure.id, failure)).collect();
        let whole_failure = |(failure, sighting): (&Failure, &Sighting)| {
            let own = explained.get(&sighting.card).copied().or_else(|| context.report.failure(sighting.card))?;
            Some((Failure { id: failure.id, ..own.clone() }, context.evidence.shared(sighting.card)?))
        };
        Ok(Some(Patch::PartExplained {
            failures: of_build(&whole.report, link).filter_map(whole_failure).collect(),
            gaps,
        }))
    }

    fn last_green(&self, link: &str, failure: &Failure, report: &Report) -> Option<BuildRef> {
        let mut before = report.runs_of(failure.job()?).skip_while(|run| run.url.as_deref() != Some(link));
        let green = before.find(|run| run.result == Outcome::Passed);
        let of_job = green.map(BuildRef::from);
        of_job.or_else(|| self.last_greens.borrow().get(link).cloned())
    }
}

fn of_build<'a>(report: &'a Report, link: &'a str) -> impl Iterator<Item = (&'a Failure, &'a Sighting)> {
    let sighted = report.failures.iter().filter_map(|failure| Some((failure, failure.sighting.as_ref()?)));
    sighted.filter(move |(_, sighting)| sighting.link.as_deref() == Some(link))
}
