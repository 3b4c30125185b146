//! Picks a sentence from text that has no known structure.

use crate::pattern::rule;
use crate::text::{dedent, indent_of};
use crate::vocabulary::endings::{CLOSINGS, STEP_ENDS};
use crate::vocabulary::klog;
use crate::vocabulary::said::leads_in;
use crate::vocabulary::trouble::{ERROR_LABELS, sounds_bad};

const SENTENCE_LINES: usize = 4;
const LINE_BYTES: usize = 4000;
/// A longer text is a test's whole output, which starts with chatter.
const MESSAGE_LINES: usize = 8;
/// How many of a script's last lines may hold a labelled error, any error, and the start of its last message.
const LABEL_REACH: usize = 30;
const ERROR_REACH: usize = 100;
const MESSAGE_REACH: usize = 10;

rules! {
    /// A message ends at the first of these.
    static APPENDICES = [
        rule("a stack", "Ginkgo", r"\n\s*Full Stack Trace", "no\n  Full Stack Trace"),
        rule("a progress report", "Ginkgo 2", r"\n\s*This is the Progress Report", "no\nThis is the Progress Report"),
        rule("later failures", "Ginkgo 2", r"\n\s*There were additional failures", "no\nThere were additional failures"),
    ];
}

rules! {
    /// What stands before a message, or on lines of its own.
    static FRAMES = [
        rule("an opening brace", "Spyglass", r"^[ \t]*\{(?: *(?:failed |$)|\b)", "{ failed no jars"),
        rule(
            "a verdict",
            "Ginkgo 2",
            r"^[ \t]*\[?(?:FAILED|TIMEDOUT|INTERRUPTED|ABORTED)\] ?(?:in \[.*)?",
            "[FAILED] no jars",
        ),
        rule("a verdict with a place", "openshift-tests", r"^[ \t]*fail \[\S+\]: ", "fail [a.go:1]: no jars"),
        rule("an exit", "openshift-tests", r"^[ \t]*Ginkgo exit error.*$", "Ginkgo exit error 1: exit with code 1"),
        rule("a framing line", "go test", r"^[ \t]*(?:=== [A-Z]+|--- [A-Z]+:|FAIL\t).*$", "=== RUN   TestCart"),
        rule("an annotation", "Ginkgo's --github-output", r"^[ \t]*::error.*$", "::error file=a.go,line=1::It"),
        rule("a fence", "Markdown", r"^[ \t]*```.*$", "```text"),
    ];
}

rules! {
    /// What frameworks put into a message.
    static INSERTIONS = [
        rule(
            "a time",
            "Kubernetes' e2e framework",
            r"\b[A-Z][a-z]{2}\s+\d\d?\s\d\d:\d\d:\d\d\.\d+: (?:(?:FAIL|INFO): )?",
            "Jan  2 10:00:00.000: FAIL: no jars",
        ),
        rule("a node's place", "Ginkgo 2", r"In \[[\w ()]+\] at: .*", "In [It] at: a.go:1 @ 01/02/27 10:00:00.000"),
        rule("a bare place", "Ginkgo 1", r"(?:^|[ \t])\S*/\S+\.go:\d+(?:$|[ \t])", "/src/cart.go:31"),
        rule("an unused argument", "Go's fmt", r"%!\(EXTRA [^)]*\)", "no jars%!(EXTRA string=lids)"),
        rule(
            "an earlier attempt",
            "client-go",
            r" - error from a previous attempt: .*",
            "connection refused - error from a previous attempt: EOF",
        ),
        rule(
            "a polled function",
            "Gomega",
            r"The function passed to \w+ failed at \S+ with:",
            "The function passed to Eventually failed at a.go:1 with:",
        ),
    ];
}

rules! {
    /// Beside the closing lines of a run, these too say nothing of a cause.
    static WRAPPERS = [
        rule("a traced command", "sh -x", r"^\+", "+ exit 1"),
        rule("any line of its own", "Prow's entrypoint", r#"^\{"component":"entrypoint""#, r#"{"component":"entrypoint"}"#),
        rule("any line of make's", "make", r"^g?make(\[\d+\])?: ", "make[1]: Leaving directory '/src'"),
        rule("a bare verdict", "go test", r"^FAIL$", "FAIL"),
        rule("a failed command", "Prow's clonerefs", r"^# Error: ", "# Error: exit status 128"),
        rule("a container's end", "ci-operator", r"^Container \S+ exited with", "Container test exited with code 1"),
        rule(
            "a status",
            "kubectl exec",
            r"^(?i-u:error: )?((command terminated|exited) with (exit|error) code|exit status \d+$)",
            "command terminated with exit code 7",
        ),
    ];
}

rules! {
    /// What ends a command's standard error, where a test quotes it.
    static AFTER_STDERR = [
        rule("the next part", "Kubernetes' kubectl helper", r"\n\s*(error:\n|stdout:)", "no pod\n\nerror:\nexit status 1"),
        rule("a closing mark", "minikube's integration tests", r"\n\s*\*\* /stderr", "no pod\n** /stderr **"),
        rule("the next entry", "go test", r"\n\s*\S+\.go:\d+: ", "no pod\n  a_test.go:9: cleaning up"),
    ];
}

pub fn is_exit_status(text: &str) -> bool {
    regex!(r"\bexit(ed with)? (error )?(status|code) \d+\W*$").is_match(text)
}

/// Drops what frameworks put around a message: markers, times, places and stacks.
pub fn tidy(text: &str) -> String {
    let message = APPENDICES.any().split(text).next().unwrap_or_default();
    let bare: Vec<&str> = message.lines().map(without_frames).collect();
    dedent(&INSERTIONS.any().replace_all(&bare.join("\n"), ""))
}

/// Frames nest, as in `{ failed [FAILED] …`.
fn without_frames(mut line: &str) -> &str {
    loop {
        if let Some(frame) = FRAMES.any().find(line) {
            line = &line[frame.end()..];
        } else if let Some(header) = klog::at_start(line.trim_start()) {
            line = header.message;
        } else {
            return line;
        }
    }
}

/// A command's error is in what it printed, not in its exit status.
pub fn stderr(text: &str) -> Option<String> {
    let heading = regex!(r"(?:stderr|Stderr|STDERR|StdErr)(?: \*\*|:|>)").find(text)?;
    let said = last_error(AFTER_STDERR.any().split(&text[heading.end()..]).next()?);
    (said.split(' ').count() > 2).then_some(said)
}

pub fn first_error(text: &str) -> String {
    if let Some(said) = stderr(text) {
        return said;
    }
    let first = first_sentence(text);
    if is_wrapper(&first) {
        return last_error(text);
    }
    if sounds_bad(&first) {
        return first;
    }
    let telling = || text.lines().filter(|line| !is_wrapper(line));
    let is_output = text.lines().nth(MESSAGE_LINES).is_some();
    let later =
        telling().find(|line| is_labelled(line)).or_else(|| telling().find(|line| is_output && sounds_bad(line)));
    later.map_or(first, first_sentence)
}

pub fn last_error(text: &str) -> String {
    let lines = || text.lines().rev().map(str::trim_end).filter(|line| line.contains(char::is_alphabetic));
    let telling = || lines().filter(|line| !is_wrapper(line) && !line.contains("<nil>"));
    let line = (telling().take(LABEL_REACH).find(|line| is_labelled(line.trim_start())))
        .or_else(|| telling().take(ERROR_REACH).find(|line| sounds_bad(line)))
        // An indented line goes on from the one above it.
        .or_else(|| telling().take(MESSAGE_REACH).find(|line| indent_of(line) == 0))
        .or_else(|| telling().next())
        .or_else(|| lines().next());
    first_sentence(line.unwrap_or_default())
}

/// The first line, and those that it leads in to.
pub fn first_sentence(text: &str) -> String {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).take(SENTENCE_LINES).peekable();
    let mut sentence = Vec::new();
    while let Some(line) = lines.next() {
        sentence.push(&line[..line.floor_char_boundary(LINE_BYTES)]);
        if !lines.peek().is_some_and(|next| leads_in(line, next)) {
            break;
        }
    }
    sentence.join(" ")
}

fn is_labelled(line: &str) -> bool {
    ERROR_LABELS.is_match(line) || regex!(r"(?i-u)\berror:|^\S+\.go:\d+:\d+: ").is_match(line)
}

fn is_wrapper(line: &str) -> bool {
    [&WRAPPERS, &CLOSINGS, &STEP_ENDS].iter().any(|rules| rules.is_match(line.trim_start()))
}
