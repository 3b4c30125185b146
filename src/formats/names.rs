//! One spelling for a test's name, whichever tool printed it.

use crate::labels::file_name;
use crate::text::{squeeze, stable_hash};

/// Removes Ginkgo's node markers, as in `Pods [BeforeEach] should start`, and its trailing labels.
pub fn spec_name(printed: &str) -> String {
    let markers = regex!(concat!(
        r"\[(It|(Just)?(Before|After)(Each|All)|DeferCleanup( \((Each|All|Container)\))?|Measurement|",
        r"Report(Before|After)Each|Top Level)\]|^ *TOP-LEVEL "
    ));
    let name = squeeze(&markers.replace_all(printed, " "));
    if let Some(node) =
        regex!(r"^\[?((?:Synchronized)?(?:Before|After)Suite)\]?(?: \w+Suite| TOP-LEVEL)?$").captures(&name)
    {
        return format!("[{}]", &node[1]);
    }
    without_labels(&name, &name).to_owned()
}

/// Whether Ginkgo has put the kind of a node into a JUnit case's name.
pub fn has_node(name: &str) -> bool {
    let ends_in_node = |before: &[u8]| before.ends_with(b"[It") || before.ends_with(b"Suite");
    name.ends_with("Suite") || memchr::memchr_iter(b']', name.as_bytes()).any(|at| ends_in_node(&name.as_bytes()[..at]))
}

/// Ginkgo appends `[label, label]`, which looks like a tag in the name. It is removed where it cannot be
/// one: it is a list, or it repeats what `context` already has.
pub fn without_labels<'a>(name: &'a str, context: &str) -> &'a str {
    let Some((rest, labels)) = split_last_tag(name) else { return name };
    let is_list = labels.contains(", ") && labels.split(", ").all(|label| !label.contains(' '));
    let is_repeat = || context.matches(&format!("[{labels}]")).count() > 1;
    if is_list || is_repeat() { rest } else { name }
}

/// `a b [c]` gives `a b` and `c`.
pub fn split_last_tag(name: &str) -> Option<(&str, &str)> {
    name.strip_suffix(']')?.rsplit_once(" [").filter(|(_, tag)| !tag.contains(']'))
}

pub fn is_suite_node(name: &str) -> bool {
    let node = name.strip_prefix('[').and_then(|rest| rest.split_once(']')).map_or("", |(node, _)| node);
    node == "DeferCleanup (Suite)"
        || !node.contains(' ') && (node.ends_with("BeforeSuite") || node.ends_with("AfterSuite"))
}

pub fn is_go_test(name: &str) -> bool {
    !name.contains(' ') && ["Test", "Benchmark", "Fuzz", "Example"].iter().any(|prefix| name.starts_with(prefix))
}

/// The same in every build, so caches hold it.
pub fn test_id(suite: Option<&str>, name: &str) -> u64 {
    id_in_suite(suite, stable_hash(name))
}

pub fn id_in_suite(suite: Option<&str>, name_hash: u64) -> u64 {
    suite_id(suite).rotate_left(17) ^ name_hash
}

pub fn suite_id(suite: Option<&str>) -> u64 {
    stable_hash(suite.unwrap_or_default())
}

/// Whether two spellings can mean one package or suite: tools cut import paths in different places.
pub fn same_suite(a: Option<&str>, b: Option<&str>) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return true };
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    file_name(a) == file_name(b) && long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}
