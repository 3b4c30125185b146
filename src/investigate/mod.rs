//! Beyond the failure itself: how the test fared before, and what happened in the cluster meanwhile. `observe` reads
//! a build's other files into sightings, from which `causes` and `timeline` are made.

pub mod causes;
pub mod clues;
pub mod history;
pub mod objects;
pub mod observe;
pub mod timeline;
pub mod trail;
pub mod zones;
