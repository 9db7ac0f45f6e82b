//! Reaches the service: through its control socket as the owner, or at a URL with a token.

use anyhow::{Context, Result, anyhow, bail};
use bytes::Bytes;
use reqwest::{Method, RequestBuilder, Response};
use serde::Serialize;
use serde_json::Value;
use url::Url;

use crate::config::Config;
use crate::http;
use crate::secrets::SecretRef;

pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: Option<secrecy::SecretString>,
    /// What to say when nothing answers.
    absent: String,
}

impl Client {
    pub fn new(url: Option<Url>, config: impl FnOnce() -> Result<Config>) -> Result<Self> {
        let Some(base) = url else { return Self::local(&config()?) };
        let token = SecretRef::Env("NODGATE_TOKEN".to_owned()).read().ok();
        let token = token.context(
            "--url needs a token in NODGATE_TOKEN. Make one with `nodgate user token NAME`.",
        )?;
        Ok(Self {
            http: http::client_for(&base).build()?,
            absent: format!("cannot reach {base}"),
            base,
            token: Some(token),
        })
    }

    pub fn local(config: &Config) -> Result<Self> {
        let socket = config.data.control_socket();
        let absent = format!(
            "nodgate is not running. Start it with `nodgate serve`. It would answer at {}",
            socket.display()
        );
        Ok(Self {
            http: http::socket_client(&socket)?,
            base: "http://nodgate".parse()?,
            token: None,
            absent,
        })
    }

    /// Each part of `path` is one segment below `/api`, whatever characters it has.
    fn request(&self, method: Method, path: &[&str]) -> Result<RequestBuilder> {
        let mut url = self.base.clone();
        url.path_segments_mut()
            .map_err(|()| anyhow!("{} has no path", self.base))?
            .pop_if_empty()
            .push("api")
            .extend(path);
        let request = self.http.request(method, url);
        Ok(match &self.token {
            Some(token) => request.bearer_auth(secrecy::ExposeSecret::expose_secret(token)),
            None => request,
        })
    }

    pub async fn get(&self, path: &[&str]) -> Result<Value> {
        self.search(path, &()).await
    }

    pub async fn search(&self, path: &[&str], query: &impl Serialize) -> Result<Value> {
        self.json(self.request(Method::GET, path)?.query(query)).await
    }

    pub async fn delete(&self, path: &[&str], query: &impl Serialize) -> Result<Value> {
        self.json(self.request(Method::DELETE, path)?.query(query)).await
    }

    /// For an answer that is too long to hold.
    pub async fn open(
        &self,
        path: &[&str],
        query: &impl Serialize,
        more: &impl Serialize,
    ) -> Result<Response> {
        self.answer(self.request(Method::GET, path)?.query(query).query(more)).await
    }

    pub async fn download(&self, path: &[&str], query: &impl Serialize) -> Result<Bytes> {
        self.bytes(self.request(Method::GET, path)?.query(query)).await
    }

    pub async fn post(&self, path: &[&str], body: &impl Serialize) -> Result<Value> {
        self.send(Method::POST, path, body).await
    }

    pub async fn send(
        &self,
        method: Method,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<Value> {
        self.json(self.request(method, path)?.json(body)).await
    }

    async fn json(&self, request: RequestBuilder) -> Result<Value> {
        serde_json::from_slice(&self.bytes(request).await?)
            .with_context(|| format!("{} is not a nodgate service", self.base))
    }

    async fn bytes(&self, request: RequestBuilder) -> Result<Bytes> {
        Ok(self.answer(request).await?.bytes().await?)
    }

    async fn answer(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(|error| match error.is_connect() {
            true => anyhow!("{}: {}", self.absent, channels::root_cause(&error)),
            false => anyhow!(
                "the service went away before it answered: {}",
                channels::root_cause(&error)
            ),
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = response.bytes().await?;
        match serde_json::from_slice::<Value>(&body).unwrap_or_default()["error"]["message"]
            .as_str()
        {
            Some(message) => bail!("{message}"),
            None => bail!("{} answered {status}. Is that nodgate's admin address?", self.base),
        }
    }
}
