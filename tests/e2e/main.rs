//! End-to-end tests: the real binary, SQLite, git and sandbox. Only the chat platforms and the model are fakes.

mod access;
mod approvals;
mod browser;
mod conformance;
mod crashes;
mod jobs;
mod journey;
mod money;
mod platforms;
mod sandbox;
mod setup;
mod speed;
mod support;
mod telegram;
