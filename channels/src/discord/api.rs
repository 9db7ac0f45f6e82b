//! Discord's REST API.
//!
//! serenity builds the requests and we send them. Its own sender either sleeps through rate
//! limits unseen or, when pointed at another address, drops how long to wait.

use std::str::FromStr;

use serde::Serialize;
use serde_json::{Value, json};
use serenity::all::{CreateAttachment, LightMethod, Request, Route};
use serenity::http::{Multipart, MultipartUpload};
use url::Url;

use crate::{File, SendError, rest};

/// How a refusal starts when a message has a thread already.
pub const THREAD_EXISTS: &str = "160004";
pub const UNKNOWN_CHANNEL: &str = "10003";
pub const NOT_ALLOWED: [&str; 2] = ["50001", "50013"];
const UNKNOWN_MESSAGE: u64 = 10008;
const TOO_MANY_LATE_EDITS: u64 = 30046;
const THREAD_ARCHIVED: u64 = 50083;

pub struct Api {
    pub token: String,
    pub origin: String,
    pub client: reqwest::Client,
}

pub fn id<T: FromStr>(text: &str) -> Result<T, SendError> {
    text.parse().map_err(|_| SendError::Refused(format!("{text} is not a Discord id")))
}

impl Api {
    pub fn new(token: &str, url: &Url, client: reqwest::Client) -> Self {
        let origin = url
            .as_str()
            .trim_end_matches('/')
            .trim_end_matches("/v10")
            .trim_end_matches("/api")
            .to_owned();
        Self { token: format!("Bot {token}"), origin, client }
    }

    pub async fn get(&self, route: Route<'_>) -> Result<Value, SendError> {
        self.finish(Request::new(route, LightMethod::Get)).await
    }

    pub async fn send(
        &self,
        method: LightMethod,
        route: Route<'_>,
        body: &impl Serialize,
    ) -> Result<Value, SendError> {
        self.finish(Request::new(route, method).body(Some(json!(body).to_string().into_bytes())))
            .await
    }

    pub async fn upload(
        &self,
        route: Route<'_>,
        mut body: Value,
        file: Option<&File>,
    ) -> Result<Value, SendError> {
        let Some(file) = file else { return self.send(LightMethod::Post, route, &body).await };
        body["attachments"] = json!([{"id": "0", "filename": file.name}]);
        let upload = MultipartUpload::Attachments(vec![CreateAttachment::bytes(
            file.content.clone(),
            &file.name,
        )]);
        let form = Multipart { upload, fields: Vec::new(), payload_json: Some(body.to_string()) };
        self.finish(Request::new(route, LightMethod::Post).multipart(Some(form))).await
    }

    pub async fn finish(&self, request: Request<'_>) -> Result<Value, SendError> {
        let request = request.build(&self.client, &self.token, Some(&self.origin));
        let reply = rest::call(
            request.map_err(|_| SendError::Refused("the request cannot be written".to_owned()))?,
        )
        .await?;
        match (reply.status.as_u16(), reply.body["code"].as_u64()) {
            (200..300, _) => Ok(reply.body),
            (401, _) => Err(SendError::Unauthorized),
            // Posting anew also reopens an archived thread.
            (_, Some(UNKNOWN_MESSAGE | TOO_MANY_LATE_EDITS | THREAD_ARCHIVED)) => {
                Err(SendError::MessageGone)
            }
            (status, code) => Err(SendError::Refused(format!(
                "{} {}",
                code.unwrap_or(status.into()),
                reply.body["message"].as_str().unwrap_or_default()
            ))),
        }
    }
}
