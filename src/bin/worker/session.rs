//! Answers the page's requests about one input.

use crate::host::Browser;
use crate::post;
use crate::screen::Screen;
use prowlight::analysis::{Analysis, Notice, Options, Source, example};
use prowlight::present;
use prowlight::protocol::{self, Event, Input, Pane, Request, View};
use prowlight::scan::Blob;
use prowlight::sources::{File, Host, Site};
use prowlight::viewer::{Document, Viewer};
use std::cell::RefCell;
use std::rc::Rc;

const HISTORY_BUILDS: usize = 12;
const LOG_BUDGET: u64 = 30_000_000;
const PROGRESS_MILLIS: i64 = 80;
const OPEN_DOCUMENTS: usize = 3;

pub struct Session {
    host: Rc<Browser>,
    analysis: Analysis,
    site_problem: Option<String>,
    screen: Rc<Screen>,
    viewer: Viewer,
    /// The latest first.
    documents: RefCell<Vec<(protocol::Document, Rc<Document>)>>,
}

impl Session {
    pub fn new(site: &str, token: Option<String>) -> Rc<Self> {
        let (host, screen, site) = (Rc::new(Browser::default()), Rc::new(Screen::default()), Site::parse(site));
        let site_problem = site.as_ref().err().map(|problem| {
            format!("This site's site.json is missing or not valid, so the built-in settings are used, with no token: {problem}.")
        });
        let listener = {
            let (host, screen) = (host.clone(), screen.clone());
            move |analysis: &Analysis, notice| match notice {
                Notice::Progress(progress) if host.now() - screen.last_progress.get() >= PROGRESS_MILLIS => {
                    screen.last_progress.set(host.now());
                    post(&Event::Progress(progress));
                }
                Notice::Progress(_) => {}
                Notice::Preview(rows) => post(&Event::Preview(rows)),
                Notice::Changed => post(&screen.snapshot(analysis)),
            }
        };
        let options = Options { history: HISTORY_BUILDS, log_budget: LOG_BUDGET, ..Options::default() };
        let analysis = Analysis::new(host.clone(), site.unwrap_or_default(), options, listener);
        let session =
            Self { host, analysis, site_problem, screen, viewer: Viewer::default(), documents: RefCell::default() };
        session.set_token(token);
        Rc::new(session)
    }

    fn set_token(&self, token: Option<String>) {
        // It may be meant for a GitHub that only the broken settings name.
        self.analysis.options.borrow_mut().token = token.filter(|_| self.site_problem.is_none());
    }

    pub async fn open(&self, inputs: Vec<Input>, blobs: Vec<Blob>) {
        let read = async { self.analysis.read(self.sources(inputs, blobs).await?).await };
        if let Err(problem) = read.await {
            return post(&Event::Failed(problem));
        }
        if let Some(problem) = &self.site_problem {
            self.analysis.warn(problem.clone());
            post(&self.screen.snapshot(&self.analysis));
        }
        // The page has cards to draw, and on a small machine it needs the processor first.
        self.host.sleep(30).await;
        self.analysis.look_up().await;
    }

    async fn sources(&self, inputs: Vec<Input>, blobs: Vec<Blob>) -> Result<Vec<Source>, String> {
        let (mut sources, mut blobs) = (Vec::new(), blobs.into_iter());
        for input in inputs {
            match input {
                Input::Url(url) => sources.push(Source::Url(url)),
                Input::File(path) => {
                    sources.push(Source::Files(Vec::from_iter(blobs.next().map(|blob| File::local(path, blob)))))
                }
                Input::Example => {
                    self.analysis.options.borrow_mut().earlier = example::earlier_builds();
                    sources.push(Source::Files(example::files()));
                }
                Input::Served(base) => {
                    let manifest = async { self.host.get(&format!("{base}inputs.json"), &[]).await?.json().await };
                    let manifest = manifest
                        .await
                        .map_err(|_| "`prowlight serve` is not running here any more. Start it again.")?;
                    self.analysis.options.borrow_mut().log_budget = u64::MAX;
                    sources.extend(manifest.as_array().into_iter().flatten().filter_map(|item| {
                        match item["url"].as_str() {
                            Some(url) => Some(Source::Url(url.to_owned())),
                            None => {
                                let url = format!("{base}{}", item["href"].as_str()?);
                                Some(Source::Files(vec![File::remote(
                                    item["path"].as_str()?,
                                    item["size"].as_u64()?,
                                    url,
                                )]))
                            }
                        }
                    }));
                }
            }
        }
        Ok(sources)
    }

    pub async fn answer(&self, request: Request, blobs: Vec<Blob>) {
        let analysis = &self.analysis;
        match request {
            Request::WarmUp { .. } | Request::Open { .. } => {}
            Request::List(listing) => {
                self.screen.listing.replace(listing);
                if analysis.state().report.version > 0 {
                    post(&self.screen.snapshot(analysis));
                }
            }
            Request::SetRepo(repo) => analysis.set_repo(&repo).await,
            Request::SetToken(token) => {
                self.set_token(token);
                analysis.find_issues().await;
            }
            Request::SearchIssues => analysis.send_shown_queries().await,
            Request::SearchClues => {
                analysis.options.borrow_mut().log_budget = u64::MAX;
                self.forget_merged_documents();
                analysis.find_clues().await;
            }
            Request::ResolveIssue(url) => analysis.resolve_issue(&url).await,
            Request::ListChanges(at) => analysis.list_changes(at).await,
            Request::Markdown(scope) => {
                post(&Event::Markdown(present::markdown::of(scope, &analysis.state().report, &analysis.site)))
            }
            Request::Draft(at) => {
                let report = &analysis.state().report;
                let choices = |failure| present::draft::choices(failure, report, &analysis.site);
                post(&Event::Drafts(report.failures.get(at).map(choices).unwrap_or_default()));
            }
            Request::Folder(path) => post(&Event::Folder(analysis.folder(path).await)),
            Request::View { view, baseline } => {
                if !baseline.is_empty() {
                    let files = baseline.into_iter().zip(blobs).map(|(path, blob)| File::local(path, blob));
                    analysis.set_baseline(Source::Files(files.collect())).await;
                    self.forget_merged_documents();
                }
                self.view(&view).await;
            }
            Request::Rows { first, count } => match self.viewer.rows(first, count) {
                Ok(rows) => post(&Event::Rows { first, rows }),
                Err(problem) => post(&Event::Pane(Pane { problem: Some(problem), ..Pane::default() })),
            },
            Request::Seek(seek) => self.viewer.seek(seek).into_iter().for_each(|found| post(&Event::Found(found))),
            Request::Unfold(line) => self.viewer.unfold(line).into_iter().for_each(|pane| post(&Event::Pane(pane))),
        }
    }

    fn forget_merged_documents(&self) {
        self.documents
            .borrow_mut()
            .retain(|(key, _)| matches!(key, protocol::Document::File(_) | protocol::Document::MainLog));
    }

    async fn view(&self, view: &View) {
        let is_wanted = self.viewer.begin();
        let show = async {
            let known = self.documents.borrow_mut().extract_if(.., |(key, _)| *key == view.document).next();
            let document = match known {
                Some((_, document)) => document,
                None => Rc::new(self.analysis.document(&view.document).await?),
            };
            if self.analysis.state().is_complete {
                self.documents.borrow_mut().truncate(OPEN_DOCUMENTS - 1);
                self.documents.borrow_mut().insert(0, (view.document.clone(), document.clone()));
            }
            self.viewer.show(document.clone(), view, is_wanted, |pane| post(&Event::Pane(pane))).await?;
            Ok(document)
        };
        match show.await {
            Ok(document) => {
                // The first rows are asked for next, and should not wait for this.
                self.host.sleep(100).await;
                document.keep_in_memory(is_wanted).await;
            }
            Err(problem) if is_wanted() => post(&Event::Pane(Pane { problem: Some(problem), ..Pane::default() })),
            Err(_) => {}
        }
    }
}
