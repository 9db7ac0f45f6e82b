//! Holds, charges and balances in the database. Only the bank writes them.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::book::Balance;
use super::{Payer, Usage};
use crate::ids::JobId;
use crate::money::Money;
use crate::people::{Actor, Role};
use crate::store::Db;

/// Whom a call is billed to. It is stored with the hold, so a crash cannot orphan the charge.
#[derive(Debug, Serialize, Deserialize)]
pub struct Bill {
    #[serde(flatten)]
    pub payer: Payer,
    pub model: String,
    pub accounts: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Charge {
    pub usage: Usage,
    pub amount: Money,
    pub precision: Precision,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, sqlx::Type, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[sqlx(rename_all = "kebab-case")]
pub enum Precision {
    /// The provider reported the usage.
    Metered,
    /// The reply ended before its usage did.
    Estimated,
    /// The service stopped during the call, so the whole hold was charged.
    Orphaned,
    /// By an agent on a subscription login. It is no spend, and is in no total or budget.
    SelfReported,
}

pub fn job_account(job: JobId) -> String {
    format!("job:{job}")
}

pub async fn balance(db: &mut Db, account: &str) -> Result<Balance> {
    let query = sqlx::query_as("SELECT * FROM balances WHERE account = ?");
    Ok(query.bind(account).fetch_optional(db).await?.unwrap_or_default())
}

pub async fn holds(db: &mut Db) -> Result<Vec<(i64, Money, Json<Bill>)>> {
    Ok(sqlx::query_as("SELECT id, amount, bill FROM holds").fetch_all(db).await?)
}

// Each write below is one statement for a whole batch, since every statement is a trip to SQLite's thread.

pub async fn add_holds(db: &mut Db, holds: &[(i64, i64, &Bill)]) -> Result<()> {
    let insert = sqlx::query(
        "INSERT INTO holds SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)",
    );
    insert.bind(Json(holds)).execute(db).await?;
    Ok(())
}

/// Removes holds, writes their charges and stores the balances that result.
pub async fn settle(
    db: &mut Db,
    now: i64,
    settled: &[(i64, Option<Charge>)],
    balances: &[(&str, Balance)],
) -> Result<()> {
    let count = |tokens: u64| tokens.min(u32::MAX.into());
    let charge = |(id, charge): &(i64, Option<Charge>)| {
        let Charge { usage, amount, precision } = (*charge)?;
        let written = usage.cache_write.saturating_add(usage.cache_write_1h);
        Some((
            *id,
            count(usage.input),
            count(usage.output),
            count(usage.cache_read),
            count(written),
            amount.0,
            precision,
        ))
    };
    let balance = |(account, b): &(_, Balance)| {
        (*account, b.total.0, b.month, b.month_spent.0, b.day, b.day_spent.0)
    };
    sqlx::query(
        "INSERT INTO ledger (at, resource, model, project, job_id, run_id, agent, user,
                             input, output, cache_read, cache_write, amount, held, precision)
         SELECT ?, bill ->> 'resource', bill ->> 'model', bill ->> 'project', bill ->> 'job', bill ->> 'run',
                bill ->> 'agent', bill ->> 'user',
                value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, holds.amount, value ->> 6
         FROM json_each(?) CROSS JOIN holds ON holds.id = value ->> 0;
         DELETE FROM holds WHERE id IN (SELECT value FROM json_each(?));
         INSERT OR REPLACE INTO balances
         SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5 FROM json_each(?)",
    )
    .bind(now)
    .bind(Json(settled.iter().filter_map(charge).collect::<Vec<_>>()))
    .bind(Json(settled.iter().map(|(id, _)| id).collect::<Vec<_>>()))
    .bind(Json(balances.iter().map(balance).collect::<Vec<_>>()))
    .execute(db)
    .await?;
    Ok(())
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Report {
    pub total_usd: Money,
    /// What work on subscription logins would have cost, where the agent says.
    pub self_reported_usd: Money,
    pub rows: Vec<Row>,
}

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Row {
    pub project: Option<String>,
    pub resource: String,
    pub model: String,
    pub precision: Precision,
    pub requests: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    pub cache_read_tokens: i64,
    pub cache_write_tokens: i64,
    pub cost_usd: Money,
}

/// All spend to date, in the projects that `actor` may see.
pub async fn report(db: &mut Db, actor: &Actor) -> Result<Report> {
    let query = sqlx::query_as::<_, Row>(
        "SELECT project, resource, model, precision, count(*) AS requests, sum(input) AS input_tokens,
                sum(output) AS output_tokens, sum(cache_read) AS cache_read_tokens,
                sum(cache_write) AS cache_write_tokens, sum(amount) AS cost_usd
         FROM usage WHERE ? OR project IN (SELECT project FROM access WHERE user_id = ?)
         GROUP BY 1, 2, 3, 4",
    );
    let rows = query.bind(actor.user.role == Role::Admin).bind(actor.user.id).fetch_all(db).await?;
    let total = |is_reported| {
        let rows =
            rows.iter().filter(|row| (row.precision == Precision::SelfReported) == is_reported);
        rows.fold(Money::ZERO, |sum, row| sum + row.cost_usd)
    };
    Ok(Report { total_usd: total(false), self_reported_usd: total(true), rows })
}
