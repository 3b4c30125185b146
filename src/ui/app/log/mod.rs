//! The log viewer. The worker has the text; this asks it for the rows near the viewport.

mod rows;
mod scale;
mod scroller;
mod tools;

pub use rows::preview;

use super::engine::Engine;
use super::intake::Picked;
use super::route::Route;
use super::{Command, dom};
use crate::model::{Cause, Error};
use crate::protocol::{Answer, Document, Found, Pane, Reply, Request, RequestId, Row, Seek, View};
use crate::ui::Shared;
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use rows::Line;
use scroller::Scroller;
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
    pub unread_log_bytes: u64,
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
    /// From the current line.
    Seek(fn(u32) -> Seek),
    GoTo(String),
    Change(View),
    ToggleWrap,
    Baseline(Picked),
    FetchLargeLogs,
    Reload,
}

pub struct LogView {
    pane: Option<Pane>,
    problem: Option<Error>,
    /// The request for the latest view. Answers to any before it are out of date.
    view_request: RequestId,
    /// The pane is for that view.
    is_current: bool,
    scroller: Scroller,
    /// The rows at hand, from `first` on.
    rows: Vec<Shared<Row>>,
    first: u32,
    are_rows_stale: bool,
    rows_request: Option<RequestId>,
    /// The worker has been told to make searching faster.
    is_prepared: bool,
    /// Where to go when the next pane comes.
    arrival: Option<Seek>,
    /// A row that must be brought into view once it is drawn, since wrapped rows have unknown heights.
    to_reveal: Option<u32>,
    ordinal: Option<u32>,
    wraps: bool,
    typing: Option<Timeout>,
    settling: Option<Timeout>,
    on_answer: Callback<Answer>,
    _listeners: [EventListener; 2],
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
        let mut log = Self {
            pane: None,
            problem: None,
            view_request: RequestId::default(),
            is_current: false,
            scroller: Scroller::default(),
            rows: Vec::new(),
            first: 0,
            are_rows_stale: true,
            rows_request: None,
            is_prepared: false,
            arrival: None,
            to_reveal: None,
            ordinal: None,
            wraps: false,
            typing: None,
            settling: None,
            on_answer: link.callback(Msg::Heard),
            _listeners: [keys, EventListener::new(&gloo::utils::window(), "resize", move |_| resized.emit(()))],
        };
        log.load(props, Picked::new());
        log
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let props = context.props();
        if props.view.document != old.view.document {
            self.load(props, Picked::new());
        } else if props.view != old.view {
            let is_new_search = !props.view.search.is_empty()
                && (&props.view.search, props.view.regex) != (&old.view.search, old.view.regex);
            let here = self.here(props);
            self.arrival = Some(match props.lines.filter(|_| props.lines != old.lines) {
                Some((first, _)) => Seek::Line(first),
                None if is_new_search => Seek::MatchAfter(here.saturating_sub(1)),
                None => Seek::Near(here),
            });
            self.await_view(self.ask(props, &Request::View(props.view.clone())));
        } else if let Some((first, _)) = props.lines.filter(|_| props.lines != old.lines) {
            self.ask(props, &Request::Seek(Seek::Line(first)));
        }
        if props.view.search != old.view.search && self.typing.is_none() {
            dom::set_value("#search", &props.view.search);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Msg) -> bool {
        let (props, link) = (context.props(), context.link().clone());
        let go = |view: View, lines| props.command.emit(Command::Amend(Route::Viewer(view, lines)));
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
                go(View { search: dom::value("#search"), ..props.view.clone() }, props.lines);
            }
            Msg::Step(forward) => {
                link.send_message(Msg::Seek(if forward { Seek::MatchAfter } else { Seek::MatchBefore }))
            }
            Msg::Seek(seek) => _ = self.ask(props, &Request::Seek(seek(self.here(props)))),
            Msg::GoTo(text) => {
                let numbers: Vec<u32> =
                    text.replace(',', "").split('-').filter_map(|number| number.trim().parse().ok()).collect();
                go(props.view.clone(), numbers.iter().min().copied().zip(numbers.iter().max().copied()));
                dom::focus(".lines");
            }
            Msg::Change(view) => go(view, props.lines),
            Msg::ToggleWrap => {
                self.wraps = !self.wraps;
                self.scroller.show(self.scroller.anchor, 0);
            }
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
        self.scroller.rendered(self.first, self.rows.len() as u32);
        if let Some(row) =
            self.to_reveal.filter(|_| !self.are_rows_stale).and_then(|row| self.scroller.row_element(row))
        {
            self.to_reveal = None;
            dom::reveal(&row.query_selector(".line.marked mark").ok().flatten().unwrap_or(row));
        }
        let (anchor, visible) = (self.scroller.anchor, self.scroller.visible_rows());
        let needed = anchor.saturating_sub(if self.to_reveal.is_some() { visible } else { MARGIN / 2 })
            ..(anchor + visible + MARGIN / 2).min(self.scroller.rows);
        let is_covered = self.first <= needed.start && needed.end <= self.first + self.rows.len() as u32;
        if self.rows_request.is_none()
            && !self.has_lost_file()
            && !needed.is_empty()
            && (self.are_rows_stale || !is_covered)
        {
            let first = needed.start.saturating_sub(MARGIN / 2);
            self.rows_request = Some(self.ask(props, &Request::Rows { first, count: needed.end + MARGIN / 2 - first }));
        }
        let is_idle = self.is_current && !self.are_rows_stale && self.rows_request.is_none();
        if is_idle && !self.is_prepared && self.pane.as_ref().is_some_and(|pane| !pane.busy) {
            self.is_prepared = true;
            props.engine.tell(&Request::PrepareSearch);
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (props, link, scroller) = (context.props(), context.link(), &self.scroller);
        let line = |(index, row): (u32, &Shared<Row>)| {
            let is_marked = props.lines.is_some_and(|(first, last)| (first..=last).contains(&row.line));
            html! { <Line key={index} row={row.clone()} {index} {is_marked} /> }
        };
        let marks = |class: &'static str, marks: &[u16]| {
            let path: String = marks.iter().map(|mark| format!("M0 {}h1", mark + 2)).collect();
            html! { <path {class} d={path} /> }
        };
        let marks_one = props.lines.is_some_and(|(first, last)| first == last);
        let digits = self.pane.as_ref().map_or(1, |pane| pane.lines.to_string().len());
        html! {
            <div class="log">
                {tools::view(self, props, link)}
                <div class="frame">
                    <div class={classes!("lines", self.wraps.then_some("wrapped"), marks_one.then_some("marks-one"))} ref={scroller.node.clone()} tabindex="0" role="region" aria-label="Log lines"
                        aria-busy={(!self.is_current || self.pane.as_ref().is_some_and(|pane| pane.busy)).to_string()} style={format!("--digits:{digits}ch")}
                        onscroll={link.callback(|_| Msg::Scrolled)} onclick={link.callback(Msg::Clicked)}>
                        <div style={format!("height:{}px", scroller.scale().height as u32)} />
                        <div class="window" ref={scroller.window.clone()}>{for (self.first..).zip(&self.rows).map(line)}</div>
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

impl LogView {
    /// Starts over with the document, and with a passing run if one is given.
    fn load(&mut self, props: &Props, baseline: Picked) {
        self.pane = None;
        self.rows.clear();
        // Merged lines are few and long, and are read one by one.
        self.wraps = matches!(props.view.document, Document::Follow(_) | Document::NewLines);
        self.scroller.rows = 0;
        self.scroller.show(0, 0);
        self.arrival = props.lines.map(|(first, _)| Seek::Line(first));
        let (baseline, blobs): (Vec<_>, Vec<_>) = baseline.into_iter().unzip();
        let request = Request::Load { view: props.view.clone(), baseline };
        self.await_view(props.engine.ask_with(&request, &blobs, self.on_answer.clone()));
    }

    /// Asking for its rows again would only fail again.
    fn has_lost_file(&self) -> bool {
        self.problem.as_ref().is_some_and(|problem| problem.cause == Cause::Storage)
    }

    fn ask(&self, props: &Props, request: &Request) -> RequestId {
        props.engine.ask(request, self.on_answer.clone())
    }

    fn await_view(&mut self, request: RequestId) {
        self.view_request = request;
        self.rows_request = None;
        self.is_current = false;
        self.is_prepared = false;
        self.ordinal = None;
        self.problem = None;
    }

    /// The marked line if it is on screen, and otherwise the top one.
    fn here(&self, props: &Props) -> u32 {
        let mut rows = (self.first..).zip(&self.rows);
        let marked = rows.clone().find(|(index, row)| {
            props.lines.is_some_and(|(first, _)| row.line == first) && self.scroller.is_visible(*index)
        });
        let travelling = props.lines.filter(|_| self.to_reveal.is_some()).map(|(first, _)| first);
        travelling
            .or_else(|| {
                marked.or_else(|| rows.find(|(index, _)| *index == self.scroller.anchor)).map(|(_, row)| row.line)
            })
            .unwrap_or(0)
    }

    fn hear(&mut self, answer: Answer, props: &Props) -> bool {
        if answer.to < self.view_request {
            return false;
        }
        self.rows_request.take_if(|request| *request == answer.to);
        match answer.reply {
            Ok(Reply::Pane(pane)) => {
                self.is_current = true;
                if self.pane.is_none() {
                    self.arrival = self.arrival.or(pane.start.map(Seek::Line));
                }
                self.take_pane(&pane);
                // A search goes to its first match as soon as it has one.
                let is_ready = |seek: &mut Seek| !matches!(seek, Seek::MatchAfter(_)) || pane.matches > 0 || !pane.busy;
                if let Some(seek) = self.arrival.take_if(is_ready) {
                    self.ask(props, &Request::Seek(seek));
                }
            }
            Ok(Reply::Rows { first, rows }) => self.take_rows(first, rows),
            Ok(Reply::Found(found)) => self.arrive(&found, props),
            Ok(_) => return false,
            Err(error) => {
                self.is_current = true;
                self.problem = Some(error);
            }
        }
        true
    }

    fn take_rows(&mut self, first: u32, rows: Vec<Row>) {
        // A row that is unchanged keeps its elements, and so any selection in them.
        let shared = |(index, row): (u32, Row)| {
            let known = index.checked_sub(self.first).and_then(|at| self.rows.get(at as usize));
            known.filter(|known| ***known == row).cloned().unwrap_or_else(|| Shared::new(row))
        };
        self.rows = (first..).zip(rows).map(shared).collect();
        self.first = first;
        self.are_rows_stale = false;
    }

    fn take_pane(&mut self, pane: &Pane) {
        self.are_rows_stale |= self.pane.as_ref().is_none_or(|old| old.revision != pane.revision);
        if std::mem::replace(&mut self.scroller.rows, pane.rows) != pane.rows {
            self.rows.retain(|_| pane.rows > 0);
            self.scroller.show(self.scroller.anchor, 0);
        }
        self.pane = Some(pane.clone());
    }

    fn arrive(&mut self, found: &Found, props: &Props) {
        found.pane.iter().for_each(|pane| self.take_pane(pane));
        if let Seek::Near(_) = found.seek {
            return self.scroller.show(found.row, 0);
        }
        if self.are_rows_stale || !self.scroller.is_visible(found.row) {
            self.scroller.show(found.row, self.scroller.visible_rows() / 3);
        }
        (self.to_reveal, self.ordinal) = (Some(found.row), found.ordinal);
        if !matches!(found.seek, Seek::Line(_)) {
            props.command.emit(Command::Amend(Route::Viewer(props.view.clone(), Some((found.line, found.line)))));
        }
    }

    fn clicked(&mut self, click: &MouseEvent, props: &Props) {
        let target: web_sys::Element = click.target_unchecked_into();
        let number = |name: &str| target.get_attribute(name)?.parse::<u32>().ok();
        if let Some(line) = number("data-line") {
            let from = props.lines.filter(|_| click.shift_key()).map_or(line, |(first, _)| first);
            props
                .command
                .emit(Command::Amend(Route::Viewer(props.view.clone(), Some((from.min(line), from.max(line))))));
        } else if let Some(line) = number("data-unfold") {
            self.ask(props, &Request::Unfold(line));
        } else if let Ok(Some(minimap)) = target.closest(".minimap") {
            let bounds = minimap.get_bounding_client_rect();
            let share = (f64::from(click.client_y()) - bounds.top()) / bounds.height();
            self.scroller.show((share * f64::from(self.scroller.rows)) as u32, self.scroller.visible_rows() / 2);
        }
    }

    fn key(&mut self, key: &str, context: &Context<Self>) {
        let (view, link) = (&context.props().view, context.link());
        match key {
            "/" => dom::focus("#search"),
            ":" => dom::focus("#line"),
            "n" | "N" => link.send_message(Msg::Step(key == "n")),
            "f" => link.send_message(Msg::Seek(Seek::FailureAfter)),
            "e" => link.send_message(Msg::Change(View { errors_only: !view.errors_only, ..view.clone() })),
            "w" => link.send_message(Msg::ToggleWrap),
            "j" | "k" => self.scroller.scroll_by(if key == "j" { 1.0 } else { -1.0 }),
            "g" | "Home" => self.scroller.show(0, 0),
            _ => {
                self.to_reveal = self.scroller.rows.checked_sub(1);
                self.scroller.show(u32::MAX, self.scroller.visible_rows());
            }
        }
    }
}
