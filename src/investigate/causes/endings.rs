//! Which components stopped, and for how long. A log that is quiet has not stopped: it must say so, or its port must
//! refuse connections from then on.

use super::outage::{Ending, Outage};
use super::{Cluster, SKEW, Seen};
use crate::investigate::observe::{Observed, Sighting, is_farewell};
use crate::labels::clock_label;
use crate::vocabulary::klog::Level;
use crate::vocabulary::said;
use foldhash::HashMap;

/// One gap in the life of a process.
struct Gap<'a> {
    file: &'a Observed,
    /// The last that is known of it before, which may be its last words.
    last: &'a Sighting,
    has_said_so: bool,
    back: Option<i64>,
}

pub fn find<'a>(cluster: &Cluster<'a>, bursts: &[Outage]) -> Vec<Outage<'a>> {
    let mut starts: HashMap<String, Vec<i64>> = HashMap::default();
    cluster.files.iter().for_each(|file| starts.entry(process_of(file)).or_default().extend(file.life.first_time));
    let gaps = cluster.files.iter().flat_map(|file| gaps(file, &starts[&process_of(file)]));
    gaps.filter_map(|gap| gap.outage(cluster, bursts)).chain(lapsed_leases(cluster)).collect()
}

/// Each run of a container has a log of its own: `0.log` and `1.log`, or `a_previous.log` and `a.log`.
fn process_of(file: &Observed) -> String {
    regex!(r"(/\d+|_previous|-[0-9a-f]{64})?\.log.*$").replace(&file.source, "").into_owned()
}

fn gaps<'a>(file: &'a Observed, starts: &[i64]) -> Vec<Gap<'a>> {
    let life = &file.life;
    let within = life.restarts.iter().map(|restart| {
        let before = file.sightings.iter().filter(|sighting| sighting.line < restart.line);
        let words = before.rev().take(20).find(|sighting| is_farewell(&sighting.text));
        Gap { file, last: words.unwrap_or(restart), has_said_so: words.is_some(), back: restart.first() }
    });
    let at_end = life.last_line.iter().map(|last| Gap {
        file,
        last: life.last_words.as_ref().unwrap_or(last),
        has_said_so: life.last_words.is_some(),
        back: starts.iter().copied().filter(|&start| Some(start) > life.first_time).min(),
    });
    within.chain(at_end).collect()
}

impl<'a> Gap<'a> {
    fn outage(&self, cluster: &Cluster, bursts: &[Outage]) -> Option<Outage<'a>> {
        let (name, since) = (self.file.component(), self.last.first()?);
        let is_unmarked = Some(since) == self.back;
        let during = if is_unmarked { i64::MIN } else { since - SKEW }..self.back.unwrap_or(i64::MAX);
        let refused = bursts.iter().find(|burst| during.contains(&burst.start) && self.is_refused_in(&burst.clue.text));
        let has_crashed = self.has_said_so && said::level(&self.last.text) == Level::Fatal;
        let is_central = is_central(name) || has_crashed && name.ends_with("manager");
        let is_told = (self.has_said_so || self.back.is_some()) && !cluster.noise.has_last_words(self.last);
        if refused.is_none() && !(is_central && is_told && (has_crashed || !self.has_replica(cluster, since))) {
            return None;
        }
        let seen = Seen { file: self.file, sighting: self.last };
        let mut outage = Outage { end: self.back, ending: Some((seen, Ending::Stopped)), ..Outage::at(seen) };
        if let Some(burst) = refused {
            outage.error.clone_from(&burst.error);
            if !self.has_said_so {
                (outage.clue, outage.start) = (burst.clue.clone(), burst.start);
            }
        }
        let stop = match self.has_said_so || refused.is_some() {
            true => format!("stopped at {}", clock_label(outage.start)),
            false => "went down".to_owned(),
        };
        let rest = match (self.back, self.has_said_so) {
            (Some(back), _) => format!(", and started again at {}", clock_label(back)),
            (None, false) => ", and its port refused connections".to_owned(),
            (None, true) => String::new(),
        };
        let words = if self.has_said_so { format!(": {}", self.last.said.trim_matches('"')) } else { String::new() };
        Some(outage.titled(format!("{name} {stop}{rest}{words}")))
    }

    /// A log that was rotated has lost the line that announces its port.
    fn is_refused_in(&self, line: &str) -> bool {
        let port = regex!(r":(\d+): connect: connection refused").captures(line).and_then(|port| port[1].parse().ok());
        let is_usual = |port| matches!((self.file.component(), port), ("kube-apiserver", 6443) | ("etcd", 2379));
        port.is_some_and(|port| self.file.life.ports.contains(&port) || is_usual(port))
    }

    /// A control plane of several rolls over one at a time, and no test is the worse for it.
    fn has_replica(&self, cluster: &Cluster, since: i64) -> bool {
        let lives_on = |other: &Observed| {
            let last = other.life.last_line.as_ref().and_then(Sighting::first);
            other.life.first_time.is_some_and(|first| first < since) && last > Some(self.back.unwrap_or(since + SKEW))
        };
        cluster.files.iter().any(|other| {
            other.component() == self.file.component() && other.source != self.file.source && lives_on(other)
        })
    }
}

/// Tests depend on these. Any other pod may well be done with its work.
fn is_central(component: &str) -> bool {
    regex!(r"(apiserver|etcd|scheduler|controller-manager|kubelet|containerd|crio)$").is_match(component)
}

/// Each API server has its own audit log, and a client may move from one to another.
fn lapsed_leases<'a>(cluster: &Cluster<'a>) -> Vec<Outage<'a>> {
    let leases =
        || cluster.files.iter().flat_map(|file| file.life.leases.iter().map(move |sighting| Seen { file, sighting }));
    let has_lapsed = |Seen { file, sighting }: &Seen| {
        let is_renewed =
            leases().any(|other| other.sighting.object == sighting.object && other.sighting.times > sighting.times);
        !is_renewed && sighting.times.map(|(_, due)| due) < file.life.last_request
    };
    let outage = |seen: Seen<'a>| {
        let outage = Outage { ending: Some((seen, Ending::FellSilent)), ..Outage::at(seen) };
        let (holder, since) = (seen.sighting.object.as_deref().unwrap_or_default(), clock_label(outage.start));
        outage.titled(format!("{holder} did not renew its lease after {since}"))
    };
    leases().filter(has_lapsed).map(outage).collect()
}
