//! `nodgate demo`: the whole journey on a sample repository, in a temporary folder.
//!
//! Only the model is scripted. The chat, gateway, budget, sandbox, gates, git and audit log are the real ones.

mod model;
mod terminal;

use std::io::IsTerminal;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::output::{self, Output};
use super::serve;
use crate::budget::grants::DEFAULT_BUDGET;
use crate::budget::prices::NewPrice;
use crate::budget::report;
use crate::catalog::resources::{Flavor, Resource};
use crate::config::Config;
use crate::ids::JobId;
use crate::jobs::{self, Job, JobView};
use crate::money::Money;
use crate::people::Actor;
use crate::people::credentials::{self, Kind};
use crate::projects::{NewProject, Settings};
use crate::service::Service;
use crate::setup::{self, Setup};
use crate::store::checkpoint::Signer;
use crate::workflow::Status;
use terminal::Terminal;

const SAMPLE: [(&str, &str); 3] = [
    ("README.md", include_str!("sample/README.md")),
    ("calendar.sh", include_str!("sample/calendar.sh")),
    ("test.sh", include_str!("sample/test.sh")),
];
const REQUEST: &str = "Customers cannot book on 29 February 2028. Can you fix that?";

pub async fn run(out: Output) -> Result<()> {
    serve::start_logging(tracing::Level::ERROR);
    let (folder, stopped) =
        (tempfile::Builder::new().prefix("nodgate-demo-").tempdir()?, serve::stop_signal()?);
    let repo = folder.path().join("bookings");
    create_sample(&repo)?;
    let settings =
        "data_dir = 'data'\nadmin.listen = '127.0.0.1:0'\ngateway.listen = '127.0.0.1:0'";
    // A bot token in the environment is for the real service.
    let config = Config {
        platforms: Vec::new(),
        ..Config::parse(settings, folder.path().join("config.toml"))?
    };

    let is_attended =
        !out.json && std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let (terminal, seat) = Terminal::new(is_attended, out.json);
    let service = Service::start(config, vec![Arc::new(terminal)]).await?;
    let played = tokio::select! {
        played = play(&service, seat, &repo, out) => played,
        () = stopped => Ok(()),
    };
    service.stop().await;
    played
}

async fn play(service: &Service, mut seat: terminal::Seat, repo: &Path, out: Output) -> Result<()> {
    let (app, owner) = (&service.app, Actor::owner());
    app.sandbox.require().await?;
    let resource = Resource {
        id: "scripted".into(),
        endpoint: model::start().await?,
        flavor: Flavor::Anthropic,
        secret_ref: None,
        max_concurrency: None,
        policy: Default::default(),
    };
    let price = NewPrice {
        model: model::NAME.into(),
        input: Money::dollars(3),
        output: Money::dollars(15),
        cache_read: None,
        cache_write: None,
        cache_write_1h: None,
        resource: None,
    };
    let project = NewProject {
        id: "bookings".into(),
        repo: repo.display().to_string(),
        settings: Settings::default(),
    };
    setup::apply(
        &app.store,
        &app.config.data,
        &owner,
        Setup {
            project,
            executor: None,
            resource: Some(resource),
            login: None,
            model: Some(model::NAME.into()),
            prices: vec![price],
            budget_usd: DEFAULT_BUDGET,
        },
    )
    .await?;
    let mut tx = app.store.write().await?;
    let code = credentials::issue(&mut tx, &owner, &owner.user.name, Kind::PairingCode).await?;
    tx.commit().await?;

    seat.narrate(&format!(
        "This demo uses a SCRIPTED model: its answers are fixed, its prices are made up, and nothing is spent.\n\
         The chat, sandbox, git, gates, gateway and approval are real. The sample repository is {}.",
        repo.display()
    ))?;
    seat.say(&format!("/pair {code}"))?;
    seat.until_message().await?;
    seat.say(REQUEST)?;
    let job = loop {
        seat.choose_from_next_card().await?;
        match jobs::named(&mut *app.store.read().await?, &owner, JobId(1)).await {
            Ok(job) if job.status() == Status::Blocked => {
                bail!("the demo's job stopped: {}", job.doing())
            }
            Ok(job) if job.status().has_ended() && seat.shows(&job.doing()) => break job,
            _ if seat.has_discarded => {
                return seat.narrate("You discarded the plan, so nothing ran.");
            }
            _ => {}
        }
    };
    conclude(service, job, repo, out).await
}

async fn conclude(service: &Service, job: Job, repo: &Path, out: Output) -> Result<()> {
    let app = &service.app;
    let mut db = app.store.read().await?;
    let usage = report::of(&mut db, &Actor::owner(), &report::Filter::default()).await?;
    let (entries, _) = Signer::existing(&app.config.data)?.verify(&mut db).await?;
    let log = git(repo, &["log", "--format=%h %s", "main"])?;
    let tests = Command::new("sh").arg("test.sh").current_dir(repo).output()?;
    let calls: i64 = usage.rows.iter().map(|row| row.requests).sum();
    out.show(&json!({"scripted": true, "job": JobView::from(job), "usage": usage, "audit_entries": entries}), |_| {
        let lines = output::aligned(&[
            ("  main", log.lines().collect::<Vec<_>>().join("  ←  ")),
            ("  Its tests", String::from_utf8_lossy(&tests.stdout).trim().to_owned()),
            ("  Gateway", format!("{calls} scripted model calls, metered at {}", usage.total_usd)),
            ("  Audit log", format!("{entries} entries, verified")),
        ]);
        format!("\nWhat happened:\n{lines}\nFor a repository of your own, run `nodgate init` in it, then `nodgate serve`.")
    })
}

fn create_sample(repo: &Path) -> Result<()> {
    std::fs::create_dir(repo)?;
    for (name, content) in SAMPLE {
        std::fs::write(repo.join(name), content)?;
    }
    for arguments in [
        &["init", "--initial-branch=main"][..],
        &["add", "."],
        &["commit", "--message=Take bookings"],
    ] {
        git(repo, arguments)?;
    }
    Ok(())
}

/// Without the user's own settings, which may sign commits or run hooks.
fn git(repo: &Path, arguments: &[&str]) -> Result<String> {
    let mut git = Command::new("git");
    git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).current_dir(repo);
    let output = git
        .args(["-c", "user.name=nodgate demo", "-c", "user.email=nodgate@localhost"])
        .args(arguments)
        .output();
    let output = output.context("cannot run git. Install it, then try again")?;
    ensure!(output.status.success(), "git failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
