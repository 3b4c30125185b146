//! The log viewer. The worker has the text; this asks it for the rows near the viewport.

mod answers;
mod file;
mod input;
mod rows;
mod scale;
mod scroller;
mod selection;
mod tools;
mod window;

pub use rows::{preview, spans, whole_line};

use super::engine::Engine;
use super::intake::Picked;
use super::memory::Memory;
use super::route::Route;
use super::{Command, dom};
use crate::model::Error;
use crate::protocol::{Answer, Content, Document, Download, Pane, Request, RequestId, Row, Seek, View};
use crate::ui::Shared;
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use rows::Line;
use scroller::Scroller;
use wasm_bindgen::JsCast;
use window::Window;
use yew::prelude::*;

/// Rows kept beyond each edge of the viewport.
const MARGIN: u32 = 30;
const TYPING_MILLIS: u32 = 150;
const SETTLING_MILLIS: u32 = 200;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub engine: Shared<Engine>,
    pub view: View,
    /// The marked lines.
    pub lines: Option<(u32, u32)>,
    pub command: Callback<Command>,
    pub memory: Shared<Memory>,
    /// A new one is a passing run to compare with.
    pub baseline: Shared<Picked>,
    pub unread_log_bytes: u64,
}

impl Props {
    fn route(&self) -> Route {
        Route::Viewer(self.view.clone(), self.lines)
    }

    fn amend(&self, view: View, lines: Option<(u32, u32)>) {
        self.command.emit(Command::Amend(Route::Viewer(view, lines)));
    }
}

pub enum Msg {
    Heard(Answer),
    Scrolled,
    Settle,
    Clicked(MouseEvent),
    Key(String),
    Typed,
    Search,
    /// Enter was pressed in the search box: forward, or back.
    Submit(bool),
    Step(bool),
    NextFailure,
    GoTo(String),
    Change(View),
    ToggleWrap,
    ToggleTools,
    MarkAll,
    ExpandMarked,
    /// The mouse button, on the lines' text or elsewhere.
    Pressed(bool),
    Released(MouseEvent),
    /// The browser's own command.
    Copy(Event),
    CopyMarked,
    Download,
    Baseline(Picked),
    FetchLargeLogs,
    Reload,
}

#[derive(Default)]
pub struct LogView {
    pane: Option<Pane>,
    problem: Option<Error>,
    /// The request for the latest view. Answers to any before it are out of date.
    view_request: RequestId,
    /// The pane is for that view.
    is_current: bool,
    scroller: Scroller,
    window: Window,
    rows_request: Option<RequestId>,
    /// The worker has been told to make searching faster.
    is_prepared: bool,
    /// Where to go. It is asked again with each pane, until the search has got far enough to answer.
    arrival: Option<Seek>,
    seek_request: RequestId,
    /// The lines that have just been marked from here, and so need not be gone to.
    marked: Option<(u32, u32)>,
    /// Steps through the matches that were asked for meanwhile: forward, or back.
    steps: Vec<bool>,
    download: Option<Download>,
    /// On a narrow screen.
    shows_all_tools: bool,
    is_dragging: bool,
    /// A row that must be brought into view once it is drawn, since wrapped rows have unknown heights.
    to_reveal: Option<u32>,
    ordinal: Option<u32>,
    wraps: bool,
    typing: Option<Timeout>,
    settling: Option<Timeout>,
    on_answer: Callback<Answer>,
    _listeners: Vec<EventListener>,
}

impl Component for LogView {
    type Message = Msg;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let (props, link) = (context.props(), context.link());
        let (key, resized) = (link.callback(Msg::Key), link.callback(|()| Msg::Scrolled));
        let keys = dom::shortcuts(move |name| {
            let is_used =
                matches!(name, "/" | ":" | "n" | "N" | "f" | "g" | "G" | "Home" | "End" | "e" | "w" | "j" | "k");
            is_used.then(|| key.emit(name.to_owned())).is_some()
        });
        let copy = link.callback(Msg::Copy);
        let copies = dom::listen("copy", move |event| copy.emit(event.clone()));
        let (pressed, released) = (link.callback(Msg::Pressed), link.callback(Msg::Released));
        let presses = dom::listen("mousedown", move |press| {
            pressed.emit(dom::is_within(press, ".lines .line") && !dom::is_within(press, ".gutter, button"))
        });
        let releases = dom::listen("mouseup", move |release| released.emit(release.clone().unchecked_into()));
        let resizes = EventListener::new(&gloo::utils::window(), "resize", move |_| resized.emit(()));
        let mut log = Self {
            on_answer: link.callback(Msg::Heard),
            _listeners: vec![keys, copies, resizes, presses, releases],
            ..Self::default()
        };
        log.load(props, Picked::new());
        log
    }

    fn destroy(&mut self, context: &Context<Self>) {
        self.remember_place(context.props());
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let props = context.props();
        let own_mark = self.marked.take_if(|_| props.lines != old.lines);
        if props.view.document != old.view.document {
            self.remember_place(old);
            self.load(props, Picked::new());
        } else if props.baseline != old.baseline {
            self.load(props, props.baseline.to_vec());
        } else if props.view != old.view {
            let is_new_search = !props.view.search.is_empty()
                && (&props.view.search, props.view.regex) != (&old.view.search, old.view.regex);
            let here = self.here(props);
            self.arrival = Some(match props.lines.filter(|_| props.lines != old.lines) {
                Some((first, _)) => Seek::Line(first),
                None if is_new_search => Seek::MatchAfter(here.saturating_sub(1)),
                None => Seek::Near(here),
            });
            self.steps.clear();
            self.await_view(self.ask(props, &Request::View(props.view.clone())));
        } else if let Some((first, _)) = props.lines.filter(|_| props.lines != old.lines && props.lines != own_mark) {
            self.seek(Seek::Line(first), props);
        }
        if props.view.search != old.view.search && self.typing.is_none() {
            dom::set_value("#search", &props.view.search);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        let (props, link) = (context.props(), context.link().clone());
        match message {
            Msg::Heard(answer) => return self.hear(answer, props),
            Msg::Scrolled => {
                self.scroller.scrolled();
                self.settling = Some(Timeout::new(SETTLING_MILLIS, move || link.send_message(Msg::Settle)));
            }
            Msg::Settle => return self.scroller.settle(),
            Msg::Clicked(click) => self.clicked(&click, props),
            Msg::Key(key) => self.key(&key, context),
            Msg::Typed => {
                self.typing = Some(Timeout::new(TYPING_MILLIS, move || link.send_message(Msg::Search)));
                return false;
            }
            Msg::Submit(forward) if dom::value("#search") == props.view.search => link.send_message(Msg::Step(forward)),
            Msg::Search | Msg::Submit(_) => {
                self.typing = None;
                props.amend(View { search: dom::value("#search"), ..props.view.clone() }, props.lines);
            }
            Msg::Step(forward) if self.arrival.is_some() => self.steps.push(forward),
            Msg::Step(forward) => self.step(forward, self.here(props), props),
            Msg::NextFailure => self.seek(Seek::FailureAfter(self.here(props)), props),
            Msg::GoTo(text) => self.go_to(&text, props),
            Msg::Change(view) => {
                // The button that did it may be gone.
                if view.filters != props.view.filters {
                    dom::focus(".lines");
                }
                props.amend(view, props.lines);
            }
            Msg::ToggleWrap => {
                self.wraps = !self.wraps;
                props.memory.wraps.set(self.wraps);
                self.scroller.show(self.scroller.anchor, 0);
            }
            Msg::ToggleTools => self.shows_all_tools = !self.shows_all_tools,
            Msg::MarkAll => self.mark(self.pane.as_ref().map(|pane| (1, pane.lines)), props),
            Msg::ExpandMarked => props.lines.iter().for_each(|(line, _)| _ = self.ask(props, &Request::Expand(*line))),
            Msg::Pressed(is_on_text) => {
                self.is_dragging = is_on_text;
                return false;
            }
            Msg::Released(release) => {
                let lines = self.scroller.node.cast().filter(|_| std::mem::take(&mut self.is_dragging));
                lines.and_then(|lines| selection::end_on_line(&lines, &release));
                return false;
            }
            Msg::Copy(event) => self.copy(&event, props),
            Msg::CopyMarked => self.copy_marked(props),
            Msg::Download => match &self.download {
                Some(download) => file::save(download),
                None => _ = self.ask(props, &Request::Download),
            },
            Msg::Baseline(files) => self.load(props, files),
            Msg::FetchLargeLogs => {
                props.engine.tell(&Request::FetchLargeLogs);
                self.load(props, Picked::new());
            }
            // Only a single file is fetched again by itself.
            Msg::Reload if matches!(props.view.document, Document::MainLog | Document::File(_)) => {
                self.load(props, Picked::new())
            }
            Msg::Reload => props.command.emit(Command::Retry),
        }
        true
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        let props = context.props();
        if is_first {
            dom::set_value("#search", &props.view.search);
            dom::focus(".lines");
        }
        let drawn = self.window.range();
        self.scroller.rendered(drawn.start, drawn.len() as u32);
        if let Some(row) =
            self.to_reveal.filter(|_| !self.window.is_stale).and_then(|row| self.scroller.row_element(row))
        {
            self.to_reveal = None;
            dom::reveal(&row.query_selector(".line.marked mark").ok().flatten().unwrap_or(row));
        }
        let (anchor, visible) = (self.scroller.anchor, self.scroller.visible_rows());
        let needed = anchor.saturating_sub(if self.to_reveal.is_some() { visible } else { MARGIN / 2 })
            ..(anchor + visible + MARGIN / 2).min(self.scroller.rows);
        let is_covered = drawn.start <= needed.start && needed.end <= drawn.end;
        if self.rows_request.is_none()
            && !self.has_lost_file()
            && !needed.is_empty()
            && (self.window.is_stale || !is_covered)
        {
            let first = needed.start.saturating_sub(MARGIN / 2);
            self.rows_request = Some(self.ask(props, &Request::Rows { first, count: needed.end + MARGIN / 2 - first }));
        }
        let is_idle = self.is_current && !self.window.is_stale && self.rows_request.is_none();
        if is_idle && !self.is_prepared && self.pane.as_ref().is_some_and(|pane| !pane.busy) {
            self.is_prepared = true;
            props.engine.tell(&Request::PrepareSearch);
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (props, link, scroller) = (context.props(), context.link(), &self.scroller);
        let line = |(index, row): (u32, &Shared<Row>)| {
            let is_marked = props.lines.is_some_and(|(first, last)| (first..=last).contains(&row.line));
            html! { <Line key={index} row={row.clone()} {index} {is_marked} is_parked={!self.window.range().contains(&index)} /> }
        };
        let marks = |class: &'static str, marks: &[u16]| {
            let path: String = marks.iter().map(|mark| format!("M0 {}h1", mark + 2)).collect();
            html! { <path {class} d={path} /> }
        };
        let marks_one = props.lines.is_some_and(|(first, last)| first == last);
        let not_text = self.pane.as_ref().filter(|pane| pane.content != Content::Text);
        let onkeydown = link.batch_callback(|key: KeyboardEvent| {
            let is_all = key.key() == "a" && (key.ctrl_key() || key.meta_key());
            let is_expand = key.key() == "Enter" && !dom::is_within(&key, "a, button");
            (is_all || is_expand)
                .then(|| key.prevent_default())
                .map(|()| if is_all { Msg::MarkAll } else { Msg::ExpandMarked })
        });
        let digits = self.pane.as_ref().map_or(1, |pane| pane.lines.to_string().len());
        html! {
            <div class={classes!("log", self.shows_all_tools.then_some("all-tools"))}>
                {tools::view(self, props, link)}
                if let Some(pane) = not_text { {file::view(pane, self.download.as_ref(), props)} }
                <div class="frame" hidden={not_text.is_some()}>
                    <div class={classes!("lines", self.wraps.then_some("wrapped"), marks_one.then_some("marks-one"))} ref={scroller.node.clone()} tabindex="0" role="region" aria-label="Log lines"
                        aria-busy={(!self.is_current || self.pane.as_ref().is_some_and(|pane| pane.busy)).to_string()} style={format!("--digits:{digits}ch")}
                        onscroll={link.callback(|_| Msg::Scrolled)} onclick={link.callback(Msg::Clicked)} {onkeydown}>
                        <div style={format!("height:{}px", scroller.scale().height as u32)} />
                        <div class="window" ref={scroller.window.clone()}>{for self.window.drawn().map(line)}</div>
                        if self.pane.is_none() && self.problem.is_none() { <p class="busy">{"Reading…"}</p> }
                    </div>
                    if let Some(pane) = &self.pane {
                        <svg class="minimap" viewBox="0 0 1 1000" preserveAspectRatio="none" aria-hidden="true" onclick={link.callback(Msg::Clicked)}>
                            {marks("matches", &pane.match_marks)}{marks("failures", &pane.failure_marks)}
                        </svg>
                    }
                </div>
            </div>
        }
    }
}
