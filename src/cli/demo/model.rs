//! The demo's scripted model: a Messages endpoint on loopback that answers from `script.yaml`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::extract::State;
use axum::routing::post;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub const NAME: &str = "scripted-model";
/// Long enough for a person to see the card change.
const PAUSE: Duration = Duration::from_millis(350);

#[derive(Deserialize)]
struct Part {
    when: String,
    replies: Vec<Reply>,
}

#[derive(Deserialize)]
struct Reply {
    text: Option<String>,
    tool: Option<String>,
    input: Option<Value>,
}

/// Returns its endpoint.
pub async fn start() -> Result<String> {
    let script: Vec<Part> = serde_saphyr::from_str(include_str!("script.yaml"))?;
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let endpoint = format!("http://{}", listener.local_addr()?);
    let router = Router::new().route("/v1/messages", post(answer)).with_state(Arc::new(script));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(endpoint)
}

async fn answer(State(script): State<Arc<Vec<Part>>>, Json(request): Json<Value>) -> Json<Value> {
    tokio::time::sleep(PAUSE).await;
    let (opening, step) = (
        format!("{}{}", request["tools"], request["messages"][0]),
        request["messages"].as_array().map_or(0, Vec::len) / 2,
    );
    let reply = script
        .iter()
        .find(|part| opening.contains(&part.when))
        .and_then(|part| part.replies.get(step));
    let text = reply
        .and_then(|reply| reply.text.as_ref())
        .map(|text| json!({"type": "text", "text": text}));
    let call = reply.filter(|reply| reply.tool.is_some()).map(|reply| json!({"type": "tool_use", "id": format!("call_{step}"), "name": reply.tool, "input": reply.input}));
    let content: Value = text.into_iter().chain(call).collect();
    let usage = json!({"input_tokens": request.to_string().len() / 4, "output_tokens": content.to_string().len() / 4});
    Json(json!({"type": "message", "role": "assistant", "content": content, "usage": usage}))
}
