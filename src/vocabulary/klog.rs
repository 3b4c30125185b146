//! The header that klog and glog put before a message.
//!
//! ```text
//! E0102 15:04:05.000000   12 file.go:7] message
//! F270102 15:04:05.000000 12 file.go:7  message      CockroachDB's fork, with a year
//! ```

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Info,
    Warning,
    Error,
    Fatal,
}

pub struct Header<'a> {
    pub level: Level,
    /// Month, day and clock.
    pub time: &'a str,
    pub message: &'a str,
}

/// For a header at one of the levels whose letters are given.
pub fn pattern(levels: &str) -> String {
    format!(r"([{levels}])(?:\d\d)?(\d{{4}} \d\d:[\d:.]+)(?: +\d+ \S+ +|\] )?")
}

pub fn at_start(line: &str) -> Option<Header<'_>> {
    let [b'I' | b'W' | b'E' | b'F', b'0'..=b'9', ..] = line.as_bytes() else { return None };
    read(regex!(&format!("^{}", pattern("IWEF"))), line)
}

/// Also behind another program's prefix, such as the journal's.
pub fn anywhere(line: &str) -> Option<Header<'_>> {
    read(regex!(&format!(r"\b{}", pattern("IWEF"))), line)
}

pub fn is_fatal(line: &str) -> bool {
    at_start(line).is_some_and(|header| header.level == Level::Fatal)
}

fn read<'a>(pattern: &regex::Regex, line: &'a str) -> Option<Header<'a>> {
    let found = pattern.captures(line)?;
    let level = match &found[1] {
        "I" => Level::Info,
        "W" => Level::Warning,
        "E" => Level::Error,
        _ => Level::Fatal,
    };
    Some(Header { level, time: found.get(2)?.as_str(), message: &line[found.get_match().end()..] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_parted_from_its_message() {
        for line in ["F0102 15:04:05.000000   12 a.go:7] no disk", "F270102 15:04:05.000000 12 a.go:7  no disk"] {
            let header = at_start(line).unwrap();
            assert_eq!((header.level, header.time, header.message), (Level::Fatal, "0102 15:04:05.000000", "no disk"));
        }
        let journal = "Jan 02 15:04:05 node kubelet[1]: W0102 15:04:05.000000 1 a.go:7] slow disk";
        assert!(at_start(journal).is_none());
        assert_eq!(anywhere(journal).unwrap().message, "slow disk");
    }
}
