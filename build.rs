//! Gives the engine a version that changes with its source, and embeds the page in the command if it has been built.

use std::hash::{DefaultHasher, Hasher};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=ENGINE_VERSION={:016x}", hash_of_source()?);

    println!("cargo::rustc-check-cfg=cfg(has_page)");
    // The page's own build must not depend on its result.
    if std::env::var_os("CARGO_FEATURE_CLI").is_some() {
        println!("cargo::rerun-if-changed=dist");
        if std::path::Path::new("dist/index.html").exists() {
            println!("cargo::rustc-cfg=has_page");
        }
    }
    Ok(())
}

fn hash_of_source() -> std::io::Result<u64> {
    let mut hasher = DefaultHasher::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            hasher.write(&std::fs::read(entry.path())?);
        }
    }
    Ok(hasher.finish())
}
