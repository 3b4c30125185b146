//! Prowlight turns a red CI job into failure cards. `docs/architecture.md` is the map.
//!
//! Each module imports only from those declared above it.

pub mod limits;

pub mod report;

pub mod protocol;

#[cfg(feature = "engine")]
#[macro_use]
mod text;

#[cfg(feature = "engine")]
mod order;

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
pub mod present;

#[cfg(feature = "engine")]
pub mod viewer;

#[cfg(feature = "engine")]
pub mod analysis;

#[cfg(any(feature = "app", feature = "cli"))]
pub mod ui;
