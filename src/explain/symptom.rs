//! A failure's headline, and the words by which it is compared with others.

use super::gist::{self, Direction, Gist};
use crate::model::Location;
use crate::text::{elide, squeeze};
use crate::vocabulary::SourceLine;
use crate::vocabulary::tokens::sentence_key;
use crate::vocabulary::words::is_generic;

const HEADLINE_BYTES: usize = 200;
/// A cause with fewer telling words than this needs the clause before it.
const TELLING_WORDS: usize = 3;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Symptom {
    pub headline: String,
    /// The words that identify it, as they were written.
    pub text: String,
    /// The same words as they are compared.
    pub key: Vec<String>,
    /// Any failure might say the same, so it joins another only at the same place or step.
    pub is_generic: bool,
    /// All that the failure says in words, for matching against issues.
    pub sentence: String,
    pub place: Option<SourceLine>,
}

fn telling(text: &str) -> usize {
    telling_in(&sentence_key(text))
}

fn telling_in(key: &[String]) -> usize {
    key.iter().filter(|word| !is_generic(word) && (word.len() > 2 || word.contains(char::is_alphabetic))).count()
}

impl Symptom {
    pub fn of(message: &str, direction: Direction) -> Self {
        let gist = gist::read(message, direction);
        let join =
            |parts: &[&str]| parts.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join(": ");
        let context = gist.context.trim_end_matches([':', '.', ' ']);
        let sentence = squeeze(&join(&[context, &gist.cause]));
        let (headline, text) = match &gist {
            Gist { demand: Some(demand), .. } => (join(&[&elide(context, 110), &gist.cause]), join(&[context, demand])),
            Gist { is_whole: true, .. } => (sentence.clone(), sentence.clone()),
            _ => root_cause(&sentence),
        };
        let mut key = sentence_key(&text);
        let is_generic = telling_in(&key) < 2;
        if is_generic && let Some(demand) = &gist.demand {
            key.push(demand.clone());
        }
        let text = if gist.demand.is_some() { headline.clone() } else { text };
        let detail = gist.particulars.as_deref().filter(|detail| !headline.contains(detail));
        let headline = detail.map_or(headline.clone(), |detail| join(&[headline.trim_end_matches(':'), detail]));
        Self { headline: elide(&headline, HEADLINE_BYTES + 60), text, key, is_generic, sentence, place: gist.place }
    }

    /// The file and line that its own sentence names, or else those given.
    pub fn place_or<'a>(&'a self, location: Option<&'a Location>) -> Option<(&'a str, u32)> {
        let own = self.place.as_ref().map(|place| (place.file.as_str(), place.line));
        own.or(location.map(|place| (place.file.as_str(), place.line)))
    }

    /// All that the message says is that a process failed.
    pub fn is_exit_status(&self) -> bool {
        self.is_generic && gist::is_exit_status(&self.headline)
    }

    /// For a failure whose parser chose the headline.
    pub fn stated(headline: &str) -> Self {
        Self { headline: elide(headline, HEADLINE_BYTES + 60), ..Self::of(headline, Direction::FromStart) }
    }
}

/// From a chain such as `doing a: calling b: cause`, the headline and the innermost clauses that tell anything.
fn root_cause(chain: &str) -> (String, String) {
    let prose = without_dumps(chain);
    // Kubernetes joins several errors as `[one, another]`, which is no mere list of names.
    let prose = regex!(r"(^|: )\[([A-Za-z]+ [^\[\],]+, [A-Za-z]+ .*)\]$").replace(&prose, "$1$2");
    let mut clauses: Vec<&str> = prose.split(": ").map(str::trim).filter(|clause| !clause.is_empty()).collect();
    // A dump goes with the few words that introduce it.
    while clauses.len() > 1 && clauses.pop_if(|clause| clause.starts_with("{…}")).is_some() {
        if clauses.len() > 1 {
            clauses.pop_if(|label| label.split(' ').count() <= 3);
        }
    }
    let (mut root, mut count) = (clauses.len(), 0);
    while root > 0 && count < TELLING_WORDS {
        root -= 1;
        count += telling(clauses[root]);
    }
    let brief: Vec<String> = clauses.iter().map(|clause| brief(clause)).collect();
    let length = |from: usize| brief[from..].iter().map(|clause| clause.len() + 2).sum::<usize>();
    // Outer clauses help while they are short, and no mere address.
    let mut start = root;
    while start > 0 && length(start - 1) <= HEADLINE_BYTES * 4 / 5 && !clauses[start - 1].contains("://") {
        start -= 1;
    }
    while length(start) > HEADLINE_BYTES && start + 1 < clauses.len() && telling(&clauses[start + 1..].join(" ")) >= 2 {
        start += 1;
    }
    (brief[start..].join(": "), brief[root..].join(": "))
}

/// Long paths, URLs and names lose their middles.
fn brief(clause: &str) -> String {
    let word = |word: &str| match word.len() {
        ..=64 => word.to_owned(),
        length => {
            format!("{}…{}", &word[..word.floor_char_boundary(28)], &word[word.ceil_char_boundary(length - 28)..])
        }
    };
    elide(&clause.split(' ').map(word).collect::<Vec<_>>().join(" "), HEADLINE_BYTES)
}

/// Puts `{…}` for each long dump, with the type's name before it.
fn without_dumps(text: &str) -> String {
    const SHORT_DUMP: usize = 40;
    let (mut prose, mut rest) = (String::new(), text);
    while let Some(open) = rest.find('{') {
        let mut depth = 0;
        let length = rest[open..].bytes().position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        });
        let end = length.map_or(rest.len(), |length| open + length + 1);
        let word = rest[..open].rfind(' ').map_or(0, |space| space + 1);
        if end - open > SHORT_DUMP && (word > 0 || !prose.is_empty()) || end == open + 1 {
            prose.extend([&rest[..word], "{…}"]);
        } else {
            prose.push_str(&rest[..end]);
        }
        rest = &rest[end..];
    }
    prose + rest
}
