//! What a passing build, and the passing tests of this one, have too. That explains nothing.

use super::Test;
use crate::investigate::objects::stem;
use crate::investigate::observe::{Observed, Sighting};
use crate::text::hash;
use crate::vocabulary::tokens::shape;
use foldhash::{HashMap, HashSet};

/// What this many different tests passed with is routine for any.
const MANY_TESTS: usize = 3;
/// What came a few times in a passing run is not routine when it comes this many times as often.
const EXCESS: usize = 5;

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Noise {
    /// A passing build was read, so what it lacks is new.
    pub has_passing_build: bool,
    /// For each thing that was said, the tests that passed with it, by the stems of their namespaces.
    tests: HashMap<u64, HashSet<u64>>,
    /// How often it was said of the same object, or of none.
    counts: HashMap<u64, usize>,
    /// What a passing build said only while its cluster came up.
    at_start: HashSet<u64>,
    /// With which its processes ended.
    last_words: HashSet<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Novelty {
    Routine,
    /// Another test passed with it, perhaps because it tests just that.
    Seen,
    Unknown,
    New,
}

fn said(sighting: &Sighting) -> u64 {
    shape(sighting.said.as_bytes())
}

fn said_of_object(sighting: &Sighting) -> u64 {
    hash((said(sighting), sighting.namespace.as_deref().map(stem), sighting.object.as_deref().map(stem)))
}

impl Noise {
    pub fn of_passing_build(files: &[Observed]) -> Self {
        let mut noise = Self { has_passing_build: !files.is_empty(), ..Self::default() };
        noise.last_words.extend(files.iter().flat_map(|file| &file.life.last_words).map(said));
        let first_test = files.iter().filter_map(|file| file.first_test).min();
        for sighting in files.iter().flat_map(|file| &file.sightings) {
            let is_early = sighting.times.zip(first_test).is_some_and(|((_, last), first_test)| last < first_test);
            if is_early && !sighting.is_state { _ = noise.at_start.insert(said(sighting)) } else { noise.add(sighting) }
        }
        noise
    }

    /// Adds what was said in the namespaces of the tests that did not fail.
    pub fn with_passing_tests(&self, files: &[Observed], tests: &[Test]) -> Self {
        let failed: HashSet<&str> = tests.iter().flat_map(|test| &test.names).map(String::as_str).collect();
        let mut noise = self.clone();
        for sighting in files.iter().flat_map(|file| &file.sightings).filter(|sighting| sighting.names.is_empty()) {
            if let Some(namespace) = sighting.test_namespace().filter(|namespace| !failed.contains(namespace)) {
                noise.tests.entry(said(sighting)).or_default().insert(hash(stem(namespace)));
            }
        }
        noise
    }

    fn add(&mut self, sighting: &Sighting) {
        let count = self.counts.entry(said_of_object(sighting)).or_default();
        *count = sighting.count.max(*count);
        if let Some(namespace) = sighting.test_namespace() {
            self.tests.entry(said(sighting)).or_default().insert(hash(stem(namespace)));
        }
    }

    pub fn novelty(&self, sighting: &Sighting) -> Novelty {
        let is_usual = |&count: &usize| sighting.count < EXCESS * (count + 1);
        let tests = self.tests.get(&said(sighting)).map_or(0, HashSet::len);
        match self.counts.get(&said_of_object(sighting)) {
            Some(count) if is_usual(count) => Novelty::Routine,
            _ if tests >= MANY_TESTS => Novelty::Routine,
            _ if tests > 0 => Novelty::Seen,
            Some(_) => Novelty::Seen,
            None if self.has_passing_build => Novelty::New,
            None => Novelty::Unknown,
        }
    }

    pub fn has_last_words(&self, sighting: &Sighting) -> bool {
        self.last_words.contains(&said(sighting))
    }

    pub fn is_usual_at_start(&self, sighting: &Sighting) -> bool {
        self.at_start.contains(&said(sighting))
    }
}
