//! Lines that are JSON around other text.
//!
//! ```text
//! {"Action":"output","Package":"a/b","Test":"TestC","Output":"text\n"}   go test -json
//! {"log":"text\n","stream":"stdout"}                                     Docker
//! {"MESSAGE":"text","__REALTIME_TIMESTAMP":"1"}                          journalctl -o json
//! ```

use serde::Deserialize;
use std::borrow::Cow;

pub enum Event<'a> {
    Go(GoEvent<'a>),
    Text(Cow<'a, str>),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct GoEvent<'a> {
    #[serde(borrow)]
    pub action: Cow<'a, str>,
    #[serde(borrow)]
    pub package: Cow<'a, str>,
    #[serde(borrow)]
    pub test: Cow<'a, str>,
    #[serde(borrow)]
    pub output: Cow<'a, str>,
    pub elapsed: Option<f64>,
}

impl GoEvent<'_> {
    pub fn ends_package(&self) -> bool {
        self.test.is_empty() && matches!(&*self.action, "pass" | "fail" | "skip")
    }
}

#[derive(Deserialize)]
struct Wrapper {
    log: Option<String>,
    #[serde(rename = "MESSAGE")]
    message: Option<String>,
}

pub fn parse(line: &[u8]) -> Option<Event<'_>> {
    // Components log JSON too, by the gigabyte; the first key rules most of it out without parsing.
    match line.strip_prefix(b"{")?.trim_ascii_start().strip_prefix(b"\"")? {
        [b'l', b'o', b'g', b'"', ..] => Some(Event::Text(serde_json::from_slice::<Wrapper>(line).ok()?.log?.into())),
        [b'A'..=b'Z', b'a'..=b'z', ..] => {
            let event: GoEvent = serde_json::from_slice(line).ok()?;
            let known =
                ["start", "run", "pause", "cont", "pass", "fail", "skip", "output", "bench", "attr", "artifacts"];
            (known.contains(&&*event.action) || event.action.starts_with("build-")).then_some(Event::Go(event))
        }
        [b'A'..=b'Z' | b'_', ..] => {
            Some(Event::Text((serde_json::from_slice::<Wrapper>(line).ok()?.message? + "\n").into()))
        }
        _ => None,
    }
}

/// Gathers Go's events after `jq` or a report tool has spread them over lines, at any depth.
#[derive(Default)]
pub struct Pretty {
    object: Vec<u8>,
    lines: usize,
    is_event: bool,
}

impl Pretty {
    const MOST_LINES: usize = 16;

    #[inline]
    pub fn wants(&self, line: &[u8]) -> bool {
        self.lines > 0 || line.last() == Some(&b'{')
    }

    pub fn holds_event(&self) -> bool {
        self.lines > 0 && self.is_event
    }

    /// Gives the object once its last line has come.
    pub fn push(&mut self, line: &[u8]) -> Option<Vec<u8>> {
        match line.trim_ascii_start() {
            b"{" => *self = Self { object: b"{".to_vec(), lines: 1, is_event: false },
            b"}" | b"}," if self.holds_event() => return Some([&std::mem::take(self).object[..], b"}"].concat()),
            field @ [b'"', ..] if (1..Self::MOST_LINES).contains(&self.lines) => {
                self.is_event |= field.starts_with(b"\"Action\": \"");
                self.object.extend_from_slice(field);
                self.lines += 1;
            }
            _ => self.lines = 0,
        }
        None
    }
}
