//! The progress bar.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use prowlight::protocol;
use std::time::Duration;

/// Draws on standard error if that is a terminal, and only once the work has taken a while.
#[derive(Clone)]
pub struct Bar(ProgressBar);

impl Default for Bar {
    fn default() -> Self {
        let style = ProgressStyle::with_template("{spinner} {prefix} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        Self(ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear))
    }
}

impl Bar {
    pub fn show(&self, state: &protocol::Progress) {
        if self.0.elapsed() > Duration::from_millis(250) || state.done == 0 && state.total == 0 {
            self.0.enable_steady_tick(Duration::from_millis(100));
            self.0.set_prefix(
                (state.done * 100).checked_div(state.total).map_or_default(|percent| format!("{percent}%")),
            );
            self.0.set_message(crate::terminal::plain(&state.task));
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
