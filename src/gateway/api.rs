//! The model APIs that pass through, and how each one says no.

use axum::Json;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde_json::json;

use crate::catalog::resources::Flavor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Messages,
    Chat,
    Responses,
    Gemini,
    Embeddings,
    GeminiEmbeddings,
}

/// One model call, as its client wrote it.
#[derive(Clone)]
pub struct Call {
    pub api: Api,
    /// Below the API's version.
    pub path: String,
    pub query: Option<String>,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Call {
    /// As the built-in agent makes it.
    pub fn plain(flavor: Flavor, body: Bytes) -> Self {
        let api = if flavor == Flavor::Anthropic { Api::Messages } else { Api::Chat };
        let path = flavor.call_path().to_owned();
        Self { api, path, query: None, headers: HeaderMap::new(), body }
    }
}

/// The model and the method in `models/M:generateContent`.
pub fn gemini_target(path: &str) -> Option<(&str, &str)> {
    let (model, method) = path.strip_prefix("models/")?.split_once(':')?;
    model.chars().all(crate::ids::is_name_char).then_some((model, method))
}

impl Api {
    pub fn has_output(self) -> bool {
        !matches!(self, Self::Embeddings | Self::GeminiEmbeddings)
    }

    /// Gemini has Chat Completions and embeddings too.
    pub fn is_served_by(self, flavor: Flavor) -> bool {
        match self {
            Self::Messages => flavor == Flavor::Anthropic,
            Self::Chat | Self::Embeddings => flavor != Flavor::Anthropic,
            Self::Responses => flavor == Flavor::Openai,
            Self::Gemini | Self::GeminiEmbeddings => flavor == Flavor::Gemini,
        }
    }

    /// In the API's own error shape, which is what its SDKs can show.
    pub fn error(self, status: StatusCode, message: &str) -> Response {
        let (kind, googles) = match status.as_u16() {
            401 => ("authentication_error", "UNAUTHENTICATED"),
            402 => ("billing_error", "FAILED_PRECONDITION"),
            403 => ("permission_error", "PERMISSION_DENIED"),
            404 => ("not_found_error", "NOT_FOUND"),
            413 => ("request_too_large", "INVALID_ARGUMENT"),
            500.. => ("api_error", "UNAVAILABLE"),
            _ => ("invalid_request_error", "INVALID_ARGUMENT"),
        };
        let body = match self {
            Self::Messages => json!({"type": "error", "error": {"type": kind, "message": message}}),
            Self::Chat | Self::Responses | Self::Embeddings => {
                json!({"error": {"message": message, "type": kind, "param": null, "code": kind}})
            }
            Self::Gemini | Self::GeminiEmbeddings => {
                json!({"error": {"code": status.as_u16(), "message": message, "status": googles}})
            }
        };
        let mut response = (status, Json(body)).into_response();
        if status.is_client_error() {
            response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
        }
        response
    }
}
