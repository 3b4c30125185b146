//! One of the intervals that OpenShift's monitor records. Older ones have strings where newer ones have objects.
//!
//! ```text
//! {"level": "Warning", "locator": "ns/a pod/b", "message": "reason/BackOff Back-off pulling", "from": …, "to": …}
//! {"level": "Error", "source": "Disruption", "locator": {"keys": {…}}, "message": {"reason": …, "humanMessage": …}}
//! ```

use super::dump::{Statement, field, time_in, unless_empty};
use super::{Sort, wording};
use serde_json::Value;

pub fn read(interval: &Value) -> Statement<'_> {
    let key = |name: &str| {
        let in_text =
            || field(interval, "locator").split(' ').find_map(|part| part.strip_prefix(name)?.strip_prefix('/'));
        interval["locator"]["keys"][name].as_str().or_else(in_text)
    };
    let (reason, message) = message(interval);
    let is_troubled = field(interval, "level") != "Info";
    let namespace = key("namespace").or(key("ns"));
    let service = key("backend-disruption-name").or(key("clusteroperator"));
    let object = service.or(key("pod")).or(key("persistentvolumeclaim")).or(key("node"));
    let is_test = key("e2e-test").is_some();
    let sort = match wording::of_event(is_troubled, reason, message) {
        _ if is_test || key("alert").is_some() => Sort::Plain,
        _ if service.is_some() => {
            let is_down = field(interval, "level") == "Error" || is_troubled && key("clusteroperator").is_some();
            let condition =
                interval["message"]["annotations"]["condition"].as_str().unwrap_or(field(interval, "message"));
            if is_down && !condition.contains("Progressing") { Sort::Downtime } else { Sort::Plain }
        }
        _ if reason == "NotReady" && namespace.is_none() && interval["from"] != interval["to"] => Sort::NodeDown,
        _ if reason == "NotReady" => Sort::Plain,
        _ if is_troubled && reason.contains("Pending") => Sort::Unready,
        sort => sort,
    };
    let said = format!("{reason}: {message}");
    let said = said.trim_matches([':', ' ']).to_owned();
    let subject: Vec<&str> = namespace.filter(|_| service.is_none()).into_iter().chain(object).collect();
    let node = key("node").filter(|_| key("pod").is_some()).map_or_default(|node| format!(" on node {node}"));
    let from = time_in(interval, &["from"]);
    Statement {
        text: format!("{}{node}: {said}", subject.join("/")),
        is_passed_test: is_test && said.contains("\"Passed\""),
        said: if matches!(sort, Sort::Downtime | Sort::NodeDown) {
            format!("{}: {said}", subject.join("/"))
        } else {
            said
        },
        sort,
        mark: "\"message\"",
        namespace: namespace.filter(|_| service.is_none()),
        object,
        times: from.map(|from| (from, time_in(interval, &["to"]).unwrap_or(from))),
        ..Statement::default()
    }
}

/// The reason, and the words.
fn message(interval: &Value) -> (&str, &str) {
    let Some(text) = unless_empty(field(interval, "message")) else {
        return (field(interval, "message.reason"), field(interval, "message.humanMessage"));
    };
    let labels = regex!(r"^([a-z][\w-]*/\S+ ?)+").find(text).map_or("", |labels| labels.as_str());
    (labels.split(' ').find_map(|label| label.strip_prefix("reason/")).unwrap_or_default(), &text[labels.len()..])
}
