//! Regular expressions that are compiled on first use, alone or as tables of named rules.

use regex::{Captures, Regex};
use std::sync::OnceLock;

macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::pattern::ascii_regex($pattern));
        &*COMPILED
    }};
}

/// Declares a table of rules, and the test of their samples.
macro_rules! rules {
    ($(#[$doc:meta])* $visibility:vis static $table:ident = $rules:expr;) => {
        $(#[$doc])*
        $visibility static $table: $crate::pattern::Rules = $crate::pattern::Rules::new(&$rules);

        #[cfg(test)]
        #[allow(non_snake_case)]
        mod $table {
            #[test]
            fn each_sample_needs_its_rule() {
                super::$table.check_samples();
            }
        }
    };
}

/// The tools that we read write ASCII markers, and ASCII classes compile and match faster than Unicode's.
pub fn ascii_regex(pattern: &str) -> Regex {
    let classes = [
        (r"\w", "[[:word:]]"),
        (r"\d", "[0-9]"),
        (r"\s", "[[:space:]]"),
        (r"\S", "(?u-i:[[:^space:]])"),
        (r"\W", "(?u-i:[[:^word:]])"),
        (r"\b", r"(?-u:\b)"),
    ];
    let pattern = classes.iter().fold(pattern.to_owned(), |pattern, (class, ascii)| pattern.replace(class, ascii));
    Regex::new(&pattern).expect("patterns in the source are valid")
}

/// A special case: text that one tool prints.
#[cfg_attr(not(test), expect(dead_code, reason = "all but the pattern is for readers and tests"))]
pub struct Rule {
    name: &'static str,
    tool: &'static str,
    pattern: &'static str,
    sample: &'static str,
}

pub const fn rule(name: &'static str, tool: &'static str, pattern: &'static str, sample: &'static str) -> Rule {
    Rule { name, tool, pattern, sample }
}

/// In their patterns, `^` and `$` are the ends of a line.
pub struct Rules {
    rules: &'static [Rule],
    joined: OnceLock<Regex>,
    apart: OnceLock<Vec<Regex>>,
}

impl Rules {
    pub const fn new(rules: &'static [Rule]) -> Self {
        Self { rules, joined: OnceLock::new(), apart: OnceLock::new() }
    }

    /// Matches wherever any rule does.
    pub fn any(&self) -> &Regex {
        self.joined.get_or_init(|| join(self.rules.iter()))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.any().is_match(text)
    }

    /// The groups of the earliest rule in the table that matches.
    pub fn captures<'a>(&self, text: &'a str) -> Option<Captures<'a>> {
        let apart = self.apart.get_or_init(|| self.rules.iter().map(|rule| join([rule])).collect());
        apart.iter().find_map(|pattern| pattern.captures(text))
    }

    /// Each sample matches its own rule, and the table would treat it otherwise without that rule.
    #[cfg(test)]
    pub fn check_samples(&self) {
        for rule in self.rules {
            let Rule { name, tool, sample, .. } = rule;
            assert!(join([rule]).is_match(sample), "{name} ({tool}) misses its sample");
            let others = join(self.rules.iter().filter(|other| other.name != rule.name));
            let is_needed = others.replace_all(sample, "") != self.any().replace_all(sample, "");
            assert!(is_needed, "{name} ({tool}) is not needed for its sample");
        }
    }
}

fn join<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> Regex {
    let patterns: Vec<String> = rules.into_iter().map(|rule| format!("(?m:{})", rule.pattern)).collect();
    ascii_regex(&patterns.join("|"))
}

#[cfg(test)]
mod tests {
    /// A pattern is compiled only when a log first needs it, so a bad one could otherwise hide for long.
    #[test]
    fn every_pattern_in_the_source_compiles() {
        let literal = r##"r#"(?s:(.*?))"#|r?"([^"]*)""##;
        let call =
            regex::Regex::new(&format!(r"regex!\(\s*(?:concat!\()?((?:\s*(?://.*\s*)?(?:{literal}),?)+)")).unwrap();
        let literal = regex::Regex::new(literal).unwrap();
        let mut count = 0;
        for file in walkdir::WalkDir::new("src").into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            for found in call.captures_iter(&std::fs::read_to_string(file.path()).unwrap()) {
                let parts = literal.captures_iter(&found[1]).map(|part| part.get(1).or(part.get(2)).unwrap().as_str());
                let pattern: String = parts.collect();
                // Test builds have Unicode's tables, through proptest; release builds do not.
                assert!(
                    ["(?i)", "(?i:", r"\p", r"\D", r"\B"].iter().all(|unicode| !pattern.contains(unicode)),
                    "{pattern}"
                );
                super::ascii_regex(&pattern);
                count += 1;
            }
        }
        assert!(count > 100, "only {count} patterns were found");
    }
}
