//! Makes an admitted call and settles its hold, in a task that outlives the client's connection.

use std::io;
use std::sync::Arc;

use anyhow::Result;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use tokio::sync::{mpsc, oneshot};

use super::listener::SLOWEST_CLIENT;
use super::routes::Route;
use super::upstream::Upstream;
use super::usage::Meter;
use super::{Call, Caller};
use crate::budget::{Amount, Charge, Hold, Precision, Shortfall, Usage};
use crate::http;
use crate::money::Money;
use crate::refusal::Outage;

const MAX_WHOLE_REPLY: usize = 64 << 20;
/// A reply that is known to be no longer arrives in a piece or two, and is quicker to pass on whole.
const SHORT_REPLY: u64 = 16 * 1024;
/// For estimates. Code and English run to about four.
const BYTES_PER_TOKEN: u64 = 3;

pub struct Exchange {
    pub route: Arc<Route>,
    pub caller: Arc<Caller>,
    pub hold: Hold,
    pub has_tools: bool,
    /// If the provider reports the usage.
    pub precision: Precision,
}

type Respond = oneshot::Sender<Result<Response>>;

impl Exchange {
    pub async fn run(mut self, request: reqwest::RequestBuilder, call: &Call) -> Result<Response> {
        let (respond, response) = oneshot::channel();
        self.hold.is_spent();
        tokio::spawn(self.exchange(request, Meter::new(call.api), call.body.len(), respond));
        response.await?
    }

    async fn exchange(
        self,
        request: reqwest::RequestBuilder,
        mut meter: Meter,
        sent: usize,
        mut respond: Respond,
    ) {
        let route = self.route.clone();
        let upstream = &route.upstream;
        let answer = tokio::select! {
            answer = request.send() => answer,
            // With nothing to meter, hanging up frees a local model for the next caller.
            () = respond.closed(), if self.hold.amount.usd == Money::ZERO => return self.settle(&meter, sent),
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
            Ok(answer)
                if is_stream(answer.headers())
                    || answer.content_length().is_none_or(|length| length > SHORT_REPLY) =>
            {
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
        // A reply that is one JSON value can be read only at its end.
        let (mut is_listening, mut kept) = (true, (!is_stream(answer.headers())).then(Vec::new));
        // Reading goes on after the client has left, because the usage comes last.
        let is_whole = loop {
            match answer.chunk().await {
                Ok(Some(chunk)) => {
                    match &mut kept {
                        Some(kept) if kept.len() < MAX_WHOLE_REPLY => {
                            kept.extend_from_slice(&chunk)
                        }
                        Some(_) => {}
                        None => meter.read_stream(&chunk),
                    }
                    is_listening = is_listening
                        && client.send_timeout(Ok(chunk), SLOWEST_CLIENT).await.is_ok();
                    if !is_listening && self.hold.amount.usd == Money::ZERO {
                        break false;
                    }
                }
                Ok(None) => break is_listening,
                Err(_) => break false,
            }
        };
        kept.into_iter().for_each(|kept| meter.read_whole(&kept));
        self.settle(&meter, sent);
        if !is_whole {
            // Ending the body cleanly would pass a cut reply off as a whole one.
            let _ =
                client.send_timeout(Err(io::ErrorKind::UnexpectedEof.into()), SLOWEST_CLIENT).await;
        }
    }

    fn settle(self, meter: &Meter, sent: usize) {
        let Self { route, caller, hold, has_tools, precision } = self;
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
        let amount = |usage: &Usage| Amount { usd: route.price.of(usage), tokens: usage.tokens() };
        let charge = if is_final || precision == Precision::Unmetered {
            Charge { usage: seen, amount: amount(&seen), precision }
        } else {
            let input = if seen.prompt() > 0 {
                seen.input
            } else {
                (sent as u64).div_ceil(BYTES_PER_TOKEN)
            };
            let output = seen.output.max(meter.bytes / BYTES_PER_TOKEN).min(hold.output_tokens);
            let usage = Usage { input, output, ..seen };
            let Amount { usd, tokens } = amount(&usage);
            let amount =
                Amount { usd: usd.min(hold.amount.usd), tokens: tokens.min(hold.amount.tokens) };
            Charge { usage, amount, precision: Precision::Estimated }
        };
        // A reply that our own lowered limit cut short has reached the cap.
        if let Some(short) =
            hold.lowered_by.filter(|_| is_final && seen.output >= hold.output_tokens)
        {
            let charged =
                route.limits[short.limit].cap.as_ref().map_or(0, |cap| cap.unit.of(charge.amount));
            caller.exhaust(route.stop(&Shortfall { spent: short.spent + charged, ..short }));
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
    http::read_body(answer, MAX_WHOLE_REPLY).await.map_err(|error| unreachable(upstream, &error))
}

fn unreachable(upstream: &Upstream, error: &(dyn std::error::Error + 'static)) -> anyhow::Error {
    refusal!(
        Unavailable,
        "provider-unreachable",
        resource = &upstream.resource,
        cause = channels::root_cause(error)
    )
    .context(Outage(None))
}
