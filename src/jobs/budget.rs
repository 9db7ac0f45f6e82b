//! What a change to a budget does to jobs.

use anyhow::Result;

use crate::budget::budgets::Budget;
use crate::ids::{JobId, Subject};
use crate::store::Tx;
use crate::store::audit::By;
use crate::workflow::Event;

/// Returns the job's project.
pub async fn set_budget(tx: &mut Tx, job: JobId, budget: &Budget) -> Result<String> {
    let update = sqlx::query_scalar(
        "UPDATE jobs SET cap = ?, cap_tokens = ?, max_concurrency = ? WHERE id = ? RETURNING project",
    );
    Ok(update
        .bind(budget.usd)
        .bind(budget.tokens)
        .bind(budget.max_concurrency)
        .bind(job)
        .fetch_one(tx.db())
        .await?)
}

/// Every job that stopped at `budget` goes on.
pub async fn resume_after(tx: &mut Tx, by: By<'_>, budget: &Budget) -> Result<()> {
    let stopped = sqlx::query_scalar::<_, JobId>(
        "SELECT id FROM jobs WHERE status = 'blocked' AND progress -> '$.step.blocked.stop.remedy.raise_budget.budget' = json_quote(?)",
    );
    for id in stopped.bind(budget.id).fetch_all(tx.db()).await? {
        if budget.id.is_some() || budget.scope == Subject::Job(id).to_string() {
            let job = super::get(tx.db(), id).await?;
            super::advance(tx, by, job, Event::Resumed).await?;
        }
    }
    Ok(())
}
