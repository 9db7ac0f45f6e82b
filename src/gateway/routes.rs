//! Works out where a call goes, what it costs and which limits it meets, and remembers that
//! until the catalog changes.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use super::upstream::{Clients, Upstream};
use super::{Caller, keys};
use crate::budget::{Bill, Limit, Payer, Period, Price, Shortfall, grants, ledger, prices};
use crate::catalog::resources;
use crate::jobs;
use crate::money::Money;
use crate::store::{Store, Topic};
use crate::workflow::{Remedy, Stop};

/// Key files and published prices change without a commit.
const KEPT_FOR: Duration = Duration::from_secs(60);
const MOST_KEPT: usize = 4096;

pub struct Route {
    pub upstream: Upstream,
    pub price: Price,
    pub bill: Arc<Bill>,
    pub limits: Arc<[Limit]>,
    /// For each limit that has a cap, the scope of its grant. The job's own cap has none.
    scopes: Vec<Option<String>>,
}

impl Route {
    pub fn stop(&self, shortfall: &Shortfall) -> Stop {
        let (cap, period) =
            self.limits[shortfall.limit].cap.unwrap_or((Money::ZERO, Period::Total));
        let (spent, resource) = (&shortfall.spent, &self.bill.payer.resource);
        match &self.scopes[shortfall.limit] {
            Some(scope) => {
                let reason = text!(
                    "budget-grant-spent",
                    spent = spent,
                    cap = &cap,
                    period = period.text(),
                    resource = resource,
                    scope = scope
                );
                Stop::new(reason, "")
            }
            None => Stop {
                remedy: Remedy::RaiseBudget,
                ..Stop::new(text!("budget-job-spent", spent = spent, cap = &cap), "")
            },
        }
    }
}

pub struct Routes {
    store: Store,
    clients: Clients,
    holders: Cache<String, Caller>,
    routes: Cache<(Payer, String), Route>,
}

impl Routes {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            clients: Clients::default(),
            holders: Cache(Mutex::default()),
            routes: Cache(Mutex::default()),
        }
    }

    pub async fn key_holder(&self, digest: String) -> Result<Arc<Caller>> {
        let look_up =
            async { Ok(Caller::new(keys::payer(&mut *self.store.read().await?, &digest).await?)) };
        self.holders.get(&self.store, digest.clone(), look_up).await
    }

    /// For the calls that are free. They still need a grant.
    pub async fn upstream(&self, payer: &Payer) -> Result<Upstream> {
        let mut db = self.store.read().await?;
        grants::for_payer(&mut db, payer).await?;
        Upstream::new(&resources::named(&mut db, &payer.resource).await?, &self.clients)
    }

    pub async fn find(&self, payer: &Payer, model: &str) -> Result<Arc<Route>> {
        self.routes
            .get(&self.store, (payer.clone(), model.to_owned()), self.look_up(payer, model))
            .await
    }

    async fn look_up(&self, payer: &Payer, model: &str) -> Result<Arc<Route>> {
        let mut db = self.store.read().await?;
        let resource = resources::named(&mut db, &payer.resource).await?;
        let grants = grants::for_payer(&mut db, payer).await?;
        let (mut limits, mut scopes): (Vec<_>, Vec<_>) =
            grants.into_iter().map(|grant| (grant.limit(), Some(grant.scope))).unzip();
        if let Some(job) = payer.job {
            let cap = Some((jobs::get(&mut db, job).await?.cap, Period::Total));
            limits.push(Limit { account: ledger::job_account(job), cap, max_concurrency: None });
            scopes.push(None);
        }
        if let max_concurrency @ Some(_) = resource.max_concurrency {
            limits.push(Limit {
                account: format!("resource:{}", resource.id),
                cap: None,
                max_concurrency,
            });
        }
        let accounts = limits.iter().map(|limit| limit.account.clone()).collect();
        Ok(Arc::new(Route {
            price: prices::of(&mut db, &resource, model).await?,
            upstream: Upstream::new(&resource, &self.clients)?,
            bill: Arc::new(Bill { payer: payer.clone(), model: model.to_owned(), accounts }),
            limits: limits.into(),
            scopes,
        }))
    }
}

struct Cache<K, V>(Mutex<HashMap<K, Cached<V>>>);

struct Cached<V> {
    value: Arc<V>,
    revision: u64,
    at: Instant,
}

impl<K: Eq + Hash, V> Cache<K, V> {
    async fn get(
        &self,
        store: &Store,
        key: K,
        look_up: impl Future<Output = Result<Arc<V>>>,
    ) -> Result<Arc<V>> {
        // Read before the look-up, so that a change made during it is not missed.
        let revision = store.revision(Topic::Catalog);
        let is_fresh =
            |cached: &&Cached<V>| cached.revision == revision && cached.at.elapsed() < KEPT_FOR;
        if let Some(cached) = self.0.lock().get(&key).filter(is_fresh) {
            return Ok(cached.value.clone());
        }
        let value = Box::pin(look_up).await?;
        let mut entries = self.0.lock();
        if entries.len() >= MOST_KEPT {
            entries.clear();
        }
        entries.insert(key, Cached { value: value.clone(), revision, at: Instant::now() });
        Ok(value)
    }
}
