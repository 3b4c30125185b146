//! The world outside: URLs, buckets, GitHub and files, all over one small `Host` trait.

pub mod bucket;
mod file;
pub mod github;
mod host;
pub mod job;
pub mod sippy;
mod site;
pub mod url;

pub use file::{File, Files, Form, Opened};
pub use host::{Chunks, Host, Response};
pub use site::Site;
