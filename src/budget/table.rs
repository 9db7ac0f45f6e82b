//! Published prices, from the genai-prices table.
//!
//! That crate prices calls in floating point and does not show its rates. They are read
//! back here by pricing chosen calls, so that all accounting stays in integers.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use genai_prices::{Calculator, PriceRequest, Usage, UsageKey};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::prices::{MILLION, Price, Rates};
use crate::money::Money;
use crate::people::{Actor, Role};
use crate::store::{Db, Store, Topic, audit};
use crate::{http, secrets, workers};

const MAX_TABLE: usize = 32 << 20;
const LONGEST_PROMPT: u64 = 10 * MILLION;
/// Tokens of each kind in a chosen call. No tier starts below this.
const SAMPLE: u64 = 1000;
const MOST_TIERS: usize = 8;

/// The stored table, by its digest.
static DECODED: Mutex<Option<(String, Arc<Calculator>)>> = Mutex::new(None);

#[derive(Debug, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Refresh {
    /// A copy of the table [default: its maintainers' own]
    #[arg(long, value_name = "URL")]
    pub from: Option<String>,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Refreshed {
    pub from: String,
    pub models: usize,
    pub sha256: String,
}

/// Downloads the table. One that cannot be used changes nothing.
pub async fn refresh(store: &Store, actor: &Actor, wanted: Refresh) -> Result<Refreshed> {
    actor.require(Role::Admin)?;
    let unusable = |cause: String| {
        refusal!(Unavailable, "price-table-unusable", cause = crate::clip::line(&cause, 300))
    };
    let url = http::web_url(wanted.from.as_deref().unwrap_or(genai_prices::REMOTE_DATA_URL))
        .map_err(|cause| unusable(cause.into()))?;
    let answer = http::client_for(&url)
        .timeout(Duration::from_secs(60))
        .build()?
        .get(url.clone())
        .send()
        .await;
    let answer = answer
        .and_then(reqwest::Response::error_for_status)
        .map_err(|error| unusable(channels::root_cause(&error)))?;
    let json =
        http::read_body(answer, MAX_TABLE).await.map_err(|error| unusable(error.to_string()))?;
    let json = String::from_utf8_lossy(&json).trim_start_matches('\u{feff}').to_owned();
    let table = Calculator::from_json(&json).map_err(|error| unusable(error.to_string()))?;
    let models = table.providers().map(|provider| provider.models().count()).sum();
    if models == 0 {
        return Err(unusable("it lists no model".into()));
    }
    let (refreshed, mut tx) = (
        Refreshed { from: url.into(), models, sha256: secrets::digest(&json) },
        store.write().await?,
    );
    let replace = sqlx::query("DELETE FROM price_table; INSERT INTO price_table VALUES (?, ?)");
    replace.bind(&refreshed.sha256).bind(json.as_bytes()).execute(tx.db()).await?;
    tx.wake(Topic::Catalog);
    audit::record(&mut tx, actor.by(), "price.refresh", "prices", None, &refreshed).await?;
    tx.commit().await.map(|()| refreshed)
}

/// From the table that was last downloaded, or else the built-in one.
pub(super) async fn latest(db: &mut Db, endpoint: &str, model: &str) -> Result<Option<Price>> {
    let known = DECODED.lock().clone();
    let stored = sqlx::query_as::<_, (String, Option<Vec<u8>>)>(
        "SELECT digest, iif(digest IS ?, NULL, json) FROM price_table",
    );
    let stored = stored.bind(known.as_ref().map(|(digest, _)| digest)).fetch_optional(db).await?;
    let (endpoint, model) = (endpoint.to_owned(), model.to_owned());
    workers::blocking(move || {
        let table = match stored {
            Some((digest, Some(json))) => {
                Some(DECODED.lock().insert((digest, Calculator::from_json(json)?.into())).clone())
            }
            Some(_) => known,
            None => None,
        };
        Ok(table
            .and_then(|(_, table)| read(&table, &endpoint, &model))
            .or_else(|| published(&endpoint, &model)))
    })
    .await
}

/// Decodes the built-in table on first use, which takes tens of milliseconds.
pub fn published(endpoint: &str, model: &str) -> Option<Price> {
    read(Calculator::bundled(), endpoint, model)
}

fn read(table: &Calculator, endpoint: &str, model: &str) -> Option<Price> {
    let at = |prompt| rates_at(table, endpoint, model, prompt);
    let (first, last) = (at(SAMPLE)?, at(LONGEST_PROMPT)?);
    // The table also lists models that are billed by the second or the picture.
    if first.input == Money::ZERO && first.output == Money::ZERO {
        return None;
    }
    let (mut tiers, mut current, mut from) = (vec![(0, first)], first, SAMPLE);
    while current != last && tiers.len() < MOST_TIERS {
        let mut to = LONGEST_PROMPT;
        while to - from > 1 {
            let middle = from.midpoint(to);
            if at(middle)? == current { from = middle } else { to = middle }
        }
        (current, from) = (at(to)?, to);
        tiers.push((from, current));
    }
    Some(Price(tiers))
}

fn rates_at(table: &Calculator, endpoint: &str, model: &str, prompt: u64) -> Option<Rates> {
    let total = |kinds: &[UsageKey]| {
        let counts = kinds.iter().map(|kind| (kind.clone(), SAMPLE as f64));
        let usage: Usage = counts.chain([(UsageKey::INPUT_TOKENS, prompt as f64)]).collect();
        let request = || PriceRequest::new(model, &usage);
        // An endpoint that the table does not know may be a proxy for one that it does.
        let priced = table.calculate(&request().with_provider_api_url(endpoint));
        Some(priced.or_else(|_| table.calculate(&request())).ok()?.total_price)
    };
    let plain = total(&[])?;
    let input = plain / prompt as f64;
    // Cached tokens are part of the prompt, so each displaces a plain one.
    let instead = |kinds| Some(input + (total(kinds)? - plain) / SAMPLE as f64);
    // Rounded to a millionth of a dollar for a million tokens, which is above the arithmetic's noise.
    let rate = |per_token: f64| Money((per_token * 1e12).round() as i64 * 1000);
    Some(Rates {
        input: rate(input),
        output: rate((total(&[UsageKey::OUTPUT_TOKENS])? - plain) / SAMPLE as f64),
        cache_read: rate(instead(&[UsageKey::CACHE_READ_TOKENS])?),
        cache_write: rate(instead(&[UsageKey::CACHE_WRITE_TOKENS])?),
        cache_write_1h: rate(instead(&[
            UsageKey::CACHE_WRITE_TOKENS,
            UsageKey::CACHE_WRITE_1H_TOKENS,
        ])?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_back_every_rate_and_tier() {
        let rates = |dollars: [&str; 5]| {
            let [input, output, cache_read, cache_write, cache_write_1h] =
                dollars.map(|rate| rate.parse().unwrap());
            Rates { input, output, cache_read, cache_write, cache_write_1h }
        };
        let expected = Price(vec![
            (0, rates(["3", "15", "0.3", "3.75", "6"])),
            (200_001, rates(["6", "22.5", "0.6", "7.5", "12"])),
        ]);
        for endpoint in ["https://api.anthropic.com", "https://proxy.example.com"] {
            assert_eq!(published(endpoint, "claude-sonnet-4-5-20250929"), Some(expected.clone()));
        }
    }

    #[test]
    fn an_unknown_model_has_no_price() {
        assert_eq!(published("https://api.openai.com", "no-such-model"), None);
    }
}
