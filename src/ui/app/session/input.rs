//! A session's buttons and keys.

use super::{Arrival, Msg, Props, Session};
use crate::protocol::Input;
use crate::ui::Action;
use crate::ui::app::dialogs::Dialog;
use crate::ui::app::list::Change;
use crate::ui::app::route::{self, Route};
use crate::ui::app::{Command, dom};
use gloo::utils::window;
use yew::prelude::*;

impl Session {
    pub(super) fn act(&mut self, action: Action, context: &Context<Self>) {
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
                self.attend((open && !self.has_tabs(context.props())).then_some(id), context);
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

    pub(super) fn press(&mut self, key: &str, context: &Context<Self>) {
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
}
