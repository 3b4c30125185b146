//! A dump in JSON or YAML: a list of the cluster's objects, one object, or OpenShift's intervals.

use super::{Names, Observed, Sighting, Sort, interval, resource, wording};
use crate::model::{Cause, Error, Masked};
use crate::scan::count_lines;
use crate::text::indent_of;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// Whether a text that starts like this is one.
pub fn is_dump(head: &str) -> bool {
    regex!(r#"(?m)^\s*\{\s*"(apiVersion|kind|items|metadata)":|^(apiVersion|items):"#).is_match(head)
        && !head.contains("\"auditID\"")
}

/// What could be read is kept, beside the first fault.
pub fn observe(source: &Masked, text: &str, names: &Names) -> (Observed, Option<Error>) {
    let mut observed = Observed { source: source.clone(), is_dump: true, ..Observed::default() };
    let fault = statements(text, |statement| {
        let found = names.within(&statement.text);
        observed.learn(&statement.text, &found, statement.times.map(|(first, _)| first));
        observed.saw_namespace(statement.namespace, statement.times.map(|(first, _)| first));
        if !found.is_empty() && wording::is_progress(&statement.text) {
            observed.saw_recovery(statement.namespace, statement.object, statement.times.map(|(_, last)| last));
        }
        match statement.sort {
            Sort::Plain if statement.is_passed_test => observed.passes.extend(statement.times),
            Sort::Plain => {}
            _ => observed.add(Sighting { names: found, ..statement.into_sighting() }),
        }
    });
    (observed, fault)
}

/// One thing that a dump says of an object. Its text is not masked.
#[derive(Default)]
pub struct Statement<'a> {
    pub sort: Sort,
    pub line: u32,
    /// The object, and then what is said.
    pub text: String,
    pub(super) said: String,
    /// What its own line holds, within the object's text.
    pub(super) mark: &'a str,
    pub(super) namespace: Option<&'a str>,
    pub(super) object: Option<&'a str>,
    pub times: Option<(i64, i64)>,
    pub(super) count: usize,
    pub(super) is_state: bool,
    pub(super) is_passed_test: bool,
}

impl Statement<'_> {
    fn into_sighting(self) -> Sighting {
        Sighting {
            namespace: self.namespace.map(str::to_owned),
            object: self.object.map(str::to_owned),
            times: self.times,
            count: self.count.max(1),
            is_state: self.is_state,
            ..Sighting::of_line(self.sort, self.line, &self.text, None).saying(self.said)
        }
    }
}

/// Gives the first fault, if there is one.
pub fn statements(text: &str, mut each: impl FnMut(Statement)) -> Option<Error> {
    let is_json = text.trim_start().starts_with('{');
    let damaged = |why: String| {
        Error::new(Cause::Damaged, format!("it is not valid {} ({why})", if is_json { "JSON" } else { "YAML" }))
    };
    let items = match if is_json { json_items(text) } else { Ok(yaml_items(text)) } {
        Ok(items) => items,
        Err(error) => return Some(damaged(error.to_string())),
    };
    let (mut line, mut counted, mut fault) = (1, 0, None);
    for item in items {
        let start = text.substr_range(item).map_or(counted, |range| range.start);
        line += count_lines(&text.as_bytes()[std::mem::replace(&mut counted, start)..start]);
        let Some(value) = parse(item, is_json) else {
            fault = fault.or_else(|| Some(damaged(format!("the object on line {line}"))));
            continue;
        };
        let all = if value.get("locator").is_some() { vec![interval::read(&value)] } else { resource::read(&value) };
        for statement in all {
            let within = item.find(statement.mark).map_or(0, |at| count_lines(&item.as_bytes()[..at]));
            each(Statement { line: line + within, ..statement });
        }
    }
    fault
}

fn parse(item: &str, is_json: bool) -> Option<Value> {
    if is_json {
        return serde_json::from_str(item).ok();
    }
    match serde_saphyr::from_str(item).ok()? {
        Value::Array(mut only) => only.pop(),
        object => Some(object),
    }
}

fn json_items(text: &str) -> Result<Vec<&str>, serde_json::Error> {
    #[derive(Deserialize)]
    struct List<'a> {
        #[serde(borrow)]
        items: Option<Vec<&'a RawValue>>,
    }
    let list: List = serde_json::from_str(text)?;
    Ok(list.items.map_or(vec![text], |items| items.into_iter().map(RawValue::get).collect()))
}

/// Each is parsed apart, which gives it a line and keeps a large dump out of memory.
fn yaml_items(text: &str) -> Vec<&str> {
    regex!(r"(?m)^---.*\n").split(text).filter(|document| !document.trim().is_empty()).flat_map(list_items).collect()
}

fn list_items(document: &str) -> Vec<&str> {
    let Some(heading) = regex!(r"(?m)^items:\r?\n").find(document) else { return vec![document] };
    let list = &document[heading.end()..];
    let list = &list[..regex!(r"(?m)^[a-zA-Z]").find(list).map_or(list.len(), |next| next.start())];
    let dash = format!("\n{}- ", " ".repeat(indent_of(list)));
    let starts = list.match_indices(&dash).map(|(at, _)| at + 1);
    let edges: Vec<usize> = [0].into_iter().chain(starts).chain([list.len()]).collect();
    edges.windows(2).map(|edge| &list[edge[0]..edge[1]]).collect()
}

/// Empty where it is absent, or no text.
pub(super) fn field<'a>(value: &'a Value, path: &str) -> &'a str {
    path.split('.').fold(value, |value, key| &value[key]).as_str().unwrap_or_default()
}

/// The first of the fields that holds a time.
pub(super) fn time_in(value: &Value, paths: &[&str]) -> Option<i64> {
    paths.iter().find_map(|path| crate::vocabulary::time::rfc3339(field(value, path)))
}

pub(super) fn unless_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}
