//! The time of a log line, in milliseconds since 1970. A time with no zone is read as UTC.

use super::klog;
use chrono::{DateTime, Datelike, NaiveDateTime, SecondsFormat};

pub const HOUR: i64 = 3_600_000;

/// `near` is a time within half a year of the line's, for formats that leave out the year.
pub fn of_line(line: &str, near: i64) -> Option<i64> {
    let line = line.trim_start();
    if line.starts_with('{') {
        return of_json(line);
    }
    let start = &line[..line.floor_char_boundary(48)];
    if let Some(header) = klog::at_start(start) {
        return without_year(header.time, "%m%d %T%.f", near);
    }
    let is_syslog = regex!(r"^[A-Z][a-z]{2} +\d\d? \d\d:").is_match(start);
    if is_syslog {
        return without_year(start, "%b %e %T%.f", near);
    }
    rfc3339(start).or_else(|| of_ginkgo(line))
}

fn of_json(line: &str) -> Option<i64> {
    let Some(field) = regex!(r#""(?:ts|__REALTIME_TIMESTAMP)": ?"?(\d{10,16}(?:\.\d+)?)"#).captures(line) else {
        return rfc3339(line);
    };
    // The size tells the unit.
    let millis = match field[1].parse::<f64>().ok()? {
        seconds @ ..1e11 => seconds * 1e3,
        millis @ ..1e14 => millis,
        micros => micros / 1e3,
    };
    Some(millis as i64)
}

/// Ginkgo ends a line with its time.
pub fn of_ginkgo(line: &str) -> Option<i64> {
    let end = &line[line.floor_char_boundary(line.len().saturating_sub(40))..];
    parse(regex!(r" \d\d/\d\d/\d\d [\d:.]{8,}").find(end)?.as_str(), " %D %T%.f")
}

fn parse(text: &str, format: &str) -> Option<i64> {
    let (time, _) = NaiveDateTime::parse_and_remainder(text, format).ok()?;
    Some(time.and_utc().timestamp_millis())
}

fn without_year(text: &str, format: &str, near: i64) -> Option<i64> {
    let year = DateTime::from_timestamp_millis(near)?.year();
    let in_year = |year| parse(&format!("{year} {text}"), &format!("%Y {format}"));
    (year - 1..=year + 1).filter_map(in_year).min_by_key(|time| (time - near).abs())
}

/// The first full date and time in a text, in RFC 3339 or its looser kin.
pub fn rfc3339(text: &str) -> Option<i64> {
    let found = regex!(r"(\d{4}[-/]\d\d[-/]\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)([+-]\d\d:?\d\d)?").captures(text)?;
    let zone = found.get(3).map_or("+0000", |zone| zone.as_str());
    let regular = format!("{} {}{zone}", found[1].replace('/', "-"), &found[2]);
    Some(DateTime::parse_from_str(&regular, "%F %T%.f%z").ok()?.timestamp_millis())
}

/// RFC 3339, to the second.
pub fn format(millis: i64) -> Option<String> {
    Some(DateTime::from_timestamp_millis(millis)?.to_rfc3339_opts(SecondsFormat::Secs, true))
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
