//! What the viewer asks of the worker, and what it does with the answers.

use super::window::Window;
use super::{LogView, Props, file, selection};
use crate::model::Cause;
use crate::protocol::{Answer, Content, Document, Found, Pane, Reply, Request, RequestId, Seek};
use crate::ui::app::Command;
use crate::ui::app::dialogs::Dialog;
use crate::ui::app::intake::Picked;

impl LogView {
    /// Starts over with the document, and with a passing run if one is given.
    pub(super) fn load(&mut self, props: &Props, baseline: Picked) {
        (self.pane, self.download, self.to_reveal) = (None, None, None);
        self.window = Window::default();
        // Merged lines are few and long, and are read one by one.
        self.wraps =
            props.memory.wraps.get() || matches!(props.view.document, Document::Follow(_) | Document::NewLines);
        self.scroller.rows = 0;
        self.scroller.show(0, 0);
        // A mark does not bring back a line that the filters hide.
        let marked =
            props.lines.map(|(first, _)| if props.view.is_filtered() { Seek::Near(first) } else { Seek::Line(first) });
        self.arrival = props.memory.place_of(&props.route()).map(Seek::Near).or(marked);
        let (baseline, blobs): (Vec<_>, Vec<_>) = baseline.into_iter().unzip();
        let request = Request::Load { view: props.view.clone(), baseline };
        self.await_view(props.engine.ask_with(&request, &blobs, self.on_answer.clone()));
    }

    pub(super) fn remember_place(&self, props: &Props) {
        if let Some(top) = self.window.get(self.scroller.anchor) {
            props.memory.leave(props.route(), top.line);
        }
    }

    /// Asking for its rows again would only fail again.
    pub(super) fn has_lost_file(&self) -> bool {
        self.problem.as_ref().is_some_and(|problem| problem.cause == Cause::Storage)
    }

    pub(super) fn ask(&self, props: &Props, request: &Request) -> RequestId {
        props.engine.ask(request, self.on_answer.clone())
    }

    pub(super) fn await_view(&mut self, request: RequestId) {
        self.view_request = request;
        self.rows_request = None;
        self.is_current = false;
        self.is_prepared = false;
        self.ordinal = None;
        self.problem = None;
    }

    pub(super) fn seek(&mut self, seek: Seek, props: &Props) {
        self.arrival = Some(seek);
        if self.is_current {
            self.seek_request = self.ask(props, &Request::Seek(seek));
        }
    }

    pub(super) fn step(&mut self, forward: bool, from: u32, props: &Props) {
        self.seek(if forward { Seek::MatchAfter(from) } else { Seek::MatchBefore(from) }, props);
    }

    /// The marked line if any of it is on screen or on its way there, and otherwise the top one.
    pub(super) fn here(&self, props: &Props) -> u32 {
        let is_near = |line: &u32| {
            self.to_reveal.is_some() || self.window.index_of(*line).is_some_and(|row| self.scroller.shows_some_of(row))
        };
        let top = || self.window.get(self.scroller.anchor).map(|row| row.line);
        // On a busy machine, the next key can come before a mark has got back here through the address.
        self.marked.or(props.lines).map(|(first, _)| first).filter(is_near).or_else(top).unwrap_or(0)
    }

    pub(super) fn hear(&mut self, answer: Answer, props: &Props) -> bool {
        if answer.to < self.view_request {
            return false;
        }
        self.rows_request.take_if(|request| *request == answer.to);
        let is_sought = answer.to == self.seek_request;
        match answer.reply {
            Ok(Reply::Pane(pane)) => self.take_new_pane(&pane, props),
            Ok(Reply::Rows { first, rows }) => {
                let selected = selection::ends().into_iter().flatten().map(|(index, _)| index);
                self.window.take(first, rows, &Vec::from_iter(selected));
            }
            Ok(Reply::Found(found)) if is_sought => self.arrive(&found, props),
            Ok(Reply::Found(found)) => found.pane.iter().for_each(|pane| self.take_pane(pane)),
            Ok(Reply::Done) if is_sought && self.pane.as_ref().is_some_and(|pane| !pane.busy) => {
                self.arrival = None;
                self.steps.clear();
            }
            Ok(Reply::Excerpt(text)) => props.command.emit(Command::Copy(text, "the lines")),
            Ok(Reply::WholeLine(line)) => props.command.emit(Command::Show(Some(Dialog::Line(line)))),
            Ok(Reply::Download(download)) => {
                if self.pane.as_ref().is_some_and(|pane| pane.content != Content::Image) {
                    file::save(&download);
                }
                self.download = Some(download);
            }
            Ok(_) => return false,
            Err(error) => {
                self.is_current = true;
                self.problem = Some(error);
            }
        }
        true
    }

    fn take_new_pane(&mut self, pane: &Pane, props: &Props) {
        self.is_current = true;
        if self.pane.is_none() {
            self.arrival = self.arrival.or(pane.start.map(Seek::Line));
            if pane.content == Content::Image {
                self.ask(props, &Request::Download);
            }
        }
        self.take_pane(pane);
        if let Some(seek) = self.arrival {
            self.seek(seek, props);
        }
    }

    fn take_pane(&mut self, pane: &Pane) {
        if std::mem::replace(&mut self.scroller.rows, pane.rows) != pane.rows {
            self.scroller.show(self.scroller.anchor, 0);
        }
        if pane.rows == 0 {
            self.window = Window::default();
        } else if self.pane.as_ref().is_none_or(|old| old.revision != pane.revision) {
            self.window.is_stale = true;
        }
        self.pane = Some(pane.clone());
    }

    fn arrive(&mut self, found: &Found, props: &Props) {
        self.arrival = None;
        found.pane.iter().for_each(|pane| self.take_pane(pane));
        if let Seek::Near(_) = found.seek {
            self.scroller.show(found.row, 0);
        } else {
            if self.window.is_stale || !self.scroller.shows_all_of(found.row) {
                self.scroller.show(found.row, self.scroller.visible_rows() / 3);
            }
            (self.to_reveal, self.ordinal) = (Some(found.row), found.ordinal);
        }
        if !matches!(found.seek, Seek::Line(_) | Seek::Near(_)) {
            self.mark(Some((found.line, found.line)), props);
        }
        if !self.steps.is_empty() {
            let forward = self.steps.remove(0);
            self.step(forward, found.line, props);
        }
    }
}
