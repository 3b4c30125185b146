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
mod presubmits;
mod properties;
mod prow;
mod related;
mod secrets;
mod simulation;
mod support;
mod surveys;
mod unlisted;
mod urls;
