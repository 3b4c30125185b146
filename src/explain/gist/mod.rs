//! Finds the sentence in a failure's text that says what went wrong.

mod assertion;
mod crash;
mod go_log;
mod particulars;
mod prose;

pub use prose::is_exit_status;

use crate::vocabulary::SourceLine;

/// A message is read this far; what follows is stacks and dumps.
const READ_BYTES: usize = 48 << 10;

/// Where a text keeps its point.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// A test states its failure first.
    FromStart,
    /// A script's error is the last one that it printed.
    FromEnd,
}

#[derive(Default)]
pub struct Gist {
    /// What the test was doing, in its own words.
    pub context: String,
    /// The error, as a chain with the outermost cause first, or the comparison that failed.
    pub cause: String,
    /// For a comparison, what was asked for; its actual value is left out, since that varies.
    pub demand: Option<String>,
    /// It is complete as it stands, and has no clauses to choose among.
    pub is_whole: bool,
    /// The point of the dump or diff that follows. It is shown, but not compared.
    pub particulars: Option<String>,
    /// The place that the chosen line names.
    pub place: Option<SourceLine>,
}

impl Gist {
    fn of(cause: String) -> Self {
        Self { cause, ..Self::default() }
    }

    fn whole(cause: String) -> Self {
        Self { is_whole: true, ..Self::of(cause) }
    }
}

pub fn read(message: &str, direction: Direction) -> Gist {
    let text = match direction {
        Direction::FromStart => &message[..message.floor_char_boundary(READ_BYTES)],
        Direction::FromEnd => &message[message.ceil_char_boundary(message.len().saturating_sub(READ_BYTES))..],
    };
    let unmistakable = crash::race(text)
        .or_else(|| crash::panic(message))
        .or_else(|| assertion::testify(text))
        .or_else(|| crash::death(message));
    if let Some(gist) = unmistakable {
        return gist;
    }
    if direction == Direction::FromEnd {
        return Gist::of(crash::exception(text).unwrap_or_else(|| prose::last_error(&prose::tidy(text))));
    }
    let Some(entry) = go_log::likeliest_entry(text) else { return assertion::statement(text) };
    let mut gist = assertion::statement(entry.text);
    // A helper may have logged the command's output in an entry of its own.
    if is_exit_status(&gist.cause)
        && let Some(said) = prose::stderr(text)
    {
        gist = Gist::of(said);
    }
    Gist { place: SourceLine::parse(entry.place), ..gist }
}
