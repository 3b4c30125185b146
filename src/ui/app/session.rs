//! One opened input: its progress, its report, and the tabs over it.

use super::dialogs::Dialog;
use super::engine::{Engine, Subscription};
use super::files::FileTree;
use super::list::{Change, List};
use super::log::{self, LogView};
use super::route::{self, Route};
use super::{Command, dom, failures, saved};
use crate::protocol::{Document, Event, Input, Lookup, Progress, Request, Row, Snapshot};
use crate::report::thousands;
use crate::ui::card::Setting;
use crate::ui::{Action, Actions, Shared, overview, text};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use std::rc::Rc;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Absent until the worker has loaded, and after it has been stopped.
    pub engine: Option<Shared<Engine>>,
    /// The input, if it has an address.
    pub input: Option<Input>,
    /// What to call its local files.
    pub files: String,
    pub route: Route,
    /// Why the work has ended early.
    pub problem: Option<String>,
    pub command: Callback<Command>,
}

pub enum Msg {
    Heard(Rc<Event>),
    Act(Action),
    List(Change),
}

pub struct Session {
    snapshot: Option<Snapshot>,
    progress: Progress,
    preview: Vec<Row>,
    list: List,
    setting: Shared<Setting>,
    /// A card to scroll to once it is drawn.
    to_reveal: Option<String>,
    /// Where the Log tab leads: back to where it was left.
    log_route: Route,
    act: Callback<Action>,
    is_busy: bool,
    subscription: Option<Subscription>,
    next_draw: Option<Timeout>,
    _keys: EventListener,
}

impl Component for Session {
    type Message = Msg;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let link = context.link().clone();
        let mut session = Self {
            snapshot: None,
            progress: Progress::default(),
            preview: Vec::new(),
            list: List::default(),
            setting: Shared::default(),
            to_reveal: None,
            log_route: Route::viewing(Document::MainLog, None),
            act: link.callback(Msg::Act),
            is_busy: true,
            subscription: None,
            next_draw: None,
            _keys: dom::shortcuts(move |key| shortcut(key, &link)),
        };
        session.connect(context);
        session
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        if old.engine != context.props().engine {
            self.connect(context);
        } else if old.route != context.props().route {
            if !matches!(old.route, Route::Failures(_)) {
                self.list.draw_from_start();
            }
            self.follow_route(context);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Heard(event) => return self.hear(&event, context),
            Msg::Act(action) => self.act(action, context),
            Msg::List(change) => self.change_list(change, context),
        }
        true
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let (props, link) = (context.props(), context.link().clone());
        let is_drawing = self.list.is_drawing();
        self.next_draw = (is_drawing || self.list.is_opening())
            .then(|| Timeout::new(0, move || link.send_message(Msg::List(Change::DrawMore))));
        if let Some(card) = self.to_reveal.as_ref().and_then(|id| dom::element(&format!("#card-{id} summary"))) {
            card.scroll_into_view();
            let _ = card.focus();
            self.to_reveal = None;
        }
        if self.is_busy && !is_drawing && self.snapshot.as_ref().is_some_and(|snapshot| snapshot.complete) {
            self.is_busy = false;
            props.command.emit(Command::Drawn);
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let props = context.props();
        let is_reading = props.problem.is_none() && !self.snapshot.as_ref().is_some_and(|snapshot| snapshot.complete);
        let is_example = props.input == Some(Input::Example);
        html! { <>
            if let Some(problem) = &props.problem { <div class="notice problem" role="alert">{problem}</div> }
            if is_reading { {self.progress(props)} }
            if is_example { <p class="notice example">{"This is an example: a made-up build, to show what Prowlight does."}</p> }
            if let Some(snapshot) = &self.snapshot {
                {overview::heading(&snapshot.overview, &props.files, &self.setting.actions)}
                {overview::warnings(&snapshot.overview).unwrap_or_default()}
                {self.tabs(snapshot, context)}
            } else if !self.preview.is_empty() {
                {log::preview(&self.preview)}
            }
        </> }
    }
}

impl Session {
    fn connect(&mut self, context: &Context<Self>) {
        self.subscription =
            context.props().engine.as_ref().map(|engine| engine.listen(context.link().callback(Msg::Heard)));
        // A new worker has heard nothing yet.
        self.list.listing.focus = None;
        self.follow_route(context);
        self.refresh_setting(context);
    }

    fn follow_route(&mut self, context: &Context<Self>) {
        if matches!(&context.props().route, Route::Viewer(view, _) if view.document != Document::NewLines) {
            self.log_route = context.props().route.clone();
        }
        // A card's id is hexadecimal, which also makes it safe in a selector.
        if let Route::Failures(Some(id)) = &context.props().route
            && id.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            self.to_reveal = Some(id.clone());
            self.change_list(Change::Focus(id.clone()), context);
        }
    }

    fn ask(&self, context: &Context<Self>, request: &Request) {
        context.props().engine.iter().for_each(|engine| engine.ask(request));
    }

    fn change_list(&mut self, change: Change, context: &Context<Self>) {
        let before = self.list.listing.clone();
        self.list.change(change);
        if self.list.listing != before {
            self.ask(context, &Request::List(self.list.listing.clone()));
        }
    }

    /// A new setting redraws every card, so it is kept while it is the same.
    fn refresh_setting(&mut self, context: &Context<Self>) {
        let Some(snapshot) = &self.snapshot else { return };
        let props = context.props();
        let setting = Setting {
            repo: snapshot.overview.repo.clone(),
            runs: snapshot.overview.runs.clone(),
            issues: if props.engine.is_some() { snapshot.lookups.issues.clone() } else { Lookup::Idle },
            has_links: props.input.is_some(),
            actions: Actions(props.engine.as_ref().map(|_| self.act.clone())),
        };
        if *self.setting != setting {
            self.setting = Shared::new(setting);
        }
    }

    fn hear(&mut self, event: &Event, context: &Context<Self>) -> bool {
        let command = &context.props().command;
        match event {
            Event::Progress(progress) if self.is_busy => self.progress = progress.clone(),
            Event::Preview(rows) if self.preview.is_empty() => self.preview.clone_from(rows),
            Event::Snapshot(snapshot) => self.take(snapshot.as_ref().clone(), context),
            Event::Failed(problem) => command.emit(Command::Stop(problem.clone())),
            Event::Markdown(markdown) => command.emit(Command::Copy(markdown.clone(), "the Markdown")),
            Event::Drafts(drafts) if drafts.is_empty() => {
                command.emit(Command::Toast("Set the repository first.".to_owned()));
                dom::focus("#repo");
            }
            Event::Drafts(drafts) => command.emit(Command::Show(Some(Dialog::Draft(drafts.clone(), 0)))),
            _ => return false,
        }
        true
    }

    fn take(&mut self, mut snapshot: Snapshot, context: &Context<Self>) {
        let props = context.props();
        let is_first_whole = snapshot.complete && !self.snapshot.as_ref().is_some_and(|old| old.complete);
        self.list.take(std::mem::take(&mut snapshot.sections), std::mem::take(&mut snapshot.cards));
        if is_first_whole {
            let overview = &snapshot.overview;
            let names = overview.build.iter().flat_map(|build| [&build.job, &build.id]).flatten();
            let label = names.fold(overview.verdict.clone(), |label, name| format!("{label} · {name}"));
            gloo::utils::document().set_title(&format!("{label} · Prowlight"));
            if let Some(link) = snapshot.recent_link.as_ref().filter(|_| matches!(props.input, Some(Input::Url(_)))) {
                saved::add_recent(link, &label);
            }
            if let Some((path, first, last)) = snapshot.anchor.clone().filter(|_| props.route == Route::Failures(None))
            {
                props.command.emit(Command::Go(Route::viewing(Document::File(path), Some((first, last))), false));
            }
            if let Some(only) = self.list.card(0).filter(|_| snapshot.failures == 1).cloned() {
                self.list.set_open(&only.failure.id, true);
            }
        }
        self.snapshot = Some(snapshot);
        self.refresh_setting(context);
    }

    fn act(&mut self, action: Action, context: &Context<Self>) {
        let command = &context.props().command;
        match action {
            Action::Ask(request) => self.ask(context, &request),
            Action::Toggle { id, open } => {
                self.list.set_open(&id, open);
                // The address follows, so that reloading and the back button return to this card.
                route::set_address(&Route::Failures(open.then_some(id)).href(), false);
            }
            Action::Copy(text, what) => command.emit(Command::Copy(text, what)),
            Action::CopyLink(id) => {
                let address = route::address_of(context.props().input.as_ref()) + &Route::Failures(Some(id)).href();
                route::set_address(&address, false);
                command.emit(Command::Copy(address, "the link"));
            }
            Action::Show(document, line) => {
                command.emit(Command::Go(Route::viewing(document, line.map(|line| (line, line))), true))
            }
        }
    }

    fn progress(&self, props: &Props) -> Html {
        let Progress { task, done, total } = &self.progress;
        let percent = (done * 100).checked_div(*total);
        let cancel = props
            .command
            .reform(|_| Command::Stop("Cancelled. Anything shown below is only what had been read.".to_owned()));
        html! {
            <div class="progress">
                <progress aria-label="Progress" max="100" value={percent.map(|percent| percent.to_string())} />
                {text("why", if task.is_empty() { "Starting…".to_owned() } else { task.clone() })}
                {dom::button("Cancel", cancel)}
            </div>
        }
    }

    fn tabs(&self, snapshot: &Snapshot, context: &Context<Self>) -> Html {
        let props = context.props();
        let cards = || failures::view(&self.list, snapshot, &self.setting, &context.link().callback(Msg::List));
        let is_list = snapshot.overview.build.is_none() && !snapshot.overview.runs.is_empty();
        let Some(engine) = props.engine.clone().filter(|_| !is_list) else {
            return cards();
        };
        let (current, body) = match &props.route {
            Route::Failures(_) => (0, cards()),
            Route::Files => (2, html! { <div class="panel"><FileTree {engine} path="" /></div> }),
            // The comparison needs the history, and a log's marks need all the failures.
            Route::Viewer(view, _)
                if !snapshot.complete
                    || view.document == Document::NewLines && snapshot.lookups.history == Lookup::Busy =>
            {
                (1, text("busy", "Reading…"))
            }
            Route::Viewer(view, lines) => (
                if view.document == Document::NewLines { 3 } else { 1 },
                html! { <LogView {engine} view={view.clone()} lines={*lines} command={props.command.clone()} unread_log_bytes={snapshot.lookups.unread_log_bytes} /> },
            ),
        };
        let tabs = [
            (Route::Failures(None), format!("Failures {}", thousands(snapshot.failures as u64))),
            (self.log_route.clone(), "Log".to_owned()),
            (Route::Files, "Files".to_owned()),
            (Route::viewing(Document::NewLines, None), "Compare with green".to_owned()),
        ];
        let tab = |(at, (route, label)): (usize, (Route, String))| html! { <a href={route.href()} aria-current={(at == current).then_some("page")}>{label}</a> };
        html! { <>
            <nav class="tabs" aria-label="Views">
                {for tabs.into_iter().enumerate().map(tab)}
                <button type="button" class="link" onclick={props.command.reform(|_| Command::AddFiles)} title="Add a log, an issues file or a merge log">{"Add files"}</button>
            </nav>
            {body}
        </> }
    }
}

fn shortcut(key: &str, link: &yew::html::Scope<Session>) -> bool {
    let has_cards = dom::element("#filter").is_some();
    match key {
        "1" | "2" | "3" | "4" => {
            dom::element(&format!(".tabs a:nth-of-type({key})")).iter().for_each(|tab| tab.click())
        }
        "/" if has_cards => dom::focus("#filter"),
        "x" if has_cards => link.send_message(Msg::List(Change::ToggleAll)),
        "j" | "k" if has_cards => dom::focus_next("article > details > summary", key == "j"),
        _ => return false,
    }
    true
}
