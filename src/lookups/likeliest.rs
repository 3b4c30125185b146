//! Guesses a log's reason again, now without the lines that a passing run has too.

use super::compare::{self, Baseline};
use super::{Context, Patch, logs};
use crate::formats::likely::features::shape_of;
use crate::model::{Error, Gap, Purpose};
use crate::pipeline;
use crate::scan::prefix::plain_text;
use crate::text::lossy;
use foldhash::HashSet;

/// Nothing, if there is no guess or it stands.
pub async fn find(context: &Context<'_>, baseline: Baseline) -> Option<Patch> {
    let failure = context.report.failures.iter().find(|failure| failure.guess).filter(|_| baseline.is_known())?;
    let case = context.evidence.of(failure);
    let guessed = case.merged.best();
    let usual = match usual_lines(context, baseline, &guessed.source).await {
        Ok(usual) => usual,
        Err(error) => {
            return Some(Patch::Warning(
                error.about("The likeliest reason was not held against a passing run").to_string(),
            ));
        }
    };
    let better = guessed.guessed_from.as_ref()?.guess(&usual)?.finding;
    let is_shown = |failure| context.evidence.of(failure).merged.best().line == better.line;
    let is_other = !context.report.failures.iter().filter(|other| other.id != failure.id).any(is_shown);
    let is_new = (better.line, &better.runners_up) != (guessed.line, &guessed.runners_up);
    (is_other && is_new).then(|| Patch::Guess(Box::new(pipeline::guessed_again(failure, case, better))))
}

async fn usual_lines(context: &Context<'_>, baseline: Baseline, path: &str) -> Result<HashSet<u64>, Error> {
    let mut files = compare::card_files(context, baseline).await?;
    if files.len() > 1 {
        files.retain(|file| file.path == path);
    }
    let mut usual = HashSet::default();
    for log in files.iter().filter(|log| log.download_size() <= context.options.log_budget) {
        let learn = |_, block: &[u8]| usual.extend(plain_text(&lossy(block)).lines().map(shape_of));
        if let Some(Gap { error, .. }) = logs::scan(context.platform, log, Purpose::Comparison, learn).await {
            return Err(error);
        }
    }
    Ok(usual)
}
