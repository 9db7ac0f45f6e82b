//! Every model call passes through here: it is admitted against budgets, forwarded with the
//! provider's real key, and charged.

mod api;
mod caller;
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
use axum::response::Response;
use parking_lot::Mutex;

use crate::budget::prices::cost;
use crate::budget::{Bank, Hold, Payer, Shortfall, Want};
use crate::store::Store;
use crate::{refusal, secrets};
pub use api::Call;
pub use caller::{Caller, Fault};
use request::Request;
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
        let mut has_tools = true;
        let answer = async {
            let request = Request::parse(&call)?;
            has_tools = request.has_tools;
            let route = self.routes.find(&caller.payer, request.model()).await?;
            route.upstream.require(call.api)?;
            let wanted =
                request.output_limit.unwrap_or(route.upstream.usual_output_limit(call.api));
            let hold = match self.admit(&route, &call, request.input_bound, wanted).await? {
                Ok(hold) => hold,
                Err(shortfall) => return Err(caller.exhaust(route.stop(&shortfall))),
            };
            let body =
                request.rewrite(hold.output_tokens, route.upstream.output_limit_key(call.api));
            let exchange = forward::Exchange { route, caller: caller.clone(), hold, has_tools };
            exchange.run(Call { body, ..call }).await
        };
        answer.await.inspect_err(|error| caller.note_error(has_tools, refusal::explain(error)))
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
