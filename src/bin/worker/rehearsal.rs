//! Work on a made-up log while the user is still choosing. It compiles the patterns that most logs need, and
//! has the browser optimise the hot code now: left to the first real log, that takes longer than reading it.

use crate::host::Browser;
use crate::service::Service;
use crate::{Asker, blob};
use prowlight::protocol::{Choices, Input, Request, RequestId, View};
use prowlight::sources::Host;
use prowlight::state::example;
use std::cell::Cell;

/// The page reads the replies, which readies its own code for that, and finds no one who has asked.
const NOBODY: Asker = Asker(RequestId(0));
/// Each is short, since an input that comes meanwhile waits for its end.
const ROUNDS: usize = 24;
const LINES: &str = "\
    I0102 10:00:00.000000 1 cart.go:1] The cart rolls on, and on, and on, past 200 shelves\n\
    2027-01-02T10:00:00.000Z   \x1b[1mI0102\x1b[0m 10:00:00.000000 1 cart.go:2] Its wheels turn\n";

/// A near server has answered by then.
const PATIENCE_MILLIS: u32 = 25;

thread_local!(static HAS_BEGUN: Cell<bool> = const { Cell::new(false) });

/// A page that is opened by a link had no time for it, but has while the first request is under way.
pub async fn meanwhile(is_waiting: impl Fn() -> bool) {
    if !HAS_BEGUN.get() {
        Browser.sleep(PATIENCE_MILLIS).await;
        run(false, is_waiting).await;
    }
}

/// Workers share optimised code, so only the first needs more than one round.
pub async fn run(is_first: bool, is_wanted: impl Fn() -> bool) {
    HAS_BEGUN.set(true);
    for round in (0..if is_first { ROUNDS } else { 1 }).take_while(|_| is_wanted()) {
        let log = example::BUILD_LOG.replacen("  STEP", &(LINES.repeat(round.min(1) * 4000) + "  STEP"), 1);
        let Ok(log) = web_sys::Blob::new_with_str_sequence(&js_sys::Array::of1(&log.into())) else { return };
        let inputs = vec![Input::File("build-log.txt".to_owned())];
        let service = Service::new(&inputs, "{}", None, Choices::default(), NOBODY);
        let _ = service.open(inputs, vec![blob::wrap(log)]).await;
        Browser.sleep(0).await;
        if !is_wanted() {
            return;
        }
        let view = View { search: [r"wheels? \w+ly", "refused"][round % 2].into(), regex: true, ..View::default() };
        let _ = service.answer(Request::Load { view, baseline: Vec::new() }, Vec::new(), NOBODY).await;
        Browser.sleep(0).await;
    }
}
