//! The tests of one package. They become findings at its closing line, which is the first to name it.

use super::GO;
use super::crash::{Crash, Dump};
use super::marker::Verdict;
use crate::formats::{Collector, Finding, Line, Role, names};
use crate::limits::{self, MESSAGE_BYTES};
use crate::model::{Kind, Status};
use crate::scan::Excerpt;
use crate::text::{contains, dedent, indent_of, shorten, stable_hash};
use foldhash::{HashMap, HashSet};

#[derive(Default)]
pub struct Package {
    /// Running and failed tests. One that passes leaves its slot to the next.
    tests: Vec<Option<Test>>,
    free: Vec<usize>,
    by_name: HashMap<String, usize>,
    passed: Vec<u64>,
    /// Passes for which gotestsum named the package.
    passed_ids: Vec<u64>,
    kept_bytes: usize,
    pub crash: Option<Crash>,
    /// The test whose verdict came last, if it failed: a panic is printed after it.
    pub last_failed: Option<usize>,
    /// The position after which output belongs to no test.
    pub quiet_from: u64,
    pub unbuilt: bool,
    /// goleak failed it after its tests had passed.
    pub has_leaked: bool,
    /// What it printed on the line of its verdict.
    pub last_words: String,
    /// It had no tests to run.
    pub is_empty: bool,
    /// Tests are announced, so one with no verdict did not run.
    is_verbose: bool,
    /// No test has started since the last package ended.
    pub has_ended: bool,
}

struct Test {
    name: String,
    package: Option<String>,
    started: Option<u32>,
    output: Excerpt,
    /// Without `-v`, what was printed before the verdict.
    before: String,
    parallel: bool,
    paused: bool,
    ending: Option<(Status, u32)>,
    seconds: Option<f64>,
}

impl Package {
    pub fn after(line: &Line) -> Self {
        Self { quiet_from: line.end_position(), has_ended: true, ..Self::default() }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn is_idle(&self) -> bool {
        self.tests.len() == self.free.len() && !self.has_ended
    }

    pub fn is_running(&self, test: Option<usize>) -> bool {
        test.and_then(|test| self.tests[test].as_ref()).is_some_and(|test| test.ending.is_none() && !test.paused)
    }

    pub fn has_verdict(&self, slot: usize) -> bool {
        self.tests[slot].as_ref().is_some_and(|test| test.ending.is_some())
    }

    pub fn is_full(&self) -> bool {
        self.tests.len() > 2 * limits::FAILURES
    }

    pub fn has_parent(&self, name: &str) -> bool {
        name.split_once('/').is_some_and(|(parent, _)| self.by_name.contains_key(parent))
    }

    pub fn start(&mut self, name: &str, started: Option<u32>) -> usize {
        let room = if self.kept_bytes > limits::KEPT_TEXT_BYTES { limits::SPARE_TEXT_BYTES } else { MESSAGE_BYTES };
        let test = Test {
            name: name.to_owned(),
            package: None,
            started,
            output: Excerpt::new(room),
            before: String::new(),
            parallel: false,
            paused: false,
            ending: None,
            seconds: None,
        };
        let slot = self.free.pop().unwrap_or_else(|| {
            self.tests.push(None);
            self.tests.len() - 1
        });
        self.tests[slot] = Some(test);
        self.by_name.insert(name.to_owned(), slot);
        self.has_ended = false;
        self.is_verbose |= started.is_some();
        slot
    }

    pub fn start_unannounced(&mut self, name: &str, line: &Line) -> usize {
        let slot = self.start(name, None);
        // A subtest's verdict follows its parent's, unless it was pasted alone.
        let is_first = !self.has_parent(name);
        if let Some(test) = self.tests[slot].as_mut().filter(|_| is_first) {
            test.before = line.before.since(self.quiet_from);
        }
        slot
    }

    pub fn pause(&mut self, name: &str) {
        if let Some(test) = self.find(name).and_then(|slot| self.tests[slot].as_mut()) {
            (test.parallel, test.paused) = (true, true);
        }
    }

    pub fn resume(&mut self, name: &str) -> Option<usize> {
        let slot = self.find(name)?;
        self.tests[slot].as_mut()?.paused = false;
        Some(slot)
    }

    pub fn assign(&mut self, slot: usize, package: &str) {
        if let Some(test) = &mut self.tests[slot] {
            test.package = Some(package.to_owned()).filter(|package| !matches!(package.as_str(), "" | "."));
        }
    }

    /// The name may run again as a new test.
    pub fn forget(&mut self, name: &str) {
        self.by_name.remove(name);
    }

    #[inline]
    pub fn print(&mut self, slot: usize, line: &[u8]) {
        if let Some(test) = &mut self.tests[slot] {
            test.output.push_line(line);
        }
    }

    pub fn abandon(&mut self, slot: usize, line: u32) {
        self.tests[slot].iter_mut().for_each(|test| test.ending = Some((Status::Unfinished, line)));
    }

    /// Says whether `verdict` is that of the test, which had been given up as unfinished.
    pub fn clear_if_abandoned(&mut self, slot: Option<usize>, verdict: &[u8]) -> bool {
        let is_own = |test: &mut Test| {
            let is_abandoned = matches!(test.ending, Some((Status::Unfinished, _)));
            is_abandoned && contains(verdict, &format!(": {} (", test.name))
        };
        slot.is_some_and(|slot| self.tests[slot].take_if(is_own).is_some())
    }

    pub fn conclude(&mut self, slot: usize, verdict: Verdict, line: u32, seconds: Option<f64>) {
        if verdict == Verdict::Fail {
            // With `-json`, a parent's verdict comes between its subtest's and the panic.
            let name = |slot: usize| self.tests[slot].as_ref().map(|test| test.name.as_str());
            let is_child = |other: &usize| {
                name(*other).zip(name(slot)).is_some_and(|(other, own)| other.starts_with(&format!("{own}/")))
            };
            let failed_child = self.last_failed.filter(is_child);
            if let Some(test) = self.tests[slot].as_mut().filter(|test| test.ending.is_none()) {
                (test.ending, test.seconds) = (Some((Status::Failed, line)), seconds);
                self.kept_bytes += test.output.bytes();
                self.last_failed = failed_child.or(Some(slot));
                self.crash.iter_mut().for_each(|crash| crash.victim = crash.victim.or(Some(slot)));
            }
        } else if let Some(test) = self.tests[slot].take_if(|test| test.ending.is_none()) {
            self.by_name.remove(&test.name);
            self.free.push(slot);
            self.last_failed = None;
            match (verdict, &test.package) {
                (Verdict::Pass, Some(package)) => self.passed_ids.push(names::test_id(Some(package), &test.name)),
                (Verdict::Pass, None) => self.passed.push(stable_hash(&test.name)),
                _ => {}
            }
        }
    }

    /// `verdict` is absent where the log just ends.
    pub fn report(mut self, name: Option<&str>, verdict: Option<Verdict>, end: &Line, found: &mut Collector) {
        let has_passed = verdict.is_some_and(|verdict| verdict != Verdict::Fail);
        let dump = self.crash.take().filter(|_| !has_passed).map(Crash::into_dump);
        self.report_passes(name, verdict.filter(|_| dump.is_none()), end, found);
        for listed in dump.iter().flat_map(Dump::listed_tests) {
            let slot = self.find(listed).unwrap_or_else(|| self.start(listed, None));
            self.tests[slot].iter_mut().for_each(|test| (test.parallel, test.paused) = (true, false));
        }
        let victim = dump.as_ref().and_then(|dump| dump.victim);
        let hung = if has_passed || victim.is_some() { HashSet::default() } else { hung_tests(&self.tests) };
        let slots = std::mem::take(&mut self.tests).into_iter().enumerate();
        let mut tests: Vec<(usize, Test)> = slots.filter_map(|(slot, test)| Some((slot, test?))).collect();
        tests.retain(|(slot, test)| test.ending.is_some() || hung.contains(slot));
        // Without `-v` the tests that pass are not named, so there is no total.
        let passes = self.passed.len() + self.passed_ids.len();
        found.passes.ran_on_console += if passes > 0 { passes + tests.len() } else { 0 };

        let is_explained = !tests.is_empty() && (dump.is_none() || victim.is_some() || !hung.is_empty());
        if (verdict == Some(Verdict::Fail) || self.has_leaked) && !is_explained {
            self.report_own_failure(name, dump.as_ref(), end, found);
        }
        // A package that passed is not the one whose closing line a cut log has lost.
        let package = name.filter(|_| !has_passed);
        let passed_here: HashSet<u64> = self.passed.iter().copied().filter(|_| !tests.is_empty()).collect();
        for (slot, mut test) in tests {
            let dump = dump.as_ref().filter(|_| victim == Some(slot) || hung.contains(&slot));
            if let Some(dump) = dump.filter(|dump| dump.is_panic_of(&test.name)) {
                test.ending.get_or_insert((Status::Failed, dump.line));
            }
            let is_shared = hung.len() > 1 && test.ending.is_none();
            let crash =
                dump.map(|dump| (if is_shared { dump.part_of(&test.name) } else { dump.text.clone() }, dump.line));
            // With `-count`, or for two tests of one name, a pass in the same run is no retry.
            let is_final = verdict == Some(Verdict::Fail) && passed_here.contains(&stable_hash(&test.name));
            found.add(Finding { is_final, ..test.into_finding(package, crash, end.number) });
        }
    }

    /// `verdict` is absent unless the package ran to its end.
    fn report_passes(&self, name: Option<&str>, verdict: Option<Verdict>, end: &Line, found: &mut Collector) {
        let named = self.passed.iter().map(|&test| names::id_in_suite(name, test));
        named.chain(self.passed_ids.iter().copied()).for_each(|test| _ = found.pass(test));
        let has_run_tests = match verdict {
            Some(Verdict::Pass) => !self.is_empty,
            // `TestMain` may have given up before any test.
            Some(Verdict::Fail) => self.tests.iter().flatten().any(|test| test.ending.is_some()),
            Some(Verdict::Skip) | None => false,
        };
        if has_run_tests && !self.is_verbose {
            found.passes.whole_suites.insert(names::suite_id(name));
        }
        if verdict == Some(Verdict::Pass) {
            found.passed_at = Some(end.number);
        }
    }

    /// For a package that failed with no failed test.
    fn report_own_failure(&self, name: Option<&str>, dump: Option<&Dump>, end: &Line, found: &mut Collector) {
        let printed =
            || dedent((end.before.since(self.quiet_from) + &self.last_words).trim_end().trim_end_matches("FAIL"));
        let message = dump.map_or_else(printed, |dump| dump.text.clone());
        // gotestsum interleaves packages, so its failed tests may have come before another's closing line.
        let is_orphan =
            |test: &&mut Finding| test.runner == Some(GO) && test.kind == Kind::Test && test.suite.is_none();
        let orphans: Vec<_> = found.failures.list.iter_mut().rev().take_while(is_orphan).collect();
        if message.is_empty() && !self.unbuilt && name.is_some() && !orphans.is_empty() {
            return orphans.into_iter().for_each(|test| test.suite = name.map(str::to_owned));
        }
        let leak = message.lines().next().filter(|_| self.has_leaked);
        let headline = if self.unbuilt { Some("The package did not build.") } else { leak }.map(str::to_owned);
        found.add(Finding {
            kind: if self.unbuilt { Kind::Build } else { Kind::Log },
            role: if self.unbuilt { Role::Summary } else { Role::Own },
            runner: Some(GO),
            name: name.unwrap_or("go test").to_owned(),
            suite: name.map(str::to_owned),
            message,
            headline,
            line: dump.map_or(end.number, |dump| dump.line),
            started: Some(end.number),
            ..Finding::default()
        });
    }
}

/// The tests that were at work when the run stopped.
fn hung_tests(tests: &[Option<Test>]) -> HashSet<usize> {
    let running = || tests.iter().enumerate().filter_map(|(slot, test)| Some((slot, test.as_ref()?)));
    let running = || running().filter(|(_, test)| test.ending.is_none() && !test.paused);
    let parent = |test: &Test| test.name.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned();
    // A subtest's verdict waits for its parent's, but a sequential one is over once the next has begun.
    let mut latest: HashMap<String, Option<u32>> = HashMap::default();
    for test in tests.iter().flatten() {
        let start = latest.entry(parent(test)).or_default();
        *start = test.started.max(*start);
    }
    let is_over = |test: &Test| !test.parallel && test.started < latest[&parent(test)];
    let over: HashSet<&str> = running().filter(|(_, test)| is_over(test)).map(|(_, test)| test.name.as_str()).collect();
    let ancestors =
        |test: &Test| test.name.match_indices('/').map(|(at, _)| test.name[..at].to_owned()).collect::<Vec<_>>();
    let at_work = || {
        running().filter(|(_, test)| !is_over(test) && ancestors(test).iter().all(|name| !over.contains(name.as_str())))
    };
    let waiting: HashSet<String> = at_work().flat_map(|(_, test)| ancestors(test)).collect();
    at_work().filter(|(_, test)| !waiting.contains(&test.name)).map(|(slot, _)| slot).collect()
}

impl Test {
    fn into_finding(self, package: Option<&str>, crash: Option<(String, u32)>, end: u32) -> Finding {
        let (status, line) = self.ending.unwrap_or((Status::Unfinished, crash.as_ref().map_or(end, |(_, line)| *line)));
        let printed = [self.before, self.output.into_text()].join("\n");
        let mut message = dedent(&reported_lines(&printed));
        if let Some((crash, _)) = &crash {
            message = dedent(&format!("{message}\n{crash}"));
        }
        let mut output = dedent(&printed);
        if status == Status::Unfinished && crash.is_none() && self.ending.is_none() {
            message = "This test started and never ended.".to_owned();
        } else if message.is_empty() {
            message = std::mem::take(&mut output);
        } else if message.contains(&output) {
            output.clear();
        }
        // gotestsum leaves the module out of a package's path. Only another module's starts with a host.
        let is_suite_folder = self.package.as_ref().is_some_and(|path| !regex!(r"^[^/]*\.").is_match(path));
        let suite = self.package.or(package.map(str::to_owned));
        let is_package = self.name.is_empty();
        let example = regex!(r"^got:\n((?s:.*?))\nwant(?: \(unordered\))?:\n((?s:.*))").captures(&message);
        let headline =
            example.map(|texts| format!("got {:?}, want {:?}", shorten(&texts[1], 100), shorten(&texts[2], 100)));
        Finding {
            kind: if is_package { Kind::Log } else { Kind::Test },
            status,
            runner: Some(GO),
            name: if is_package { suite.clone().unwrap_or_else(|| "go test".to_owned()) } else { self.name },
            suite,
            is_suite_folder,
            headline,
            message,
            output,
            seconds: self.seconds,
            line,
            started: self.started,
            ..Finding::default()
        }
    }
}

/// What the test said through `t.Log` and `t.Error`, with race reports and crashes, but not what its
/// subject logged.
fn reported_lines(printed: &str) -> String {
    let (mut reported, mut entry_indent, mut in_race, mut crashed) = (String::new(), None, false, false);
    for line in printed.lines() {
        let indent = indent_of(line);
        in_race = (in_race || line == "WARNING: DATA RACE") && line != "==================";
        crashed |= line.starts_with("panic: ") || line.starts_with("fatal error: ");
        if entry_indent.is_none_or(|entry| indent <= entry && !line.is_empty()) {
            entry_indent = (indent > 0
                && regex!(r"^\s+(\S+: )?([\w.-]+\.go|<autogenerated>):\d+:( |$)").is_match(line))
            .then_some(indent);
        }
        if in_race || crashed || entry_indent.is_some() {
            reported += if in_race || crashed { line } else { line.get(entry_indent.unwrap_or(0)..).unwrap_or("") };
            reported.push('\n');
        }
    }
    reported
}
