//! Keeps interim reports from taking more than a small share of the time.

use crate::sources::Host;
use std::cell::Cell;

/// Between two of them there is a pause, and `factor` times as long as the last one took to make.
pub struct Pace {
    pause_millis: i64,
    factor: i64,
    next: Cell<i64>,
}

impl Pace {
    pub const fn new(pause_millis: i64, factor: i64) -> Self {
        Self { pause_millis, factor, next: Cell::new(0) }
    }

    pub fn is_due(&self, host: &dyn Host) -> bool {
        host.now() >= self.next.get()
    }

    pub fn run(&self, host: &dyn Host, report: impl FnOnce()) {
        let start = host.now();
        report();
        let end = host.now();
        self.next.set(end + self.pause_millis + self.factor * (end - start));
    }
}
