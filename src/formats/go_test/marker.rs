//! The lines by which `go test` and gotestsum frame a test's output.

use crate::formats::names::is_go_test;
use crate::vocabulary::klog;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Pass,
    Fail,
    Skip,
}

impl Verdict {
    pub fn parse(word: &str) -> Option<Self> {
        match word {
            "PASS" | "pass" | "ok" | "BENCH" => Some(Self::Pass),
            "FAIL" | "fail" => Some(Self::Fail),
            "SKIP" | "skip" | "EMPTY" | "?" => Some(Self::Skip),
            _ => None,
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Marker<'a> {
    /// `=== RUN   TestA`
    Run(&'a str),
    /// `=== PAUSE TestA`
    Pause(&'a str),
    /// `=== CONT  TestA` or `=== NAME  TestA`
    Resume(&'a str),
    /// `--- FAIL: TestA (0.01s)`
    Verdict { verdict: Verdict, name: &'a str, seconds: Option<f64> },
    /// `FAIL<TAB>a/b<TAB>0.1s`, `ok  <TAB>a/b<TAB>(cached)` or `FAIL<TAB>a/b [build failed]`
    Package { verdict: Verdict, name: &'a str, unbuilt: bool, is_empty: bool },
    /// gotestsum's `FAIL a/b.TestA (0.01s)`, which follows the output.
    Listed { verdict: Verdict, package: &'a str, name: &'a str },
    /// gotestsum's `=== FAIL: a/b TestA (0.01s)` or `::group::FAIL a/b.TestA`, which the output follows.
    Heading { verdict: Verdict, package: &'a str, name: &'a str, seconds: Option<f64>, ended: bool },
    /// A bare `PASS` or `FAIL`, or the end of one of gotestsum's sections.
    Break,
    /// `panic: `, `fatal error: `, a fatal signal or a fatal log line
    Crash,
}

#[inline]
pub fn may_be_marker(text: &[u8]) -> bool {
    matches!(
        text,
        [b'=', b'=', b'=', b' ', ..]
            | [b'-', b'-', b'-', b' ', ..]
            | [b'F', b'A' | b'0'..=b'2', ..]
            | [b'P', b'A', ..]
            | [b'S', b'K' | b'I', ..]
            | [b'D', b'O', ..]
            | [b'o', b'k', ..]
            | [b'p' | b'f', b'a', ..]
            | [b':', b':', ..]
            | [b'?' | 0x16, ..]
    )
}

pub fn parse(text: &str) -> Option<Marker<'_>> {
    // `-test.v=test2json` puts ^V before its own lines.
    let text = text.trim_start_matches('\x16');
    if let Some(rest) = text.strip_prefix("=== ") {
        let (word, name) = rest.split_once(' ').map_or((rest, ""), |(word, name)| (word, name.trim_start()));
        return match word {
            "RUN" if is_go_test(name.split(' ').next()?) => Some(Marker::Run(name)),
            "PAUSE" => Some(Marker::Pause(name)),
            "CONT" | "NAME" => Some(Marker::Resume(name)),
            "Failed" | "Skipped" | "Errors" if name.is_empty() => Some(Marker::Break),
            _ => {
                let (package, rest) = name.split_once(' ')?;
                let (package, name) =
                    if is_go_test(package) { ("", package) } else { (package, rest.split(' ').next()?) };
                heading(Verdict::parse(word.strip_suffix(':')?)?, package, name, text)
            }
        };
    }
    if let Some(rest) = text.strip_prefix("--- ") {
        let (word, rest) = rest.split_once(": ")?;
        let (name, seconds) = match rest.rsplit_once(" (") {
            Some((name, _)) if seconds(rest).is_some() => (name, seconds(rest)),
            _ => (rest, None),
        };
        let is_test = is_go_test(name.split(' ').next()?) && (seconds.is_some() || !name.contains(' '));
        return is_test.then_some(Marker::Verdict { verdict: Verdict::parse(word)?, name, seconds });
    }
    let crashes = ["panic: ", "fatal error: ", "SIGQUIT: ", "SIGSEGV: ", "SIGABRT: "];
    if crashes.iter().any(|start| text.starts_with(start)) || klog::is_fatal(text) {
        return Some(Marker::Crash);
    }
    if matches!(text, "PASS" | "FAIL" | "::endgroup::") || text.starts_with("DONE ") && text.contains(" test") {
        return Some(Marker::Break);
    }
    let grouped = text.strip_prefix("::group::");
    let (word, rest) = grouped.unwrap_or(text).split_once([' ', '\t'])?;
    let verdict = Verdict::parse(word).filter(|_| word == "ok" || !word.contains(char::is_lowercase))?;
    let rest = rest.trim_start();
    let (subject, detail) = rest.trim_prefix("Package ").split_once([' ', '\t']).unwrap_or((rest, ""));
    let test_at = subject.match_indices('.').map(|(at, _)| at + 1).chain([0]).find(|&at| is_go_test(&subject[at..]));
    if let Some(at) = test_at.filter(|_| !text.contains('\t') && (detail.is_empty() || detail.starts_with('('))) {
        let (package, name) = (subject[..at].trim_end_matches('.'), &subject[at..]);
        return match grouped {
            Some(_) => heading(verdict, package, name, text),
            None => Some(Marker::Listed { verdict, package, name }),
        };
    }
    let detail = detail.trim_start();
    let is_package =
        regex!(r"^([\d.]+s\b|\((cached|[\d.]+[mµn]?s|[\dhms.]+)\)|\[(build failed|setup failed|no test files)\])")
            .is_match(detail)
            || (detail.is_empty() && word != "ok" && regex!(r"^[\w.-]+(/[\w-]+)+$").is_match(subject));
    (is_package && !subject.starts_with('[')).then_some(Marker::Package {
        verdict,
        name: subject,
        unbuilt: detail.ends_with(" failed]"),
        is_empty: detail.ends_with("[no tests to run]"),
    })
}

fn heading<'a>(verdict: Verdict, package: &'a str, name: &'a str, text: &str) -> Option<Marker<'a>> {
    let name = if is_go_test(name) { name } else { "" };
    Some(Marker::Heading { verdict, package, name, seconds: seconds(text), ended: !text.ends_with("(unknown)") })
}

/// From a line that ends in `(0.01s)`, or in `(0.01 seconds)` before Go 1.5.
fn seconds(text: &str) -> Option<f64> {
    let number = text.strip_suffix(" seconds)").or_else(|| text.strip_suffix("s)"))?;
    number.rsplit_once('(')?.1.parse().ok()
}

/// A verdict that was printed after output with no newline, and the text before it.
#[inline]
pub fn glued(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let [.., b'.', _, _, b's', b')'] = text else { return None };
    let at = memchr::memmem::rfind(text, b"--- ")?;
    Some(text.split_at(at))
}

/// Likewise, a package's `FAIL<TAB>a/b<TAB>0.1s`.
#[inline]
pub fn glued_package(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let [.., b'.', _, _, _, b's'] = text else { return None };
    let (before, verdict) = text.split_at(memchr::memmem::rfind(text, b"FAIL\t")?);
    before.last().is_some_and(|last| !last.is_ascii_whitespace()).then_some((before, verdict))
}
