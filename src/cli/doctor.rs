//! `nodgate doctor`: checks the set-up, with or without a running service, and changes nothing.

use anyhow::{Result, ensure};
use channels::Finding;
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::output::{self, Output, cell};
use crate::config::{Config, Platform};
use crate::notices;
use crate::runner::Sandbox;
use crate::store::Store;

pub async fn run(config: &Config, out: Output) -> Result<()> {
    let file = if config.path.exists() { "is valid" } else { "is absent, so the defaults apply" };
    let mut findings = vec![("config", Finding::Ok(format!("{} {file}", config.path.display())))];
    findings.push(("sandbox", outcome(sandbox(config).await)));
    if config.data.database().exists() {
        findings.push(("messages", outcome(undelivered(config).await)));
    }
    findings.extend(join_all(config.platforms.iter().map(platform)).await.into_iter().flatten());

    let row = |(check, finding): &(&str, Finding)| {
        let mut row = json!(finding);
        row["check"] = (*check).into();
        row
    };
    let rows: Vec<Value> = findings.iter().map(row).collect();
    out.show(&json!(rows), |_| {
        let line = |row: &Value| {
            (format!("{:6}  {}", cell(row, "verdict"), cell(row, "check")), cell(row, "detail"))
        };
        output::aligned(&rows.iter().map(line).collect::<Vec<_>>())
    })?;
    let failed =
        findings.iter().filter(|(_, finding)| matches!(finding, Finding::Failed(_))).count();
    ensure!(failed == 0, "{failed} of the checks failed");
    Ok(())
}

fn outcome(checked: Result<Finding>) -> Finding {
    checked.unwrap_or_else(|error| Finding::Failed(format!("{error:#}")))
}

async fn sandbox(config: &Config) -> Result<Finding> {
    config.data.create()?;
    Sandbox::new(config)?.try_once().await?;
    Ok(Finding::Ok("bubblewrap works".to_owned()))
}

async fn undelivered(config: &Config) -> Result<Finding> {
    let set_aside = notices::sending::set_aside_lately(
        &mut *Store::read_only(&config.data.database()).read().await?,
    )
    .await?;
    let causes: Vec<_> = set_aside
        .iter()
        .map(|(channel, chat, cause, count)| format!("{count} to {channel} chat {chat} ({cause})"))
        .collect();
    Ok(match causes.is_empty() {
        true => Finding::Ok("no platform has refused one in the last week".to_owned()),
        false => Finding::Warn(format!(
            "set aside in the last week: {}. Check that the bot is in that chat and may post.",
            causes.join("; ")
        )),
    })
}

async fn platform(platform: &Platform) -> Vec<(&'static str, Finding)> {
    let findings = match platform.channel() {
        Ok(channel) => channel.diagnose().await,
        Err(error) => vec![outcome(Err(error))],
    };
    findings.into_iter().map(|finding| (platform.name(), finding)).collect()
}
