//! Which issues are about a failure, and in which repository to look.

mod index;
mod issue;
pub mod queries;
mod quoted;
mod rank;
pub mod repo;
mod terms;

pub use index::Index;
pub use issue::{Issue, named};
pub use rank::{Sought, rank};
