//! Says why each test failed, as far as the cluster shows it. `own` weighs what happened to a test's own objects,
//! and `outage` what happened to all. `noise` knows what passing tests have too. `docs/causes.md` gives the reasons.

mod endings;
mod noise;
mod outage;
mod own;

pub use noise::Noise;
pub use outage::{Ending, Outage};

use super::observe::{Observed, Sighting};
use super::{objects, zones};
use crate::model::{Clue, Masked};
use foldhash::HashMap;

const MOST_CLUES: usize = 5;
/// Clocks of different machines differ by about this much.
const SKEW: i64 = 2000;

/// A failure, as far as it matters here.
pub struct Test {
    pub names: Vec<String>,
    /// With the first line of the failure as its output states it, which a JUnit file may have cut off.
    pub message: Masked,
    /// When it began and when it failed.
    pub window: Option<(i64, i64)>,
    /// The same for a step of the job, which has no objects of its own.
    pub step: Option<(i64, i64)>,
    /// What its own output shows of the cluster.
    pub output: Observed,
}

impl Test {
    pub fn namespace(&self) -> Option<&String> {
        self.names.first().filter(|name| objects::is_generated(name))
    }

    /// No other test has the name. A pod's may be made from a hash, and so come again in another namespace.
    fn owns(&self, name: &String) -> bool {
        self.namespace() == Some(name) || objects::uid().is_match(name)
    }

    /// It got a wrong value, and did not wait in vain for it. That is more often the test's own fault.
    fn has_wrong_value(&self) -> bool {
        let compares = regex!(r"(?i-u:\b(expected|want(ed)?|got|equal|assert\w*|mismatch|diff)\b)");
        let waited = regex!(concat!(
            r"(?i-u:timed? ?out|deadline|never|wait|gave up|not (ready|running|found)|refused|unavailable|",
            r"unable to|connection|\beof\b|internal ?error|server error|too many requests|forbidden|unauthorized)"
        ));
        compares.is_match(&self.message) && !waited.is_match(&self.message)
    }
}

/// All that is known of a build's cluster.
pub struct Cluster<'a> {
    pub tests: &'a [Test],
    pub files: &'a [Observed],
    /// When each test that passed began and ended, where that is known.
    pub passes: &'a [(i64, i64)],
    pub noise: &'a Noise,
}

/// A sighting, with its file.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub file: &'a Observed,
    pub sighting: &'a Sighting,
}

impl Seen<'_> {
    fn clue(&self) -> Clue {
        self.sighting.clue(&self.file.source)
    }
}

#[derive(Default)]
pub struct Explanation {
    /// The best first.
    pub clues: Vec<Clue>,
    /// The first clue is strong enough to be called the cause.
    pub has_cause: bool,
    /// That cause is of the whole cluster.
    pub is_outage: bool,
}

pub struct Account<'a> {
    /// One for each test.
    pub explanations: Vec<Explanation>,
    /// Also those that felled no test.
    pub outages: Vec<Outage<'a>>,
}

impl<'a> Cluster<'a> {
    pub fn explain(&self) -> Account<'a> {
        let index = own::Index::new(self);
        let own: Vec<own::Found> = self.tests.iter().map(|test| index.weigh(test)).collect();
        let outages = outage::find(self);
        let mut blamed: Vec<Vec<&Outage>> = vec![Vec::new(); self.tests.len()];
        for outage in &outages {
            outage.victims(self, &own).into_iter().for_each(|test| blamed[test].push(outage));
        }
        let lasting = |test: &Test| Vec::from_iter(outages.iter().filter(|outage| outage.outlasts(test)));
        let explanation = |((own, outages), test): ((own::Found, Vec<&Outage>), &Test)| {
            // One of them may have brought on the others, but nothing shows which.
            let suspects = if outages.is_empty() && own.clues.is_empty() { lasting(test) } else { Vec::new() };
            let mut clues: Vec<Clue> =
                outages.iter().take(2).chain(&suspects).map(|outage| outage.clue.clone()).collect();
            let is_new = |clue: &Clue| outages.iter().all(|outage| outage.clue.text != clue.text);
            clues.extend(own.clues.into_iter().filter(is_new));
            clues.truncate(MOST_CLUES);
            Explanation { clues, has_cause: own.cause.is_some() || !outages.is_empty(), is_outage: !outages.is_empty() }
        };
        Account { explanations: own.into_iter().zip(blamed).zip(self.tests).map(explanation).collect(), outages }
    }

    pub fn all_seen(&self) -> impl Iterator<Item = Seen<'a>> + use<'a> {
        self.files.iter().flat_map(|file| file.sightings.iter().map(move |sighting| Seen { file, sighting }))
    }

    pub fn is_unusual(&self, sighting: &Sighting) -> bool {
        self.noise.novelty(sighting) != noise::Novelty::Routine && !own::ROUTINE.is_match(&sighting.said)
    }

    /// How many are known.
    fn nodes(&self) -> usize {
        self.files.iter().flat_map(|file| &file.all_nodes).collect::<foldhash::HashSet<_>>().len()
    }

    /// From the start of the first test to the end of the last, or else of the steps that failed.
    pub fn period(&self) -> Option<(i64, i64)> {
        let all = self.tests.iter().filter_map(|test| test.window).chain(self.passes.iter().copied());
        let span = |all: (i64, i64), one: (i64, i64)| (all.0.min(one.0), all.1.max(one.1));
        all.reduce(span).or_else(|| self.tests.iter().filter_map(|test| test.step).reduce(span))
    }
}

/// Moves each file's times into the tests' zone. One that names no test's object is taken to be like most.
pub fn align(files: &mut [Observed], tests: &[Test]) {
    files.iter_mut().for_each(|file| file.set_shift(0));
    let mut windows: HashMap<&String, (i64, i64)> = HashMap::default();
    for (namespace, window) in tests.iter().filter_map(|test| Some((test.namespace()?, test.window?))) {
        let aliases = files.iter().filter_map(|file| file.aliases.get(namespace)).flatten();
        windows.extend(aliases.chain([namespace]).map(|name| (name, window)));
    }
    let shift_of = |file: &Observed| {
        let in_sightings =
            file.sightings.iter().filter_map(|sighting| Some((sighting.names.last()?, sighting.first()?)));
        let seen = file.first_seen.iter().map(|(name, time)| (name, *time)).chain(in_sightings);
        commonest(seen.filter_map(|(name, time)| shift_into(*windows.get(name)?, time)))
    };
    let shifts: Vec<Option<i64>> = files.iter().map(shift_of).collect();
    let usual = commonest(shifts.iter().flatten().copied()).unwrap_or(0);
    files.iter_mut().zip(shifts).for_each(|(file, shift)| file.set_shift(shift.unwrap_or(usual)));
}

fn shift_into((start, end): (i64, i64), time: i64) -> Option<i64> {
    if (start - SKEW..=end + SKEW).contains(&time) { Some(0) } else { zones::shift(time, start) }
}

fn commonest(shifts: impl Iterator<Item = i64>) -> Option<i64> {
    let mut counts: HashMap<i64, usize> = HashMap::default();
    shifts.for_each(|shift| *counts.entry(shift).or_default() += 1);
    counts.into_iter().max_by_key(|&(shift, count)| (count, -shift.abs(), shift)).map(|(shift, _)| shift)
}
