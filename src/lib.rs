//! nodgate runs coding agents from team chat, behind gates, budgets and a person's approval.
//!
//! Dependencies point one way, from the top of this list to the bottom.
//! `docs/architecture.md` has the map.

// Shared by everything. It comes first because its macros must.
#[macro_use]
mod text;
#[macro_use]
mod refusal;
#[macro_use]
mod prompts;
#[macro_use]
mod stored;

// Front ends.
mod admin;
pub mod cli;
mod conversation;
mod platforms;
mod service;

// Workers.
mod app;
mod components;
mod egress;
mod executors;
mod gateway;
mod guard;
mod housekeeping;
mod lite;
mod orchestrator;
mod reminders;
mod runner;

// Subjects: each owns its tables and checks its callers' rights.
mod admissions;
mod answers;
mod attachments;
mod budget;
mod catalog;
mod chats;
mod decisions;
mod jobs;
mod lifecycle;
mod notices;
mod people;
mod plans;
mod projects;
mod setup;
mod sign_in;

// Foundations.
mod clip;
mod clock;
mod config;
mod data_dir;
mod forge;
mod http;
mod ids;
mod mask;
mod money;
mod process;
mod repo;
mod secrets;
mod spelling;
mod spreadsheet;
mod store;
mod throttle;
mod workers;
mod workflow;

pub use runner::runner_main;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The text of every file under `src` with this extension.
#[cfg(test)]
fn sources(extension: &str) -> Vec<String> {
    let walk = ignore::Walk::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    let paths = walk.map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    wanted.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}
