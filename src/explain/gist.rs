//! Finds the sentence in a failure's text that says what went wrong.

use super::{detail, gomega, stack};
use crate::report::{Location, file_name};
use crate::text::{dedent, indent_of, shorten, sounds_bad, squeeze};

/// A message is read this far; what follows is stacks and dumps.
const READ_BYTES: usize = 48 << 10;
const VALUE_BYTES: usize = 70;

/// Where a text keeps its point.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// A test states its failure first.
    FromStart,
    /// A script's error is the last one that it printed.
    FromEnd,
}

#[derive(Default)]
pub struct Gist {
    /// What the test was doing, in its own words.
    pub context: String,
    /// The error, as a chain with the outermost cause first, or the comparison that failed.
    pub cause: String,
    /// For a comparison, what was asked for; its actual value is left out, since that varies.
    pub demand: Option<String>,
    /// It is complete as it stands, and has no clauses to choose among.
    pub is_whole: bool,
    /// The point of the dump or diff that follows. It is shown, but not compared.
    pub detail: Option<String>,
    /// The place that the chosen line names.
    pub place: Option<Location>,
}

impl Gist {
    fn of(cause: String) -> Self {
        Self { cause, ..Self::default() }
    }

    fn whole(cause: String) -> Self {
        Self { is_whole: true, ..Self::of(cause) }
    }
}

pub fn read(message: &str, direction: Direction) -> Gist {
    let text = match direction {
        Direction::FromStart => &message[..message.floor_char_boundary(READ_BYTES)],
        Direction::FromEnd => &message[message.ceil_char_boundary(message.len().saturating_sub(READ_BYTES))..],
    };
    race(text).or_else(|| panic(message)).or_else(|| testify(text)).or_else(|| death(message)).unwrap_or_else(
        || match (direction, go_entry(text)) {
            (Direction::FromStart, Some((entry, place))) => {
                let gist = statement(&entry);
                // A helper may have logged the command's output in an entry of its own.
                let said = stderr(text).filter(|_| is_exit_status(&gist.cause));
                Gist { place, ..said.map_or(gist, Gist::of) }
            }
            (Direction::FromStart, None) => statement(text),
            (Direction::FromEnd, _) => Gist::of(exception(text).unwrap_or_else(|| last_error(&tidy(text)))),
        },
    )
}

fn race(text: &str) -> Option<Gist> {
    let report = &text[text.find("WARNING: DATA RACE")?..];
    let function = stack::first_own(report).map(|frame| format!(" in {}", file_name(&frame.function)));
    Some(Gist::whole(format!("data race{}", function.unwrap_or_default())))
}

fn panic(text: &str) -> Option<Gist> {
    if !text.contains("anic") && !text.contains("fatal error: ") {
        return None;
    }
    if let Some(said) = regex!(r"(?m)^thread '.* panicked at \S+:\n(.+)").captures(text) {
        return Some(Gist::whole(shorten(&said[1], 200)));
    }
    let start = regex!(r"(?m)^(?:panic|fatal error): |Test Panicked:?").find(text)?;
    let rest = &text[start.end()..];
    let is_value = |line: &&str| !line.is_empty() && !line.starts_with("In [") && !line.starts_with("::error");
    let value = rest.lines().map(str::trim).find(is_value).unwrap_or_default();
    let value = shorten(value.split(" [recovered").next()?, 200);
    if value.starts_with("test timed out") {
        return Some(Gist::whole(value));
    }
    let frame = stack::first_own(rest)
        .map(|frame| format!(", in {} at {}", file_name(&frame.function), file_name(&frame.place)));
    let word = if start.as_str().starts_with("fatal") { "fatal error" } else { "panic" };
    Some(Gist::whole(format!("{word}: {value}{}", frame.unwrap_or_default())))
}

/// A fatal log line or signal, with the goroutines that were dumped for it.
fn death(text: &str) -> Option<Gist> {
    let dump = text.find("\ngoroutine ")?;
    let killed = regex!(r"\*\*\* (Test killed.*)").captures(text);
    let cause =
        killed.or_else(|| regex!(r"(?m)^(?:F\d{4,6} \S+ +\d+ \S+ +|(?:SIG[A-Z]+: ))(.+)").captures(&text[..dump]))?;
    Some(Gist::of(cause[1].to_owned()))
}

pub fn is_exit_status(text: &str) -> bool {
    regex!(r"\bexit(ed with)? (error )?(status|code) \d+\W*$").is_match(text)
}

/// ```text
/// Error:      Not equal:
///             expected: 1
///             actual  : 2
/// Messages:   description
/// ```
fn testify(text: &str) -> Option<Gist> {
    let start = regex!(r"(?m)^[ \t]+Error: {2,}\s")
        .find(text)
        .filter(|_| text.contains("Test: ") || text.contains("Error Trace:"))?;
    let rest = text[start.end()..].split("Error Trace:").next()?;
    let field = |name: &str| rest.lines().find_map(|line| line.trim_start().strip_prefix(name)).map(str::trim);
    let error: Vec<&str> = rest.lines().map(str::trim).take_while(|line| !line.starts_with("Test: ")).collect();
    let mut gist = match (field("expected:"), field("actual  :")) {
        (Some(expected), Some(actual)) => comparison(actual, "to equal", expected),
        _ => Gist::of(sentence(&error.join("\n").replace("Received unexpected error:", ""))),
    };
    gist.context = field("Messages:").unwrap_or_default().to_owned();
    let before =
        text[..start.start()].lines().rev().find_map(|line| line.trim().strip_suffix(':').and_then(stack::location));
    Some(Gist { place: before, ..gist })
}

/// Of the entries that a Go test logged, the one that is likeliest to be its error, and where it was logged.
fn go_entry(text: &str) -> Option<(String, Option<Location>)> {
    let heading = regex!(r"(?m)^[ \t]*(?:\S+: )??((?:[\w./-]+\.go|<autogenerated>):\d+(?::\d+)?):(?: |$)");
    let mut headings = heading.captures_iter(text).take(500).peekable();
    let is_ginkgo = || regex!(r"^\W*(fail \[|failed \[|FAILED\]|\S+\.go:\d+\n)").is_match(text);
    headings.peek().filter(|_| !is_ginkgo())?;
    let mut entries: Vec<(&str, &str, &str)> = headings
        .filter_map(|heading| {
            let (whole, indent) = (heading.get_match(), indent_of(heading.get_match().as_str()));
            let mut lines = text[whole.end()..].split_inclusive('\n');
            let first = lines.next().unwrap_or_default();
            let more: usize = lines.take(200).take_while(|line| indent_of(line) > indent).map(str::len).sum();
            Some((heading.get(1)?.as_str(), first, &text[whole.end()..whole.end() + first.len() + more]))
        })
        .collect();
    // The code under test may log through the test, as with zaptest.
    let is_own = |(_, first, _): &(&str, &str, &str)| {
        !regex!(r"^\W*(\d{4}-\d\d-\d\dT|[IW]\d{4} |(?i-u:warn|warning|info|debug)\b)").is_match(first)
    };
    if entries.iter().any(is_own) {
        entries.retain(is_own);
    }
    let is_progress = |line: &str| {
        regex!(r"(?i-u)^\W*(waiting|running|run\b|dbg|success|ok\b)|\b(retry|retrying|will try)\b").is_match(line)
    };
    let is_error = |(_, first, entry): &&(&str, &str, &str)| {
        sounds_bad(if first.trim().is_empty() { entry } else { first }) && !is_progress(first)
    };
    let longest_late = || entries.iter().rev().take(3).max_by_key(|(_, first, _)| first.len());
    let (place, _, entry) = entries.iter().find(is_error).or_else(longest_late)?;
    let place = regex!(r"^([^:]+:\d+)").find(place).and_then(|place| stack::location(place.as_str()));
    Some(((*entry).to_owned(), place))
}

/// Drops what frameworks put around a message: markers, times, places and stacks.
fn tidy(text: &str) -> String {
    let text = regex!(r"\n\s*(Full Stack Trace|This is the Progress Report|There were additional failures)")
        .split(text)
        .next();
    let noise = regex!(concat!(
        r"(?m)^[ \t]*(?:\{ *(?:failed |$)|\{\b|\[?(?:FAILED|TIMEDOUT|INTERRUPTED|ABORTED)\] ?(?:in \[.*)?|fail \[\S+\]: |",
        r"[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |(?:=== [A-Z]+|--- [A-Z]+:|Ginkgo exit error|::error|FAIL\t|```).*$)+|",
        r"\b[A-Z][a-z]{2}\s+\d\d?\s\d\d:\d\d:\d\d\.\d+: (?:(?:FAIL|INFO): )?|In \[[\w ()]+\] at: .*|%!\(EXTRA [^)]*\)|",
        r" - error from a previous attempt: .*|The function passed to \w+ failed at \S+ with:|(?:^|[ \t])\S*/\S+\.go:\d+(?:$|[ \t])"
    ));
    dedent(&noise.replace_all(text.unwrap_or_default(), ""))
}

fn statement(text: &str) -> Gist {
    // What a spec says as it is stopped tells what it was waiting for.
    let last_words = regex!(r"A (?:node|spec) timeout occurred and then the following failure was recorded.*\n");
    if let Some(rest) = last_words.split(text).skip(1).last() {
        let gist = statement(&dedent(rest));
        return Gist { context: format!("timed out: {}", gist.context), ..gist };
    }
    let place =
        regex!(r"passed to \w+ failed at (\S+) with").captures(text).and_then(|place| stack::location(&place[1]));
    let text = tidy(text);
    let body = &regex!(r"(Timed out|Failed|Told to stop trying) after [\d.]+s\.").replace(&text, "");
    let gist = if let Some((description, error)) = gomega::error(body) {
        match gomega::assertion(&error) {
            Some(inner) => Gist {
                context: sentence(&error[..inner.range.start]),
                ..comparison(&inner.actual, &inner.matcher, &inner.expected)
            },
            None => Gist { context: sentence(description), ..Gist::of(error_sentence(&error)) },
        }
    } else if let Some(assertion) = gomega::assertion(body) {
        let context = sentence(&body[..assertion.range.start]);
        let quoted_error = regex!(r#"\b(?:s|msg|Message): "((?:[^"\\]|\\.)*)"#).captures(&assertion.actual);
        match quoted_error.filter(|_| matches!(assertion.matcher.as_str(), "to be nil" | "to succeed")) {
            Some(error) => {
                Gist { context, ..Gist::of(error_sentence(&error[1].replace("\\n", "\n").replace("\\\"", "\""))) }
            }
            None if assertion.matcher.starts_with("to match fields") => {
                mismatched_field(&body[assertion.range.start..])
            }
            // "Expected Warning not to equal Warning" leaves it all to the description.
            None if assertion.matcher == "not to equal" && !context.is_empty() => Gist::of(context),
            None => Gist { context, ..comparison(&assertion.actual, &assertion.matcher, &assertion.expected) },
        }
    } else {
        Gist::of(exception(body).unwrap_or_else(|| error_sentence(if body.trim().is_empty() { &text } else { body })))
    };
    let detail = if gist.is_whole { None } else { detail::of(&gist.cause, body) };
    Gist { place, detail, ..gist }
}

fn comparison(actual: &str, matcher: &str, expected: &str) -> Gist {
    // Long values are shown from a little before the point where they part.
    let shared = squeeze(actual).bytes().zip(squeeze(expected).bytes()).take_while(|(a, b)| a == b).count();
    let brief = |value: &str| match squeeze(value) {
        value if shared < VALUE_BYTES * 3 / 4 || actual == expected => shorten(&value, VALUE_BYTES),
        value => shorten(&format!("…{}", &value[value.floor_char_boundary(shared - VALUE_BYTES / 3)..]), VALUE_BYTES),
    };
    let actual = if actual.trim().is_empty() { "\"\"".to_owned() } else { brief(actual) };
    // Two status codes are no counts, and differ for different reasons.
    let is_status = |value: &str| regex!(r"^[2-5][0-3]\d$").is_match(value.trim());
    let answer = if is_status(&actual) && is_status(expected) { actual.as_str() } else { "" };
    let demand = squeeze(&format!("{answer} {matcher} {}", shorten(&squeeze(expected), VALUE_BYTES)));
    Gist { demand: Some(demand), ..Gist::whole(squeeze(&format!("expected {actual} {matcher} {}", brief(expected)))) }
}

/// Gomega's `MatchFields` nests one assertion in another; the innermost names the field.
fn mismatched_field(text: &str) -> Gist {
    let field = regex!(r"(?m)^\W*(\.\S+):\n\s*Expected\s+<.*\n\s*(?:not )?to [^m]").find(text);
    let assertion =
        field.and_then(|field| Some((field.as_str().lines().next()?, gomega::assertion(&text[field.start()..])?)));
    match assertion {
        Some((name, inner)) => Gist {
            context: format!("field {}", name.trim_matches(|c: char| !c.is_alphanumeric())),
            ..comparison(&inner.actual, &inner.matcher, &inner.expected)
        },
        None => Gist::of(squeeze(&shorten(text, 200))),
    }
}

/// The root exception of the JVM, or the raised one of Python.
fn exception(text: &str) -> Option<String> {
    let root = regex!(r"(?m)^(?:Caused by: |E +)(\S*(?:Error|Exception)\b.*|assert .*)").captures_iter(text).last();
    let raised = || {
        regex!(r"(?m)^(\w[\w.]*(?:Error|Exception)\b.*)").captures_iter(&text[text.find("Traceback (most")?..]).last()
    };
    Some(root.or_else(raised)?[1].to_owned())
}

/// A command's error is in what it printed, not in its exit status.
fn stderr(text: &str) -> Option<String> {
    let printed = &text[regex!(r"(?:stderr|Stderr|STDERR|StdErr)(?: \*\*|:|>)").find(text)?.end()..];
    let printed = regex!(r"\n\s*(error:\n|\*\* /stderr|stdout:|\S+\.go:\d+: )").split(printed).next()?;
    Some(last_error(printed)).filter(|said| said.split(' ').count() > 2)
}

fn error_sentence(text: &str) -> String {
    stderr(text).unwrap_or_else(|| {
        let first = sentence(text);
        if is_closing(&first) {
            return last_error(text);
        }
        // A report may hold a test's whole output, which starts with chatter.
        let is_long = text.lines().nth(8).is_some();
        let lines = || text.lines().filter(|line| !is_closing(line));
        let later =
            || lines().find(|line| is_marked(line)).or_else(|| lines().find(|line| is_long && sounds_bad(line)));
        if sounds_bad(&first) { first } else { later().map_or(first, sentence) }
    })
}

fn is_marked(line: &str) -> bool {
    regex!(r"(?i-u)^\W*(error|fatal|conflict|level=(error|fatal))\b|\berror:|^\S+\.go:\d+:\d+: ").is_match(line)
}

/// The first line, and the next ones while a colon or bracket promises more.
fn sentence(text: &str) -> String {
    let mut sentence = String::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()).take(4) {
        sentence.extend([if sentence.is_empty() { "" } else { " " }, &line[..line.floor_char_boundary(4000)]]);
        if !line.ends_with([':', '[']) {
            break;
        }
    }
    sentence
}

/// A line that says only that something failed.
fn is_closing(line: &str) -> bool {
    regex!(concat!(
        r#"^\s*(\+|\{"component":"entrypoint"|g?make(\[\d+\])?: |FAIL$|# Error: |Link to \w+ on registry|Container \S+ exited with|"#,
        r"(?i-u:error: )?(failed to execute wrapped command|(command terminated|exited) with (exit|error) code|exit status \d+$))"
    ))
    .is_match(line)
}

fn last_error(text: &str) -> String {
    let lines = || text.lines().rev().map(str::trim_end).filter(|line| line.contains(char::is_alphabetic));
    let telling = || lines().filter(|line| !is_closing(line) && !line.contains("<nil>")).take(100);
    let line = telling()
        .take(30)
        .find(|line| is_marked(line.trim_start()))
        .or_else(|| telling().find(|line| sounds_bad(line)));
    // An indented line goes on from the one above it.
    let opening = || telling().take(10).find(|line| indent_of(line) == 0);
    sentence(line.or_else(opening).or_else(|| telling().next()).or_else(|| lines().next()).unwrap_or_default())
}
