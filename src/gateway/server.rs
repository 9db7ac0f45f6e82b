//! The gateway's HTTP face. Only the listed paths exist: any other could spend without being metered.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::json;

use super::{Call, Gateway, forward};
use crate::catalog::resources::Flavor;
use crate::refusal;

const MAX_BODY: usize = 32 << 20;

pub fn router(gateway: Arc<Gateway>) -> Router {
    Router::new().fallback(handle).with_state(gateway)
}

async fn handle(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    let is_anthropic = request.uri().path().starts_with("/v1/messages")
        || request.headers().contains_key("anthropic-version");
    let flavor = if is_anthropic && !request.uri().path().starts_with("/v1/chat") {
        Flavor::Anthropic
    } else {
        Flavor::Openai
    };
    serve(&gateway, flavor, request).await.unwrap_or_else(|error| {
        error_response(flavor, refusal::status(&error), &refusal::explain(&error).to_string())
    })
}

async fn serve(gateway: &Gateway, flavor: Flavor, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let caller = gateway.identify(key(&head.headers)).await?;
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
        return Ok(error_response(flavor, StatusCode::PAYLOAD_TOO_LARGE, &message));
    };
    let call =
        Call { flavor, query: head.uri.query().map(String::from), headers: head.headers, body };
    let counts = match (head.method, head.uri.path()) {
        (Method::POST, "/v1/messages" | "/v1/chat/completions") => {
            return gateway.call(caller, call).await;
        }
        (Method::POST, "/v1/messages/count_tokens") => true,
        (Method::GET, "/v1/models") => false,
        _ => refuse!(NotFound, "gateway-path-unknown"),
    };
    let upstream = gateway.routes.upstream(&caller.payer).await?;
    let free = if counts {
        upstream.post("messages/count_tokens", &call)
    } else {
        upstream.list_models(call.query.as_deref())
    };
    forward::free_call(&upstream, free).await
}

fn key(headers: &HeaderMap) -> &str {
    let text = |name: &str| headers.get(name)?.to_str().ok().filter(|value| !value.is_empty());
    text("x-api-key").or_else(|| crate::http::bearer(headers)).unwrap_or_default()
}

/// In the API's own error shape, which is what its SDKs can show.
fn error_response(flavor: Flavor, status: StatusCode, message: &str) -> Response {
    let kind = match status.as_u16() {
        401 => "authentication_error",
        402 => "billing_error",
        403 => "permission_error",
        404 => "not_found_error",
        413 => "request_too_large",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    let body = match flavor {
        Flavor::Anthropic => json!({"type": "error", "error": {"type": kind, "message": message}}),
        Flavor::Openai => {
            json!({"error": {"message": message, "type": kind, "param": null, "code": kind}})
        }
    };
    let mut response = (status, Json(body)).into_response();
    if status.is_client_error() {
        response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
    }
    response
}
