//! Slack's Web API.

use std::sync::Arc;
use std::time::Duration;

use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::Value;
use slack_morphism::errors::SlackClientError;
use slack_morphism::prelude::*;
use url::Url;

use crate::{Finding, SendError, rest};

/// slack-morphism's connector has none of its own.
const TIMEOUT: Duration = Duration::from_secs(30);

pub const WRONG_BOT_TOKEN: &str = "Slack refused the bot token. Copy the Bot User OAuth Token (xoxb-…) from OAuth & Permissions \
                                   into SLACK_BOT_TOKEN (or wherever slack.bot_token points), and restart.";
pub const WRONG_APP_TOKEN: &str = "Slack refused the app token. Under Basic Information, make an App-Level Token (xapp-…) with the \
                                   scope connections:write, put it in SLACK_APP_TOKEN (or wherever slack.app_token points), and restart.";

pub type Connector = SlackClientHyperConnector<HttpsConnector<HttpConnector>>;

pub struct Api {
    pub connector: Connector,
    pub client: Arc<SlackClient<Connector>>,
    pub files: reqwest::Client,
    pub app_token: SlackApiToken,
    bot_token: SlackApiToken,
    url: Url,
}

impl Api {
    pub fn new(
        bot_token: &str,
        app_token: &str,
        url: &Url,
        files: reqwest::Client,
    ) -> std::io::Result<Self> {
        let https = HttpsConnectorBuilder::new()
            .with_provider_and_native_roots(rest::tls())?
            .https_or_http()
            .enable_http1()
            .build();
        let connector = SlackClientHyperConnector::with_connector(https)
            .with_slack_api_url(url.as_str().trim_end_matches('/'));
        let (bot_token, app_token) =
            (SlackApiToken::new(bot_token.into()), SlackApiToken::new(app_token.into()));
        Ok(Self {
            client: Arc::new(SlackClient::new(connector.clone())),
            connector,
            files,
            app_token,
            bot_token,
            url: url.clone(),
        })
    }

    pub async fn post(&self, method: &str, mut arguments: Value) -> Result<Value, SendError> {
        if let Some(fields) = arguments.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        finish(
            self.client
                .open_session(&self.bot_token)
                .http_session_api
                .http_post(method, &arguments, None),
        )
        .await
    }

    pub async fn get(&self, method: &str, arguments: &[(&str, &str)]) -> Result<Value, SendError> {
        let arguments: Vec<_> = arguments
            .iter()
            .map(|(name, value)| (*name, Some(*value).filter(|value| !value.is_empty())))
            .collect();
        finish(
            self.client
                .open_session(&self.bot_token)
                .http_session_api
                .http_get(method, &arguments, None),
        )
        .await
    }

    /// Asks for a socket's address, which proves the app token.
    pub async fn try_app_token(&self) -> Result<(), SendError> {
        let (session, nothing) = (self.client.open_session(&self.app_token), serde_json::json!({}));
        match finish(session.http_session_api.http_post("apps.connections.open", &nothing, None))
            .await
        {
            Err(SendError::Refused(_)) => Err(SendError::Unauthorized),
            opened => opened.map(drop),
        }
    }

    /// The token goes only to Slack: a shared file may be a link to anywhere.
    pub async fn download(&self, address: &str, max: usize) -> Result<Vec<u8>, SendError> {
        let url = Url::parse(address).ok().filter(|url| {
            let below = |host: &str| {
                self.url.host_str().is_some_and(|ours| host.ends_with(&format!(".{ours}")))
            };
            url.origin() == self.url.origin()
                || url.scheme() == "https" && url.host_str().is_some_and(below)
        });
        let url = url.ok_or_else(|| SendError::Refused("it is kept outside Slack".to_owned()))?;
        rest::download(self.files.get(url).bearer_auth(&self.bot_token.token_value.0), max).await
    }

    pub async fn diagnose(&self) -> Vec<Finding> {
        // The granted scopes are in a header, which slack-morphism does not show.
        let request =
            self.files.post(format!("{}/auth.test", self.url.as_str().trim_end_matches('/')));
        let reply = match rest::call(request.bearer_auth(&self.bot_token.token_value.0)).await {
            Ok(reply) if reply.body["ok"] == true => reply,
            Ok(_) => return vec![Finding::Failed(WRONG_BOT_TOKEN.to_owned())],
            Err(error) => {
                return vec![Finding::Failed(format!("cannot reach {}: {error}", self.url))];
            }
        };
        let name = |field| reply.body[field].as_str().unwrap_or_default();
        let mut findings =
            vec![Finding::Ok(format!("the bot token is @{}'s, in {}", name("user"), name("team")))];
        if let Some(granted) =
            reply.headers.get("x-oauth-scopes").and_then(|scopes| scopes.to_str().ok())
        {
            let manifest: Value = serde_json::from_str(super::MANIFEST).unwrap_or_default();
            let wanted = manifest["oauth_config"]["scopes"]["bot"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let missing: Vec<_> = wanted
                .filter(|scope| !granted.split(',').any(|has| has.trim() == *scope))
                .collect();
            findings.extend((!missing.is_empty()).then(|| {
                Finding::Failed(format!("the bot lacks the scopes {}. Add them under OAuth & Permissions, and reinstall the app.", missing.join(", ")))
            }));
        }
        findings.push(match self.try_app_token().await {
            Ok(()) => Finding::Ok("the app token opens Socket Mode".to_owned()),
            Err(SendError::Unauthorized) => Finding::Failed(WRONG_APP_TOKEN.to_owned()),
            Err(error) => Finding::Warn(format!("the app token could not be checked: {error}")),
        });
        findings
    }
}

async fn finish(call: impl Future<Output = ClientResult<Value>>) -> Result<Value, SendError> {
    let outcome = tokio::time::timeout(TIMEOUT, call)
        .await
        .map_err(|_| SendError::Transient("it did not answer".to_owned()))?;
    outcome.map_err(|error| match error {
        SlackClientError::RateLimitError(limit) => {
            SendError::RateLimited(limit.retry_after.unwrap_or(Duration::from_secs(5)))
        }
        // Most failures come with the status 200.
        SlackClientError::ApiError(refusal) => match refusal.code.as_str() {
            "invalid_auth" | "not_authed" | "token_revoked" | "token_expired"
            | "account_inactive" => SendError::Unauthorized,
            "message_not_found" | "cant_update_message" | "edit_window_closed" => {
                SendError::MessageGone
            }
            "ratelimited"
            | "rate_limited"
            | "internal_error"
            | "fatal_error"
            | "service_unavailable"
            | "request_timeout" => SendError::Transient(refusal.code),
            _ => SendError::Refused(refusal.code),
        },
        SlackClientError::HttpError(error) if error.status_code == 401 => SendError::Unauthorized,
        SlackClientError::HttpError(error) if error.status_code.is_client_error() => {
            SendError::Refused(error.status_code.to_string())
        }
        SlackClientError::HttpError(error) => {
            SendError::Transient(format!("it answered {}", error.status_code))
        }
        SlackClientError::HttpProtocolError(error) => SendError::Transient(
            error
                .cause
                .map_or_else(|| "no connection".to_owned(), |cause| rest::root_cause(&*cause)),
        ),
        _ => SendError::Transient("the answer was not the Web API's".to_owned()),
    })
}
