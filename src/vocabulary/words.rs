//! Words that have a role of their own.

use foldhash::HashSet;
use std::sync::LazyLock;

const GENERIC: &str = "\
    a an the to of in on at for with from by and or but is are was were be been has have had it its this that not \
    no did does should could can while when after before error errors err fail failed failure fatal unexpected \
    unable occurred expected expect actual got want wanted received returned true false nil null none equal empty \
    value assertion assert timed timeout out waiting wait condition satisfied never context deadline exceeded \
    canceled cancelled exit exited status code command terminated test tests eof get post put patch delete \
    assertionerror exception started ended interrupted user utc matcher expects object comparable diff data race \
    signal killed process";

const KINDS: &str = "\
    pod node namespace ns deployment replicaset statefulset daemonset job cronjob service svc container volume pv \
    pvc claim disk secret configmap persistentvolume persistentvolumeclaim endpoint replicationcontroller machine vmi workload";

/// Words that any failure may use, so that sharing them means nothing. They are in lower case.
pub fn is_generic(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| GENERIC.split(' ').collect());
    WORDS.contains(word)
}

/// Nouns that the name of a cluster's object follows.
pub fn is_kind(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| KINDS.split(' ').collect());
    let word = word.to_ascii_lowercase();
    WORDS.contains(word.as_str()) || word.strip_suffix('s').is_some_and(|singular| WORDS.contains(singular))
}
