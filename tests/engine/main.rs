//! Tests of the engine through its public face: files in, a report out.

mod cases;
mod explain;
mod forms;
mod investigate;
mod limits;
mod properties;
mod related;
mod support;
mod urls;
