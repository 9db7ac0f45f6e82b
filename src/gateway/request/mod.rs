//! Reads from a request only what bounds its cost, and changes only the bytes that must change.
//!
//! Bodies run to hundreds of kilobytes, so no tree is built. A field that appears twice is an
//! error, so the provider cannot read another limit or model than the one that was held for.

mod fields;
mod media;
mod outline;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;

use anyhow::Result;
use bytes::Bytes;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::api::{Api, Call, gemini_target};
use fields::{Fields, Generation, Message, Raw};
use media::Media;
pub use outline::Outline;

/// Tokens that providers add around tool definitions.
const TOOLS_ALLOWANCE: u64 = 2000;
/// Chat templates add tokens of their own, which a tiny body would not cover.
const TEMPLATE_ALLOWANCE: u64 = 64;
/// A document or recording can fill a context, however few bytes name it.
const DOCUMENT_ALLOWANCE: u64 = 1_000_000;
const LEAST_THINKING: u64 = 1024;
const MAX_MODEL_NAME: usize = 200;

pub struct Request<'a> {
    pub call: &'a Call,
    outline: &'a Outline,
    fields: Fields<'a>,
    pub model: String,
    /// Features and tools whose cost or reach has no bound.
    pub unbounded: Vec<String>,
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
    pub fn parse(call: &'a Call, outline: &'a Outline) -> Result<Self> {
        let (api, body) = (call.api, &call.body[..]);
        // The position in an error would be the outline's.
        let fields: Fields<'_> = serde_json::from_slice(&outline.json).map_err(|error| {
            malformed(&serde_json::from_slice::<Fields<'_>>(body).err().unwrap_or(error))
        })?;
        let model = match (gemini_target(&call.path), fields.model) {
            (Some((model, _)), _) => model.to_owned(),
            (None, named) => named.map(read).transpose()?.unwrap_or_default(),
        };
        if !(1..=MAX_MODEL_NAME).contains(&model.len())
            || !body.trim_ascii_start().starts_with(b"{")
        {
            return Err(malformed(&"it needs a `model`"));
        }
        let generation = fields.generation_config.filter(|_| api == Api::Gemini);
        let generation: Generation = generation.map_or(Ok(None), read)?.unwrap_or_default();
        let items = fields.input.filter(|_| api != Api::Embeddings).filter(is_list);
        let items: Vec<Message<'_>> = items.map_or(Ok(Vec::new()), read)?;
        let embedded =
            || fields.requests.iter().flat_map(|request| &request.content).chain(&fields.content);
        let messages = || {
            fields.messages.iter().chain(&items).chain(&fields.system_instruction).chain(embedded())
        };
        let tools = || messages().flat_map(|item| &item.tools).chain(&fields.tools).flatten();
        let features = fields.unbounded().chain(generation.unbounded()).map(String::from);
        let unbounded: Vec<_> =
            features.chain(tools().flat_map(|tool| tool.hosted(api, true))).collect();

        let mut output_limit = generation.max_output_tokens;
        for (key, limit) in fields.limits(api).filter_map(|(key, raw)| Some((key, raw?))) {
            let limit = read::<Option<NonZeroU32>>(limit)
                .map_err(|_| malformed(&format!("{key} must be a whole number above 0")));
            output_limit = output_limit.max(limit?);
        }
        // A stored item, or what a provider's tool brings in, can be as large as any document.
        let is_open_ended = !unbounded.is_empty() || items.iter().any(Message::is_reference);
        let mut media = Media { images: 0, documents: is_open_ended.into() };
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
        Ok(Self { call, outline, fields, model, unbounded, output_limit, input_bound, has_tools })
    }

    /// A field as the client wrote it, long strings and all.
    fn whole<T: DeserializeOwned>(&self, raw: Raw<'_>) -> Option<T> {
        serde_json::from_slice(&self.call.body[self.outline.locate(raw?.get())]).ok()
    }

    /// The call for `model`, limited to `output_tokens` and sure to report its usage.
    /// If it has no limit yet, one goes in under `limit_key`.
    pub fn rewrite(&self, model: &str, output_tokens: u64, limit_key: &str) -> Call {
        let (api, fields, mut path) = (self.call.api, &self.fields, self.call.path.clone());
        let mut edits = Edits { body: &self.call.body, outline: self.outline, list: Vec::new() };
        match gemini_target(&self.call.path) {
            _ if model == self.model => {}
            Some((_, method)) => path = format!("models/{model}:{method}"),
            None => edits.set("model", fields.model, Value::from(model).to_string()),
        }
        if api.has_output() && self.output_limit != Some(output_tokens) {
            for (key, raw) in fields.limits(api) {
                let is_set = raw.is_some_and(|raw| raw.get() != "null");
                if is_set || self.output_limit.is_none() && key == limit_key {
                    edits.set(key, raw, output_tokens.to_string());
                }
            }
            if let Some(thinking) = self
                .whole(fields.thinking)
                .and_then(|thinking| lowered_thinking(thinking, output_tokens))
            {
                edits.set("thinking", fields.thinking, thinking);
            }
            if api == Api::Gemini {
                let mut generation: Object =
                    self.whole(fields.generation_config).unwrap_or_default();
                generation.remove("max_output_tokens");
                generation.insert("maxOutputTokens".to_owned(), to_raw(&output_tokens));
                edits.set(
                    "generationConfig",
                    fields.generation_config,
                    to_raw(&generation).to_string(),
                );
            }
        }
        if api == Api::Chat && fields.stream == Some(true) {
            let mut options: Object = self.whole(fields.stream_options).unwrap_or_default();
            options.insert("include_usage".to_owned(), to_raw(&true));
            edits.set("stream_options", fields.stream_options, to_raw(&options).to_string());
        }
        Call { path, body: edits.apply(), ..self.call.clone() }
    }
}

/// Its values stay as they were written. The order of a schema's keys matters to a model.
type Object = BTreeMap<String, Box<RawValue>>;

fn to_raw(value: &impl serde::Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).unwrap_or_default()
}

/// The provider wants a thinking budget below the output limit, and not too small.
fn lowered_thinking(
    mut thinking: serde_json::Map<String, Value>,
    output_tokens: u64,
) -> Option<String> {
    thinking.get("budget_tokens")?.as_u64().filter(|budget| *budget >= output_tokens)?;
    if output_tokens / 2 < LEAST_THINKING {
        return Some(r#"{"type":"disabled"}"#.to_owned());
    }
    thinking.insert("budget_tokens".to_owned(), (output_tokens / 2).into());
    Some(Value::from(thinking).to_string())
}

/// The path and the body with which the provider counts a call's input. Chat Completions has none.
pub fn counting(call: &Call) -> Option<(String, Vec<u8>)> {
    let mut fields: BTreeMap<String, &RawValue> = serde_json::from_slice(&call.body).ok()?;
    let (path, kept): (_, &[_]) = match call.api {
        Api::Chat | Api::Embeddings | Api::GeminiEmbeddings => return None,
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
    outline: &'a Outline,
    list: Vec<(Range<usize>, String)>,
}

impl Edits<'_> {
    fn set(&mut self, key: &str, old: Raw<'_>, value: String) {
        self.list.push(match old.map(RawValue::get) {
            Some(old) => (self.outline.locate(old), value),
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
