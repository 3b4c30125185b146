//! All that can be done with one input. The worker and the command differ only in their `Host`.

use super::{Stage, State};
use crate::lookups::issues::{self, Matches};
use crate::lookups::survey::parts::Parts;
use crate::lookups::{
    Context, Input, Options, Patch, causes, changes, compare, documents, files, history, likeliest, source, sweep,
};
use crate::model::{Error, FailureId, Masked};
use crate::pipeline::{self, Circumstances, Contents, Observer, Unobserved};
use crate::present::{Material, source_link};
use crate::protocol::{self, Folder, Lookup, Progress, Row, Sweep};
use crate::related::{Index, repo};
use crate::sources::link::refused;
use crate::sources::resolve::{Resolved, Resolver, Source};
use crate::sources::{Host, Platform, Site};
use crate::viewer::Document;
use futures::future::{AbortHandle, Abortable};
use std::cell::{Ref, RefCell};
use std::rc::Rc;

pub enum Notice {
    Progress(Progress),
    Preview(Vec<Row>),
    /// The report or the state of a look-up is new.
    Changed,
}

type Listener = Box<dyn Fn(&Session, Notice)>;

pub struct Session {
    pub(super) platform: Rc<Platform>,
    pub(super) parts: Parts,
    listener: Listener,
    /// Look-ups run side by side, so this is never borrowed across an `await`.
    pub(super) state: RefCell<State>,
}

impl Session {
    pub fn new(host: Rc<dyn Host>, site: Site, options: Options, listener: impl Fn(&Self, Notice) + 'static) -> Self {
        let state = RefCell::new(State { options, ..State::default() });
        Self { platform: Platform::new(host, site), parts: Parts::default(), listener: Box::new(listener), state }
    }

    pub fn state(&self) -> Ref<'_, State> {
        self.state.borrow()
    }

    /// What `present` draws from.
    pub fn material(&self) -> Material<'_> {
        let state = self.state();
        Material { report: state.report.clone(), evidence: state.evidence.clone(), site: &self.platform.site }
    }

    /// Fails only if nothing could be read.
    pub async fn open(&self, sources: Vec<Source>) -> Result<(), Error> {
        if sources.iter().any(|source| matches!(source, Source::Url(_))) {
            self.notify(Notice::Progress(Progress { task: "Finding the build".to_owned(), done: 0, total: 0 }));
        }
        let mut resolved = self.resolve(sources).await;
        if resolved.files.is_empty() && !resolved.many.is_empty() {
            return self.open_survey(resolved).await;
        }
        if !resolved.many.is_empty() {
            resolved.warnings.push("A job's or a pull request's link was left out. Open it by itself.".to_owned());
        }
        let reading = Reading { session: self, resolved: &resolved };
        let mut contents = pipeline::read(&self.platform, resolved.files.clone(), &resolved.named, &reading).await;
        contents.take_stated(resolved.stated.clone());
        if !contents.has_text {
            contents.gaps.splice(0..0, resolved.gaps);
            return Err(Error::joined(&contents.problems()).unwrap_or_else(|| refused("There are no files to read.")));
        }
        self.state.borrow_mut().give_issues(contents.issues.clone());
        if !contents.passing_run.is_empty() {
            self.state.borrow_mut().given_baseline = Some(Ok(contents.passing_run.clone()));
        }
        reading.publish(contents, Stage::Read);
        Ok(())
    }

    pub async fn look_up(&self) {
        if self.state().report.is_survey() {
            return self.look_up_survey().await;
        }
        let has_history = history::is_possible(&self.context());
        self.update(|state| {
            state.lookups.have_begun = true;
            state.lookups.history = if has_history { Lookup::Busy } else { Lookup::Idle };
        });
        let history = async {
            if has_history {
                self.apply(history::find(&self.context()).await);
            }
        };
        futures::join!(self.find_issues(), self.find_causes(history));
    }

    pub async fn find_issues(&self) {
        if self.state().report.failures.is_empty() {
            return;
        }
        let (handle, registration) = AbortHandle::new_pair();
        self.update(|state| state.begin_issue_search(handle));
        let given = self.state.borrow_mut().given_index();
        let context = self.context();
        let interim = |patch| self.apply([patch]);
        if let Ok(patches) = Abortable::new(issues::find(&context, given, &interim), registration).await {
            self.apply(patches);
        }
    }

    /// The cluster is read while `history` looks for a passing build, which then tells what is noise.
    async fn find_causes(&self, history: impl Future<Output = ()>) {
        if self.state().report.failures.is_empty() {
            return;
        }
        self.update(|state| state.lookups.clues = Lookup::Busy);
        let (context, interim) = (self.context(), |patches| self.apply(patches));
        let (mut search, ()) = futures::join!(causes::Search::run(&context, &interim), history);
        let baseline = self.state().baseline();
        let (noise, guess) = futures::join!(search.noise(baseline.clone()), likeliest::find(&context, baseline));
        let has_new_guess = matches!(guess, Some(Patch::Guess(_)));
        self.update(|state| {
            guess.into_iter().chain(search.patches(&noise)).for_each(|patch| state.apply(patch));
            state.lookups.clues = Lookup::Done;
        });
        if has_new_guess || self.state().report.failures.iter().any(|failure| failure.cause.is_some()) {
            self.find_issues().await;
        }
    }

    /// Puts the lines that the passing run lacks into the report.
    pub async fn compare(&self) {
        let baseline = self.state().baseline();
        self.apply(compare::find(&self.context(), baseline).await);
    }

    pub async fn list_changes(&self, id: FailureId) -> Result<(), Error> {
        self.apply(changes::find(&self.context(), id).await?);
        Ok(())
    }

    pub async fn resolve_issue(&self, url: Masked) -> Result<(), Error> {
        self.apply(issues::resolve(&self.context(), url).await?);
        Ok(())
    }

    pub async fn document(&self, wanted: &protocol::Document) -> Result<Document, Error> {
        let baseline = self.state().baseline();
        let (document, patch) = documents::open(&self.context(), wanted, baseline).await?;
        self.apply(patch);
        Ok(document)
    }

    pub async fn folder(&self, path: &str) -> Folder {
        files::folder(&self.context(), path).await
    }

    pub async fn files_named(&self, words: &str) -> Folder {
        files::named(&self.context(), words).await
    }

    /// Gives nothing if a later search has taken its place.
    pub async fn sweep(&self, search: &sweep::Search, report: &dyn Fn(Sweep)) -> Result<Option<Sweep>, Error> {
        let (handle, registration) = AbortHandle::new_pair();
        self.state.borrow_mut().sweep.replace(handle).inspect(AbortHandle::abort);
        Abortable::new(sweep::run(&self.context(), search, report), registration).await.ok().transpose()
    }

    /// Does what is too costly to do for every failure.
    pub async fn attend(&self, id: FailureId) -> Result<(), Error> {
        self.explain_in_survey(id).await?;
        // Its card still offers it, and says what is wrong if the user asks.
        let _ = self.show_source(id, false).await;
        Ok(())
    }

    /// The path of a file is text from the log, so for a private one the user must ask.
    pub async fn show_source(&self, id: FailureId, is_asked: bool) -> Result<(), Error> {
        let (context, material) = (self.context(), self.material());
        let may_send = is_asked || !context.input.is_private || context.options.may_search;
        let failure = material.report.failure(id).filter(|failure| may_send && failure.snippet.is_none());
        if let Some((file, line)) = failure.and_then(|failure| source_link::of_failure(failure, &material)) {
            self.apply([source::find(&context, id, &file, line).await?]);
        }
        Ok(())
    }

    /// An empty name returns to the repository that the input points at.
    pub async fn set_repo(&self, name: &str) -> Result<(), Error> {
        let name = name.trim().trim_start_matches("https://github.com/").trim_end_matches('/');
        if !name.is_empty() && !repo::is_valid(name) {
            return Err(refused("A repository is written as owner/name, such as kubernetes/kubernetes."));
        }
        self.state.borrow_mut().options.repo = (!name.is_empty()).then(|| name.to_owned());
        self.choose_repo();
        self.find_issues().await;
        Ok(())
    }

    pub async fn set_token(&self, token: Option<String>) {
        self.state.borrow_mut().options.token = token;
        if self.state().stage == Stage::Read {
            self.find_issues().await;
        }
    }

    /// The user has seen them, and agrees.
    pub async fn send_queries(&self, queries: Vec<String>) {
        self.state.borrow_mut().options.agreed_queries.extend(queries);
        self.find_issues().await;
    }

    pub async fn fetch_large_logs(&self) {
        self.update(|state| {
            state.options.log_budget = u64::MAX;
            state.lookups.unread_log_bytes = 0;
        });
        self.find_causes(async {}).await;
    }

    pub async fn set_baseline(&self, sources: Vec<Source>) {
        let files = compare::files_of(&self.platform, self.resolve(sources).await).await;
        self.state.borrow_mut().given_baseline = Some(files);
    }

    /// Whatever else the files hold is a warning.
    pub async fn add_issue_files(&self, sources: Vec<Source>) {
        let resolved = self.resolve(sources).await;
        let mut contents = pipeline::read(&self.platform, resolved.files.clone(), &resolved.named, &Unobserved).await;
        contents.gaps.extend(resolved.gaps);
        if let Some(file) = resolved.files.first()
            && (contents.main_log.is_some() || contents.findings.passes.ran() > 0)
        {
            contents.warnings.push(format!("{} is not a list of issues.", file.path));
        }
        self.apply(contents.problems().iter().map(|problem| Patch::Warning(problem.to_string())));
        self.state.borrow_mut().give_issues(contents.issues);
        self.choose_repo();
    }

    pub fn warn(&self, warning: String) {
        self.apply([Patch::Warning(warning)]);
    }

    /// With it come the issues that the text names.
    pub(super) fn choose_repo(&self) {
        let repo = issues::choose_repo(&self.context(), &self.state().given_issues);
        self.state.borrow_mut().report_mut().repo = repo;
        self.state.borrow_mut().sippy.clear();
        let named = Matches::of(&self.context(), &Index::default());
        self.apply([Patch::Matches(named)]);
    }

    async fn resolve(&self, sources: Vec<Source>) -> Resolved {
        let options = self.state().options.clone();
        let resolver = Resolver { platform: &self.platform, token: options.token.as_deref(), offline: options.offline };
        resolver.resolve(sources).await
    }

    pub(super) fn context(&self) -> Context<'_> {
        let state = self.state();
        Context {
            platform: &self.platform,
            options: state.options.clone(),
            input: state.input.clone(),
            report: state.report.clone(),
            evidence: state.evidence.clone(),
            listener: Box::new(|progress| self.progress(progress)),
        }
    }

    pub(super) fn apply(&self, patches: impl IntoIterator<Item = Patch>) {
        self.update(|state| patches.into_iter().for_each(|patch| state.apply(patch)));
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.borrow_mut());
        self.notify(Notice::Changed);
    }

    pub(super) fn progress(&self, progress: Progress) {
        self.notify(Notice::Progress(progress));
    }

    fn notify(&self, notice: Notice) {
        (self.listener)(self, notice);
    }
}

/// Turns what the pipeline finds into reports, as it goes and at its end.
struct Reading<'a> {
    session: &'a Session,
    resolved: &'a Resolved,
}

impl Reading<'_> {
    fn publish(&self, mut contents: Contents, stage: Stage) {
        let Self { session, resolved } = self;
        let main_log = contents.main_log.take().map(|log| log.path);
        let input = Input::new(resolved, std::mem::take(&mut contents.files), main_log);
        let circumstances = Circumstances {
            facts: resolved.facts.as_ref(),
            gaps: &resolved.gaps,
            warnings: &resolved.warnings,
            now: session.platform.host.now(),
        };
        let assessment = pipeline::assess(contents, &circumstances);
        session.state.borrow_mut().take_assessment(assessment, input, stage);
        session.choose_repo();
    }
}

impl Observer for Reading<'_> {
    fn progress(&self, progress: Progress) {
        self.session.progress(progress);
    }

    fn preview(&self, rows: Vec<Row>) {
        self.session.notify(Notice::Preview(rows));
    }

    fn interim(&self, so_far: &dyn Fn() -> Contents) {
        self.publish(so_far(), Stage::Interim);
    }
}
