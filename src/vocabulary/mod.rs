//! What logs have in common, whichever tool wrote them.

pub mod endings;
pub mod klog;
pub mod said;
mod source_line;
pub mod time;
pub mod tokens;
pub mod trouble;
pub mod words;

pub use source_line::SourceLine;
