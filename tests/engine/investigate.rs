//! Clues, following an object, and the comparison with a green run.

use crate::support::{analyse, folder};
use futures::executor::block_on;
use prowlight::protocol::{Document, View};
use prowlight::state::Session;
use prowlight::viewer::Viewer;

const BUILD_LOG: &str = r#"Running Suite: Shop - /src
------------------------------
Cart should roll
/src/cart.go:1
  STEP: Creating namespace "cart-4817" @ 01/02/27 10:00:00.000
  [FAILED] in [It] - /src/cart.go:9 @ 01/02/27 10:01:00.000
• [FAILED] [60.000 seconds]
Cart [It] should roll
/src/cart.go:1

  [FAILED] timed out waiting for the condition
  In [It] at: /src/cart.go:9 @ 01/02/27 10:01:00.000
------------------------------
FAIL! -- 0 Passed | 1 Failed
"#;

const SCHEDULER: &str = r#"I0102 10:00:01.000000 1 a.go:1] "Bound" pod="cart-4817/roller-6d5f7-k2x4q" podUID="0526b739-fbcb-4016-8d94-6b38c91caa56"
E0102 10:00:02.000000 1 a.go:2] "Failed" pod="cart-48170/other" err="another test's trouble"
E0102 10:00:30.000000 1 a.go:3] "Sync failed" pod="cart-4817/roller-6d5f7-k2x4q" err="the object has been modified"
E0102 10:01:30.000000 1 a.go:4] "Failed" pod="cart-4817/roller-6d5f7-k2x4q" err="the namespace is gone"
"#;

/// It is two hours ahead, and knows the pod only by its UID.
const KUBELET: &str = "Jan 02 12:00:03.000000 node kubelet[1]: E0102 12:00:03.000000 1 b.go:1] mount failed for 0526b739-fbcb-4016-8d94-6b38c91caa56: no such disk 7
Jan 02 12:00:20.000000 node kubelet[1]: E0102 12:00:20.000000 1 b.go:1] mount failed for 0526b739-fbcb-4016-8d94-6b38c91caa56: no such disk 8
";

fn build() -> Session {
    analyse(vec![
        ("build-log.txt", BUILD_LOG.into()),
        ("artifacts/scheduler.log", SCHEDULER.into()),
        ("artifacts/kubelet.log", KUBELET.into()),
    ])
    .unwrap()
}

fn origins(session: &Session, document: Document) -> Vec<String> {
    let viewer = Viewer::default();
    let document = block_on(session.document(&document)).unwrap();
    block_on(viewer.show(document.into(), &View::default(), || true, |_| {})).unwrap();
    let origins = viewer.rows(0, 100).unwrap().into_iter().map(|row| row.origin.unwrap());
    origins.map(|(source, line)| format!("{}:{line}", source.trim_start_matches("artifacts/"))).collect()
}

#[test]
fn the_clue_is_found_through_a_learned_uid_in_another_zone() {
    let clues = build().state().report.failures[0].clues.clone();
    assert_eq!(
        clues.iter().map(|clue| (clue.source.as_str(), clue.line, clue.count)).collect::<Vec<_>>(),
        [("artifacts/kubelet.log", 1, 2)]
    );
}

#[test]
fn following_merges_all_logs_by_time() {
    let expected =
        ["build-log.txt:5", "scheduler.log:1", "kubelet.log:1", "kubelet.log:2", "scheduler.log:3", "scheduler.log:4"];
    assert_eq!(origins(&build(), Document::Follow(vec!["cart-4817".to_owned()])), expected);
}

#[test]
fn only_new_kinds_of_line_survive_a_comparison() {
    let session = build();
    let green = SCHEDULER
        .replace("4817", "9001")
        .replace("k2x4q", "wbzzt")
        .replace("10:0", "11:3")
        .replace("the namespace is gone", "");
    let files =
        [("build-log.txt", BUILD_LOG), ("artifacts/scheduler.log", &green), ("artifacts/kubelet.log", "started\n")];
    block_on(session.set_baseline(vec![folder(files.map(|(path, text)| (path, text.into())).into())]));
    assert_eq!(origins(&session, Document::NewLines), ["kubelet.log:1", "scheduler.log:4"]);
}

#[test]
fn a_comparison_goes_by_content_and_refuses_a_passing_run_with_no_log() {
    let session = analyse(vec![("red.json", "the cache is cold\nstarted\n".into())]).unwrap();
    let compare = |name, bytes: &[u8]| {
        block_on(session.set_baseline(vec![folder(vec![(name, bytes.into())])]));
        block_on(session.document(&Document::NewLines)).map(|document| document.lines())
    };
    assert_eq!(compare("green.json", b"started\n"), Ok(1));
    assert!(compare("core", &[1; 100]).unwrap_err().message.contains("core is a binary file"));
}

#[test]
fn a_table_of_the_whole_cluster_gives_only_the_tests_own_pods() {
    let dump = "INFO: At 10:00 - event for roller: {kubelet a} Pulled: done\n\
                INFO: roller  node-a  Pending  []\nINFO: stranger  node-a  Pending  []\n";
    let session = analyse(vec![("log", BUILD_LOG.replace("• [FAILED]", &format!("{dump}• [FAILED]")).into())]).unwrap();
    let clues = &session.state().report.failures[0].clues;
    assert_eq!(clues.iter().map(|clue| clue.gist.as_str()).collect::<Vec<_>>(), ["pod roller is Pending"]);
}
