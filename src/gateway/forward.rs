//! Makes an admitted call and settles its hold, in a task that outlives the client's connection.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use tokio::sync::{mpsc, oneshot};

use super::routes::Route;
use super::upstream::Upstream;
use super::usage::Meter;
use super::{Call, Caller};
use crate::budget::{Charge, Hold, Precision, Shortfall, Usage};
use crate::money::Money;

const MAX_WHOLE_REPLY: usize = 64 << 20;
/// A client that reads nothing for this long counts as gone.
const SLOWEST_CLIENT: Duration = Duration::from_secs(60);
/// For estimates. Code and English run to about four.
const BYTES_PER_TOKEN: u64 = 3;

pub struct Exchange {
    pub route: Arc<Route>,
    pub caller: Arc<Caller>,
    pub hold: Hold,
    pub has_tools: bool,
}

type Respond = oneshot::Sender<Result<Response>>;

impl Exchange {
    pub async fn run(mut self, call: Call) -> Result<Response> {
        let (respond, response) = oneshot::channel();
        self.hold.is_spent();
        tokio::spawn(self.exchange(call, respond));
        response.await?
    }

    async fn exchange(self, call: Call, mut respond: Respond) {
        let route = self.route.clone();
        let upstream = &route.upstream;
        let (mut meter, sent) = (Meter::new(call.api), call.body.len());
        let request = upstream.post(&call.path, &call).send();
        drop(call);
        let answer = tokio::select! {
            answer = request => answer,
            // With nothing to meter, hanging up frees a local model for the next caller.
            () = respond.closed(), if self.hold.amount == Money::ZERO => return self.settle(&meter, sent),
        };
        let (caller, has_tools) = (self.caller.clone(), self.has_tools);
        if answer.as_ref().is_ok_and(|answer| answer.status().is_success()) {
            caller.note(has_tools, None);
        }
        let response = match answer {
            Ok(answer) if !answer.status().is_success() => {
                self.hold.settle(None);
                relayed(upstream, answer).await.map(|(status, headers, body)| {
                    caller.note_refusal(has_tools, status, &headers, &body);
                    (status, headers, body).into_response()
                })
            }
            Ok(answer) if is_stream(answer.headers()) => {
                return self.stream(answer, meter, sent, respond).await;
            }
            Ok(answer) => {
                let (status, headers) = (answer.status(), passed_on(answer.headers()));
                let body = whole(upstream, answer).await;
                meter.read_whole(body.as_deref().unwrap_or_default());
                self.settle(&meter, sent);
                body.map(|body| (status, headers, body).into_response())
            }
            Err(error) => {
                if error.is_connect() {
                    self.hold.settle(None)
                } else {
                    self.settle(&meter, sent)
                }
                Err(unreachable(upstream, &error))
            }
        };
        let _ = respond.send(response);
    }

    async fn stream(
        self,
        mut answer: reqwest::Response,
        mut meter: Meter,
        sent: usize,
        respond: Respond,
    ) {
        let (client, mut chunks) = mpsc::channel::<io::Result<Bytes>>(16);
        let body = Body::from_stream(futures_util::stream::poll_fn(move |context| {
            chunks.poll_recv(context)
        }));
        let _ =
            respond.send(Ok((answer.status(), passed_on(answer.headers()), body).into_response()));
        let mut is_listening = true;
        // Reading goes on after the client has left, because the usage comes last.
        let is_whole = loop {
            match answer.chunk().await {
                Ok(Some(chunk)) => {
                    meter.read_stream(&chunk);
                    is_listening = is_listening
                        && client.send_timeout(Ok(chunk), SLOWEST_CLIENT).await.is_ok();
                    if !is_listening && self.hold.amount == Money::ZERO {
                        break false;
                    }
                }
                Ok(None) => break is_listening,
                Err(_) => break false,
            }
        };
        self.settle(&meter, sent);
        if !is_whole {
            // Ending the body cleanly would pass a cut reply off as a whole one.
            let _ =
                client.send_timeout(Err(io::ErrorKind::UnexpectedEof.into()), SLOWEST_CLIENT).await;
        }
    }

    fn settle(self, meter: &Meter, sent: usize) {
        let Self { route, caller, hold, has_tools } = self;
        if let Some(error) = &meter.error {
            let body =
                route.upstream.masked(serde_json::json!({"error": error}).to_string().into());
            let is_limit = error["code"] == 429
                || [&error["code"], &error["type"]]
                    .iter()
                    .any(|kind| kind.to_string().contains("rate_limit"));
            let status =
                if is_limit { StatusCode::TOO_MANY_REQUESTS } else { StatusCode::BAD_GATEWAY };
            caller.note_refusal(has_tools, status, &HeaderMap::new(), &body);
        }
        let (seen, is_final) = meter.reading();
        let charge = if is_final {
            Charge { usage: seen, amount: route.price.of(&seen), precision: Precision::Metered }
        } else {
            let input = if seen.prompt() > 0 {
                seen.input
            } else {
                (sent as u64).div_ceil(BYTES_PER_TOKEN)
            };
            let output = seen.output.max(meter.bytes / BYTES_PER_TOKEN).min(hold.output_tokens);
            let usage = Usage { input, output, ..seen };
            Charge {
                usage,
                amount: route.price.of(&usage).min(hold.amount),
                precision: Precision::Estimated,
            }
        };
        // A reply that our own lowered limit cut short has reached the cap.
        if let Some(short) =
            hold.lowered_by.filter(|_| is_final && seen.output >= hold.output_tokens)
        {
            caller.exhaust(route.stop(&Shortfall { spent: short.spent + charge.amount, ..short }));
        }
        hold.settle(Some(charge));
    }
}

fn is_stream(headers: &HeaderMap) -> bool {
    headers
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
}

/// The headers that clients act on. Cookies and account names stay behind.
fn passed_on(headers: &HeaderMap) -> HeaderMap {
    let is_wanted = |name: &str| {
        matches!(
            name,
            "content-type"
                | "retry-after"
                | "retry-after-ms"
                | "x-should-retry"
                | "request-id"
                | "x-request-id"
        ) || name.contains("ratelimit")
    };
    headers
        .iter()
        .filter(|(name, _)| is_wanted(name.as_str()))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

pub async fn free_call(upstream: &Upstream, request: reqwest::RequestBuilder) -> Result<Response> {
    let answer = request.send().await.map_err(|error| unreachable(upstream, &error))?;
    Ok(relayed(upstream, answer).await?.into_response())
}

/// An answer that costs nothing.
async fn relayed(
    upstream: &Upstream,
    answer: reqwest::Response,
) -> Result<(StatusCode, HeaderMap, Bytes)> {
    let (status, headers) = (answer.status(), passed_on(answer.headers()));
    Ok((status, headers, upstream.masked(whole(upstream, answer).await?)))
}

async fn whole(upstream: &Upstream, answer: reqwest::Response) -> Result<Bytes> {
    let read = axum::body::to_bytes(Body::new(reqwest::Body::from(answer)), MAX_WHOLE_REPLY).await;
    read.map_err(|error| unreachable(upstream, &error))
}

fn unreachable(upstream: &Upstream, error: &(dyn std::error::Error + 'static)) -> anyhow::Error {
    refusal!(
        Unavailable,
        "provider-unreachable",
        resource = &upstream.resource,
        cause = channels::root_cause(error)
    )
}
