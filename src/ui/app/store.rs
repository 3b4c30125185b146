//! What is open, how far it has got, and what is shown of it.

use super::engine::Engine;
use super::intake::Picked;
use super::route::{self, Route};
use crate::model::Error;
use crate::protocol::{Choices, Input};
use crate::ui::Shared;
use std::cell::RefCell;

const REMEMBERED_INPUTS: usize = 20;

pub struct Store {
    pub route: Route,
    pub opened: Option<Opened>,
    /// Counts the inputs, so that each gets a new session.
    pub turn: u32,
    /// The address's query, as of the open input.
    query: String,
    /// The latest inputs by their queries, so that the back button finds their files again.
    visited: Vec<(String, Shared<Given>)>,
}

pub struct Opened {
    pub given: Shared<Given>,
    /// Absent until the worker has loaded, and after it has been stopped.
    pub engine: Option<Shared<Engine>>,
    pub status: Status,
    /// The passing run that was last dropped on the comparison.
    pub baseline: Shared<Picked>,
}

/// What the user gave.
#[derive(Default)]
pub struct Given {
    pub addressed: Option<Input>,
    pub files: Picked,
    pub choices: RefCell<Choices>,
}

impl Given {
    pub fn new(addressed: Option<Input>, files: Picked) -> Self {
        Self { addressed, files, choices: RefCell::default() }
    }
}

#[derive(Clone, PartialEq)]
pub enum Status {
    /// The files of a dropped folder are not yet known.
    Walking,
    /// Until all cards are drawn.
    Reading,
    Ready,
    Stopped(Stop),
}

#[derive(Clone, PartialEq)]
pub enum Stop {
    Failed(Error),
    Cancelled,
    Crashed(String),
    NoWorker,
    UnreadableFolder,
}

impl Status {
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Walking | Self::Reading)
    }
}

impl Stop {
    pub fn message(&self) -> String {
        match self {
            Self::Failed(error) => error.to_string(),
            Self::Cancelled => "Cancelled. Anything shown below is only what had been read.".to_owned(),
            Self::Crashed(cause) => format!(
                "Prowlight's worker crashed ({cause}). It may have run out of memory. \
                 Open the input again, or give it to the prowlight command."
            ),
            Self::NoWorker => "Prowlight's worker could not be loaded. Reload the page.".to_owned(),
            Self::UnreadableFolder => {
                "The browser could not read that folder. Pack it as a zip or tar file, and drop that.".to_owned()
            }
        }
    }
}

impl Store {
    pub fn from_address() -> Self {
        let mut store =
            Self { route: Route::current(), opened: None, turn: 0, query: route::query(), visited: Vec::new() };
        store.open_address();
        store
    }

    pub fn status(&self) -> Option<&Status> {
        self.opened.as_ref().map(|opened| &opened.status)
    }

    pub fn engine(&self) -> Option<&Engine> {
        self.opened.as_ref()?.engine.as_deref()
    }

    /// After the back or forward button, or a click on a link within the page.
    pub fn follow_address(&mut self) {
        self.route = Route::current();
        if self.query != route::query() {
            self.query = route::query();
            self.open_address();
        }
    }

    fn open_address(&mut self) {
        let known = self.visited.iter().find(|(query, _)| *query == self.query).map(|(_, given)| given.clone());
        match known.or_else(|| Some(Shared::new(Given::new(Some(route::input()?), Picked::new())))) {
            Some(given) => self.open(given),
            None => self.replace(None),
        }
    }

    /// Opens an input as a new step in the browser's history.
    pub fn visit(&mut self, given: Given) {
        route::push_address(&route::address_of(given.addressed.as_ref().or(Some(&Input::File(String::new())))));
        self.query = route::query();
        self.route = Route::default();
        self.open(Shared::new(given));
    }

    pub fn open(&mut self, given: Shared<Given>) {
        self.visited.retain(|(query, _)| *query != self.query);
        self.visited.truncate(REMEMBERED_INPUTS - 1);
        self.visited.insert(0, (self.query.clone(), given.clone()));
        self.replace(Some(Opened { given, engine: None, status: Status::Reading, baseline: Shared::default() }));
    }

    pub fn await_folder(&mut self) {
        if !self.is_comparing() {
            let (given, baseline) = Default::default();
            self.replace(Some(Opened { given, engine: None, status: Status::Walking, baseline }));
        }
    }

    pub fn has_report(&self) -> bool {
        self.status() == Some(&Status::Ready)
    }

    pub fn is_comparing(&self) -> bool {
        self.has_report() && self.route.is_comparison()
    }

    /// On the comparison they are the passing run, and anywhere else a new input.
    pub fn take_files(&mut self, files: Picked) {
        match (self.is_comparing(), &mut self.opened) {
            (true, Some(opened)) => opened.baseline = Shared::new(files),
            _ => self.visit(Given::new(None, files)),
        }
    }

    /// The first reason stays.
    pub fn stop(&mut self, stop: Stop) {
        let Some(opened) = &mut self.opened else { return };
        if let Some(engine) = opened.engine.take() {
            engine.stop();
        }
        if !matches!(opened.status, Status::Stopped(_)) {
            opened.status = Status::Stopped(stop);
        }
    }

    fn replace(&mut self, opened: Option<Opened>) {
        self.stop(Stop::Cancelled);
        self.opened = opened;
        self.turn += 1;
        gloo::utils::document().set_title("Prowlight");
    }
}
