//! What a plan is likely to cost, going by its project's finished jobs.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Task;
use crate::catalog::agents;
use crate::money::Money;
use crate::projects::Project;
use crate::store::Db;

const MOST_JOBS: u32 = 50;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Estimate {
    #[serde(rename = "cost_usd")]
    pub cost: Money,
    /// How many past jobs it goes by.
    pub jobs: usize,
}

/// Each task is priced at the mean of the jobs most like it: with its workflow and agent, with either, or else of all.
pub async fn of(db: &mut Db, project: &Project, tasks: &[Task]) -> Result<Option<Estimate>> {
    let past = sqlx::query_as::<_, (String, String, Money)>(
        "SELECT template ->> 'name', agent, coalesce((SELECT usd FROM balances WHERE account = 'job:' || id), 0)
         FROM jobs WHERE project = ? AND +status = 'done' AND reverts IS NULL ORDER BY id DESC LIMIT ?",
    );
    let past = past.bind(&project.id).bind(MOST_JOBS).fetch_all(&mut *db).await?;
    if past.is_empty() {
        return Ok(None);
    }
    let (workflow, engineer) = (
        project.workflow(db).await?.name,
        agents::usual(db, &project.id).await.ok().map(|agent| agent.id),
    );
    let price = |task: &Task| {
        let likeness = |(template, agent, _): &&(String, String, Money)| {
            u8::from(template == task.workflow.as_ref().unwrap_or(&workflow))
                + u8::from(Some(agent) == task.agent.as_ref().or(engineer.as_ref()))
        };
        let best = past.iter().map(|job| likeness(&job)).max();
        let costs: Vec<_> = past
            .iter()
            .filter(|job| Some(likeness(job)) == best)
            .map(|(.., cost)| cost.0)
            .collect();
        costs.iter().sum::<i64>() / costs.len() as i64
    };
    Ok(Some(Estimate { cost: Money(tasks.iter().map(price).sum()), jobs: past.len() }))
}
