use prowlight::sources::Site;
use prowlight::sources::ci::Many;
use prowlight::sources::link::Link;
use prowlight::sources::prow::link::{self, Meaning};

fn meaning(pasted: &str) -> String {
    let link = match Link::parse(pasted) {
        Ok(link) => link,
        Err(error) => return error.to_string(),
    };
    if let Some(Ok((repo, number))) = link.issue() {
        return format!("issue {repo}#{number}");
    }
    let all = |places: Vec<_>| places.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ");
    match link::meaning(&link, &Site::default()) {
        Some(Ok(Meaning::Build { places, within })) => {
            format!("build {} {}", all(places), within.unwrap_or_default()).trim().to_owned()
        }
        Some(Ok(Meaning::Object(place))) => format!("object {place}"),
        Some(Ok(Meaning::Many(Many::Job(places)))) => format!("job {}", all(places)),
        Some(Ok(Meaning::Many(Many::Pull { folders, .. }))) => format!("pull {}", all(folders)),
        Some(Ok(Meaning::Many(other))) => format!("{other:?}"),
        Some(Err(error)) => error.to_string(),
        None => format!("plain {}", link.download().1),
    }
}

#[test]
fn every_spelling_of_a_build_means_the_same() {
    for link in [
        "https://prow.example.com/view/gs/b/logs/job/12",
        " <http://prow.example.com:8080//view/gcs/b/logs/job/12/?utm_source=x>, ",
        "prow.example.com/view/gs/b/logs/job/12#1:build-log.txt%3A5",
        "https://gubernator.example.com/build/b/logs/job/12/nodelog?log#log",
        "https://gcsweb.example.com/gcs/b/logs/job/12/",
        "gs://b/logs/job/12.",
        "https://b.storage.googleapis.com/logs/job/12",
        "https://storage.googleapis.com/storage/v1/b/b/o/logs%2Fjob%2F12",
        "https://console.cloud.google.com/storage/browser/b/logs/job/12;tab=objects",
        "https://prow.example.com/spyglass/lens/junit/iframe?req=%7B%22src%22%3A%22gs%2Fb%2Flogs%2Fjob%2F12%22%7D",
    ] {
        assert_eq!(meaning(link), "build gs://b/logs/job/12", "{link}");
    }
}

#[test]
fn other_links_mean_what_they_name() {
    for (link, expected) in [
        (
            "gs://b/pr-logs/pull/o_r/7/job/12/artifacts/logs/3/finished.json",
            "build gs://b/pr-logs/pull/o_r/7/job/12 artifacts/logs/3/finished.json",
        ),
        (
            "https://storage.googleapis.com/b/pr-logs/pull/7/job/12/build-log.txt",
            "build gs://b/pr-logs/pull/7/job/12 build-log.txt",
        ),
        ("gs://b/pr-logs/directory/job/12.txt", "build gs://b/pr-logs/directory/job/12"),
        ("gs://b/own/layout/artifacts/a.log", "build gs://b/own/layout artifacts/a.log"),
        (
            "https://prow.istio.io/log?job=j&id=1",
            "build gs://istio-prow/logs/j/1 or gs://istio-prow/pr-logs/directory/j/1",
        ),
        ("gs://b/some/file.log", "object gs://b/some/file.log"),
        ("https://prow.example.com/job-history/gs/b/logs/job?buildId=1", "job gs://b/logs/job"),
        ("gs://b/pr-logs/pull/batch/job", "job gs://b/pr-logs/pull/batch/job"),
        ("https://prow.istio.io/pr-history/?org=o&repo=r&pr=7", "pull gs://istio-prow/pr-logs/pull/o_r/7"),
        (
            "https://gubernator.k8s.io/pr/kops/7",
            "pull gs://kubernetes-ci-logs/pr-logs/pull/kops/7 or gs://kubernetes-ci-logs/pr-logs/pull/kubernetes_kops/7",
        ),
        (
            "https://testgrid.k8s.io/board#my%20tab&width=20",
            r#"Dashboard { name: "board", tab: Some("my tab"), bucket: "kubernetes-ci-logs" }"#,
        ),
        (
            "https://testgrid.k8s.io/board#Summary",
            r#"Dashboard { name: "board", tab: None, bucket: "kubernetes-ci-logs" }"#,
        ),
        ("https://github.com/o/r/issues/7#issuecomment-1", "issue o/r#7"),
        (
            "https://ci.example.com/ci/job/a/job/b/7/testReport/x/",
            "plain https://ci.example.com/ci/job/a/job/b/7/consoleText",
        ),
        (
            "https://ci.example.com/blue/organizations/jenkins/a%2Fb/detail/main/7/pipeline",
            "plain https://ci.example.com/job/a/job/b/job/main/7/consoleText",
        ),
        ("https://example.com/builds/42/logs/out.txt", "plain https://example.com/builds/42/logs/out.txt"),
        ("https://example.com/build/app/7.log?key=1", "plain https://example.com/build/app/7.log?key=1"),
    ] {
        assert_eq!(meaning(link), expected);
    }
}

#[test]
fn links_that_cannot_be_opened_say_why() {
    for (link, cause) in [
        ("https://prow.example.com/view/s3/b/logs/job/1", "s3://b/logs/job/1, and browsers may not read S3"),
        ("https://testgrid.example.com/board#tab", "TestGrid"),
        ("https://prow.example.com/log?job=j&id=1", "not a known Prow host"),
        ("javascript:alert(1)", "not a link"),
        ("file:///etc/passwd", "Only http, https and gs links"),
    ] {
        assert!(meaning(link).contains(cause), "{link}: {}", meaning(link));
    }
}

#[test]
fn spyglass_anchors_name_lines() {
    let anchor = |link| Link::parse(link).unwrap().anchor();
    assert_eq!(anchor("https://a/b#1:build-log.txt%3A142-150"), Some(("build-log.txt".to_owned(), Some((142, 150)))));
    assert_eq!(anchor("https://a/b#artifacts/a.log:7"), Some(("artifacts/a.log".to_owned(), Some((7, 7)))));
    assert_eq!(anchor("https://a/b#log"), None);
}

#[test]
fn a_pull_requests_link_leads_to_the_prow_of_its_owner() {
    let of = |repo| meaning(&format!("https://github.com/{repo}/pull/7/files"));
    assert_eq!(of("kubernetes-sigs/kind"), "pull gs://kubernetes-ci-logs/pr-logs/pull/kubernetes-sigs_kind/7");
    assert!(of("acme/fleet").contains("gs://istio-prow/pr-logs/pull/acme_fleet/7 or "));
}
