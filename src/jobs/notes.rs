//! What people add to a job after it has started. Notes go into every later brief.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::Job;
use crate::ids::{JobId, Subject};
use crate::people::{Actor, Role};
use crate::store::{Db, Tx, audit};

const MAX_NOTE: usize = 64 * 1024;

#[derive(Debug, Serialize, sqlx::FromRow)]
pub struct Note {
    pub author: String,
    pub text: String,
}

pub async fn add(tx: &mut Tx, actor: &Actor, job: &Job, text: &str) -> Result<()> {
    actor.require(Role::Operator)?;
    if text.len() > MAX_NOTE {
        refuse!(Invalid, "note-size", kilobytes = MAX_NOTE / 1024);
    }
    let insert = sqlx::query("INSERT INTO job_notes (job_id, author, text) VALUES (?, ?, ?)");
    insert.bind(job.id).bind(&actor.user.name).bind(text).execute(tx.db()).await?;
    audit::record(
        tx,
        actor.by(),
        "job.note",
        Subject::Job(job.id),
        Some(&job.project),
        json!({"text": text}),
    )
    .await
}

pub async fn of(db: &mut Db, job: JobId) -> Result<Vec<Note>> {
    Ok(sqlx::query_as("SELECT author, text FROM job_notes WHERE job_id = ? ORDER BY id")
        .bind(job)
        .fetch_all(db)
        .await?)
}
