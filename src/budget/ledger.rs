//! Holds, charges and balances in the database. Only the bank writes them.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::book::Balance;
use super::{Amount, Hold, Payer, Usage};
use crate::clock;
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
    pub amount: Amount,
    pub precision: Precision,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, sqlx::Type, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[sqlx(rename_all = "kebab-case")]
pub enum Precision {
    /// The provider reported the usage.
    Metered,
    /// The reply ended before its usage did, or had none, or the call used a feature whose fee is not known.
    Estimated,
    /// The service stopped during the call, so the whole hold was charged.
    Orphaned,
    /// By an agent on a subscription login. It is no spend, and is in no total or budget.
    SelfReported,
    /// On a path that the resource allows, whose cost is not known.
    Unmetered,
}

pub async fn balance(db: &mut Db, account: &str) -> Result<Balance> {
    let query =
        sqlx::query_scalar::<_, Json<Balance>>("SELECT balance FROM balances WHERE account = ?");
    Ok(query.bind(account).fetch_optional(db).await?.unwrap_or_default().0)
}

pub async fn holds(db: &mut Db) -> Result<Vec<(i64, Json<Amount>, Json<Bill>)>> {
    Ok(sqlx::query_as("SELECT id, json_array(usd, tokens), bill FROM holds").fetch_all(db).await?)
}

/// Adds holds, replaces settled ones by their charges, and stores the balances that result.
/// It is one query for the whole batch, since every query is a trip to SQLite's thread.
pub async fn write(
    db: &mut Db,
    holds: &[&Hold],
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
            amount.usd.0,
            precision,
        ))
    };
    sqlx::query(
        "INSERT INTO ledger (at, resource, model, project, job_id, run_id, agent, user,
                             input, output, cache_read, cache_write, amount, held, precision)
         SELECT ?, bill ->> 'resource', bill ->> 'model', bill ->> 'project', bill ->> 'job', bill ->> 'run',
                bill ->> 'agent', bill ->> 'user',
                value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, holds.usd, value ->> 6
         FROM json_each(?) CROSS JOIN holds ON holds.id = value ->> 0;
         DELETE FROM holds WHERE id IN (SELECT value FROM json_each(?));
         INSERT OR REPLACE INTO balances SELECT value ->> 0, value ->> '$[1].total[0]', value ->> 1 FROM json_each(?);
         INSERT INTO holds SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(?)",
    )
    .bind(clock::now())
    .bind(Json(settled.iter().filter_map(charge).collect::<Vec<_>>()))
    .bind(Json(settled.iter().map(|(id, _)| id).collect::<Vec<_>>()))
    .bind(Json(balances))
    .bind(Json(holds.iter().map(|hold| (hold.id, hold.amount.usd.0, hold.amount.tokens, &*hold.bill)).collect::<Vec<_>>()))
    .execute(db)
    .await?;
    Ok(())
}

/// Adds the rows that are in no daily sum yet to theirs.
pub async fn sum_up(db: &mut Db) -> Result<()> {
    let sum = sqlx::query(
        "INSERT INTO spend SELECT * FROM unsummed WHERE true
         ON CONFLICT DO UPDATE SET requests = requests + excluded.requests, input = input + excluded.input, output = output + excluded.output,
             cache_read = cache_read + excluded.cache_read, cache_write = cache_write + excluded.cache_write,
             amount = amount + excluded.amount, overruns = overruns + excluded.overruns;
         UPDATE summed SET id = (SELECT coalesce(max(id), 0) FROM ledger)",
    );
    Ok(sum.execute(db).await.map(drop)?)
}
