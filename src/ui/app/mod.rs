//! The page: it takes an input, gives it a worker, and keeps the address in step.
//!
//! Beside anything that has state, write `if` rather than an `Option`: Yew matches children by position,
//! and an absent `Option` takes up none, so its neighbours would be made anew.

mod dialogs;
pub(super) mod dom;
mod engine;
mod failures;
mod files;
mod filing;
mod intake;
mod list;
mod log;
mod memory;
mod route;
mod saved;
mod session;
mod settings;
mod start;
mod store;
mod sweep;
mod tabs;

use crate::protocol::{Input, Request};
use crate::ui::Shared;
use dialogs::{Dialog, Modal};
use engine::{Engine, Program};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::window;
use intake::{Intake, Picked};
use route::Route;
use saved::TokenWatch;
use session::Session;
use store::{Given, Status, Stop, Store};
use wasm_bindgen_futures::JsFuture;
use web_sys::ScrollRestoration;
use yew::prelude::*;

const SPARE_DELAY_MILLIS: u32 = 200;
const TOAST_MILLIS: u32 = 2500;

/// What the parts of the page ask of the whole.
pub enum Command {
    /// The back button will return to the route before.
    Go(Route),
    /// In place of the route before.
    Amend(Route),
    /// The text, and what to call it.
    Copy(String, &'static str),
    Toast(String),
    Show(Option<Dialog>),
    AddFiles,
    /// Opens the same input again, at the same route.
    Retry,
    /// All cards are on screen.
    Drawn,
    Stop(Stop),
}

pub enum Msg {
    Loaded(Option<Program>),
    Intake(Intake),
    /// The files of a dropped folder, if it could be read, and the turn on which it was dropped.
    Walked(Option<Picked>, u32),
    /// The user takes what was pasted, or dismisses it.
    Paste(bool),
    Clicked(Event),
    Example,
    Add(Picked),
    AddressChanged,
    Idle,
    ToastEnded,
    /// In this tab's settings.
    TokenSaved(Option<String>),
    TokenChanged(Option<String>),
    Command(Command),
}

enum Loading {
    Pending,
    Done(Program),
    Failed,
}

pub struct App {
    store: Store,
    program: Loading,
    /// A worker that is started before it is needed.
    spare: Option<Engine>,
    token: Option<String>,
    token_watch: TokenWatch,
    dialog: Option<Dialog>,
    toast: Option<(String, Timeout)>,
    /// A paste that would replace the open report waits for the user's word.
    stray: Option<Intake>,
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
        let command = link.callback(Msg::Command);
        let address_changed = link.callback(|()| Msg::AddressChanged);
        let mut listeners = intake::listen(link.callback(Msg::Intake));
        listeners.push(EventListener::new(&window(), "popstate", move |_| address_changed.emit(())));
        let clicked = link.callback(Msg::Clicked);
        listeners.push(dom::listen("click", move |click| clicked.emit(click.clone())));
        // Views are drawn after their address is, and find their own places.
        let _ = window().history().and_then(|history| history.set_scroll_restoration(ScrollRestoration::Manual));
        let keys = command.clone();
        listeners.push(dom::shortcuts(move |key| {
            match key {
                "?" => keys.emit(Command::Show(Some(Dialog::Keys))),
                "u" => dom::select("#url"),
                _ => return false,
            }
            true
        }));
        let token = saved::token();
        if token.is_none() {
            // A token that was for one tab has gone with that tab.
            saved::clear_token_cache();
        }
        Self {
            store: Store::from_address(),
            program: Loading::Pending,
            spare: None,
            token,
            token_watch: TokenWatch::new(link.callback(Msg::TokenChanged)),
            dialog: None,
            toast: None,
            stray: None,
            is_hovering: false,
            command,
            _listeners: listeners,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        match message {
            Msg::Loaded(program) => {
                self.program = program.map_or(Loading::Failed, Loading::Done);
                if self.store.opened.is_none() {
                    self.ready_spare();
                }
            }
            Msg::Intake(Intake::Hover(is_hovering)) => {
                return std::mem::replace(&mut self.is_hovering, is_hovering) != is_hovering;
            }
            Msg::Intake(Intake::Url(url)) => self.visit(Input::Url(url.trim().to_owned())),
            Msg::Intake(Intake::Files(files) | Intake::Chosen(files)) if files.is_empty() => return false,
            Msg::Intake(Intake::Chosen(files)) => self.store.visit(Given::new(None, files)),
            Msg::Intake(Intake::Files(files)) => self.store.take_files(files),
            Msg::Intake(Intake::Stray(pasted)) if self.store.has_report() => self.stray = Some(*pasted),
            Msg::Intake(Intake::Stray(pasted)) => context.link().send_message(Msg::Intake(*pasted)),
            Msg::Paste(is_taken) => {
                let pasted = self.stray.take().filter(|_| is_taken);
                context.link().send_message_batch(Vec::from_iter(pasted.map(Msg::Intake)));
            }
            Msg::Clicked(click) => return self.clicked(&click, context),
            Msg::Intake(Intake::Entries(entries)) => {
                self.store.await_folder();
                let turn = self.store.turn;
                context.link().send_future(async move { Msg::Walked(intake::walk(entries).await.ok(), turn) });
            }
            // Meanwhile the user has cancelled, or opened something else.
            Msg::Walked(_, turn)
                if turn != self.store.turn || matches!(self.store.status(), Some(Status::Stopped(_))) =>
            {
                return false;
            }
            Msg::Walked(Some(files), _) => self.store.take_files(files),
            Msg::Walked(None, _) if self.store.has_report() => {
                self.obey(Command::Toast(Stop::UnreadableFolder.message()), context)
            }
            Msg::Walked(None, _) => self.store.stop(Stop::UnreadableFolder),
            Msg::Example => self.visit(Input::Example),
            Msg::Add(more) => self.reopen_with(more),
            Msg::AddressChanged => self.store.follow_address(),
            Msg::Idle => {
                self.ready_spare();
                return false;
            }
            Msg::ToastEnded => self.toast = None,
            Msg::TokenSaved(token) => {
                if token.is_none() && self.token.is_some() {
                    self.token_watch.announce_removal();
                }
                self.take_token(token);
            }
            Msg::TokenChanged(token) => self.take_token(token),
            Msg::Command(command) => self.obey(command, context),
        }
        self.give_worker();
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, command) = (context.link(), &self.command);
        let store = &self.store;
        let intake = link.callback(Msg::Intake);
        let show = |dialog: Dialog| command.reform(move |_| Command::Show(Some(dialog.clone())));
        let is_viewer = store.opened.is_some() && matches!(store.route, Route::Viewer(..));
        let url = match store.opened.as_ref().and_then(|opened| opened.given.addressed.as_ref()) {
            Some(Input::Url(url)) => url,
            _ => "",
        };
        html! { <div class={classes!("page", is_viewer.then_some("viewing"), self.is_hovering.then_some("hovering"), store.is_comparing().then_some("comparing"))}>
            <header class="bar">
                <a class="brand" href={route::base()}><img src="icon.svg" alt="" width="22" height="22" />{"Prowlight"}</a>
                if store.opened.is_some() { {start::opener(url, &intake)} }
                <div class="menu">
                    <button type="button" class="link" onclick={show(Dialog::Keys)}>{"Keys"}</button>
                    <button type="button" class="link" onclick={show(Dialog::Settings)}>{"Settings"}</button>
                </div>
            </header>
            <main aria-busy={store.status().is_some_and(Status::is_busy).to_string()}>
                {match &store.opened {
                    Some(opened) => html! {
                        <Session key={store.turn} engine={opened.engine.clone()} given={opened.given.clone()} route={store.route.clone()}
                            baseline={opened.baseline.clone()} status={opened.status.clone()} token={self.token.clone()} command={command.clone()} />
                    },
                    None => html! { <start::Start on={intake} on_example={link.callback(|_| Msg::Example)} /> },
                }}
            </main>
            if let Some(dialog) = self.dialog.clone() {
                <Modal {dialog} command={command.clone()} on_token={link.callback(Msg::TokenSaved)} />
            }
            if let Some(pasted) = self.stray.as_ref().filter(|_| store.has_report()) {
                {start::offer(pasted, store.is_comparing(), &link.callback(Msg::Paste))}
            }
            <div class="toast" role="status">{self.toast.as_ref().map(|(text, _)| text.clone())}</div>
        </div> }
    }
}

impl App {
    fn visit(&mut self, input: Input) {
        self.store.visit(Given::new(Some(input), Picked::new()));
    }

    /// Says whether to draw again.
    fn clicked(&mut self, click: &Event, context: &Context<Self>) -> bool {
        if dom::is_within(click, ".choices button") {
            let _ = dom::element(".choices:popover-open").map(|menu| menu.hide_popover());
        }
        let is_example =
            self.store.opened.as_ref().is_some_and(|opened| opened.given.addressed == Some(Input::Example));
        let leads_nowhere = is_example && dom::is_within(click, ":is(main, dialog:has(.draft)) a[target]");
        if leads_nowhere {
            click.prevent_default();
            self.dialog = None;
            self.obey(
                Command::Toast("For a real build, this opens GitHub. The example's repository is made up.".to_owned()),
                context,
            );
        }
        leads_nowhere
    }

    fn reopen_with(&mut self, more: Picked) {
        let Some(given) = self.store.opened.as_ref().map(|opened| opened.given.clone()) else { return };
        self.store.open(Shared::new(Given {
            addressed: given.addressed.clone(),
            files: [given.files.clone(), more].concat(),
            choices: given.choices.clone(),
        }));
    }

    fn take_token(&mut self, token: Option<String>) {
        if token == self.token {
            return;
        }
        if self.token.is_some() {
            saved::clear_cache();
        }
        if let Some(engine) = self.store.engine() {
            // The worker may have cached more before it heard.
            let on_answer =
                if token.is_none() { Callback::from(|_| saved::clear_token_cache()) } else { Callback::noop() };
            engine.ask(&Request::SetToken(token.clone()), on_answer);
        }
        self.token = token;
    }

    fn new_engine(&self) -> Option<Engine> {
        let Loading::Done(program) = &self.program else { return None };
        Engine::start(program, self.command.reform(|cause| Command::Stop(Stop::Crashed(cause)))).ok()
    }

    fn ready_spare(&mut self) {
        if self.spare.is_none() {
            self.spare = self.new_engine();
            self.spare.iter().for_each(|spare| spare.tell(&Request::WarmUp { is_first: self.store.opened.is_none() }));
        }
    }

    /// To an input that waits for one.
    fn give_worker(&mut self) {
        let is_waiting = self.store.status() == Some(&Status::Reading) && self.store.engine().is_none();
        if !is_waiting || matches!(self.program, Loading::Pending) {
            return;
        }
        match (self.spare.take().or_else(|| self.new_engine()), &mut self.store.opened) {
            (Some(engine), Some(opened)) => opened.engine = Some(Shared::new(engine)),
            _ => self.store.stop(Stop::NoWorker),
        }
    }

    fn obey(&mut self, command: Command, context: &Context<Self>) {
        let link = context.link().clone();
        match command {
            Command::Go(route) => {
                route::push_address(&route.href());
                self.store.route = route;
            }
            Command::Amend(route) => {
                route::replace_address(&route.href());
                self.store.route = route;
            }
            Command::Copy(text, what) => link.send_future(async move { Msg::Command(copy(text, what).await) }),
            Command::Toast(text) => {
                self.toast = Some((text, Timeout::new(TOAST_MILLIS, move || link.send_message(Msg::ToastEnded))));
            }
            Command::Show(dialog) => self.dialog = dialog,
            Command::AddFiles => intake::pick(false, link.callback(Msg::Add)),
            Command::Retry => self.reopen_with(Picked::new()),
            Command::Drawn => {
                let Some(opened) = self.store.opened.as_mut().filter(|opened| opened.status == Status::Reading) else {
                    return;
                };
                opened.status = Status::Ready;
                opened.engine.iter().for_each(|engine| engine.tell(&Request::LookUp));
                // Starting a worker now would hold up the painting of the cards.
                Timeout::new(SPARE_DELAY_MILLIS, move || link.send_message(Msg::Idle)).forget();
            }
            Command::Stop(stop) => self.store.stop(stop),
        }
    }
}

/// Gives what to tell the user.
async fn copy(text: String, what: &str) -> Command {
    let clipboard = window().navigator().clipboard();
    // There is no clipboard on plain HTTP.
    if clipboard.is_undefined() || JsFuture::from(clipboard.write_text(&text)).await.is_err() {
        return Command::Show(Some(Dialog::Copy(text)));
    }
    Command::Toast(format!("Copied {what}."))
}
