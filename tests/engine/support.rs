use futures::future::LocalBoxFuture;
use futures::stream::{LocalBoxStream, StreamExt};
use prowlight::analysis::{Analysis, Options, Source};
use prowlight::report::Report;
use prowlight::scan::Blob;
use prowlight::sources::{File, Host, Response, Site};
use std::fmt::Write;
use std::path::PathBuf;
use std::rc::Rc;

struct InMemory;

impl Host for InMemory {
    fn get<'a>(
        &'a self,
        url: &'a str,
        _: &'a [(&'static str, String)],
    ) -> LocalBoxFuture<'a, Result<Response, String>> {
        panic!("an offline analysis asked for {url}")
    }

    fn spool<'a>(&'a self, chunks: LocalBoxStream<'a, Vec<u8>>) -> LocalBoxFuture<'a, std::io::Result<Blob>> {
        Box::pin(async { Ok(chunks.concat().await.into()) })
    }

    fn sleep(&self, _: u32) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn now(&self) -> i64 {
        1_798_900_000_000
    }
}

pub fn analyse(files: Vec<(&str, Blob)>) -> Result<Analysis, String> {
    let analysis =
        Analysis::new(Rc::new(InMemory), Site::default(), Options { offline: true, ..Options::default() }, |_, _| {});
    futures::executor::block_on(async {
        analysis
            .read(vec![Source::Files(files.into_iter().map(|(path, blob)| File::local(path, blob)).collect())])
            .await?;
        analysis.look_up().await;
        Ok(analysis)
    })
}

pub fn report_on(files: Vec<(&str, Blob)>) -> Report {
    analyse(files).unwrap().state().report.clone()
}

pub fn report(bytes: impl Into<Blob>) -> Report {
    report_on(vec![("input", bytes.into())])
}

/// A JUnit file of failed tests, each with its name and message.
pub fn junit(failures: &[(&str, &str)]) -> String {
    let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let case = |(name, message): &(&str, &str)| {
        format!("<testcase name=\"{}\"><failure>{}</failure></testcase>", escape(name), escape(message))
    };
    format!("<testsuite>{}</testsuite>", failures.iter().map(case).collect::<String>())
}

/// The inputs in `tests/cases`.
pub fn cases() -> Vec<(PathBuf, String)> {
    let mut paths: Vec<PathBuf> =
        std::fs::read_dir("tests/cases").unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() != "expected");
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

pub fn case(name: &str) -> String {
    std::fs::read_to_string(format!("tests/cases/{name}")).unwrap()
}

/// What a report says, in a form that is easy to read in a diff.
pub fn digest(report: &Report) -> String {
    let mut text = format!("{}: {}\n", report.result.label(), report.verdict);
    let mut line = |label: &str, value: String| writeln!(text, "{label}{value}").unwrap();
    for failure in &report.failures {
        line(
            "\n",
            format!("{} {} in group {}: {}", failure.status.label(), failure.kind.label(), failure.group, failure.name),
        );
        failure.suite.iter().for_each(|suite| line("  suite: ", suite.clone()));
        line("  headline: ", failure.headline.clone());
        failure.step().iter().for_each(|step| line("  during: ", (*step).to_owned()));
        failure.location.iter().for_each(|place| line("  at: ", format!("{}:{}", place.file, place.line)));
        line("  lines: ", format!("{:?}", failure.occurrences.iter().map(|seen| seen.line).collect::<Vec<_>>()));
        failure.clues.iter().for_each(|clue| line("  clue: ", format!("{}: {}", clue.line, clue.gist)));
        failure
            .issues
            .iter()
            .for_each(|issue| line("  issue: ", format!("{} {}", issue.url.as_ref().unwrap_or(&issue.key), issue.why)));
    }
    report.suite_issues.iter().for_each(|issue| line("suite issue: ", issue.key.clone()));
    report.folded.iter().for_each(|name| line("folded: ", name.clone()));
    for change in &report.changes {
        let numbers =
            |issues: &[prowlight::report::IssueRef]| issues.iter().map(|issue| issue.number).collect::<Vec<_>>();
        let (fixes, mentions) = (numbers(&change.fixes), numbers(&change.mentions));
        line(
            "change: ",
            format!(
                "{:?} {}; fixes {fixes:?}; mentions {mentions:?}; reverts {:?}",
                change.pull, change.title, change.reverts
            ),
        );
    }
    report.warnings.iter().for_each(|warning| line("warning: ", warning.clone()));
    text
}
