//! Races, panics, fatal signals and exceptions.

use super::Gist;
use crate::explain::stack;
use crate::labels::file_name;
use crate::text::shorten;
use crate::vocabulary::klog;

const VALUE_BYTES: usize = 200;

pub fn race(text: &str) -> Option<Gist> {
    let report = &text[text.find("WARNING: DATA RACE")?..];
    let function = stack::first_own(report).map(|frame| format!(" in {}", file_name(&frame.function)));
    Some(Gist::whole(format!("data race{}", function.unwrap_or_default())))
}

pub fn panic(text: &str) -> Option<Gist> {
    if !text.contains("anic") && !text.contains("fatal error: ") {
        return None;
    }
    if let Some(rust) = regex!(r"(?m)^thread '.* panicked at \S+:\n(.+)").captures(text) {
        return Some(Gist::whole(shorten(&rust[1], VALUE_BYTES)));
    }
    let start = regex!(r"(?m)^(?:panic|fatal error): |Test Panicked:?").find(text)?;
    let rest = &text[start.end()..];
    // Ginkgo puts the place before the value.
    let is_value = |line: &&str| !line.is_empty() && !line.starts_with("In [") && !line.starts_with("::error");
    let value = rest.lines().map(str::trim).find(is_value).unwrap_or_default();
    let value = shorten(value.split(" [recovered").next()?, VALUE_BYTES);
    if value.starts_with("test timed out") {
        return Some(Gist::whole(value));
    }
    let word = if start.as_str().starts_with("fatal") { "fatal error" } else { "panic" };
    let frame = stack::first_own(rest);
    let place = frame.map(|frame| format!(", in {} at {}", file_name(&frame.function), file_name(&frame.place)));
    Some(Gist::whole(format!("{word}: {value}{}", place.unwrap_or_default())))
}

/// A fatal log line or signal, with the goroutines that were dumped for it.
pub fn death(text: &str) -> Option<Gist> {
    let before_dump = &text[..text.find("\ngoroutine ")?];
    if let Some(killed) = regex!(r"\*\*\* (Test killed.*)").captures(text) {
        return Some(Gist::of(killed[1].to_owned()));
    }
    before_dump.lines().find_map(last_words).map(|cause| Gist::of(cause.to_owned()))
}

fn last_words(line: &str) -> Option<&str> {
    if klog::is_fatal(line) {
        return klog::at_start(line).map(|header| header.message);
    }
    Some(&line[regex!(r"^SIG[A-Z]+: ").find(line)?.end()..])
}

/// The root exception of the JVM, or the raised one of Python.
pub fn exception(text: &str) -> Option<String> {
    let root = regex!(r"(?m)^(?:Caused by: |E +)(\S*(?:Error|Exception)\b.*|assert .*)").captures_iter(text).last();
    let raised = || {
        let traceback = &text[text.find("Traceback (most")?..];
        regex!(r"(?m)^(\w[\w.]*(?:Error|Exception)\b.*)").captures_iter(traceback).last()
    };
    Some(root.or_else(raised)?[1].to_owned())
}
