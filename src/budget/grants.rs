//! Who may use a resource. A grant is a budget on that resource.

use std::num::NonZeroU32;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::budgets::{self, Budget, Terms};
use super::{Payer, Period, Scope, amount};
use crate::catalog::resources;
use crate::money::Money;
use crate::people::{Actor, Role};
use crate::store::{Db, Tx};

pub const DEFAULT_BUDGET: Money = Money::dollars(100);

#[derive(Debug, Default, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    pub resource: String,
    /// project:ID, team:ID, user:NAME, agent:ID or installation
    pub scope: String,
    /// [default: 100, unless the budget is in tokens]
    #[arg(long, visible_alias = "usd", value_name = "USD")]
    pub budget_usd: Option<Money>,
    /// Input, output and cached tokens together
    #[arg(long, visible_alias = "tokens", value_name = "N", value_parser = amount::tokens)]
    pub budget_tokens: Option<i64>,
    /// When the budget renews, in UTC [default: monthly]
    #[arg(long, ignore_case = true)]
    pub period: Option<Period>,
    /// Requests beyond this many wait their turn
    #[arg(long, value_name = "N")]
    #[schema(value_type = Option<u32>)]
    pub max_concurrency: Option<NonZeroU32>,
}

/// Adds a grant, or changes what is named in one that exists. What it has spent still counts.
pub async fn put(tx: &mut Tx, actor: &Actor, new: NewGrant) -> Result<Budget> {
    actor.require(Role::Admin)?;
    let resource = resources::named(tx.db(), &new.resource).await?.id;
    let scope = Scope::resolve(tx.db(), actor, &new.scope).await?;
    let known = sqlx::query_as("SELECT * FROM budgets WHERE resource = ? AND scope = ?");
    let grant = known
        .bind(&resource)
        .bind(scope.to_string())
        .fetch_optional(tx.db())
        .await?
        .unwrap_or_else(|| Budget {
            resource: Some(resource),
            usd: new.budget_tokens.is_none().then_some(DEFAULT_BUDGET),
            ..Budget::new(scope.to_string())
        });
    // Or adding a daily limit would end the monthly one.
    if let Some(id) = grant.id.filter(|_| new.period.is_some_and(|period| period != grant.period)) {
        refuse!(Conflict, "grant-other-period", id = &id, scope = grant.scope);
    }
    let terms = Terms {
        usd: new.budget_usd,
        tokens: new.budget_tokens,
        period: new.period,
        max_concurrency: new.max_concurrency,
    };
    budgets::save(tx, actor, "grant.add", grant, terms).await
}

pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<Budget>> {
    Ok(budgets::list(db, actor)
        .await?
        .into_iter()
        .filter(|budget| budget.resource.is_some())
        .collect())
}

/// Every budget that applies, and the payer's scopes. With no grant among them, the resource cannot be used.
pub async fn for_payer(db: &mut Db, payer: &Payer) -> Result<(Vec<Budget>, Vec<String>)> {
    let scopes = payer.scopes(db).await?;
    let query = sqlx::query_as(
        "SELECT * FROM budgets WHERE scope IN (SELECT value FROM json_each(?2)) AND coalesce(resource, ?1) = ?1",
    );
    let budgets: Vec<Budget> =
        query.bind(&payer.resource).bind(Json(&scopes)).fetch_all(db).await?;
    if budgets.iter().all(|budget| budget.resource.is_none()) {
        refuse!(Denied, "grant-missing", resource = &payer.resource, scope = &scopes[0]);
    }
    Ok((budgets, scopes))
}
