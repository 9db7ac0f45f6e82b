//! The one task that owns the balances.
//!
//! It commits whatever holds and charges are waiting as one batch, and hands a hold out
//! only after that commit.

use std::collections::{BTreeSet, HashSet};
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::sync::{mpsc, oneshot};

use super::alerts::Alert;
use super::amount::Date;
use super::book::{Admission, Book};
use super::{Amount, Bill, Charge, Limit, Precision, Usage, Want, ledger};
use crate::store::Store;
use crate::workers;

const MOST_ACCOUNTS_IN_MEMORY: usize = 4096;
/// A charge waits this long for a hold to share its commit. Its own hold covers it until then.
const LINGER: Duration = Duration::from_millis(2);
/// Charges between additions to the daily sums.
const SUM_AFTER: usize = 500;

#[derive(Clone)]
pub struct Bank(mpsc::UnboundedSender<Order>);

/// The limit that has too little left for a call.
#[derive(Clone, Copy, Debug)]
pub struct Shortfall {
    pub limit: usize,
    /// In that limit's unit.
    pub spent: i64,
}

/// Money set aside for one call. Dropping it unsettled releases it, unless it [`is_spent`](Self::is_spent).
pub struct Hold {
    pub amount: Amount,
    pub output_tokens: u64,
    pub lowered_by: Option<Shortfall>,
    pub(super) id: i64,
    pub(super) bill: Arc<Bill>,
    limits: Arc<[Limit]>,
    charge: Option<Charge>,
    bank: Bank,
}

enum Order {
    Hold(Application),
    Settle { id: i64, held: Amount, bill: Arc<Bill>, limits: Arc<[Limit]>, charge: Option<Charge> },
    Flush { until_idle: bool, done: oneshot::Sender<()> },
}

struct Application {
    limits: Arc<[Limit]>,
    bill: Arc<Bill>,
    want: Want,
    answer: oneshot::Sender<Result<Hold, Shortfall>>,
}

impl Hold {
    /// From now on the provider may be billing, so losing track of the call costs the whole hold.
    pub fn is_spent(&mut self) {
        self.charge = Some(Charge {
            usage: Usage::default(),
            amount: self.amount,
            precision: Precision::Orphaned,
        });
    }

    /// `None` for a call that cost nothing.
    pub fn settle(mut self, charge: Option<Charge>) {
        self.charge = charge;
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        // If the bank is gone, the stored hold is charged at the next start.
        let _ = self.bank.0.send(Order::Settle {
            id: self.id,
            held: self.amount,
            bill: self.bill.clone(),
            limits: self.limits.clone(),
            charge: self.charge,
        });
    }
}

impl Bank {
    /// Also returns the bank's task, which first charges the holds that a crash left behind.
    pub async fn open(store: Store) -> Result<(Self, impl Future<Output = ()>)> {
        let (sender, orders) = mpsc::unbounded_channel();
        let bank = Self(sender);
        let orphans = ledger::holds(&mut *store.read().await?).await?;
        let mut teller = Teller { store, bank: bank.clone(), work: Work::default() };
        for (id, amount, bill) in orphans {
            teller.load(&bill.accounts).await?;
            teller.work.last_id = teller.work.last_id.max(id);
            teller.hold(id, amount.0, Arc::new(bill.0), Arc::default()).is_spent();
        }
        Ok((bank, teller.run(orders)))
    }

    /// Waits while only other calls are in the way.
    pub async fn hold(
        &self,
        limits: Arc<[Limit]>,
        bill: Arc<Bill>,
        want: Want,
    ) -> Result<Result<Hold, Shortfall>> {
        let (answer, answered) = oneshot::channel();
        let _ = self.0.send(Order::Hold(Application { limits, bill, want, answer }));
        answered.await.map_err(|_| anyhow!("a hold could not be recorded"))
    }

    /// Returns once the charges made so far can be read from the database.
    pub async fn flush(&self) {
        self.wait(false).await;
    }

    /// Returns once no call is in flight and every charge is stored.
    pub async fn drain(&self) {
        self.wait(true).await;
    }

    async fn wait(&self, until_idle: bool) {
        let (done, finished) = oneshot::channel();
        let _ = self.0.send(Order::Flush { until_idle, done });
        let _ = finished.await;
    }
}

struct Teller {
    store: Store,
    bank: Bank,
    work: Work,
}

#[derive(Default)]
struct Work {
    book: Book,
    last_id: i64,
    open_holds: usize,
    waiting: Vec<Application>,
    /// In the book, but not yet in the database.
    settled: Vec<(i64, Option<Charge>)>,
    changed: BTreeSet<String>,
    alerts: Vec<Alert>,
    /// It starts at zero, which sums what the last service left.
    until_sum: usize,
    flushes: Vec<(bool, oneshot::Sender<()>)>,
}

impl Teller {
    async fn run(mut self, mut orders: mpsc::UnboundedReceiver<Order>) {
        let mut batch = Vec::new();
        loop {
            if self.work.settled.is_empty() || !orders.is_empty() {
                orders.recv_many(&mut batch, 4096).await;
            }
            batch.drain(..).for_each(|order| self.accept(order));
            let is_awaited = |work: &Work| !work.waiting.is_empty() || !work.flushes.is_empty();
            let deadline = tokio::time::Instant::now() + LINGER;
            while !is_awaited(&self.work)
                && let Ok(Some(order)) = tokio::time::timeout_at(deadline, orders.recv()).await
            {
                self.accept(order);
            }
            // Charges stay queued for the next pass. Applications are turned away.
            if let Err(error) = self.pass().await {
                workers::pause("the ledger", &error).await;
            }
        }
    }

    fn accept(&mut self, order: Order) {
        let work = &mut self.work;
        match order {
            Order::Hold(application) => work.waiting.push(application),
            Order::Flush { until_idle, done } => work.flushes.push((until_idle, done)),
            Order::Settle { id, held, bill, limits, charge } => {
                let (charged, today) =
                    (charge.map(|charge| charge.amount).unwrap_or_default(), Date::today());
                for account in &bill.accounts {
                    work.book.settle(account, held, charged, today);
                    if !work.changed.contains(account) {
                        work.changed.insert(account.clone());
                    }
                }
                let near = limits.iter().filter_map(|limit| {
                    Alert::near(limit, work.book.spent(limit, today), today, &bill)
                });
                work.alerts.extend(near.chain(Alert::overrun(held, charged, today, &bill)));
                work.open_holds -= 1;
                work.settled.push((id, charge));
            }
        }
    }

    async fn pass(&mut self) -> Result<()> {
        let admitted = self.admit().await?;
        if !admitted.is_empty() || !self.work.settled.is_empty() {
            let holds: Vec<_> = admitted.iter().map(|(hold, _)| hold).collect();
            self.commit(&holds).await?;
        }
        for (hold, answer) in admitted {
            let _ = answer.send(Ok(hold));
        }
        let work = &mut self.work;
        for (_, done) in
            work.flushes.extract_if(.., |(until_idle, _)| !*until_idle || work.open_holds == 0)
        {
            let _ = done.send(());
        }
        if work.book.0.len() > MOST_ACCOUNTS_IN_MEMORY {
            work.book.forget_idle();
        }
        Ok(())
    }

    async fn admit(&mut self) -> Result<Vec<(Hold, oneshot::Sender<Result<Hold, Shortfall>>)>> {
        let today = Date::today();
        // Accounts that an earlier application waits on. Later ones queue behind it, or it could starve.
        let (mut admitted, mut queues) = (Vec::new(), HashSet::new());
        for application in
            take(&mut self.work.waiting).into_iter().filter(|waiting| !waiting.answer.is_closed())
        {
            self.load(&application.bill.accounts).await?;
            let limits = &application.limits;
            let shortfall = |limit: usize| Shortfall {
                limit,
                spent: self.work.book.spent(&limits[limit], today),
            };
            match self.work.book.admit(limits, application.want, today) {
                Admission::Never(limit) => drop(application.answer.send(Err(shortfall(limit)))),
                Admission::Wait(limit) => {
                    queues.insert(limits[limit].account.clone());
                    self.work.waiting.push(application);
                }
                Admission::Now { .. }
                    if limits.iter().any(|limit| queues.contains(&limit.account)) =>
                {
                    self.work.waiting.push(application);
                }
                Admission::Now { amount, output_tokens, lowered_by } => {
                    let lowered_by = lowered_by.map(shortfall);
                    self.work.last_id += 1;
                    let mut hold =
                        self.hold(self.work.last_id, amount, application.bill, application.limits);
                    (hold.output_tokens, hold.lowered_by) = (output_tokens, lowered_by);
                    admitted.push((hold, application.answer));
                }
            }
        }
        Ok(admitted)
    }

    fn hold(&mut self, id: i64, amount: Amount, bill: Arc<Bill>, limits: Arc<[Limit]>) -> Hold {
        bill.accounts.iter().for_each(|account| self.work.book.hold(account, amount));
        self.work.open_holds += 1;
        Hold {
            amount,
            output_tokens: 0,
            lowered_by: None,
            id,
            bill,
            limits,
            charge: None,
            bank: self.bank.clone(),
        }
    }

    async fn load(&mut self, accounts: &[String]) -> Result<()> {
        for account in accounts {
            if !self.work.book.0.contains_key(account) {
                let balance = ledger::balance(&mut *self.store.read().await?, account).await?;
                self.work.book.0.insert(account.clone(), balance);
            }
        }
        Ok(())
    }

    async fn commit(&mut self, holds: &[&Hold]) -> Result<()> {
        let work = &mut self.work;
        let mut tx = self.store.write_quickly().await?;
        let balances: Vec<_> = work
            .changed
            .iter()
            .map(|account| (account.as_str(), work.book.balance(account)))
            .collect();
        ledger::write(tx.db(), holds, &work.settled, &balances).await?;
        for alert in &work.alerts {
            alert.raise(&mut tx).await?;
        }
        let until_sum = work.until_sum.checked_sub(work.settled.len());
        if until_sum.is_none() {
            ledger::sum_up(tx.db()).await?;
        }
        tx.commit().await?;
        work.until_sum = until_sum.unwrap_or(SUM_AFTER);
        work.alerts.clear();
        work.settled.clear();
        work.changed.clear();
        Ok(())
    }
}
