//! The running totals, and the rule that admits a call. Pure.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::amount::{Amount, Date, Period, Unit};
use super::limits::Limit;
use super::prices::{MILLION, cost};
use crate::money::Money;

/// A reply shorter than this is not worth its prompt.
const USEFUL_OUTPUT: u64 = 128;

/// A call's worst case.
#[derive(Clone, Copy, Debug, Default)]
pub struct Want {
    pub input: Amount,
    pub output_tokens: u64,
    /// For a million tokens.
    pub output_rate: Money,
    /// Whether `output_tokens` may be lowered to what the budget has left.
    pub may_lower: bool,
}

impl Want {
    fn with_output(&self, tokens: u64) -> Amount {
        self.input
            + Amount { usd: cost(&[(tokens, self.output_rate)]), tokens: tokens.cast_signed() }
    }

    /// How much output is left room for, if the input is.
    fn output_within(&self, unit: Unit, left: i64) -> Option<u64> {
        let left = u64::try_from(left.saturating_sub(unit.of(self.input))).ok()?;
        Some(match unit {
            Unit::Tokens => left,
            Unit::Usd => (u128::from(left) * u128::from(MILLION))
                .checked_div(self.output_rate.0.unsigned_abs().into())
                .and_then(|tokens| tokens.try_into().ok())
                .unwrap_or(u64::MAX),
        })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Admission {
    /// `lowered_by` is the limit that `output_tokens` had to be cut for.
    Now { amount: Amount, output_tokens: u64, lowered_by: Option<usize> },
    /// Only other calls are in the way, at this limit.
    Wait(usize),
    /// This limit has too little left.
    Never(usize),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Balance {
    total: Amount,
    /// The latest in which something was spent, and how much.
    month: (i64, Amount),
    day: (i64, Amount),
    #[serde(skip)]
    held: Amount,
    #[serde(skip)]
    calls: u32,
}

impl Balance {
    /// A clock that steps back does not hand out a period's budget again.
    pub fn spent(&self, period: Period, today: Date) -> Amount {
        match period {
            Period::Total => self.total,
            Period::Monthly if self.month.0 >= today.month => self.month.1,
            Period::Daily if self.day.0 >= today.day => self.day.1,
            Period::Monthly | Period::Daily => Amount::default(),
        }
    }
}

#[derive(Default)]
pub struct Book(pub HashMap<String, Balance>);

impl Book {
    pub fn balance(&self, account: &str) -> Balance {
        self.0.get(account).copied().unwrap_or_default()
    }

    /// In the unit and the period of the limit's cap.
    pub fn spent(&self, limit: &Limit, today: Date) -> i64 {
        limit
            .cap
            .as_ref()
            .map_or(0, |cap| cap.unit.of(self.balance(&limit.account).spent(cap.period, today)))
    }

    pub fn admit(&self, limits: &[Limit], want: Want, today: Date) -> Admission {
        let left = |limit: &Limit| {
            limit.cap.as_ref().map(|cap| (cap.unit, cap.most(today) - self.spent(limit, today)))
        };
        let rooms = limits.iter().enumerate().filter_map(|(index, limit)| {
            left(limit).map(|(unit, left)| (want.output_within(unit, left), index))
        });
        let (output_tokens, lowered_by) = match rooms
            .min()
            .filter(|(room, _)| *room < Some(want.output_tokens))
        {
            None => (want.output_tokens, None),
            Some((Some(room @ USEFUL_OUTPUT..), index)) if want.may_lower => (room, Some(index)),
            Some((_, index)) => return Admission::Never(index),
        };
        let amount = want.with_output(output_tokens);
        let is_full = |limit: &Limit| {
            let balance = self.balance(&limit.account);
            left(limit).is_some_and(|(unit, left)| unit.of(balance.held + amount) > left)
                || limit.max_concurrency.is_some_and(|most| balance.calls >= most.get())
        };
        limits
            .iter()
            .position(is_full)
            .map_or(Admission::Now { amount, output_tokens, lowered_by }, Admission::Wait)
    }

    /// The account must be in the book, as it then stays until the hold is settled.
    pub fn hold(&mut self, account: &str, amount: Amount) {
        let balance = self.0.get_mut(account).expect("a loaded account");
        balance.held = balance.held + amount;
        balance.calls += 1;
    }

    /// Replaces a hold by its charge, which counts in the period that it is made in.
    pub fn settle(&mut self, account: &str, held: Amount, charged: Amount, today: Date) {
        let balance = self.0.get_mut(account).expect("an account with a hold");
        *balance = Balance {
            total: balance.total + charged,
            month: (
                balance.month.0.max(today.month),
                balance.spent(Period::Monthly, today) + charged,
            ),
            day: (balance.day.0.max(today.day), balance.spent(Period::Daily, today) + charged),
            held: balance.held - held,
            calls: balance.calls - 1,
        };
    }

    /// Forgets the accounts that have no call in flight. They can be read back when needed.
    pub fn forget_idle(&mut self) {
        self.0.retain(|_, balance| balance.calls > 0);
    }
}
