//! Workflow templates and the job state machine. Pure: no I/O and no clock.

mod machine;
mod metric;
mod parse;
mod progress;
mod template;
mod verdict;

pub use machine::{Effect, Event, decide};
pub use metric::Metric;
pub use parse::parse;
pub use progress::{CommitId, Failure, FailureKind, Progress, Remedy, Status, Step, Stop};
pub use template::{Approval, Gate, Isolation, OnFail, Stage, Template};
pub use verdict::{Verdict, tests_counted};

#[cfg(test)]
mod tests;
