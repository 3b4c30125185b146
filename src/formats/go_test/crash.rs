//! What ended a test binary: a panic, a time-out or a signal, with its goroutines.

use crate::formats::names;
use crate::limits::MESSAGE_BYTES;
use crate::scan::Excerpt;
use crate::text::{cut_middle, dedent};
use foldhash::HashMap;

/// For each of several tests that hung.
const OWN_STACK_BYTES: usize = 4 << 10;

/// While its lines are read.
pub struct Crash {
    pub text: Excerpt,
    pub line: u32,
    /// The test whose failure it follows.
    pub victim: Option<usize>,
}

impl Crash {
    pub fn new(line: u32, victim: Option<usize>) -> Self {
        Self { text: Excerpt::new(MESSAGE_BYTES), line, victim }
    }

    pub fn into_dump(self) -> Dump {
        let text = dedent(&self.text.into_text());
        let mut stacks: HashMap<String, String> = HashMap::default();
        for goroutine in text.split("\n\n").filter(|block| block.starts_with("goroutine ")) {
            let Some(frame) = regex!(r"(?m)^(?:created by )?\S*\.((?:Test|Fuzz)\w*)[.( ]").captures(goroutine) else {
                continue;
            };
            *stacks.entry(frame[1].to_owned()).or_default() += &format!("\n\n{goroutine}");
        }
        let stacks = stacks.into_iter().map(|(test, stack)| (test, cut_middle(stack, OWN_STACK_BYTES))).collect();
        Dump { text, line: self.line, victim: self.victim, stacks }
    }
}

pub struct Dump {
    pub text: String,
    pub line: u32,
    pub victim: Option<usize>,
    /// By the top-level test that they run in.
    stacks: HashMap<String, String>,
}

impl Dump {
    /// Without `-v`, only the time-out's own list names the tests that hung.
    pub fn listed_tests(&self) -> impl Iterator<Item = &str> {
        let entries = regex!(r"(?m)^\t\t(\S+) \(\S+\)$").captures_iter(&self.text);
        entries.filter_map(|entry| Some(entry.get(1)?.as_str())).filter(|name| names::is_go_test(name))
    }

    /// Whether the test's own code panicked, rather than being stopped by something else.
    pub fn is_panic_of(&self, test: &str) -> bool {
        let first_goroutine = self.text.split("\n\n").find(|block| block.starts_with("goroutine "));
        let names_test =
            |stack: &str| ['(', '.'].iter().any(|end| stack.contains(&format!(".{}{end}", top_level(test))));
        let is_panic = self.text.starts_with("panic: ") && !self.text.starts_with("panic: test timed out");
        is_panic && first_goroutine.is_some_and(names_test)
    }

    /// Its first line and one test's goroutines. All of it for each of many tests would take their square.
    pub fn part_of(&self, test: &str) -> String {
        let first_line = self.text.lines().next().unwrap_or_default();
        format!("{first_line}{}", self.stacks.get(top_level(test)).map_or("", String::as_str))
    }
}

fn top_level(test: &str) -> &str {
    test.split('/').next().unwrap_or(test)
}
