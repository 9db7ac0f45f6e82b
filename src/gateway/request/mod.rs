//! Reads from a request only what bounds its cost, and changes only the bytes that must change.
//!
//! Bodies run to hundreds of kilobytes, so no tree is built. A field that appears twice is an
//! error, so the provider cannot read another limit or model than the one that was held for.

mod media;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use bytes::Bytes;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::catalog::resources::Flavor;
use media::Media;

/// Tokens that providers add around tool definitions.
const TOOLS_ALLOWANCE: u64 = 2000;
/// Chat templates add tokens of their own, which a tiny body would not cover.
const TEMPLATE_ALLOWANCE: u64 = 64;
/// A document or recording can fill a context, however few bytes name it.
const DOCUMENT_ALLOWANCE: u64 = 1_000_000;
const LEAST_THINKING: u64 = 1024;
const MAX_MODEL_NAME: usize = 200;
/// Anthropic defines these tools, but the client runs them.
const CLIENT_TOOLS: [&str; 4] = ["bash_", "text_editor_", "computer_", "memory_"];

type Raw<'a> = Option<&'a RawValue>;

#[derive(Deserialize)]
struct Fields<'a> {
    #[serde(borrow)]
    model: Cow<'a, str>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    max_tokens: Raw<'a>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    max_completion_tokens: Raw<'a>,
    stream: Option<bool>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    stream_options: Raw<'a>,
    #[serde(borrow)]
    thinking: Raw<'a>,
    #[serde(borrow, default)]
    messages: Vec<Message<'a>>,
    tools: Option<Vec<Tool>>,
    n: Option<u64>,
    service_tier: Option<String>,
    speed: Option<String>,
    inference_geo: Option<String>,
    mcp_servers: Option<Vec<IgnoredAny>>,
    models: Option<IgnoredAny>,
    plugins: Option<IgnoredAny>,
    container: Option<IgnoredAny>,
    web_search_options: Option<IgnoredAny>,
    audio: Option<IgnoredAny>,
    prediction: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Raw<'a>,
}

#[derive(Deserialize)]
struct Tool {
    r#type: Option<String>,
}

fn even_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Raw<'de>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

pub struct Request<'a> {
    flavor: Flavor,
    fields: Fields<'a>,
    output_limit: Option<u64>,
    input_bound: u64,
}

impl<'a> Request<'a> {
    pub fn parse(flavor: Flavor, body: &'a [u8]) -> Result<Self> {
        let malformed = |cause: &dyn std::fmt::Display| {
            refusal!(
                Invalid,
                "gateway-malformed",
                cause = crate::clip::line(&cause.to_string(), 200)
            )
        };
        let fields: Fields<'_> = serde_json::from_slice(body).map_err(|error| malformed(&error))?;
        if fields.model.len() > MAX_MODEL_NAME || !body.trim_ascii_start().starts_with(b"{") {
            return Err(malformed(&"model"));
        }
        if let Some(feature) = fields.unbounded() {
            refuse!(Invalid, "gateway-unbounded", feature = feature);
        }
        let mut output_limit = None;
        for limit in fields.limits(flavor).filter_map(|(_, raw)| raw) {
            let limit = serde_json::from_str::<Option<std::num::NonZeroU32>>(limit.get())
                .map_err(|error| malformed(&error))?;
            output_limit = output_limit.max(limit.map(|limit| limit.get().into()));
        }
        let mut media = Media::default();
        for content in fields
            .messages
            .iter()
            .filter_map(|message| message.content)
            .filter(|raw| raw.get().starts_with('['))
        {
            media.add(serde_json::from_str(content.get()).map_err(|error| malformed(&error))?);
        }
        let per_image = match flavor {
            Flavor::Anthropic => 5000,
            Flavor::Openai => 50_000,
        };
        let tools = if fields.tools.is_some() { TOOLS_ALLOWANCE } else { 0 };
        let input_bound = body.len() as u64
            + TEMPLATE_ALLOWANCE
            + tools
            + media.images * per_image
            + media.documents.min(1) * DOCUMENT_ALLOWANCE;
        Ok(Self { flavor, fields, output_limit, input_bound })
    }

    pub fn model(&self) -> &str {
        &self.fields.model
    }

    pub fn output_limit(&self) -> Option<u64> {
        self.output_limit
    }

    /// No tokenizer makes more than one token of a byte.
    pub fn input_bound(&self) -> u64 {
        self.input_bound
    }

    /// `body`, limited to `output_tokens` and sure to report its usage.
    /// If it has no limit yet, one goes in under `limit_key`.
    pub fn rewrite(&self, body: &Bytes, output_tokens: u64, limit_key: &str) -> Bytes {
        let mut edits = Edits { body, list: Vec::new() };
        if self.output_limit != Some(output_tokens) {
            for (key, raw) in self.fields.limits(self.flavor) {
                let is_set = raw.is_some_and(|raw| raw.get() != "null");
                if is_set || self.output_limit.is_none() && key == limit_key {
                    edits.set(key, raw, output_tokens.to_string());
                }
            }
            if let Some(thinking) =
                self.fields.thinking.and_then(|raw| lowered_thinking(raw, output_tokens))
            {
                edits.set("thinking", self.fields.thinking, thinking);
            }
        }
        if self.flavor == Flavor::Openai && self.fields.stream == Some(true) {
            let mut options = self.fields.stream_options.and_then(object).unwrap_or_default();
            options.insert("include_usage".to_owned(), true.into());
            edits.set(
                "stream_options",
                self.fields.stream_options,
                serde_json::Value::from(options).to_string(),
            );
        }
        edits.apply()
    }
}

impl<'a> Fields<'a> {
    fn limits(&self, flavor: Flavor) -> impl Iterator<Item = (&'static str, Raw<'a>)> {
        let newer = (flavor == Flavor::Openai)
            .then_some(("max_completion_tokens", self.max_completion_tokens));
        [("max_tokens", self.max_tokens)].into_iter().chain(newer)
    }

    /// A feature whose cost the token counts and prices do not bound.
    fn unbounded(&self) -> Option<&str> {
        let other_than = |value: &Option<String>, usual: &[&str]| {
            value.as_deref().is_some_and(|value| !usual.contains(&value))
        };
        let features = [
            ("n", self.n.is_some_and(|n| n > 1)),
            ("service_tier", other_than(&self.service_tier, &["auto", "default", "standard_only"])),
            ("speed", other_than(&self.speed, &["standard"])),
            ("inference_geo", other_than(&self.inference_geo, &["global"])),
            ("mcp_servers", self.mcp_servers.as_ref().is_some_and(|servers| !servers.is_empty())),
            ("models", self.models.is_some()),
            ("plugins", self.plugins.is_some()),
            ("container", self.container.is_some()),
            ("web_search_options", self.web_search_options.is_some()),
            ("audio", self.audio.is_some()),
            ("prediction", self.prediction.is_some()),
        ];
        let runs_here = |kind: &str| {
            matches!(kind, "custom" | "function")
                || CLIENT_TOOLS.iter().any(|start| kind.starts_with(start))
        };
        let mut kinds = self.tools.iter().flatten().filter_map(|tool| tool.r#type.as_deref());
        features
            .into_iter()
            .find(|(_, used)| *used)
            .map(|(name, _)| name)
            .or_else(|| kinds.find(|kind| !runs_here(kind)))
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

/// The part of a Messages request that token counting accepts.
pub fn input_only(body: &[u8]) -> Option<Vec<u8>> {
    let mut fields: BTreeMap<String, &RawValue> = serde_json::from_slice(body).ok()?;
    fields.retain(|key, _| {
        ["model", "messages", "system", "tools", "tool_choice", "thinking", "output_config"]
            .contains(&key.as_str())
    });
    serde_json::to_vec(&fields).ok()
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
