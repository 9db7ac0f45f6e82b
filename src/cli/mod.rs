//! The command line. Exit status: 0 done, 1 refused or failed, 2 wrong usage.

mod args;
mod audit;
mod client;
mod components;
mod demo;
mod doctor;
mod init;
mod login;
mod manage;
mod money;
mod output;
mod plans;
mod questions;
mod run;
mod serve;
mod trial;
mod work;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use tokio::runtime::Builder;

use crate::config::Config;
use crate::runner;
use args::{Arguments, Command};
use client::Client;
use output::Output;

pub fn main() -> ExitCode {
    // The runner starts for every run, so it skips the parser and its many commands.
    let outcome = match std::env::args_os().nth(1).is_some_and(|first| first == "runner") {
        true => runner::runner_main(std::env::args().nth(2).as_deref()),
        false => run(Arguments::parse()),
    };
    outcome.unwrap_or_else(|error| {
        // As in `nodgate audit | head`.
        if error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        let message = output::printable(&format!("{error:#}"));
        let _ = writeln!(std::io::stderr(), "error: {message}");
        ExitCode::FAILURE
    })
}

fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { config, url, command, json } = arguments;
    let out = Output { json };
    let mut builder = match command {
        Command::PdfText => {
            return crate::attachments::read::pdf_main().map(|()| ExitCode::SUCCESS);
        }
        Command::Serve | Command::Demo => Builder::new_multi_thread(),
        _ => Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let load = || Config::load(config);
    let outcome = runtime.block_on(async {
        match command {
            Command::PdfText => Ok(()),
            Command::Login(options) => login::run(&load()?, options, out),
            Command::Components { action } => {
                components::run(&Client::new(url, load)?, action, out).await
            }
            Command::Doctor { profile } => doctor::run(&load()?, profile.is_some(), out).await,
            Command::Serve => serve::run(load()?, out).await,
            Command::Init(options) => init::run(load()?, *options, out).await,
            Command::Demo => demo::run(out).await,
            Command::Audit { action: Some(_), search, .. }
                if *search != audit::Search::default() =>
            {
                anyhow::bail!("put the filters after `export`. `verify` takes none.")
            }
            Command::Audit { action: Some(audit::Action::Verify { checkpoint }), .. } => {
                audit::verify(&load()?, checkpoint.as_deref(), out).await
            }
            Command::Audit { action: Some(audit::Action::Export { search, csv }), .. } => {
                audit::export(&Client::new(url, load)?, *search, csv).await
            }
            Command::Audit { search, limit, .. } => {
                audit::search(&Client::new(url, load)?, *search, limit, out).await
            }
            Command::Work(command) => work::run(&Client::new(url, load)?, command, out).await,
            Command::Manage(command) => manage::run(&Client::new(url, load)?, *command, out).await,
        }
    });
    // A thread may be waiting for the terminal.
    runtime.shutdown_timeout(std::time::Duration::from_secs(2));
    outcome.map(|()| ExitCode::SUCCESS)
}
