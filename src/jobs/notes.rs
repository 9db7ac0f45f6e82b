//! What people add to a job after it has started. Notes steer a running agent, and go into every later brief.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::Job;
use crate::ids::{JobId, Subject};
use crate::people::{Actor, Role};
use crate::store::audit::{self, By};
use crate::store::{Db, Topic, Tx};

pub const MAX_NOTE: usize = 64 * 1024;

#[derive(Debug, Serialize, sqlx::FromRow)]
pub struct Note {
    pub id: i64,
    pub author: String,
    pub text: String,
    /// What the agent asked, if this is the answer.
    pub question: Option<String>,
    /// The job that it started.
    pub follow_up: Option<JobId>,
}

pub async fn add(tx: &mut Tx, actor: &Actor, job: &Job, text: &str) -> Result<i64> {
    record(tx, actor, job, text, None).await
}

pub(super) async fn record(
    tx: &mut Tx,
    actor: &Actor,
    job: &Job,
    text: &str,
    question: Option<&str>,
) -> Result<i64> {
    actor.require(Role::Operator)?;
    if text.len() > MAX_NOTE {
        refuse!(Invalid, "note-size", kilobytes = MAX_NOTE / 1024);
    }
    insert(tx, actor.by(), job, text, question).await
}

/// From people on the job's pull request, who need not be users here.
pub async fn relay(tx: &mut Tx, job: &Job, authors: &str, text: &str) -> Result<i64> {
    insert(tx, By { actor: authors, via: "forge" }, job, text, None).await
}

async fn insert(
    tx: &mut Tx,
    by: By<'_>,
    job: &Job,
    text: &str,
    question: Option<&str>,
) -> Result<i64> {
    let insert =
        sqlx::query("INSERT INTO job_notes (job_id, author, text, question) VALUES (?, ?, ?, ?)");
    let added =
        insert.bind(job.id).bind(by.actor).bind(text).bind(question).execute(tx.db()).await?;
    tx.wake(Topic::Steering);
    audit::record(
        tx,
        by,
        "job.note",
        Subject::Job(job.id),
        Some(&job.project),
        json!({"text": text}),
    )
    .await
    .map(|()| added.last_insert_rowid())
}

pub async fn after(db: &mut Db, job: JobId, note: i64) -> Result<Vec<Note>> {
    Ok(sqlx::query_as("SELECT * FROM job_notes WHERE job_id = ? AND id > ? ORDER BY id")
        .bind(job)
        .bind(note)
        .fetch_all(db)
        .await?)
}

pub async fn get(db: &mut Db, job: JobId, id: i64) -> Result<Option<Note>> {
    Ok(sqlx::query_as("SELECT * FROM job_notes WHERE job_id = ? AND id = ?")
        .bind(job)
        .bind(id)
        .fetch_optional(db)
        .await?)
}

pub(super) async fn mark_followed_up(tx: &mut Tx, id: i64, job: JobId) -> Result<()> {
    sqlx::query("UPDATE job_notes SET follow_up = ? WHERE id = ?")
        .bind(job)
        .bind(id)
        .execute(tx.db())
        .await?;
    Ok(())
}
