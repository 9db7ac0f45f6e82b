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
use crate::budget::{Bill, Limit, Payer, Price, Shortfall, limits, prices};
use crate::catalog::policy::Policy;
use crate::catalog::resources;
use crate::store::{Store, Topic};
use crate::workflow::Stop;

/// Key files and published prices change without a commit.
const KEPT_FOR: Duration = Duration::from_secs(60);
const MOST_KEPT: usize = 4096;

pub struct Route {
    pub upstream: Upstream,
    pub policy: Policy,
    pub price: Arc<Price>,
    pub bill: Arc<Bill>,
    pub limits: Arc<[Limit]>,
}

impl Route {
    pub fn stop(&self, shortfall: &Shortfall) -> Stop {
        self.limits[shortfall.limit]
            .cap
            .as_ref()
            .expect("only a cap falls short")
            .stop(shortfall.spent)
    }
}

pub struct Routes {
    store: Store,
    clients: Clients,
    holders: Cache<String, Caller>,
    routes: Cache<(Payer, Option<String>), Route>,
    prices: Cache<(String, String), Price>,
}

impl Routes {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            clients: Clients::default(),
            holders: Cache::new(),
            routes: Cache::new(),
            prices: Cache::new(),
        }
    }

    pub async fn key_holder(&self, digest: String) -> Result<Arc<Caller>> {
        let look_up =
            async { Ok(Caller::new(keys::payer(&mut *self.store.read().await?, &digest).await?)) };
        self.holders.get(&self.store, digest.clone(), look_up).await
    }

    /// With no model, it is for the calls that have no price. They need a grant too.
    pub async fn find(&self, payer: &Payer, model: Option<&str>) -> Result<Arc<Route>> {
        self.routes
            .get(&self.store, (payer.clone(), model.map(String::from)), self.look_up(payer, model))
            .await
    }

    async fn look_up(&self, payer: &Payer, model: Option<&str>) -> Result<Arc<Route>> {
        let mut db = self.store.read().await?;
        let resource = resources::named(&mut db, &payer.resource).await?;
        let (limits, accounts) = limits::of(&mut db, payer, &resource).await?;
        let mut price = Arc::default();
        if let Some(model) = model {
            resource.policy.require_model(&resource.id, model)?;
            let look_up = async { Ok(Arc::new(prices::of(&mut db, &resource, model).await?)) };
            price = self
                .prices
                .get(&self.store, (resource.id.clone(), model.to_owned()), look_up)
                .await?;
        }
        Ok(Arc::new(Route {
            price,
            upstream: Upstream::new(&resource, &self.clients)?,
            policy: resource.policy,
            bill: Arc::new(Bill {
                payer: payer.clone(),
                model: model.unwrap_or("-").to_owned(),
                accounts,
            }),
            limits: limits.into(),
        }))
    }
}

struct Cache<K, V> {
    entries: Mutex<HashMap<K, Cached<V>>>,
    /// A thousand calls that miss together make one look-up.
    turn: tokio::sync::Mutex<()>,
}

struct Cached<V> {
    value: Arc<V>,
    revision: u64,
    at: Instant,
}

impl<K: Eq + Hash, V> Cache<K, V> {
    fn new() -> Self {
        Self { entries: Mutex::default(), turn: Default::default() }
    }

    async fn get(
        &self,
        store: &Store,
        key: K,
        look_up: impl Future<Output = Result<Arc<V>>>,
    ) -> Result<Arc<V>> {
        // Read before the look-up, so that a change made during it is not missed.
        let revision = store.revision(Topic::Catalog);
        let is_fresh =
            |cached: &&Cached<V>| cached.revision >= revision && cached.at.elapsed() < KEPT_FOR;
        let known =
            || self.entries.lock().get(&key).filter(is_fresh).map(|cached| cached.value.clone());
        if let Some(value) = known() {
            return Ok(value);
        }
        let _turn = self.turn.lock().await;
        if let Some(value) = known() {
            return Ok(value);
        }
        let value = Box::pin(look_up).await?;
        let mut entries = self.entries.lock();
        if entries.len() >= MOST_KEPT {
            entries.clear();
        }
        entries.insert(key, Cached { value: value.clone(), revision, at: Instant::now() });
        Ok(value)
    }
}
