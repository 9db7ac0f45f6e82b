//! How each agent's work has fared, and what it costs.

use anyhow::Result;
use serde::Serialize;

use crate::money::Money;
use crate::people::Actor;
use crate::store::Db;

const MOST_JOBS: u32 = 2000;

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Score {
    pub agent: String,
    /// That have ended, and in which it was the first to work.
    pub jobs: u32,
    /// Done with no rework.
    pub first_time: u32,
    pub first_time_percent: u32,
    pub merged: u32,
    /// Of all those jobs, with their reviews.
    pub cost_usd: Money,
    /// All of that, shared among the merged ones.
    pub cost_per_merged_usd: Option<Money>,
}

/// Over the latest ended jobs in the projects that `actor` may see, or in one of them.
pub async fn of(db: &mut Db, actor: &Actor, project: Option<&str>) -> Result<Vec<Score>> {
    let query = sqlx::query_as(
        "SELECT *, (200 * first_time + jobs) / (2 * jobs) AS first_time_percent, cost_usd / nullif(merged, 0) AS cost_per_merged_usd FROM (
             SELECT agent, count(*) AS jobs, sum(status = 'done' AND progress ->> 'reworks' = 0) AS first_time,
                    count(progress ->> '$.step.done.landed') AS merged,
                    coalesce(sum((SELECT usd FROM balances WHERE account = 'job:' || id)), 0) AS cost_usd
             FROM (SELECT id, status, progress, (SELECT agent FROM runs WHERE job_id = jobs.id AND agent IS NOT NULL ORDER BY id) AS agent
                   FROM jobs WHERE +status IN ('done', 'cancelled') AND reverts IS NULL AND (?2 IS NULL OR +project = ?2 COLLATE NOCASE)
                     AND +project IN (SELECT project FROM access WHERE user_id = ?1)
                   ORDER BY id DESC LIMIT ?3)
             WHERE agent IS NOT NULL GROUP BY agent)",
    );
    Ok(query.bind(actor.user.id).bind(project).bind(MOST_JOBS).fetch_all(db).await?)
}
