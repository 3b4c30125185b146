//! The times of a log's lines, to the second. Reading a date is slow, and most lines are of the day before them.

use crate::vocabulary::time;

#[derive(Default)]
pub struct Clock {
    /// A time close to the log's.
    pub near: i64,
    /// What stood before the time of day when the date was last read, and when that day began.
    day: Option<(String, i64)>,
    time: Option<i64>,
}

impl Clock {
    pub fn new(near: i64) -> Self {
        Self { near, ..Self::default() }
    }

    /// A line with no time has that of the one before it.
    pub fn second_of(&mut self, line: &str) -> Option<i64> {
        let reading = time_of_day(line);
        let on_known_day = reading.zip(self.day.as_ref()).filter(|((date, _), (known, _))| date == known);
        if let Some(((_, since_midnight), (_, midnight))) = on_known_day {
            self.time = Some(midnight + since_midnight);
        } else if let Some(time) = time::of_line(line, self.near) {
            self.time = Some(time);
            self.day = reading.map(|(date, since_midnight)| (date.to_owned(), time - time % 1000 - since_midnight));
        }
        self.time
    }
}

/// The date before the first `15:04:05` near the start of a line, without a level's letter, and that time.
fn time_of_day(line: &str) -> Option<(&str, i64)> {
    let start = &line.as_bytes()[..line.len().min(60)];
    let is_reading = |part: &[u8]| {
        part[2] == b':' && part[5] == b':' && [0, 1, 3, 4, 6, 7].iter().all(|&at| part[at].is_ascii_digit())
    };
    let at = start.windows(8).position(is_reading)?;
    let number = |at: usize| i64::from(start[at] - b'0') * 10 + i64::from(start[at + 1] - b'0');
    let date = line[..at].trim_start_matches(['I', 'W', 'E', 'F']);
    date.contains(|letter: char| letter.is_ascii_digit())
        .then(|| (date, ((number(at) * 60 + number(at + 3)) * 60 + number(at + 6)) * 1000))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_reading_each_date() {
        let near = time::rfc3339("2027-01-02T00:00:00Z").unwrap();
        let mut clock = Clock::new(near);
        for line in [
            "I0101 23:59:58.000000 1 a.go:1] a",
            "E0101 23:59:59.000000 1 a.go:1] b",
            "W0102 00:00:01.000000 1 a.go:1] c",
            "2027-01-02T03:00:00+02:00 d",
            "2027-01-02T03:10:00+02:00 e",
            r#"{"ts":1798848000.0,"msg":"f"}"#,
        ] {
            assert_eq!(clock.second_of(line), time::of_line(line, near), "{line}");
        }
        assert_eq!(clock.second_of("no time here"), Some(near));
    }
}
