//! Calls a forge's REST API: paging, conditional requests and rate limits.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::clip::{self, Ends};
use crate::refusal::{self, Outage, RefusalKind};
use crate::secrets::SecretRef;
use crate::{clock, http};

const PATIENCE: Duration = Duration::from_secs(30);
const PAGE: usize = 100;
const MOST_PAGES: usize = 30;
const MOST_REMEMBERED: usize = 1000;
const MAX_LOG: usize = 6 * 1024;

pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: SecretRef,
    /// By address. GitHub does not count an answer of "not modified" against the rate limit.
    remembered: Mutex<HashMap<Url, (HeaderValue, Bytes)>>,
}

impl Client {
    pub fn new(
        base: Url,
        token: SecretRef,
        headers: &[(&'static str, &'static str)],
    ) -> Result<Self> {
        let headers = headers
            .iter()
            .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
        let http =
            http::client_for(&base).timeout(PATIENCE).default_headers(headers.collect()).build()?;
        Ok(Self { http, base, token, remembered: Mutex::default() })
    }

    fn host(&self) -> &str {
        self.base.host_str().unwrap_or_default()
    }

    fn outage(&self, cause: String) -> anyhow::Error {
        refusal!(Unavailable, "remote-unreachable", url = self.host(), cause = cause)
            .context(Outage(None))
    }

    /// A redirect is returned, never followed with the token.
    async fn call(&self, request: RequestBuilder) -> Result<Response> {
        let token = self.token.read()?;
        let response = request.bearer_auth(token.expose_secret()).send().await;
        let response = response.map_err(|error| self.outage(channels::root_cause(&error)))?;
        let status = response.status();
        if status.is_success() || matches!(status, StatusCode::NOT_MODIFIED | StatusCode::FOUND) {
            return Ok(response);
        }
        let (headers, body) =
            (response.headers().clone(), response.text().await.unwrap_or_default());
        let said = clip::line(&body.replace(token.expose_secret(), "[secret]"), 300);
        let (host, code) = (self.host(), u32::from(status.as_u16()));
        Err(match limited_until(status, &headers, &said) {
            Some(until) => {
                refusal!(Unavailable, "forge-limited", host = host).context(Outage(Some(until)))
            }
            None if status.is_server_error() => self.outage(status.to_string()),
            None => {
                let kind = if status == StatusCode::NOT_FOUND {
                    RefusalKind::NotFound
                } else {
                    RefusalKind::Denied
                };
                kind.with(text!("forge-refused", host = host, status = code, said = said))
            }
        })
    }

    async fn body(&self, response: Response) -> Result<Bytes> {
        response.bytes().await.map_err(|error| self.outage(channels::root_cause(&error)))
    }

    fn parse<T: DeserializeOwned>(&self, parsed: serde_json::Result<T>) -> Result<T> {
        parsed.map_err(|error| {
            refusal!(Unavailable, "forge-garbled", host = self.host(), cause = &error)
        })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Result<T> {
        let mut url = self.base.join(path)?;
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let (known, mut request) =
            (self.remembered.lock().get(&url).cloned(), self.http.get(url.clone()));
        if let Some((tag, _)) = &known {
            request = request.header(header::IF_NONE_MATCH, tag);
        }
        let response = self.call(request).await?;
        if let Some((_, body)) = known.filter(|_| response.status() == StatusCode::NOT_MODIFIED) {
            return self.parse(serde_json::from_slice(&body));
        }
        let (tag, body) =
            (response.headers().get(header::ETAG).cloned(), self.body(response).await?);
        let mut remembered = self.remembered.lock();
        if remembered.len() >= MOST_REMEMBERED {
            remembered.clear();
        }
        remembered.extend(tag.map(|tag| (url, (tag, body.clone()))));
        self.parse(serde_json::from_slice(&body))
    }

    /// `None` for a 404.
    pub async fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        match self.get(path, &[]).await {
            Err(error) if refusal::kind_of(&error) == Some(RefusalKind::NotFound) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Every page. `within` points at the list in a page. A full page is what says that there may be
    /// another, since a page that has not changed comes without its links.
    pub async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, &str)],
        within: &str,
    ) -> Result<Vec<T>> {
        let (mut all, size) = (Vec::new(), PAGE.to_string());
        for page in 1..=MOST_PAGES {
            let whole: Value = self
                .get(path, &[query, &[("per_page", &size), ("page", &page.to_string())]].concat())
                .await?;
            let items: Vec<T> = self.parse(serde::Deserialize::deserialize(
                whole.pointer(within).unwrap_or(&Value::Null),
            ))?;
            all.extend(items);
            if all.len() < page * PAGE {
                break;
            }
        }
        Ok(all)
    }

    pub async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Value,
    ) -> Result<T> {
        let response =
            self.call(self.http.request(method, self.base.join(path)?).json(&body)).await?;
        self.parse(serde_json::from_slice(&self.body(response).await?))
    }

    /// The end of a check's log, if it can be had. Forges keep logs elsewhere, behind a signed address.
    pub async fn log(&self, path: &str) -> Option<String> {
        let mut response = self.call(self.http.get(self.base.join(path).ok()?)).await.ok()?;
        if let Some(place) = response.headers().get(header::LOCATION) {
            let place = self.base.join(place.to_str().ok()?).ok()?;
            let storage = http::client_for(&place).timeout(PATIENCE).build().ok()?;
            response = storage.get(place).send().await.and_then(Response::error_for_status).ok()?;
        }
        let mut kept = Ends::new(1 << 20);
        while let Ok(Some(chunk)) = response.chunk().await {
            kept.push(&chunk);
        }
        let log = kept.into_text();
        // GitHub's goes on with pages of clean-up after the step that failed.
        let end = log
            .rfind("##[error]")
            .map(|at| log[at..].find('\n').map_or(log.len(), |length| at + length));
        Some(clip::tail(&log[..end.unwrap_or(log.len())], MAX_LOG))
    }
}

/// GitHub also says 403 for a rate limit, and neither forge always says for how long.
fn limited_until(status: StatusCode, headers: &HeaderMap, said: &str) -> Option<i64> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let either = |name: &str| {
        header(&format!("x-ratelimit-{name}")).or(header(&format!("ratelimit-{name}")))
    };
    let (now, is_used_up) = (clock::now(), either("remaining") == Some("0"));
    let stated = header("retry-after").and_then(http::wait).map(|wait| now + wait);
    let reset = either("reset").filter(|_| is_used_up).and_then(|at| at.parse::<i64>().ok());
    let reset = reset.map(|at| at.saturating_mul(1000).clamp(now + 1000, now + 60 * clock::MINUTE));
    let is_limit = status == StatusCode::TOO_MANY_REQUESTS
        || status == StatusCode::FORBIDDEN
            && (is_used_up || stated.is_some() || said.contains("rate limit"));
    is_limit.then(|| stated.or(reset).unwrap_or(now + clock::MINUTE))
}
