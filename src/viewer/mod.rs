//! The log viewer's engine: which lines of a document are shown, which match, and how they are painted.

mod blocks;
mod document;
pub mod paint;
mod text;

pub use document::{Document, Query};

use crate::model::Error;
use crate::protocol::{Found, Pane, Row, Seek, View};
use crate::scan::{Matcher, colour};
use crate::vocabulary::trouble;
use roaring::RoaringBitmap;
use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

const MARKS: u32 = 250;
const UNFOLDED_LINES: u32 = 200;

#[derive(Default)]
pub struct Viewer {
    state: RefCell<Option<State>>,
    /// Grows with each view that is asked for, and so stops the work for the one before.
    turn: Cell<u32>,
    revision: Cell<u32>,
}

struct State {
    document: Rc<Document>,
    view: View,
    /// `None` for all lines.
    shown: Option<RoaringBitmap>,
    /// By the user. They stay shown until the filters change.
    unfolded: RoaringBitmap,
    matches: RoaringBitmap,
    /// There may be further matches, past the last of these.
    is_searching: bool,
    /// What to mark in the text.
    matcher: Option<Matcher>,
    errors: Vec<Matcher>,
}

impl Viewer {
    /// Ends the work on earlier views. The test that it returns tells whether this one is still wanted.
    pub fn begin(&self) -> impl Fn() -> bool + Copy {
        let turn = self.turn.get() + 1;
        self.turn.set(turn);
        move || self.turn.get() == turn
    }

    /// Publishes the pane as soon as its rows are known, again as matches are found, and when all are.
    pub async fn show(
        &self,
        document: Rc<Document>,
        view: &View,
        is_wanted: impl Fn() -> bool,
        publish: impl Fn(Pane),
    ) -> Result<(), Error> {
        let go_on = |_: &RoaringBitmap| if is_wanted() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let shown = shown_lines(&document, view, &go_on).await?;
        if !is_wanted() {
            return Ok(());
        }
        // A search that is not valid leaves the lines on screen.
        let matcher = (!view.search.is_empty()).then(|| Matcher::new(&view.search, view.regex));
        let problem = matcher.as_ref().and_then(|matcher| matcher.as_ref().err()).cloned();
        let matcher = matcher.and_then(Result::ok);
        let is_searching = matcher.is_some();
        let matcher = matcher.or_else(|| Matcher::any_of(&[&document.names[..], &document.learned].concat()).ok());
        let before = self.state.take().filter(|state| Rc::ptr_eq(&state.document, &document));
        let alike = before.as_ref().filter(|state| state.view.filters_as(view));
        let unfolded = alike.map_or_default(|state| state.unfolded.clone());
        self.state.replace(Some(State {
            document: document.clone(),
            view: view.clone(),
            shown: shown.map(|shown| shown | &unfolded),
            unfolded,
            matches: RoaringBitmap::new(),
            is_searching,
            matcher,
            errors: before.map_or_else(|| document.error_matchers(), |state| Ok(state.errors))?,
        }));
        let update = |matches: &RoaringBitmap, busy: bool| {
            if let Some(state) = self.state.borrow_mut().as_mut().filter(|_| is_wanted()) {
                state.matches = state.shown.as_ref().map_or_else(|| matches.clone(), |shown| shown & matches);
                state.is_searching = busy;
                publish(state.pane(self.revision.get()));
            }
            go_on(matches)
        };
        self.revision.set(self.revision.get() + 1);
        let query = Query::Pattern(view.search.clone(), view.regex);
        let matches =
            if is_searching { document.find(&query, &|partial| update(partial, true)).await? } else { Rc::default() };
        let _ = update(&matches, false);
        problem.map_or(Ok(()), Err)
    }

    /// Makes later searches of the document faster, unless another view is asked for meanwhile.
    pub async fn prepare_search(&self) {
        let turn = self.turn.get();
        if let Some(document) = self.document() {
            document.prepare_search(|| self.turn.get() == turn).await;
        }
    }

    pub fn rows(&self, first: u32, count: u32) -> Result<Vec<Row>, Error> {
        let mut state = self.state.borrow_mut();
        let Some(state) = state.as_mut() else { return Ok(Vec::new()) };
        let lines: Vec<u32> = (first..first.saturating_add(count)).map_while(|row| state.line_at(row)).collect();
        let mut above = first.checked_sub(1).and_then(|row| state.line_at(row)).unwrap_or(0);
        let texts = state.document.read(&lines)?;
        let is_merged = !state.document.origins.is_empty();
        let row = |(line, text): (u32, Vec<u8>)| Row {
            line,
            origin: state.document.origins.get(line as usize - 1).cloned(),
            spans: paint::spans(
                &if is_merged { paint::with_dim_header(&text) } else { text.clone() },
                state.matcher.as_mut(),
            ),
            folded_above: line - std::mem::replace(&mut above, line) - 1,
            failure: state.document.failures.contains(line),
            expands: text::expands(&text),
            error: is_error(&mut state.errors, colour::strip(&text, &mut Vec::new())),
        };
        Ok(lines.into_iter().zip(texts).map(row).collect())
    }

    /// Nothing, also where the answer depends on text that has yet to be searched.
    pub fn seek(&self, seek: Seek) -> Option<Found> {
        let mut state = self.state.borrow_mut();
        let state = state.as_mut()?;
        let after = |lines: &RoaringBitmap, line: u32| lines.select(lines.rank(line) as u32).or(lines.min());
        let line = match seek {
            Seek::Line(line) => line.clamp(1, state.document.lines().max(1)),
            Seek::Near(line) => match &state.shown {
                Some(shown) => shown.range(line..).next().or(shown.max())?,
                None => line.clamp(1, state.document.lines().max(1)),
            },
            Seek::MatchAfter(line) | Seek::MatchBefore(line)
                if state.is_searching && state.matches.max() <= Some(line) =>
            {
                return None;
            }
            Seek::MatchBefore(line) if state.is_searching => state.matches.range(..line).next_back()?,
            Seek::MatchAfter(line) => after(&state.matches, line)?,
            Seek::MatchBefore(line) => state.matches.range(..line).next_back().or(state.matches.max())?,
            Seek::FailureAfter(line) => after(&state.document.failures, line)?,
        };
        let was_hidden = state.shown.as_mut().is_some_and(|shown| shown.insert(line));
        self.revision.update(|revision| revision + u32::from(was_hidden));
        let row = state.shown.as_ref().map_or(line, |shown| shown.rank(line) as u32) - 1;
        let ordinal = state.matches.contains(line).then(|| state.matches.rank(line) as u32);
        Some(Found { pane: was_hidden.then(|| state.pane(self.revision.get())), seek, line, row, ordinal })
    }

    pub fn document(&self) -> Option<Rc<Document>> {
        self.state.borrow().as_ref().map(|state| state.document.clone())
    }

    pub fn unfold(&self, line: u32) -> Option<Pane> {
        let mut state = self.state.borrow_mut();
        let state = state.as_mut()?;
        let shown = state.shown.as_mut()?;
        let above = shown.range(..line).next_back().unwrap_or(0);
        state.unfolded.insert_range(line.saturating_sub(UNFOLDED_LINES).max(above + 1)..line);
        *shown |= &state.unfolded;
        self.revision.set(self.revision.get() + 1);
        Some(state.pane(self.revision.get()))
    }
}

fn is_error(matchers: &mut [Matcher], line: &[u8]) -> bool {
    matchers.iter_mut().any(|errors| errors.is_in(line)) && !trouble::is_false_alarm(line)
}

/// Each filter that keeps lines adds to them; each that hides takes away, also from the context.
async fn shown_lines(
    document: &Document,
    view: &View,
    go_on: &dyn Fn(&RoaringBitmap) -> ControlFlow<()>,
) -> Result<Option<RoaringBitmap>, Error> {
    if !view.is_filtered() {
        let has_folds = !document.folded.is_empty() && view.search.is_empty();
        return Ok(has_folds.then(|| RoaringBitmap::from_iter(1..=document.lines()) - &document.folded));
    }
    let (mut kept, mut hidden) = (None, RoaringBitmap::new());
    for filter in &view.filters {
        let lines = document.find(&Query::Pattern(filter.pattern.clone(), filter.regex), go_on).await?;
        *if filter.hide { &mut hidden } else { kept.get_or_insert_default() } |= &*lines;
    }
    let context = view.context_lines().unwrap_or(0);
    if view.errors_only {
        let errors = &*document.find(&Query::Errors, go_on).await? | &document.failures;
        kept = Some(kept.map_or(errors.clone(), |kept| kept & errors));
    }
    let mut shown = RoaringBitmap::new();
    match kept.map(|kept| kept - &hidden) {
        Some(kept) if context == 0 => shown = kept,
        Some(kept) => kept.iter().for_each(|line| {
            shown
                .insert_range(line.saturating_sub(context).max(1)..=line.saturating_add(context).min(document.lines()));
        }),
        None => drop(shown.insert_range(1..=document.lines())),
    }
    Ok(Some(shown - hidden))
}

impl State {
    fn line_at(&self, row: u32) -> Option<u32> {
        match &self.shown {
            Some(shown) => shown.select(row),
            None => (row < self.document.lines()).then(|| row + 1),
        }
    }

    fn pane(&self, revision: u32) -> Pane {
        let rows = self.shown.as_ref().map_or(self.document.lines(), |shown| shown.len() as u32);
        let marks = |lines: &RoaringBitmap| {
            let start = |mark: u32| {
                self.line_at((u64::from(rows) * u64::from(mark)).div_ceil(MARKS.into()) as u32).unwrap_or(u32::MAX)
            };
            let is_marked = |mark: &u32| lines.range(start(*mark)..start(mark + 1)).next().is_some();
            (0..MARKS)
                .filter(|_| !lines.is_empty())
                .filter(is_marked)
                .map(|mark| (mark * 1000 / MARKS) as u16)
                .collect()
        };
        Pane {
            revision,
            title: self.document.title.clone(),
            content: self.document.content,
            is_main_log: self.document.is_main_log,
            busy: self.is_searching,
            lines: self.document.lines(),
            rows,
            matches: self.matches.len() as u32,
            failure_marks: marks(&self.document.failures),
            match_marks: marks(&self.matches),
            start: self.document.start,
            learned: self.document.learned.clone(),
            omissions: self.document.omissions.clone(),
        }
    }
}
