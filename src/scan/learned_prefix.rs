//! Learns what a log's runner put before its lines, where that is no prefix that `prefix` knows.
//!
//! ```text
//! tests-1  | --- FAIL: TestCart (0.00s)         before a line that its tool starts in the first column
//! [unit : run] error: no wheels                 or, in one shape, before nearly every line
//! ```

use crate::pattern::{ascii_regex, rule};
use crate::text::escape_pattern;
use crate::vocabulary::trouble::reports_trouble;
use foldhash::HashMap;
use regex::bytes::Regex;

const MOST_STREAMS: usize = 16;
const MOST_CANDIDATES: usize = 64;
const PREFIX_BYTES: usize = 200;
/// A prefix stands on this many lines, and on this share of those from its first to its last.
const LEAST_LINES: usize = 2;
const LEAST_PERCENT: usize = 10;
const NEARLY_ALL_PERCENT: usize = 90;

rules! {
    static TELLTALES = [
        rule("a framing line", "go test", r"(=== (RUN|CONT|NAME|PAUSE|FAIL:)|--- (FAIL|PASS):) +\S", "=== RUN   TestCart"),
        rule("a package's verdict", "go test", r"(FAIL|ok  )\t\S+[\t ]", "FAIL\tshop/cart\t0.1s"),
        rule("an event", "go test -json", r#"\{"(Time":"\S+","Action|Action)":"#, r#"{"Action":"run"}"#),
        rule("a spec's verdict", "Ginkgo", r"•!? (\[[A-Z]{5}|Failure|Panic)", "• [FAILED] [0.1 seconds]"),
        rule("a suite's frame", "Ginkgo", r"Running Suite: |Summarizing \d+ Failure", "Running Suite: Shop"),
        rule("a verdict", "openshift-tests", r"(failed|passed): \(\S+\) ", "failed: (1s) 2027-01-02T10:00:00"),
        rule("a step", "ci-operator", r"(INFO|ERRO)\[2\S+Z\] ", "INFO[2027-01-02T10:00:00Z] Running step a."),
        rule("a banner", "pytest", r"=+ (FAILURES|ERRORS|short test summary info) =", "=== FAILURES ==="),
        rule("a count", "Jest, Vitest", r"Test (Suites:|Files ) +\d", "Test Suites: 1 failed"),
        rule("a result", "cargo test", r"test result: [A-Za-z]+\. \d", "test result: FAILED. 1 passed"),
        rule("a start", "GoogleTest", r"\[ RUN      \] ", "[ RUN      ] Cart.Adds"),
    ];
}

/// One for each stream that the log interleaves.
#[derive(Clone, Default)]
pub struct LearnedPrefixes(Vec<Learned>);

#[derive(Clone)]
struct Learned {
    /// Without the spaces that end it.
    pattern: Regex,
    source: String,
    spaces: usize,
}

impl LearnedPrefixes {
    /// `sample` has no colours or known prefixes. `may_generalise` allows a prefix with no telltale after it.
    pub fn from_sample(sample: &str, may_generalise: bool) -> Self {
        let lines: Vec<&str> = sample.lines().filter(|line| !line.trim().is_empty()).collect();
        let before_telltale = |line: &&str| {
            let telltale = TELLTALES.any().find(line).filter(|found| found.start() < PREFIX_BYTES)?;
            // The number of a Ginkgo node is for its parser.
            let node = regex!(r" \[\d+\] (•|Running Suite)").find(line).filter(|node| node.start() < telltale.start());
            Some(pattern_of(&line[..node.unwrap_or(telltale).start()]))
        };
        let mut counts: HashMap<String, usize> = HashMap::default();
        lines.iter().filter_map(before_telltale).for_each(|pattern| *counts.entry(pattern).or_default() += 1);
        let is_bare = counts.remove("").is_some();
        let mut patterns: Vec<(String, usize)> = counts.into_iter().collect();
        // A longer one may add to a shorter only what a test printed.
        patterns.sort_by_key(|(pattern, count)| (pattern.len(), std::cmp::Reverse(*count), pattern.clone()));
        let mut learned: Vec<Learned> = Vec::new();
        for (pattern, _) in patterns.iter().take(MOST_CANDIDATES) {
            let extends = |shorter: &Learned| pattern.starts_with(&format!("{} +", shorter.source));
            if learned.len() < MOST_STREAMS && !learned.iter().any(extends) {
                learned.extend(Learned::if_borne_out(pattern, &lines));
            }
        }
        if learned.is_empty() && may_generalise && !is_bare {
            learned.extend(shared_start(&lines).and_then(|pattern| Learned::if_borne_out(&pattern, &lines)));
        }
        Self(learned)
    }

    pub fn streams(&self) -> usize {
        self.0.len()
    }

    /// The number of the line's stream, and its text.
    #[inline]
    pub fn strip<'a>(&self, line: &'a [u8]) -> Option<(usize, &'a [u8])> {
        self.0.iter().enumerate().find_map(|(stream, learned)| {
            let rest = learned.after(line)?;
            Some((stream, &rest[spaces_before(rest).min(learned.spaces)..]))
        })
    }
}

impl Learned {
    fn if_borne_out(pattern: &str, lines: &[&str]) -> Option<Self> {
        let learned = Self {
            pattern: Regex::new(&format!("^{}", ascii_regex(pattern))).ok()?,
            source: pattern.to_owned(),
            spaces: 0,
        };
        let rests: Vec<(usize, &[u8])> =
            (0..).zip(lines).filter_map(|(at, line)| Some((at, learned.after(line.as_bytes())?))).collect();
        let span = rests.last()?.0 - rests[0].0 + 1;
        let spaces = rests
            .iter()
            .filter(|(_, rest)| !rest.trim_ascii().is_empty())
            .map(|(_, rest)| spaces_before(rest))
            .min()?;
        let is_common = rests.len() >= LEAST_LINES.min(lines.len()) && rests.len() * 100 >= span * LEAST_PERCENT;
        // Text that follows a quote at once is a value in a dump.
        (is_common && (spaces > 0 || pattern.ends_with([']', '|', '>', ':']))).then_some(Self { spaces, ..learned })
    }

    fn after<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        let (prefix, rest) = line.split_at(self.pattern.find(line)?.end());
        // `web-1` is not the start of `web-12`.
        let is_in_word =
            prefix.last().is_some_and(u8::is_ascii_alphanumeric) && rest.first().is_some_and(u8::is_ascii_alphanumeric);
        (!is_in_word).then_some(rest)
    }
}

fn spaces_before(text: &[u8]) -> usize {
    text.len() - text.trim_ascii_start().len()
}

/// Times, counters and IDs may change from line to line. A number in a name, as in `tests-1` or `#12`, tells its stream.
fn pattern_of(prefix: &str) -> String {
    let parts = regex!(
        r"(?<id>\b[0-9a-f]{7,}\b)|(?<name>[A-Za-z#][\w-]*[A-Za-z#_-]\d+\b|#\d+)|(?<number>\d+)|(?<space> +)|[^\d ]"
    );
    let part = |part: regex::Captures| match (part.name("number"), part.name("space")) {
        _ if part.name("id").is_some() => "[0-9a-f]+".to_owned(),
        (Some(_), _) => r"\d+".to_owned(),
        (_, Some(_)) => " +".to_owned(),
        _ => escape_pattern(&part[0]),
    };
    parts.captures_iter(prefix.trim_end()).map(part).collect()
}

/// The longest run of words with which nearly all lines start, but for their numbers.
fn shared_start(lines: &[&str]) -> Option<String> {
    let middle = lines.get(lines.len() / 2).filter(|_| lines.len() >= LEAST_LINES)?;
    let word_ends = regex!(r"\S+").find_iter(middle).map(|word| word.end()).take_while(|&end| end < PREFIX_BYTES);
    let is_shared = |pattern: &String| {
        let start = ascii_regex(&format!(r"^{pattern}(?:\s|$)"));
        lines.iter().filter(|line| start.is_match(line)).count() * 100 >= lines.len() * NEARLY_ALL_PERCENT
    };
    let shared: Vec<String> = word_ends.map(|end| pattern_of(&middle[..end])).take_while(is_shared).collect();
    // A level is part of what the line says, and the words after the last mark may be too.
    let is_frame =
        |pattern: &String| !reports_trouble(pattern) && (lines.len() > 10 || !pattern.ends_with(char::is_alphabetic));
    shared.into_iter().rfind(is_frame).or(Some(String::new()))
}
