//! GitHub's new-issue form, filled in.

use super::{Material, links, markdown};
use crate::model::card::{Card, Draft};
use crate::model::facts::Topic;
use crate::model::{Failure, Status, Verdict};
use crate::text::{cut_middle, encode, shorten};

/// GitHub refuses about 8,000 bytes, and signing in wraps the URL in another.
const URL_BYTES: usize = 6000;

/// A title's prefix, and the file of Kubernetes' form.
type Form = (&'static str, &'static str);
const FAILING: Form = ("Failing Test", "failing-test.yaml");
const FLAKING: Form = ("Flaking Test", "flaking-test.yaml");

/// As a failing test and as a flake. The flake comes first only with evidence. Empty while the repository is unknown.
pub fn choices(failure: &Failure, material: &Material) -> Vec<Draft> {
    let has_flaked = failure.status == Status::Flaky
        || failure.history.as_ref().is_some_and(|history| history.verdict == Verdict::Flaky);
    let forms = if has_flaked { [FLAKING, FAILING] } else { [FAILING, FLAKING] };
    let card = super::card(failure, material);
    forms.into_iter().filter_map(|form| of(form, &card, material)).collect()
}

fn of(form: Form, card: &Card, material: &Material) -> Option<Draft> {
    let repo = material.report.repo.as_ref()?.to_string();
    let draft = |room: usize| {
        let fields = fields(form, card, material, room);
        let query: Vec<String> = fields.iter().map(|(id, _, text)| format!("{id}={}", encode(text))).collect();
        Draft {
            form: form.0.to_owned(),
            url: format!("https://github.com/{repo}/issues/new?{}", query.join("&")),
            fields: fields.into_iter().map(|(_, label, text)| (label.to_owned(), text)).collect(),
            shortened: room < card.failure.message.len(),
            repo: repo.clone(),
            markdown: markdown::card(card),
        }
    };
    let rooms = std::iter::successors(Some(URL_BYTES), |room| Some(room * 3 / 4).filter(|room| *room > 20));
    rooms.map(draft).find(|draft| draft.url.len() <= URL_BYTES)
}

/// Each field's id, label and text. No text from the log is longer than `room`.
fn fields(
    (prefix, template): Form,
    card: &Card,
    material: &Material,
    room: usize,
) -> Vec<(&'static str, &'static str, String)> {
    let (failure, report) = (&card.failure, &material.report);
    // A title has no code spans, so a joiner keeps `@name` from mentioning anyone.
    let title = format!("[{prefix}] {}", shorten(&failure.name, room.min(200)).replace('@', "@\u{2060}"));
    let test = markdown::code(&shorten(&failure.name, room));
    let reason = markdown::fenced(&cut_middle(failure.message.to_string(), room));
    let job = markdown::build_line(report).filter(|line| line.len() <= room.max(400)).unwrap_or_default();
    let mut length = 0;
    let mut facts = markdown::facts(card);
    facts.retain(|fact| {
        length += fact.len();
        length <= room
    });
    let started = report.build().and_then(|build| build.started.as_deref());
    let past = card.facts.iter().filter(|fact| matches!(fact.topic, Topic::History | Topic::Since));
    let past = past.filter_map(|fact| fact.items.first()).map(markdown::phrase).reduce(|a, b| format!("{a}; {b}"));
    let since = past.or(started.map(|time| format!("Seen at {time}"))).unwrap_or_default();

    let mut fields = vec![("title", "Title", title)];
    if report
        .repo
        .as_ref()
        .and_then(|repo| material.site.repos.get(repo.as_str()))
        .is_some_and(|repo| repo.kubernetes_forms)
    {
        let sig = regex!(r"\[sig-([a-z-]+)\]").captures(&failure.name).map(|sig| format!("/sig {}", &sig[1]));
        // The form adds its own label; `labels=` would need a permission that most people lack.
        fields.extend([
            ("template", "Form", template.to_owned()),
            ("jobs", "Jobs", job),
            ("tests", "Tests", test),
            ("since", "Since", since),
            (
                "testgrid",
                "TestGrid link",
                links::testgrid(failure, report).filter(|url| url.len() <= room).unwrap_or_default(),
            ),
            ("reason", "Reason for failure", reason),
            ("additional", "Anything else", facts.join("\n")),
            ("sigs", "Relevant SIGs", sig.unwrap_or_default()),
        ]);
    } else {
        fields.push(("body", "Body", [test, job, reason, facts.join("\n")].join("\n\n").replace("\n\n\n\n", "\n\n")));
    }
    fields.retain(|(.., text)| !text.is_empty());
    fields
}
