//! Reads from a request only what bounds its cost, and changes only the bytes that must change.
//!
//! Bodies run to hundreds of kilobytes, so no tree is built. A field that appears twice is an
//! error, so the provider cannot read another limit or model than the one that was held for.

mod fields;
mod media;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;

use anyhow::Result;
use bytes::Bytes;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::api::{Api, Call, gemini_target};
use fields::{Fields, Generation, Message, Raw};
use media::Media;

/// Tokens that providers add around tool definitions.
const TOOLS_ALLOWANCE: u64 = 2000;
/// Chat templates add tokens of their own, which a tiny body would not cover.
const TEMPLATE_ALLOWANCE: u64 = 64;
/// A document or recording can fill a context, however few bytes name it.
const DOCUMENT_ALLOWANCE: u64 = 1_000_000;
const LEAST_THINKING: u64 = 1024;
const MAX_MODEL_NAME: usize = 200;

pub struct Request<'a> {
    call: &'a Call,
    fields: Fields<'a>,
    generation: Generation,
    pub output_limit: Option<u64>,
    /// No tokenizer makes more than one token of a byte.
    pub input_bound: u64,
    pub has_tools: bool,
}

fn malformed(cause: &dyn std::fmt::Display) -> anyhow::Error {
    refusal!(Invalid, "gateway-malformed", cause = crate::clip::line(&cause.to_string(), 200))
}

fn read<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Result<T> {
    serde_json::from_str(raw.get()).map_err(|error| malformed(&error))
}

fn is_list(raw: &&RawValue) -> bool {
    raw.get().starts_with('[')
}

impl<'a> Request<'a> {
    pub fn parse(call: &'a Call) -> Result<Self> {
        let (api, body) = (call.api, &call.body[..]);
        let mut fields: Fields<'_> =
            serde_json::from_slice(body).map_err(|error| malformed(&error))?;
        if let Some((model, _)) = gemini_target(&call.path) {
            fields.model = model.into();
        }
        let is_named = (1..=MAX_MODEL_NAME).contains(&fields.model.len());
        if !is_named || !body.trim_ascii_start().starts_with(b"{") {
            return Err(malformed(&"it needs a `model`"));
        }
        let generation = fields.generation_config.filter(|_| api == Api::Gemini);
        let generation: Generation = generation.map_or(Ok(None), read)?.unwrap_or_default();
        let items: Vec<Message<'_>> = fields.input.filter(is_list).map_or(Ok(Vec::new()), read)?;
        let messages = || fields.messages.iter().chain(&items).chain(&fields.system_instruction);
        let tools = || messages().flat_map(|item| &item.tools).chain(&fields.tools).flatten();

        let unbounded = fields.unbounded().or(generation.unbounded()).map(String::from);
        if let Some(feature) = unbounded.or_else(|| tools().find_map(|tool| tool.hosted(api, true)))
        {
            refuse!(Invalid, "gateway-unbounded", feature = feature);
        }
        let mut output_limit = generation.max_output_tokens;
        for limit in fields.limits(api).filter_map(|(_, raw)| raw) {
            output_limit = output_limit.max(read::<Option<NonZeroU32>>(limit)?);
        }
        // A stored item can be as large as any document.
        let mut media =
            Media { images: 0, documents: items.iter().any(Message::is_reference).into() };
        for content in messages()
            .filter_map(|message| message.content)
            .filter(|raw| raw.get().starts_with(['[', '{']))
        {
            media.add(read(content)?);
        }
        let per_image = if api == Api::Messages { 5000 } else { 50_000 };
        let has_tools = tools().next().is_some();
        let input_bound = body.len() as u64
            + TEMPLATE_ALLOWANCE
            + u64::from(has_tools) * TOOLS_ALLOWANCE
            + media.images * per_image
            + media.documents.min(1) * DOCUMENT_ALLOWANCE;
        let output_limit = output_limit.map(|limit| limit.get().into());
        Ok(Self { call, fields, generation, output_limit, input_bound, has_tools })
    }

    pub fn model(&self) -> &str {
        &self.fields.model
    }

    /// The body, limited to `output_tokens` and sure to report its usage.
    /// If it has no limit yet, one goes in under `limit_key`.
    pub fn rewrite(mut self, output_tokens: u64, limit_key: &str) -> Bytes {
        let (api, fields) = (self.call.api, &self.fields);
        let mut edits = Edits { body: &self.call.body, list: Vec::new() };
        if self.output_limit != Some(output_tokens) {
            for (key, raw) in fields.limits(api) {
                let is_set = raw.is_some_and(|raw| raw.get() != "null");
                if is_set || self.output_limit.is_none() && key == limit_key {
                    edits.set(key, raw, output_tokens.to_string());
                }
            }
            if let Some(thinking) =
                fields.thinking.and_then(|raw| lowered_thinking(raw, output_tokens))
            {
                edits.set("thinking", fields.thinking, thinking);
            }
            if api == Api::Gemini {
                self.generation.max_output_tokens = NonZeroU32::new(output_tokens as u32);
                let lowered = serde_json::json!(self.generation).to_string();
                edits.set("generationConfig", fields.generation_config, lowered);
            }
        }
        if api == Api::Chat && fields.stream == Some(true) {
            let mut options = fields.stream_options.and_then(object).unwrap_or_default();
            options.insert("include_usage".to_owned(), true.into());
            let options = serde_json::Value::from(options).to_string();
            edits.set("stream_options", fields.stream_options, options);
        }
        edits.apply()
    }
}

fn object(raw: &RawValue) -> Option<serde_json::Map<String, serde_json::Value>> {
    serde_json::from_str(raw.get()).ok()
}

/// The provider wants a thinking budget below the output limit, and not too small.
fn lowered_thinking(raw: &RawValue, output_tokens: u64) -> Option<String> {
    let mut thinking = object(raw)?;
    thinking.get("budget_tokens")?.as_u64().filter(|budget| *budget >= output_tokens)?;
    if output_tokens / 2 < LEAST_THINKING {
        return Some(r#"{"type":"disabled"}"#.to_owned());
    }
    thinking.insert("budget_tokens".to_owned(), (output_tokens / 2).into());
    Some(serde_json::Value::from(thinking).to_string())
}

/// The path and the body with which the provider counts a call's input. Chat Completions has none.
pub fn counting(call: &Call) -> Option<(String, Vec<u8>)> {
    let mut fields: BTreeMap<String, &RawValue> = serde_json::from_slice(&call.body).ok()?;
    let (path, kept): (_, &[_]) = match call.api {
        Api::Chat => return None,
        Api::Messages => {
            ("messages/count_tokens", &["messages", "system", "thinking", "output_config"])
        }
        Api::Responses => {
            ("responses/input_tokens", &["input", "instructions", "reasoning", "text"])
        }
        Api::Gemini => {
            let model = format!("models/{}", gemini_target(&call.path)?.0);
            let name = serde_json::value::to_raw_value(&model).ok()?;
            fields.insert("model".to_owned(), &name);
            let body = BTreeMap::from([("generateContentRequest", fields)]);
            return Some((model + ":countTokens", serde_json::to_vec(&body).ok()?));
        }
    };
    fields.retain(|key, _| {
        kept.iter().chain(&["model", "tools", "tool_choice"]).any(|kept| kept == key)
    });
    Some((path.to_owned(), serde_json::to_vec(&fields).ok()?))
}

struct Edits<'a> {
    body: &'a Bytes,
    list: Vec<(Range<usize>, String)>,
}

impl Edits<'_> {
    /// `old` borrows from the body, so its address says where it is.
    fn set(&mut self, key: &str, old: Raw<'_>, value: String) {
        self.list.push(match old.map(RawValue::get) {
            Some(old) => {
                let start = old.as_ptr().addr() - self.body.as_ptr().addr();
                (start..start + old.len(), value)
            }
            None => {
                let closing_brace = self.body.trim_ascii_end().len() - 1;
                (closing_brace..closing_brace, format!(",\"{key}\":{value}"))
            }
        });
    }

    fn apply(mut self) -> Bytes {
        if self.list.is_empty() {
            return self.body.clone();
        }
        self.list.sort_by_key(|(range, _)| range.start);
        let (mut edited, mut at) = (Vec::with_capacity(self.body.len() + 96), 0);
        for (range, value) in self.list {
            edited.extend_from_slice(&self.body[at..range.start]);
            edited.extend_from_slice(value.as_bytes());
            at = range.end;
        }
        edited.extend_from_slice(&self.body[at..]);
        edited.into()
    }
}

#[cfg(test)]
mod tests;
