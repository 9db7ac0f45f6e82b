//! The local sandbox, which needs Linux's namespaces and its `/proc`.

mod bubblewrap;
mod toolchains;
mod watchdog;

pub use bubblewrap::Bubblewrap;
pub use watchdog::usual_memory_mb;

pub use super::inside::main as runner_main;
