//! `nodgate login`: signs a subscription account in, with the agent's own sign-in.

use std::io::{IsTerminal, Write};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::output::Output;
use crate::catalog::agents::Executor;
use crate::config::Config;
use crate::executors::logins::Login;

/// Each would have the agent keep its login somewhere else, or use a key instead.
const DIVERTING: [&str; 8] =
    ["ANTHROPIC_", "CLAUDE_", "CODEX_", "OPENAI_", "GROK_", "XAI_", "XDG_CONFIG", "XDG_DATA"];

#[derive(clap::Args)]
pub struct Options {
    /// A name for the account, which agents then take as --login
    name: String,
    /// claude-code, codex or grok
    #[arg(long, value_name = "KIND", ignore_case = true, hide_possible_values = true)]
    executor: Executor,
    /// Share the login that you already have on this machine
    #[arg(long)]
    existing: bool,
    /// Read a token from `claude setup-token`, at a prompt or from standard input
    #[arg(long, conflicts_with = "existing")]
    token: bool,
}

pub fn run(config: &Config, options: Options, out: Output) -> Result<()> {
    let Options { name, executor, .. } = &options;
    let login = Login::named(&config.data, name, *executor)?;
    config.data.create()?;
    if options.token {
        ensure!(
            login.subscription.variable.is_some(),
            "{executor} has no such token. Leave out --token."
        );
        let typed = match std::io::stdin().is_terminal() {
            true => dialoguer::Password::new().with_prompt("The token").interact()?,
            false => std::io::read_to_string(std::io::stdin())?,
        };
        // A terminal breaks the long line that it is copied from.
        let token: String = typed
            .trim_matches(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c))
            .split_whitespace()
            .collect();
        ensure!(!token.is_empty(), "no token was given. `claude setup-token` prints one.");
        login.keep_token(&token)?;
    } else if options.existing {
        share(&login)?;
    } else {
        sign_in(config, &login, *executor)?;
    }
    out.show(&json!({"login": name, "executor": executor, "home": login.home}), |_| {
        format!(
            "{name} is signed in. To put it to work:\n  nodgate agent add {executor} --executor {executor} --login {name}\n  \
             nodgate project set PROJECT --allow-logins"
        )
    })
}

/// A link and not a copy: a renewal ends the old token, which would sign the other one out.
pub fn share(login: &Login) -> Result<()> {
    let own = login.owners().with_context(|| {
        format!(
            "there is no subscription login in ~/{}. Leave out --existing to sign in.",
            login.subscription.file
        )
    })?;
    std::fs::create_dir_all(login.file().parent().unwrap_or(&login.home))?;
    login.clear();
    let _ = std::fs::remove_file(login.file());
    std::os::unix::fs::symlink(own, login.file())?;
    login.require_signed_in()
}

pub fn sign_in(config: &Config, login: &Login, executor: Executor) -> Result<()> {
    let ours = config.data.components().join(executor.to_string()).join("bin");
    // What nodgate installs is for Linux, whatever this machine is.
    let find = |program: &str| {
        Some(ours.join(program))
            .filter(|path| cfg!(target_os = "linux") && path.is_file())
            .or(which::which(program).ok())
    };
    let found =
        login.subscription.sign_in.iter().find_map(|argv| Some((find(&argv[0])?, &argv[1..])));
    let (program, arguments) = found.with_context(|| {
        format!("{executor} is not installed. Run `nodgate components install {executor}`.")
    })?;
    std::fs::create_dir_all(&login.home)?;
    login.clear();
    writeln!(
        std::io::stderr(),
        "Starting {executor}'s own sign-in. Open the link that it shows, on any device."
    )?;
    let mut command = Command::new(&program);
    for (name, _) in std::env::vars_os()
        .filter(|(name, _)| DIVERTING.iter().any(|start| name.to_string_lossy().starts_with(start)))
    {
        command.env_remove(name);
    }
    // Standard output is for our own answer.
    command
        .args(arguments)
        .env("HOME", &login.home)
        .current_dir(&login.home)
        .stdout(std::io::stderr());
    let status = command.status().with_context(|| format!("cannot start {}", program.display()))?;
    ensure!(
        status.success(),
        "the sign-in did not finish. Try again with `nodgate login {} --executor {executor}`.",
        login.name
    );
    login.require_signed_in()
}
