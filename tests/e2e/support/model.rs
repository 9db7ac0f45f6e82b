//! A scripted provider that speaks all four APIs, whole or streamed.

use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{listen_at, replies, serve_on, within};

pub const KEY: &str = "provider-key-marker";
/// At the tests' prices, each reply costs this many dollars unless it says otherwise.
pub const USUAL_COST: f64 = 0.0045;

#[derive(Clone, Debug)]
pub struct Prompt {
    pub headers: HeaderMap,
    pub body: Value,
}

impl Prompt {
    pub fn has(&self, text: &str) -> bool {
        let quoted = Value::from(text).to_string();
        self.body.to_string().contains(&quoted[1..quoted.len() - 1])
    }

    pub fn last(&self) -> String {
        self.body["messages"].as_array().unwrap().last().unwrap().to_string()
    }

    /// Agents also make calls of their own, for titles and summaries.
    pub fn offers(&self, tool: &str) -> bool {
        let tools = format!("{}{}", self.body["tools"], self.body["input"][0]["tools"]);
        tools.contains(&format!("\"name\":\"{tool}\""))
    }

    /// How many replies the conversation has had.
    pub fn step(&self) -> usize {
        self.body["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|message| message["role"] == "assistant")
            .count()
    }
}

#[derive(Clone, Default)]
pub struct Reply {
    pub text: String,
    pub tool: Option<(&'static str, Value)>,
    pub status: Option<u16>,
    /// In seconds, for a refusal. It is 90 by default.
    pub retry_after: Option<u32>,
    pub headers: Vec<(&'static str, String)>,
    /// Input and output tokens.
    pub usage: Option<(u64, u64)>,
    /// It waits for [`Model::release`]: a whole reply before its head, a stream after its first word.
    pub held: bool,
    /// The stream breaks off before its usage.
    pub cut: bool,
}

impl Reply {
    pub fn says(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn calls(tool: &'static str, input: Value) -> Self {
        Self { tool: Some((tool, input)), ..Self::default() }
    }

    pub fn refuses(status: u16, text: &str) -> Self {
        Self { status: Some(status), ..Self::says(text) }
    }

    pub fn held(self) -> Self {
        Self { held: true, ..self }
    }
}

type Script = Box<dyn Fn(&Prompt) -> Reply + Send>;

struct Shared {
    script: Mutex<Script>,
    prompts: watch::Sender<Vec<Prompt>>,
    released: watch::Sender<bool>,
    /// With none, it is a local server that wants no key.
    key: Option<&'static str>,
}

pub struct Model {
    pub url: String,
    shared: Arc<Shared>,
}

impl Model {
    pub async fn start(key: Option<&'static str>) -> Self {
        Self::start_at("127.0.0.1", key).await
    }

    pub async fn start_at(address: &str, key: Option<&'static str>) -> Self {
        let script: Script = Box::new(|_| Reply::says("ok"));
        let shared = Arc::new(Shared {
            script: Mutex::new(script),
            prompts: watch::Sender::default(),
            released: watch::Sender::default(),
            key,
        });
        let router = Router::new()
            .route("/v1/messages", post(answer))
            .route("/v1/chat/completions", post(answer))
            .route("/v1/responses", post(answer))
            .route("/v1beta/models/{target}", post(answer))
            .route(
                "/v1/messages/count_tokens",
                post(async |body: String| Json(json!({"input_tokens": body.len() / 4}))),
            )
            .route("/v1/embeddings", post(answer))
            .route("/v1/files", post(async || Json(json!({"id": "file"}))))
            .route("/v1/models", get(list));
        let (listener, url) = listen_at(address).await;
        serve_on(listener, router.with_state(shared.clone()));
        Self { url, shared }
    }

    pub fn script(&self, script: impl Fn(&Prompt) -> Reply + Send + 'static) {
        *self.shared.script.lock().unwrap() = Box::new(script);
    }

    pub fn release(&self) {
        self.shared.released.send_replace(true);
    }

    pub fn prompts(&self) -> Vec<Prompt> {
        self.shared.prompts.borrow().clone()
    }

    pub async fn until_asked(&self, times: usize) {
        let mut prompts = self.shared.prompts.subscribe();
        within(
            || format!("{times} model calls"),
            prompts.wait_for(|prompts| prompts.len() >= times),
        )
        .await
        .unwrap();
    }
}

/// Like some real providers, it repeats a wrong key in its refusal.
fn refusal(shared: &Shared, headers: &HeaderMap) -> Option<Response> {
    let given = headers
        .get("x-api-key")
        .or(headers.get("x-goog-api-key"))
        .or(headers.get("authorization"))
        .map_or("", |key| key.to_str().unwrap());
    let is_wrong = shared.key.is_some_and(|key| given.trim_start_matches("Bearer ") != key);
    is_wrong.then(|| {
        (StatusCode::UNAUTHORIZED, Json(json!({"error": {"message": format!("bad key {given}")}})))
            .into_response()
    })
}

async fn list(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Response {
    let names: &[_] = if shared.key.is_some() {
        &["claude-haiku-4-5", "claude-sonnet-4-5"]
    } else {
        &["tiny-embed", "tiny:latest"]
    };
    let models: Value = names.iter().map(|id| json!({"id": id})).collect();
    refusal(&shared, &headers).unwrap_or_else(|| Json(json!({"data": models})).into_response())
}

async fn answer(
    State(shared): State<Arc<Shared>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    if let Some(refusal) = refusal(&shared, &headers) {
        return refusal;
    }
    if uri.path().ends_with(":countTokens") {
        return Json(json!({"totalTokens": body.to_string().len() / 4})).into_response();
    }
    let prompt = Prompt { headers, body };
    let reply = shared.script.lock().unwrap()(&prompt);
    shared.prompts.send_modify(|prompts| prompts.push(prompt.clone()));
    if let Some(status) = reply.status {
        let error = Json(json!({"error": {"message": reply.text}}));
        let wait = [("retry-after", reply.retry_after.unwrap_or(90).to_string())];
        return (StatusCode::from_u16(status).unwrap(), wait, AppendHeaders(reply.headers), error)
            .into_response();
    }
    let (whole, events) = replies::write(uri.path(), &reply, &prompt.body);
    let released = async move {
        if reply.held {
            let _ = shared.released.subscribe().wait_for(|released| *released).await;
        }
    };
    if prompt.body["stream"] != true && !uri.path().contains(":stream") {
        released.await;
        return Json(whole).into_response();
    }
    let mut events: Vec<_> = events.iter().map(|event| Ok(replies::frame(event))).collect();
    let mut rest = events.split_off(if uri.path().ends_with("messages") { 3 } else { 1 });
    if reply.cut {
        rest = vec![Err(std::io::Error::other("cut"))];
    }
    let later = stream::once(released).flat_map(move |()| stream::iter(std::mem::take(&mut rest)));
    ([("content-type", "text/event-stream")], Body::from_stream(stream::iter(events).chain(later)))
        .into_response()
}
