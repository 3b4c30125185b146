//! Finds objects in a line: the failures' own, and whichever the line is about.

use crate::investigate::objects;
use crate::investigate::trail::Trail;
use crate::model::Error;
use crate::scan::Matcher;
use foldhash::HashSet;

pub struct Names {
    /// These find the lines that may hold one, and the others that are worth a look.
    pub(super) matcher: Matcher,
    pub(super) suspects: Matcher,
    all: HashSet<String>,
}

impl Names {
    /// The same tests' namespaces have other numbers in another build, so the lines of `siblings` are read too.
    pub fn new(names: &[String], siblings: &[String]) -> Result<Self, Error> {
        let suspects = Matcher::any_of(&super::wording::SUSPECTS)?;
        Ok(Self {
            matcher: Trail::matcher(&[names, siblings].concat())?,
            suspects,
            all: names.iter().cloned().collect(),
        })
    }

    /// `pods-193` is not `pods-1931`, but a child's name goes on after a dash or a dot.
    pub fn within(&self, text: &str) -> Vec<String> {
        let is_part = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '.');
        let mut found: Vec<String> = Vec::new();
        for word in text.split(|letter| !is_part(letter)).filter(|word| word.len() >= objects::SHORTEST_NAME) {
            let ends = word.match_indices(['-', '.']).map(|(at, _)| at).chain([word.len()]);
            for name in ends.map(|end| &word[..end]).filter(|name| self.all.contains(*name)) {
                if !found.iter().any(|known| known == name) {
                    found.push(name.to_owned());
                }
            }
        }
        found
    }
}

/// The namespace and the object that a line is about. A test's namespace goes before any other.
pub fn subject(line: &str) -> (Option<&str>, Option<&str>) {
    let mention = regex!(concat!(
        r#"(?:[Nn]amespace(?:s/|\\?"?[=:] ?\\?"?| \\?")|\bns/)[a-z][a-z0-9-]+"#,
        r#"|["' \[=(][a-z][a-z0-9]*-[a-z0-9-]+/[a-z0-9][a-z0-9.-]*"#
    ));
    let parts = |found: regex::Match<'_>| -> (usize, usize, bool) {
        let text = found.as_str();
        let is_pair = !text.starts_with(char::is_alphabetic);
        let end = if is_pair { text.find('/').unwrap_or(0) } else { text.len() };
        let start =
            text[..end].rfind(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-').map_or(0, |at| at + 1);
        (found.start() + start, if is_pair { found.end() } else { found.start() + end }, is_pair)
    };
    let mentions = mention.find_iter(line).map(parts).map(|(start, end, is_pair)| {
        let pair = line[start..end].split_once('/').filter(|_| is_pair);
        pair.map_or((&line[start..end], None), |(namespace, object)| (namespace, Some(object)))
    });
    let best = mentions.take(4).min_by_key(|(namespace, object)| (!objects::is_generated(namespace), object.is_none()));
    best.map_or((None, None), |(namespace, object)| (Some(namespace), object))
}

/// The UIDs that a line gives as an object's. Other lines may have nothing but these.
pub fn aliases(line: &str) -> impl Iterator<Item = &str> {
    let labelled = regex!(r#"(?i-u:(?:(?:pod|object|owner|pvc?|volume|\b)uid\W{1,4}|pvc-))[0-9a-f-]{36}"#);
    labelled.find_iter(line).map(|found| &found.as_str()[found.len() - 36..])
}

/// The node on which a line says that a pod was placed.
pub fn node(line: &str) -> Option<&str> {
    let placed = regex!(r#"(?:\b[Bb]ound .* node="|assigned \S+ to | on node )[\w.-]+"#).find(line)?;
    placed.as_str().rsplit([' ', '"']).next()
}

/// The node that a line is about.
pub fn named_node(line: &str) -> Option<&str> {
    regex!(r#"\b(?:node|object)="[\w.-]+""#).find(line)?.as_str().split('"').nth(1)
}
