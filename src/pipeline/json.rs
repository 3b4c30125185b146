//! JSON documents: Prow's records, and lists of issues.

use super::Contents;
use crate::formats::prow_json::Record;
use crate::labels::size_label;
use crate::limits::DOCUMENT_BYTES;
use crate::model::{Cause, Error, Retrieved};
use crate::related::Issue;
use crate::scan::{Blob, decode};
use serde_json::Value;
use serde_json::value::RawValue;

/// A larger file with no telling name or start is not parsed on the chance that it is a record.
const LARGEST_RECORD_BYTES: u64 = 8 << 20;

/// `None` for a text that is neither, and so may be a log.
pub fn read(path: &str, head: &str, blob: &Blob) -> Result<Option<Retrieved<Contents>>, Error> {
    let named = Record::by_name(path);
    let is_json = unfenced(head).starts_with(['{', '[']);
    let has_issues = head.contains("\"number\"") && head.contains("\"title\"");
    let is_expected = named.is_some() || has_issues && regex!(r#"^[\[\s]*\{\s*""#).is_match(head);
    let may_be_document = is_json && (has_issues || blob.size() <= LARGEST_RECORD_BYTES);
    if blob.size() > DOCUMENT_BYTES && is_expected {
        return Err(Error::new(
            Cause::Limit,
            format!("it is over the limit of {} for JSON", size_label(DOCUMENT_BYTES)),
        ));
    }
    if blob.size() > DOCUMENT_BYTES || !is_expected && !may_be_document {
        return Ok(None);
    }
    let text = decode::to_string(blob)?;
    let text = unfenced(&text);
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let mut contents = Contents::default();
    let first = match values.next() {
        Some(Ok(value)) => value,
        Some(Err(error)) if is_expected || is_one_object(text) => {
            // Building the tree tells the fault more exactly than skipping over it.
            let error = serde_json::from_str::<Value>(text).err().unwrap_or(error);
            let fault = Error::new(Cause::Damaged, format!("it is not valid JSON ({error})"));
            return Ok(Some(Retrieved::Partial(contents, fault)));
        }
        Some(Err(_)) => return Ok(None),
        None => return Ok(Some(Retrieved::Whole(contents))),
    };
    let is_alone = text[values.byte_offset()..].trim().is_empty();
    let may_be_record = named.is_some() || is_alone && blob.size() <= LARGEST_RECORD_BYTES;
    if let Some(value) = may_be_record.then(|| serde_json::from_str::<Value>(first.get()).ok()).flatten()
        && let Some(record) = named.or(Record::by_content(&value))
    {
        contents.records.add(record, path, value);
        return Ok(Some(Retrieved::Whole(contents)));
    }
    Ok(Issue::list_from_text(first).map(|issues| with_further_pages(issues, values)))
}

/// `gh api --paginate` writes one list after another.
fn with_further_pages<'a>(
    issues: Vec<Issue>,
    pages: impl Iterator<Item = serde_json::Result<&'a RawValue>>,
) -> Retrieved<Contents> {
    let mut contents = Contents { issues, ..Contents::default() };
    for page in pages {
        let Some(issues) = page.ok().and_then(Issue::list_from_text) else {
            return Retrieved::Partial(contents, Error::new(Cause::Damaged, "only its first issues could be read"));
        };
        contents.issues.extend(issues);
    }
    Retrieved::Whole(contents)
}

fn unfenced(text: &str) -> &str {
    let inner = text.trim_start().strip_prefix("```").and_then(|rest| rest.split_once('\n'));
    inner.map_or(text, |(_, inner)| inner.trim().trim_end_matches('`'))
}

/// Unlike a log of JSON lines, or one that only starts with some JSON.
fn is_one_object(text: &str) -> bool {
    let text = text.trim_end();
    let is_inside = |line: &str| line.starts_with([' ', '\t']) || line == "}";
    regex!(r#"^\{\s*""#).is_match(text) && text.ends_with('}') && text.lines().skip(1).all(is_inside)
}
