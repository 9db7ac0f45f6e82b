//! The built-in agent: one loop over a model and a set of tools.
//!
//! A job runs it in the sandbox with tools that write. The planner runs it in the service
//! with tools that read git objects.

pub mod browse;
mod stream;
mod transcript;
mod wire;
pub mod workspace;

use std::time::Duration;

use anyhow::Result;
use axum::body::Body;
use axum::http::{Response, StatusCode, header};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::catalog::resources::Flavor;
use crate::clip;
pub use transcript::Turn;
use transcript::{ToolResult, Transcript};
use wire::Reply;
pub use wire::error_message;

/// Where a job's checkout is, as its agent sees it.
pub const WORKSPACE: &str = "/workspace";

const MAX_TOOL_OUTPUT: usize = 24 * 1024;
const MAX_REPLY: usize = 16 << 20;
/// Unusable replies in a row before the model is given up on.
const MOST_MISSTEPS: u32 = 3;
const MOST_ATTEMPTS: u32 = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// The way to the gateway.
pub trait Model {
    fn post(&self, body: Vec<u8>) -> impl Future<Output = Result<Response<Body>>> + Send;
}

pub trait Tools {
    /// Each is described in `prompts/tools.yaml`.
    fn names(&self) -> Vec<&'static str>;

    /// An error goes back to the model as the tool's result.
    fn call(
        &mut self,
        name: &str,
        arguments: Value,
    ) -> impl Future<Output = Result<Outcome>> + Send;

    /// What people have added since the last step.
    fn between_steps(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// Takes what the model says on its way.
    fn overhear(&mut self, _words: &str) {}
}

pub enum Outcome {
    Output(String),
    /// The loop ends here, with the words that came with the call.
    Finished,
}

/// A call that does not fit its tool, as opposed to one that ran and failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub String);

pub fn arguments<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|error| Malformed(error.to_string()).into())
}

pub struct Lite<'a> {
    pub flavor: Flavor,
    pub model: &'a str,
    pub system: String,
    pub most_steps: usize,
    /// For a person who is reading along: it follows each reply's text as it comes.
    pub draft: Option<&'a tokio::sync::watch::Sender<String>>,
}

impl Lite<'_> {
    /// Continues `turns` until the model answers without calling a tool.
    pub async fn run(
        &self,
        turns: Vec<Turn>,
        model: &impl Model,
        tools: &mut impl Tools,
    ) -> Result<String> {
        let (mut transcript, names, mut missteps) = (Transcript::new(turns), tools.names(), 0);
        for steps_left in (0..self.most_steps).rev() {
            let reply = self.ask(&mut transcript, &names, model).await?;
            let mut follow_up = Vec::new();
            let mut is_misstep = true;
            // A person can ask for the rest of an answer. A stage would pass as finished.
            let is_usable_if_cut =
                self.draft.is_some() && reply.calls.is_empty() && !reply.text.is_empty();
            if reply.was_cut && !is_usable_if_cut {
                follow_up.push(Turn::User(prompt!("cut_off")));
            } else if reply.calls.is_empty() && is_call_as_text(&reply.text) {
                follow_up
                    .extend([Turn::Assistant(reply.text), Turn::User(prompt!("call_as_text"))]);
            } else if reply.calls.is_empty() {
                let notes = tools.between_steps();
                if notes.is_empty() {
                    return Ok(reply.text);
                }
                is_misstep = false;
                follow_up.extend((!reply.text.is_empty()).then_some(Turn::Assistant(reply.text)));
                follow_up.extend(notes.into_iter().map(Turn::User));
            } else {
                tools.overhear(&reply.text);
                let mut results = Vec::new();
                for call in reply.calls {
                    let outcome = match call.arguments {
                        _ if !names.contains(&call.name.as_str()) => {
                            Err(prompt!("unknown_tool", name = call.name, known = names))
                        }
                        Err(cause) => Err(prompt!("bad_arguments", cause = cause)),
                        Ok(arguments) => match tools.call(&call.name, arguments).await {
                            Ok(Outcome::Finished) => return Ok(reply.text),
                            Ok(Outcome::Output(output)) => Ok(output),
                            Err(error) if error.is::<Malformed>() => {
                                Err(prompt!("bad_arguments", cause = error.to_string()))
                            }
                            Err(error) => Ok(prompt!("failed", cause = error.to_string())),
                        },
                    };
                    is_misstep &= outcome.is_err();
                    let (Ok(text) | Err(text)) = &outcome;
                    results.push(ToolResult {
                        id: call.id,
                        text: clip::middle(text, MAX_TOOL_OUTPUT),
                        is_error: outcome.is_err(),
                    });
                }
                follow_up.push(Turn::Calls { echo: reply.echo, results });
            }
            missteps = if is_misstep { missteps + 1 } else { 0 };
            if missteps == MOST_MISSTEPS {
                refuse!(Unavailable, "lite-missteps", model = self.model, count = MOST_MISSTEPS);
            }
            follow_up.extend(tools.between_steps().into_iter().map(Turn::User));
            follow_up.extend((steps_left == 2).then(|| Turn::User(prompt!("last_steps"))));
            transcript.extend(follow_up);
        }
        refuse!(Unavailable, "lite-out-of-steps", count = self.most_steps)
    }

    async fn ask(
        &self,
        transcript: &mut Transcript,
        tools: &[&str],
        model: &impl Model,
    ) -> Result<Reply> {
        let mut attempts = 0;
        loop {
            let (mut head, body) =
                model.post(wire::request(self, transcript.turns(), tools)).await?.into_parts();
            let is_stream = head
                .headers
                .get(header::CONTENT_TYPE)
                .is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
            let body = match self.draft.filter(|_| is_stream && head.status.is_success()) {
                // A stream that breaks is tried again, as a server's fault would be.
                Some(draft) => {
                    stream::assemble(self.flavor, body, draft).await.unwrap_or_else(|cause| {
                        head.status = StatusCode::BAD_GATEWAY;
                        cause.into_bytes()
                    })
                }
                None => axum::body::to_bytes(body, MAX_REPLY).await?.into(),
            };
            if head.status.is_success() {
                return wire::reply(self.flavor, &body).ok_or_else(|| {
                    refusal!(
                        Unavailable,
                        "lite-unreadable",
                        said = clip::line(&String::from_utf8_lossy(&body), 200)
                    )
                });
            }
            let said = wire::error_message(&body);
            if wire::is_context_overflow(&said) && transcript.shrink() {
                continue;
            }
            attempts += 1;
            let asked = head
                .headers
                .get(header::RETRY_AFTER)
                .and_then(|wait| wait.to_str().ok()?.parse().ok());
            let pause = Duration::from_secs(asked.unwrap_or(1 << (attempts - 1)));
            let may_pass =
                head.status.is_server_error() || head.status == StatusCode::TOO_MANY_REQUESTS;
            if head.status == StatusCode::UNAUTHORIZED {
                refuse!(Unavailable, "lite-key-refused", said = said);
            } else if !may_pass || attempts == MOST_ATTEMPTS || pause > LONGEST_PAUSE {
                refuse!(
                    Unavailable,
                    "model-refused",
                    status = u32::from(head.status.as_u16()),
                    said = said
                );
            }
            tokio::time::sleep(pause).await;
        }
    }
}

/// As opposed to an answer that talks about such marks, which has them in code or within a sentence.
fn is_call_as_text(text: &str) -> bool {
    let mut prose = text.split("```").step_by(2).flat_map(str::lines);
    prose.any(|line| {
        ["<tool_call>", "<function=", "[TOOL_CALLS]"]
            .iter()
            .any(|mark| line.trim_start().starts_with(mark))
    })
}

#[cfg(test)]
mod tests;
