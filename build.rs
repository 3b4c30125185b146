//! Embeds the page in the command, if it has been built.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_page)");
    println!("cargo::rerun-if-changed=build.rs");
    // The page's own build must not depend on its result.
    if std::env::var_os("CARGO_FEATURE_CLI").is_some() {
        println!("cargo::rerun-if-changed=dist");
        if std::path::Path::new("dist/index.html").exists() {
            println!("cargo::rustc-cfg=has_page");
        }
    }
}
