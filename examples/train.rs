//! Learns the weights of the likeliest-line ranker, and measures them on projects that they have not seen.
//!
//! ```text
//! cargo run --release --example train -- FOLDER > weights.txt && mv weights.txt src/formats/likely/
//! ```
//!
//! `FOLDER/reasons.jsonl` lists gzipped logs as `{"file": "SET/PROJECT-BUILD.log.gz", "reason": "the marked text"}`.

use foldhash::{HashMap, HashSet};
use prowlight::formats::LogParser;
use prowlight::formats::likely::features::Text;
use prowlight::formats::likely::headline_at;
use prowlight::model::Kind;
use prowlight::pipeline::{Circumstances, Contents, assess};
use prowlight::scan::colour::clean_text;
use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::path::Path;

const FOLDS: usize = 10;
const DEALS: usize = 5;
const ROUNDS: usize = 60;
const RATE: f32 = 0.05;
/// Pulls every weight towards its prior.
const DECAY: f32 = 0.008;
/// A feature of fewer projects' logs would be learned by heart.
const LEAST_PROJECTS: usize = 6;
/// A smaller weight is not written.
const LEAST_WEIGHT: f32 = 0.01;

/// What holds in any log. The data is of one CI system and few tools, so it starts from here rather than from 0.
const PRIORS: [(&str, f32); 11] = [
    ("is:Diagnostic", 2.25),
    ("is:Crash", 2.25),
    ("is:Labelled", 2.25),
    ("is:Verdict", 0.75),
    ("is:Trouble", 1.05),
    ("names-cause:true", 1.5),
    // A script stops at its first error, so that one stands just before the wrapper.
    ("after:Wrapper&is:Labelled", 0.75),
    ("is:Warning", -0.75),
    ("is:Banner", -1.5),
    ("is:Frame", -1.5),
    ("is:Success", -3.0),
];

struct Log {
    set: String,
    project: String,
    /// Each candidate's features, and whether it is from the reason.
    candidates: Vec<(Vec<u32>, bool)>,
    /// Whether the first card is right, where that is not up to the ranker.
    settled: Option<bool>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("name the folder of reasons.jsonl")?;
    let mut features: HashMap<String, u32> = PRIORS.iter().map(|(name, _)| (*name).to_owned()).zip(0..).collect();
    let listing = std::fs::read_to_string(Path::new(&folder).join("reasons.jsonl"))?;
    let logs: Vec<Log> = listing.lines().map(|row| read(&folder, row, &mut features)).collect::<Result<_, _>>()?;
    let mut priors = vec![0.0; features.len()];
    PRIORS.iter().for_each(|(name, weight)| priors[features[*name] as usize] = *weight);
    cross_validate(&logs, &priors);

    let weights = train(&logs.iter().collect::<Vec<_>>(), &priors);
    for (name, feature) in BTreeMap::from_iter(features) {
        if weights[feature as usize].abs() >= LEAST_WEIGHT {
            println!("{:.2} {name}", weights[feature as usize]);
        }
    }
    Ok(())
}

fn read(folder: &str, row: &str, features: &mut HashMap<String, u32>) -> Result<Log, Box<dyn Error>> {
    let row: BTreeMap<String, String> = serde_json::from_str(row)?;
    let (file, reason) = (&row["file"], Reason::new(&row["reason"]));
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(std::fs::File::open(Path::new(folder).join(file))?).read_to_end(&mut bytes)?;
    bytes.push(b'\n');
    let mut parser = LogParser::default();
    parser.block(&bytes);
    let findings = parser.finish(file);

    let tail = findings.tails.first().map_or_default(|tail| tail.text.clone());
    let text = Text::new(&tail);
    let candidate = |at: usize| {
        let mut own = Vec::new();
        text.describe(at, |name| {
            let next = features.len() as u32;
            own.push(features.get(name).copied().unwrap_or_else(|| *features.entry(name.to_owned()).or_insert(next)));
        });
        (own, reason.holds(&headline_at(&text.lines, text.origin_of(at))))
    };
    let candidates = text.candidates().into_iter().map(candidate).collect();

    let circumstances = Circumstances { facts: None, gaps: &[], warnings: &[], now: 0 };
    let report = assess(Contents { findings, ..Contents::default() }, &circumstances).report;
    let settled = match report.failures.first() {
        Some(card) if card.guess => None,
        Some(card) => Some(reason.holds(&card.headline) || card.kind == Kind::Test && reason.holds(&card.name)),
        None => Some(false),
    };
    let (set, name) = file.split_once('/').ok_or("a file lies in no set's folder")?;
    let project = name.rsplit_once('-').map_or(name, |(project, _)| project);
    Ok(Log { set: set.to_owned(), project: project.to_owned(), candidates, settled })
}

/// The words of each four neighbouring lines of the marked text.
struct Reason(Vec<HashSet<String>>);

impl Reason {
    fn new(text: &str) -> Self {
        let lines: Vec<_> = text.lines().map(words).filter(|words| !words.is_empty()).collect();
        Self((0..lines.len()).map(|at| lines[at..].iter().take(4).flatten().cloned().collect()).collect())
    }

    /// Three quarters of the headline's words are in one place.
    fn holds(&self, headline: &str) -> bool {
        let own = words(&headline[..headline.floor_char_boundary(300)]);
        self.0
            .iter()
            .any(|there| own.len() >= there.len().min(3) && own.intersection(there).count() * 4 >= own.len() * 3)
    }
}

fn words(text: &str) -> HashSet<String> {
    let text = clean_text(text).to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// One way of dealing the projects into folds is off by as much as a good idea gains, so several are averaged.
fn cross_validate(logs: &[Log], priors: &[f32]) {
    let outcomes: Vec<Vec<bool>> = (0..DEALS).map(|deal| ranked_right(logs, priors, deal)).collect();
    for set in logs.iter().map(|log| &log.set).collect::<BTreeSet<_>>() {
        let own: Vec<usize> = (0..logs.len()).filter(|&at| logs[at].set == *set).collect();
        let shares = |is_right: fn(&Log, bool) -> bool| {
            let share = |right: &Vec<bool>| {
                own.iter().filter(|&&at| is_right(&logs[at], right[at])).count() as f32 / own.len() as f32
            };
            let all: Vec<f32> = outcomes.iter().map(share).collect();
            format!("{:.3} {all:.2?}", all.iter().sum::<f32>() / DEALS as f32)
        };
        let (ranker, first_card) = (shares(|_, right| right), shares(|log, right| log.settled.unwrap_or(right)));
        eprintln!("{set}, {} logs: the ranker alone {ranker}, the first card {first_card}", own.len());
    }
}

/// For each log, whether weights that never saw its project put its reason first.
fn ranked_right(logs: &[Log], priors: &[f32], deal: usize) -> Vec<bool> {
    let mut projects = Vec::from_iter(logs.iter().map(|log| log.project.as_str()).collect::<BTreeSet<_>>());
    projects.sort_by_cached_key(|project| BuildHasherDefault::<DefaultHasher>::default().hash_one((deal, project)));
    let folds: HashMap<&str, usize> = projects.into_iter().zip((0..FOLDS).cycle()).collect();
    let without = |fold| train(&Vec::from_iter(logs.iter().filter(|log| folds[log.project.as_str()] != fold)), priors);
    let weights: Vec<Vec<f32>> = (0..FOLDS).map(without).collect();
    let is_right = |log: &Log| {
        let scores = scores(log, &weights[folds[log.project.as_str()]]).into_iter().enumerate();
        scores.max_by(|a, b| a.1.total_cmp(&b.1)).is_some_and(|(at, _)| log.candidates[at].1)
    };
    logs.iter().map(is_right).collect()
}

fn scores(log: &Log, weights: &[f32]) -> Vec<f32> {
    log.candidates.iter().map(|(features, _)| features.iter().map(|&feature| weights[feature as usize]).sum()).collect()
}

/// Raises the chance that a softmax over each log's candidates gives to those of its reason, by AdaGrad.
fn train(logs: &[&Log], priors: &[f32]) -> Vec<f32> {
    let features = priors.len();
    let logs: Vec<&Log> =
        logs.iter().copied().filter(|log| log.candidates.iter().any(|(_, is_reason)| *is_reason)).collect();
    let is_general = general_features(&logs, features);
    let (mut weights, mut squares) = (priors.to_vec(), vec![1e-3; features]);
    for _ in 0..ROUNDS {
        let mut slopes = vec![0.0; features];
        logs.iter().for_each(|log| add_slopes(log, &weights, &mut slopes));
        for at in (0..features).filter(|&at| is_general[at]) {
            let slope = slopes[at] / logs.len() as f32 - DECAY * (weights[at] - priors[at]);
            squares[at] += slope * slope;
            weights[at] += RATE * slope / f32::sqrt(squares[at]);
        }
    }
    weights
}

fn general_features(logs: &[&Log], features: usize) -> Vec<bool> {
    let mut projects: Vec<HashSet<&str>> = vec![HashSet::default(); features];
    for log in logs {
        let own: HashSet<u32> = log.candidates.iter().flat_map(|(features, _)| features).copied().collect();
        own.into_iter().for_each(|feature| _ = projects[feature as usize].insert(&log.project));
    }
    projects.iter().map(|projects| projects.len() >= LEAST_PROJECTS).collect()
}

fn add_slopes(log: &Log, weights: &[f32], slopes: &mut [f32]) {
    let scores = scores(log, weights);
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    let odds: Vec<f32> = scores.iter().map(|score| (score - best).exp().max(1e-20)).collect();
    let all: f32 = odds.iter().sum();
    let of_reason: f32 =
        odds.iter().zip(&log.candidates).filter(|(_, (_, is_reason))| *is_reason).map(|(odds, _)| odds).sum();
    for (odds, (features, is_reason)) in odds.iter().zip(&log.candidates) {
        let slope = f32::from(*is_reason) * odds / of_reason - odds / all;
        if slope.abs() > 1e-4 {
            features.iter().for_each(|&feature| slopes[feature as usize] += slope);
        }
    }
}
