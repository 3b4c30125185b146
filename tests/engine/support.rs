use crate::fake::Fake;
use prowlight::lookups::Options;
use prowlight::model::card::Card;
use prowlight::model::facts::Piece;
use prowlight::model::{Detail, Error, Failure, Report};
use prowlight::pipeline::detail;
use prowlight::present::{self, Material};
use prowlight::scan::Blob;
use prowlight::sources::resolve::Source;
use prowlight::sources::{File, Site};
use prowlight::state::Session;
use std::fmt::Write;
use std::path::PathBuf;
use std::rc::Rc;

/// With its look-ups done.
pub fn session(host: &Rc<Fake>, options: Options, sources: Vec<Source>) -> Result<Session, Error> {
    let session = Session::new(host.clone(), Site::default(), options, |_, _| {});
    futures::executor::block_on(async {
        session.open(sources).await?;
        session.look_up().await;
        Ok(session)
    })
}

pub fn folder(files: Vec<(&str, Blob)>) -> Source {
    Source::Folder(files.into_iter().map(|(path, blob)| File::local(path, blob)).collect())
}

pub fn analyse(files: Vec<(&str, Blob)>) -> Result<Session, Error> {
    let host = Rc::default();
    let session = session(&host, Options { offline: true, ..Options::default() }, vec![folder(files)]);
    assert_eq!(*host.requests.borrow(), [""; 0], "an offline analysis made a request");
    session
}

/// A report with the details of its failures.
#[derive(Debug, PartialEq)]
pub struct Whole {
    report: Rc<Report>,
    pub details: Vec<Detail>,
}

impl std::ops::Deref for Whole {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.report
    }
}

impl Whole {
    pub fn of(session: &Session) -> Self {
        let Material { report, evidence, .. } = session.material();
        Self {
            details: report.failures.iter().map(|failure| detail::of(failure, evidence.of(failure))).collect(),
            report,
        }
    }

    pub fn named(&self, part: &str) -> (&Failure, &Detail) {
        self.failures.iter().zip(&self.details).find(|(failure, _)| failure.name.contains(part)).unwrap()
    }

    pub fn warning(&self) -> &str {
        self.all_warnings().next().unwrap()
    }
}

pub fn report_on(files: Vec<(&str, Blob)>) -> Whole {
    Whole::of(&analyse(files).unwrap())
}

pub fn report(bytes: impl Into<Blob>) -> Whole {
    report_on(vec![("input", bytes.into())])
}

pub fn cards(bytes: impl Into<Blob>) -> Vec<Card> {
    let session = analyse(vec![("input", bytes.into())]).unwrap();
    let material = session.material();
    material.report.failures.iter().map(|failure| present::card(failure, &material)).collect()
}

/// The address of the card's link whose label ends like this.
pub fn link(card: &Card, end: &str) -> String {
    let url = card.facts.iter().flat_map(|fact| fact.items.iter().flatten()).find_map(|piece| match piece {
        Piece::Link(label, url) | Piece::Source(label, url) if label.ends_with(end) => url.clone(),
        _ => None,
    });
    url.unwrap_or_default()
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
    paths.retain(|path| path.extension().unwrap() != "snap");
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

pub fn case(name: &str) -> String {
    std::fs::read_to_string(format!("tests/cases/{name}")).unwrap()
}

/// What a report says, in a form that is easy to read in a diff.
pub fn digest(report: &Whole) -> String {
    let mut text = format!("{}: {}\n", report.result.label(), report.verdict);
    let mut line = |label: &str, value: &str| writeln!(text, "{label}{value}").unwrap();
    for (failure, detail) in report.failures.iter().zip(&report.details) {
        line(
            "\n",
            &format!("{} {} in group {}: {}", failure.standing(), failure.kind.label(), failure.group, failure.name),
        );
        failure.suite.iter().for_each(|suite| line("  suite: ", suite));
        line("  headline: ", &failure.headline);
        failure.step.iter().for_each(|step| line("  during: ", step));
        failure.location.iter().for_each(|place| line("  at: ", &format!("{}:{}", place.file, place.line)));
        line("  lines: ", &format!("{:?}", detail.occurrences.iter().map(|seen| seen.line).collect::<Vec<_>>()));
        failure.clues.iter().for_each(|clue| line("  clue: ", &format!("{}: {}", clue.line, clue.gist)));
        failure.issues.iter().for_each(|issue| {
            line("  issue: ", &format!("{} {}", issue.url.as_ref().unwrap_or(&issue.key), issue.why))
        });
        failure.message.lines().for_each(|text| line("  message |", text));
        detail.output.lines().for_each(|text| line("  output |", text));
    }
    report.suite_issues.iter().for_each(|issue| line("suite issue: ", &issue.key));
    report.folded.iter().for_each(|name| line("folded: ", name));
    for change in &report.changes {
        let numbers =
            |issues: &[prowlight::model::IssueRef]| issues.iter().map(|issue| issue.number).collect::<Vec<_>>();
        let (fixes, mentions) = (numbers(&change.fixes), numbers(&change.mentions));
        line(
            "change: ",
            &format!(
                "{:?} {}; fixes {fixes:?}; mentions {mentions:?}; reverts {:?}",
                change.pull, change.title, change.reverts
            ),
        );
    }
    report.all_warnings().for_each(|warning| line("warning: ", warning));
    text
}
