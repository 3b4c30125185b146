//! What one of the cluster's objects says: an event, its conditions, its containers' states, its finalizers.

use super::dump::{Statement, field, time_in, unless_empty};
use super::{Sort, wording};
use crate::vocabulary::trouble::names_cause;
use serde_json::Value;

pub fn read(object: &Value) -> Vec<Statement<'_>> {
    if let Some(subject) = object.get("involvedObject").or(object.get("regarding")) {
        return vec![event(object, subject)];
    }
    let status = &object["status"];
    let containers = items(&status["initContainerStatuses"]).chain(items(&status["containerStatuses"]));
    let mut all: Vec<Statement> = containers.filter_map(container).collect();
    all.extend(items(&status["conditions"]).filter_map(|one| condition(one, field(object, "kind"))));
    all.extend(phase(object).into_iter().chain(finalizers(object)));

    let (kind, name, uid) = (field(object, "kind"), field(object, "metadata.name"), field(object, "metadata.uid"));
    let namespace = unless_empty(if kind == "Namespace" { name } else { field(object, "metadata.namespace") });
    let title = title(kind, field(object, "metadata.namespace"), name);
    let created = time_in(object, &["metadata.creationTimestamp"]).map(|time| (time, time));
    let is_leaving = object["metadata"].get("deletionTimestamp").is_some();
    all.retain(|statement| !is_leaving || statement.sort != Sort::Unready);
    for statement in &mut all {
        if statement.sort == Sort::Plain {
            statement.said += &format!(", uid={uid}");
        }
        statement.text = format!("{title}: {}", statement.said);
        // These say nothing without their object.
        if matches!(statement.sort, Sort::Unready | Sort::NodeDown | Sort::Downtime) {
            statement.said = format!("{kind} {name}: {}", statement.said);
        }
        (statement.namespace, statement.object, statement.is_state) = (namespace, Some(name), true);
        statement.times = statement.times.or(created);
    }
    all
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn title(kind: &str, namespace: &str, name: &str) -> String {
    format!("{kind} {namespace}{}{name}", if namespace.is_empty() { "" } else { "/" }).trim_start().to_owned()
}

fn joined(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}

fn event<'a>(event: &'a Value, subject: &'a Value) -> Statement<'a> {
    let [kind, namespace, name] = ["kind", "namespace", "name"].map(|key| field(subject, key));
    let (level, reason) = (field(event, "type"), field(event, "reason"));
    let message = unless_empty(field(event, "message")).unwrap_or(field(event, "note"));
    let first =
        time_in(event, &["firstTimestamp", "eventTime", "deprecatedFirstTimestamp", "metadata.creationTimestamp"]);
    let last = time_in(event, &["lastTimestamp", "series.lastObservedTime", "deprecatedLastTimestamp"]);
    Statement {
        sort: wording::of_event(level == "Warning", reason, message),
        text: format!("{}: {level} {reason}: {message}", title(kind, namespace, name)),
        said: joined(&[reason, message]),
        mark: if event.get("note").is_some() { "note" } else { "message" },
        namespace: unless_empty(namespace),
        object: unless_empty(name),
        times: first.map(|first| (first, last.unwrap_or(first))),
        count: event["count"].as_u64().or(event["series"]["count"].as_u64()).unwrap_or(1) as usize,
        ..Statement::default()
    }
}

fn container(status: &Value) -> Option<Statement<'_>> {
    let waits_for = unless_empty(field(status, "state.waiting.reason"));
    let waits_for = waits_for.filter(|reason| !matches!(*reason, "ContainerCreating" | "PodInitializing"));
    let exits = [&status["state"]["terminated"], &status["lastState"]["terminated"]];
    let exit = exits.into_iter().find(|exit| exit["exitCode"].as_i64().is_some_and(|code| code != 0));
    let waiting = waits_for.map(|reason| joined(&[reason, field(status, "state.waiting.message")]));
    let exited = exit.map(|exit| {
        joined(&[&format!("exited with {}", exit["exitCode"]), field(exit, "reason"), field(exit, "message")])
    });
    let how: Vec<String> = exited.into_iter().chain(waiting).collect();
    Some(Statement {
        sort: Sort::Fault,
        mark: waits_for.or(exit.map(|exit| field(exit, "reason")))?,
        said: format!("container {}: {}", field(status, "name"), how.join("; ")),
        // One that is waiting still has been since its pod began.
        times: exit
            .filter(|_| waits_for.is_none())
            .and_then(|exit| time_in(exit, &["finishedAt"]))
            .map(|time| (time, time)),
        ..Statement::default()
    })
}

fn condition<'a>(condition: &'a Value, kind: &str) -> Option<Statement<'a>> {
    let [name, status, reason, message] = ["type", "status", "reason", "message"].map(|key| field(condition, key));
    let is_bad_if_true =
        regex!("Pressure|Unavailable|Fail|Degraded|Error|Remaining|Target|Suspended|Stalled|Paused|Pending")
            .is_match(name);
    let is_good_if_true =
        regex!("Ready|Available|Scheduled|Healthy|Succeeded|Active|Able|Accepted|Established|Allowed").is_match(name)
            || name == "Progressing" && kind == "Deployment";
    let is_bad = if is_bad_if_true { status == "True" } else { is_good_if_true && status != "True" };
    let is_paused = reason == "DeploymentPaused";
    let sort = match kind {
        "Pod" if name == "Ready" && !is_bad => Sort::Plain,
        _ if !is_bad && !is_paused || reason.contains("Completed") || name == "ContainersReady" => return None,
        "Node" => Sort::NodeDown,
        // An operator's other conditions are its own business.
        "ClusterOperator" => matches!(name, "Available" | "Degraded").then_some(Sort::Downtime)?,
        _ if name == "DisruptionTarget" => Sort::Disruption,
        _ if is_bad_if_true || is_paused || name == "PodScheduled" || names_cause(message) => Sort::Fault,
        _ => Sort::Unready,
    };
    let since = if status == "Unknown" { "lastHeartbeatTime" } else { "lastTransitionTime" };
    Some(Statement {
        sort,
        said: joined(&[&format!("{name}={status}"), reason, message]),
        mark: unless_empty(reason).unwrap_or(name),
        times: time_in(condition, &[since, "lastTransitionTime"]).map(|time| (time, time)),
        ..Statement::default()
    })
}

/// For a pod or a claim. A pod's also tells its node.
fn phase(object: &Value) -> Option<Statement<'_>> {
    let phase = unless_empty(field(object, "status.phase"))?;
    let (reason, node) = (field(object, "status.reason"), field(object, "spec.nodeName"));
    let is_unseen = field(object, "kind") == "Pod" && node.is_empty() && object["status"].get("conditions").is_none();
    let (sort, said) = match phase {
        _ if !reason.is_empty() => {
            let message = field(object, "status.message");
            (wording::of_event(true, reason, message), joined(&[reason, message]))
        }
        "Pending" if is_unseen => {
            let scheduler = field(object, "spec.schedulerName");
            (Sort::Unready, format!("Pending, and never looked at by its scheduler, schedulerName: {scheduler}"))
        }
        _ if node.is_empty() => (Sort::Plain, phase.to_owned()),
        _ => (Sort::Plain, format!("{phase} on node {node}")),
    };
    Some(Statement { sort, said, mark: phase, ..Statement::default() })
}

fn finalizers(object: &Value) -> Option<Statement<'_>> {
    let since = time_in(object, &["metadata.deletionTimestamp"])?;
    let names: Vec<&str> = items(&object["metadata"]["finalizers"]).filter_map(Value::as_str).collect();
    Some(Statement {
        sort: Sort::Fault,
        mark: names.first()?,
        said: format!("its deletion waits for the finalizers {}", names.join(", ")),
        times: Some((since, since)),
        ..Statement::default()
    })
}
