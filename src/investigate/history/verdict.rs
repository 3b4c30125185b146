//! From a row of marks to one word.

use crate::model::{Mark, Status, Verdict};

/// What a build that could not be read may have shown.
const POSSIBLE: [Mark; 4] = [Mark::Passed, Mark::Failed, Mark::Flaked, Mark::NotRun];
/// With more gaps than this, their possible contents are too many to try.
const MOST_GAPS: usize = 4;

/// The marks are newest first. A verdict is given only if it holds whatever the unread builds would show.
pub fn of(status: Status, marks: &[Mark]) -> Verdict {
    if status == Status::Flaky {
        return Verdict::Flaky;
    }
    if marks.iter().filter(|mark| **mark == Mark::Unread).count() > MOST_GAPS {
        return Verdict::Unknown;
    }
    let Some(gap) = marks.iter().position(|mark| *mark == Mark::Unread) else { return without_gaps(marks) };
    let [first, others @ ..] = POSSIBLE.map(|mark| of(status, &[&marks[..gap], &[mark], &marks[gap + 1..]].concat()));
    if others.iter().all(|other| *other == first) { first } else { Verdict::Unknown }
}

fn without_gaps(marks: &[Mark]) -> Verdict {
    let counted: Vec<Mark> = marks.iter().copied().filter(|mark| mark.counts()).collect();
    let streak = counted.iter().take_while(|mark| matches!(mark, Mark::Failed | Mark::Differed)).count();
    let before = &counted[streak..];
    let longest_before = before.split(|mark| *mark == Mark::Passed).map(<[Mark]>::len).max().unwrap_or(0);
    match streak {
        0 | 1 if before.is_empty() => Verdict::Unknown,
        _ if before.is_empty() => Verdict::AlwaysFailing,
        0 if longest_before == 0 => Verdict::New,
        // A test that flaked before has regressed only once it fails for longer than it ever flaked.
        _ if streak > longest_before => Verdict::Regressed,
        _ => Verdict::Flaky,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(runs: &str) -> Verdict {
        let mark = |run| match run {
            'P' => Mark::Passed,
            'F' => Mark::Failed,
            _ => Mark::Unread,
        };
        of(Status::Failed, &runs.chars().map(mark).collect::<Vec<_>>())
    }

    #[test]
    fn verdicts_follow_their_definitions() {
        assert_eq!(["", "F"].map(verdict), [Verdict::Unknown; 2]);
        assert_eq!(verdict("FF"), Verdict::AlwaysFailing);
        assert_eq!(verdict("PPP"), Verdict::New);
        assert_eq!(["FP", "FFPFP"].map(verdict), [Verdict::Regressed; 2]);
        assert_eq!(["PFP", "FPFP", "PF"].map(verdict), [Verdict::Flaky; 3]);
    }

    #[test]
    fn a_gap_allows_only_a_verdict_that_it_cannot_overturn() {
        assert_eq!(["?PP", "FF?", "P?P"].map(verdict), [Verdict::Unknown; 3]);
        assert_eq!(verdict("FF?P"), Verdict::Regressed);
        assert_eq!(verdict("PF?"), Verdict::Flaky);
    }
}
