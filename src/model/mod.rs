//! The result of an analysis, as plain data. `docs/report.md` describes it.

pub mod card;
mod error;
pub mod facts;
mod failure;
mod history;
mod issue;
mod masked;
mod report;
mod timeline;

pub use error::*;
pub use failure::*;
pub use history::*;
pub use issue::*;
pub use masked::Masked;
pub use report::*;
pub use timeline::*;
