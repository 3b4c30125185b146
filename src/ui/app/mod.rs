//! The page: it takes an input, gives it a worker, and keeps the address in step.
//!
//! Beside anything that has state, write `if` rather than an `Option`: Yew matches children by position,
//! and an absent `Option` takes up none, so its neighbours would be made anew.

mod dialogs;
mod dom;
mod engine;
mod failures;
mod files;
mod intake;
mod list;
mod log;
mod route;
mod saved;
mod session;
mod start;

use crate::protocol::{Input, Request};
use crate::ui::Shared;
use dialogs::{Dialog, Modal};
use engine::{Engine, Program};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use intake::{Intake, Picked};
use route::Route;
use session::Session;
use wasm_bindgen_futures::JsFuture;
use yew::prelude::*;

const SPARE_DELAY_MILLIS: u32 = 200;

/// What the parts of the page ask of the whole.
pub enum Command {
    /// With whether the back button should return to the route before.
    Go(Route, bool),
    /// The text, and what to call it.
    Copy(String, &'static str),
    Toast(String),
    Show(Option<Dialog>),
    AddFiles,
    /// All cards are on screen.
    Drawn,
    /// Ends the work, for this reason.
    Stop(String),
}

pub enum Msg {
    Loaded(Option<Program>),
    Intake(Intake),
    /// The files of a dropped folder, if it could be read, and the turn on which it was dropped.
    Walked(Option<Picked>, u32),
    Example,
    Add(Picked),
    AddressChanged,
    Idle,
    Token(Option<String>),
    Command(Command),
}

/// The input that is open.
#[derive(Default)]
struct Opened {
    addressed: Option<Input>,
    files: Picked,
    engine: Option<Shared<Engine>>,
    problem: Option<String>,
    is_busy: bool,
    /// Its files are not yet known.
    is_walking: bool,
}

pub struct App {
    /// Absent while it loads, and `Some(None)` if it could not.
    program: Option<Option<Program>>,
    /// A worker that is started before it is needed.
    spare: Option<Engine>,
    opened: Option<Opened>,
    /// Counts the inputs, so that each gets a new session.
    turn: u32,
    query: String,
    route: Route,
    token: Option<String>,
    dialog: Option<Dialog>,
    toast: Option<(String, Timeout)>,
    is_hovering: bool,
    command: Callback<Command>,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Msg;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link();
        link.send_future(async { Msg::Loaded(Program::load().await.ok()) });
        let (command, address_changed) = (link.callback(Msg::Command), link.callback(|()| Msg::AddressChanged));
        let mut listeners = intake::listen(link.callback(Msg::Intake));
        listeners.push(EventListener::new(&window(), "popstate", move |_| address_changed.emit(())));
        let keys = command.clone();
        listeners.push(dom::shortcuts(move |key| {
            match key {
                "?" => keys.emit(Command::Show(Some(Dialog::Keys))),
                "u" => dom::focus("#url"),
                _ => return false,
            }
            true
        }));
        Self {
            program: None,
            spare: None,
            opened: route::input().map(|input| Opened { addressed: Some(input), is_busy: true, ..Opened::default() }),
            turn: 0,
            query: route::query(),
            route: Route::current(),
            token: saved::token(),
            dialog: None,
            toast: None,
            is_hovering: false,
            command,
            _listeners: listeners,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Loaded(program) => {
                self.program = Some(program);
                self.start();
            }
            Msg::Intake(Intake::Hover(is_hovering)) => {
                return std::mem::replace(&mut self.is_hovering, is_hovering) != is_hovering;
            }
            Msg::Intake(Intake::Url(url)) => self.visit(Some(Input::Url(url.trim().to_owned())), Picked::new()),
            Msg::Intake(Intake::Files(files)) if files.is_empty() => return false,
            Msg::Intake(Intake::Files(files)) => self.visit(None, files),
            Msg::Intake(Intake::Entries(entries)) => {
                self.replace(Some(Opened { is_busy: true, is_walking: true, ..Opened::default() }));
                let turn = self.turn;
                context.link().send_future(async move { Msg::Walked(intake::walk(entries).await.ok(), turn) });
            }
            // Meanwhile the user has cancelled, or opened something else.
            Msg::Walked(_, turn) if turn != self.turn || !self.is_busy() => return false,
            Msg::Walked(Some(files), _) => self.visit(None, files),
            Msg::Walked(None, _) => {
                let problem = "The browser could not read that folder. Pack it as a zip or tar file, and drop that.";
                self.obey(Command::Stop(problem.to_owned()), context);
            }
            Msg::Example => self.visit(Some(Input::Example), Picked::new()),
            Msg::Add(more) => {
                let Some(opened) = &self.opened else { return false };
                self.open(opened.addressed.clone(), [opened.files.clone(), more].concat());
            }
            Msg::AddressChanged => {
                self.route = Route::current();
                if std::mem::replace(&mut self.query, route::query()) != self.query {
                    match route::input() {
                        Some(input) => self.open(Some(input), Picked::new()),
                        None => self.replace(None),
                    }
                }
            }
            Msg::Idle => {
                self.start();
                return false;
            }
            Msg::Token(token) => {
                self.opened
                    .iter()
                    .flat_map(|opened| &opened.engine)
                    .for_each(|engine| engine.ask(&Request::SetToken(token.clone())));
                self.token = token;
            }
            Msg::Command(command) => self.obey(command, context),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, command) = (context.link(), &self.command);
        let intake = link.callback(Msg::Intake);
        let show = |dialog: Dialog| command.reform(move |_| Command::Show(Some(dialog.clone())));
        let is_viewer = self.opened.is_some() && matches!(self.route, Route::Viewer(..));
        let url = match self.opened.as_ref().and_then(|opened| opened.addressed.as_ref()) {
            Some(Input::Url(url)) => url,
            _ => "",
        };
        html! { <div class={classes!("page", is_viewer.then_some("viewing"), self.is_hovering.then_some("hovering"))}>
            <header class="bar">
                <a class="brand" href={route::base()}><img src="icon.svg" alt="" width="22" height="22" />{"Prowlight"}</a>
                if self.opened.is_some() { {start::opener(url, &intake)} }
                <div class="menu">
                    <button type="button" class="link" onclick={show(Dialog::Keys)}>{"Keys"}</button>
                    <button type="button" class="link" onclick={show(Dialog::Settings)}>{"Settings"}</button>
                </div>
            </header>
            <main aria-busy={if self.is_busy() { "true" } else { "false" }}>
                {match &self.opened {
                    Some(opened) => html! {
                        <Session key={self.turn} engine={opened.engine.clone()} input={opened.addressed.clone()} route={self.route.clone()}
                            files={intake::label(&opened.files)} problem={opened.problem.clone()} command={command.clone()} />
                    },
                    None => html! { <start::Start on={intake} on_example={link.callback(|_| Msg::Example)} /> },
                }}
            </main>
            if let Some(dialog) = self.dialog.clone() {
                <Modal {dialog} command={command.clone()} on_token={link.callback(Msg::Token)} />
            }
            <div class="toast" role="status">{self.toast.as_ref().map(|(text, _)| text.clone())}</div>
        </div> }
    }
}

impl App {
    fn is_busy(&self) -> bool {
        self.opened.as_ref().is_some_and(|opened| opened.is_busy)
    }

    /// Opens an input as a new step in the browser's history.
    fn visit(&mut self, addressed: Option<Input>, files: Picked) {
        route::set_address(&route::address_of(addressed.as_ref().or(Some(&Input::File(String::new())))), true);
        (self.query, self.route) = (route::query(), Route::Failures(None));
        self.open(addressed, files);
    }

    fn open(&mut self, addressed: Option<Input>, files: Picked) {
        self.replace(Some(Opened { addressed, files, is_busy: true, ..Opened::default() }));
        self.start();
    }

    fn replace(&mut self, opened: Option<Opened>) {
        std::mem::replace(&mut self.opened, opened)
            .into_iter()
            .flat_map(|old| old.engine)
            .for_each(|engine| engine.stop());
        self.turn += 1;
        document().set_title("Prowlight");
    }

    fn new_engine(&self) -> Option<Engine> {
        let crashed = |cause: String| {
            Command::Stop(format!(
                "Prowlight's worker crashed ({cause}). It may have run out of memory. Open the input again, or give it to the prowlight command."
            ))
        };
        Engine::start(self.program.as_ref()?.as_ref()?, self.command.reform(crashed)).ok()
    }

    /// Gives a waiting input its worker, or else readies one for the next.
    fn start(&mut self) {
        let Some(program) = &self.program else { return };
        let site = program.as_ref().map(|program| program.site.clone()).unwrap_or_default();
        if !self.opened.as_ref().is_some_and(|opened| opened.is_busy && !opened.is_walking && opened.engine.is_none()) {
            let warm_up = |engine: &Engine| engine.ask(&Request::WarmUp { is_first: self.opened.is_none() });
            self.spare = self.spare.take().or_else(|| self.new_engine().inspect(warm_up));
            return;
        }
        let engine = self.spare.take().or_else(|| self.new_engine());
        let Some(opened) = &mut self.opened else { return };
        let (paths, blobs): (Vec<_>, Vec<_>) =
            opened.files.iter().map(|(path, blob)| (Input::File(path.clone()), blob.clone())).unzip();
        let inputs = opened.addressed.iter().cloned().chain(paths).collect();
        match &engine {
            Some(engine) => engine.ask_with(&Request::Open { inputs, site, token: self.token.clone() }, &blobs),
            None => {
                (opened.is_busy, opened.problem) =
                    (false, Some("Prowlight's worker could not be loaded. Reload the page.".to_owned()))
            }
        }
        opened.engine = engine.map(Shared::new);
    }

    fn obey(&mut self, command: Command, context: &Context<Self>) {
        let link = context.link().clone();
        match command {
            Command::Go(route, is_step) => {
                route::set_address(&route.href(), is_step);
                self.route = route;
            }
            Command::Copy(text, what) => link.send_future(async move {
                // There is no clipboard on plain HTTP.
                let clipboard = Some(window().navigator().clipboard()).filter(|clipboard| !clipboard.is_undefined());
                let written = async { JsFuture::from(clipboard?.write_text(&text)).await.ok() }.await;
                Msg::Command(
                    written
                        .map_or(Command::Show(Some(Dialog::Copy(text))), |_| Command::Toast(format!("Copied {what}."))),
                )
            }),
            Command::Toast(text) if text.is_empty() => self.toast = None,
            Command::Toast(text) => {
                self.toast = Some((
                    text,
                    Timeout::new(2500, move || link.send_message(Msg::Command(Command::Toast(String::new())))),
                ));
            }
            Command::Show(dialog) => self.dialog = dialog,
            Command::AddFiles => intake::pick(false, link.callback(Msg::Add)),
            Command::Drawn => {
                self.opened.iter_mut().for_each(|opened| opened.is_busy = false);
                // Starting a worker now would hold up the painting of the cards.
                Timeout::new(SPARE_DELAY_MILLIS, move || link.send_message(Msg::Idle)).forget();
            }
            Command::Stop(problem) => {
                if let Some(opened) = &mut self.opened {
                    opened.engine.take().inspect(|engine| engine.stop());
                    (opened.is_busy, opened.problem) = (false, opened.problem.take().or(Some(problem)));
                }
            }
        }
    }
}
