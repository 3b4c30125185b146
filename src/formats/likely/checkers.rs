//! Compilers and linters, each known by the form of its `file:line: message`.

use crate::pattern::ascii_regex;
use regex::Regex;
use std::sync::LazyLock;

#[derive(Debug, PartialEq)]
pub struct Checker {
    /// As a card's name.
    pub title: &'static str,
    /// Absent where the line does not tell which of several programs wrote it.
    pub rerun: Option<&'static str>,
    pattern: &'static str,
}

const fn checker(title: &'static str, rerun: Option<&'static str>, pattern: &'static str) -> Checker {
    Checker { title, rerun, pattern }
}

/// The earlier one wins.
static CHECKERS: [Checker; 11] = [
    checker("golangci-lint", Some("golangci-lint run"), r"\.go\b.*[^:] \([a-z][a-z0-9]{2,}\)$"),
    checker("staticcheck", Some("staticcheck ./..."), r"\.go:.* \((SA|ST|S|U|QF)\d{4}\)$"),
    checker("Go's compiler or vet", Some("go vet ./..."), r"^\S+\.go:\d"),
    checker("mypy", None, r"^\S+\.pyi?:[\d:]+ error: "),
    checker("A Python linter", None, r"^\S+\.pyi?:\d+:\d+: [A-Z]+\d+"),
    checker("TypeScript", Some("npx tsc --noEmit"), r"error TS\d+: "),
    checker("ESLint", Some("npx eslint ."), r"^\s+\d+:\d+ +error .* [@a-z][\w/-]+$"),
    checker("rustc", Some("cargo check"), r"^error\[E\d+\]"),
    checker("ShellCheck", None, r"^\s*\^-*\^? SC\d+|\[SC\d+\]$"),
    checker("The Java compiler", None, r"\.java:\[?\d"),
    checker("The C or C++ compiler", None, r"^\S+\.(c|cc|cpp|cxx|h|hpp)[:(]\d"),
];

impl Checker {
    /// For a line that is a diagnostic.
    pub fn of(line: &str) -> Option<&'static Self> {
        static PATTERNS: LazyLock<Vec<Regex>> =
            LazyLock::new(|| CHECKERS.iter().map(|checker| ascii_regex(checker.pattern)).collect());
        CHECKERS.iter().zip(&*PATTERNS).find(|(_, pattern)| pattern.is_match(line)).map(|(checker, _)| checker)
    }
}
