//! Groups failures by cause, or else by symptom. Each failure gives a few keys, and those that share any key are joined,
//! so no pairs are compared and the order of the input changes no group.

use super::Symptom;
use crate::labels::file_name;
use crate::model::{Failure, Group, Masked, Status, Verdict};
use crate::text::{elide, hash, shorten, squeeze};
use crate::vocabulary::said;
use crate::vocabulary::tokens::{sentence_key, shape};
use crate::vocabulary::words::is_generic;
use foldhash::{HashMap, HashSet};

/// In a sentence this long, one differing word is a name that nothing else marked as one.
const WORDS_TO_ALLOW_ONE_OFF: std::ops::Range<usize> = 8..40;

fn keys(failure: &Failure, symptom: &Symptom) -> Vec<u64> {
    let Some(cause) = &failure.cause else { return symptom_keys(failure, symptom) };
    let said = if failure.outage { &cause.gist } else { said::root(&cause.gist) };
    // In a survey, causes are known for a few builds only, and those must stay with the rest.
    let others = failure.sighting.iter().flat_map(|_| symptom_keys(failure, symptom));
    others.chain([shape(said.as_bytes())]).collect()
}

fn symptom_keys(failure: &Failure, symptom: &Symptom) -> Vec<u64> {
    let key = &symptom.key;
    if symptom.is_generic {
        let place = symptom.place_or(failure.location.as_ref()).map(|(file, line)| hash((key, file_name(file), line)));
        let step = failure.step.as_ref().map(|step| hash((key, sentence_key(step))));
        // With no names to ignore, one telling word is enough; and tests that were cut short were cut together.
        let is_telling = |word: &String| !is_generic(word) && word.chars().all(char::is_alphabetic);
        let is_same = failure.status == Status::Unfinished
            || symptom.place.is_none() && failure.location.is_none() && key.iter().any(is_telling);
        return place.into_iter().chain(step).chain(is_same.then(|| hash(&symptom.headline))).collect();
    }
    let mut keys = vec![hash(key)];
    if WORDS_TO_ALLOW_ONE_OFF.contains(&key.len()) {
        let hashes: Vec<u64> = key.iter().enumerate().map(hash).collect();
        let all = hashes.iter().fold(0, |all, word| all ^ word);
        // A status or exit code is never the word that may differ.
        let may_differ = key.iter().zip(&hashes).filter(|(word, _)| !word.starts_with(|c: char| c.is_ascii_digit()));
        keys.extend(may_differ.map(|(_, word)| all ^ word));
    }
    keys
}

/// Sets each failure's group, and returns the groups: those that fail the run first, then by
/// urgency, then the largest, then the earliest. `failures` are in the order in which they happened.
pub fn assign(failures: &mut [Failure], symptoms: &[&Symptom]) -> Vec<Group> {
    let mut leaders: Vec<usize> = (0..failures.len()).collect();
    let mut owners: HashMap<(u64, bool), usize> = HashMap::default();
    for (at, (failure, symptom)) in failures.iter().zip(symptoms).enumerate() {
        for key in keys(failure, symptom) {
            // What cannot fail the job stands apart.
            let other = *owners.entry((key, failure.blocking)).or_insert(at);
            let (a, b) = (leader(&mut leaders, at), leader(&mut leaders, other));
            leaders[a.max(b)] = a.min(b);
        }
    }
    let mut members: HashMap<usize, Vec<usize>> = HashMap::default();
    (0..failures.len()).for_each(|at| members.entry(leader(&mut leaders, at)).or_default().push(at));
    let mut groups: Vec<_> = members
        .into_values()
        .map(|members| {
            (
                Group {
                    cause: members.iter().find_map(|&at| failures[at].cause.clone()),
                    ..describe(&members, symptoms)
                },
                members,
            )
        })
        .collect();
    groups.sort_by_cached_key(|(group, members)| {
        let gravity =
            |&at: &usize| (!failures[at].blocking, failures[at].status, urgency(&failures[at]), failures[at].kind);
        (members.iter().map(gravity).min(), std::cmp::Reverse(group.count), members[0])
    });
    for (index, (_, members)) in groups.iter().enumerate() {
        members.iter().for_each(|&at| failures[at].group = index);
    }
    groups.into_iter().map(|(group, _)| group).collect()
}

/// The lowest is the most urgent.
fn urgency(failure: &Failure) -> u8 {
    let trend = failure.history.as_ref().and_then(|history| history.trend.as_ref());
    let has_stopped = trend.is_some_and(|trend| trend.quiet_runs > 0);
    match failure.telling_verdict() {
        Some(Verdict::Flaky) if has_stopped && trend.is_some_and(|trend| trend.failed > 1) => 5,
        _ if has_stopped => 6,
        Some(Verdict::ThisPull) => 0,
        Some(Verdict::Regressed | Verdict::New) if trend.is_some() && !failure.is_tracked() => 1,
        Some(Verdict::Inherited | Verdict::Infra) => 3,
        Some(Verdict::Flaky) => 4,
        _ => 2,
    }
}

fn leader(leaders: &mut [usize], mut at: usize) -> usize {
    while leaders[at] != at {
        leaders[at] = leaders[leaders[at]];
        at = leaders[at];
    }
    at
}

/// The words that all members share, with `…` for the rest.
fn describe(members: &[usize], symptoms: &[&Symptom]) -> Group {
    let headlines: HashSet<&str> = members.iter().map(|&at| symptoms[at].headline.as_str()).collect();
    let mut texts: Vec<&str> = members.iter().map(|&at| symptoms[at].text.as_str()).collect();
    if headlines.len() == 1 {
        texts = headlines.into_iter().collect();
    }
    texts.sort_unstable();
    texts.dedup();
    let mut uses: HashMap<&str, usize> = HashMap::default();
    for text in &texts {
        text.split(' ').collect::<HashSet<_>>().into_iter().for_each(|word| *uses.entry(word).or_default() += 1);
    }
    let is_shared = |word: &str| uses[word] == texts.len();
    let mut title: Vec<&str> = texts[0].split(' ').map(|word| if is_shared(word) { word } else { "…" }).collect();
    title.dedup_by(|a, b| *a == "…" && *b == "…");
    let mut varies: Vec<String> = Vec::new();
    for text in &texts {
        let all: Vec<&str> = text.split(' ').collect();
        let runs = all.split(|word| is_shared(word)).filter(|run| !run.is_empty());
        let own = shorten(&runs.map(|run| run.join(" ")).collect::<Vec<_>>().join(" … "), 70);
        if !own.is_empty() && !varies.contains(&own) {
            varies.push(own);
        }
        if varies.len() == 7 {
            varies[6] = "…".to_owned();
            break;
        }
    }
    Group {
        symptom: Masked::new(elide(&squeeze(without_loose_ends(&title.join(" "))), 260)),
        count: members.len(),
        varies: varies.iter().map(Masked::new).collect(),
        ..Group::default()
    }
}

/// `a (b …` gives `a`: the bracket closes in what varies.
fn without_loose_ends(title: &str) -> &str {
    let Some(shared) = title.strip_suffix('…') else { return title.trim_start_matches('…') };
    let open = shared.rfind(" (").filter(|&at| !shared[at..].contains(')'));
    shared[..open.unwrap_or(shared.len())].trim_start_matches('…')
}
