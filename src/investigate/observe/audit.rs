//! The API server's audit log: what it refused, who else touched a test's objects, and whose lease lapsed.

use super::{Names, Observed, Sighting, Sort};
use crate::text::{contains, hash, lossy};
use crate::vocabulary::time;
use crate::vocabulary::tokens::shape;
use foldhash::HashMap;
use serde::Deserialize;
use std::borrow::Cow;

/// A lease has lapsed after this many of its usual intervals, and no sooner than this.
const MISSED_RENEWALS: i64 = 4;
const LEAST_LAPSE: i64 = 12_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request<'a> {
    verb: &'a str,
    #[serde(borrow, rename = "requestURI")]
    address: Cow<'a, str>,
    #[serde(borrow)]
    user: User<'a>,
    #[serde(borrow)]
    user_agent: Cow<'a, str>,
    #[serde(borrow)]
    object_ref: Object<'a>,
    #[serde(borrow)]
    response_status: Status<'a>,
    stage_timestamp: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct User<'a> {
    #[serde(borrow)]
    username: Cow<'a, str>,
}

#[derive(Default, Deserialize, Hash)]
#[serde(default)]
struct Object<'a> {
    resource: &'a str,
    subresource: &'a str,
    namespace: &'a str,
    name: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status<'a> {
    code: u16,
    #[serde(borrow)]
    message: Cow<'a, str>,
}

#[derive(Default)]
pub struct Audit {
    /// Who made each namespace. That is the test's own identity.
    creators: HashMap<String, String>,
    /// The sighting of each object's deletion.
    deleted: HashMap<u64, usize>,
    leases: HashMap<String, Lease>,
    end: i64,
}

struct Lease {
    first: i64,
    last: i64,
    renewals: i64,
    line: u32,
    text: Vec<u8>,
}

impl Request<'_> {
    fn namespace(&self) -> &str {
        let Object { resource, namespace, name, .. } = self.object_ref;
        if resource == "namespaces" { name } else { namespace }
    }

    fn is_by_kubernetes(&self) -> bool {
        self.user_agent.starts_with("kube-") || self.user_agent.starts_with("kubelet/")
    }

    fn deletes(&self) -> bool {
        self.verb.starts_with("delete") || self.object_ref.subresource == "eviction"
    }

    fn target(&self) -> u64 {
        hash(Object { subresource: "", ..self.object_ref })
    }

    fn deed(&self) -> String {
        let Object { resource, subresource, name, .. } = self.object_ref;
        let user = &self.user.username;
        match (self.deletes(), subresource) {
            (true, "eviction") => format!("{user} evicted {resource}/{name}"),
            (true, _) => format!("{user} deleted {resource}/{name}"),
            (false, "") => format!("{user} changed {resource}/{name}"),
            (false, _) => format!("{user} changed the {subresource} of {resource}/{name}"),
        }
    }
}

/// A record in a few words, with its time first. Nothing, for any other line.
pub fn in_brief(line: &[u8]) -> Option<String> {
    let request: Request =
        serde_json::from_slice(line).ok().filter(|request: &Request| !request.stage_timestamp.is_empty())?;
    let Request { stage_timestamp, user, verb, address, response_status: Status { code, message }, .. } = request;
    Some(format!("{stage_timestamp} {} {verb} {address} status={code} {message}", user.username))
}

impl Audit {
    pub fn line(&mut self, number: u32, line: &[u8], names: &Names, observed: &mut Observed) {
        // Most records are of reads that succeeded.
        if (contains(line, "\"verb\":\"get\"") || contains(line, "\"verb\":\"list\"")) && contains(line, "\"code\":200")
        {
            return;
        }
        let Ok(request) = serde_json::from_slice::<Request>(line) else { return };
        let (object, status) = (&request.object_ref, &request.response_status);
        if status.code == 0 || status.code < 400 && matches!(request.verb, "get" | "list" | "watch") {
            return;
        }
        let time = time::rfc3339(request.stage_timestamp);
        self.end = self.end.max(time.unwrap_or(0));
        let namespace = Some(request.namespace()).filter(|namespace| !namespace.is_empty());
        let found = names.within(&format!("{} {}", request.namespace(), object.name));
        observed.saw_namespace(namespace, time);
        observed.learn("", &found, time);
        let sort = match status.code {
            404 if !request.is_by_kubernetes() && request.verb != "create" => return self.miss(&request, observed),
            // Clients poll for what is not there yet, and retry what conflicts.
            404 | 409 if request.verb != "create" || status.code == 409 => return,
            400.. => Sort::Refusal,
            _ if object.resource == "leases" && request.is_by_kubernetes() => {
                return self.renew(&request, number, line);
            }
            _ => self.sort_of_write(&request),
        };
        if sort == Sort::Plain {
            return;
        }
        let said = match sort {
            Sort::Refusal if !status.message.is_empty() => status.message.to_string(),
            Sort::Refusal => format!("{} {} was answered with {}", request.verb, object.resource, status.code),
            _ => request.deed(),
        };
        let key = hash((shape(said.as_bytes()), namespace, object.name));
        let at = observed.note(key, time, !found.is_empty(), || {
            let sighting = Sighting::of_line(sort, number, &lossy(line), time).saying(said);
            let object = Some(object.name.to_owned()).filter(|name| !name.is_empty());
            Some(Sighting { namespace: namespace.map(str::to_owned), object, names: found, ..sighting })
        });
        self.deleted.extend(at.filter(|_| request.deletes() && sort != Sort::Refusal).map(|at| (request.target(), at)));
    }

    fn sort_of_write(&mut self, request: &Request) -> Sort {
        let (object, user) = (&request.object_ref, &request.user.username);
        if request.verb == "create" && object.resource == "namespaces" {
            self.creators.insert(object.name.to_owned(), user.to_string());
        }
        // Where it is not known who the test is, nobody is a stranger.
        let is_own = self.creators.get(request.namespace()).is_none_or(|creator| creator == user)
            || user.starts_with(&format!("system:serviceaccount:{}:", request.namespace()));
        let is_edit = matches!(request.verb, "update" | "patch") && object.subresource != "status";
        match (request.is_by_kubernetes(), request.deletes()) {
            _ if is_own || object.resource == "events" => Sort::Plain,
            // A kubelet only finishes what another began, and a collection goes with its namespace.
            (true, true) if request.verb == "delete" && !user.starts_with("system:node:") => Sort::Removal,
            (false, true) => Sort::Deletion,
            (false, false) if is_edit => Sort::Change,
            _ => Sort::Plain,
        }
    }

    /// The test's 404 is an effect, and points at its cause.
    fn miss(&self, request: &Request, observed: &mut Observed) {
        if let Some(&at) = self.deleted.get(&request.target()) {
            observed.sightings[at].is_missed = true;
        }
    }

    fn renew(&mut self, request: &Request, line: u32, text: &[u8]) {
        if request.object_ref.namespace == "kube-system" && request.verb == "update" {
            let now = self.end;
            let new = || Lease { first: now, last: now, renewals: 0, line, text: Vec::new() };
            let lease = self.leases.entry(request.object_ref.name.to_owned()).or_insert_with(new);
            (lease.last, lease.renewals, lease.line) = (now, lease.renewals + 1, line);
            text.clone_into(&mut lease.text);
        }
    }

    pub fn finish(self, observed: &mut Observed) {
        for (name, lease) in self.leases {
            let interval = (lease.last - lease.first).checked_div(lease.renewals - 1).filter(|_| lease.renewals >= 3);
            let due = interval.map_or(self.end, |interval| lease.last + LEAST_LAPSE.max(MISSED_RENEWALS * interval));
            let sighting = Sighting::of_line(Sort::Error, lease.line, &lossy(&lease.text), None);
            observed.life.leases.push(Sighting { object: Some(name), times: Some((lease.last, due)), ..sighting });
        }
        observed.life.leases.sort_by_key(|sighting| sighting.line);
        observed.life.last_request = Some(self.end);
    }
}
