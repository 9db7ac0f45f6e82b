//! The pull requests that jobs have opened. One is recorded before it is opened, so none is ever lost sight of.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::types::Json;

use super::Job;
use crate::forge::{self, Forge, Pull, Seen, State};
use crate::ids::{JobId, Subject};
use crate::notices::{self, News};
use crate::projects::Project;
use crate::refusal::Outage;
use crate::secrets;
use crate::store::audit::{self, By};
use crate::store::{Db, Store, Topic, Tx};
use crate::text::Text;

/// What a job's card says of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub number: u32,
    pub url: String,
    /// How its checks stand, or why that cannot be read.
    pub note: Option<Text>,
}

impl Job {
    /// On the remote. Another installation may have a job with the same number.
    pub fn pull_branch(&self) -> String {
        format!("nodgate/{}-{}", self.id, &secrets::digest(&self.handle)[..6])
    }
}

pub async fn intend(tx: &mut Tx, job: &Job) -> Result<()> {
    let insert = sqlx::query("INSERT OR IGNORE INTO pulls (job_id, project) VALUES (?, ?)");
    insert.bind(job.id).bind(&job.project).execute(tx.db()).await?;
    tx.wake(Topic::Pulls);
    Ok(())
}

pub async fn describe(tx: &mut Tx, job: &Job, pull: &Pull, note: Option<Text>) -> Result<()> {
    set(tx, job, Opened { number: pull.number, url: pull.url.clone(), note }).await
}

pub async fn set(tx: &mut Tx, job: &Job, opened: Opened) -> Result<()> {
    let update = sqlx::query("UPDATE pulls SET opened = ?1 WHERE job_id = ?2 AND opened IS NOT ?1");
    if update.bind(Json(opened)).bind(job.id).execute(tx.db()).await?.rows_affected() > 0 {
        notices::touch(tx, Subject::Job(job.id), Some(&job.project), News::Progress).await?;
    }
    Ok(())
}

pub async fn set_seen(tx: &mut Tx, job: JobId, seen: &Seen) -> Result<()> {
    sqlx::query("UPDATE pulls SET seen = ? WHERE job_id = ?")
        .bind(Json(seen))
        .bind(job)
        .execute(tx.db())
        .await?;
    Ok(())
}

/// For a job that has ended without it.
pub async fn close(store: &Store, forge: &dyn Forge, job: &Job) -> Result<()> {
    let open = forge.find(&job.pull_branch()).await?.filter(|pull| pull.state == State::Open);
    if let Some(pull) = &open {
        forge.close(pull.number).await?;
    }
    let mut tx = store.write().await?;
    if let Some(pull) = open {
        describe(&mut tx, job, &pull, None).await?;
        let (subject, detail) = (Subject::Job(job.id), json!({"url": pull.url}));
        audit::record(
            &mut tx,
            By::SERVICE,
            "job.pull_request_close",
            subject,
            Some(&job.project),
            detail,
        )
        .await?;
    }
    stop_following(&mut tx, job.id).await?;
    tx.commit().await
}

/// Before a project loses its remote. A forge that refuses must not keep it for ever.
pub async fn close_abandoned(store: &Store, project: &Project) -> Result<()> {
    project.require_idle(&mut *store.read().await?).await?;
    let left = followed(&mut *store.read().await?, &project.id).await?;
    for (job, _) in left {
        let job = super::get(&mut *store.read().await?, job).await?;
        match async { close(store, &*forge::of(project.remote.as_ref())?, &job).await }.await {
            Err(error) if !error.is::<Outage>() => {
                tracing::warn!("the pull request of job {} stays open: {error}", job.id)
            }
            closed => closed?,
        }
    }
    Ok(())
}

pub async fn stop_following(tx: &mut Tx, job: JobId) -> Result<()> {
    sqlx::query("UPDATE pulls SET is_followed = 0 WHERE job_id = ?")
        .bind(job)
        .execute(tx.db())
        .await?;
    Ok(())
}

pub async fn projects(db: &mut Db) -> Result<Vec<String>> {
    Ok(sqlx::query_scalar("SELECT DISTINCT project FROM pulls WHERE is_followed")
        .fetch_all(db)
        .await?)
}

pub async fn followed(db: &mut Db, project: &str) -> Result<Vec<(JobId, Json<Seen>)>> {
    let query = sqlx::query_as(
        "SELECT job_id, seen FROM pulls WHERE is_followed AND project = ? ORDER BY job_id",
    );
    Ok(query.bind(project).fetch_all(db).await?)
}
