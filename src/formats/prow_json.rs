//! The JSON files that Prow writes beside a build log. Any may be missing or empty, and field types have
//! changed over the years, so they are read as loose values.

use super::{Finding, Role};
use crate::labels::file_name;
use crate::model::{Build, Failure, Kind, Masked, Outcome};
use crate::text::go_seconds;
use crate::vocabulary::time;
use serde_json::Value;

/// Unless its own time-out allows more. TestGrid gives up on a build at the same age.
const LONGEST_BUILD_SECONDS: f64 = 24.0 * 3600.0;

pub const TIMED_OUT: &str = "The job timed out";
const OUT_OF_MEMORY: &str = "The job ran out of memory";
pub const ABORTED: &str = "The job was aborted";

#[derive(Clone, Copy, PartialEq)]
pub enum Record {
    Started,
    Finished,
    Job,
    Pod,
    Clones,
}

impl Record {
    pub fn by_name(path: &str) -> Option<Self> {
        match file_name(path) {
            "started.json" => Some(Self::Started),
            "finished.json" => Some(Self::Finished),
            "prowjob.json" => Some(Self::Job),
            "podinfo.json" => Some(Self::Pod),
            "clone-records.json" => Some(Self::Clones),
            _ => None,
        }
    }

    /// For a file that was saved under another name.
    pub fn by_content(value: &Value) -> Option<Self> {
        let has = |pointer| value.pointer(pointer).is_some();
        [
            (has("/spec/job") && has("/status"), Self::Job),
            (has("/pod/status"), Self::Pod),
            (has("/0/refs") && has("/0/commands"), Self::Clones),
            (has("/timestamp") && (has("/passed") || has("/result")), Self::Finished),
            (has("/timestamp") && has("/repos"), Self::Started),
        ]
        .into_iter()
        .find_map(|(matches, record)| matches.then_some(record))
    }
}

/// The records of one build, each with its file's path.
#[derive(Clone, Default)]
pub struct Records(Vec<(Record, String, Value)>);

fn text<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
}

fn number(value: &Value, pointer: &str) -> Option<f64> {
    value.pointer(pointer)?.as_f64().or_else(|| text(value, pointer)?.parse().ok())
}

fn items<'a>(value: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    value.pointer(pointer).and_then(Value::as_array).into_iter().flatten()
}

fn repo_of(refs: &Value) -> Option<String> {
    Some(format!("{}/{}", text(refs, "/org")?, text(refs, "/repo")?))
}

/// A field for a commit can hold a branch's name.
fn commit(text: &str) -> Option<Masked> {
    regex!("^[0-9a-f]{40}$").is_match(text).then(|| Masked::new(text))
}

/// From the table that `git merge` prints.
fn merged_files(clone: &Value) -> Vec<Masked> {
    let outputs = items(clone, "/commands").filter_map(|command| text(command, "/output"));
    let rows = outputs.flat_map(|output| regex!(r"(?m)^ (\S+) +\| +\d+").captures_iter(output));
    rows.map(|row| Masked::new(&row[1])).collect()
}

impl Records {
    pub fn add(&mut self, record: Record, source: &str, value: Value) {
        self.0.push((record, source.to_owned(), value));
    }

    pub fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// False for a folder of several builds, whose facts must not be mixed.
    pub fn are_of_one_build(&self) -> bool {
        let folder = |source: &'_ str| source.len() - file_name(source).len();
        let mut folders = self.0.iter().map(|(_, source, _)| &source[..folder(source)]);
        folders.next().is_some_and(|first| folders.all(|folder| folder == first))
    }

    pub fn are_of_several_builds(&self) -> bool {
        !self.0.is_empty() && !self.are_of_one_build()
    }

    fn get(&self, wanted: Record) -> &Value {
        self.0.iter().find(|(record, ..)| *record == wanted).map_or(&Value::Null, |(_, _, value)| value)
    }

    pub fn outcome(&self) -> Outcome {
        let (finished, job) = (self.get(Record::Finished), self.get(Record::Job));
        let passed = finished["passed"].as_bool().map(|passed| if passed { "success" } else { "failure" });
        match text(finished, "/result").or(passed).or(text(job, "/status/state")).map(str::to_lowercase).as_deref() {
            Some("success") => Outcome::Passed,
            Some("aborted") => Outcome::Aborted,
            Some("scheduling" | "triggered" | "pending") => Outcome::Running,
            Some(_) => Outcome::Failed,
            None if !self.get(Record::Started).is_null() && finished["timestamp"].is_null() => Outcome::Running,
            None => Outcome::Unknown,
        }
    }

    /// For a build with no recorded end. Prow gives a lost pod's successor a new ID, and never ends the old build.
    pub fn may_be_running(&self, now: i64) -> bool {
        let pod = &self.get(Record::Pod)["pod"]["status"];
        if pod["phase"] == "Failed" || pod["reason"] == "Evicted" {
            return false;
        }
        let timeout = text(self.get(Record::Job), "/spec/decoration_config/timeout").and_then(go_seconds);
        let longest = LONGEST_BUILD_SECONDS.max(2.0 * timeout.unwrap_or(0.0));
        self.start().is_none_or(|start| now as f64 / 1000.0 - start < longest)
    }

    /// In seconds since 1970.
    fn start(&self) -> Option<f64> {
        number(self.get(Record::Started), "/timestamp").or_else(|| self.job_time("/status/startTime"))
    }

    fn job_time(&self, pointer: &str) -> Option<f64> {
        time::rfc3339(text(self.get(Record::Job), pointer)?).map(|millis| millis as f64 / 1000.0)
    }

    pub fn build(&self) -> Build {
        let (started, finished, job) = (self.get(Record::Started), self.get(Record::Finished), self.get(Record::Job));
        let main_refs = || items(job, "/spec/extra_refs").find(|refs| refs["auxiliary"] != true);
        let refs = job.pointer("/spec/refs").filter(|refs| refs.is_object()).or_else(main_refs).unwrap_or(&Value::Null);
        let cloned = items(self.get(Record::Clones), "").find(|record| repo_of(&record["refs"]).is_some());
        let only_repo = || started["repos"].as_object().filter(|repos| repos.len() == 1)?.keys().next().cloned();
        let start = self.start();
        let end = number(finished, "/timestamp").or_else(|| self.job_time("/status/completionTime"));
        let annotation = |name| job.pointer("/metadata/annotations")?.get(name)?.as_str();
        let job_name = text(job, "/spec/job");
        let commits = [
            text(refs, "/pulls/0/sha"),
            text(refs, "/base_sha"),
            text(started, "/repo-commit"),
            cloned.and_then(|record| text(record, "/final_sha")),
            text(finished, "/revision"),
            text(finished, "/metadata/repo-commit"),
        ];
        let pull = number(refs, "/pulls/0/number").or_else(|| number(started, "/pull")).map(|pull| pull as u64);
        Build {
            job_folder: None,
            job: job_name.map(Masked::new),
            id: text(job, "/status/build_id").map(Masked::new),
            url: text(job, "/status/url").filter(|url| regex!(r"^https?://[^\s<>]+$").is_match(url)).map(Masked::new),
            started: start.and_then(|seconds| time::format((seconds * 1000.0) as i64)).map(Masked::new),
            ended: end.and_then(|seconds| time::format((seconds * 1000.0) as i64)).map(Masked::new),
            seconds: start.zip(end).map(|(start, end)| end - start).filter(|seconds| *seconds >= 0.0),
            repo: repo_of(refs).or_else(|| repo_of(&cloned?["refs"])).or_else(only_repo).map(Masked::new),
            module: text(refs, "/path_alias").map(Masked::new),
            pull,
            commit: commits.into_iter().flatten().find_map(commit),
            base_commit: pull.and(text(refs, "/base_sha")).and_then(commit),
            branch: text(refs, "/base_ref").map(Masked::new),
            batch: text(job, "/spec/type") == Some("batch") || items(refs, "/pulls").count() > 1,
            retest: text(job, "/spec/rerun_command").filter(|_| pull.is_some()).map(Masked::new),
            merged_files: pull.and(cloned).map_or_default(merged_files),
            // A presubmit builds its own, from a merge that is in no repository.
            kubernetes_commit: self.kubernetes_commit().filter(|_| pull.is_none()),
            testgrid: annotation("testgrid-dashboards").and_then(|dashboards| {
                let tab = annotation("testgrid-tab-name").or(job_name)?;
                Some((Masked::new(dashboards.split(',').next()?.trim()), Masked::new(tab)))
            }),
        }
    }

    /// From a version such as `v1.36.0-alpha.1.23+0a1b2c3d4e5f60`.
    fn kubernetes_commit(&self) -> Option<Masked> {
        let (started, finished) = (self.get(Record::Started), self.get(Record::Finished));
        let places = [(finished, "/metadata/job-version"), (finished, "/job-version"), (started, "/job-version")];
        let version = places.into_iter().find_map(|(record, pointer)| text(record, pointer))?;
        Some(Masked::new(&regex!(r"^v1\.\d+\.\d+-[\w.]+\+([0-9a-f]{14,40})$").captures(version)?[1]))
    }

    /// What went wrong with the job itself.
    pub fn findings(&self) -> Vec<Finding> {
        let mut found = Vec::new();
        for (record, source, value) in &self.0 {
            let faults = match record {
                Record::Clones => items(value, "").filter_map(failed_clone).collect(),
                Record::Pod => pod_faults(value),
                Record::Job => job_fault(value).into_iter().collect(),
                Record::Started | Record::Finished => Vec::new(),
            };
            found.extend(faults.into_iter().map(|fault| Finding { source: source.clone(), line: 1, ..fault }));
        }
        found
    }
}

fn fault(name: &str, message: String) -> Finding {
    let headline = message.lines().next().map(str::to_owned);
    Finding { kind: Kind::Infra, role: Role::Suspect, name: name.to_owned(), headline, message, ..Finding::default() }
}

pub fn is_merge_conflict(failure: &Failure) -> bool {
    failure.name.starts_with("Cloning ") && failure.message.contains("CONFLICT")
}

/// A change can make a job hang or swell, but cannot take its node away.
pub fn may_be_own_doing(failure: &Failure) -> bool {
    [TIMED_OUT, OUT_OF_MEMORY].contains(&failure.name.as_str())
}

pub fn clone_failure(repo: &str, message: String) -> Finding {
    Finding { kind: Kind::Infra, name: format!("Cloning {repo} failed"), message, ..Finding::default() }
}

fn failed_clone(record: &Value) -> Option<Finding> {
    let repo = repo_of(&record["refs"]).filter(|_| record["failed"] == true)?;
    let command = items(record, "/commands").last().unwrap_or(&Value::Null);
    let part = |pointer| text(command, pointer).unwrap_or_default().trim_end();
    Some(clone_failure(&repo, format!("$ {}\n{}\n# Error: {}", part("/command"), part("/output"), part("/error"))))
}

fn pod_faults(info: &Value) -> Vec<Finding> {
    let status = &info["pod"]["status"];
    let said = |value: &Value| {
        [text(value, "/reason"), text(value, "/message")].into_iter().flatten().collect::<Vec<_>>().join(": ")
    };
    let condition =
        |kind: &str, state: &str| items(status, "/conditions").find(|c| c["type"] == kind && c["status"] == state);
    let mut faults = Vec::new();
    if let Some(eviction) =
        Some(status).filter(|status| status["reason"] == "Evicted").or(condition("DisruptionTarget", "True"))
    {
        faults.push(fault("The job's pod was evicted", said(eviction)));
    } else if text(status, "/reason").is_some() {
        faults.push(fault("The job's pod was stopped", said(status)));
    }
    faults
        .extend(condition("PodScheduled", "False").map(|why| fault("The job's pod could not be scheduled", said(why))));
    for container in items(status, "/initContainerStatuses").chain(items(status, "/containerStatuses")) {
        let (name, state) = (text(container, "/name").unwrap_or_default(), &container["state"]);
        if state["terminated"]["reason"] == "OOMKilled" {
            let spec = items(info, "/pod/spec/containers").find(|spec| spec["name"] == name);
            let limit = spec.and_then(|spec| text(spec, "/resources/limits/memory"));
            let limit = limit.map_or_default(|limit| format!(" at its memory limit of {limit}"));
            faults.push(fault(OUT_OF_MEMORY, format!("Container {name} was OOMKilled{limit}.")));
        } else if text(state, "/waiting/reason").is_some_and(|why| why.contains("Image") || why.contains("Error")) {
            faults.push(fault("The job's container could not start", format!("{name}: {}", said(&state["waiting"]))));
        }
    }
    if faults.is_empty() && status["phase"] == "Pending" {
        let warning = items(info, "/events").filter(|event| event["type"] == "Warning").last();
        faults.extend(warning.map(|event| fault("The job's pod did not start", said(event))));
    }
    faults
}

fn job_fault(job: &Value) -> Option<Finding> {
    let description = text(job, "/status/description").unwrap_or("Prow gave no reason.").to_owned();
    match text(job, "/status/state")? {
        "aborted" => Some(fault(ABORTED, description)),
        "error" => Some(Finding { role: Role::Summary, ..fault("Prow could not run the job", description) }),
        _ => None,
    }
}
