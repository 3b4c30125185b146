//! The lines that a passing run lacks, once names, times and numbers are ignored.

use super::{Analysis, Source, layout};
use crate::explain::words::shape;
use crate::investigate::clues;
use crate::limits::MERGED_LINES;
use crate::order::Order;
use crate::report::{Clue, Outcome, counted, size_label};
use crate::scan::lines_of;
use crate::sources::url::{self, Target};
use crate::sources::{File, Files};
use crate::text::{lossy, shorten};
use foldhash::{HashMap, HashSet};

pub struct Comparison {
    /// What the run was compared with.
    pub baseline: String,
    /// The first line of each new kind, those that sound worst first.
    pub lines: Vec<Clue>,
    /// What was left out.
    pub notes: Vec<String>,
}

impl Analysis {
    pub async fn set_baseline(&self, source: Source) {
        let files = match source {
            Source::Url(link) => self.build_files(&link).await,
            Source::Files(files) => match self.read_files(layout::without_common_folder(files), None).await {
                reading if reading.main_log.is_some() => Ok(reading.files),
                reading => Err([vec!["The passing run has no log.".to_owned()], reading.warnings()].concat().join(" ")),
            },
        };
        self.state.borrow_mut().baseline = Some(files);
    }

    async fn build_files(&self, link: &str) -> Result<Files, String> {
        let Target::Build { places, .. } = url::parse(link, &self.site)? else {
            return Err("That link is not a build's.".to_owned());
        };
        let place = self.storage().find_build(&places).await?.place;
        self.storage().files(&place, &[]).await.map_err(|refusal| refusal.explain(&place))
    }

    async fn baseline(&self) -> Result<(String, Files), String> {
        if let Some(files) = self.state().baseline.clone().transpose()? {
            return Ok((
                if let [only] = files.as_slice() { only.path.clone() } else { "the given run".to_owned() },
                files,
            ));
        }
        let green = self.state().report.runs.iter().find(|run| run.result == Outcome::Passed).cloned();
        let green = green.ok_or("No passing build of this job is known. Choose a passing run to compare with.")?;
        let local =
            self.options.borrow().earlier.iter().find(|(id, _)| *id == green.id).map(|(_, files)| files.clone());
        let files = match local {
            Some(files) => layout::without_common_folder(files),
            None => self.build_files(green.url.as_deref().unwrap_or_default()).await?,
        };
        Ok((format!("build {}", green.id), files))
    }

    pub(super) async fn comparison(&self) -> Result<Comparison, String> {
        let (baseline, green_files) = self.baseline().await?;
        let (mut red, red_unread) = self.affordable_logs(&self.all_files().await?);
        let (green, green_unread) = self.affordable_logs(&green_files);
        let mut notes = Vec::new();
        if red_unread + green_unread > 0 {
            notes.push(format!("{} of large logs were not downloaded.", size_label(red_unread + green_unread)));
            self.update(|state| state.lookups.unread_log_bytes = red_unread + green_unread);
        }
        // Nodes have new names in each build, so logs pair up by the shape of their paths. A lone log pairs with the main one.
        let (kind, main_log) = (|file: &File| shape(file.path.as_bytes()), self.state().main_log.clone());
        let kinds: HashSet<u64> = green.iter().map(|log| kind(log)).collect();
        let is_paired =
            |log: &File| kinds.contains(&kind(log)) || green.len() == 1 && Some(&log.path) == main_log.as_ref();
        let unpaired = red.extract_if(.., |log| !is_paired(log)).count();
        if red.is_empty() && notes.is_empty() {
            return Err(format!("This run and {baseline} have no log in common."));
        }
        notes.extend((unpaired > 0).then(|| format!("The passing run has no match for {}.", counted(unpaired, "log"))));

        let mut known = HashSet::default();
        for log in &green {
            self.scan(log, |_, block| known.extend(lines_of(block).map(shape))).await;
        }
        let (mut lines, mut places, mut left_out) = (Vec::<Clue>::new(), HashMap::<u64, usize>::default(), 0);
        for log in &red {
            let mut add = |number: u32, line: &[u8]| match shape(line) {
                shape if shape == 0 || known.contains(&shape) => {}
                shape if places.contains_key(&shape) => lines[places[&shape]].count += 1,
                _ if lines.len() == MERGED_LINES => left_out += 1,
                shape => {
                    places.insert(shape, lines.len());
                    let text = shorten(lossy(line).trim_end(), 4000);
                    lines.push(Clue { source: log.path.clone(), line: number, text, gist: String::new(), count: 1 });
                }
            };
            self.scan(log, |before, block| {
                (before + 1..).zip(lines_of(block)).for_each(|(number, line)| add(number, line))
            })
            .await;
        }
        notes
            .extend((left_out > 0).then(|| format!("{} past the limit were left out.", counted(left_out, "new line"))));
        lines.order_by(|line| -clues::severity(&line.text));
        Ok(Comparison { baseline, lines, notes })
    }

    /// Puts the new lines into the report.
    pub async fn compare(&self) {
        match self.comparison().await {
            Ok(Comparison { lines, notes, .. }) => {
                let clue = |line: &Clue| clues::new(&line.source, line.line, &line.text, line.count);
                let lines = lines.iter().map(clue).collect();
                notes.into_iter().for_each(|note| self.warn(format!("Comparison: {note}")));
                self.update(|state| state.report.new_lines = lines);
            }
            Err(problem) => self.warn(format!("Nothing was compared. {problem}")),
        }
    }
}
