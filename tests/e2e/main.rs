//! End-to-end tests: the real binary, SQLite, git and sandbox. Only the chat platforms and the model are fakes.

mod access;
mod agents;
mod approvals;
mod browser;
mod conformance;
mod containers;
mod crashes;
mod egress;
mod gates;
mod guard;
mod jobs;
mod journey;
mod logins;
mod maintenance;
mod money;
mod platforms;
mod projects;
mod sandbox;
mod setup;
mod speed;
mod steering;
mod stepping_in;
mod support;
mod telegram;
