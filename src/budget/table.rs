//! Published prices, from the genai-prices table.
//!
//! That crate prices calls in floating point and does not show its rates. They are read
//! back here by pricing chosen calls, so that all accounting stays in integers.

use genai_prices::{PriceRequest, Usage, UsageKey};

use super::prices::{MILLION, Price, Rates};
use crate::money::Money;

const LONGEST_PROMPT: u64 = 10 * MILLION;
/// Tokens of each kind in a chosen call. No tier starts below this.
const SAMPLE: u64 = 1000;
const MOST_TIERS: usize = 8;

/// Decodes the table on first use, which takes tens of milliseconds.
pub fn published(endpoint: &str, model: &str) -> Option<Price> {
    let at = |prompt| rates_at(endpoint, model, prompt);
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

fn rates_at(endpoint: &str, model: &str, prompt: u64) -> Option<Rates> {
    let total = |kinds: &[UsageKey]| {
        let counts = kinds.iter().map(|kind| (kind.clone(), SAMPLE as f64));
        let usage: Usage = counts.chain([(UsageKey::INPUT_TOKENS, prompt as f64)]).collect();
        let request = || PriceRequest::new(model, &usage);
        // An endpoint that the table does not know may be a proxy for one that it does.
        let priced = genai_prices::calculate(&request().with_provider_api_url(endpoint));
        Some(priced.or_else(|_| genai_prices::calculate(&request())).ok()?.total_price)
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
