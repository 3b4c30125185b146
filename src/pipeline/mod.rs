//! From files to a report, with no state of its own: `read` gives their contents, and `assess` the report.

mod assess;
mod contents;
pub mod detail;
mod json;
mod pace;
mod parse;
mod pass;
pub mod problems;
mod read;
mod summary;
pub mod survey;
pub mod verdict;

pub use assess::{Assessment, Case, Circumstances, Evidence, assess, guessed_again};
pub use contents::Contents;
pub use pace::Pace;
pub use read::{Observer, Unobserved, read};
