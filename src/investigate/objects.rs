//! The names of the cluster's objects in a failure's text.

use crate::vocabulary::words::is_kind;

const MOST_NAMES: usize = 12;
pub const SHORTEST_NAME: usize = 4;

pub fn uid() -> &'static regex::Regex {
    regex!(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
}

/// Whether a name has a random part, so that no other test uses it.
pub fn is_unique(name: &str) -> bool {
    let generated =
        regex!(r"-(\d{3,}|[bcdfghjklmnpqrstvwxz2-9]{5}|[a-z0-9]{0,4}\d[a-z][a-z0-9]{0,3}\d*|[0-9a-f]{8,})($|-)");
    generated.is_match(name) || uid().is_match(name)
}

/// Whether a namespace was made for one test.
pub fn is_generated(namespace: &str) -> bool {
    regex!(r"-(\d+|[a-z]*\d[a-z0-9]*)$|^e2e-").is_match(namespace) && !namespace.ends_with("-k8s")
        || is_unique(namespace)
}

/// The part of a name that is the same in every run.
pub fn stem(name: &str) -> &str {
    let random = regex!(r"-([a-z]*\d|[bcdfghjklmnpqrstvwxz]{5}($|-))");
    let from = if name.starts_with("e2e-") { "e2e".len() } else { 0 };
    &name[..random.find_at(name, from).map_or(name.len(), |part| part.start())]
}

/// Those that a test says it made or destroys, anywhere in its output.
pub fn namespaces_in(output: &str) -> Vec<String> {
    let own = regex!(
        r#"(?:Destroying|Creating(?: a)?|events from|Created) (?:namespace|project) "?([a-z][a-z0-9-]*[a-z0-9])"#
    );
    let names = own.captures_iter(output).map(|found| found[1].to_owned());
    let mut names: Vec<String> = names.filter(|name| is_generated(name)).take(MOST_NAMES).collect();
    names.dedup();
    names
}

/// Those of the message first. Of the output only the latest count, and no node: a test lists them all.
pub fn named_in(message: &str, output: &str, namespaces: Vec<String>) -> Vec<String> {
    let mut names = namespaces;
    let from_output = output.lines().rev().take(200).flat_map(|line| in_text(line, false));
    for name in in_text(message, true).into_iter().chain(from_output) {
        let is_shared = matches!(name, "default" | "kube-system" | "kube-public" | "kube-root-ca.crt" | "kubernetes");
        if name.len() >= SHORTEST_NAME && !is_shared && !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
    }
    // The namespace is named once, at the start, and matters most.
    let namespace = regex!(r#"(?i-u:namespace)[ :=]+"?([a-z][a-z0-9-]+-\w+)"#)
        .captures_iter(output)
        .find(|found| is_unique(&found[1]));
    if let Some(namespace) = namespace.map(|found| found[1].to_owned()) {
        names.retain(|name| *name != namespace);
        names.insert(0, namespace);
    }
    names.truncate(MOST_NAMES);
    names
}

fn in_text(text: &str, with_nodes: bool) -> Vec<&str> {
    let text = &text[..text.floor_char_boundary(16 << 10)];
    let kind = regex!(r"\b([A-Za-z]{2,})(?:\.[a-z0-9.]+)?(?:[ =/]|: ?)");
    let name = regex!(r#"^(\\?["'\[])?([a-z0-9][a-z0-9.-]*[a-z0-9])(?:/([a-z0-9][a-z0-9.-]*[a-z0-9]))?"#);
    let mut names = Vec::new();
    // `node.kubernetes.io/not-ready` is a label.
    let is_object = |found: &regex::Captures| is_kind(&found[1]) && !found[0].ends_with("kubernetes.io/");
    for found in
        kind.captures_iter(text).filter(is_object).filter(|found| with_nodes || !found[1].eq_ignore_ascii_case("node"))
    {
        let Some(parts) = name.captures(&text[found.get_match().end()..]) else { continue };
        let is_name = |name: &&str| {
            (parts.get(1).is_some() || name.contains('-'))
                && name.contains(char::is_alphabetic)
                && !name.ends_with(".go")
        };
        names.extend([parts.get(2), parts.get(3)].into_iter().flatten().map(|name| name.as_str()).filter(is_name));
    }
    let uids = regex!(r#"(?i-u:uid)\W{1,4}([0-9a-f-]{36})"#).captures_iter(text).filter_map(|found| found.get(1));
    names.extend(uids.map(|uid| uid.as_str()));
    names
}
