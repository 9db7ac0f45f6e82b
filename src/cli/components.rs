//! `nodgate components`.

use std::io::Write;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::client::Client;
use super::output::{self, Output, cell};
use crate::components;

#[derive(clap::Subcommand)]
pub enum Action {
    /// List them, which is also the default
    List,
    /// Install an agent at the version that nodgate was tested with, or build the container image
    Install {
        #[command(flatten)]
        which: Which,
        /// Another version, or latest
        #[arg(long, conflicts_with = "all")]
        version: Option<String>,
    },
    /// Update an agent to its latest version
    Update(Which),
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Which {
    /// An agent's executor, or image
    name: Option<String>,
    /// Every agent. For update, those that nodgate has installed
    #[arg(long)]
    all: bool,
}

pub async fn run(client: &Client, action: Option<Action>, out: Output) -> Result<()> {
    let (names, version) = match action {
        None | Some(Action::List) => {
            return out.list(
                &client.get(&["components"]).await?,
                &["name", "installed", "available", "tested", "from"],
                "",
            );
        }
        Some(Action::Install { which, version }) => {
            (which.name.map_or_else(components::agent_names, |name| vec![name]), version)
        }
        Some(Action::Update(Which { name: Some(name), .. })) => {
            (vec![name], Some("latest".to_owned()))
        }
        Some(Action::Update(_)) => {
            let listed = client.get(&["components"]).await?;
            let ours = listed
                .as_array()
                .into_iter()
                .flatten()
                .filter(|row| row["from"] == "nodgate" && row["tested"].is_string());
            (ours.map(|row| cell(row, "name")).collect(), Some("latest".to_owned()))
        }
    };
    let mut done = Vec::new();
    for name in names {
        writeln!(std::io::stderr(), "Working on {}…", output::printable(&name))?;
        done.push(client.post(&["components", &name], &json!({"version": version})).await?);
    }
    let problem =
        |row: &Value| Some(format!("{}: {}", cell(row, "name"), row["problem"].as_str()?));
    let problems: Vec<_> = done.iter().filter_map(problem).collect();
    out.list(
        &done.into(),
        &["name", "result", "before", "after"],
        "nodgate has installed no agent yet.",
    )?;
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    Ok(())
}
