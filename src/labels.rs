//! How counts, sizes, times and paths are written for people.

/// "1 test", "2 tests".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count as u64), if count == 1 { "" } else { "s" })
}

pub fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// Nothing, where it would read "0 ms".
pub fn noticeable_duration(seconds: f64) -> Option<String> {
    (seconds >= 0.001).then(|| duration_label(seconds))
}

pub fn duration_label(seconds: f64) -> String {
    // Integers only: formatting a float would add 20 kB to the page.
    let millis = (seconds * 1000.0).round() as u64;
    let whole = (millis + 500) / 1000;
    match millis {
        ..1000 => format!("{millis} ms"),
        1000..10_000 => format!("{}.{} s", millis / 1000, millis % 1000 / 100),
        _ if whole < 60 => format!("{whole} s"),
        _ if whole < 3600 => format!("{} min {} s", whole / 60, whole % 60),
        _ => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}

pub fn size_label(bytes: u64) -> String {
    let (unit, name) = match bytes {
        ..1000 => return format!("{bytes} B"),
        1000..1_000_000 => (1000, "kB"),
        1_000_000..1_000_000_000 => (1_000_000, "MB"),
        _ => (1_000_000_000, "GB"),
    };
    format!("{}.{} {name}", bytes / unit, bytes % unit * 10 / unit)
}

pub fn short_commit(commit: &str) -> &str {
    commit.get(..7).unwrap_or(commit)
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// "2027-01-02 15:17 UTC", from RFC 3339.
pub fn time_label(time: &str) -> String {
    let to_the_minute = time.get(..16).unwrap_or(time);
    format!("{} UTC", to_the_minute.replace('T', " "))
}

pub fn age_label(minutes: u64) -> String {
    match minutes {
        0 => "just now".to_owned(),
        1..60 => format!("{minutes} min ago"),
        60..2880 => format!("{} h ago", minutes / 60),
        _ => format!("{} days ago", minutes / 1440),
    }
}

/// The time of day, from milliseconds since 1970.
pub fn clock_label(millis: i64) -> String {
    let seconds = millis.div_euclid(1000).rem_euclid(86_400);
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The day of a time in RFC 3339.
pub fn date_label(time: &str) -> &str {
    time.split('T').next().unwrap_or(time)
}
