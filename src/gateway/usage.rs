//! Reads token usage from a reply, whole or streamed.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::api::Api;
use crate::budget::Usage;

/// A longer line is passed on but not read. The last event of Responses repeats the whole reply.
const MAX_LINE: usize = 16 << 20;

/// Spares parsing the events that hold neither usage nor an error.
static KEYS: LazyLock<[Finder<'static>; 2]> =
    LazyLock::new(|| ["\"usage", "\"error\""].map(Finder::new));

#[derive(Deserialize)]
struct Carrier {
    #[serde(alias = "usageMetadata")]
    usage: Option<Counts>,
    message: Option<Box<Carrier>>,
    response: Option<Box<Carrier>>,
    candidates: Option<Vec<Candidate>>,
    error: Option<serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate {
    finish_reason: Option<serde::de::IgnoredAny>,
}

/// Every API's fields.
#[derive(Default, Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_creation: Option<Details>,
    iterations: Option<Vec<Counts>>,
    r#type: Option<String>,
    #[serde(alias = "promptTokenCount")]
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    total_tokens: Option<u64>,
    prompt_tokens_details: Option<Details>,
    input_tokens_details: Option<Details>,
    #[serde(rename = "toolUsePromptTokenCount")]
    tool_prompt: Option<u64>,
    #[serde(rename = "cachedContentTokenCount")]
    cached_content: Option<u64>,
    #[serde(rename = "candidatesTokenCount")]
    candidates: Option<u64>,
    #[serde(rename = "thoughtsTokenCount")]
    thoughts: Option<u64>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Details {
    ephemeral_1h_input_tokens: Option<u64>,
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

pub struct Meter {
    api: Api,
    usage: Usage,
    /// Anthropic leaves what it spends on compacting out of the totals.
    compaction: (u64, u64),
    is_final: bool,
    line: Vec<u8>,
    pub bytes: u64,
    /// What the provider reported in place of the rest of its reply.
    pub error: Option<serde_json::Value>,
}

impl Meter {
    pub fn new(api: Api) -> Self {
        Self {
            api,
            usage: Usage::default(),
            compaction: (0, 0),
            is_final: false,
            line: Vec::new(),
            bytes: 0,
            error: None,
        }
    }

    /// The usage so far, and whether the provider has given its last word on it.
    pub fn reading(&self) -> (Usage, bool) {
        let (input, output) = self.compaction;
        let usage = Usage {
            input: self.usage.input.saturating_add(input),
            output: self.usage.output.saturating_add(output),
            ..self.usage
        };
        (usage, self.is_final)
    }

    pub fn read_whole(&mut self, body: &[u8]) {
        self.bytes += body.len() as u64;
        // Without `alt=sse`, Gemini's stream is one list.
        if body.trim_ascii_start().starts_with(b"[") {
            serde_json::from_slice::<Vec<Carrier>>(body)
                .into_iter()
                .flatten()
                .for_each(|chunk| self.read(chunk));
        } else {
            self.read_json(body);
        }
    }

    /// Takes server-sent events in pieces of any size.
    pub fn read_stream(&mut self, mut chunk: &[u8]) {
        self.bytes += chunk.len() as u64;
        while let Some(end) = memchr::memchr(b'\n', chunk) {
            self.keep(&chunk[..end]);
            let line = std::mem::take(&mut self.line);
            if let Some(data) = line
                .strip_prefix(b"data:")
                .filter(|data| KEYS.iter().any(|key| key.find(data).is_some()))
            {
                self.read_json(data);
            }
            self.line = line;
            self.line.clear();
            self.line.shrink_to(4096);
            chunk = &chunk[end + 1..];
        }
        self.keep(chunk);
    }

    fn keep(&mut self, part: &[u8]) {
        self.line.extend_from_slice(&part[..part.len().min(MAX_LINE - self.line.len())]);
    }

    fn read_json(&mut self, json: &[u8]) {
        if let Ok(carrier) = serde_json::from_slice(json) {
            self.read(carrier);
        }
    }

    fn read(&mut self, mut carrier: Carrier) {
        let error = carrier.error.take().or_else(|| carrier.response.as_mut()?.error.take());
        self.error = error.or(self.error.take());
        // Usage inside `message` opens an Anthropic stream, and its output is still to come.
        let is_last_word = carrier.usage.is_some();
        let inner = carrier.message.or(carrier.response).and_then(|inner| inner.usage);
        let Some(counts) = carrier.usage.or(inner) else { return };
        let Counts { prompt_tokens, completion_tokens, input_tokens, output_tokens, .. } = counts;
        self.is_final |= match self.api {
            Api::Messages => self.read_anthropic(&counts) && is_last_word,
            Api::Chat => self.read_openai(prompt_tokens.zip(completion_tokens), &counts),
            Api::Responses => self.read_openai(input_tokens.zip(output_tokens), &counts),
            Api::Embeddings => {
                self.read_openai(prompt_tokens.or(counts.total_tokens).zip(Some(0)), &counts)
            }
            Api::GeminiEmbeddings => self.read_gemini(&counts),
            // A prompt that was blocked has no candidates.
            Api::Gemini => {
                let mut candidates = carrier.candidates.iter().flatten();
                self.read_gemini(&counts) && candidates.all(|one| one.finish_reason.is_some())
            }
        };
    }

    fn read_gemini(&mut self, counts: &Counts) -> bool {
        let Some(prompt) = counts.prompt_tokens else { return false };
        let sum = |one: Option<u64>, other: Option<u64>| {
            one.unwrap_or(0).saturating_add(other.unwrap_or(0))
        };
        let cache_read = counts.cached_content.unwrap_or(0);
        let input = sum(Some(prompt.saturating_sub(cache_read)), counts.tool_prompt);
        let output = sum(counts.candidates, counts.thoughts);
        self.usage = Usage { input, output, cache_read, ..Usage::default() };
        true
    }

    /// Counts are cumulative, and an event leaves out those that have not changed.
    fn read_anthropic(&mut self, counts: &Counts) -> bool {
        let usage = &mut self.usage;
        let written = counts
            .cache_creation_input_tokens
            .unwrap_or(usage.cache_write.saturating_add(usage.cache_write_1h));
        let for_an_hour = counts.cache_creation.and_then(|split| split.ephemeral_1h_input_tokens);
        usage.cache_write_1h = for_an_hour.unwrap_or(usage.cache_write_1h);
        usage.cache_write = written.saturating_sub(usage.cache_write_1h);
        usage.input = counts.input_tokens.unwrap_or(usage.input);
        usage.output = counts.output_tokens.unwrap_or(usage.output);
        usage.cache_read = counts.cache_read_input_tokens.unwrap_or(usage.cache_read);
        if let Some(iterations) = &counts.iterations {
            let sum = |count: fn(&Counts) -> Option<u64>| {
                iterations
                    .iter()
                    .filter(|it| it.r#type.as_deref() == Some("compaction"))
                    .filter_map(count)
                    .fold(0, u64::saturating_add)
            };
            self.compaction = (sum(|it| it.input_tokens), sum(|it| it.output_tokens));
        }
        counts.output_tokens.is_some()
    }

    fn read_openai(&mut self, totals: Option<(u64, u64)>, counts: &Counts) -> bool {
        let Some((prompt, completion)) = totals else { return false };
        let details =
            counts.prompt_tokens_details.or(counts.input_tokens_details).unwrap_or_default();
        let (cache_read, cache_write) =
            (details.cached_tokens.unwrap_or(0), details.cache_write_tokens.unwrap_or(0));
        // xAI counts reasoning in the total but not in the completion.
        let output = completion.max(counts.total_tokens.unwrap_or(0).saturating_sub(prompt));
        let input = prompt.saturating_sub(cache_read).saturating_sub(cache_write);
        self.usage = Usage { input, output, cache_read, cache_write, cache_write_1h: 0 };
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ANTHROPIC: &str = concat!(
        "event: message_start\r\n",
        r#"data: {"message":{"usage":{"input_tokens":10,"output_tokens":1,"cache_read_input_tokens":20,"#,
        r#""cache_creation_input_tokens":70,"cache_creation":{"ephemeral_1h_input_tokens":40}}}}"#,
        "\r\n\r\n",
        r#"data: {"delta":{"text":"é \"usage\":{\"output_tokens\":0}"}}"#,
        "\n\n",
        r#"data:{"type":"message_delta","usage":{"output_tokens":5,"input_tokens":null}}"#,
        "\n\n",
    );

    #[test]
    fn a_stream_cut_before_its_usage_is_not_final() {
        let mut meter = Meter::new(Api::Messages);
        meter.read_stream(&ANTHROPIC.as_bytes()[..ANTHROPIC.len() - 20]);
        assert!(matches!(meter.reading(), (Usage { input: 10, .. }, false)));
    }

    #[test]
    fn openai_counts_cached_tokens_inside_the_prompt() {
        let mut meter = Meter::new(Api::Chat);
        meter.read_whole(br#"{"usage":{"prompt_tokens":100,"completion_tokens":5,"total_tokens":130,"prompt_tokens_details":{"cached_tokens":60}}}"#);
        assert_eq!(
            meter.reading(),
            (Usage { input: 40, output: 30, cache_read: 60, ..Usage::default() }, true)
        );
    }

    #[test]
    fn responses_reports_at_the_end_and_gemini_all_along() {
        let responses = [
            r#"{"type":"response.created","response":{"usage":null}}"#,
            r#"{"response":{"usage":{"input_tokens":100,"output_tokens":30,"input_tokens_details":{"cached_tokens":60}}}}"#,
        ];
        let gemini = [
            r#"{"candidates":[{}],"usageMetadata":{"promptTokenCount":100}}"#,
            r#"{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":60,"candidatesTokenCount":20,"thoughtsTokenCount":10}}"#,
        ];
        let expected = (Usage { input: 40, output: 30, cache_read: 60, ..Usage::default() }, true);
        for (api, [first, last]) in [(Api::Responses, responses), (Api::Gemini, gemini)] {
            let mut meter = Meter::new(api);
            meter.read_stream(format!("data: {first}\n\n").as_bytes());
            assert!(!meter.reading().1);
            meter.read_stream(format!("data: {last}\n\n").as_bytes());
            assert_eq!(meter.reading(), expected);
        }
        let mut meter = Meter::new(Api::Gemini);
        meter.read_whole(format!("[{}]", gemini.join(",")).as_bytes());
        assert_eq!(meter.reading(), expected);
    }

    #[test]
    fn an_error_after_the_head_is_noticed() {
        let mut meter = Meter::new(Api::Responses);
        meter.read_stream(b"data: {\"response\":{\"error\":null}}\n");
        assert_eq!(meter.error, None);
        meter.read_stream(b"data: {\"response\":{\"error\":{\"code\":\"server_error\"}}}\n");
        assert_eq!(meter.error.unwrap()["code"], "server_error");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_reading_does_not_depend_on_the_chunks(size in 1..ANTHROPIC.len()) {
            let mut meter = Meter::new(Api::Messages);
            ANTHROPIC.as_bytes().chunks(size).for_each(|chunk| meter.read_stream(chunk));
            let expected = Usage { input: 10, output: 5, cache_read: 20, cache_write: 30, cache_write_1h: 40 };
            prop_assert_eq!(meter.reading(), (expected, true));
        }
    }
}
