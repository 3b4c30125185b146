//! The time of a log line, in milliseconds since 1970. A time with no zone is read as UTC.

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use regex::Captures;

/// `near` is a time within half a year of the line's, for formats that leave out the year.
pub fn of_line(line: &str, near: i64) -> Option<i64> {
    let start = line.trim_start();
    let start = &start[..start.floor_char_boundary(48)];
    if let Some(found) = regex!(r"^[IWEF](\d\d)(\d\d) ([\d:.]{8,})").captures(start) {
        return yearless(found[1].parse().ok()?, &found, near);
    }
    if let Some(found) = regex!(r"^([A-Z][a-z]{2}) +(\d\d?) ([\d:.]{8,})").captures(start) {
        return yearless(month(&found[1])?, &found, near);
    }
    let full = regex!(r"(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)([+-]\d\d:?\d\d)?");
    let is_json = start.starts_with('{');
    if is_json && let Some(found) = regex!(r#""(?:ts|__REALTIME_TIMESTAMP)": ?"?(\d{10,16}(?:\.\d+)?)"#).captures(line)
    {
        // Seconds, milliseconds or microseconds: the size tells which.
        let value: f64 = found[1].parse().ok()?;
        return Some(
            (value
                * if value < 1e11 {
                    1e3
                } else if value < 1e14 {
                    1.0
                } else {
                    1e-3
                }) as i64,
        );
    }
    if let Some(found) = full.captures(if is_json { line } else { start }) {
        let zone = found.get(5).map_or("Z", |zone| zone.as_str());
        return rfc3339(&format!("{}-{}-{}T{}{zone}", &found[1], &found[2], &found[3], &found[4]));
    }
    let ginkgo = regex!(r" (\d\d)/(\d\d)/(\d\d) ([\d:.]{8,})")
        .captures(&line[line.floor_char_boundary(line.len().saturating_sub(40))..])?;
    rfc3339(&format!("20{}-{}-{}T{}Z", &ginkgo[3], &ginkgo[1], &ginkgo[2], &ginkgo[4]))
}

/// From its three-letter name.
pub fn month(name: &str) -> Option<i8> {
    Some("JanFebMarAprMayJunJulAugSepOctNovDec".find(name)? as i8 / 3 + 1)
}

/// `found` holds the day and the clock as its second and third groups.
fn yearless(month: i8, found: &Captures, near: i64) -> Option<i64> {
    let (day, clock) = (found[2].parse().ok()?, found[3].trim_end_matches([':', '.']).parse().ok()?);
    let year = Offset::UTC.to_datetime(Timestamp::from_millisecond(near).ok()?).year();
    let in_year = |year| {
        let time = DateTime::from_parts(jiff::civil::Date::new(year, month, day).ok()?, clock);
        Some(Offset::UTC.to_timestamp(time).ok()?.as_millisecond())
    };
    (year - 1..=year + 1).filter_map(in_year).min_by_key(|time| (time - near).abs())
}

pub fn rfc3339(text: &str) -> Option<i64> {
    Some(text.parse::<Timestamp>().ok()?.as_millisecond())
}

/// RFC 3339, to the second.
pub fn format(millis: i64) -> Option<String> {
    Some(Timestamp::from_second(millis.div_euclid(1000)).ok()?.to_string())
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
