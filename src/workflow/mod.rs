//! Workflow templates and the job state machine. Pure: no I/O and no clock.

mod event;
mod machine;
mod metric;
mod parse;
mod progress;
mod template;
mod verdict;

pub use event::Event;
pub use machine::{Effect, decide};
pub use metric::Metric;
pub use parse::parse;
pub use progress::{CommitId, Failure, FailureKind, Progress, Remedy, Status, Step, Stop};
pub use template::{Approval, Delivery, Gate, Isolation, OnFail, Stage, Template};
pub use verdict::{Verdict, tests_counted};

#[cfg(test)]
mod tests;
