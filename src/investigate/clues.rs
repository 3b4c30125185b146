//! A line of a file, as a report quotes it.

use crate::model::{Clue, Masked};
use crate::text::shorten;
use crate::vocabulary::klog::Level;
use crate::vocabulary::said;
use crate::vocabulary::trouble::reports_trouble;

const CLUE_BYTES: usize = 4000;

pub fn new(source: &Masked, line: u32, text: &str, count: usize) -> Clue {
    // An audit record may go on to the whole object, which may be a Secret.
    let text = &text[..regex!(r#","(request|response)Object":"#).find(text).map_or(text.len(), |body| body.start())];
    let text = Masked::new(text).edited(|text| shorten(text.trim_end(), CLUE_BYTES));
    Clue { source: source.clone(), line, gist: text.edited(said::of_line), text, count }
}

pub fn is_warning_event(line: &str) -> bool {
    regex!(r#"(?i-u:type)\W{1,4}Warning\b"#).is_match(line)
}

pub fn has_error_field(line: &str) -> bool {
    regex!(r#"\berr(or)?"?[=:]"[^"<]"#).is_match(line)
}

/// How much a line sounds like trouble, from 0 up.
pub fn severity(line: &str) -> i32 {
    let by_level = match said::level(line) {
        Level::Info => 0,
        Level::Warning => 1,
        Level::Error | Level::Fatal => 2,
    };
    by_level + 3 * i32::from(is_warning_event(line)) + 2 * i32::from(reports_trouble(line) || has_error_field(line))
}
