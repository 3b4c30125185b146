//! From the contents of files to a report: explained, masked, grouped and in order.

use super::{Contents, problems, summary, verdict};
use crate::explain::Symptom;
use crate::formats::prow_json::{self, Record, Records};
use crate::formats::reconcile::{Merged, reconcile};
use crate::formats::{Finding, Findings, Mention, Passes, StepRun};
use crate::model::{Build, Cause, Failure, FailureId, Gap, Kind, Masked, Outcome, Report, Subject};
use crate::related::repo;
use crate::vocabulary::time;
use foldhash::HashMap;
use std::rc::Rc;

/// What is known beside the files.
pub struct Circumstances<'a> {
    /// What the build's address says of it.
    pub facts: Option<&'a Build>,
    /// From finding the files.
    pub gaps: &'a [Gap],
    pub warnings: &'a [String],
    pub now: i64,
}

pub struct Assessment {
    pub report: Report,
    pub evidence: Evidence,
}

/// What details and look-ups are made from. Its text is not masked.
#[derive(Clone, Default)]
pub struct Evidence {
    cases: HashMap<FailureId, Rc<Case>>,
    pub(super) extras: verdict::Extras,
    pub steps: Vec<StepRun>,
    pub suite_mentions: Vec<Mention>,
    pub passes: Passes,
    /// A time within months of the build's.
    pub near: i64,
}

/// What lies behind one failure of the report.
pub struct Case {
    pub merged: Merged,
    pub symptom: Symptom,
    /// Its place among the failures as they were found.
    pub(super) order: usize,
}

impl Evidence {
    pub(super) fn at(now: i64) -> Self {
        Self { near: now, extras: verdict::Extras { now, ..Default::default() }, ..Self::default() }
    }

    /// For a failure of the report that this came with.
    pub fn of(&self, failure: &Failure) -> &Case {
        &self.cases[&failure.id]
    }

    pub fn shared(&self, id: FailureId) -> Option<Rc<Case>> {
        self.cases.get(&id).cloned()
    }

    pub fn replace(&mut self, id: FailureId, case: impl Into<Rc<Case>>) {
        self.cases.insert(id, case.into());
    }
}

pub fn assess(contents: Contents, circumstances: &Circumstances) -> Assessment {
    let mut warnings = [circumstances.warnings, &contents.all_warnings()].concat();
    let Contents { findings, records, gaps, issues, .. } = contents;
    let gaps = [circumstances.gaps, &gaps].concat();
    let job_faults = records.findings();
    let ending = Ending::of(&records, &findings, &job_faults, &gaps, circumstances.now);
    let build = build(&records, circumstances.facts);
    let started = build.as_ref().and_then(|build| time::rfc3339(build.started.as_deref()?));

    let Findings { failures, tails, passes, suite_mentions, changes, steps, .. } = findings;
    let all_findings = failures.list.into_iter().chain(job_faults).collect();
    let reconciled = reconcile(all_findings, &tails, &passes, ending.presumed);
    let (failures, cases) = summarise(reconciled.failures);

    if records.are_of_several_builds() {
        warnings.push(
            "These files are of several builds, and their results are mixed. Open one build's folder.".to_owned(),
        );
    }
    if ending.result == Outcome::Running {
        warnings.push("Prow uploads a build's logs and artifacts when it ends. Open it again then.".to_owned());
    }
    let is_console_only = |case: &&Rc<Case>| case.merged.best().kind == Kind::Test && !case.merged.is_in_junit();
    // Where JUnit gives the count, it lacks the tests that only the log shows to have failed.
    let ran = passes.ran() + cases.values().filter(|_| passes.ran_in_junit > 0).filter(is_console_only).count();
    let mut report = Report {
        subject: build.map_or(Subject::Log, |build| Subject::Build(Box::new(build))),
        result: ending.result,
        tests: if gaps.is_empty() { ran } else { 0 },
        failures,
        folded: reconciled.folded.iter().map(Masked::new).collect(),
        changes,
        gaps,
        warnings: warnings.iter().map(Masked::new).collect(),
        ..Report::default()
    };
    let extras = verdict::Extras { issues: issues.len(), was_abandoned: ending.was_abandoned, now: circumstances.now };
    let evidence =
        Evidence { cases, extras, steps, suite_mentions, passes, near: started.unwrap_or(circumstances.now) };
    problems::arrange(&mut report, &evidence);
    Assessment { report, evidence }
}

fn summarise(all: Vec<Merged>) -> (Vec<Failure>, HashMap<FailureId, Rc<Case>>) {
    let mut cases = HashMap::default();
    let summary = |(order, merged): (usize, Merged)| {
        let (mut failure, symptom) = summary::of(&merged);
        while cases.contains_key(&failure.id) {
            failure.id = failure.id.next();
        }
        cases.insert(failure.id, Rc::new(Case { merged, symptom, order }));
        failure
    };
    (all.into_iter().enumerate().map(summary).collect(), cases)
}

/// The same card with another line as its guess.
pub fn guessed_again(failure: &Failure, case: &Case, guess: Finding) -> (Failure, Case) {
    let old = case.merged.best();
    // A package that did not build keeps its name.
    let named = Finding { name: old.name.clone(), suite: old.suite.clone(), runner: old.runner, ..guess.clone() };
    let merged =
        Merged { status: case.merged.status, findings: vec![if old.runner.is_some() { named } else { guess }] };
    let (again, symptom) = summary::of(&merged);
    (Failure { id: failure.id, ..again }, Case { merged, symptom, order: case.order })
}

/// How the run ended.
struct Ending {
    /// What may be stated.
    result: Outcome,
    /// What chooses the cards. It is the logs' word where the result is not known.
    presumed: Outcome,
    /// It began too long ago to be running, and recorded no end.
    was_abandoned: bool,
}

impl Ending {
    fn of(records: &Records, findings: &Findings, job_faults: &[Finding], gaps: &[Gap], now: i64) -> Self {
        let recorded = if records.are_of_one_build() { records.outcome() } else { Outcome::Unknown };
        if !matches!(recorded, Outcome::Running | Outcome::Unknown) {
            return Self { result: recorded, presumed: recorded, was_abandoned: false };
        }
        // Where a bucket cannot be listed, a record that is refused looks like one that is absent.
        let hides_record = |gap: &Gap| Record::by_name(&gap.source).is_some() || gap.error.cause == Cause::Private;
        let may_lack_record = gaps.iter().any(hides_record);
        let is_unended = recorded == Outcome::Running && !may_lack_record;
        if is_unended && records.may_be_running(now) {
            return Self { result: recorded, presumed: recorded, was_abandoned: false };
        }
        let presumed = match findings.outcome {
            _ if !job_faults.is_empty() => Outcome::Failed,
            _ if findings.failures.list.iter().any(|finding| finding.name == prow_json::ABORTED) => Outcome::Aborted,
            Outcome::Passed if !gaps.is_empty() || !findings.doubts.is_empty() || is_unended => Outcome::Unknown,
            outcome => outcome,
        };
        let result = if may_lack_record { Outcome::Unknown } else { presumed };
        Self { result, presumed, was_abandoned: is_unended }
    }
}

/// The build's own records come before what its address says.
fn build(records: &Records, from_address: Option<&Build>) -> Option<Build> {
    let own =
        if records.are_of_one_build() { records.build() } else { Build { started: None, ..from_address?.clone() } };
    let address = from_address.cloned().unwrap_or_default();
    Some(Build {
        job: own.job.or(address.job),
        job_folder: address.job_folder,
        id: own.id.or(address.id),
        url: own.url.or(address.url),
        repo: own.repo.or(address.repo).filter(|name| repo::is_valid(name)),
        pull: own.pull.or(address.pull),
        batch: own.batch || address.batch,
        // The time in its ID is believed only where it fits the recorded end.
        started: own.started.or(address.started.filter(|start| is_shortly_before(start, own.ended.as_deref()))),
        ..own
    })
}

fn is_shortly_before(start: &str, end: Option<&str>) -> bool {
    let took = end.and_then(time::rfc3339).zip(time::rfc3339(start)).map(|(end, start)| end - start);
    took.is_some_and(|millis| (0..12 * time::HOUR).contains(&millis))
}
