//! Answers the page's requests about one input.

use crate::host::Browser;
use crate::screen::Screen;
use crate::{Asker, download};
use prowlight::lookups::Options;
use prowlight::lookups::sweep::Search;
use prowlight::model::{Cause, Error};
use prowlight::present;
use prowlight::protocol::{self, Choices, Input, Offered, Reply, Request, View};
use prowlight::scan::Blob;
use prowlight::sources::resolve::Source;
use prowlight::sources::{File, Host, Site};
use prowlight::state::{Notice, Session, Stage, example};
use prowlight::viewer::{Document, Viewer};
use std::cell::RefCell;
use std::rc::Rc;

const HISTORY_BUILDS: usize = 12;
const MOST_DOUBLINGS: u32 = 5;
const LOG_BUDGET: u64 = 30_000_000;
const PROGRESS_MILLIS: i64 = 80;
const OPEN_DOCUMENTS: usize = 3;

pub struct Service {
    session: Session,
    site_problem: Option<Error>,
    screen: Rc<RefCell<Screen>>,
    /// It gets every snapshot.
    opener: Asker,
    viewer: Viewer,
    /// The latest first.
    documents: RefCell<Vec<(protocol::Document, Rc<Document>)>>,
}

impl Service {
    pub fn new(inputs: &[Input], site: &str, token: Option<String>, choices: Choices, opener: Asker) -> Self {
        let site = Site::parse(site);
        let is_served = inputs.iter().any(|input| matches!(input, Input::Served(_)));
        let is_example = inputs.contains(&Input::Example);
        let host: Rc<dyn Host> = if is_example { Rc::new(example::World(Browser)) } else { Rc::new(Browser) };
        let options = Options {
            may_search: is_example,
            history: HISTORY_BUILDS << choices.doublings.min(MOST_DOUBLINGS),
            log_budget: if is_served { u64::MAX } else { LOG_BUDGET },
            // It may be meant for a GitHub that only the broken settings name.
            token: if site.is_ok() { token } else { None },
            doublings: choices.doublings.min(MOST_DOUBLINGS),
            repo: choices.repo,
            agreed_queries: choices.agreed_queries,
            ..Options::default()
        };
        let screen = Rc::<RefCell<Screen>>::default();
        let shown = screen.clone();
        let listener = move |session: &Session, notice| tell(opener, notice, session, &mut shown.borrow_mut());
        Self {
            site_problem: site.as_ref().err().cloned(),
            session: Session::new(host, site.unwrap_or_default(), options, listener),
            screen,
            opener,
            viewer: Viewer::default(),
            documents: RefCell::default(),
        }
    }

    pub async fn open(&self, inputs: Vec<Input>, blobs: Vec<Blob>) -> Result<(), Error> {
        let mut sources = Vec::new();
        let mut blobs = blobs.into_iter();
        for input in inputs {
            match input {
                Input::Url(url) => sources.push(Source::Url(url)),
                Input::File(path) => sources.extend(blobs.next().map(|blob| picked(&path, blob))),
                Input::Example => sources.extend(example::sources()),
                Input::Served(base) => sources.extend(served(&base).await?),
            }
        }
        self.session.open(sources).await?;
        if let Some(problem) = &self.site_problem {
            self.session.warn(format!(
                "This site's site.json is missing or not valid, so the built-in settings are used, with no token: {problem}."
            ));
        }
        Ok(())
    }

    pub fn is_waiting(&self) -> bool {
        !self.screen.borrow().has_bytes && self.session.state().stage == Stage::Empty
    }

    pub async fn answer(&self, request: Request, blobs: Vec<Blob>, asker: Asker) -> Result<Reply, Error> {
        let session = &self.session;
        match request {
            Request::WarmUp { .. } | Request::Open { .. } => {}
            Request::LookUp => session.look_up().await,
            Request::List(listing) => {
                self.screen.borrow_mut().listing = listing;
                tell(self.opener, Notice::Changed, session, &mut self.screen.borrow_mut());
            }
            Request::SetRepo(repo) => session.set_repo(&repo).await?,
            Request::SetToken(_) if self.site_problem.is_some() => {}
            Request::SetToken(token) => session.set_token(token).await,
            Request::FindIssues => session.find_issues().await,
            Request::SendQueries(queries) => session.send_queries(queries).await,
            Request::FetchLargeLogs => session.fetch_large_logs().await,
            Request::ResolveIssue(url) => session.resolve_issue(url).await?,
            Request::ListChanges(id) => session.list_changes(id).await?,
            Request::Attend(id) => session.attend(id).await?,
            Request::ShowSource(id) => session.show_source(id, true).await?,
            Request::Markdown(scope) => {
                let filter = &self.screen.borrow().listing.filter;
                return Ok(Reply::Markdown(present::markdown::of(scope, filter, &session.material())));
            }
            Request::Draft(id) => {
                let material = session.material();
                let drafts = material.report.failure(id).map(|failure| present::draft::choices(failure, &material));
                return Ok(Reply::Drafts(drafts.unwrap_or_default()));
            }
            Request::Folder(path) => return Ok(Reply::Folder(session.folder(&path).await)),
            Request::FilesNamed(words) => return Ok(Reply::Folder(session.files_named(&words).await)),
            Request::Sweep { text, regex, is_unbounded } => {
                let budget = if is_unbounded { u64::MAX } else { session.state().options.log_budget };
                let last =
                    session.sweep(&Search { text, regex, budget }, &|sweep| asker.tell(Reply::Sweep(sweep))).await?;
                return Ok(last.map_or(Reply::Done, Reply::Sweep));
            }
            Request::Load { view, baseline } => self.load(&view, baseline, blobs, asker).await?,
            Request::View(view) => self.show(&view, asker).await?,
            Request::Rows { first, count } => return Ok(Reply::Rows { first, rows: self.viewer.rows(first, count)? }),
            Request::PrepareSearch => self.viewer.prepare_search().await,
            Request::Seek(seek) => return Ok(self.viewer.seek(seek).map_or(Reply::Done, Reply::Found)),
            Request::Unfold(line) => return Ok(self.viewer.unfold(line).map_or(Reply::Done, Reply::Pane)),
            Request::Excerpt(from, to) => return Ok(Reply::Excerpt(self.viewer.excerpt(from, to)?)),
            Request::Expand(line) => return Ok(self.viewer.expand(line)?.map_or(Reply::Done, Reply::WholeLine)),
            Request::Download => {
                let Some(document) = self.viewer.document() else { return Ok(Reply::Done) };
                return Ok(Reply::Download(download::of(&document).await?));
            }
        }
        Ok(Reply::Done)
    }

    async fn load(&self, view: &View, baseline: Vec<String>, blobs: Vec<Blob>, asker: Asker) -> Result<(), Error> {
        // One that lacks something may be whole this time.
        self.documents.borrow_mut().retain(|(_, document)| document.omissions.is_empty());
        if !baseline.is_empty() {
            self.documents.borrow_mut().retain(|(key, _)| *key != protocol::Document::NewLines);
            self.session
                .set_baseline(baseline.iter().zip(blobs).map(|(path, blob)| picked(path, blob)).collect())
                .await;
        }
        self.show(view, asker).await
    }

    async fn show(&self, view: &View, asker: Asker) -> Result<(), Error> {
        let is_wanted = self.viewer.begin();
        let known = self.documents.borrow_mut().extract_if(.., |(key, _)| *key == view.document).next();
        let document = match known {
            Some((_, document)) => document,
            None => Rc::new(self.session.document(&view.document).await?),
        };
        self.documents.borrow_mut().truncate(OPEN_DOCUMENTS - 1);
        self.documents.borrow_mut().insert(0, (view.document.clone(), document.clone()));
        self.viewer.show(document, view, is_wanted, |pane| asker.tell(Reply::Pane(pane))).await
    }
}

fn tell(opener: Asker, notice: Notice, session: &Session, screen: &mut Screen) {
    screen.has_bytes |= matches!(&notice, Notice::Progress(progress) if progress.done > 0);
    match notice {
        Notice::Progress(progress) if Browser.now() - screen.last_progress >= PROGRESS_MILLIS => {
            screen.last_progress = Browser.now();
            opener.tell(Reply::Progress(progress));
        }
        Notice::Preview(rows) => opener.tell(Reply::Preview(rows)),
        Notice::Changed if session.state().stage != Stage::Empty => opener.tell(screen.snapshot(session)),
        Notice::Progress(_) | Notice::Changed => {}
    }
}

/// A browser gives a path only to the files of a folder.
fn picked(path: &str, blob: Blob) -> Source {
    let files = vec![File::local(path, blob)];
    if path.contains('/') { Source::Folder(files) } else { Source::Files(files) }
}

async fn served(base: &str) -> Result<Vec<Source>, Error> {
    let manifest = async { Browser.get(&format!("{base}inputs.json"), &[]).await?.json::<Vec<Offered>>().await };
    let is_gone = |_| Error::new(Cause::Network, "`prowlight serve` is not running here any more. Start it again.");
    let source = |offered| match offered {
        Offered::Link(url) => Source::Url(url),
        Offered::File { path, size, href, is_named } => {
            let files = vec![File::remote(path, size, format!("{base}{href}"))];
            if is_named { Source::Files(files) } else { Source::Folder(files) }
        }
    };
    Ok(manifest.await.map_err(is_gone)?.into_iter().map(source).collect())
}
