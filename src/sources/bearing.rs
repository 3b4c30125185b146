//! Which of a build's files bear on its failures, going by their paths. A build may have 50,000.

use super::{File, Files};
use crate::labels::file_name;
use crate::vocabulary::tokens::shape;
use foldhash::HashSet;

const DUMPS: &str = "events.,pods.json,pods.yaml,nodes.,namespaces.,clusteroperators.,e2e-timelines_spyglass";
const COMPONENTS: &str = "apiserver,controller-manager,scheduler,etcd,kubelet,audit";
/// A longer pattern may be refused.
const GLOB_BYTES: usize = 900;

/// Lists the dumps, the logs of the control plane, and the files that are named after the failures' objects.
pub fn central_glob(names: &[String]) -> String {
    let mut words = format!("{DUMPS},{COMPONENTS}");
    for name in names.iter().filter(|name| is_telling(name)) {
        if words.len() + name.len() < GLOB_BYTES && !words.contains(name.as_str()) {
            words += &format!(",{name}");
        }
    }
    format!("**/artifacts/**{{{words}}}**")
}

fn is_telling(name: &str) -> bool {
    crate::investigate::objects::is_unique(name) && !crate::investigate::objects::uid().is_match(name)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    CentralDump,
    /// Its path names an object of a failure.
    Own,
    Component,
    /// An installer, a guard or a sidecar beside a component, or a long record of everything.
    NearComponent,
    OtherLog,
    OtherDump,
}

/// Nothing, for a file that is neither a log nor a dump.
pub fn of(file: &File, names: &[String]) -> Option<Bearing> {
    let (path, name) = (file.path.as_str(), file_name(&file.path));
    let is_dump = may_be_dump(path);
    if !is_dump && !super::layout::may_be_log(file) {
        return None;
    }
    let is_own = || names.iter().any(|own| path.contains(own.as_str()) && is_telling(own));
    let is_component = regex!(r"(apiserver|controller-manager|scheduler|etcd|kubelet)(-\w{64}|/\d+|_previous)?\.log");
    Some(match is_dump {
        true if DUMPS.split(',').any(|dump| name.starts_with(dump)) => Bearing::CentralDump,
        _ if is_own() => Bearing::Own,
        true if name.starts_with("e2e-events") => Bearing::NearComponent,
        true => Bearing::OtherDump,
        false if is_component.is_match(path) => Bearing::Component,
        false if COMPONENTS.split(',').any(|component| path.contains(component)) => Bearing::NearComponent,
        false => Bearing::OtherLog,
    })
}

/// Of OpenShift's many selections of intervals, two have all that matters.
pub fn may_be_dump(path: &str) -> bool {
    let name = file_name(path);
    let is_selection = name.starts_with("e2e-timelines_") && !name.starts_with("e2e-timelines_spyglass");
    regex!(r"\.(json|ya?ml)(\.gz)?$").is_match(name)
        && !is_selection
        && !regex!(r"metadata|metrics|^inspect\.").is_match(name)
        && crate::formats::prow_json::Record::by_name(path).is_none()
}

/// Half of a cluster's pod logs are empty, and a kind node has each log twice or three times.
pub fn without_empty_and_repeated(files: &Files) -> Files {
    let kubelets = files.iter().filter_map(|file| file.path.strip_suffix("kubelet.log"));
    let with_kubelet: HashSet<&str> = kubelets.collect();
    let with_pods: HashSet<&str> = files.iter().filter_map(|file| Some(file.path.split_once("/pods/")?.0)).collect();
    let is_repeated = |path: &str| {
        path.strip_suffix("journal.log").is_some_and(|node| with_kubelet.contains(node))
            || path.split_once("/containers/").is_some_and(|(node, _)| with_pods.contains(node))
    };
    let is_worth_reading = |file: &File| file.was_read_as_log() || file.size > 0 && !is_repeated(&file.path);
    files.iter().filter(|file| is_worth_reading(file)).cloned().collect()
}

/// Nodes and pods have new names in each build, and a dump may change its format, so files pair up by this.
pub fn kind_of(path: &str) -> u64 {
    let path = regex!(r"\.(json|ya?ml)(\.gz)?$").replace(path, "");
    shape(regex!(r"[_-]").replace_all(&path, " ").as_bytes())
}
