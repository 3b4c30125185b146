//! From bytes to clean lines: storage, unpacking, colour codes, prefixes and search. Knows no test format.

mod blob;
pub mod colour;
pub mod decode;
mod excerpt;
mod lines;
pub mod prefix;
mod search;
pub mod time;
pub mod unpack;

pub use blob::{Blob, BlobReader, Sink, Store};
pub use excerpt::{Excerpt, Recent};
pub use lines::{LineIndex, Splitter, count_lines, lines_of};
pub use search::{Matcher, user_regex};
