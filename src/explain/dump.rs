//! Reads Go's `%#v` and `%+v`, Gomega's dumps and JSON into one kind of tree.
//!
//! ```text
//! v1.Status{Replicas:2, Since:time.Date(2024, time.May, 17, 20, 8, 13, 0, time.Local)}
//! {Replicas:2 Labels:map[app:web]}
//! <*v1.Status | 0xc000>: {Replicas: 2}
//! {"replicas": 2}
//! ```

use crate::model::card::Node;

const DEEPEST: usize = 48;

/// The value at the start of the text, and its length.
pub fn parse(text: &str) -> Option<(Node, usize)> {
    let mut parser = Parser { rest: text };
    let node = parser.value(0)?;
    Some((node, text.len() - parser.rest.len()))
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn take(&mut self, pattern: &regex::Regex) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at(pattern.find(self.rest)?.end());
        self.rest = rest;
        Some(taken)
    }

    fn value(&mut self, depth: usize) -> Option<Node> {
        let annotation = self
            .take(regex!(r"^<[^<>\n]*>: ?|^<[^<>\n]* \| [^<>\n]*>"))
            .map(|text| text[1..].split([' ', '>']).next().unwrap_or_default());
        let scalar = |value: &str| Some(Node { value: value.to_owned(), ..Node::default() });
        if let Some(text) = self.take(regex!(r#"^"(?:[^"\\\n]|\\.)*""#)) {
            return scalar(text);
        }
        if let Some(date) = self.take(regex!(r"^time\.Date\([^()]*(\([^()]*\))?\)")) {
            return scalar(&go_date(date).unwrap_or_else(|| date.to_owned()));
        }
        if self.take(regex!(r"^(\(\*?[^()\n]*\)|(\[\]|map\[)[^(){ \n]*( \{\})?)\(nil\)")).is_some() {
            return scalar("nil");
        }
        let opening = self.take(regex!(r"^(&?(\[\d*\]|\*|map\[[^\]\n]*\])*(interface \{\}|[\w./]*)\{|(map)?\[)"));
        let Some(opening) = opening else { return scalar(self.scalar()) };
        let (type_name, close) =
            (opening[..opening.len() - 1].trim_start_matches('&'), if opening.ends_with('{') { '}' } else { ']' });
        let mut node = Node { value: annotation.unwrap_or(type_name).to_owned(), ..Node::default() };
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\n', ',']);
            if let Some(rest) = self.rest.strip_prefix(close) {
                self.rest = rest;
                return Some(judge(node));
            }
            let before = self.rest.len();
            let key = self.take(regex!(r#"^(<[^<>\n]*>)?("(?:[^"\\\n]|\\.)*" ?|[A-Za-z_][\w./-]*):( [^ \n]??)?"#));
            // In `%+v`, an empty string is nothing at all before the next field.
            let is_blank = key.is_some_and(|key| key.ends_with(' ')) && regex!(r"^[A-Z]\w*:").is_match(self.rest);
            let child = if is_blank {
                Node::default()
            } else {
                Some(depth).filter(|depth| *depth < DEEPEST).and_then(|_| self.value(depth + 1))?
            };
            if self.rest.len() == before {
                return None;
            }
            let key = key.unwrap_or_default().rsplit('>').next()?.trim_matches([' ', ':', '"']).to_owned();
            if !key.is_empty() && is_empty(&child) {
                node.empty.push(key);
            } else {
                node.children.push(Node { key, ..child });
            }
        }
    }

    /// Bare text, up to the end of the item.
    fn scalar(&mut self) -> &'a str {
        let mut depth = 0;
        let end = self.rest.bytes().enumerate().position(|(at, byte)| {
            depth += i32::from(matches!(byte, b'{' | b'[' | b'('))
                - i32::from(matches!(byte, b'}' | b']') || byte == b')' && depth > 0);
            let next_field =
                || byte == b' ' && regex!(r"^ [A-Za-z_][\w./-]*:([^ /]| [A-Z]\w*:)").is_match(&self.rest[at..]);
            depth < 0 || byte == b'\n' || depth == 0 && (byte == b',' || next_field())
        });
        let (text, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        text.trim()
    }
}

fn is_empty(node: &Node) -> bool {
    let is_zero_time = node.value.trim_start_matches('"').starts_with("0001-01-01");
    node.children.is_empty()
        && (!node.empty.is_empty()
            || is_zero_time
            || matches!(node.value.as_str(), "" | "\"\"" | "nil" | "<nil>" | "null"))
}

/// Marks an unhealthy condition, and the values that hold one. A value with nothing in it loses its type.
fn judge(mut node: Node) -> Node {
    node.unhealthy = condition(&node).is_some() || node.children.iter().any(|child| child.unhealthy);
    if node.children.is_empty() {
        node.value.clear();
    }
    node
}

/// A Kubernetes condition in a bad state, as `Available=False (Reason): message`.
fn condition(node: &Node) -> Option<String> {
    let field = |name: &str| {
        node.children
            .iter()
            .find(|child| child.key.eq_ignore_ascii_case(name))
            .map(|child| child.value.trim_matches('"'))
    };
    let (kind, status) = (field("type")?, field("status")?);
    let is_bad_when_true =
        regex!("Pressure|Degraded|Fail|Unavailable|Disruption|Error|Evicted|Deadlock|Corrupt|Readonly|Frequent")
            .is_match(kind);
    let is_bad = status == "Unknown" || status == if is_bad_when_true { "True" } else { "False" };
    let reason = field("reason").map_or_default(|reason| format!(" ({reason})"));
    let message = field("message").map_or_default(|message| format!(": {}", message.replace("\\\"", "\"")));
    is_bad.then(|| format!("{kind}={status}{reason}{message}"))
}

pub fn conditions(node: &Node, found: &mut Vec<String>) {
    found.extend(condition(node).filter(|condition| !found.contains(condition)));
    node.children.iter().filter(|child| child.unhealthy).for_each(|child| conditions(child, found));
}

fn go_date(call: &str) -> Option<String> {
    let (time, rest) =
        chrono::NaiveDateTime::parse_and_remainder(call, "time.Date(%Y, time.%B, %d, %H, %M, %S").ok()?;
    let zone = if rest.contains("time.UTC") { " UTC" } else { "" };
    Some(format!("{time}{zone}"))
}
