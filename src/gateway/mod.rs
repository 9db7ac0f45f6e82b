//! Every model call passes through here: it is admitted against budgets, forwarded with the
//! provider's real key, and charged.

mod forward;
pub mod keys;
mod request;
mod routes;
pub mod server;
pub mod trial;
mod upstream;
mod usage;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::http::HeaderMap;
use axum::response::Response;
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::budget::prices::cost;
use crate::budget::{Bank, Hold, Payer, Shortfall, Want};
use crate::catalog::resources::Flavor;
use crate::refusal::RefusalKind;
use crate::secrets;
use crate::store::Store;
use crate::workflow::Stop;
use request::Request;
use routes::{Route, Routes};

pub struct Gateway {
    bank: Bank,
    routes: Routes,
    /// By token digest. They live in memory, so none outlives its run or the service.
    runs: Mutex<HashMap<String, Arc<Caller>>>,
}

/// Whoever a key or a run token stands for.
pub struct Caller {
    payer: Payer,
    /// Set once a budget has ended a call.
    exhausted: watch::Sender<Option<Stop>>,
}

impl Caller {
    pub fn new(payer: Payer) -> Arc<Self> {
        Arc::new(Self { payer, exhausted: watch::Sender::new(None) })
    }

    /// Notes that a budget has run out, and returns the refusal to answer with.
    fn exhaust(&self, stop: Stop) -> anyhow::Error {
        let refusal = RefusalKind::OverBudget.with(stop.reason.clone());
        self.exhausted.send_replace(Some(stop));
        refusal
    }
}

/// A run's access to its model. The token stops working when this is dropped.
pub struct RunPass {
    pub token: String,
    caller: Arc<Caller>,
    gateway: Arc<Gateway>,
}

impl RunPass {
    /// Why the run can call its model no more. Agents report this unreliably, if at all.
    pub fn exhaustion(&self) -> Option<Stop> {
        self.caller.exhausted.borrow().clone()
    }

    pub async fn until_exhausted(&self) {
        let _ = self.caller.exhausted.subscribe().wait_for(Option::is_some).await;
    }
}

impl Drop for RunPass {
    fn drop(&mut self) {
        self.gateway.runs.lock().remove(&secrets::digest(&self.token));
    }
}

/// One model call, as its client wrote it.
pub struct Call {
    pub flavor: Flavor,
    pub query: Option<String>,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Gateway {
    pub fn new(store: Store, bank: Bank) -> Self {
        Self { bank, routes: Routes::new(store), runs: Mutex::default() }
    }

    pub fn admit_run(self: &Arc<Self>, payer: Payer) -> RunPass {
        let (token, caller) = (secrets::token("run"), Caller::new(payer));
        self.runs.lock().insert(secrets::digest(&token), caller.clone());
        RunPass { token, caller, gateway: self.clone() }
    }

    async fn identify(&self, key: &str) -> Result<Arc<Caller>> {
        let digest = secrets::digest(key);
        let run = self.runs.lock().get(&digest).cloned();
        match run {
            Some(caller) => Ok(caller),
            None => self.routes.key_holder(digest).await,
        }
    }

    /// An error is our own refusal. The provider's answer, good or bad, is the response.
    pub async fn call(&self, caller: Arc<Caller>, call: Call) -> Result<Response> {
        let request = Request::parse(call.flavor, &call.body)?;
        let route = self.routes.find(&caller.payer, request.model()).await?;
        route.upstream.require(call.flavor)?;
        let wanted = request.output_limit().unwrap_or(route.upstream.usual_output_limit());
        let hold = match self.admit(&route, &call, request.input_bound(), wanted).await? {
            Ok(hold) => hold,
            Err(shortfall) => return Err(caller.exhaust(route.stop(&shortfall))),
        };
        let body =
            request.rewrite(&call.body, hold.output_tokens, route.upstream.output_limit_key());
        let exchange = forward::Exchange { route, caller, hold };
        exchange.run(Call { body, ..call }).await
    }

    async fn admit(
        &self,
        route: &Route,
        call: &Call,
        input_bound: u64,
        output_tokens: u64,
    ) -> Result<Result<Hold, Shortfall>> {
        let hold = |input_tokens, may_lower| {
            let (input_rate, output_rate) = route.price.dearest(input_tokens);
            let want = Want {
                input: cost(&[(input_tokens, input_rate)]),
                output_tokens,
                output_rate,
                may_lower,
            };
            self.bank.hold(route.limits.clone(), route.bill.clone(), want)
        };
        if let Ok(hold) = hold(input_bound, false).await? {
            return Ok(Ok(hold));
        }
        // Near the end of a budget, a token for each byte is too crude. The provider's count is
        // an estimate too, hence the margin.
        let counted = route
            .upstream
            .count_input(call)
            .await
            .map(|tokens| tokens.saturating_add(tokens / 20 + 16));
        hold(counted.map_or(input_bound, |counted| counted.min(input_bound)), true).await
    }
}
