//! The running totals, and the rule that admits a call. Pure.

use std::collections::HashMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::prices::{MILLION, cost};
use crate::clock::DAY;
use crate::money::Money;
use crate::text::Text;

/// A reply shorter than this is not worth its prompt.
const USEFUL_OUTPUT: u64 = 128;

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
}

#[derive(Clone, Debug)]
pub struct Limit {
    pub account: String,
    pub cap: Option<(Money, Period)>,
    pub max_concurrency: Option<NonZeroU32>,
}

/// A call's worst case.
#[derive(Clone, Copy, Debug)]
pub struct Want {
    pub input: Money,
    pub output_tokens: u64,
    /// For a million tokens.
    pub output_rate: Money,
    /// Whether `output_tokens` may be lowered to what the budget has left.
    pub may_lower: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Admission {
    /// `lowered_by` is the limit that `output_tokens` had to be cut for.
    Now { amount: Money, output_tokens: u64, lowered_by: Option<usize> },
    /// Only other calls are in the way, at this limit.
    Wait(usize),
    /// This limit has too little left.
    Never(usize),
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
}

#[derive(Clone, Copy, Debug, Default, sqlx::FromRow)]
pub struct Balance {
    pub total: Money,
    pub month: i64,
    pub month_spent: Money,
    pub day: i64,
    pub day_spent: Money,
    #[sqlx(skip)]
    held: Money,
    #[sqlx(skip)]
    calls: u32,
}

impl Balance {
    /// A clock that steps back does not hand out a period's budget again.
    pub fn spent(&self, period: Period, today: Date) -> Money {
        match period {
            Period::Total => self.total,
            Period::Monthly if self.month >= today.month => self.month_spent,
            Period::Daily if self.day >= today.day => self.day_spent,
            Period::Monthly | Period::Daily => Money::ZERO,
        }
    }
}

#[derive(Default)]
pub struct Book(pub HashMap<String, Balance>);

impl Book {
    pub fn balance(&self, account: &str) -> Balance {
        self.0.get(account).copied().unwrap_or_default()
    }

    pub fn admit(&self, limits: &[Limit], want: Want, today: Date) -> Admission {
        let left = |limit: &Limit| {
            limit.cap.map(|(cap, period)| cap - self.balance(&limit.account).spent(period, today))
        };
        let worst = |tokens| want.input + cost(&[(tokens, want.output_rate)]);
        let mut output_tokens = want.output_tokens;
        let tightest = limits
            .iter()
            .enumerate()
            .filter_map(|(index, limit)| Some((left(limit)?, index)))
            .min();
        let too_tight = tightest.filter(|(left, _)| worst(output_tokens) > *left);
        if let Some((left, index)) = too_tight {
            let for_output =
                u128::try_from((left - want.input).0).unwrap_or(0) * u128::from(MILLION);
            let affordable =
                for_output.checked_div(want.output_rate.0.unsigned_abs().into()).unwrap_or(0);
            output_tokens = affordable.try_into().unwrap_or(u64::MAX).min(output_tokens);
            if !want.may_lower || output_tokens < USEFUL_OUTPUT {
                return Admission::Never(index);
            }
        }
        let (amount, lowered_by) = (worst(output_tokens), too_tight.map(|(_, index)| index));
        let is_full = |limit: &Limit| {
            let balance = self.balance(&limit.account);
            left(limit).is_some_and(|left| balance.held + amount > left)
                || limit.max_concurrency.is_some_and(|most| balance.calls >= most.get())
        };
        limits
            .iter()
            .position(is_full)
            .map_or(Admission::Now { amount, output_tokens, lowered_by }, Admission::Wait)
    }

    pub fn hold(&mut self, account: &str, amount: Money) {
        let balance = self.0.entry(account.to_owned()).or_default();
        balance.held = balance.held + amount;
        balance.calls += 1;
    }

    /// Replaces a hold by its charge, which counts in the period that it is made in.
    pub fn settle(&mut self, account: &str, held: Money, charged: Money, today: Date) {
        let balance = self.0.entry(account.to_owned()).or_default();
        *balance = Balance {
            total: balance.total + charged,
            month: balance.month.max(today.month),
            month_spent: balance.spent(Period::Monthly, today) + charged,
            day: balance.day.max(today.day),
            day_spent: balance.spent(Period::Daily, today) + charged,
            held: balance.held - held,
            calls: balance.calls - 1,
        };
    }

    /// Forgets the accounts that have no call in flight. They can be read back when needed.
    pub fn forget_idle(&mut self) {
        self.0.retain(|_, balance| balance.calls > 0);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const RATE: Money = Money::dollars(15);

    fn limit(account: &str, cap: Money, period: Period) -> Limit {
        Limit {
            account: account.into(),
            cap: Some((cap, period)),
            max_concurrency: NonZeroU32::new(8),
        }
    }

    #[test]
    fn a_small_budget_can_be_spent_almost_to_the_end() {
        let (limits, today) = ([limit("a", Money(100_000_000), Period::Total)], Date::at(0));
        let want = Want {
            input: Money(300_000),
            output_tokens: 32_000,
            output_rate: RATE,
            may_lower: true,
        };
        let mut book = Book::default();
        while let Admission::Now { amount, .. } = book.admit(&limits, want, today) {
            book.hold("a", amount);
            book.settle("a", amount, Money(1_000_000), today);
        }
        assert_eq!(book.balance("a").total, Money(98_000_000));
    }

    #[test]
    fn a_monthly_budget_renews_on_the_first() {
        let date = |text: &str| Date::at(text.parse::<jiff::Timestamp>().unwrap().as_millisecond());
        let mut book = Book::default();
        book.hold("a", RATE);
        book.settle("a", RATE, RATE, date("2026-12-01T00:00:00Z"));
        let spent = |when| book.balance("a").spent(Period::Monthly, date(when));
        assert_eq!(
            (spent("2026-12-31T23:59:59Z"), spent("2027-01-01T00:00:00Z")),
            (RATE, Money::ZERO)
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn spent_plus_held_never_passes_a_cap(
            caps in prop::array::uniform2(0..3_000_000_000i64),
            moves in prop::collection::vec((0..10u8, 0..200_000_000i64, 1..40_000u64, 0..=100i64), 0..300),
        ) {
            let all = [limit("day", Money(caps[0]), Period::Daily), limit("ever", Money(caps[1]), Period::Total)];
            let (mut book, mut open, mut now) = (Book::default(), Vec::new(), 0);
            for (kind, input, tokens, percent) in moves {
                let today = Date::at(now);
                let limits = &all[..1 + tokens as usize % 2];
                let want = Want { input: Money(input), output_tokens: tokens, output_rate: RATE, may_lower: kind % 2 == 0 };
                match (kind, book.admit(limits, want, today)) {
                    (0, _) => now += DAY,
                    (1..5, _) if !open.is_empty() => {
                        let (limits, held): (&[Limit], Money) = open.swap_remove(tokens as usize % open.len());
                        limits.iter().for_each(|limit| book.settle(&limit.account, held, Money(held.0 * percent / 100), today));
                    }
                    (_, Admission::Now { amount, output_tokens, .. }) => {
                        prop_assert!(output_tokens <= tokens && amount >= want.input + cost(&[(output_tokens, RATE)]));
                        limits.iter().for_each(|limit| book.hold(&limit.account, amount));
                        open.push((limits, amount));
                    }
                    (_, Admission::Wait(_)) => prop_assert!(!open.is_empty(), "it would wait for ever"),
                    (_, Admission::Never(_)) => {}
                }
                for limit in &all {
                    let ((cap, period), balance) = (limit.cap.unwrap(), book.balance(&limit.account));
                    prop_assert!(balance.spent(period, Date::at(now)) + balance.held <= cap && balance.calls <= 8);
                }
            }
        }
    }
}
