//! What to tell the tracker of a failure's whole problem: a new issue on the repository's form, or a comment.

use super::markdown::{self, code};
use super::{Material, links};
use crate::labels::date_label;
use crate::model::card::{Card, Draft, Field};
use crate::model::facts::Topic;
use crate::model::{Failure, IssueMatch, Status, Strength, Verdict};
use crate::sources::site::{Forms, Part};
use crate::text::{cut_middle, shorten};
use crate::vocabulary::said;
use std::collections::BTreeSet;

const MOST_TESTS: usize = 30;
const TITLE_BYTES: usize = 200;

#[derive(Clone, Copy)]
enum Form {
    Failing,
    Flaking,
}

/// A comment on an open issue that matches strongly comes first, and the flake's form only with evidence.
/// Empty while the repository is unknown.
pub fn choices(failure: &Failure, material: &Material) -> Vec<Draft> {
    let Some(repo) = &material.report.repo else { return Vec::new() };
    let members = material.report.failures.iter().filter(|other| other.group == failure.group).collect();
    let problem = Problem { card: super::card(failure, material), members, repo, material };
    let has_flaked =
        failure.status == Status::Flaky || material.report.groups[failure.group].verdict == Some(Verdict::Flaky);
    let forms = if has_flaked { [Form::Flaking, Form::Failing] } else { [Form::Failing, Form::Flaking] };
    let comment = |is_open| {
        let mut known =
            failure.issues.iter().filter(|issue| issue.strength == Strength::Strong && issue.is_on_github());
        problem.comment(known.find(|issue| issue.open.unwrap_or(true) == is_open && (is_open || issue.is_back))?)
    };
    comment(true)
        .into_iter()
        .chain(forms.into_iter().filter_map(|form| problem.issue(form)))
        .chain(comment(false))
        .collect()
}

struct Problem<'a> {
    /// Of the failure that speaks for the rest.
    card: Card,
    members: Vec<&'a Failure>,
    repo: &'a str,
    material: &'a Material<'a>,
}

impl Problem<'_> {
    /// With as much of the log's text as fits in a link.
    fn issue(&self, form: Form) -> Option<Draft> {
        let forms = self.material.site.forms_of(self.repo);
        let (prefix, template) = match form {
            Form::Failing => ("Failing Test", forms.map(|forms| &forms.failing)),
            Form::Flaking => ("Flaking Test", forms.map(|forms| &forms.flaking)),
        };
        // The form adds its own label; `labels=` would need a permission that most people lack.
        let query = template.map_or_default(|file| format!("template={}", crate::text::encode(file)));
        let draft = |room: usize| {
            let title = field("title", "Title", format!("[{prefix}] {}", self.title(room)));
            let parts = self.parts(room);
            let rest =
                forms.map_or_else(|| vec![field("body", "Body", as_one_text(&parts))], |forms| on_form(&parts, forms));
            Draft {
                label: prefix.to_owned(),
                repo: self.repo.to_owned(),
                address: format!("https://github.com/{}/issues/new?{query}", self.repo),
                fields: [title].into_iter().chain(rest).collect(),
                is_comment: false,
                shortened: room < self.card.failure.message.len(),
            }
        };
        let rooms = std::iter::successors(Some(Draft::URL_BYTES), |room| Some(room * 3 / 4).filter(|room| *room > 20));
        rooms.map(draft).find(|draft| draft.url().len() <= Draft::URL_BYTES)
    }

    fn comment(&self, issue: &IssueMatch) -> Option<Draft> {
        let mut parts = self.parts(Draft::URL_BYTES);
        parts.retain(|(part, _)| !matches!(part, Part::Sigs | Part::Additional));
        let opening =
            if issue.is_back { "This has happened again since it was closed." } else { "This has happened again." };
        Some(Draft {
            label: format!("Comment on {}", issue.key),
            repo: self.repo.to_owned(),
            address: format!("{}#new_comment_field", issue.url.as_ref()?),
            fields: vec![field("comment", "Comment", format!("{opening}\n\n{}", as_one_text(&parts)))],
            is_comment: true,
            shortened: false,
        })
    }

    fn title(&self, room: usize) -> String {
        let group = &self.material.report.groups[self.card.failure.group];
        let title = match self.members.len() {
            1 => self.card.failure.name.to_string(),
            count => format!("{count} tests: {}", said::ending(group.title(), TITLE_BYTES / 2)),
        };
        // A title has no code spans, so a joiner keeps `@name` from mentioning anyone.
        shorten(&title, room.min(TITLE_BYTES)).replace('@', "@\u{2060}")
    }

    /// None of them is much longer than `room`, and none is empty.
    fn parts(&self, room: usize) -> Vec<(Part, String)> {
        let (failure, report) = (&self.card.failure, &self.material.report);
        let facts = |is_wanted: fn(Topic) -> bool| markdown::facts(&self.card, is_wanted);
        let past = within(
            facts(|topic| matches!(topic, Topic::History | Topic::Runs | Topic::Since | Topic::Sippy)),
            room.max(400),
        );
        let seen =
            report.build_of(failure).and_then(|build| build.started.as_deref()).map(|time| format!("Seen at {time}"));
        let message = markdown::fenced(&cut_middle(failure.message.to_string(), room));
        let cause = within(facts(|topic| topic == Topic::Cause), room);
        let is_other =
            |topic| !matches!(topic, Topic::History | Topic::Runs | Topic::Since | Topic::Sippy | Topic::Cause);
        let sigs = self.members.iter().filter_map(|member| regex!(r"\[sig-([a-z-]+)\]").captures(&member.name));
        let sigs: BTreeSet<String> = sigs.map(|sig| format!("/sig {}", &sig[1])).collect();
        let parts = [
            (Part::Jobs, Some(self.jobs()).filter(|line| line.len() <= room.max(400)).unwrap_or_default()),
            (Part::Tests, self.tests(room)),
            (Part::Since, Some(past).filter(|past| !past.is_empty()).or(seen).unwrap_or_default()),
            (Part::Testgrid, links::testgrid(failure, report).filter(|url| url.len() <= room).unwrap_or_default()),
            (Part::Reason, format!("{cause}\n\n{message}").trim_start().to_owned()),
            (Part::Additional, within(self.return_note().into_iter().chain(facts(is_other)).collect(), room)),
            (Part::Sigs, Vec::from_iter(sigs.into_iter().take(3)).join("\n")),
        ];
        parts.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }

    /// The newest sighting in each.
    fn jobs(&self) -> String {
        let report = &self.material.report;
        let builds = self.members.chunk_by(|a, b| a.job() == b.job()).filter_map(|of_job| report.build_of(of_job[0]));
        builds.map(|build| markdown::build_line(build, report)).collect::<Vec<_>>().join("\n")
    }

    fn tests(&self, room: usize) -> String {
        let mut seen = BTreeSet::new();
        let names: Vec<&str> =
            self.members.iter().map(|member| member.name.as_str()).filter(|name| seen.insert(*name)).collect();
        let listed = within(
            names.iter().take(MOST_TESTS).map(|name| format!("- {}", code(&shorten(name, room)))).collect(),
            room + 10,
        );
        match names.len() - listed.lines().count() {
            0 => listed,
            more => format!("{listed}\n- and {more} more"),
        }
    }

    fn return_note(&self) -> Option<String> {
        let issue = self.card.failure.issues.iter().find(|issue| issue.is_back)?;
        Some(format!("This looks like {}, which was closed on {}.\n", issue.key, date_label(issue.closed_at.as_ref()?)))
    }
}

/// The first lines that fit.
fn within(mut lines: Vec<String>, room: usize) -> String {
    let mut length = 0;
    lines.retain(|line| {
        length += line.len();
        length <= room
    });
    lines.join("\n")
}

fn field(id: &str, label: &str, text: String) -> Field {
    Field { id: id.to_owned(), label: label.to_owned(), text }
}

/// `/sig` is a command, and only for a repository whose form asks for it.
fn as_one_text(parts: &[(Part, String)]) -> String {
    let sections = parts
        .iter()
        .filter(|(part, _)| *part != Part::Sigs)
        .map(|(part, text)| format!("**{}**\n\n{text}", part.label()));
    sections.collect::<Vec<_>>().join("\n\n")
}

/// What the form has no field for goes with the additional remarks.
fn on_form(parts: &[(Part, String)], forms: &Forms) -> Vec<Field> {
    let (own, rest): (Vec<_>, Vec<_>) =
        parts.iter().cloned().partition(|(part, _)| *part != Part::Additional && forms.fields.contains_key(part));
    let rest = Some((Part::Additional, as_one_text(&rest))).filter(|(_, text)| !text.is_empty());
    own.into_iter()
        .chain(rest)
        .filter_map(|(part, text)| Some(field(forms.fields.get(&part)?, part.label(), text)))
        .collect()
}
