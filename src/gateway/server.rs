//! The gateway's HTTP face. Only the listed paths exist: any other could spend without being metered.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::api::{Api, Call, gemini_target};
use super::{Gateway, forward};
use crate::refusal;

const MAX_BODY: usize = 32 << 20;
/// Of a query. Other parts could carry the client's key, or have the usage left out of the reply.
const PASSED_ON: [&str; 8] = [
    "alt=sse",
    "beta=",
    "api-version=",
    "limit=",
    "after_id=",
    "before_id=",
    "pageSize=",
    "pageToken=",
];

pub fn router(gateway: Arc<Gateway>) -> Router {
    Router::new().fallback(handle).with_state(gateway)
}

async fn handle(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    // Codex then falls back to plain HTTP at once.
    if request.headers().get(header::UPGRADE).is_some_and(|to| to == "websocket") {
        return StatusCode::UPGRADE_REQUIRED.into_response();
    }
    let api = match request.uri().path() {
        "/v1/chat/completions" => Api::Chat,
        path if path.starts_with("/v1/responses") => Api::Responses,
        path if path.starts_with("/v1beta/") => Api::Gemini,
        path if path.starts_with("/v1/messages") => Api::Messages,
        _ if request.headers().contains_key("anthropic-version") => Api::Messages,
        _ => Api::Chat,
    };
    serve(&gateway, api, request).await.unwrap_or_else(|error| {
        api.error(refusal::status(&error), &refusal::explain(&error).to_string())
    })
}

async fn serve(gateway: &Gateway, api: Api, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let caller = gateway.identify(key(&head)).await?;
    let declared = head
        .headers
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    let body = match declared {
        Some(length) if length > MAX_BODY => None,
        _ => axum::body::to_bytes(body, MAX_BODY).await.ok(),
    };
    let Some(body) = body else {
        let message = text!("body-too-large", megabytes = MAX_BODY >> 20).to_string();
        return Ok(api.error(StatusCode::PAYLOAD_TOO_LARGE, &message));
    };
    let version = if api == Api::Gemini { "/v1beta/" } else { "/v1/" };
    let path = head.uri.path().strip_prefix(version).unwrap_or_default();
    let query = head.uri.query().map(|query| {
        query
            .split('&')
            .filter(|pair| PASSED_ON.iter().any(|start| pair.starts_with(start)))
            .collect::<Vec<_>>()
            .join("&")
    });
    let call = Call { api, path: path.to_owned(), query, headers: head.headers, body };
    let operation = match api {
        Api::Gemini if path != "models" => {
            gemini_target(path).map_or("", |(_, method)| method).trim_start_matches("stream")
        }
        _ => path,
    };
    let counts = match (head.method, api, operation) {
        (Method::POST, Api::Messages, "messages")
        | (Method::POST, Api::Chat, "chat/completions")
        | (Method::POST, Api::Responses, "responses")
        | (Method::POST, Api::Gemini, "generateContent" | "GenerateContent") => {
            return gateway.call(caller, call).await;
        }
        (Method::POST, Api::Messages, "messages/count_tokens")
        | (Method::POST, Api::Responses, "responses/input_tokens")
        | (Method::POST, Api::Gemini, "countTokens") => true,
        (Method::GET, _, "models") => false,
        _ => refuse!(NotFound, "gateway-path-unknown"),
    };
    let upstream = gateway.routes.upstream(&caller.payer).await?;
    let free = match counts {
        true => upstream.post(&call.path, &call),
        false => upstream.list_models(call.query.as_deref()),
    };
    forward::free_call(&upstream, free).await
}

fn key(head: &Parts) -> &str {
    let text = |name| head.headers.get(name)?.to_str().ok().filter(|value| !value.is_empty());
    let in_query = || head.uri.query()?.split('&').find_map(|pair| pair.strip_prefix("key="));
    let in_header = text("x-api-key").or_else(|| text("x-goog-api-key"));
    in_header.or_else(|| crate::http::bearer(&head.headers)).or_else(in_query).unwrap_or_default()
}
