//! Tells the words of a message from its names, addresses, times and counts.

/// Words that any failure may use, so that sharing them means nothing.
pub fn is_generic(word: &str) -> bool {
    matches!(
        word,
        "a" | "an"
            | "the"
            | "to"
            | "of"
            | "in"
            | "on"
            | "at"
            | "for"
            | "with"
            | "from"
            | "by"
            | "and"
            | "or"
            | "but"
            | "is"
            | "are"
            | "was"
            | "were"
            | "be"
            | "been"
            | "has"
            | "have"
            | "had"
            | "it"
            | "its"
            | "this"
            | "that"
            | "not"
            | "no"
            | "did"
            | "does"
            | "should"
            | "could"
            | "can"
            | "while"
            | "when"
            | "after"
            | "before"
            | "error"
            | "errors"
            | "err"
            | "fail"
            | "failed"
            | "failure"
            | "fatal"
            | "unexpected"
            | "unable"
            | "occurred"
            | "expected"
            | "expect"
            | "actual"
            | "got"
            | "want"
            | "wanted"
            | "received"
            | "returned"
            | "true"
            | "false"
            | "nil"
            | "null"
            | "none"
            | "equal"
            | "empty"
            | "value"
            | "assertion"
            | "assert"
            | "timed"
            | "timeout"
            | "out"
            | "waiting"
            | "wait"
            | "condition"
            | "satisfied"
            | "never"
            | "context"
            | "deadline"
            | "exceeded"
            | "canceled"
            | "cancelled"
            | "exit"
            | "exited"
            | "status"
            | "code"
            | "command"
            | "terminated"
            | "test"
            | "tests"
            | "eof"
            | "get"
            | "post"
            | "put"
            | "patch"
            | "delete"
            | "assertionerror"
            | "exception"
            | "started"
            | "ended"
            | "interrupted"
            | "user"
            | "utc"
            | "matcher"
            | "expects"
            | "object"
            | "comparable"
            | "diff"
            | "data"
            | "race"
            | "signal"
            | "killed"
            | "process"
    )
}

/// Nouns that the name of a cluster's object follows.
pub fn is_kind(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    matches!(
        word.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(&word),
        "pod"
            | "node"
            | "namespace"
            | "ns"
            | "deployment"
            | "replicaset"
            | "statefulset"
            | "daemonset"
            | "job"
            | "cronjob"
            | "service"
            | "svc"
            | "container"
            | "volume"
            | "pv"
            | "pvc"
            | "claim"
            | "disk"
            | "secret"
            | "configmap"
            | "persistentvolume"
            | "persistentvolumeclaim"
            | "endpoint"
            | "machine"
            | "vmi"
            | "workload"
    )
}

/// Whether a word is a name, address, time or count rather than a word of the sentence.
pub fn is_variable(word: &str) -> bool {
    let has_digit = word.contains(|c: char| c.is_ascii_digit()) && (word.contains('-') || !word.contains("k8s"));
    has_digit && !matches!(word, "x509" | "ipv4" | "ipv6" | "http2")
        || word.contains(['/', '-', '=', '@']) && word != "i/o"
}

/// A word as it was written, and as it is compared. It has no key if it varies from run to run.
pub struct Word<'a> {
    pub text: &'a str,
    pub key: Option<String>,
}

pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::new();
    let texts: Vec<&str> = text.split_whitespace().collect();
    let mut aside = 0usize;
    for (at, &text) in texts.iter().enumerate() {
        let bare = text.trim_matches(|c: char| !c.is_alphanumeric());
        // The value of such a field is a word of the sentence.
        let field = bare
            .split_once('=')
            .filter(|(name, _)| regex!(r"(?i-u)^(reason|phase|state|status|(status|exit)?code)$").is_match(name));
        let bare = field.map_or(bare, |(_, value)| value.trim_start_matches(['"', '\\']));
        let previous = words.last().and_then(|word| word.key.as_deref()).unwrap_or_default();
        // Parentheses and lists hold the particulars of one case.
        aside += usize::from(text.starts_with(['(', '[']) || text.starts_with("map["));
        let is_aside = aside > 0;
        aside = aside.saturating_sub(usize::from(text.contains([')', ']'])));
        let quote = ['"', '\'', '`'];
        let is_quoted_name = text.trim_start_matches('\\').starts_with(quote)
            && text.trim_end_matches([':', ',', '.', ';', ')']).ends_with(quote);
        let is_count = || {
            texts.get(at + 1).is_some_and(|next| {
                next.ends_with('s') && next.starts_with(char::is_lowercase) && !matches!(*next, "was" | "is" | "status")
            })
        };
        let is_status = matches!(bare.as_bytes(), [b'4' | b'5', b'0'..=b'3', b'0'..=b'9']) && !is_count();
        let is_exit_code =
            matches!(previous, "code" | "status") && bare.len() <= 3 && bare.bytes().all(|b| b.is_ascii_digit());
        let varies = is_aside || is_quoted_name || is_variable(bare);
        let is_kept = !bare.is_empty() && (is_status || is_exit_code || !varies);
        words.push(Word { text, key: is_kept.then(|| bare.to_lowercase()) });
    }
    words
}

/// The same for two log lines that differ only in names, times and numbers.
pub fn shape(line: &[u8]) -> u64 {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | 0x80..);
    let is_word = |token: &&[u8]| {
        // Generated suffixes have no vowels, and some have no digits either.
        let suffix = token.rsplit(|&byte| byte == b'-').next().unwrap_or_default();
        let is_generated = suffix.len() == 5 && token.len() > 5 && !suffix.iter().any(|byte| b"aeiou".contains(byte));
        let is_date = token.len() == 3
            && memchr::memmem::find(b"JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun", token).is_some();
        !token.is_empty() && !token.iter().any(u8::is_ascii_digit) && !is_generated && !is_date
    };
    let bytes = line.split(|byte| !is_part(byte)).filter(is_word).flat_map(|word| word.iter().chain(b" "));
    bytes.fold(0, |hash: u64, &byte| (hash.rotate_left(5) ^ u64::from(byte)).wrapping_mul(0x517c_c1b7_2722_0a95))
}
