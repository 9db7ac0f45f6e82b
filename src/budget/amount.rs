//! What budgets count: dollars and tokens, by the day, by the month or for ever.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

use crate::clock::DAY;
use crate::money::Money;
use crate::text::Text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "(i64, i64)", from = "(i64, i64)")]
pub struct Amount {
    pub usd: Money,
    pub tokens: i64,
}

impl From<Amount> for (i64, i64) {
    fn from(amount: Amount) -> Self {
        (amount.usd.0, amount.tokens)
    }
}

impl From<(i64, i64)> for Amount {
    fn from((nanos, tokens): (i64, i64)) -> Self {
        Self { usd: Money(nanos), tokens }
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { usd: self.usd + other.usd, tokens: self.tokens.saturating_add(other.tokens) }
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { usd: self.usd - other.usd, tokens: self.tokens.saturating_sub(other.tokens) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Usd,
    Tokens,
}

impl Unit {
    /// In nano-dollars or tokens.
    pub fn of(self, amount: Amount) -> i64 {
        match self {
            Self::Usd => amount.usd.0,
            Self::Tokens => amount.tokens,
        }
    }

    pub fn text(self, count: i64) -> Text {
        match self {
            Self::Usd => text!("amount-usd", amount = &Money(count)),
            Self::Tokens => text!("amount-tokens", amount = &count),
        }
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    sqlx::Type,
    clap::ValueEnum,
    utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(rename_all = "lowercase")]
pub enum Period {
    Total,
    Daily,
    #[default]
    Monthly,
}

impl Period {
    pub fn text(self) -> Text {
        match self {
            Self::Total => text!("period-total"),
            Self::Daily => text!("period-daily"),
            Self::Monthly => text!("period-monthly"),
        }
    }

    /// Tells the one that `date` is in from all others.
    pub fn number(self, date: Date) -> i64 {
        match self {
            Self::Total => 0,
            Self::Daily => date.day,
            Self::Monthly => date.month,
        }
    }

    /// When the one that `date` is in ends.
    pub fn end(self, date: Date) -> Option<i64> {
        let today = jiff::tz::Offset::UTC
            .to_datetime(jiff::Timestamp::from_millisecond(date.day * DAY).ok()?);
        let days_after = match self {
            Self::Total => return None,
            Self::Daily => 0,
            Self::Monthly => today.days_in_month() - today.day(),
        };
        Some((date.day + i64::from(days_after) + 1) * DAY)
    }
}

/// A day and its month, counted from 1970 in UTC.
#[derive(Clone, Copy, Debug)]
pub struct Date {
    pub month: i64,
    pub day: i64,
}

impl Date {
    pub fn at(millis: i64) -> Self {
        let time = jiff::tz::Offset::UTC
            .to_datetime(jiff::Timestamp::from_millisecond(millis).unwrap_or_default());
        Self {
            month: (i64::from(time.year()) - 1970) * 12 + i64::from(time.month()),
            day: millis / DAY,
        }
    }

    pub fn today() -> Self {
        Self::at(crate::clock::now())
    }
}

/// A number of tokens as people type it: `2000000`, `2,000,000`, `500k` or `1.5M`.
pub fn tokens(typed: &str) -> Result<i64, &'static str> {
    let typed = typed.trim().to_lowercase();
    let scale = [('k', 1e3), ('m', 1e6), ('b', 1e9)]
        .into_iter()
        .find(|(letter, _)| typed.ends_with(*letter));
    let count = match scale {
        Some((letter, scale)) => {
            typed.trim_end_matches(letter).parse::<f64>().ok().map(|count| (count * scale).round())
        }
        None if typed.split(',').skip(1).all(|group| group.len() == 3) => {
            typed.replace([',', '_'], "").parse::<u64>().ok().map(|count| count as f64)
        }
        None => None,
    };
    count
        .filter(|count| (0.0..1e15).contains(count))
        .map(|count| count as i64)
        .ok_or("write tokens as 2000000, 500k or 1.5M")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_tokens_as_people_type_them() {
        assert_eq!(["1500000", "1,500,000", " 1.5M", "1500k"].map(tokens), [Ok(1_500_000); 4]);
        assert!(
            ["1,5", "1.500", "1,5M", "-1k", "$5", "nank", ""]
                .map(tokens)
                .iter()
                .all(Result::is_err)
        );
    }

    #[test]
    fn a_period_ends_at_midnight_in_utc() {
        let at = |text: &str| text.parse::<jiff::Timestamp>().unwrap().as_millisecond();
        let ends = [Period::Daily, Period::Monthly, Period::Total]
            .map(|period| period.end(Date::at(at("2028-02-28T23:59:59Z"))));
        assert_eq!(
            ends,
            [Some(at("2028-02-29T00:00:00Z")), Some(at("2028-03-01T00:00:00Z")), None]
        );
    }
}
