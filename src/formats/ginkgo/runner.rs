//! How Ginkgo names its specs, and runs one again.

use crate::formats::runner::name_pattern;
use crate::formats::{JunitCase, Rerun, Runner, names};
use crate::model::Kind;
use crate::text::shell_quoted;

pub const GINKGO: &Runner = &Runner {
    name: "ginkgo",
    wrote,
    rerun,
    quotes: &["go"],
    runs_within: Some("go"),
    has_long_names: true,
    appends_labels: true,
    ..Runner::PLAIN
};

fn wrote(case: &JunitCase) -> bool {
    case.name.contains("[It]") || case.name.contains(' ') && case.message.contains(".go:")
}

fn rerun(failure: &Rerun) -> Option<String> {
    if failure.kind != Kind::Test || names::is_suite_node(failure.name) {
        return None;
    }
    // Ginkgo matches the suite's name and the spec's text, which has its spaces as written and no labels.
    let spaced = |text: &str| name_pattern(text).replace(' ', " +");
    let pattern = match names::split_last_tag(failure.name) {
        Some((text, tag)) => format!(r" {}( +\[{}\])? *$", spaced(text), spaced(tag)),
        None => format!(" {} *$", spaced(failure.name)),
    };
    let focus = shell_quoted(&pattern);
    Some(match failure.folder {
        Some(folder) => format!("ginkgo --focus={focus} ./{folder}"),
        None => format!("ginkgo -r --focus={focus}"),
    })
}
