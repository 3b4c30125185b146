//! Between which builds, and which commits, a test began to fail.

use super::RunRecord;
use crate::model::{CommitRange, Failure, History, Mark, Masked, Onset, Report, Run, Verdict};
use crate::related::repo::KUBERNETES;

/// `failed` is a build in which it failed, and `earlier` are those before that, newest first.
pub(super) fn find(history: &mut History, failed: &RunRecord, earlier: &[(Mark, &Run)]) {
    let is_red = |mark: Mark| matches!(mark, Mark::Failed | Mark::Differed);
    let Some(green_at) = earlier.iter().position(|(mark, _)| mark.counts() && !is_red(*mark)) else { return };
    let (since_green, green) = (&earlier[..green_at], earlier[green_at].1);
    let gap_at = since_green.iter().position(|(mark, _)| *mark == Mark::Unread);
    if gap_at.is_none() {
        history.last_passed = Some(green.id.clone());
    }
    // A gap may hide either verdict, and leaves the same range for both.
    let has_onset = matches!(history.verdict, Verdict::Regressed | Verdict::New | Verdict::Inherited)
        || history.verdict == Verdict::Unknown && gap_at.is_some();
    if !has_onset {
        return;
    }
    // The oldest build of the streak that is known to reach this one.
    let streak = &since_green[..gap_at.unwrap_or(green_at)];
    let oldest = |is_wanted: fn(Mark) -> bool| streak.iter().rfind(|(mark, _)| is_wanted(*mark)).map(|(_, run)| *run);
    let red = oldest(is_red).unwrap_or(&failed.run);
    // Another symptom that came first may have hidden this one's start, or had a cause of its own.
    let like_this = oldest(|mark| mark == Mark::Failed).unwrap_or(red);
    if !red.id.is_empty() {
        history.first_failed = gap_at.is_none().then(|| red.id.clone());
        history.onset = Some(Onset { green: green.id.clone(), red: like_this.id.clone() });
    }
    history.range = range(failed.facts.repo.as_ref(), green, like_this);
}

fn range(repo: Option<&Masked>, green: &Run, red: &Run) -> Option<CommitRange> {
    if red.kubernetes_commit != green.kubernetes_commit {
        return between(
            Masked::literal(KUBERNETES),
            green.kubernetes_commit.as_ref()?,
            red.kubernetes_commit.as_ref()?,
        );
    }
    between(repo?.clone(), green.commit.as_ref()?, red.commit.as_ref()?)
}

fn between(repo: Masked, from: &Masked, to: &Masked) -> Option<CommitRange> {
    let url = Masked::new(format!("https://github.com/{repo}/compare/{from}...{to}"));
    (from != to).then(|| CommitRange { url, repo, from: from.clone(), to: to.clone() })
}

/// From the last green of any job to the first red of any. Jobs of one branch test its commits in the order of time.
pub fn shared_range(members: &[Failure], report: &Report) -> Option<CommitRange> {
    let bounds = |failure: &Failure| {
        let history = failure.history.as_ref()?;
        let (onset, job) = (history.onset.as_ref()?, failure.job()?);
        let time = |id: &str| report.run(Some(job), id)?.time().cloned();
        Some((history.range.clone()?, report.build_of(failure)?.branch.clone(), time(&onset.green)?, time(&onset.red)?))
    };
    let mut all: Vec<_> =
        members.chunk_by(|a, b| a.job() == b.job()).filter_map(|of_job| of_job.iter().find_map(bounds)).collect();
    let (first, branch, ..) = all.first()?.clone();
    all.retain(|(range, other, ..)| range.repo == first.repo && *other == branch);
    let (last_green, _, green_time, _) = all.iter().max_by_key(|(_, _, green, _)| green)?;
    let (first_red, _, _, red_time) = all.iter().min_by_key(|(.., red)| red)?;
    between(first.repo, &last_green.from, &first_red.to).filter(|_| green_time < red_time)
}
