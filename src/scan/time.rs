//! The time of a log line, in milliseconds since 1970. A time with no zone is read as UTC.

use time::{Date, Month, UtcDateTime};

/// `near` is a time within half a year of the line's, for formats that leave out the year.
pub fn of_line(line: &str, near: i64) -> Option<i64> {
    let start = line.trim_start();
    let start = &start[..start.floor_char_boundary(48)];
    if let Some(found) = regex!(r"^[IWEF](\d\d)(\d\d) ([\d:.]{8,})").captures(start) {
        return yearless(found[1].parse().ok()?, &found[2], &found[3], near);
    }
    if let Some(found) = regex!(r"^([A-Z][a-z]{2}) +(\d\d?) ([\d:.]{8,})").captures(start) {
        return yearless(month(&found[1])?, &found[2], &found[3], near);
    }
    let is_json = start.starts_with('{');
    if is_json && let Some(found) = regex!(r#""(?:ts|__REALTIME_TIMESTAMP)": ?"?(\d{10,16}(?:\.\d+)?)"#).captures(line)
    {
        // Seconds, milliseconds or microseconds: the size tells which.
        return Some(match found[1].parse::<f64>().ok()? {
            seconds @ ..1e11 => seconds * 1e3,
            millis @ ..1e14 => millis,
            micros => micros / 1e3,
        } as i64);
    }
    rfc3339(if is_json { line } else { start }).or_else(|| {
        let end = &line[line.floor_char_boundary(line.len().saturating_sub(40))..];
        let ginkgo = regex!(r" (\d\d)/(\d\d)/(\d\d) ([\d:.]{8,})").captures(end)?;
        instant(2000 + ginkgo[3].parse::<i32>().ok()?, ginkgo[1].parse().ok()?, &ginkgo[2], &ginkgo[4])
    })
}

/// From its three-letter name.
pub fn month(name: &str) -> Option<u8> {
    Some("JanFebMarAprMayJunJulAugSepOctNovDec".find(name)? as u8 / 3 + 1)
}

fn instant(year: i32, month: u8, day: &str, clock: &str) -> Option<i64> {
    let date = Date::from_calendar_date(year, Month::try_from(month).ok()?, day.parse().ok()?).ok()?;
    let mut parts = clock.trim_end_matches([':', '.']).split(':').take(3);
    let seconds =
        parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok().filter(|part| *part < 61.0)?))?;
    Some(date.midnight().as_utc().unix_timestamp() * 1000 + (seconds * 1000.0).round() as i64)
}

fn yearless(month: u8, day: &str, clock: &str, near: i64) -> Option<i64> {
    let year = UtcDateTime::from_unix_timestamp(near / 1000).ok()?.year();
    (year - 1..=year + 1).filter_map(|year| instant(year, month, day, clock)).min_by_key(|time| (time - near).abs())
}

/// The first full date and time in a text, in RFC 3339 or its looser kin.
pub fn rfc3339(text: &str) -> Option<i64> {
    let found =
        regex!(r"(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)(?:([+-])(\d\d):?(\d\d))?").captures(text)?;
    let number = |group: usize| found.get(group).and_then(|digits| digits.as_str().parse::<i64>().ok()).unwrap_or(0);
    let offset = (number(6) * 60 + number(7))
        * if found.get(5).is_some_and(|sign| sign.as_str() == "-") { -60_000 } else { 60_000 };
    Some(instant(number(1) as i32, number(2) as u8, &found[3], &found[4])? - offset)
}

/// RFC 3339, to the second.
pub fn format(millis: i64) -> Option<String> {
    let time = UtcDateTime::from_unix_timestamp(millis.div_euclid(1000)).ok()?;
    let ((year, month, day), (hour, minute, second)) = (time.to_calendar_date(), time.as_hms());
    Some(format!("{year:04}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z", u8::from(month)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_gives_the_same_instant() {
        let instant = rfc3339("2026-12-31T23:59:58.5Z").unwrap();
        let next_year = rfc3339("2027-01-01T00:10:00Z").unwrap();
        for line in [
            "I1231 23:59:58.500000   12 a.go:1] klog",
            "  Dec 31 23:59:58.500: INFO: old e2e",
            "Dec 31 23:59:58.500000 node kubelet[1]: journald",
            "2027-01-01T01:59:58.5+02:00 stderr F CRI",
            "2026/12/31 23:59:58.500 Go's log",
            r#"{"ts":1798761598500.0,"msg":"klog JSON"}"#,
            r#"{"MESSAGE":"x","__REALTIME_TIMESTAMP":"1798761598500000"}"#,
            r#"{"level":"info","ts":"2026-12-31T23:59:58.500Z"}"#,
            "  STEP: Ginkgo @ 12/31/26 23:59:58.5",
        ] {
            assert_eq!(of_line(line, next_year), Some(instant), "{line}");
        }
        assert_eq!(of_line("no time here", next_year), None);
    }
}
