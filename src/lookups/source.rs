//! The source around a failure's line, as it was tested.

use super::{Context, Patch};
use crate::model::{Cause, Error, FailureId, Masked, Snippet};
use crate::related::repo::SourcePath;
use crate::text::{dedent_lines, shorten};

const LINES_BEFORE: u32 = 5;
const LINES_AFTER: u32 = 2;
const LINE_BYTES: usize = 300;

pub async fn find(context: &Context<'_>, id: FailureId, file: &SourcePath, line: u32) -> Result<Patch, Error> {
    let commit = file.version.as_deref().unwrap_or_default();
    let text = context.github().file(&file.repo, commit, &file.path).await?;
    let first_line = line.saturating_sub(LINES_BEFORE).max(1);
    let lines: Vec<&str> = text.lines().take((line + LINES_AFTER) as usize).skip(first_line as usize - 1).collect();
    if first_line + (lines.len() as u32) <= line {
        return Err(Error::new(Cause::Absent, format!("At that commit, {} has no line {line}.", file.path)));
    }
    let cut = |text: &str| text.split('\n').map(|line| shorten(line, LINE_BYTES)).collect::<Vec<_>>().join("\n");
    Ok(Patch::Source(id, Snippet { first_line, text: Masked::new(dedent_lines(&lines)).edited(cut) }))
}
