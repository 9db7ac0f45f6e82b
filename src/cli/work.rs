//! The commands about jobs, decisions, spend and the audit log.

use std::io::{IsTerminal, Write};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::args::Work;
use super::client::Client;
use super::output::{self, Output, cell};
use crate::clip;
use crate::decisions::Choice;
use crate::ids::JobId;

const JOB_COLUMNS: &[&str] = &["id", "project", "status", "stage", "reworks", "cost_usd", "title"];
const RUN_COLUMNS: &[&str] =
    &["id", "job", "stage", "agent", "status", "commit", "cost_usd", "started_at"];

pub async fn run(client: &Client, command: Work, out: Output) -> Result<()> {
    let sentence = |words: Vec<String>| Some(words.join(" ")).filter(|text| !text.is_empty());
    let decide = async |job: JobId, choice: Choice, body: Value| {
        out.show(&client.post(&["jobs", &job.to_string(), choice.name()], &body).await?, describe)
    };
    match command {
        Work::Dispatch { mut job, more, wait } => {
            job.text = [vec![job.text], more].concat().join(" ");
            if job.text == "-" {
                job.text = std::io::read_to_string(std::io::stdin())
                    .context("cannot read standard input as UTF-8 text")?;
            }
            show(client, client.post(&["jobs"], &job).await?, wait, out).await
        }
        Work::Job { job, wait } => {
            show(client, client.get(&["jobs", &job.to_string()]).await?, wait, out).await
        }
        Work::Jobs { project, before, limit } => {
            let filter = [
                ("project", project),
                ("before", before.map(|id| id.to_string())),
                ("limit", Some(limit.to_string())),
            ];
            out.list(
                &client.search(&["jobs"], &filter).await?,
                JOB_COLUMNS,
                "There are no jobs yet. Start one with `nodgate dispatch PROJECT TEXT`.",
            )
        }
        Work::Diff { job } => {
            let patch = client.download(&["jobs", &job.to_string(), "diff"], &()).await?;
            if !out.json && !std::io::stdout().is_terminal() {
                return Ok(std::io::stdout().write_all(&patch)?);
            }
            out.show(&json!({"patch": String::from_utf8_lossy(&patch)}), |diff| cell(diff, "patch"))
        }
        Work::Runs { job, before, limit } => {
            let filter = [
                ("job", job.map(|id| id.0)),
                ("before", before.map(|id| id.0)),
                ("limit", Some(limit.into())),
            ];
            out.list(
                &client.search(&["runs"], &filter).await?,
                RUN_COLUMNS,
                "There are no runs yet.",
            )
        }
        Work::Run { run, follow } => super::run::show(client, run, follow, out).await,
        Work::Note { job, text } => out.show(
            &client
                .post(&["jobs", &job.to_string(), "notes"], &json!({"text": sentence(text)}))
                .await?,
            describe,
        ),
        Work::Approve { job, commit } => {
            decide(job, Choice::Approve, json!({"commit": commit})).await
        }
        Work::Reject { job, reason } => {
            decide(job, Choice::Reject, json!({"reason": sentence(reason)})).await
        }
        Work::Accept { job } => decide(job, Choice::Accept, json!({})).await,
        Work::Retry { job, hint, agent } => {
            decide(job, Choice::Retry, json!({"reason": sentence(hint), "agent": agent})).await
        }
        Work::Raise { job } => decide(job, Choice::Raise, json!({})).await,
        Work::Cancel { job } => decide(job, Choice::Cancel, json!({})).await,
        Work::Inbox => out.list(
            &client.get(&["decisions"]).await?,
            &["id", "project", "subject", "options", "question", "suggestions"],
            "Nothing waits for a decision.",
        ),
        Work::Plan { action, plan } => super::plans::run(client, action, plan, out).await,
        Work::Revert { job, wait } => {
            show(client, client.post(&["jobs", &job.to_string(), "revert"], &()).await?, wait, out)
                .await
        }
        Work::Decide { decision, choice, note } => {
            let answered = client
                .post(
                    &["decisions", &decision.to_string()],
                    &json!({"choice": choice, "note": sentence(note)}),
                )
                .await?;
            out.record(&answered, &["id", "subject", "question", "answer", "answered_by"])
        }
        Work::Usage { filter, csv } => super::money::usage(client, &filter, csv, out).await,
        Work::Scorecard { project } => super::money::scorecard(client, project, out).await,
    }
}

/// Progress goes to standard error, so that standard output is the job alone.
async fn show(client: &Client, mut job: Value, wait: bool, out: Output) -> Result<()> {
    let (id, began, mut said) = (cell(&job, "id"), Instant::now(), String::new());
    while wait && matches!(job["status"].as_str(), Some("queued" | "running")) {
        let rework = if job["fixing"].is_null() {
            String::new()
        } else {
            format!(" (rework {})", job["reworks"])
        };
        let now = format!("{}{rework}: {}", cell(&job, "stage"), cell(&job, "doing"));
        if now != said {
            writeln!(
                std::io::stderr(),
                "{:>5.0}s  #{id} {}",
                began.elapsed().as_secs_f32(),
                output::printable(&now)
            )?;
            said = now;
        }
        let seen = [("seen", cell(&job, "version"))];
        job = client
            .search(&["jobs", &id], &seen)
            .await
            .with_context(|| format!("lost sight of job #{id}, which is not cancelled"))?;
    }
    out.show(&job, describe)?;
    ensure!(
        !wait || matches!(job["status"].as_str(), Some("waiting" | "done")),
        "job #{id} is {}",
        cell(&job, "status")
    );
    Ok(())
}

fn describe(job: &Value) -> String {
    let (id, diff) = (cell(job, "id"), &job["diff"]);
    let mut shown = job.clone();
    shown["cost"] = format!("{} of {}", cell(job, "cost_usd"), cell(job, "budget_usd")).into();
    shown["changes"] = (diff["files"] != 0)
        .then(|| format!("{} changed, +{} −{}", diff["files"], diff["added"], diff["removed"]))
        .into();
    shown["next"] = match job["status"].as_str() {
        Some("waiting") if job["offered"] == true => {
            Some(format!("review and merge the pull request, or nodgate cancel {id}"))
        }
        Some("waiting") => Some(format!("nodgate diff {id} | approve {id} | reject {id} REASON")),
        Some("blocked") if job["known_failure"] == true => {
            Some(format!("nodgate retry {id} | accept {id} | cancel {id}"))
        }
        Some("blocked") => Some(format!(
            "nodgate {} {id} | cancel {id}",
            if job["over_budget"] == true { "raise" } else { "retry" }
        )),
        _ => None,
    }
    .into();
    let keys = [
        "project",
        "status",
        "stage",
        "doing",
        "reworks",
        "branch",
        "commit",
        "pull_request",
        "pull_request_status",
        "merged",
        "changes",
        "checks",
        "warnings",
        "cost",
        "refused_hosts",
        "next",
    ];
    let output = clip::tail(&cell(job, "output"), 2000);
    format!(
        "#{id} {}\n{}\n{}",
        cell(job, "title"),
        output::record(&shown, &keys),
        format!("{}\n{output}", cell(job, "fixing")).trim()
    )
}
