//! What the adapters' HTTP calls have in common.

use std::error::Error;
use std::time::{Duration, Instant};

use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::Value;

use crate::SendError;
use crate::backoff::Backoff;

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Null if it was not JSON.
    pub body: Value,
}

/// Rate limits and passing faults are errors. Any other status is for the adapter to read.
pub async fn call(request: RequestBuilder) -> Result<Reply, SendError> {
    let response = request.send().await.map_err(unreachable)?;
    let (status, headers) = (response.status(), response.headers().clone());
    let body = serde_json::from_slice(&response.bytes().await.map_err(unreachable)?)
        .unwrap_or(Value::Null);
    if status == StatusCode::TOO_MANY_REQUESTS {
        let in_header = || headers.get(RETRY_AFTER)?.to_str().ok()?.parse().ok();
        let seconds = body["retry_after"].as_f64().or_else(in_header).unwrap_or(1.0);
        return Err(SendError::RateLimited(
            Duration::try_from_secs_f64(seconds).unwrap_or(Duration::from_secs(1)),
        ));
    }
    if status.is_server_error() || status.is_redirection() {
        return Err(SendError::Transient(format!("it answered {status}")));
    }
    Ok(Reply { status, headers, body })
}

/// Stops reading once the file has passed `max` bytes.
pub async fn download(request: RequestBuilder, max: usize) -> Result<Vec<u8>, SendError> {
    let mut response = request.send().await.map_err(unreachable)?;
    match response.status() {
        status if status.is_success() => {}
        status if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
            return Err(SendError::Transient(format!("it answered {status}")));
        }
        status => return Err(SendError::Refused(format!("it answered {status}"))),
    }
    let mut content = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        content.extend_from_slice(&chunk);
        if content.len() > max {
            return Err(SendError::TooLarge);
        }
    }
    Ok(content)
}

/// For calls that nobody else will repeat, such as reading history: waits out a rate limit,
/// and a minute of faults.
pub async fn patiently<T, F: Future<Output = Result<T, SendError>>>(
    call: impl Fn() -> F,
) -> Result<T, SendError> {
    let (mut backoff, start) = (Backoff::default(), Instant::now());
    loop {
        match call().await {
            Err(SendError::Transient(_)) if start.elapsed() < Duration::from_secs(60) => {
                backoff.pause().await
            }
            Err(SendError::RateLimited(wait)) => tokio::time::sleep(wait).await,
            outcome => return outcome,
        }
    }
}

/// Only the innermost cause: the outer ones name the URL, which may hold a token.
fn unreachable(error: reqwest::Error) -> SendError {
    SendError::Transient(root_cause(&error.without_url()))
}

pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source())
        .last()
        .map(ToString::to_string)
        .unwrap_or_default()
}

/// A field's text, or none for a missing or empty one.
pub fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// The provider that every other client here uses.
#[expect(deprecated, reason = "it lacks only post-quantum key exchange")]
pub fn tls() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// The WebSocket libraries take the process-wide provider.
pub fn install_tls() {
    let _ = tls().install_default();
}
