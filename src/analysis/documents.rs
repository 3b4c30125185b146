//! Makes the documents that the viewer shows.

use super::{Analysis, layout};
use crate::limits::MERGED_LINES;
use crate::protocol::{self, Folder};
use crate::report::{counted, size_label};
use crate::sources::Form;
use crate::viewer::Document;
use std::cell::OnceCell;

impl Analysis {
    pub async fn document(&self, wanted: &protocol::Document) -> Result<Document, String> {
        let mut document = match wanted {
            protocol::Document::MainLog => {
                let path = self.state().main_log.clone().or_else(|| Some(self.state().files.first()?.path.clone()));
                self.file_document(&path.ok_or("There is no log here.")?).await?
            }
            protocol::Document::File(path) => self.file_document(path).await?,
            protocol::Document::Follow(names) => self.followed(names).await?,
            protocol::Document::NewLines => {
                let comparison = self.comparison().await?;
                let lines = comparison.lines.iter().map(|line| (line.source.as_str(), line.line, line.text.as_str()));
                merged(format!("Lines that {} lacks, worst first", comparison.baseline), lines, comparison.notes)
                    .await?
            }
        };
        document.error_pattern = self.site.error_pattern();
        Ok(document)
    }

    async fn file_document(&self, path: &str) -> Result<Document, String> {
        let find = |files: &crate::sources::Files| files.iter().find(|file| file.path == path).cloned();
        let known = find(&self.state().files);
        let file = match known {
            Some(file) => file,
            None => find(&self.all_files().await?).ok_or(format!("There is no file {path} here."))?,
        };
        let done = std::cell::Cell::new(0);
        let progress = |bytes| self.progress(&format!("Opening {path}"), done.replace(done.get() + bytes) + bytes, 0);
        let opened = file.open(&*self.host, &progress).await.map_err(|cause| format!("{path}: {cause}."))?;
        match opened.form {
            Form::Text => {}
            Form::Binary => return Err(format!("{path} is a binary file.")),
            Form::Zip | Form::Tar => {
                return Err(format!("{path} is an archive. Download it and drop it here to see its files."));
            }
        }
        let mut document = Document::open(path.to_owned(), opened.blob.clone(), &opened.index).await?;
        document.note.clone_from(&opened.warning);
        let failures = &self.state().report.failures;
        let occurrences = failures.iter().flat_map(|failure| &failure.occurrences);
        document.failures = occurrences.filter(|seen| seen.source == path).map(|seen| seen.line).collect();
        Ok(document)
    }

    async fn followed(&self, names: &[String]) -> Result<Document, String> {
        let (logs, unread) = self.affordable_logs(&self.all_files().await?);
        let (trail, mut learned) = self.follow(&logs, &[names.to_vec()]).await?;
        let hits = trail.merged();
        let left_out = hits.len().saturating_sub(MERGED_LINES) + trail.left_out;
        let notes = [
            (unread > 0).then(|| format!("{} of large logs were not downloaded.", size_label(unread))),
            (left_out > 0).then(|| format!("{} past the limit were left out.", counted(left_out, "line"))),
        ];
        self.update(|state| state.lookups.unread_log_bytes = unread);
        let lines =
            hits.iter().take(MERGED_LINES).map(|hit| (logs[hit.log].path.as_str(), hit.line, hit.text.as_str()));
        let title = format!("{}, merged by time", counted(logs.len(), "log"));
        let mut document = merged(title, lines, notes.into_iter().flatten().collect()).await?;
        (document.names, document.learned) = (names.to_vec(), learned.pop().unwrap_or_default());
        Ok(document)
    }

    pub async fn folder(&self, path: String) -> Folder {
        let (files, problem) = match self.all_files().await {
            Ok(files) => (files, None),
            Err(problem) => (self.state().files.clone(), Some(problem)),
        };
        Folder { entries: layout::entries(&files, &path), path, problem }
    }
}

async fn merged(
    title: String,
    lines: impl Iterator<Item = (&str, u32, &str)>,
    notes: Vec<String>,
) -> Result<Document, String> {
    let (origins, text): (Vec<_>, String) =
        lines.map(|(source, line, text)| ((source.to_owned(), line), format!("{text}\n"))).unzip();
    let mut document = Document::open(title, text.into(), &OnceCell::new()).await?;
    (document.origins, document.note) = (origins, Some(notes.join(" ")).filter(|note| !note.is_empty()));
    Ok(document)
}
