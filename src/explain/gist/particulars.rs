//! The few words of a dump or diff that a headline should not lose with it.

use crate::explain::dump;
use crate::text::{shorten, squeeze};

const VALUE_BYTES: usize = 60;

/// `cause` is the sentence that was chosen from `text`.
pub fn of(cause: &str, text: &str) -> Option<String> {
    first_difference(text).or_else(|| reason_in_dump(cause)).or_else(|| reason_in_yaml(text))
}

/// Of go-cmp's diff.
fn first_difference(text: &str) -> Option<String> {
    let legend = regex!(r"\(-(\w+),? ?\+(\w+)\)").captures(text)?;
    let lines = text[legend.get_match().end()..].lines().skip(1).take(500).map(str::trim_start);
    let side = |(sign, name): (char, &str)| {
        let line = lines.clone().find_map(|line| line.strip_prefix(sign))?;
        Some(format!("{name} {}", shorten(squeeze(line).trim_end_matches(','), VALUE_BYTES)))
    };
    let sides: Vec<String> = [('-', &legend[1]), ('+', &legend[2])].into_iter().filter_map(side).collect();
    Some(sides.join(", ")).filter(|sides| !sides.is_empty())
}

fn reason_in_dump(cause: &str) -> Option<String> {
    let (object, _) = dump::parse(&cause[cause.find('{')?..])?;
    let reason = object.children.iter().find(|field| field.key.eq_ignore_ascii_case("reason"))?;
    Some(shorten(reason.value.trim_matches('"'), VALUE_BYTES))
}

/// Kubernetes' tests have Gomega print objects as YAML. A container's reason comes after the pod's, and says more.
fn reason_in_yaml(text: &str) -> Option<String> {
    let object = &text[regex!(r">: *\n +(apiVersion|metadata):").find(text)?.end()..];
    let reasons = regex!(r"(?m)^ +(?:- )?reason: (\w+)$").captures_iter(object);
    reasons.map(|reason| reason[1].to_owned()).filter(|reason| reason != "Completed").last()
}
