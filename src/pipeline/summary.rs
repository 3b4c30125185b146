//! What every failure gets at once: its headline, its place and its symptom.

use crate::explain::steps::Timeline;
use crate::explain::{Direction, Symptom, place};
use crate::formats::reconcile::Merged;
use crate::formats::{first_of_attempts, likely};
use crate::model::{Failure, FailureId, Kind, Location, Masked, Status};
use crate::text::squeeze;
use crate::vocabulary::trouble::sounds_bad;

pub fn of(merged: &Merged) -> (Failure, Symptom) {
    let best = merged.best();
    let first_attempt = telling_first_attempt(merged);
    let mut message = Masked::new(first_attempt.as_ref().unwrap_or(&best.message));
    let is_mute = best.headline.is_none() && best.from_junit && says_nothing(&message);
    let symptom = is_mute
        .then(|| symptom_in_output(&Masked::new(output(merged))))
        .flatten()
        .unwrap_or_else(|| symptom(merged, &message));
    let stated_place = || merged.findings.iter().find_map(|finding| finding.location.clone());
    // A parser that chose the headline knows its place too.
    let place = match &best.location {
        own if best.is_guess() || best.headline.is_some() && own.is_some() => own.clone(),
        _ => place::of(&message, symptom.place.clone()).or_else(stated_place),
    };
    if first_attempt.is_some() {
        message = Masked::new(format!("{message}\n\nThe last attempt failed with:\n{}", best.message));
    } else if let Some(statement) = is_mute.then(|| statement_in(output(merged))).flatten() {
        message = Masked::new(format!("{statement}\n\nIts JUnit file says only:\n{}", best.message));
    }
    let failure = Failure {
        id: FailureId::new(merged.test_id() ^ best.kind as u64),
        kind: best.kind,
        status: merged.status,
        blocking: merged.is_blocking(),
        guess: best.is_guess(),
        runner: Masked::literal(merged.runner().name),
        name: best
            .checker
            .map_or_else(|| Masked::new(&best.name).edited(squeeze), |checker| Masked::literal(checker.title)),
        suite: merged.suite().map(Masked::new),
        headline: Masked::new(&symptom.headline),
        message,
        location: place.map(|place| Location { file: Masked::new(place.file), line: place.line }),
        seconds: merged.findings.iter().find_map(|finding| finding.seconds),
        step: best.step.as_ref().map(Masked::new).or_else(|| timeline(merged).failed_step()),
        ..Failure::default()
    };
    (failure, symptom)
}

fn symptom(merged: &Merged, message: &Masked) -> Symptom {
    let best = merged.best();
    let mut symptom = match &best.headline {
        Some(headline) => Symptom::stated(&Masked::new(headline)),
        None if best.kind == Kind::Test => Symptom::of(message, Direction::FromStart),
        None => Symptom::of(message, Direction::FromEnd),
    };
    if symptom.is_exit_status() {
        let printed = Symptom::of(&Masked::new(output(merged)), Direction::FromEnd);
        if sounds_bad(&printed.headline) {
            return printed;
        }
    }
    if symptom.headline.is_empty() {
        let retried = if merged.status == Status::Flaky { " It passed on a retry." } else { "" };
        symptom.headline = format!("The input does not say why it failed.{retried}");
        symptom.text.clone_from(&symptom.headline);
    }
    symptom
}

fn symptom_in_output(output: &str) -> Option<Symptom> {
    match statement_in(output) {
        Some(statement) => Some(Symptom::of(statement, Direction::FromStart)),
        None => likely::headline_of(output).map(|headline| Symptom::stated(&headline)),
    }
}

/// From where Ginkgo states the failure to the end of the output.
pub(super) fn statement_in(output: &str) -> Option<&str> {
    Some(&output[regex!(r"(?m)^(fail \[|\s*\[FAILED\] [^i])").find_iter(output).last()?.start()..])
}

/// A harness's stock phrase, or a text whose start was cut off in the middle of a dump.
fn says_nothing(message: &str) -> bool {
    let placeholder = regex!(
        r"^(?i-u:(script error|(test|step|task|command)? ?(error|failed|failure))?\W*(see \w+( \w+)? for (more )?details)?)\W*$"
    );
    let is_field = |line: &str| regex!(r#"^\s*(- |[\w."'/:{}-]+:( |$))"#).is_match(line);
    placeholder.is_match(message)
        || message.lines().nth(10).is_some()
            && message.lines().skip(1).take(10).all(is_field)
            && !sounds_bad(message.lines().next().unwrap_or_default())
}

/// Of all findings, the output that tells most.
pub(super) fn output(merged: &Merged) -> &str {
    let outputs = merged.findings.iter().map(|finding| finding.output.as_str()).filter(|output| !output.is_empty());
    // JUnit's copy of a Ginkgo timeline is cluttered with every node's entry and exit.
    outputs.min_by_key(|output| output.contains("> Enter [")).unwrap_or_default()
}

/// A retry often trips over what the first attempt left behind. If that failed elsewhere, it tells more.
fn telling_first_attempt(merged: &Merged) -> Option<String> {
    if merged.status != Status::Failed {
        return None;
    }
    let first = first_of_attempts(output(merged))?;
    (place::of(&first, None) != place::of(&merged.best().message, None)).then_some(first)
}

pub(super) fn timeline(merged: &Merged) -> Timeline<'_> {
    if merged.status == Status::Flaky || telling_first_attempt(merged).is_some() {
        return Timeline::of_first_attempt(output(merged));
    }
    Timeline::of_last_attempt(output(merged))
}
