//! From bytes to clean lines: storage, unpacking, colour codes, prefixes and search. Knows no test format.

mod allowance;
mod blob;
pub mod colour;
pub mod decode;
mod excerpt;
mod learned_prefix;
mod lines;
pub mod prefix;
mod search;
mod sketch;
pub mod unpack;

pub use allowance::Allowance;
pub use blob::{Blob, BlobReader, Sink, Store};
pub use excerpt::{Excerpt, Recent};
pub use learned_prefix::LearnedPrefixes;
pub use lines::{LineIndex, Splitter, count_lines, lines_of, without_last_stump};
pub use search::{Matcher, user_regex};
pub use sketch::Sketch;
