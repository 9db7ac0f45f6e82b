//! Every model call passes through here: it is admitted against budgets, forwarded with the
//! provider's real key, and charged.

mod api;
mod caller;
mod forward;
pub mod keys;
pub mod listener;
mod request;
mod routes;
pub mod server;
pub mod trial;
mod upstream;
mod usage;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::http::Method;
use axum::response::Response;
use parking_lot::Mutex;

use crate::budget::prices::cost;
use crate::budget::{Amount, Bank, Hold, Payer, Precision, Shortfall, Want};
use crate::refusal::Outage;
use crate::store::Store;
use crate::{clip, secrets};
pub use api::Call;
pub use caller::{Caller, Fault};
use forward::Exchange;
use request::{Outline, Request};
use routes::{Route, Routes};

pub struct Gateway {
    bank: Bank,
    routes: Routes,
    /// By token digest. They live in memory, so none outlives its run or the service.
    runs: Mutex<HashMap<String, Arc<Caller>>>,
}

/// A run's access to its model. The token stops working when this is dropped.
pub struct RunPass {
    pub token: String,
    caller: Arc<Caller>,
    gateway: Arc<Gateway>,
}

impl RunPass {
    /// What went wrong with its latest call, and whether that is the end of the run.
    pub fn fault(&self) -> Option<(Fault, bool)> {
        let standing = self.caller.standing.borrow();
        standing.fault.clone().map(|fault| (fault, standing.is_final))
    }

    pub async fn until_final(&self) {
        let _ = self.caller.standing.subscribe().wait_for(|standing| standing.is_final).await;
    }
}

impl Drop for RunPass {
    fn drop(&mut self) {
        self.gateway.runs.lock().remove(&secrets::digest(&self.token));
    }
}

impl Gateway {
    pub fn new(store: Store, bank: Bank) -> Self {
        Self { bank, routes: Routes::new(store), runs: Mutex::default() }
    }

    pub fn admit_run(self: &Arc<Self>, payer: Payer, has_backup: bool) -> RunPass {
        let (token, caller) = (secrets::token("run"), Caller::with_backup(payer, has_backup));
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
        let (outline, mut has_tools) = (Outline::of(&call.body), true);
        let answer = async {
            let request = Request::parse(&call, &outline)?;
            has_tools = request.has_tools;
            let route = self.route(&caller.payer, &request, &request.model).await?;
            let answer = self.attempt(&caller, route.clone(), &request).await;
            let is_down = answer.as_ref().map_or_else(
                |error| error.is::<Outage>(),
                |answer| answer.status().is_server_error(),
            );
            let Some(resource) = route.policy.fallback.clone().filter(|_| is_down) else {
                return answer;
            };
            // It has its own grants, prices and policy.
            let (payer, model) =
                (Payer { resource, ..caller.payer.clone() }, route.policy.fallback_model.as_ref());
            match self.route(&payer, &request, model.unwrap_or(&request.model)).await {
                Ok(fallback) => self.attempt(&caller, fallback, &request).await,
                Err(error) => {
                    tracing::warn!(
                        "{} is down, and its fallback cannot be used: {error}",
                        caller.payer.resource
                    );
                    answer
                }
            }
        };
        answer.await.inspect_err(|error| caller.note_error(has_tools, error))
    }

    async fn route(&self, payer: &Payer, request: &Request<'_>, model: &str) -> Result<Arc<Route>> {
        let route = self.routes.find(payer, Some(model)).await?;
        route.upstream.require(request.call.api)?;
        if let Some(feature) =
            request.unbounded.iter().find(|feature| !route.policy.allows_feature(feature))
        {
            refuse!(Invalid, "gateway-unbounded", feature = clip::line(feature, 60));
        }
        Ok(route)
    }

    async fn attempt(
        &self,
        caller: &Arc<Caller>,
        route: Arc<Route>,
        request: &Request<'_>,
    ) -> Result<Response> {
        let (api, upstream) = (request.call.api, &route.upstream);
        let hold = self
            .admit(&route, request)
            .await?
            .map_err(|shortfall| caller.exhaust(route.stop(&shortfall)))?;
        let call =
            request.rewrite(&route.bill.model, hold.output_tokens, upstream.output_limit_key(api));
        let precision =
            if request.unbounded.is_empty() { Precision::Metered } else { Precision::Estimated };
        let post = upstream.post(&call.path, &call);
        Exchange { route, caller: caller.clone(), hold, has_tools: request.has_tools, precision }
            .run(post, &call)
            .await
    }

    async fn admit(&self, route: &Route, request: &Request<'_>) -> Result<Result<Hold, Shortfall>> {
        let (call, bound) = (request.call, request.input_bound);
        let output_tokens =
            request.output_limit.unwrap_or(route.upstream.usual_output_limit(call.api));
        let hold = |tokens: u64, may_lower| {
            let (input_rate, output_rate) = route.price.dearest(tokens);
            let input = Amount { usd: cost(&[(tokens, input_rate)]), tokens: tokens.cast_signed() };
            self.bank.hold(
                route.limits.clone(),
                route.bill.clone(),
                Want { input, output_tokens, output_rate, may_lower },
            )
        };
        if let Ok(hold) = hold(bound, false).await? {
            return Ok(Ok(hold));
        }
        // Near the end of a budget, a token for each byte is too crude. The provider's count is
        // an estimate too, hence the margin.
        let counted = Box::pin(route.upstream.count_input(call))
            .await
            .map(|tokens| tokens.saturating_add(tokens / 20 + 16));
        hold(counted.map_or(bound, |counted| counted.min(bound)), true).await
    }

    /// To a path that the resource allows. Its cost is not known, so it goes through while no budget is used up.
    async fn pass(
        &self,
        caller: Arc<Caller>,
        route: Arc<Route>,
        method: Method,
        call: Call,
    ) -> Result<Response> {
        let want = Want { input: (1, 1).into(), ..Want::default() };
        let hold = self.bank.hold(route.limits.clone(), route.bill.clone(), want).await?;
        let hold = hold.map_err(|shortfall| caller.exhaust(route.stop(&shortfall)))?;
        let request = route.upstream.pass(method, &call);
        Exchange { route, caller, hold, has_tools: false, precision: Precision::Unmetered }
            .run(request, &call)
            .await
    }
}
