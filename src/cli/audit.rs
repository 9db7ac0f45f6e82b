//! `nodgate audit`.

use std::io::Write;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::client::Client;
use super::output::Output;
use crate::config::Config;
use crate::store::Store;
use crate::store::checkpoint::Signer;
use crate::store::search::Filter;

#[derive(Default, PartialEq, clap::Args)]
pub struct Search {
    /// Only the entries that contain all of these
    #[arg(id = "contains", value_name = "WORDS")]
    words: Vec<String>,
    #[command(flatten)]
    filter: Filter,
}

impl Search {
    fn filter(self) -> Filter {
        Filter { words: Some(self.words.join(" ")), ..self.filter }
    }
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Check that no entry was edited, moved, inserted or removed
    Verify {
        /// Also check against the checkpoints in this text, as pasted from chat
        #[arg(long, value_name = "TEXT")]
        checkpoint: Option<String>,
    },
    /// Print every entry that matches, as JSON Lines
    Export {
        #[command(flatten)]
        search: Box<Search>,
        /// As CSV
        #[arg(long)]
        csv: bool,
    },
}

pub async fn search(client: &Client, search: Search, limit: u32, out: Output) -> Result<()> {
    let mut query = json!(search.filter());
    query["limit"] = limit.into();
    query.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    out.list(
        &client.search(&["audit"], &query).await?,
        &["seq", "at", "actor", "via", "action", "subject", "detail"],
        "No entry matches.",
    )
}

pub async fn export(client: &Client, search: Search, csv: bool) -> Result<()> {
    let mut answer = client.open(&["audit", "export"], &search.filter(), &[("csv", csv)]).await?;
    while let Some(chunk) = answer.chunk().await? {
        std::io::stdout().write_all(&chunk)?;
    }
    Ok(())
}

pub async fn verify(config: &Config, checkpoint: Option<&str>, out: Output) -> Result<()> {
    let database = config.data.database();
    ensure!(
        database.exists(),
        "there is no database at {}. Check data_dir, or run `nodgate init`.",
        database.display()
    );
    let verdict = Signer::existing(&config.data)?
        .verdict(&mut *Store::read_only(&database).read().await?, checkpoint)
        .await?;
    if out.json || verdict.ok {
        let pasted = if checkpoint.is_some() { " It has what the checkpoint names." } else { "" };
        out.show(&json!(verdict), |_| {
            format!(
                "The audit log is intact: {} entries, signed up to entry {}.{pasted}",
                verdict.entries, verdict.signed
            )
        })?;
    }
    verdict.problem.map_or(Ok(()), |problem| bail!("{problem}"))
}
