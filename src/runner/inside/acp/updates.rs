//! Turns an agent's updates into a transcript, a line for the card, and its answer.

use std::collections::HashMap;

use serde_json::Value;

use crate::clip::{self, Ends};
use crate::jobs::transcript::{Kind, MAX_RESULT};
use crate::runner::inside::uplink::Reporter;
use crate::runner::protocol::{MAX_OUTPUT, Reported};

#[derive(Default)]
pub struct Record {
    /// What it has said since its last tool call, or else before it.
    words: Option<Ends>,
    /// By id, until they end.
    open: HashMap<String, ToolCall>,
    pub usage: Option<Reported>,
    /// When the quotas that it has used up are renewed.
    pub(super) resets_at: Option<i64>,
    pub(super) calls: usize,
    pub(super) has_last_word: bool,
    /// Codex says so only here, and ends its turn as usual.
    pub(super) has_failed: bool,
}

/// An agent describes a call bit by bit.
#[derive(Clone, Default)]
pub struct ToolCall {
    pub kind: String,
    title: String,
    input: String,
    is_written: bool,
}

impl ToolCall {
    fn learn(&mut self, update: &Value) {
        for (known, key) in [(&mut self.kind, "kind"), (&mut self.title, "title")] {
            *known =
                update[key].as_str().map_or(std::mem::take(known), |text| clip::line(text, 400));
        }
        let input = Some(&update["rawInput"])
            .filter(|input| input.as_object().is_some_and(|keys| !keys.is_empty()));
        if let Some(input) = input.or(update["locations"].get(0)) {
            self.input = clip::middle(&input.to_string(), MAX_RESULT);
        }
    }

    fn write_once(&mut self, reporter: &Reporter) {
        if !std::mem::replace(&mut self.is_written, true) {
            reporter.write(Kind::Tool, self.describe());
        }
    }

    pub fn describe(&self) -> String {
        format!("{} {}", self.title, self.input).trim().to_owned()
    }
}

/// The text in a content block, or in a list of them, however it is wrapped.
fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks
            .iter()
            .map(text_of)
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join("\n"),
        Value::Object(block) => {
            let keys = ["text", "content", "formatted_output", "aggregated_output", "output"];
            keys.into_iter().find_map(|key| block.get(key)).map(text_of).unwrap_or_default()
        }
        _ => String::new(),
    }
}

impl Record {
    pub fn answer(&mut self) -> String {
        self.words.take().map(Ends::into_text).unwrap_or_default().trim().to_owned()
    }

    /// The call that a permission request is about, with what the request adds.
    pub(super) fn call(&mut self, request: &Value, reporter: &Reporter) -> ToolCall {
        let mut unknown = ToolCall { is_written: true, ..ToolCall::default() };
        let call = request["toolCallId"]
            .as_str()
            .and_then(|id| self.open.get_mut(id))
            .unwrap_or(&mut unknown);
        call.learn(request);
        call.write_once(reporter);
        call.clone()
    }

    pub(super) fn take(&mut self, update: &Value, reporter: &Reporter) {
        match update["sessionUpdate"].as_str().unwrap_or_default() {
            "agent_message_chunk" => {
                let text = text_of(&update["content"]);
                if !self.has_last_word && text.trim().is_empty() {
                    return;
                }
                if !std::mem::replace(&mut self.has_last_word, true) {
                    self.words = None;
                }
                self.words.get_or_insert(Ends::new(MAX_OUTPUT)).push(text.as_bytes());
                reporter.write(Kind::Agent, text);
            }
            "agent_thought_chunk" => reporter.write(Kind::Thought, text_of(&update["content"])),
            kind @ ("tool_call" | "tool_call_update") => {
                self.follow(update, kind == "tool_call", reporter)
            }
            "usage_update" if update["cost"]["currency"] == "USD" => {
                self.usage.get_or_insert_default().dollars =
                    update["cost"]["amount"].as_f64().unwrap_or_default();
            }
            "session_info_update" => {
                let status = update["_meta"]["codex"]["threadStatus"]["type"].as_str();
                self.has_failed = status.map_or(self.has_failed, |status| status == "systemError");
            }
            _ => {}
        }
    }

    fn follow(&mut self, update: &Value, is_new: bool, reporter: &Reporter) {
        let id = update["toolCallId"].as_str().unwrap_or_default();
        if is_new {
            (self.calls, self.has_last_word) = (self.calls + 1, false);
            self.open.insert(id.to_owned(), ToolCall::default());
        }
        let Some(call) = self.open.get_mut(id) else { return };
        let (title, status) = (call.title.clone(), update["status"].as_str().unwrap_or_default());
        call.learn(update);
        if call.title != title {
            reporter.doing(&call.title);
        }
        let has_ended = matches!(status, "completed" | "failed");
        // While it is pending, its input may still be on its way.
        if has_ended || status == "in_progress" || is_new && status.is_empty() {
            call.write_once(reporter);
        }
        if has_ended {
            let result = [&update["content"], &update["rawOutput"]]
                .map(text_of)
                .into_iter()
                .find(|text| !text.is_empty());
            reporter
                .write(Kind::Result, clip::middle(result.as_deref().unwrap_or(status), MAX_RESULT));
            self.open.remove(id);
        }
    }

    pub(super) fn count_usage(&mut self, reply: &Value) {
        let Some(counts) = reply.get("usage").or(reply["_meta"].get("usage")) else { return };
        let usage = self.usage.get_or_insert_default();
        for (total, key) in [
            (&mut usage.input, "inputTokens"),
            (&mut usage.output, "outputTokens"),
            (&mut usage.cache_read, "cachedReadTokens"),
            (&mut usage.cache_write, "cachedWriteTokens"),
        ] {
            *total = total.saturating_add(
                counts[key].as_u64().and_then(|count| count.try_into().ok()).unwrap_or(0),
            );
        }
    }
}
