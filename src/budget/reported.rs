//! Usage on subscription logins. It is the agent's own word, so it stays out of the ledger and the budgets.

use anyhow::Result;

use super::Payer;
use crate::clock;
use crate::money::Money;
use crate::runner::Reported;
use crate::store::Tx;

pub async fn record(
    tx: &mut Tx,
    payer: &Payer,
    model: Option<&str>,
    usage: &Reported,
) -> Result<()> {
    sqlx::query("INSERT INTO reported VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .bind(clock::now())
        .bind(&payer.resource)
        .bind(model.unwrap_or("default"))
        .bind(&payer.project)
        .bind(payer.job)
        .bind(payer.run)
        .bind(&payer.agent)
        .bind(&payer.user)
        .bind(usage.input)
        .bind(usage.output)
        .bind(usage.cache_read)
        .bind(usage.cache_write)
        .bind(Money((usage.dollars.clamp(0.0, 1e6) * 1e9).round() as i64))
        .execute(tx.db())
        .await?;
    Ok(())
}
