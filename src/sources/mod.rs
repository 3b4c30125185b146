//! The world outside: links, CI systems, GitHub and files, all over one small `Host` trait.

mod actions;
pub mod bearing;
pub mod ci;
mod file;
pub mod folders;
pub mod gcs;
pub mod github;
mod host;
mod jenkins;
pub mod layout;
pub mod link;
mod platform;
pub mod prow;
pub mod reported;
pub mod resolve;
pub mod sippy;
pub mod site;
pub mod testgrid;

pub use file::{File, Files, Opened};
pub use host::{Chunks, Host, Response, Shelf};
pub use platform::Platform;
pub use site::Site;
