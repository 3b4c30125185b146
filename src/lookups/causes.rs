//! Reads the cluster's files, those of most bearing first, and finds the failures' causes in them.

use super::compare::{self, Baseline};
use super::logs::{self, Logs};
use super::{Context, Patch, remembered};
use crate::investigate::causes::{self, Cluster, Explanation, Noise, Test};
use crate::investigate::observe::{Names, Observed};
use crate::investigate::{objects, timeline};
use crate::labels::counted;
use crate::limits::FAILURES_WITH_CLUES;
use crate::model::{Error, Failure, Gap, Masked, Purpose};
use crate::pipeline::detail;
use crate::sources::{Files, bearing};
use crate::text::hash;
use foldhash::HashSet;
use std::collections::BTreeSet;

/// So many files are fetched at once, and the first causes are shown after as many.
const BATCH: usize = 12;

pub struct Search<'a> {
    context: &'a Context<'a>,
    tests: Vec<Test>,
    names: Vec<String>,
    /// The files that cards were made from, and those that have been read.
    taken: HashSet<Masked>,
    files: Vec<Observed>,
    /// Of the files that were listed and not read.
    unread_bytes: u64,
    gaps: Vec<Gap>,
}

impl<'a> Search<'a> {
    /// `interim` hears of the first causes, if there is more to read.
    pub async fn run(context: &'a Context<'a>, interim: &dyn Fn(Vec<Patch>)) -> Self {
        let failures = context.report.failures.iter().take(FAILURES_WITH_CLUES);
        let places = failures.clone().flat_map(|failure| detail::places(context.evidence.of(failure)));
        let taken = places.map(|finding| Masked::new(&finding.source)).collect();
        let mut tests: Vec<Test> = failures.map(|failure| detail::test(failure, &context.evidence)).collect();
        logs::place_rows(context, tests.iter_mut().map(|test| &mut test.output)).await;
        let names = tests.iter().flat_map(|test| test.names.clone()).collect();
        let mut search = Self { context, tests, names, taken, files: Vec::new(), unread_bytes: 0, gaps: Vec::new() };
        if search.tests.iter().any(|test| !test.names.is_empty() || test.window.or(test.step).is_some()) {
            search.read_all(interim).await;
        }
        search
    }

    /// A large build is listed in full only if its central files leave a failure unexplained.
    async fn read_all(&mut self, interim: &dyn Fn(Vec<Patch>)) {
        let (context, noise) = (self.context, Noise::default());
        let central = context.input.central_files(&self.names).await;
        let mut logs = Logs::bearing_on(&central, &self.names, context.options.log_budget);
        logs.files.retain(|file| !self.taken.contains(&file.path));
        let rest = logs.files.split_off(logs.files.len().min(BATCH));
        self.read(logs.files).await;
        if context.input.has_unlisted_files() || !rest.is_empty() {
            interim(self.patches(&noise));
        }
        self.read(rest).await;
        self.unread_bytes = logs.unread_bytes;
        let is_explained = || {
            let explanations = self.cluster(&noise, &self.passes()).explain().explanations;
            let has_no_objects = |test: &Test| test.step.is_some() && test.names.is_empty();
            explanations.iter().zip(&self.tests).all(|(one, test)| one.has_cause || has_no_objects(test))
        };
        if context.input.has_unlisted_files() && (context.options.log_budget == u64::MAX || !is_explained()) {
            let logs = Logs::of_input(context, &self.names, Purpose::Clues).await;
            self.unread_bytes = logs.unread_bytes;
            self.gaps.extend(logs.gaps);
            self.read(logs.files).await;
        }
    }

    async fn read(&mut self, mut files: Files) {
        files.retain(|file| self.taken.insert(file.path.clone()));
        let (observed, gaps) = self.observe(&files, &self.names).await;
        self.files.extend(observed);
        causes::align(&mut self.files, &self.tests);
        self.files.sort_by(|a, b| a.source.cmp(&b.source));
        self.gaps.extend(gaps);
    }

    /// How the failed tests' namespaces begin, in any build.
    fn siblings(&self) -> Vec<String> {
        self.tests.iter().filter_map(Test::namespace).map(|name| format!("{}-", objects::stem(name))).collect()
    }

    async fn observe(&self, files: &Files, names: &[String]) -> (Vec<Observed>, Vec<Gap>) {
        match Names::new(names, &self.siblings()) {
            Ok(mut names) => logs::observe(self.context, files, &mut names, BATCH).await,
            Err(error) => (Vec::new(), vec![gap("the build's logs", error.about("There are no clues"))]),
        }
    }

    /// From the passing build's counterparts of the files in which something was seen. Where one of those cannot
    /// be read, what it lacks is not known.
    pub async fn noise(&mut self, baseline: Baseline) -> Noise {
        let troubled = self.files.iter().filter(|file| !file.sightings.is_empty() || file.life.last_words.is_some());
        let kinds: BTreeSet<u64> = troubled.map(|file| bearing::kind_of(&file.source)).collect();
        if kinds.is_empty() || !baseline.is_known() {
            return Noise::default();
        }
        let platform = self.context.platform;
        let key = baseline.link().map(|link| format!("noise/{link}/{:x}", hash((&kinds, self.siblings()))));
        if let Some(noise) = remembered::get(platform, key.as_deref()).await {
            return noise;
        }
        let mut green = match compare::central_files(self.context, baseline).await {
            Ok(files) => files,
            Err(error) => return self.without_noise(error),
        };
        green.retain(|file| kinds.contains(&bearing::kind_of(&file.path)));
        let green = Logs::bearing_on(&green, &[], self.context.options.log_budget);
        match self.observe(&green.files, &[]).await {
            (_, gaps) if !gaps.is_empty() => self.without_noise(gaps[0].error.clone()),
            (observed, _) => {
                let noise = Noise::of_passing_build(&observed);
                remembered::put(platform, key.as_deref().filter(|_| green.unread_bytes == 0), &noise).await;
                noise
            }
        }
    }

    fn without_noise(&mut self, error: Error) -> Noise {
        self.gaps.push(gap("the passing build", error.about("Clues may include what a passing build has too")));
        Noise::default()
    }

    fn passes(&self) -> Vec<(i64, i64)> {
        let monitored = self.files.iter().map(|file| &file.passes);
        monitored
            .chain([&self.context.evidence.passes.times])
            .max_by_key(|passes| passes.len())
            .cloned()
            .unwrap_or_default()
    }

    fn cluster<'b>(&'b self, noise: &'b Noise, passes: &'b [(i64, i64)]) -> Cluster<'b> {
        Cluster { tests: &self.tests, files: &self.files, passes, noise }
    }

    pub fn patches(&self, noise: &Noise) -> Vec<Patch> {
        let (report, evidence, passes) = (&self.context.report, &self.context.evidence, self.passes());
        let cluster = self.cluster(noise, &passes);
        let account = cluster.explain();
        let explained = |(failure, found): (&Failure, Explanation)| Failure {
            cause: found.clues.first().filter(|_| found.has_cause && !failure.guess).cloned(),
            outage: found.is_outage && !failure.guess,
            clues: found.clues,
            ..failure.clone()
        };
        let failures: Vec<Failure> = report.failures.iter().zip(account.explanations).map(explained).collect();
        let timeline = timeline::draw(&cluster, &failures, &account.outages, &evidence.steps);
        let mut patches =
            vec![Patch::Causes { failures, timeline, gaps: self.gaps.clone() }, Patch::LargeLogs(self.unread_bytes)];

        let left_out: usize = self.files.iter().map(|file| file.left_out).sum();
        if left_out > 0 {
            let lines = counted(left_out, "line");
            patches.push(Patch::Warning(format!("The logs hold so many kinds of error that clues leave out {lines}.")));
        }
        if report.failures.len() > self.tests.len() && !self.files.is_empty() {
            let warning = format!("Clues were looked for on behalf of the first {FAILURES_WITH_CLUES} failures only.");
            patches.push(Patch::Warning(warning));
        }
        patches
    }
}

fn gap(source: &str, error: Error) -> Gap {
    Gap::new(source, Purpose::Clues, error)
}
