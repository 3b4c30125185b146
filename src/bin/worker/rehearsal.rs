//! Work on a made-up log while the user is still choosing. It compiles the patterns that most logs need, and
//! has the browser optimise the hot code now: left to the first real log, that takes longer than reading it.

use crate::host::Browser;
use crate::screen::Screen;
use prowlight::lookups::Options;
use prowlight::protocol::{self, Document, View};
use prowlight::sources::resolve::Source;
use prowlight::sources::{File, Host, Site};
use prowlight::state::{Session, example};
use prowlight::viewer::Viewer;
use std::cell::Cell;
use std::rc::Rc;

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
        let session = Session::new(Rc::new(Browser), Site::default(), Options::default(), |_, _| {});
        let log = example::BUILD_LOG.replacen("  STEP", &(LINES.repeat(round.min(1) * 4000) + "  STEP"), 1);
        if session.open(vec![Source::Files(vec![File::local("log", log.into())])]).await.is_ok() {
            protocol::encode(&Screen::default().snapshot(&session));
        }
        Browser.sleep(0).await;
        if !is_wanted() {
            return;
        }
        if let Ok(document) = session.document(&Document::MainLog).await {
            let view = View { search: [r"wheels? \w+ly", "refused"][round % 2].into(), regex: true, ..View::default() };
            let _ = Viewer::default().show(document.into(), &view, || true, |_| {}).await;
        }
        Browser.sleep(0).await;
    }
}
