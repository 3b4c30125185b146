//! Tests of the engine through its public face: files in, a report out.

mod architecture;
mod builds;
mod cases;
mod causes;
mod explain;
mod fake;
mod forms;
mod gaps;
mod history;
mod investigate;
mod limits;
mod properties;
mod related;
mod secrets;
mod support;
mod unlisted;
mod urls;
