//! Reads files, a few at a time, and the members of those that are archives.

use super::reading::Reading;
use super::{Analysis, layout};
use crate::limits;
use crate::report::thousands;
use crate::scan::unpack;
use crate::sources::{File, Files, Form, Opened};
use futures::StreamExt;
use std::cell::Cell;
use std::rc::Rc;

const FILES_AT_ONCE: usize = 12;

/// A reading that the user waits for: its progress is told, and so are the cards found so far.
pub struct Watched<'a> {
    /// The file that the link points at, which is read whatever it is.
    pub named: Option<&'a str>,
    pub publish: &'a dyn Fn(&Reading),
}

/// Counts the bytes of all files that are being read.
pub struct Meter<'a> {
    /// Absent if nobody is watching.
    pub analysis: Option<&'a Analysis>,
    done: Cell<u64>,
    total: Cell<u64>,
}

impl Meter<'_> {
    pub fn add(&self, task: &str, bytes: u64) {
        self.done.set(self.done.get() + bytes);
        let total = if self.done.get() > self.total.get() { 0 } else { self.total.get() };
        self.analysis.inspect(|analysis| analysis.progress(task, self.done.get(), total));
    }
}

impl Analysis {
    pub(super) async fn read_files(&self, mut files: Files, watched: Option<Watched<'_>>) -> Reading {
        let (named, publish) = watched.map_or((None, None), |watched| (watched.named, Some(watched.publish)));
        let meter = &Meter { analysis: publish.map(|_| self), done: Cell::new(0), total: Cell::new(0) };
        let mut reading = Reading::default();
        for depth in 0..=limits::NESTING {
            if reading.files.len() + files.len() > limits::FILES {
                files.truncate(limits::FILES.saturating_sub(reading.files.len()));
                reading
                    .found
                    .warnings
                    .push(format!("Only the first {} files were read.", thousands(limits::FILES as u64)));
            }
            let (for_cards, is_alone) = (layout::for_cards(&files), depth == 0 && files.len() == 1);
            let (wanted, others): (Files, Files) =
                files.into_iter().partition(|file| for_cards(file) || Some(file.path.as_str()) == named);
            reading.files.extend(others);
            meter.total.update(|total| total + wanted.iter().map(|file| file.size + file.download_size()).sum::<u64>());

            let read = |(at, file): (usize, Rc<File>)| async move { (at, self.read_file(file, is_alone, meter).await) };
            let mut parts: Vec<Option<Reading>> = vec![None; wanted.len()];
            let mut pending =
                futures::stream::iter(wanted.into_iter().enumerate()).map(read).buffer_unordered(FILES_AT_ONCE);
            let (mut left, mut next_publication) = (parts.len(), 0);
            while let Some((at, part)) = pending.next().await {
                let (has_cards, start) = (!part.found.failures.is_empty(), self.host.now());
                (parts[at], left) = (Some(part), left - 1);
                if let Some(publish) = publish.filter(|_| has_cards && left > 0 && start >= next_publication) {
                    let mut so_far = reading.clone();
                    parts.iter().flatten().for_each(|part| so_far.absorb(part.clone()));
                    publish(&so_far);
                    // Interim reports may take a small share of the time, however many files there are.
                    next_publication = self.host.now() + 300 + 8 * (self.host.now() - start);
                }
            }
            // In the order given, so that the report does not depend on which download ends first.
            parts.into_iter().flatten().for_each(|part| reading.absorb(part));
            files = std::mem::take(&mut reading.members);
        }
        if !files.is_empty() {
            reading
                .found
                .warnings
                .push(format!("Archives nested deeper than the limit of {} were not opened.", limits::NESTING));
        }
        reading
    }

    async fn read_file(&self, file: Rc<File>, is_alone: bool, meter: &Meter<'_>) -> Reading {
        let task = format!("{} {}", if file.download_size() > 0 { "Downloading" } else { "Opening" }, file.path);
        let opened = match file.open(&*self.host, &|bytes| meter.add(&task, bytes)).await {
            Ok(opened) => opened,
            Err(cause) => return Reading { files: vec![file.clone()], ..Reading::warning(&file.path, &cause) },
        };
        meter.total.update(|total| total + opened.blob.size().saturating_sub(file.size));
        let mut reading =
            opened.warning.as_ref().map(|warning| Reading::warning(&file.path, warning)).unwrap_or_default();
        reading.is_cut = opened.warning.is_some();
        match opened.form {
            Form::Zip | Form::Tar => reading.absorb(list_archive(&file.path, &opened, is_alone)),
            Form::Binary => reading.binaries.push(file.path.clone()),
            Form::Text => match self.read_text(&file.path, &opened, meter).await {
                Ok(text) => reading.absorb(Reading { read_files: 1, ..text }),
                Err(error) => reading.absorb(Reading::warning(&file.path, &format!("it cannot be read ({error})"))),
            },
        }
        if reading.members.is_empty() {
            reading.files.push(file);
        }
        reading
    }
}

fn list_archive(path: &str, opened: &Opened, is_alone: bool) -> Reading {
    let folder = if is_alone { String::new() } else { format!("{path}/") };
    let mut members = Files::new();
    let list = if opened.form == Form::Zip { unpack::list_zip } else { unpack::list_tar };
    let listed = list(&opened.blob, &mut |member| members.push(File::member(&folder, member)));
    let reading = match listed {
        Err(error) => Reading::warning(path, &format!("the archive cannot be read to its end ({error})")),
        Ok(()) if members.is_empty() => Reading::warning(path, "the archive is empty"),
        Ok(()) => Reading::default(),
    };
    let mut members = if is_alone { layout::without_common_folder(members) } else { members };
    layout::make_paths_unique(&mut members);
    Reading { members, ..reading }
}
