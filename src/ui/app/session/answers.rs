//! What a session does with its worker's answers.

use super::{Props, Session};
use crate::protocol::{Answer, Document, Input, Reply, Request, Snapshot};
use crate::ui::Action;
use crate::ui::app::dialogs::Dialog;
use crate::ui::app::route::Route;
use crate::ui::app::store::Stop;
use crate::ui::app::{Command, dom, saved};
use gloo::timers::callback::Timeout;
use yew::prelude::*;

/// GitHub's clock is not this machine's.
const RESUMPTION_MARGIN_MILLIS: u32 = 2000;

impl Session {
    pub(super) fn hear(&mut self, answer: Answer, context: &Context<Self>) -> bool {
        match answer.reply {
            Ok(Reply::Progress(progress)) => {
                self.progress.tell(progress);
                return false;
            }
            Ok(Reply::Preview(rows)) if self.preview.is_empty() => self.preview = rows,
            Ok(Reply::Snapshot(snapshot)) => self.take_snapshot(*snapshot, context),
            Ok(_) => return false,
            Err(error) => {
                // What it seemed to hold is no report.
                self.snapshot.take_if(|snapshot| snapshot.is_interim);
                context.props().command.emit(Command::Stop(Stop::Failed(error)));
            }
        }
        true
    }

    pub(super) fn take_answer(&mut self, answer: Answer, context: &Context<Self>) {
        let command = &context.props().command;
        match answer.reply {
            Ok(Reply::Markdown(markdown)) => command.emit(Command::Copy(markdown, "the Markdown")),
            Ok(Reply::Drafts(drafts)) if drafts.is_empty() => {
                command.emit(Command::Toast("Set the repository first.".to_owned()));
                dom::focus("#repo");
            }
            Ok(Reply::Drafts(drafts)) => command.emit(Command::Show(Some(Dialog::Draft(drafts)))),
            Ok(_) => {}
            Err(error) => self.refusal = Some(error),
        }
    }

    fn take_snapshot(&mut self, mut snapshot: Snapshot, context: &Context<Self>) {
        self.list.jobs = snapshot.overview.jobs.as_ref().map_or(0, |(grids, _)| grids.len());
        self.list.take(std::mem::take(&mut snapshot.sections), std::mem::take(&mut snapshot.cards));
        if !snapshot.is_interim && !self.has_whole_report() {
            self.arrive(&snapshot, context.props());
        }
        if !snapshot.is_interim
            && self.snapshot.as_ref().is_none_or(|old| old.is_interim || old.overview.title != snapshot.overview.title)
        {
            take_title(&snapshot, context.props());
        }
        context.props().given.choices.replace(snapshot.choices.clone());
        self.resumption = snapshot.lookups.issues_resume.map(|time| {
            let (wait, act) = ((time as f64 - js_sys::Date::now()).max(0.0) as u32, self.act.clone());
            Timeout::new(wait.saturating_add(RESUMPTION_MARGIN_MILLIS), move || {
                act.emit(Action::Ask(Request::FindIssues))
            })
        });
        self.snapshot = Some(snapshot);
        self.refresh_setting(context);
    }

    /// All of the input has just been read.
    fn arrive(&mut self, snapshot: &Snapshot, props: &Props) {
        if let Some((path, lines)) = snapshot.anchor.clone().filter(|_| props.route == Route::default()) {
            props.command.emit(Command::Amend(Route::viewing(Document::File(path), lines)));
        }
        let first = self.list.listed().next();
        if let (Some(only), 1) = (first, snapshot.overview.failures) {
            self.list.set_open(only, true);
        }
    }
}

fn take_title(snapshot: &Snapshot, props: &Props) {
    let title = &snapshot.overview.title;
    gloo::utils::document().set_title(&format!("{title} · Prowlight"));
    if let (Some(link), Some(Input::Url(_))) = (&snapshot.recent_link, &props.given.addressed) {
        saved::add_recent(link, title);
    }
}
