//! Jobs: one task on its way through a workflow, on a branch of its own.

mod budget;
mod dispatch;
pub mod follow_up;
pub mod notes;
pub mod pulls;
pub mod questions;
pub mod results;
pub mod revert;
pub mod runs;
pub mod transcript;
mod transition;
mod view;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

pub use budget::{resume_after, set_budget};
pub use dispatch::{NewJob, Provenance, dispatch, dispatch_once};
pub use transition::{advance, allow_host, cancel, hand_over, note_progress, speak_up};
pub use view::JobView;

use crate::clock::Moment;
use crate::egress::Host;
use crate::ids::{JobId, PlanId, UserId};
use crate::money::Money;
use crate::people::Actor;
use crate::repo::DiffStat;
use crate::store::Db;
use crate::text::Text;
use crate::workflow::{CommitId, Progress, Stage, Status, Template};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Job {
    pub id: JobId,
    /// What its own buttons carry.
    pub handle: String,
    pub project: String,
    pub title: String,
    pub requester: UserId,
    pub requester_name: String,
    /// Runs the stages that have no role, or nobody in it.
    pub agent: String,
    /// In place of that agent's own resource.
    pub resource: Option<String>,
    pub branch: String,
    pub cap: Money,
    pub cap_tokens: Option<i64>,
    pub max_concurrency: Option<std::num::NonZeroU32>,
    pub cost: Money,
    /// Rises with each transition.
    pub rev: i64,
    /// As it was at dispatch, with each test gate's command filled in.
    #[sqlx(json)]
    pub template: Template,
    #[sqlx(json)]
    pub progress: Progress,
    #[sqlx(json)]
    pub facts: Facts,
    #[sqlx(json)]
    pub waits_for: Vec<JobId>,
    #[sqlx(json)]
    pub builds_on: Vec<JobId>,
    pub plan_id: Option<PlanId>,
    /// Its plan's card stands for it, until it needs a person.
    is_quiet: bool,
    pub reverts: Option<JobId>,
    #[sqlx(json(nullable))]
    pub pull: Option<pulls::Opened>,
    pub created_at: Moment,
    /// Rises with every change, even two in one millisecond.
    pub updated_at: Moment,
}

/// What the card shows, beyond where the job is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub diff: DiffStat,
    pub tests: Vec<Passed>,
    /// The agent of the latest run.
    pub worker: String,
    /// By stage: the agent that a person has put in the usual one's place.
    pub stand_ins: std::collections::BTreeMap<String, String>,
    /// The commit that last passed a review, and the start of what the reviewer said.
    pub review: Option<(CommitId, String)>,
    /// The start of what the last working agent said.
    pub answer: String,
    pub activity: Option<Text>,
    /// The latest hosts that its runs asked for in vain.
    pub refused: Vec<Host>,
    /// How often in a row its remote could not be reached.
    pub outages: u32,
}

/// A gate whose command has passed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Passed {
    pub stage: String,
    pub commit: CommitId,
    /// Of tests, as their runner counted them.
    pub count: Option<u32>,
    pub value: Option<f64>,
    pub is_flaky: bool,
}

impl Job {
    pub fn status(&self) -> Status {
        self.progress.status()
    }

    pub fn require_changes(&self) -> Result<()> {
        if self.facts.diff.files == 0 {
            refuse!(NotFound, "diff-empty", job = &self.id);
        }
        Ok(())
    }

    pub fn stage(&self) -> &Stage {
        &self.template.stages[self.progress.stage]
    }
}

macro_rules! jobs_where {
    ($condition:literal) => {
        sqlx::query_as::<_, Job>(concat!(
            "SELECT jobs.*, (SELECT name FROM users WHERE id = requester) AS requester_name,
                 coalesce((SELECT usd FROM balances WHERE account = 'job:' || jobs.id), 0) AS cost,
                 (SELECT json_group_array(on_job) FROM job_waits WHERE job_id = jobs.id) AS waits_for,
                    (SELECT opened FROM pulls WHERE job_id = jobs.id) AS pull
             FROM jobs WHERE ",
            $condition
        ))
    };
}

/// For the service's own use: it checks nobody's rights.
pub async fn get(db: &mut Db, id: JobId) -> Result<Job> {
    Ok(jobs_where!("id = ?").bind(id).fetch_one(db).await?)
}

/// A job that `actor` may not see is refused just as one that does not exist.
pub async fn named(db: &mut Db, actor: &Actor, id: JobId) -> Result<Job> {
    let query = jobs_where!(
        "id = ? AND EXISTS (SELECT 1 FROM access WHERE user_id = ? AND project = jobs.project)"
    );
    query
        .bind(id)
        .bind(actor.user.id)
        .fetch_optional(db)
        .await?
        .ok_or_else(|| refusal!(NotFound, "job-unknown", job = &id))
}

pub async fn with_handle(db: &mut Db, actor: &Actor, handle: &str) -> Result<Option<Job>> {
    let query = jobs_where!(
        "handle = ? AND EXISTS (SELECT 1 FROM access WHERE user_id = ? AND project = jobs.project)"
    );
    Ok(query.bind(handle).bind(actor.user.id).fetch_optional(db).await?)
}

/// The newest first, from all the projects that `actor` may see.
pub async fn list(
    db: &mut Db,
    actor: &Actor,
    before: Option<JobId>,
    limit: u32,
) -> Result<Vec<Job>> {
    let query = jobs_where!(
        "id < ? AND +project IN (SELECT project FROM access WHERE user_id = ?) ORDER BY id DESC LIMIT ?"
    );
    Ok(query
        .bind(before.unwrap_or(JobId(i64::MAX)))
        .bind(actor.user.id)
        .bind(limit)
        .fetch_all(db)
        .await?)
}

/// The newest first. The caller has checked that the project may be seen.
pub async fn recent(
    db: &mut Db,
    project: &str,
    before: Option<JobId>,
    limit: u32,
) -> Result<Vec<Job>> {
    let query = jobs_where!("project = ? AND id < ? ORDER BY id DESC LIMIT ?");
    Ok(query
        .bind(project)
        .bind(before.unwrap_or(JobId(i64::MAX)))
        .bind(limit)
        .fetch_all(db)
        .await?)
}

/// The oldest first. It reads by status, so finished jobs cost it nothing.
pub async fn unfinished(db: &mut Db, project: &str, limit: u32) -> Result<Vec<Job>> {
    let query = jobs_where!(
        "status IN ('queued', 'running', 'waiting', 'blocked') AND +project = ? ORDER BY +id LIMIT ?"
    );
    Ok(query.bind(project).bind(limit).fetch_all(db).await?)
}

pub async fn of_plan(db: &mut Db, plan: PlanId) -> Result<Vec<Job>> {
    Ok(jobs_where!("plan_id = ? ORDER BY id").bind(plan).fetch_all(db).await?)
}

pub async fn of_summary(db: &mut Db, project: &str, summary: PlanId) -> Result<Vec<Job>> {
    let query = jobs_where!(
        "plan_id IN (SELECT id FROM plans WHERE project = ? AND was_run AND summary = ?) ORDER BY id"
    );
    Ok(query.bind(project).bind(summary).fetch_all(db).await?)
}

/// Jobs with their projects. None waits for a file.
pub struct Runnable {
    pub running: Vec<(JobId, String)>,
    pub queued: Vec<(JobId, String)>,
}

/// Every running job and, of each project that is not paused, the first `most` queued ones that wait for no other.
pub async fn runnable(db: &mut Db, most: u32) -> Result<Runnable> {
    let query = sqlx::query_as::<_, (Json<_>, Json<_>)>(
        "SELECT (SELECT json_group_array(json_array(id, project)) FROM jobs WHERE status = 'running' AND 'job:' || id NOT IN awaiting_files),
                (SELECT json_group_array(json_array(next.id, projects.id)) FROM projects CROSS JOIN jobs AS next
                 WHERE state != 'paused' AND next.id IN (
                    SELECT id FROM jobs INDEXED BY jobs_queued WHERE status = 'queued' AND project = +projects.id COLLATE BINARY
                      AND id NOT IN (SELECT job_id FROM job_waits) AND 'job:' || id NOT IN awaiting_files
                    ORDER BY id LIMIT ?))",
    );
    let (running, queued) = query.bind(most).fetch_one(db).await?;
    Ok(Runnable { running: running.0, queued: queued.0 })
}

/// Those of `ids` that have ended.
pub async fn ended(db: &mut Db, ids: &[JobId]) -> Result<Vec<JobId>> {
    let query = sqlx::query_scalar(
        "SELECT id FROM jobs WHERE id IN (SELECT value FROM json_each(?)) AND +status IN ('done', 'cancelled')",
    );
    Ok(query.bind(Json(ids)).fetch_all(db).await?)
}

/// What was asked for, and the discussion or the earlier job that came with it.
pub async fn request(db: &mut Db, id: JobId) -> Result<(String, String)> {
    Ok(sqlx::query_as("SELECT text, background FROM briefs WHERE job_id = ?")
        .bind(id)
        .fetch_one(db)
        .await?)
}

/// The task as an agent is given it.
pub async fn brief(db: &mut Db, id: JobId) -> Result<String> {
    let (text, background) = request(db, id).await?;
    Ok(if background.is_empty() { text } else { format!("{text}\n\n{background}") })
}
