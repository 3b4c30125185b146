//! The rules that `docs/architecture.md` gives for the source.

use regex::Regex;
use std::fs::read_to_string;

/// Each file of a module, with its text.
fn files_of(module: &str) -> Vec<(String, String)> {
    let roots = [format!("src/{module}"), format!("src/{module}.rs")];
    let entries = roots.iter().flat_map(walkdir::WalkDir::new).flatten().filter(|entry| entry.file_type().is_file());
    entries.map(|entry| (entry.path().display().to_string(), read_to_string(entry.path()).unwrap())).collect()
}

fn all_matches(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(&pattern.replace(r"\b", r"(?-u:\b)"))
        .unwrap()
        .captures_iter(text)
        .map(|found| found[1].to_owned())
        .collect()
}

fn modules() -> Vec<String> {
    all_matches(r"(?m)^(?:pub )?mod (\w+);", &read_to_string("src/lib.rs").unwrap())
}

#[test]
fn each_module_imports_only_from_those_above_it() {
    let modules = modules();
    for (at, module) in modules.iter().enumerate() {
        let files = files_of(module);
        assert!(!files.is_empty(), "{module} has no files");
        for (path, text) in files {
            for used in all_matches(r"\bcrate::(\{|\w+)", &text) {
                assert!(modules[..=at].contains(&used), "{path} imports crate::{used}");
            }
        }
    }
}

#[test]
fn the_map_lists_the_modules_in_their_order() {
    let rows = all_matches(r"(?m)^\| `([a-z]+)` \|", &read_to_string("docs/architecture.md").unwrap());
    assert_eq!(rows[..modules().len()], modules());
}

#[test]
fn a_report_has_no_field_for_unmasked_text() {
    for module in ["model/report", "model/failure", "model/history", "model/issue", "model/error"] {
        let [(path, text)] = &files_of(module)[..] else { panic!("{module} has moved") };
        assert_eq!(all_matches(r"(?m)^    pub (\w+): .*\bString\b", text), [""; 0], "in {path}");
    }
}
