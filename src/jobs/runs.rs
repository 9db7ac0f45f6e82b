//! The record of each time that an agent or a test command ran.

use anyhow::Result;
use serde::Serialize;

use super::questions;
use super::transcript::{self, Entry};
use crate::catalog::agents::{Agent, Executor};
use crate::clock::{self, Moment};
use crate::ids::{JobId, RunId};
use crate::money::Money;
use crate::people::Actor;
use crate::store::{Db, Topic, Tx};
use crate::workflow::CommitId;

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
    pub executor: Option<Executor>,
    /// Of the agent's program, as it states it.
    pub version: Option<String>,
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
    /// What it printed, or the agent's answer.
    pub output: String,
    /// Its standard error.
    pub log: String,
    /// The commit that it ended with.
    pub left_at: Option<String>,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub tokens: Tokens,
    #[sqlx(skip)]
    pub transcript: Vec<Entry>,
    /// Pass it as `after` to get only what is new.
    #[sqlx(skip)]
    pub last_entry: i64,
    /// What it changed, cut to 256 KB.
    #[sqlx(skip)]
    pub diff: String,
}

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Tokens {
    pub input_tokens: i64,
    pub output_tokens: i64,
    pub cache_read_tokens: i64,
    pub cache_write_tokens: i64,
    /// On a subscription login, the tokens are the agent's own count, and this is the price that it puts on them.
    pub self_reported_usd: Option<Money>,
}

pub struct Ended {
    pub id: RunId,
    pub succeeded: bool,
    pub output: String,
    pub log: String,
    pub commit: CommitId,
    pub pictures: Vec<(String, Vec<u8>)>,
    pub entries: Vec<Entry>,
    pub version: Option<String>,
}

pub async fn start(
    tx: &mut Tx,
    (job, commit): (JobId, &CommitId),
    stage: &str,
    agent: Option<&Agent>,
    brief: &str,
) -> Result<RunId> {
    interrupt(tx, job).await?;
    let insert = sqlx::query_scalar(
        "INSERT INTO runs (job_id, stage, agent, executor, version, status, commit_id, started_at, brief) VALUES (?, ?, ?, ?, ?, 'running', ?, ?, ?) RETURNING id",
    );
    let insert = insert
        .bind(job)
        .bind(stage)
        .bind(agent.map(|agent| &agent.id))
        .bind(agent.map(|agent| agent.executor))
        .bind(
            agent
                .filter(|agent| agent.executor == Executor::Lite)
                .map(|_| env!("CARGO_PKG_VERSION")),
        )
        .bind(&commit.0)
        .bind(clock::now())
        .bind(brief);
    Ok(insert.fetch_one(tx.db()).await?)
}

pub async fn end(tx: &mut Tx, run: &Ended) -> Result<()> {
    let status = if run.succeeded { RunStatus::Succeeded } else { RunStatus::Failed };
    let update = sqlx::query(
        "UPDATE runs SET status = ?, ended_at = ?, output = ?, log = ?, left_at = ?, version = coalesce(?, version) WHERE id = ?",
    );
    update
        .bind(status)
        .bind(clock::now())
        .bind(&run.output)
        .bind(&run.log)
        .bind(&run.commit.0)
        .bind(&run.version)
        .bind(run.id)
        .execute(tx.db())
        .await?;
    transcript::append(tx, run.id, &run.entries).await?;
    for (name, content) in &run.pictures {
        crate::attachments::keep_picture(tx, run.id, name, content).await?;
    }
    Ok(())
}

pub async fn note_version(tx: &mut Tx, id: RunId, version: Option<&str>) -> Result<()> {
    if version.is_some() {
        sqlx::query("UPDATE runs SET version = ? WHERE id = ?")
            .bind(version)
            .bind(id)
            .execute(tx.db())
            .await?;
    }
    Ok(())
}

/// Closes a run of `job` that will never report back.
pub async fn interrupt(tx: &mut Tx, job: JobId) -> Result<()> {
    let update = sqlx::query(
        "UPDATE runs SET status = 'interrupted', ended_at = ? WHERE job_id = ? AND status = 'running'",
    );
    if update.bind(clock::now()).bind(job).execute(tx.db()).await?.rows_affected() > 0 {
        tx.wake(Topic::Transcripts);
        questions::withdraw(tx, job).await?;
    }
    Ok(())
}

/// A few of the project's agents that could take a stopped job over from the last one.
pub async fn other_agents(db: &mut Db, job: JobId) -> Result<Vec<String>> {
    let query = sqlx::query_scalar(
        "SELECT roles.agent FROM roles JOIN jobs USING (project) WHERE jobs.id = ?1 AND role != 'planner'
           AND roles.agent IS NOT (SELECT agent FROM runs WHERE job_id = ?1 AND agent IS NOT NULL ORDER BY id DESC)
         GROUP BY 1 ORDER BY max(role = 'engineer') DESC, min(rank) LIMIT 2",
    );
    Ok(query.bind(job).fetch_all(db).await?)
}

/// What the agent of `stage` said the last time that it finished.
pub async fn answer(db: &mut Db, job: JobId, stage: &str) -> Result<String> {
    let query = sqlx::query_scalar(
        "SELECT output FROM runs WHERE job_id = ? AND stage = ? AND agent IS NOT NULL AND status = 'succeeded' ORDER BY id DESC LIMIT 1",
    );
    Ok(query.bind(job).bind(stage).fetch_optional(db).await?.unwrap_or_default())
}

macro_rules! visible_runs {
    ($more_columns:literal, $more_tables:literal, $condition:literal) => {
        sqlx::query_as(concat!(
            "SELECT id, job_id AS job, stage, agent, executor, version, status, commit_id AS \"commit\", started_at, ended_at,
                 (SELECT coalesce(sum(amount), 0) FROM ledger WHERE run_id = runs.id) AS cost_usd",
            $more_columns,
            " FROM runs", $more_tables, " WHERE EXISTS (SELECT 1 FROM jobs JOIN access USING (project) WHERE jobs.id = job_id AND user_id = ?) AND ",
            $condition
        ))
    };
}

/// The newest first.
pub async fn list(
    db: &mut Db,
    actor: &Actor,
    job: Option<JobId>,
    before: Option<RunId>,
    limit: u32,
) -> Result<Vec<RunSummary>> {
    let query = match job {
        Some(job) => visible_runs!("", "", "job_id = ? AND id < ? ORDER BY id DESC LIMIT ?")
            .bind(actor.user.id)
            .bind(job),
        None => visible_runs!("", "", "id < ? ORDER BY id DESC LIMIT ?").bind(actor.user.id),
    };
    Ok(query.bind(before.unwrap_or(RunId(i64::MAX))).bind(limit).fetch_all(db).await?)
}

/// With the transcript from the entry after `after`. The diff is left to the caller, as it is in git.
pub async fn named(db: &mut Db, actor: &Actor, id: RunId, after: i64) -> Result<RunDetail> {
    let query = visible_runs!(
        ", brief, output, log, left_at, used.*, (SELECT sum(amount) FROM reported WHERE run_id = runs.id) AS self_reported_usd",
        ", (SELECT coalesce(sum(input), 0) AS input_tokens, coalesce(sum(output), 0) AS output_tokens,
                   coalesce(sum(cache_read), 0) AS cache_read_tokens, coalesce(sum(cache_write), 0) AS cache_write_tokens
            FROM usage WHERE run_id = ?) AS used",
        "id = ?"
    );
    let found = query.bind(id).bind(actor.user.id).bind(id).fetch_optional(&mut *db).await?;
    let mut run: RunDetail = found.ok_or_else(|| refusal!(NotFound, "run-unknown", run = &id))?;
    (run.transcript, run.last_entry) = transcript::read(db, id, after).await?;
    Ok(run)
}

#[derive(Serialize)]
pub struct Answer {
    stage: String,
    said: String,
}

/// What each stage's agent said last, cut to `max` bytes.
pub async fn answers(db: &mut Db, job: JobId, max: usize) -> Result<Vec<Answer>> {
    let query = sqlx::query_as::<_, (String, String, i64)>(
        "SELECT stage, output, max(id) FROM runs WHERE job_id = ? AND agent IS NOT NULL AND output != '' GROUP BY stage ORDER BY 3",
    );
    let answer = |(stage, said, _): (String, String, _)| Answer {
        stage,
        said: crate::clip::middle(said.trim(), max),
    };
    Ok(query.bind(job).fetch_all(db).await?.into_iter().map(answer).collect())
}

/// The agents that changed something.
pub async fn authors(db: &mut Db, job: JobId) -> Result<Vec<String>> {
    let query = sqlx::query_scalar(
        "SELECT agent FROM runs WHERE job_id = ? AND agent IS NOT NULL AND left_at != commit_id GROUP BY 1 ORDER BY min(id)",
    );
    Ok(query.bind(job).fetch_all(db).await?)
}
