//! `nodgate serve`.

use anyhow::Result;
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::output::{self, Output, cell};
use crate::catalog::resources;
use crate::config::{Config, Platform, TELEGRAM_TOKEN_VARIABLE};
use crate::people::Actor;
use crate::people::credentials::{self, Kind, ONE_TIME_MINUTES};
use crate::projects;
use crate::service::Service;

pub async fn run(config: Config, out: Output) -> Result<()> {
    start_logging(Level::INFO);
    let stopped = stop_signal()?;
    let service = Service::start(config, Vec::new()).await?;
    let greeted = greet(&service, out).await;
    if greeted.is_ok() {
        stopped.await;
    }
    service.stop().await;
    greeted
}

/// Only our own messages: a library's may hold a URL with a token in it.
pub fn start_logging(level: Level) {
    let ours = Targets::new().with_targets([("nodgate", level), ("channels", level)]);
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(std::io::stderr);
    tracing_subscriber::registry().with(lines).with(ours).init();
}

/// Listens from the moment that it is called.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

async fn greet(service: &Service, out: Output) -> Result<()> {
    let (config, owner) = (&service.app.config, Actor::owner());
    let mut tx = service.app.store.write().await?;
    let link = credentials::link(&mut tx, &owner, &owner.user.name, config).await?;
    let code = credentials::issue(&mut tx, &owner, &owner.user.name, Kind::PairingCode).await?;
    let projects: Vec<_> =
        projects::list(tx.db(), &owner).await?.into_iter().map(|project| project.id).collect();
    let resources = resources::list(tx.db(), &owner).await?;
    tx.commit().await?;
    for resource in resources {
        if let Some(Err(error)) = resource.secret()?.map(|secret| secret.read()) {
            tracing::warn!("the resource {} cannot be used: {error}", resource.id);
        }
    }

    let (admin, gateway) = (
        format!("{}://{}", if config.tls.is_some() { "https" } else { "http" }, config.admin),
        format!("http://{}", config.gateway),
    );
    out.show(&json!({"link": link, "code": code, "admin": admin, "gateway": gateway, "projects": projects}), |started| {
                    let names: Vec<_> = config.platforms.iter().map(Platform::name).collect();
            let chat = match names[..] {
                [] => format!("none. For Telegram, set {TELEGRAM_TOKEN_VARIABLE} and restart (pairing code {code})"),
                ["telegram"] => format!("in Telegram, send your bot: /pair {code}"),
                _ => format!("in {}, send your bot: @BOT pair {code}", names.join(" or ")),
            };
let projects = if projects.is_empty() { "none yet. Run `nodgate init` in a repository".to_owned() } else { cell(started, "projects") };
        let lines = output::aligned(&[("  Web chat", link.clone()), ("  Team chat", chat), ("  Projects", projects), ("  Gateway", gateway.clone())]);
        format!(
            "nodgate {} is running.\n\n{lines}\nThe link and the code each work once, within {ONE_TIME_MINUTES} minutes, and make you the owner.\n\
             For new ones, run `nodgate user link owner` or `nodgate user pair owner`.",
            env!("CARGO_PKG_VERSION")
        )
    })
}
