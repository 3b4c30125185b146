//! Draws a session's tabs, and why it stopped.

use super::{Msg, Props, Session};
use crate::model::Cause;
use crate::protocol::{Document, Lookup, Snapshot};
use crate::ui::app::dialogs::Dialog;
use crate::ui::app::log::LogView;
use crate::ui::app::route::Route;
use crate::ui::app::store::Stop;
use crate::ui::app::tabs::Tabs;
use crate::ui::app::{Command, dom, failures, files, sweep};
use crate::ui::text;
use yew::prelude::*;

impl Session {
    /// A list of builds has no files, and without a worker there is no way to them.
    pub(super) fn has_tabs(&self, props: &Props) -> bool {
        props.engine.is_some() && self.snapshot.as_ref().is_some_and(|snapshot| snapshot.overview.jobs.is_none())
    }

    pub(super) fn tab_routes(&self) -> [Route; 4] {
        [self.list.route(), self.log_route.clone(), self.files_route.clone(), Route::viewing(Document::NewLines, None)]
    }

    pub(super) fn tabs(&self, snapshot: &Snapshot, context: &Context<Self>) -> Html {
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

/// With the next step that its cause allows.
pub(super) fn stopped(stop: &Stop, command: &Callback<Command>) -> Html {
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
