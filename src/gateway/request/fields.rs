//! The fields of a request that bear on its cost, in all four APIs. Their names do not clash.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::gateway::api::Api;

/// Providers define these tools, but the client runs them.
const CLIENT_TOOLS: [&str; 6] =
    ["bash_", "text_editor_", "computer_", "memory_", "local_shell", "apply_patch"];

pub type Raw<'a> = Option<&'a RawValue>;

#[derive(Deserialize)]
pub struct Fields<'a> {
    #[serde(borrow)]
    pub model: Raw<'a>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    max_tokens: Raw<'a>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    max_completion_tokens: Raw<'a>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    max_output_tokens: Raw<'a>,
    #[serde(borrow, default, deserialize_with = "even_if_null", alias = "generationConfig")]
    pub generation_config: Raw<'a>,
    pub stream: Option<bool>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    pub stream_options: Raw<'a>,
    #[serde(borrow)]
    pub thinking: Raw<'a>,
    #[serde(borrow, default, alias = "contents")]
    pub messages: Vec<Message<'a>>,
    /// Of Gemini's embeddings: one, or several.
    #[serde(borrow)]
    pub content: Option<Message<'a>>,
    #[serde(borrow, default)]
    pub requests: Vec<Embedded<'a>>,
    /// Text, or a list of items.
    #[serde(borrow)]
    pub input: Raw<'a>,
    #[serde(borrow, alias = "systemInstruction")]
    pub system_instruction: Option<Message<'a>>,
    #[serde(borrow)]
    pub tools: Option<Vec<Tool<'a>>>,
    n: Option<u64>,
    #[serde(alias = "serviceTier")]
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
    previous_response_id: Option<IgnoredAny>,
    conversation: Option<IgnoredAny>,
    prompt: Option<IgnoredAny>,
    background: Option<bool>,
    #[serde(alias = "cachedContent")]
    cached_content: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Embedded<'a> {
    #[serde(borrow)]
    pub content: Option<Message<'a>>,
}

/// A message, or an item of a Responses input.
#[derive(Deserialize)]
pub struct Message<'a> {
    r#type: Option<String>,
    id: Option<IgnoredAny>,
    call_id: Option<IgnoredAny>,
    encrypted_content: Option<IgnoredAny>,
    #[serde(borrow, alias = "parts", alias = "output")]
    pub content: Raw<'a>,
    /// Codex sends its tools this way.
    #[serde(borrow)]
    pub tools: Option<Vec<Tool<'a>>>,
}

impl Message<'_> {
    /// Whether it only names something that the provider has stored.
    pub fn is_reference(&self) -> bool {
        let has_own = self.content.is_some() || self.call_id.is_some() || self.tools.is_some();
        match self.r#type.as_deref() {
            Some("item_reference") => true,
            Some("reasoning" | "compaction") => {
                self.id.is_some() && self.encrypted_content.is_none()
            }
            _ => self.id.is_some() && !has_own,
        }
    }
}

/// Gemini names a tool's kind by its key, so the keys are what is read.
#[derive(Deserialize)]
pub struct Tool<'a>(#[serde(borrow)] BTreeMap<Cow<'a, str>, &'a RawValue>);

impl Tool<'_> {
    /// Those of its kinds that the provider runs.
    pub fn hosted(&self, api: Api, may_nest: bool) -> Vec<String> {
        if api == Api::Gemini {
            let is_function =
                |key: &str| matches!(key, "functionDeclarations" | "function_declarations");
            return self.0.keys().filter(|key| !is_function(key)).map(Cow::to_string).collect();
        }
        let text = |key| Some(self.0.get(key)?.get().trim_matches('"'));
        match text("type").unwrap_or("null") {
            "custom" | "function" | "null" => Vec::new(),
            "tool_search" if text("execution") == Some("client") => Vec::new(),
            "namespace" if may_nest => {
                match serde_json::from_str::<Vec<Tool<'_>>>(text("tools").unwrap_or("[]")) {
                    Ok(inner) => inner.iter().flat_map(|tool| tool.hosted(api, false)).collect(),
                    Err(_) => vec!["namespace".to_owned()],
                }
            }
            kind if CLIENT_TOOLS.iter().any(|start| kind.starts_with(start)) => Vec::new(),
            kind => vec![kind.to_owned()],
        }
    }
}

/// Gemini's `generationConfig`. It takes each key in two spellings.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Generation {
    #[serde(alias = "max_output_tokens")]
    pub max_output_tokens: Option<std::num::NonZeroU32>,
    #[serde(alias = "candidate_count")]
    candidate_count: Option<u64>,
    #[serde(alias = "response_modalities")]
    response_modalities: Option<Vec<String>>,
}

impl Generation {
    pub fn unbounded(&self) -> impl Iterator<Item = &'static str> {
        let mut kinds = self.response_modalities.iter().flatten();
        let is_media = kinds.any(|kind| !kind.eq_ignore_ascii_case("text"));
        let is_many = self.candidate_count.is_some_and(|count| count > 1);
        is_many
            .then_some("candidateCount")
            .into_iter()
            .chain(is_media.then_some("responseModalities"))
    }
}

fn even_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Raw<'de>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

impl<'a> Fields<'a> {
    /// The keys that limit the output. Gemini's is in [`Generation`].
    pub fn limits(&self, api: Api) -> impl Iterator<Item = (&'static str, Raw<'a>)> {
        let all = [
            (matches!(api, Api::Messages | Api::Chat), "max_tokens", self.max_tokens),
            (api == Api::Chat, "max_completion_tokens", self.max_completion_tokens),
            (api == Api::Responses, "max_output_tokens", self.max_output_tokens),
        ];
        all.into_iter().filter_map(|(applies, key, raw)| applies.then_some((key, raw)))
    }

    /// The features whose cost the token counts and prices do not bound.
    pub fn unbounded(&self) -> impl Iterator<Item = &'static str> {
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
            ("previous_response_id", self.previous_response_id.is_some()),
            ("conversation", self.conversation.is_some()),
            ("prompt", self.prompt.is_some()),
            ("background", self.background == Some(true)),
            ("cachedContent", self.cached_content.is_some()),
        ];
        features.into_iter().filter_map(|(name, is_used)| is_used.then_some(name))
    }
}
