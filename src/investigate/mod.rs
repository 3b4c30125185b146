//! Beyond the failure itself: how the test fared before, and what the cluster's logs say of its objects.

pub mod clues;
pub mod dumps;
pub mod history;
pub mod objects;
pub mod trail;
