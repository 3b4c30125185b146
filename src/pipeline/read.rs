//! Reads files, a few at a time, and the members of those that are archives.

use super::pass::{Arriving, Pass};
use super::{Contents, Pace, parse};
use crate::formats::Findings;
use crate::labels::thousands;
use crate::limits;
use crate::model::{Cause, Error, Gap, Purpose, Retrieved};
use crate::protocol::{Progress, Row};
use crate::scan::unpack::Form;
use crate::sources::{File, Files, Opened, Platform, layout};
use crate::text::lossy;
use futures::StreamExt;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const FILES_AT_ONCE: usize = 12;
const INTERIM_PAUSE_MILLIS: i64 = 300;
const INTERIM_PAUSE_FACTOR: i64 = 8;

/// Someone who waits for the reading.
pub trait Observer {
    fn progress(&self, _progress: Progress) {}

    /// The first lines of a long log.
    fn preview(&self, _rows: Vec<Row>) {}

    /// Some failures have been found, and some of the input is left. `so_far` is costly.
    fn interim(&self, _so_far: &dyn Fn() -> Contents) {}
}

pub struct Unobserved;

impl Observer for Unobserved {}

/// The `named` ones among the files are read whatever their paths.
pub async fn read(platform: &Platform, mut files: Files, named: &Files, observer: &dyn Observer) -> Contents {
    let meter = Meter { observer, done: Cell::new(0), total: Cell::new(0) };
    let mut contents = Contents::default();
    for depth in 0..=limits::NESTING {
        let room = limits::FILES.saturating_sub(contents.files.len());
        if files.len() > room {
            files.truncate(room);
            contents
                .gaps
                .push(past_limit(format!("Only the first {} files were read.", thousands(limits::FILES as u64))));
        }
        let is_alone = depth == 0 && files.len() == 1;
        let is_for_cards = layout::for_cards(&[&contents.files[..], &files].concat());
        let named: foldhash::HashSet<&str> = named.iter().map(|file| file.path.as_str()).collect();
        let (wanted, others): (Files, Files) =
            files.into_iter().partition(|file| is_for_cards(file) || named.contains(file.path.as_str()));
        contents.files.extend(others);
        let is_pair = depth == 0 && named.len() == 2 && wanted.len() == 2;
        let mut parts = Reader::new(platform, &meter, &contents, is_alone).read_all(wanted).await;
        if is_pair && let Some(green) = (0..2).find(|&at| parts[at].contents.is_passing_run_of(&parts[1 - at].contents))
        {
            contents.set_aside(parts.remove(green).contents);
        }
        files = Files::new();
        for part in parts {
            contents.absorb(part.contents);
            files.extend(part.members);
        }
        if files.is_empty() {
            return contents;
        }
    }
    contents
        .gaps
        .push(past_limit(format!("Archives nested deeper than the limit of {} were not opened.", limits::NESTING)));
    contents
}

fn past_limit(message: String) -> Gap {
    Gap::new("some files", Purpose::Failures, Error::new(Cause::Limit, message))
}

/// Counts the bytes of all files that are being read.
pub(super) struct Meter<'a> {
    pub observer: &'a dyn Observer,
    done: Cell<u64>,
    total: Cell<u64>,
}

impl Meter<'_> {
    pub fn add(&self, task: &str, bytes: u64) {
        let done = self.done.get() + bytes;
        self.done.set(done);
        let total = if done > self.total.get() { 0 } else { self.total.get() };
        self.observer.progress(Progress { task: task.to_owned(), done, total });
    }

    fn expect(&self, bytes: u64) {
        self.total.update(|total| total + bytes);
    }
}

/// What one file gave.
struct Part {
    contents: Contents,
    /// Of an archive.
    members: Files,
}

struct Reader<'a> {
    platform: &'a Platform,
    meter: &'a Meter<'a>,
    /// An archive that is the whole input needs no folder of its own.
    is_alone: bool,
    /// What lay outside the archives that these files are in.
    earlier: &'a Contents,
    /// Of a file that is still arriving, what it has shown so far.
    parts: RefCell<Vec<Option<Part>>>,
    pace: Pace,
}

impl<'a> Reader<'a> {
    fn new(platform: &'a Platform, meter: &'a Meter<'a>, earlier: &'a Contents, is_alone: bool) -> Self {
        Self {
            platform,
            meter,
            is_alone,
            earlier,
            parts: RefCell::default(),
            pace: Pace::new(INTERIM_PAUSE_MILLIS, INTERIM_PAUSE_FACTOR),
        }
    }

    /// In the order given, so that the report does not depend on which download ends first.
    async fn read_all(&self, files: Files) -> Vec<Part> {
        self.meter.expect(files.iter().map(|file| file.size + file.download_size()).sum());
        let mut left = files.len();
        self.parts.borrow_mut().resize_with(left, || None);
        let read = async |(at, file): (usize, Rc<File>)| (at, self.read_file(at, file).await);
        let mut pending =
            futures::stream::iter(files.into_iter().enumerate()).map(read).buffer_unordered(FILES_AT_ONCE);
        while let Some((at, part)) = pending.next().await {
            let has_failures = !part.contents.findings.failures.list.is_empty();
            self.parts.borrow_mut()[at] = Some(part);
            left -= 1;
            if has_failures && left > 0 && self.pace.is_due(&*self.platform.host) {
                self.show_interim();
            }
        }
        self.parts.take().into_iter().flatten().collect()
    }

    fn show_interim(&self) {
        let so_far = || {
            let mut all = self.earlier.clone();
            self.parts.borrow().iter().flatten().for_each(|part| all.absorb(part.contents.clone()));
            all
        };
        self.pace.run(&*self.platform.host, || self.meter.observer.interim(&so_far));
    }

    /// Shows the failures of a file that takes a while to arrive, if it has more than before.
    fn show_arriving(&self, at: usize, findings: Findings) {
        let shown = self.parts.borrow()[at].as_ref().map_or(0, |part| part.contents.findings.failures.list.len());
        if findings.failures.list.len() > shown {
            let contents = Contents { findings, has_text: true, ..Contents::default() };
            self.parts.borrow_mut()[at] = Some(Part { contents, members: Files::new() });
            self.show_interim();
        }
    }

    async fn read_file(&self, at: usize, file: Rc<File>) -> Part {
        let task = format!("{} {}", if file.download_size() > 0 { "Downloading" } else { "Opening" }, file.path);
        let mut members = Files::new();
        let arriving = RefCell::new(Arriving::Other);
        let next_look = Cell::new(self.platform.host.now() + INTERIM_PAUSE_MILLIS);
        let take = |offset, chunk: &[u8]| {
            self.meter.add(&task, chunk.len() as u64);
            let head = arriving.borrow_mut().take(offset, chunk, &self.platform.site);
            head.iter().for_each(|head| parse::preview(&lossy(head), file.likely_unpacked_size(), self.meter));
            if self.platform.host.now() >= next_look.get() && self.pace.is_due(&*self.platform.host) {
                arriving.borrow().so_far(&file.path).into_iter().for_each(|findings| self.show_arriving(at, findings));
                next_look.set(self.platform.host.now() + INTERIM_PAUSE_MILLIS);
            }
        };
        let retrieved = match file.open(self.platform, &take).await {
            Retrieved::Whole(opened) => {
                self.read_opened(&file, &opened, arriving.into_inner().into_pass(), None, &mut members).await
            }
            Retrieved::Partial(opened, fault) => {
                self.read_opened(&file, &opened, None, Some(fault), &mut members).await
            }
            Retrieved::Absent(error) => Retrieved::Absent(error),
            Retrieved::Unreadable(error) => Retrieved::Unreadable(error),
        };
        let mut contents = Contents::of_file(&file.path, retrieved);
        if members.is_empty() {
            contents.files.push(file);
        }
        Part { contents, members }
    }

    /// `pass` was made as it came. `fault` is why its end is missing, which also explains any fault in parsing it.
    async fn read_opened(
        &self,
        file: &File,
        opened: &Opened,
        pass: Option<Pass>,
        fault: Option<Error>,
        members: &mut Files,
    ) -> Retrieved<Contents> {
        let pass = pass.filter(|pass| pass.bytes == opened.blob.size());
        self.meter.expect(opened.blob.size().saturating_sub(file.size));
        let retrieved = match opened.form {
            Form::Text => parse::text(self.platform, file, opened, fault.is_some(), pass, self.meter).await,
            Form::Zip | Form::Tar => self.list_archive(&file.path, opened, members),
            Form::Binary => Retrieved::Whole(Contents { binaries: vec![file.path.clone()], ..Contents::default() }),
            Form::Unsupported(packer) => {
                let message =
                    format!("it is packed with {packer}, which is not read. Unpack it, and open what it holds");
                Retrieved::Unreadable(Error::new(Cause::Input, message))
            }
        };
        let Some(fault) = fault else { return retrieved };
        match retrieved.into_parts() {
            (Some(contents), _) => Retrieved::Partial(contents, fault),
            (None, _) => Retrieved::Unreadable(fault),
        }
    }

    fn list_archive(&self, path: &str, opened: &Opened, members: &mut Files) -> Retrieved<Contents> {
        let folder = if self.is_alone { String::new() } else { format!("{path}/") };
        let fault;
        (*members, fault) = opened.list(&folder);
        if self.is_alone {
            *members = layout::without_common_folder(std::mem::take(members));
        }
        layout::make_paths_unique(members);
        let mut contents = Contents::default();
        if fault.is_none() && members.is_empty() {
            contents.warnings.push(format!("{path}: the archive is empty."));
        }
        Retrieved::new(contents, fault)
    }
}
