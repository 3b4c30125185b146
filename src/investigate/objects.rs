//! The names of the cluster's objects in a failure's text.

use crate::vocabulary::words::is_kind;

const MOST_NAMES: usize = 12;

pub fn uid() -> &'static regex::Regex {
    regex!(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
}

/// Whether a name has a random part, so that no other test uses it.
pub fn is_unique(name: &str) -> bool {
    let generated =
        regex!(r"-(\d{3,}|[bcdfghjklmnpqrstvwxz2-9]{5}|[a-z0-9]{0,4}\d[a-z][a-z0-9]{0,3}\d*|[0-9a-f]{8,})($|-)");
    generated.is_match(name) || uid().is_match(name)
}

/// Those of the message first. Of the output only the latest count, and no node: a test lists them all.
pub fn named_in(message: &str, output: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    let from_output = output.lines().rev().take(200).flat_map(|line| in_text(line, false));
    for name in in_text(message, true).into_iter().chain(from_output) {
        let is_shared = matches!(name, "default" | "kube-system" | "kube-public" | "kube-root-ca.crt" | "kubernetes");
        if name.len() >= 4 && !is_shared && !names.iter().any(|known| known == name) {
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
    let name = regex!(r#"^(\\?["'])?([a-z0-9][a-z0-9.-]*[a-z0-9])(?:/([a-z0-9][a-z0-9.-]*[a-z0-9]))?"#);
    let mut names = Vec::new();
    for found in kind
        .captures_iter(text)
        .filter(|found| is_kind(&found[1]) && (with_nodes || !found[1].eq_ignore_ascii_case("node")))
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
