//! What a failure's text means: its headline, place, steps and symptom, and how to show it readably.

pub mod blocks;
mod dump;
mod gist;
mod gomega;
pub mod groups;
pub mod place;
pub mod stack;
pub mod steps;
mod symptom;

pub use gist::Direction;
pub use symptom::Symptom;
