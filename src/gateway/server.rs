//! The gateway's HTTP face. Only the listed paths exist, and those that a resource allows: any other could spend without being metered.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::api::{Api, Call, gemini_target};
use super::listener::{self, MAX_BODY};
use super::{Gateway, forward};
use crate::{ids, refusal};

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

/// For a run, whose calls come through its link.
pub fn router(gateway: Arc<Gateway>) -> Router {
    Router::new().fallback(async move |request: Request| handle(&gateway, request).await)
}

pub(super) async fn handle(gateway: &Gateway, request: Request) -> Response {
    // Codex then falls back to plain HTTP at once.
    if request.headers().get(header::UPGRADE).is_some_and(|to| to == "websocket") {
        return StatusCode::UPGRADE_REQUIRED.into_response();
    }
    let api = match request.uri().path() {
        "/v1/chat/completions" => Api::Chat,
        "/v1/embeddings" => Api::Embeddings,
        path if path.ends_with(":embedContent") || path.ends_with(":batchEmbedContents") => {
            Api::GeminiEmbeddings
        }
        path if path.starts_with("/v1/responses") => Api::Responses,
        path if path.starts_with("/v1beta/") => Api::Gemini,
        path if path.starts_with("/v1/messages") => Api::Messages,
        _ if request.headers().contains_key("anthropic-version") => Api::Messages,
        _ => Api::Chat,
    };
    serve(gateway, api, request).await.unwrap_or_else(|error| {
        api.error(refusal::status(&error), &refusal::explain(&error).to_string())
    })
}

async fn serve(gateway: &Gateway, api: Api, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let caller = gateway.identify(key(&head)).await?;
    let Some(body) = listener::read(body).await else {
        let message = text!("body-too-large", megabytes = MAX_BODY >> 20).to_string();
        return Ok(api.error(StatusCode::PAYLOAD_TOO_LARGE, &message));
    };
    let version =
        if matches!(api, Api::Gemini | Api::GeminiEmbeddings) { "/v1beta/" } else { "/v1/" };
    let path = head.uri.path().strip_prefix(version).unwrap_or_default();
    let query = |is_kept: fn(&&str) -> bool| {
        head.uri.query().map(|query| query.split('&').filter(is_kept).collect::<Vec<_>>().join("&"))
    };
    let listed = query(|pair| PASSED_ON.iter().any(|start| pair.starts_with(start)));
    let call = Call { api, path: path.to_owned(), query: listed, headers: head.headers, body };
    let is_one_model =
        path.strip_prefix("models/").is_some_and(|name| ids::check_name(name).is_ok());
    let counts = match (&head.method, api, gemini_target(path).map_or(path, |(_, method)| method)) {
        (&Method::POST, Api::Messages, "messages")
        | (&Method::POST, Api::Chat, "chat/completions")
        | (&Method::POST, Api::Responses, "responses")
        | (&Method::POST, Api::Embeddings, "embeddings")
        | (&Method::POST, Api::Gemini, "generateContent" | "streamGenerateContent")
        | (&Method::POST, Api::GeminiEmbeddings, "embedContent" | "batchEmbedContents")
            if gemini_target(path).is_some() == (version == "/v1beta/") =>
        {
            return gateway.call(caller, call).await;
        }
        (&Method::POST, Api::Messages, "messages/count_tokens")
        | (&Method::POST, Api::Responses, "responses/input_tokens")
        | (&Method::POST, Api::Gemini, "countTokens") => Some(true),
        (&Method::GET, ..) if path == "models" || is_one_model => Some(false),
        _ => None,
    };
    let route = gateway.routes.find(&caller.payer, None).await?;
    let free = match counts {
        Some(true) => route.upstream.post(&call.path, &call),
        Some(false) => route.upstream.get(&call.path, call.query.as_deref()),
        None if route.policy.allows_path(head.uri.path()) && !path.is_empty() => {
            let call = Call { query: query(|pair| !pair.starts_with("key=")), ..call };
            return Box::pin(gateway.pass(caller, route, head.method, call)).await;
        }
        None => refuse!(NotFound, "gateway-path-unknown"),
    };
    Box::pin(forward::free_call(&route.upstream, free)).await
}

fn key(head: &Parts) -> &str {
    let text = |name| head.headers.get(name)?.to_str().ok().filter(|value| !value.is_empty());
    let in_query = || head.uri.query()?.split('&').find_map(|pair| pair.strip_prefix("key="));
    let in_header = text("x-api-key").or_else(|| text("x-goog-api-key"));
    in_header.or_else(|| crate::http::bearer(&head.headers)).or_else(in_query).unwrap_or_default()
}
