//! Talks to a provider, with its real key.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use axum::http::{HeaderMap, HeaderValue, Method, header};
use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::{Client, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use super::api::{Api, Call};
use super::request;
use crate::catalog::resources::{Flavor, Resource};
use crate::http;

/// A slow local model can think this long before its first byte.
const LONGEST_SILENCE: Duration = Duration::from_secs(30 * 60);
const FREE_CALL_TIMEOUT: Duration = Duration::from_secs(15);
/// Any other header could carry the client's key, or pick another account at the provider.
const FORWARDED_HEADERS: [&str; 6] = [
    "accept",
    "anthropic-version",
    "anthropic-beta",
    "openai-beta",
    "user-agent",
    "x-openai-internal-codex-responses-lite",
];

/// One connection pool for each origin.
#[derive(Default)]
pub struct Clients(Mutex<HashMap<url::Origin, Client>>);

pub struct Upstream {
    pub resource: String,
    pub flavor: Flavor,
    base: Url,
    key: Option<SecretString>,
    client: Client,
}

impl Upstream {
    pub fn new(resource: &Resource, clients: &Clients) -> Result<Self> {
        let base = resource.base()?;
        let key = resource.secret()?.map(|secret| secret.read()).transpose()?;
        let known = clients.0.lock().get(&base.origin()).cloned();
        let client = known
            .map_or_else(|| http::client_for(&base).read_timeout(LONGEST_SILENCE).build(), Ok)?;
        clients.0.lock().insert(base.origin(), client.clone());
        Ok(Self { resource: resource.id.clone(), flavor: resource.flavor, base, key, client })
    }

    pub fn require(&self, api: Api) -> Result<()> {
        if !api.is_served_by(self.flavor) {
            refuse!(
                Invalid,
                "gateway-wrong-api",
                resource = &self.resource,
                path = self.flavor.call_path()
            );
        }
        Ok(())
    }

    /// OpenAI's own reasoning models refuse `max_tokens`, and some other servers ignore its successor.
    fn is_openai_itself(&self) -> bool {
        self.base
            .host_str()
            .is_some_and(|host| host.ends_with("api.openai.com") || host.ends_with(".azure.com"))
    }

    pub fn output_limit_key(&self, api: Api) -> &'static str {
        match api {
            Api::Responses => "max_output_tokens",
            Api::Chat if self.is_openai_itself() => "max_completion_tokens",
            _ => "max_tokens",
        }
    }

    /// For a request that names no limit: the most that nearly every such model accepts.
    pub fn usual_output_limit(&self, api: Api) -> u64 {
        match api {
            Api::Responses | Api::Gemini => 32_768,
            Api::Chat if self.is_openai_itself() => 16_384,
            Api::Chat | Api::Messages => 8192,
            Api::Embeddings | Api::GeminiEmbeddings => 0,
        }
    }

    fn request(
        &self,
        method: Method,
        path: &str,
        query: Option<&str>,
        theirs: &HeaderMap,
    ) -> RequestBuilder {
        let mut url = self.base.clone();
        let is_borrowed = self.flavor == Flavor::Gemini
            && [Flavor::Openai.call_path(), "embeddings"].contains(&path);
        let below = if is_borrowed { "openai/" } else { "" };
        url.set_path(&format!("{}{below}{path}", self.base.path()));
        url.set_query(query.filter(|query| !query.is_empty()));
        let mut headers = HeaderMap::new();
        for name in FORWARDED_HEADERS {
            for value in theirs.get_all(name) {
                headers.append(name, value.clone());
            }
        }
        if self.flavor == Flavor::Anthropic {
            headers.entry("anthropic-version").or_insert(HeaderValue::from_static("2023-06-01"));
        }
        let request = self.client.request(method, url).headers(headers);
        match (self.key.as_ref().map(ExposeSecret::expose_secret), self.flavor) {
            (Some(key), Flavor::Anthropic) => request.header("x-api-key", key),
            (Some(key), Flavor::Gemini) if !is_borrowed => request.header("x-goog-api-key", key),
            (Some(key), Flavor::Openai | Flavor::Gemini) => request.bearer_auth(key),
            (None, _) => request,
        }
    }

    pub fn post(&self, path: &str, call: &Call) -> RequestBuilder {
        let request = self.request(Method::POST, path, call.query.as_deref(), &call.headers);
        request.header(header::CONTENT_TYPE, "application/json").body(call.body.clone())
    }

    pub fn get(&self, path: &str, query: Option<&str>) -> RequestBuilder {
        self.request(Method::GET, path, query, &HeaderMap::new()).timeout(FREE_CALL_TIMEOUT)
    }

    /// To a path that the resource allows, whose body may be anything.
    pub fn pass(&self, method: Method, call: &Call) -> RequestBuilder {
        let request = self
            .request(method, &call.path, call.query.as_deref(), &call.headers)
            .body(call.body.clone());
        call.headers
            .get(header::CONTENT_TYPE)
            .into_iter()
            .fold(request, |request, kind| request.header(header::CONTENT_TYPE, kind))
    }

    /// `None` where the provider cannot count, or does not just now.
    pub async fn count_input(&self, call: &Call) -> Option<u64> {
        #[derive(Deserialize)]
        struct Count {
            #[serde(alias = "totalTokens")]
            input_tokens: u64,
        }
        let (path, body) = request::counting(call)?;
        let request = self.request(Method::POST, &path, None, &call.headers);
        let request = request
            .header(header::CONTENT_TYPE, "application/json")
            .body(body)
            .timeout(FREE_CALL_TIMEOUT);
        let answer = request.send().await.ok()?.error_for_status().ok()?;
        Some(answer.json::<Count>().await.ok()?.input_tokens)
    }

    /// Some providers repeat a wrong key in their error.
    pub fn masked(&self, body: Bytes) -> Bytes {
        // Local servers take placeholder keys such as "none", which are also ordinary words.
        match self.key.as_ref().map(ExposeSecret::expose_secret).filter(|key| key.len() >= 8) {
            Some(key) if memchr::memmem::find(&body, key.as_bytes()).is_some() => {
                String::from_utf8_lossy(&body).replace(key, "[key]").into()
            }
            _ => body,
        }
    }
}
