//! End-to-end tests: the real binary, SQLite, git and sandbox. Only Telegram and the model are fakes.

mod access;
mod browser;
mod chat;
mod crashes;
mod jobs;
mod journey;
mod money;
mod sandbox;
mod setup;
mod support;
