//! One opened input: its progress, its report, and the tabs over it.

use super::dialogs::Dialog;
use super::engine::Engine;
use super::intake::Picked;
use super::list::{Change, List};
use super::log::{self, LogView};
use super::memory::Memory;
use super::route::{self, Route};
use super::store::{Given, Status, Stop};
use super::tabs::Tabs;
use super::{Command, dom, failures, files, intake, saved, sweep};
use crate::model::{Cause, Error, FailureId};
use crate::protocol::{Answer, Document, Input, Lookup, Progress, Reply, Request, Row, Snapshot};
use crate::ui::card::Setting;
use crate::ui::{Action, Actions, Shared, overview, text};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::window;
use yew::prelude::*;

/// GitHub's clock is not this machine's.
const RESUMPTION_MARGIN_MILLIS: u32 = 2000;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub engine: Option<Shared<Engine>>,
    pub given: Shared<Given>,
    pub baseline: Shared<Picked>,
    pub route: Route,
    pub status: Status,
    pub token: Option<String>,
    pub command: Callback<Command>,
}

pub enum Msg {
    /// To the request that opened the input.
    Heard(Answer),
    /// To something that the user asked for.
    Answered(Answer),
    Act(Action),
    List(Change),
    Key(String),
    Scrolled,
}

#[derive(Clone, Copy)]
enum Arrival {
    Card(FailureId),
    Height(f64),
    Filter,
}

pub struct Session {
    snapshot: Option<Snapshot>,
    progress: Progress,
    preview: Vec<Row>,
    list: List,
    setting: Shared<Setting>,
    /// Why the last thing that the user asked for failed.
    refusal: Option<Error>,
    /// Where to go once the view is drawn.
    arrival: Option<Arrival>,
    /// How far the list was last scrolled.
    list_top: f64,
    /// The tabs lead back to where they were left.
    log_route: Route,
    files_route: Route,
    memory: Shared<Memory>,
    act: Callback<Action>,
    next_draw: Option<Timeout>,
    /// Looks for issues again when GitHub's limit ends.
    resumption: Option<Timeout>,
    _listeners: [EventListener; 2],
}

impl Component for Session {
    type Message = Msg;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let pressed = context.link().callback(Msg::Key);
        let scrolled = context.link().callback(|()| Msg::Scrolled);
        let keys = dom::shortcuts(move |key| {
            let is_used = matches!(key, "1" | "2" | "3" | "4" | "/" | "s" | "x" | "j" | "k");
            is_used.then(|| pressed.emit(key.to_owned())).is_some()
        });
        let mut session = Self {
            snapshot: None,
            progress: Progress::default(),
            preview: Vec::new(),
            list: List::default(),
            setting: Shared::default(),
            refusal: None,
            arrival: None,
            list_top: 0.0,
            files_route: Route::Files(String::new()),
            memory: Shared::default(),
            log_route: Route::viewing(Document::MainLog, None),
            act: context.link().callback(Msg::Act),
            next_draw: None,
            resumption: None,
            _listeners: [keys, EventListener::new(&window(), "scroll", move |_| scrolled.emit(()))],
        };
        session.connect(context);
        session
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        if old.engine != context.props().engine {
            self.connect(context);
        } else if old.route != context.props().route {
            let was_elsewhere = !matches!(old.route, Route::Failures(..));
            let is_return = was_elsewhere && context.props().route == self.list.route();
            if was_elsewhere {
                self.list.draw_from_start();
            }
            self.follow_route(context);
            if is_return {
                self.arrival = Some(Arrival::Height(self.list_top));
            }
        }
        if old.status != context.props().status || old.route != context.props().route {
            self.attend(self.list.current, context);
        }
        // It may have been refused for want of this token.
        self.refusal.take_if(|_| old.token != context.props().token);
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Heard(answer) => return self.hear(answer, context),
            Msg::Answered(answer) => self.take_answer(answer, context),
            Msg::Act(action) => self.act(action, context),
            Msg::List(change @ Change::Filter(_)) => {
                self.change_list(change, context);
                self.note_list();
            }
            Msg::List(change) => self.change_list(change, context),
            Msg::Scrolled => {
                if matches!(context.props().route, Route::Failures(..)) && self.arrival.is_none() {
                    self.list_top = window().scroll_y().unwrap_or_default();
                }
                return false;
            }
            Msg::Key(key) => self.press(&key, context),
        }
        true
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let (props, link) = (context.props(), context.link().clone());
        let is_drawing = self.list.is_drawing();
        self.next_draw = (is_drawing || self.list.is_opening())
            .then(|| Timeout::new(0, move || link.send_message(Msg::List(Change::DrawMore))));
        self.arrival.take_if(|arrival| arrival.reach(is_drawing));
        if props.status == Status::Reading && self.has_whole_report() && !is_drawing {
            props.command.emit(Command::Drawn);
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let props = context.props();
        let is_example = props.given.addressed == Some(Input::Example);
        html! { <>
            if let Status::Stopped(stop) = &props.status { {stopped(stop, &props.command)} }
            if props.status.is_busy() && !self.has_whole_report() { {self.progress(props)} }
            if is_example { <p class="notice example">{"This is an example: a made-up build, to show what Prowlight does."}</p> }
            if let Some(snapshot) = &self.snapshot {
                {overview::heading(&snapshot.overview, &intake::label(&props.given.files), &self.setting)}
                {overview::warnings(&snapshot.overview, &self.setting).unwrap_or_default()}
                if let Some(error) = &self.refusal { <p class="notice warning refusal" role="alert">{&error.message}</p> }
                <div>{overview::timeline(&snapshot.overview, &self.setting)}</div>
                {self.tabs(snapshot, context)}
            } else if !self.preview.is_empty() {
                {log::preview(&self.preview)}
            }
        </> }
    }
}

impl Arrival {
    /// Says whether it could.
    fn reach(self, is_drawing: bool) -> bool {
        match self {
            Self::Card(id) => {
                let card = dom::element(&format!("#card-{id} summary"));
                card.inspect(|card| card.scroll_into_view()).map(|card| card.focus()).is_some()
            }
            Self::Height(_) if is_drawing => false,
            Self::Height(top) => {
                window().scroll_to_with_x_and_y(0.0, top);
                true
            }
            Self::Filter => {
                dom::select("#filter");
                true
            }
        }
    }
}

impl Session {
    fn has_whole_report(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| !snapshot.is_interim)
    }

    /// The input has got its worker, or lost it.
    fn connect(&mut self, context: &Context<Self>) {
        let Props { engine, given, token, .. } = context.props();
        if let Some(engine) = engine {
            let (paths, blobs): (Vec<_>, Vec<_>) =
                given.files.iter().map(|(path, blob)| (Input::File(path.clone()), blob.clone())).unzip();
            let inputs = given.addressed.iter().cloned().chain(paths).collect();
            let request = Request::Open {
                inputs,
                site: engine.site.clone(),
                token: token.clone(),
                choices: given.choices.borrow().clone(),
            };
            engine.ask_with(&request, &blobs, context.link().callback(Msg::Heard));
            self.follow_route(context);
        }
        self.refresh_setting(context);
    }

    fn follow_route(&mut self, context: &Context<Self>) {
        match &context.props().route {
            route @ Route::Viewer(view, _) if view.document != Document::NewLines => self.log_route = route.clone(),
            route @ Route::Files(_) => self.files_route = route.clone(),
            Route::Failures(card, filter) => {
                if *filter != self.list.listing.filter {
                    self.change_list(Change::Filter(filter.clone()), context);
                }
                if let Some(id) = *card {
                    self.change_list(Change::Focus(id), context);
                }
                self.arrival = card.map(Arrival::Card);
            }
            _ => {}
        }
    }

    /// The address follows, so that reloading and the back button return to this card and filter.
    fn note_list(&self) {
        route::replace_address(&self.list.route().href());
    }

    fn attend(&self, opened: Option<FailureId>, context: &Context<Self>) {
        let props = context.props();
        if let (Some(engine), Some(id), Status::Ready) = (&props.engine, opened, &props.status) {
            engine.ask(&Request::Attend(id), context.link().callback(Msg::Answered));
        }
    }

    fn change_list(&mut self, change: Change, context: &Context<Self>) {
        let before = self.list.listing.clone();
        self.list.change(change);
        if let Some(engine) = &context.props().engine
            && self.list.listing != before
        {
            engine.tell(&Request::List(self.list.listing.clone()));
        }
    }

    /// A new setting redraws every card, so it is kept while it is the same.
    fn refresh_setting(&mut self, context: &Context<Self>) {
        let Some(snapshot) = &self.snapshot else { return };
        let props = context.props();
        let setting = Setting {
            repo: snapshot.overview.repo.clone(),
            issues: if props.engine.is_some() { snapshot.lookups.issues.clone() } else { Lookup::Idle },
            has_links: props.given.addressed.is_some(),
            actions: Actions(props.engine.as_ref().map(|_| self.act.clone())),
        };
        if *self.setting != setting {
            self.setting = Shared::new(setting);
        }
    }

    fn hear(&mut self, answer: Answer, context: &Context<Self>) -> bool {
        match answer.reply {
            Ok(Reply::Progress(progress)) if !self.has_whole_report() => self.progress = progress,
            Ok(Reply::Preview(rows)) if self.preview.is_empty() => self.preview = rows,
            Ok(Reply::Snapshot(snapshot)) => self.take_snapshot(*snapshot, context),
            Ok(_) => return false,
            Err(error) => {
                // What it seemed to hold is no report.
                self.snapshot.take_if(|snapshot| snapshot.is_interim);
                context.props().command.emit(Command::Stop(Stop::Failed(error)));
            }
        }
        true
    }

    fn take_answer(&mut self, answer: Answer, context: &Context<Self>) {
        let command = &context.props().command;
        match answer.reply {
            Ok(Reply::Markdown(markdown)) => command.emit(Command::Copy(markdown, "the Markdown")),
            Ok(Reply::Drafts(drafts)) if drafts.is_empty() => {
                command.emit(Command::Toast("Set the repository first.".to_owned()));
                dom::focus("#repo");
            }
            Ok(Reply::Drafts(drafts)) => command.emit(Command::Show(Some(Dialog::Draft(drafts)))),
            Ok(_) => {}
            Err(error) => self.refusal = Some(error),
        }
    }

    fn take_snapshot(&mut self, mut snapshot: Snapshot, context: &Context<Self>) {
        self.list.jobs = snapshot.overview.jobs.as_ref().map_or(0, |(grids, _)| grids.len());
        self.list.take(std::mem::take(&mut snapshot.sections), std::mem::take(&mut snapshot.cards));
        if !snapshot.is_interim && !self.has_whole_report() {
            self.arrive(&snapshot, context.props());
        }
        if !snapshot.is_interim
            && self.snapshot.as_ref().is_none_or(|old| old.is_interim || old.overview.title != snapshot.overview.title)
        {
            take_title(&snapshot, context.props());
        }
        context.props().given.choices.replace(snapshot.choices.clone());
        self.resumption = snapshot.lookups.issues_resume.map(|time| {
            let (wait, act) = ((time as f64 - js_sys::Date::now()).max(0.0) as u32, self.act.clone());
            Timeout::new(wait.saturating_add(RESUMPTION_MARGIN_MILLIS), move || {
                act.emit(Action::Ask(Request::FindIssues))
            })
        });
        self.snapshot = Some(snapshot);
        self.refresh_setting(context);
    }

    /// All of the input has just been read.
    fn arrive(&mut self, snapshot: &Snapshot, props: &Props) {
        if let Some((path, lines)) = snapshot.anchor.clone().filter(|_| props.route == Route::default()) {
            props.command.emit(Command::Amend(Route::viewing(Document::File(path), lines)));
        }
        let first = self.list.listed().next();
        if let (Some(only), 1) = (first, snapshot.overview.failures) {
            self.list.set_open(only, true);
        }
    }

    fn act(&mut self, action: Action, context: &Context<Self>) {
        let Props { engine, given, command, .. } = context.props();
        self.refusal = None;
        match action {
            Action::Ask(request) => {
                _ = engine.as_ref().map(|engine| engine.ask(&request, context.link().callback(Msg::Answered)))
            }
            Action::Toggle { id, open } => {
                self.list.set_open(id, open);
                self.note_list();
                self.attend(self.list.current, context);
            }
            Action::ToggleGroup { id, open } => {
                self.list.set_group_open(id, open);
                self.attend(Some(id).filter(|_| open && !self.has_tabs(context.props())), context);
            }
            Action::ShowIn(build, document, line) => {
                let route = Route::viewing(document, line.map(|line| (line, line)));
                let _ = window()
                    .location()
                    .assign(&(route::address_of(Some(&Input::Url(build.to_string()))) + &route.href()));
            }
            Action::ReadFurther => {
                given.choices.borrow_mut().doublings += 1;
                command.emit(Command::Retry);
            }
            Action::Copy(text, what) => command.emit(Command::Copy(text, what)),
            Action::CopyLink(id) => {
                let address =
                    route::address_of(given.addressed.as_ref()) + &Route::Failures(Some(id), String::new()).href();
                command.emit(Command::Copy(address, "the link"));
            }
            Action::Show(document, line) => {
                let route = Route::viewing(document, line.map(|line| (line, line)));
                self.memory.forget(&route);
                if matches!(context.props().route, Route::Failures(..)) {
                    self.note_list();
                }
                command.emit(Command::Go(route));
            }
            Action::Retry => command.emit(Command::Retry),
            Action::SetToken => command.emit(Command::Show(Some(Dialog::Settings))),
        }
    }

    fn press(&mut self, key: &str, context: &Context<Self>) {
        let props = context.props();
        let shows_cards = matches!(props.route, Route::Failures(..)) || !self.has_tabs(props);
        match key {
            "/" if shows_cards => (self.list.has_filtered, self.arrival) = (true, Some(Arrival::Filter)),
            "/" if matches!(props.route, Route::Files(_)) => dom::select("#filter"),
            "s" => dom::select("#sweep"),
            "x" if shows_cards => self.change_list(Change::ToggleAll, context),
            "j" | "k" if shows_cards => {
                dom::focus_next(".group > details > .row, .group > article .row, [open] > .members .row", key == "j")
            }
            _ if !self.has_tabs(props) => {}
            _ => {
                let tab = key.parse::<usize>().ok().and_then(|number| self.tab_routes().into_iter().nth(number - 1));
                tab.into_iter().for_each(|route| props.command.emit(Command::Go(route)));
            }
        }
    }

    fn progress(&self, props: &Props) -> Html {
        let Progress { task, done, total } = &self.progress;
        let percent = (done * 100).checked_div(*total);
        html! {
            <div class="progress">
                <progress aria-label="Progress" max="100" value={percent.map(|percent| percent.to_string())} />
                {text("why", if task.is_empty() { "Starting…".to_owned() } else { task.clone() })}
                {dom::button("Cancel", props.command.reform(|_| Command::Stop(Stop::Cancelled)))}
            </div>
        }
    }

    /// A list of builds has no files, and without a worker there is no way to them.
    fn has_tabs(&self, props: &Props) -> bool {
        props.engine.is_some() && self.snapshot.as_ref().is_some_and(|snapshot| snapshot.overview.jobs.is_none())
    }

    fn tab_routes(&self) -> [Route; 4] {
        [self.list.route(), self.log_route.clone(), self.files_route.clone(), Route::viewing(Document::NewLines, None)]
    }

    fn tabs(&self, snapshot: &Snapshot, context: &Context<Self>) -> Html {
        let props = context.props();
        let cards = || failures::view(&self.list, snapshot, &self.setting, &context.link().callback(Msg::List));
        let (Some(engine), true) = (props.engine.clone(), self.has_tabs(props)) else { return cards() };
        let (command, memory) = (props.command.clone(), self.memory.clone());
        // A log's marks need all the failures, and the comparison needs the history.
        let lacks_history = snapshot.lookups.history == Lookup::Busy || !snapshot.lookups.have_begun;
        let body = match &props.route {
            Route::Failures(..) => cards(),
            route if snapshot.is_interim || route.is_comparison() && lacks_history => text("busy", "Reading…"),
            Route::Files(words) => files::tab(words, engine, memory, &command),
            Route::Search(text, regex) => {
                html! { <sweep::Results {engine} text={text.clone()} regex={*regex} {command} /> }
            }
            Route::Viewer(view, lines) => html! {
                <LogView {engine} view={view.clone()} lines={*lines} {command} {memory} baseline={props.baseline.clone()}
                    unread_log_bytes={snapshot.lookups.unread_log_bytes} />
            },
        };
        html! { <>
            <Tabs routes={self.tab_routes()} route={props.route.clone()} command={props.command.clone()} />
            {body}
        </> }
    }
}

fn take_title(snapshot: &Snapshot, props: &Props) {
    let title = &snapshot.overview.title;
    gloo::utils::document().set_title(&format!("{title} · Prowlight"));
    if let (Some(link), Some(Input::Url(_))) = (&snapshot.recent_link, &props.given.addressed) {
        saved::add_recent(link, title);
    }
}

/// With the next step that its cause allows.
fn stopped(stop: &Stop, command: &Callback<Command>) -> Html {
    let (may_pass, needs_token) = match stop {
        Stop::Failed(error) => (error.cause.may_pass(), error.cause == Cause::Token),
        Stop::Cancelled | Stop::Crashed(_) => (true, false),
        Stop::NoWorker | Stop::UnreadableFolder => (false, false),
    };
    html! {
        <div class="notice problem" role="alert">
            {stop.message()}{" "}
            if needs_token { {dom::button("Set a token", command.reform(|_| Command::Show(Some(Dialog::Settings))))} }
            if may_pass || needs_token { {dom::button("Try again", command.reform(|_| Command::Retry))} }
        </div>
    }
}
