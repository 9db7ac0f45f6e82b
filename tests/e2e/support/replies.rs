//! A scripted reply in each API's own shape: whole, and as a stream's events.

use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use super::Reply;

type Written = (Value, Vec<Value>);

pub fn write(path: &str, reply: &Reply, request: &Value) -> Written {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let (id, usage) = (
        format!("call_{}", CALLS.fetch_add(1, Ordering::Relaxed)),
        reply.usage.unwrap_or((1000, 100)),
    );
    match path {
        "/v1/messages" => messages(reply, request, &id, usage),
        "/v1/chat/completions" => chat(reply, request, &id, usage),
        "/v1/responses" => responses(reply, &id, usage),
        // 0.5, in base64.
        "/v1/embeddings" => (
            json!({"data": [{"embedding": "AAAAPw=="}], "usage": {"prompt_tokens": usage.0, "total_tokens": usage.0}}),
            Vec::new(),
        ),
        _ if path.ends_with(":batchEmbedContents") => (
            json!({"embeddings": [{"values": [0.5]}], "usageMetadata": {"promptTokenCount": usage.0}}),
            Vec::new(),
        ),
        _ => gemini(reply, usage),
    }
}

pub fn frame(event: &Value) -> String {
    let name = event["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
    format!("{name}data: {}\n\n", event.as_str().map_or_else(|| event.to_string(), String::from))
}

fn messages(reply: &Reply, request: &Value, id: &str, (input, output): (u64, u64)) -> Written {
    let stop = if reply.tool.is_some() { "tool_use" } else { "end_turn" };
    let mut whole = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": request["model"],
        "content": [], "usage": {"input_tokens": input, "output_tokens": 1},
    });
    let block = |index: u8, start: Value, deltas: Vec<Value>| {
        let start = json!({"type": "content_block_start", "index": index, "content_block": start});
        let deltas = deltas.into_iter().map(
            move |delta| json!({"type": "content_block_delta", "index": index, "delta": delta}),
        );
        [start]
            .into_iter()
            .chain(deltas)
            .chain([json!({"type": "content_block_stop", "index": index})])
    };
    // The first word, and the rest.
    let halves: [&str; 2] = reply.text.split_at(reply.text.find(' ').unwrap_or(0)).into();
    let mut events = vec![json!({"type": "message_start", "message": whole})];
    events.extend(block(
        0,
        json!({"type": "text", "text": ""}),
        halves.map(|text| json!({"type": "text_delta", "text": text})).into(),
    ));
    let mut content = vec![json!({"type": "text", "text": reply.text})];
    if let Some((name, arguments)) = &reply.tool {
        let call =
            |input: &Value| json!({"type": "tool_use", "id": id, "name": name, "input": input});
        events.extend(block(
            1,
            call(&json!({})),
            vec![json!({"type": "input_json_delta", "partial_json": arguments.to_string()})],
        ));
        content.push(call(arguments));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": output}}));
    events.push(json!({"type": "message_stop"}));
    (whole["content"], whole["stop_reason"], whole["usage"]["output_tokens"]) =
        (content.into(), stop.into(), output.into());
    (whole, events)
}

fn chat(reply: &Reply, request: &Value, id: &str, (input, output): (u64, u64)) -> Written {
    let usage = json!({"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output});
    let (mut message, mut stop) = (json!({"role": "assistant", "content": reply.text}), "stop");
    if let Some((name, arguments)) = &reply.tool {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        (message["tool_calls"], stop) = (
            json!([{"index": 0, "id": id, "type": "function", "function": function}]),
            "tool_calls",
        );
    }
    let body = |object, choices, usage: &Value| json!({"id": id, "object": object, "created": 1, "model": request["model"], "choices": choices, "usage": usage});
    let chunk = |choices, usage| body("chat.completion.chunk", choices, usage);
    let mut events =
        vec![chunk(json!([{"index": 0, "delta": message, "finish_reason": stop}]), &Value::Null)];
    // As at OpenAI, a stream reports its usage only to those who ask.
    events.extend(
        (request["stream_options"]["include_usage"] == true).then(|| chunk(json!([]), &usage)),
    );
    events.push("[DONE]".into());
    (
        body(
            "chat.completion",
            json!([{"index": 0, "message": message, "finish_reason": stop}]),
            &usage,
        ),
        events,
    )
}

fn responses(reply: &Reply, id: &str, (input, output): (u64, u64)) -> Written {
    let said = |text: &str| json!({"id": id, "type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]});
    let mut events =
        vec![json!({"type": "response.created", "response": {"id": id, "usage": null}})];
    let item = match &reply.tool {
        Some((name, arguments)) => {
            // A tool of an MCP server is written NAMESPACE/NAME.
            let (namespace, name) =
                name.split_once('/').map_or((None, *name), |(space, name)| (Some(space), name));
            json!({"type": "function_call", "call_id": id, "namespace": namespace, "name": name, "arguments": arguments.to_string()})
        }
        None => {
            events.push(
                json!({"type": "response.output_item.added", "output_index": 0, "item": said("")}),
            );
            events.push(
                json!({"type": "response.output_text.delta", "item_id": id, "delta": reply.text}),
            );
            said(&reply.text)
        }
    };
    let usage =
        json!({"input_tokens": input, "output_tokens": output, "total_tokens": input + output});
    let whole = json!({"id": id, "status": "completed", "output": [item], "usage": usage});
    events.push(json!({"type": "response.output_item.done", "output_index": 0, "item": item}));
    events.push(json!({"type": "response.completed", "response": whole}));
    (whole, events)
}

fn gemini(reply: &Reply, (input, output): (u64, u64)) -> Written {
    let call =
        |(name, arguments): &(_, Value)| json!({"functionCall": {"name": name, "args": arguments}});
    let content = json!({"role": "model", "parts": [reply.tool.as_ref().map_or(json!({"text": reply.text}), call)]});
    let usage = json!({"promptTokenCount": input, "candidatesTokenCount": output, "totalTokenCount": input + output});
    let whole = json!({"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage});
    (whole.clone(), vec![whole])
}
