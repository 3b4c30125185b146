//! One opened input: its progress, its report, and the tabs over it.

mod answers;
mod input;
mod progress;
mod view;

use super::engine::Engine;
use super::intake::Picked;
use super::list::{Change, List};
use super::memory::Memory;
use super::route::{self, Route};
use super::store::{Given, Status};
use super::{Command, dom, intake, log};
use crate::model::{Error, FailureId};
use crate::protocol::{Answer, Document, Input, Lookup, Request, Row, Snapshot};
use crate::ui::card::Setting;
use crate::ui::{Action, Actions, Shared, overview};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::window;
use yew::prelude::*;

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
    progress: Shared<progress::Feed>,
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
            progress: Shared::default(),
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
            if let Status::Stopped(stop) = &props.status { {view::stopped(stop, &props.command)} }
            if props.status.is_busy() && !self.has_whole_report() { <progress::Bar feed={self.progress.clone()} command={props.command.clone()} /> }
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
}
