//! Puts a streamed reply together into the JSON that a whole one would have been.

use axum::body::Body;
use futures_util::StreamExt;
use serde_json::{Value, json};
use sse_stream::SseStream;
use tokio::sync::watch;

use super::{MAX_REPLY, wire};
use crate::catalog::resources::Flavor;

/// Keeps a wrong index from making a huge list.
const MOST_BLOCKS: usize = 1000;

/// `draft` follows the reply's text. The error says why the stream is not whole.
pub async fn assemble(
    flavor: Flavor,
    body: Body,
    draft: &watch::Sender<String>,
) -> Result<Vec<u8>, String> {
    let (mut events, mut reply, mut size) = (SseStream::new(body), Assembly::default(), 0);
    draft.send_modify(String::clear);
    while let Some(event) = events.next().await {
        let data = event.map_err(|error| error.to_string())?.data.unwrap_or_default();
        size += data.len();
        let event: Value = serde_json::from_str(&data).unwrap_or_default();
        if !event["error"].is_null() || size > MAX_REPLY {
            return Err(wire::error_message(data.as_bytes()));
        }
        let words = match flavor {
            Flavor::Anthropic => reply.add_anthropic(&event),
            Flavor::Openai | Flavor::Gemini => reply.add_openai(&event["choices"][0]),
        };
        if let Some(words) = words.filter(|words| !words.is_empty()) {
            draft.send_modify(|text| text.push_str(words));
        }
    }
    reply
        .whole(flavor)
        .map(|whole| whole.to_string().into_bytes())
        .ok_or_else(|| "the reply was cut off".to_owned())
}

#[derive(Default)]
struct Assembly {
    /// Anthropic's content blocks, or OpenAI's tool calls.
    blocks: Vec<Value>,
    /// The rest of OpenAI's message.
    message: Value,
    stop: Value,
}

/// Text is appended, and anything else replaces.
fn merge(into: &mut Value, delta: &Value) {
    match (into, delta) {
        (Value::String(text), Value::String(more)) => text.push_str(more),
        (Value::Object(fields), Value::Object(more)) => {
            for (key, value) in more {
                // Some servers repeat these in every piece.
                match fields.get_mut(key).filter(|old| {
                    !["id", "type", "role", "name"].contains(&key.as_str()) || *old == ""
                }) {
                    Some(old) => merge(old, value),
                    None => drop(fields.entry(key).or_insert_with(|| value.clone())),
                }
            }
        }
        (_, Value::Null) => {}
        (into, delta) => delta.clone_into(into),
    }
}

impl Assembly {
    fn block(&mut self, index: &Value) -> Option<&mut Value> {
        let index = index.as_u64().map_or(self.blocks.len(), |index| index as usize);
        (index < MOST_BLOCKS).then(|| {
            self.blocks.resize(self.blocks.len().max(index + 1), Value::Null);
            &mut self.blocks[index]
        })
    }

    fn add_anthropic<'a>(&mut self, event: &'a Value) -> Option<&'a str> {
        match event["type"].as_str()? {
            "content_block_start" => merge(self.block(&event["index"])?, &event["content_block"]),
            "content_block_delta" => merge(self.block(&event["index"])?, &event["delta"]),
            "message_delta" => event["delta"]["stop_reason"].clone_into(&mut self.stop),
            _ => {}
        }
        event["delta"]["text"].as_str()
    }

    fn add_openai<'a>(&mut self, choice: &'a Value) -> Option<&'a str> {
        if self.stop.is_null() {
            choice["finish_reason"].clone_into(&mut self.stop);
        }
        let mut delta = choice["delta"].as_object()?.clone();
        for call in delta.remove("tool_calls").iter().filter_map(Value::as_array).flatten() {
            merge(self.block(&call["index"])?, call);
        }
        merge(&mut self.message, &delta.into());
        choice["delta"]["content"].as_str()
    }

    fn whole(mut self, flavor: Flavor) -> Option<Value> {
        self.stop.as_str()?;
        self.blocks.retain(Value::is_object);
        for block in self.blocks.iter_mut().filter_map(Value::as_object_mut) {
            block.remove("index");
            let input = block
                .remove("partial_json")
                .and_then(|json| serde_json::from_str(json.as_str()?).ok());
            block.extend(input.map(|input| ("input".to_owned(), input)));
        }
        let mut message = json!({"role": "assistant", "tool_calls": (!self.blocks.is_empty()).then_some(&self.blocks)});
        merge(&mut message, &self.message);
        Some(match flavor {
            Flavor::Anthropic => json!({"content": self.blocks, "stop_reason": self.stop}),
            Flavor::Openai | Flavor::Gemini => {
                json!({"choices": [{"message": message, "finish_reason": self.stop}]})
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn read(flavor: Flavor, events: &[Value]) -> Result<(wire::Reply, String), String> {
        let (body, draft) = (
            events.iter().map(|event| format!("data: {event}\n\n")).collect::<String>(),
            watch::Sender::default(),
        );
        let whole = assemble(flavor, body.into(), &draft).await?;
        Ok((wire::reply(flavor, &whole).unwrap(), draft.borrow().clone()))
    }

    #[tokio::test]
    async fn both_apis_come_together_as_whole_replies() {
        let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
        let more =
            |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
        let anthropic = [
            start(0, json!({"type": "text", "text": ""})),
            more(0, json!({"type": "text_delta", "text": "Let me "})),
            more(0, json!({"type": "text_delta", "text": "look."})),
            start(1, json!({"type": "tool_use", "id": "a", "name": "search", "input": {}})),
            more(1, json!({"type": "input_json_delta", "partial_json": "{\"pattern\""})),
            more(1, json!({"type": "input_json_delta", "partial_json": ": \"x\"}"})),
            json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
        ];
        let piece = |delta| json!({"choices": [{"delta": delta}]});
        let call = |arguments| json!({"tool_calls": [{"index": 0, "id": "a", "type": "function", "function": {"name": "search", "arguments": arguments}}]});
        let openai = [
            piece(json!({"role": "assistant", "content": "Let me "})),
            piece(json!({"content": "look."})),
            piece(call("{\"pattern\"")),
            piece(call(": \"x\"}")),
            json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}),
        ];
        for (flavor, events) in [(Flavor::Anthropic, &anthropic[..]), (Flavor::Openai, &openai)] {
            let (reply, draft) = read(flavor, events).await.unwrap();
            let [call] = &reply.calls[..] else { panic!("one call") };
            assert_eq!(
                (reply.text.as_str(), draft.as_str(), call.id.as_str(), call.name.as_str()),
                ("Let me look.", "Let me look.", "a", "search")
            );
            assert_eq!(call.arguments, Ok(json!({"pattern": "x"})));
            assert!(read(flavor, &events[..events.len() - 1]).await.is_err());
        }
    }
}
