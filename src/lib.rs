//! Prowlight turns a red CI job into failure cards. `docs/architecture.md` is the map.
//!
//! Each module imports only from those declared above it, which a test holds to.

pub mod limits;

pub mod labels;

#[cfg(feature = "engine")]
#[macro_use]
mod pattern;

#[cfg(feature = "engine")]
mod text;

#[cfg(feature = "engine")]
pub mod vocabulary;

#[cfg(feature = "engine")]
mod secrets;

pub mod model;

pub mod protocol;

#[cfg(feature = "engine")]
pub mod scan;

#[cfg(feature = "engine")]
pub mod formats;

#[cfg(feature = "engine")]
pub mod explain;

#[cfg(feature = "engine")]
pub mod related;

#[cfg(feature = "engine")]
pub mod investigate;

#[cfg(feature = "engine")]
pub mod sources;

#[cfg(feature = "engine")]
pub mod viewer;

#[cfg(feature = "engine")]
pub mod pipeline;

#[cfg(feature = "engine")]
pub mod lookups;

#[cfg(feature = "engine")]
pub mod present;

#[cfg(feature = "engine")]
pub mod state;

#[cfg(any(feature = "app", feature = "cli"))]
pub mod ui;
