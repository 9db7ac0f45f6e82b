//! What a model's tokens cost. A model with no price is refused, never counted as free.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::table;
use crate::catalog::resources::{self, Resource};
use crate::money::Money;
use crate::people::{Actor, Role};
use crate::store::{Db, Topic, Tx, audit};

pub const MILLION: u64 = 1_000_000;

/// Tokens, each counted under exactly one kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub cache_write_1h: u64,
}

impl Usage {
    pub fn tokens(&self) -> i64 {
        self.prompt().saturating_add(self.output).min(u32::MAX.into()).cast_signed()
    }

    pub fn prompt(&self) -> u64 {
        [self.cache_read, self.cache_write, self.cache_write_1h]
            .into_iter()
            .fold(self.input, u64::saturating_add)
    }
}

/// Dollars for a million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Rates {
    pub input: Money,
    pub output: Money,
    pub cache_read: Money,
    pub cache_write: Money,
    pub cache_write_1h: Money,
}

/// Rates by the size of the prompt: each applies to a whole call from that many tokens on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Price(pub Vec<(u64, Rates)>);

/// Rounds up once, so that the parts of a worst case add up to no less than the whole.
pub fn cost(parts: &[(u64, Money)]) -> Money {
    let exact =
        parts.iter().map(|(tokens, rate)| u128::from(*tokens) * u128::from(rate.0.unsigned_abs()));
    let nanos = exact.fold(0, u128::saturating_add).div_ceil(MILLION.into());
    // Capped well below the integer's limit, so that SQL sums of nonsense from a provider still work.
    Money(nanos.min(1 << 56) as i64)
}

impl Price {
    pub fn of(&self, usage: &Usage) -> Money {
        let rates = self.tiers_within(usage.prompt()).last().unwrap_or_default();
        cost(&[
            (usage.input, rates.input),
            (usage.output, rates.output),
            (usage.cache_read, rates.cache_read),
            (usage.cache_write, rates.cache_write),
            (usage.cache_write_1h, rates.cache_write_1h),
        ])
    }

    /// The dearest input and output rates that a prompt of up to `tokens` can meet.
    pub fn dearest(&self, tokens: u64) -> (Money, Money) {
        self.tiers_within(tokens).fold(
            Default::default(),
            |(input, output): (Money, Money), rates| {
                let kinds =
                    [rates.input, rates.cache_read, rates.cache_write, rates.cache_write_1h];
                (kinds.into_iter().fold(input, Money::max), output.max(rates.output))
            },
        )
    }

    fn tiers_within(&self, tokens: u64) -> impl Iterator<Item = Rates> {
        self.0.iter().take_while(move |(from, _)| *from <= tokens).map(|(_, rates)| *rates)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPrice {
    /// With --resource, * stands for all of its models
    pub model: String,
    /// Dollars for a million input tokens
    #[arg(long, value_name = "USD")]
    pub input: Money,
    /// Dollars for a million output tokens
    #[arg(long, value_name = "USD")]
    pub output: Money,
    /// [default: the input price]
    #[arg(long, value_name = "USD")]
    pub cache_read: Option<Money>,
    /// [default: 1.25 times the input price]
    #[arg(long, value_name = "USD")]
    pub cache_write: Option<Money>,
    /// For the one-hour cache [default: twice the input price]
    #[arg(long, value_name = "USD")]
    pub cache_write_1h: Option<Money>,
    /// Only on this resource, as for a local copy of a model that costs money elsewhere
    #[arg(long)]
    pub resource: Option<String>,
}

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct SetPrice {
    pub model: String,
    pub resource: Option<String>,
    #[sqlx(json)]
    #[serde(flatten)]
    pub rates: Rates,
}

pub async fn set(tx: &mut Tx, actor: &Actor, new: NewPrice) -> Result<SetPrice> {
    actor.require(Role::Admin)?;
    // Anthropic's ratios. A missing rate must not make tokens cheaper than they are.
    let cache_write = new.cache_write.unwrap_or(new.input + Money(new.input.0 / 4));
    let rates = Rates {
        input: new.input,
        output: new.output,
        cache_read: new.cache_read.unwrap_or(new.input),
        cache_write,
        cache_write_1h: new.cache_write_1h.unwrap_or(cache_write.max(new.input + new.input)),
    };
    let resource = resources::resolve(tx.db(), new.resource.as_deref()).await?;
    let price =
        SetPrice { model: crate::spelling::unquoted(&new.model).to_owned(), resource, rates };
    if price.model == "*" && price.resource.is_none() {
        refuse!(Invalid, "price-for-all");
    }
    sqlx::query("INSERT OR REPLACE INTO prices VALUES (?, coalesce(?, ''), ?)")
        .bind(&price.model)
        .bind(&price.resource)
        .bind(Json(rates))
        .execute(tx.db())
        .await?;
    tx.wake(Topic::Catalog);
    audit::record(tx, actor.by(), "price.set", format!("model:{}", price.model), None, &price)
        .await?;
    Ok(price)
}

/// Goes back to the published price.
pub async fn remove(
    tx: &mut Tx,
    actor: &Actor,
    model: &str,
    resource: Option<&str>,
) -> Result<SetPrice> {
    actor.require(Role::Admin)?;
    let resource = resources::resolve(tx.db(), resource).await?.unwrap_or_default();
    let delete = sqlx::query_as::<_, SetPrice>(
        "DELETE FROM prices WHERE model = ? AND resource = ? RETURNING model, nullif(resource, '') AS resource, rates",
    );
    let price = delete
        .bind(model)
        .bind(resource)
        .fetch_optional(tx.db())
        .await?
        .ok_or_else(|| refusal!(NotFound, "price-not-set", model = model))?;
    tx.wake(Topic::Catalog);
    audit::record(tx, actor.by(), "price.remove", format!("model:{}", price.model), None, &price)
        .await
        .map(|()| price)
}

pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<SetPrice>> {
    actor.require(Role::Admin)?;
    let query = sqlx::query_as(
        "SELECT model, nullif(resource, '') AS resource, rates FROM prices ORDER BY model",
    );
    Ok(query.fetch_all(db).await?)
}

/// The price set for this resource, else the one set for all, else the published one.
pub async fn of(db: &mut Db, resource: &Resource, model: &str) -> Result<Price> {
    let query = sqlx::query_scalar(
        "SELECT rates FROM prices WHERE model IN (?, '*') AND resource IN (?, '') ORDER BY resource DESC, model = '*'",
    );
    if let Some(Json(rates)) = query.bind(model).bind(&resource.id).fetch_optional(&mut *db).await?
    {
        return Ok(Price(vec![(0, rates)]));
    }
    let published = table::latest(db, &resource.endpoint, model).await?;
    published.ok_or_else(|| refusal!(Invalid, "price-missing", model = model))
}

pub use table::published;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_rates() -> impl Strategy<Value = Rates> {
        prop::array::uniform5(0..200_000_000_000i64).prop_map(|nanos| {
            let [input, output, cache_read, cache_write, cache_write_1h] = nanos.map(Money);
            Rates { input, output, cache_read, cache_write, cache_write_1h }
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_call_costs_more_than_its_worst_case(
            (short, long) in (any_rates(), any_rates()),
            [input, output, cache_read, cache_write, cache_write_1h, slack] in prop::array::uniform6(0..100_000u64),
        ) {
            let price = Price(vec![(0, short), (200_000, long)]);
            let usage = Usage { input, output, cache_read, cache_write, cache_write_1h };
            let bound = usage.prompt() + slack;
            let (input_rate, output_rate) = price.dearest(bound);
            prop_assert!(price.of(&usage) <= cost(&[(bound, input_rate)]) + cost(&[(output, output_rate)]));
        }
    }
}
