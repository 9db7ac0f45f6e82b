//! The limits that a call must fit, and what is said when one is near or reached.

use std::num::NonZeroU32;
use std::sync::atomic::AtomicBool;

use anyhow::Result;

use super::amount::{Amount, Date, Period, Unit};
use super::budgets::Budget;
use super::{Payer, grants};
use crate::catalog::resources::Resource;
use crate::jobs;
use crate::store::Db;
use crate::text::Text;
use crate::workflow::{Remedy, Stop};

#[derive(Debug)]
pub struct Limit {
    pub account: String,
    pub cap: Option<Cap>,
    pub max_concurrency: Option<NonZeroU32>,
}

#[derive(Debug)]
pub struct Cap {
    pub unit: Unit,
    pub period: Period,
    pub amount: i64,
    /// What an admin has added, and the number of the one period that it is for.
    pub top_up: (i64, i64),
    /// None for a job's own.
    pub budget: Option<i64>,
    /// Whose it is.
    pub owner: Text,
    /// Spares asking the database again whether people have been told.
    pub was_near: AtomicBool,
}

impl Cap {
    pub fn most(&self, today: Date) -> i64 {
        let (added, period) = self.top_up;
        self.amount.saturating_add(if period == self.period.number(today) { added } else { 0 })
    }

    pub fn standing(&self, spent: i64, today: Date) -> Text {
        text!(
            "budget-standing",
            owner = self.owner.clone(),
            spent = self.unit.text(spent),
            cap = self.unit.text(self.most(today)),
            period = self.period.text()
        )
    }

    pub fn stop(&self, spent: i64) -> Stop {
        let today = Date::today();
        let standing = self.standing(spent, today);
        let reason = match self.budget {
            Some(budget) => text!("budget-spent", standing = standing, budget = &budget),
            None => text!("budget-job-spent", standing = standing),
        };
        Stop {
            remedy: Remedy::RaiseBudget { budget: self.budget, renews_at: self.period.end(today) },
            ..Stop::new(reason, "")
        }
    }
}

impl Budget {
    pub fn caps(&self) -> impl Iterator<Item = Cap> {
        let amounts = [(Unit::Usd, self.usd.map(|usd| usd.0)), (Unit::Tokens, self.tokens)];
        let top_up = Amount { usd: self.top_up_usd, tokens: self.top_up_tokens };
        amounts.into_iter().filter_map(move |(unit, amount)| {
            Some(Cap {
                unit,
                period: self.period,
                amount: amount?,
                top_up: (unit.of(top_up), self.top_up_for),
                budget: self.id,
                owner: self.owner(),
                was_near: AtomicBool::new(false),
            })
        })
    }

    fn limits(&self) -> impl Iterator<Item = Limit> {
        let capped = self.caps().map(|cap| Limit {
            account: self.account(),
            cap: Some(cap),
            max_concurrency: None,
        });
        capped.chain(Limit::on_calls(self.account(), self.max_concurrency))
    }
}

impl Limit {
    fn on_calls(account: String, most: Option<NonZeroU32>) -> Option<Self> {
        most.map(|_| Self { account, cap: None, max_concurrency: most })
    }
}

/// Every limit that applies, and the accounts that the call is booked to. Each of the payer's scopes
/// has one with or without a budget, so that a budget which is set later counts what was spent before.
pub async fn of(
    db: &mut Db,
    payer: &Payer,
    resource: &Resource,
) -> Result<(Vec<Limit>, Vec<String>)> {
    let (mut budgets, mut accounts) = grants::for_payer(db, payer).await?;
    if let Some(job) = payer.job {
        budgets.push(Budget::of_job(&jobs::get(db, job).await?));
    }
    let limits = budgets.iter().flat_map(Budget::limits);
    let limits: Vec<_> = limits
        .chain(Limit::on_calls(format!("resource:{}", resource.id), resource.max_concurrency))
        .collect();
    accounts.extend(limits.iter().map(|limit| limit.account.clone()));
    accounts.sort();
    accounts.dedup();
    Ok((limits, accounts))
}
