//! Tells people, once, that a budget is nearly spent or that a provider billed more than was held.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;
use serde_json::json;

use super::amount::{Amount, Date};
use super::{Bill, Limit};
use crate::notices;
use crate::store::Tx;
use crate::store::audit::{self, By};
use crate::text::Text;

const NEAR_PERCENT: i128 = 80;

pub struct Alert {
    /// The same for all that would say the same thing.
    key: String,
    action: &'static str,
    text: Text,
    bill: Arc<Bill>,
}

impl Alert {
    /// It comes again in the next period, and after the cap has changed.
    pub fn near(limit: &Limit, spent: i64, today: Date, bill: &Arc<Bill>) -> Option<Self> {
        let cap = limit.cap.as_ref()?;
        let most = cap.most(today);
        let is_near = spent > 0 && i128::from(spent) * 100 >= i128::from(most) * NEAR_PERCENT;
        (is_near && !cap.was_near.swap(true, Ordering::Relaxed)).then(|| Self {
            key: json!([limit.account, cap.unit, cap.period, cap.period.number(today), most])
                .to_string(),
            action: "budget.near",
            text: text!("budget-near", standing = cap.standing(spent, today)),
            bill: bill.clone(),
        })
    }

    /// Once a day for each model.
    pub fn overrun(held: Amount, charged: Amount, today: Date, bill: &Arc<Bill>) -> Option<Self> {
        let (resource, model) = (&bill.payer.resource, &bill.model);
        (charged.usd > held.usd).then(|| Self {
            key: json!([resource, model, today.day]).to_string(),
            action: "budget.overrun",
            text: text!(
                "budget-overrun",
                resource = resource,
                model = model,
                charged = &charged.usd,
                held = &held.usd
            ),
            bill: bill.clone(),
        })
    }

    /// In the transaction that stores the charge, so that a crash neither loses nor repeats it.
    pub async fn raise(&self, tx: &mut Tx) -> Result<()> {
        let note = sqlx::query("INSERT OR IGNORE INTO alerts VALUES (?)").bind(&self.key);
        if note.execute(tx.db()).await?.rows_affected() == 0 {
            return Ok(());
        }
        let payer = &self.bill.payer;
        tracing::warn!("{}", self.text);
        let (subject, project) = (format!("resource:{}", payer.resource), payer.project.as_deref());
        audit::record(
            tx,
            By::SERVICE,
            self.action,
            subject,
            project,
            json!({"said": self.text.to_string()}),
        )
        .await?;
        notices::tell_project(tx, project, payer.job, self.text.clone()).await
    }
}
