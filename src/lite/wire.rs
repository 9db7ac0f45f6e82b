//! Writes requests and reads replies in Anthropic's Messages and OpenAI's Chat Completions.

use serde_json::{Value, json};

use super::{Lite, Turn};
use crate::catalog::resources::Flavor;
use crate::{clip, prompts};

const ANTHROPIC_OUTPUT_LIMIT: u32 = 16_000;

pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub echo: Value,
    /// It ended at the output limit.
    pub was_cut: bool,
}

pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Result<Value, String>,
}

pub fn request(lite: &Lite<'_>, turns: &[Turn], tools: &[&str]) -> Vec<u8> {
    let mut body = match lite.flavor {
        Flavor::Anthropic => anthropic_request(lite, turns, tools),
        Flavor::Openai | Flavor::Gemini => openai_request(lite, turns, tools),
    };
    // OpenAI refuses an empty list.
    if let Some(fields) = body.as_object_mut().filter(|_| tools.is_empty()) {
        fields.remove("tools");
    }
    if lite.draft.is_some() {
        body["stream"] = true.into();
    }
    body.to_string().into_bytes()
}

fn anthropic_request(lite: &Lite<'_>, turns: &[Turn], tools: &[&str]) -> Value {
    let mut messages: Vec<(&str, Vec<Value>)> = Vec::new();
    let mut push = |role, blocks: Vec<Value>| match messages.last_mut() {
        Some((last, content)) if *last == role => content.extend(blocks),
        _ => messages.push((role, blocks)),
    };
    for turn in turns {
        match turn {
            Turn::User(text) => push("user", vec![json!({"type": "text", "text": text})]),
            Turn::Picture { kind, data } => push(
                "user",
                vec![
                    json!({"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}),
                ],
            ),
            Turn::Assistant(text) => push("assistant", vec![json!({"type": "text", "text": text})]),
            Turn::Calls { echo, results } => {
                push("assistant", echo.as_array().cloned().unwrap_or_default());
                let blocks = results.iter().map(|result| {
                    json!({"type": "tool_result", "tool_use_id": result.id, "content": result.text, "is_error": result.is_error})
                });
                push("user", blocks.collect());
            }
        }
    }
    // The next step then reads all of this from the cache, at a tenth of the price.
    if let Some(block) = messages.last_mut().and_then(|(_, blocks)| blocks.last_mut()) {
        block["cache_control"] = json!({"type": "ephemeral"});
    }
    let tool = |name: &&str| {
        let spec = prompts::tool(name);
        json!({"name": name, "description": spec.description, "input_schema": spec.parameters})
    };
    json!({
        "model": lite.model,
        "max_tokens": ANTHROPIC_OUTPUT_LIMIT,
        "system": lite.system,
        "tools": tools.iter().map(tool).collect::<Value>(),
        "messages": messages.into_iter().map(|(role, content)| json!({"role": role, "content": content})).collect::<Value>(),
    })
}

/// It names no output limit: the gateway adds one, under the name that this provider takes.
fn openai_request(lite: &Lite<'_>, turns: &[Turn], tools: &[&str]) -> Value {
    let mut messages = vec![json!({"role": "system", "content": lite.system})];
    for turn in turns {
        match turn {
            Turn::User(text) => add_users(&mut messages, json!({"type": "text", "text": text})),
            Turn::Picture { kind, data } => add_users(
                &mut messages,
                json!({"type": "image_url", "image_url": {"url": format!("data:{kind};base64,{data}")}}),
            ),
            Turn::Assistant(text) => messages.push(json!({"role": "assistant", "content": text})),
            Turn::Calls { echo, results } => {
                messages.push(echo.clone());
                messages.extend(results.iter().map(|result| json!({"role": "tool", "tool_call_id": result.id, "content": result.text})));
            }
        }
    }
    // Not every server takes a list where plain text would do.
    for content in messages.iter_mut().filter_map(|message| message.get_mut("content")) {
        if content.as_array().is_some_and(|parts| parts.iter().all(|part| part["type"] == "text")) {
            *content = words(content).into();
        }
    }
    let tool = |name: &&str| {
        let spec = prompts::tool(name);
        json!({"type": "function", "function": {"name": name, "description": spec.description, "parameters": spec.parameters}})
    };
    json!({"model": lite.model, "tools": tools.iter().map(tool).collect::<Value>(), "messages": messages})
}

/// Many local models' templates insist that speakers alternate.
fn add_users(messages: &mut Vec<Value>, part: Value) {
    match messages
        .last_mut()
        .filter(|last| last["role"] == "user")
        .and_then(|last| last["content"].as_array_mut())
    {
        Some(parts) => parts.push(part),
        None => messages.push(json!({"role": "user", "content": [part]})),
    }
}

pub fn reply(flavor: Flavor, body: &[u8]) -> Option<Reply> {
    let body: Value = serde_json::from_slice(body).ok()?;
    match flavor {
        Flavor::Anthropic => anthropic_reply(&body),
        Flavor::Openai | Flavor::Gemini => openai_reply(body.get("choices")?.get(0)?),
    }
}

fn anthropic_reply(body: &Value) -> Option<Reply> {
    let blocks = body["content"].as_array()?;
    let call = |block: &Value| ToolCall {
        id: words(&block["id"]),
        name: words(&block["name"]),
        arguments: Ok(block["input"].clone()),
    };
    // The API sends empty text blocks, but refuses to take them back.
    let is_empty_text =
        |block: &Value| block["text"].as_str().is_some_and(|text| text.trim().is_empty());
    Some(Reply {
        text: words(&body["content"]).trim().to_owned(),
        calls: blocks.iter().filter(|block| block["type"] == "tool_use").map(call).collect(),
        echo: blocks.iter().filter(|block| !is_empty_text(block)).cloned().collect(),
        was_cut: body["stop_reason"] == "max_tokens",
    })
}

fn openai_reply(choice: &Value) -> Option<Reply> {
    let mut echo = choice["message"].as_object()?.clone();
    echo.retain(|key, value| !value.is_null() && key != "annotations");
    let mut calls = Vec::new();
    for call in echo.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten() {
        let call = call.as_object_mut()?;
        let id = call
            .get("id")
            .map(words)
            .filter(|id| !id.is_empty())
            .unwrap_or_else(crate::secrets::handle);
        call.insert("id".to_owned(), id.clone().into());
        let function = call.get_mut("function").filter(|function| function.is_object())?;
        let arguments = match &function["arguments"] {
            Value::String(text) if text.trim().is_empty() => Ok(json!({})),
            Value::String(text) => serde_json::from_str(text).map_err(|error| error.to_string()),
            other => Ok(other.clone()),
        };
        // Servers refuse a history that holds broken JSON.
        function["arguments"] = arguments.as_ref().map_or("{}".to_owned(), Value::to_string).into();
        calls.push(ToolCall { id, name: words(&function["name"]), arguments });
    }
    let text = words(&choice["message"]["content"]);
    // Local reasoning models think aloud before they answer.
    let answer = text
        .trim_start()
        .strip_prefix("<think>")
        .and_then(|rest| rest.split_once("</think>"))
        .map_or(&*text, |(_, after)| after);
    Some(Reply {
        text: answer.trim().to_owned(),
        calls,
        echo: echo.into(),
        was_cut: choice["finish_reason"] == "length",
    })
}

/// A string, or the text of a list of blocks.
fn words(value: &Value) -> String {
    match value {
        Value::Array(blocks) => {
            blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

pub fn error_message(body: &[u8]) -> String {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let message = [&json["error"]["message"], &json["error"], &json["message"]]
        .into_iter()
        .find_map(Value::as_str);
    clip::line(message.unwrap_or(&String::from_utf8_lossy(body)), 400)
}

pub fn is_context_overflow(message: &str) -> bool {
    let message = message.to_lowercase();
    ["context length", "context size", "context window", "context limit", "prompt is too long"]
        .iter()
        .any(|words| message.contains(words))
}
