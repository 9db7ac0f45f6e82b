//! `nodgate doctor`: checks the set-up, with or without a running service. It spends nothing.

mod agents;
mod gates;
mod hipaa;

use anyhow::{Result, ensure};
use channels::Finding;
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::output::{self, Output, cell};
use crate::config::{Config, Platform};
use crate::people::Actor;
use crate::projects::{self, Project};
use crate::runner::Sandbox;
use crate::store::Store;
use crate::store::checkpoint::Signer;
use crate::workflow::Delivery;
use crate::{catalog, notices};

type Findings = Vec<(String, Finding)>;

struct Checkup<'a> {
    config: &'a Config,
    sandbox: &'a Sandbox,
    store: Store,
    projects: Vec<Project>,
}

async fn usual(config: &Config) -> Findings {
    let file = if config.path.exists() { "is valid" } else { "is absent, so the defaults apply" };
    let mut findings =
        vec![("config".to_owned(), Finding::Ok(format!("{} {file}", config.path.display())))];
    if config.sign_in.has_provider() {
        let ready = Finding::Ok("its secrets can be read. Sign in to try the provider".to_owned());
        findings
            .push(("single sign-on".to_owned(), outcome(config.sign_in.check().map(|()| ready))));
    }
    let (own, platforms) =
        tokio::join!(installation(config), join_all(config.platforms.iter().map(platform)));
    findings.extend(own.into_iter().chain(platforms.into_iter().flatten()));
    findings
}

pub async fn run(config: &Config, is_for_hipaa: bool, out: Output) -> Result<()> {
    ensure!(
        !is_for_hipaa || config.data.database().exists(),
        "there is no database yet. Run `nodgate init` first."
    );
    let findings = if is_for_hipaa { hipaa::check(config).await? } else { usual(config).await };

    let row = |(check, finding): &(String, Finding)| {
        let mut row = json!(finding);
        row["check"] = check.as_str().into();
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

async fn installation(config: &Config) -> Findings {
    let (mut findings, mut sandbox) = (Findings::new(), None);
    let mut note = |check: &str, checked| findings.push((check.to_owned(), outcome(checked)));
    let tried = async {
        config.data.create()?;
        let made = Sandbox::new(config)?;
        let isolation = made.try_once().await?;
        sandbox = Some(made);
        Ok(Finding::Ok(format!("{isolation} works")))
    };
    note("sandbox", tried.await);
    if !config.data.database().exists() {
        note(
            "database",
            Ok(Finding::Warn("there is none yet. Run `nodgate init` in a repository.".to_owned())),
        );
        return findings;
    }
    let store = Store::read_only(&config.data.database());
    let sound = database(config, &store).await;
    let is_sound = sound.is_ok();
    note("database", sound);
    if is_sound {
        note("messages", undelivered(&store).await);
    }
    if let Some(sandbox) = sandbox.as_ref().filter(|_| is_sound) {
        let checked = work(config, sandbox, store).await;
        findings.extend(
            checked.unwrap_or_else(|error| vec![("projects".to_owned(), outcome(Err(error)))]),
        );
    }
    findings
}

async fn database(config: &Config, store: &Store) -> Result<Finding> {
    store.check().await?;
    let (entries, _) = Signer::existing(&config.data)?.verify(&mut *store.read().await?).await?;
    Ok(Finding::Ok(format!("it is sound, and its audit log of {entries} entries is intact")))
}

async fn work(config: &Config, sandbox: &Sandbox, store: Store) -> Result<Findings> {
    let (owner, mut db) = (Actor::owner(), store.read().await?);
    let (agents, projects) =
        (catalog::agents::list(&mut db, &owner).await?, projects::list(&mut db, &owner).await?);
    drop(db);
    let (checkup, mut findings) = (Checkup { config, sandbox, store, projects }, Findings::new());
    for agent in &agents {
        findings.push((format!("agent {}", agent.id), outcome(checkup.agent(agent).await)));
    }
    for project in &checkup.projects {
        if let Some(remote) = project.remote.as_ref().filter(|_| project.deliver != Delivery::Merge)
        {
            let tried = project
                .try_remote(&config.data, true)
                .await
                .map_err(|error| anyhow::anyhow!("{}", error.root_cause()));
            findings.push((
                format!("{}, remote", project.id),
                outcome(tried.map(|()| Finding::Ok(format!("{} answers", remote.url)))),
            ));
        }
        findings.extend(
            checkup
                .gates(project)
                .await
                .unwrap_or_else(|error| vec![(project.id.clone(), outcome(Err(error)))]),
        );
    }
    Ok(findings)
}

async fn undelivered(store: &Store) -> Result<Finding> {
    let set_aside = notices::sending::set_aside_lately(&mut *store.read().await?).await?;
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

async fn platform(platform: &Platform) -> Findings {
    let findings = match platform.channel() {
        Ok(channel) => channel.diagnose().await,
        Err(error) => vec![outcome(Err(error))],
    };
    findings.into_iter().map(|finding| (platform.name().to_owned(), finding)).collect()
}
