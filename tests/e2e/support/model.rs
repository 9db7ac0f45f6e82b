//! A scripted provider that speaks Messages and Chat Completions, whole or streamed.

use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{listen, serve_on, within};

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
            .route(
                "/v1/messages/count_tokens",
                post(async |body: String| Json(json!({"input_tokens": body.len() / 4}))),
            )
            .route("/v1/models", get(list));
        let (listener, url) = listen().await;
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
    let prompt = Prompt { headers, body };
    let reply = shared.script.lock().unwrap()(&prompt);
    shared.prompts.send_modify(|prompts| prompts.push(prompt.clone()));
    if let Some(status) = reply.status {
        let error = Json(json!({"error": {"message": reply.text}}));
        return (StatusCode::from_u16(status).unwrap(), [("retry-after", "90")], error)
            .into_response();
    }
    let (whole, events) = if uri.path().ends_with("messages") {
        anthropic(&reply)
    } else {
        openai(&reply, &prompt.body)
    };
    let released = async move {
        if reply.held {
            let _ = shared.released.subscribe().wait_for(|released| *released).await;
        }
    };
    if prompt.body["stream"] != true {
        released.await;
        return Json(whole).into_response();
    }
    let mut events: Vec<_> = events.iter().map(|event| Ok(format!("data: {event}\n\n"))).collect();
    let mut rest = events.split_off(if uri.path().ends_with("messages") { 3 } else { 1 });
    if reply.cut {
        rest = vec![Err(std::io::Error::other("cut"))];
    }
    let later = stream::once(released).flat_map(move |()| stream::iter(std::mem::take(&mut rest)));
    ([("content-type", "text/event-stream")], Body::from_stream(stream::iter(events).chain(later)))
        .into_response()
}

/// The first word, and the rest.
fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.find(' ').unwrap_or(0)).into()
}

fn anthropic(reply: &Reply) -> (Value, Vec<Value>) {
    let (input, output) = reply.usage.unwrap_or((1000, 100));
    let call = reply.tool.as_ref().map(
        |(name, input)| json!({"type": "tool_use", "id": "toolu_1", "name": name, "input": input}),
    );
    let stop = if call.is_some() { "tool_use" } else { "end_turn" };
    let start = |index, block: &Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let mut events = vec![
        json!({"type": "message_start", "message": {"usage": {"input_tokens": input, "output_tokens": 1}}}),
        start(0, &json!({"type": "text", "text": ""})),
    ];
    events.extend(halves(&reply.text).map(|text| json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}})));
    events.extend(call.iter().map(|call| start(1, call)));
    events.extend([json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": output}}), json!({"type": "message_stop"})]);
    let content: Value =
        [json!({"type": "text", "text": reply.text})].into_iter().chain(call).collect();
    (
        json!({"content": content, "stop_reason": stop, "usage": {"input_tokens": input, "output_tokens": output}}),
        events,
    )
}

fn openai(reply: &Reply, request: &Value) -> (Value, Vec<Value>) {
    let (input, output) = reply.usage.unwrap_or((1000, 100));
    let usage = json!({"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output});
    let call = |(name, input): &(_, Value)| json!([{"id": "call_1", "type": "function", "function": {"name": name, "arguments": input.to_string()}}]);
    let message = json!({"role": "assistant", "content": reply.text, "tool_calls": reply.tool.as_ref().map(call)});
    let mut events =
        vec![json!({"choices": [{"delta": message, "finish_reason": "stop"}], "usage": null})];
    // As at OpenAI, a stream reports its usage only to those who ask.
    events.extend(
        (request["stream_options"]["include_usage"] == true)
            .then(|| json!({"choices": [], "usage": usage})),
    );
    (json!({"choices": [{"message": message}], "usage": usage}), events)
}
