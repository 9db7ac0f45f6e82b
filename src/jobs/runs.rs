//! The record of each time that an agent or a test command ran.

use anyhow::Result;
use serde::Serialize;

use super::Job;
use crate::clock::{self, Moment};
use crate::ids::{JobId, RunId};
use crate::money::Money;
use crate::people::Actor;
use crate::store::{Db, Tx};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, sqlx::Type, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[sqlx(rename_all = "lowercase")]
pub enum RunStatus {
    Running,
    Succeeded,
    Failed,
    /// By a cancel or a restart.
    Interrupted,
}

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct RunSummary {
    pub id: RunId,
    pub job: JobId,
    pub stage: String,
    /// None for a test gate.
    pub agent: Option<String>,
    pub status: RunStatus,
    /// What it started from.
    pub commit: String,
    pub cost_usd: Money,
    pub started_at: Moment,
    pub ended_at: Option<Moment>,
}

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct RunDetail {
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub summary: RunSummary,
    /// For a test gate, its command.
    pub brief: String,
    pub output: String,
    pub log: String,
}

pub struct Ended {
    pub id: RunId,
    pub succeeded: bool,
    pub output: String,
    pub log: String,
    pub pictures: Vec<(String, Vec<u8>)>,
}

pub async fn start(
    tx: &mut Tx,
    job: &Job,
    stage: &str,
    agent: Option<&str>,
    brief: &str,
) -> Result<RunId> {
    interrupt(tx, job.id).await?;
    let insert = sqlx::query_scalar(
        "INSERT INTO runs (job_id, stage, agent, status, commit_id, started_at, brief) VALUES (?, ?, ?, 'running', ?, ?, ?) RETURNING id",
    );
    let insert = insert
        .bind(job.id)
        .bind(stage)
        .bind(agent)
        .bind(&job.progress.head.0)
        .bind(clock::now())
        .bind(brief);
    Ok(insert.fetch_one(tx.db()).await?)
}

pub async fn end(tx: &mut Tx, run: &Ended) -> Result<()> {
    let status = if run.succeeded { RunStatus::Succeeded } else { RunStatus::Failed };
    let update =
        sqlx::query("UPDATE runs SET status = ?, ended_at = ?, output = ?, log = ? WHERE id = ?");
    update
        .bind(status)
        .bind(clock::now())
        .bind(&run.output)
        .bind(&run.log)
        .bind(run.id)
        .execute(tx.db())
        .await?;
    for (name, content) in &run.pictures {
        crate::attachments::keep_picture(tx, run.id, name, content).await?;
    }
    Ok(())
}

/// Closes a run of `job` that will never report back.
pub async fn interrupt(tx: &mut Tx, job: JobId) -> Result<()> {
    let update = sqlx::query(
        "UPDATE runs SET status = 'interrupted', ended_at = ? WHERE job_id = ? AND status = 'running'",
    );
    update.bind(clock::now()).bind(job).execute(tx.db()).await?;
    Ok(())
}

/// What the agent of `stage` said the last time that it finished.
pub async fn answer(db: &mut Db, job: JobId, stage: &str) -> Result<String> {
    let query = sqlx::query_scalar(
        "SELECT output FROM runs WHERE job_id = ? AND stage = ? AND agent IS NOT NULL AND status = 'succeeded' ORDER BY id DESC LIMIT 1",
    );
    Ok(query.bind(job).bind(stage).fetch_optional(db).await?.unwrap_or_default())
}

macro_rules! visible_runs {
    ($more_columns:literal, $condition:literal) => {
        sqlx::query_as(concat!(
            "SELECT id, job_id AS job, stage, agent, status, commit_id AS \"commit\", started_at, ended_at,
                 (SELECT coalesce(sum(amount), 0) FROM ledger WHERE run_id = runs.id) AS cost_usd",
            $more_columns,
            " FROM runs WHERE EXISTS (SELECT 1 FROM jobs JOIN access USING (project) WHERE jobs.id = job_id AND user_id = ?) AND ",
            $condition
        ))
    };
}

/// The newest first.
pub async fn list(
    db: &mut Db,
    actor: &Actor,
    job: Option<JobId>,
    limit: u32,
) -> Result<Vec<RunSummary>> {
    let query = match job {
        Some(job) => {
            visible_runs!("", "job_id = ? ORDER BY id DESC LIMIT ?").bind(actor.user.id).bind(job)
        }
        None => visible_runs!("", "1 ORDER BY id DESC LIMIT ?").bind(actor.user.id),
    };
    Ok(query.bind(limit).fetch_all(db).await?)
}

pub async fn named(db: &mut Db, actor: &Actor, id: RunId) -> Result<RunDetail> {
    let query = visible_runs!(", brief, output, log", "id = ?").bind(actor.user.id).bind(id);
    query.fetch_optional(db).await?.ok_or_else(|| refusal!(NotFound, "run-unknown", run = &id))
}
