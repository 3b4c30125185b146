//! How far the reading has got. It changes often, so it is drawn without the report below it.

use crate::protocol::Progress;
use crate::ui::app::store::Stop;
use crate::ui::app::{Command, dom};
use crate::ui::{Shared, text};
use std::cell::RefCell;
use yew::prelude::*;

#[derive(Default)]
pub struct Feed {
    latest: RefCell<Progress>,
    bar: RefCell<Option<UseForceUpdateHandle>>,
}

impl Feed {
    pub fn tell(&self, progress: Progress) {
        self.latest.replace(progress);
        self.bar.take().inspect(UseForceUpdateHandle::force_update);
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub feed: Shared<Feed>,
    pub command: Callback<Command>,
}

#[component]
pub fn Bar(Props { feed, command }: &Props) -> Html {
    feed.bar.replace(Some(use_force_update()));
    let Progress { task, done, total } = &*feed.latest.borrow();
    let percent = (done * 100).checked_div(*total);
    html! {
        <div class="progress">
            <progress aria-label="Progress" max="100" value={percent.map(|percent| percent.to_string())} />
            {text("why", if task.is_empty() { "Starting…".to_owned() } else { task.clone() })}
            {dom::button("Cancel", command.reform(|_| Command::Stop(Stop::Cancelled)))}
        </div>
    }
}
