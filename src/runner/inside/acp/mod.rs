//! Drives any agent that speaks the Agent Client Protocol.
//!
//! We offer it neither files nor terminals, so it uses its own tools, inside the sandbox.
//! Messages are read loosely, since every agent adds to them in its own way.

mod questions;
mod updates;

use std::io;
use std::path::Path;
use std::process::Stdio;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::{self as acp, Agent, Client, Lines, Responder, UntypedMessage};
use anyhow::{Context, Result};
use futures_util::{SinkExt, StreamExt, TryStreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use super::uplink::Uplink;
use crate::clip::{self, Ends};
use crate::lite::WORKSPACE;
use crate::process::{self, Shell};
use crate::runner::protocol::{Acp, Ending, Live, RUNNER};
pub use updates::Record;

/// A message may hold a whole file or picture.
const MAX_MESSAGE: usize = 64 << 20;
const SIGN_IN_NEEDED: i32 = -32000;
const OVER_QUOTA: [i32; 2] = [-32003, 429];

enum Incoming {
    Notification(UntypedMessage),
    Request(UntypedMessage, Box<Responder<Value, acp::V1>>),
}

struct Session<'a> {
    task: &'a Acp,
    agent: ConnectionTo<Agent>,
    incoming: mpsc::UnboundedReceiver<Incoming>,
    uplink: &'a mut Uplink,
    record: &'a mut Record,
    /// Once a turn is under way.
    id: Option<Value>,
    /// What the next turn must tell the agent.
    unsaid: Vec<String>,
    was_denied: bool,
    was_interrupted: bool,
    earlier_notes: Vec<String>,
}

pub async fn run(
    task: &Acp,
    shell: &Shell,
    uplink: &mut Uplink,
    record: &mut Record,
    log: &mut Ends,
) -> Result<Ending> {
    let (program, arguments) = task.argv.split_first().context("an agent has a program")?;
    let mut command = shell.command(
        task.installed.as_ref().filter(|path| Path::new(path).is_file()).unwrap_or(program),
    );
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0);
    let mut child = command.spawn().map_err(|error| match &task.installed {
        Some(_) => refusal!(Unavailable, "agent-not-installed", program = program),
        None => super::cannot_start(program, &error),
    })?;
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((stdin, stdout), mut stderr) = pipes.context("the pipes were asked for")?;
    let outgoing = SinkExt::<String>::sink_map_err(
        FramedWrite::new(stdin, LinesCodec::new()),
        io::Error::other,
    );
    let lines = FramedRead::new(stdout, LinesCodec::new_with_max_length(MAX_MESSAGE))
        .map_err(io::Error::other);
    // Some print a banner first.
    let lines =
        lines.try_filter(|line| std::future::ready(line.trim_start().starts_with('{'))).boxed();

    let (notified, incoming) = mpsc::unbounded_channel();
    let asked = notified.clone();
    let client = Client
        .v1()
        .on_receive_notification(
            async move |message: UntypedMessage, _| {
                let _ = notified.send(Incoming::Notification(message));
                Ok(())
            },
            acp::on_receive_notification!(),
        )
        .on_receive_request(
            async move |message: UntypedMessage, responder, _| {
                let _ = asked.send(Incoming::Request(message, Box::new(responder)));
                Ok(())
            },
            acp::on_receive_request!(),
        );
    let talk = client.connect_with(Lines::new(outgoing, lines), async |agent| {
        Session {
            task,
            agent,
            incoming,
            uplink,
            record,
            id: None,
            unsaid: Vec::new(),
            was_denied: false,
            was_interrupted: false,
            earlier_notes: Vec::new(),
        }
        .converse()
        .await
    });
    let talk = async {
        let error = match talk.await {
            Ok(ending) => return Ok(ending),
            Err(error) => error,
        };
        // If it has died, its status and its last words say more.
        if acp::is_incoming_transport_closed(&error) || acp::is_connection_terminated(&error) {
            tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        }
        Ok(ending_for(&error))
    };
    let exit = async {
        let (status, ()) = tokio::join!(child.wait(), process::collect(&mut stderr, log));
        match status?.code() {
            // An agent may leave right after its last reply.
            Some(0) => std::future::pending().await,
            status => Ok(Ending::Exited(status.unwrap_or(137))),
        }
    };
    let ending: Result<_> = tokio::select! {
        biased;
        ending = talk => ending,
        ending = exit => ending,
    };
    Ok(match ending? {
        Ending::Limited { until, said } => {
            Ending::Limited { until: until.or(record.resets_at), said }
        }
        other => other,
    })
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn reset_time(limit: &Value) -> Option<i64> {
    Some(limit["resetsAt"].as_str()?.parse::<jiff::Timestamp>().ok()?.as_millisecond())
}

fn ending_for(error: &acp::Error) -> Ending {
    let (code, data) = (i32::from(error.code), error.data.clone().unwrap_or_default());
    let detail =
        data["details"].as_str().or(data["message"].as_str()).or(data.as_str()).unwrap_or_default();
    let said = clip::line(
        &format!("{} {detail}", error.message.trim_start_matches("Internal error: ")),
        400,
    );
    if OVER_QUOTA.contains(&code) || data["errorKind"] == "rate_limit" {
        Ending::Limited { until: reset_time(&data), said }
    } else if [SIGN_IN_NEEDED, 401].contains(&code) || data["errorKind"] == "authentication_failed"
    {
        Ending::SignedOut { said }
    } else {
        Ending::Failed(text!("acp-said", said = said))
    }
}

impl Session<'_> {
    async fn converse(mut self) -> acp::Result<Ending> {
        let client = json!({"name": "nodgate", "version": env!("CARGO_PKG_VERSION")});
        let offer = json!({"protocolVersion": 1, "clientInfo": client, "clientCapabilities": {"elicitation": {"form": {}}}});
        let hello = self.call("initialize", offer).await?;
        let version =
            hello["agentInfo"]["version"].as_str().or(hello["_meta"]["agentVersion"].as_str());
        self.uplink.reporter.tell(Live::Version(clip::line(version.unwrap_or("unknown"), 60)));

        let tool = json!({"name": "nodgate", "command": RUNNER, "args": ["runner", "plan-tool"], "env": []});
        let servers = Vec::from_iter(self.task.plans.then_some(tool));
        let folder = if Path::new(WORKSPACE).exists() { WORKSPACE } else { "/tmp" };
        let mut wanted = json!({"cwd": folder, "mcpServers": servers});
        if !self.task.meta.is_null() {
            wanted["_meta"] = self.task.meta.clone();
        }
        let id = self.call("session/new", wanted).await?["sessionId"].take();
        if let Some(mode) = &self.task.mode {
            self.call("session/set_mode", json!({"sessionId": id, "modeId": mode})).await?;
        }
        let Some(brief) = &self.task.brief else { return Ok(Ending::Exited(0)) };

        self.id = Some(id.clone());
        self.unsaid.insert(0, brief.clone());
        self.was_interrupted = false;
        loop {
            let words = std::mem::take(&mut self.unsaid).join("\n\n");
            let reply = self
                .call(
                    "session/prompt",
                    json!({"sessionId": id, "prompt": [{"type": "text", "text": words}]}),
                )
                .await?;
            self.record.count_usage(&reply);
            // Gemini forgets a turn that was cut short, and others may forget one that had not begun.
            if std::mem::take(&mut self.was_interrupted) {
                let again = prompt!("task_again", brief = brief, notes = self.earlier_notes);
                self.earlier_notes.extend_from_slice(&self.unsaid);
                self.unsaid.push(again);
            }
            if self.is_out_of_calls() {
                return Ok(Ending::Failed(text!("acp-out-of-calls", count = self.record.calls)));
            }
            // Several agents end their turn at a denial.
            if std::mem::take(&mut self.was_denied)
                && (reply["stopReason"] == "cancelled" || !self.record.has_last_word)
            {
                self.unsaid.push(prompt!("denied"));
            }
            match reply["stopReason"].as_str().unwrap_or_default() {
                _ if !self.unsaid.is_empty() => self.record.has_last_word = false,
                "end_turn" if self.record.has_failed => {
                    return Ok(Ending::Failed(text!(
                        "acp-said",
                        said = clip::line(&self.record.answer(), 400)
                    )));
                }
                "end_turn" => return Ok(Ending::Exited(0)),
                reason => {
                    return Ok(Ending::Failed(text!(
                        "acp-stopped",
                        reason = clip::line(reason, 40)
                    )));
                }
            }
        }
    }

    fn is_out_of_calls(&self) -> bool {
        self.task.most_calls.is_some_and(|most| self.record.calls > most)
    }

    /// Attends to the agent and to people until the reply comes.
    async fn call(&mut self, method: &str, params: Value) -> acp::Result<Value> {
        let reply = self.agent.send_request(UntypedMessage::new(method, params)?).block_task();
        let mut reply = std::pin::pin!(reply);
        loop {
            tokio::select! {
                biased;
                Some(message) = self.incoming.recv() => match message {
                    Incoming::Notification(message) if message.method == "session/update" => {
                        self.record.take(&message.params["update"], &self.uplink.reporter);
                        if self.is_out_of_calls() {
                            self.interrupt()?;
                        }
                    }
                    Incoming::Notification(message) if message.method == "quota/status_update" => {
                        let meters = list(&message.params["pools"]).flat_map(|pool| list(&pool["meters"]));
                        let full = meters.filter(|meter| meter["status"] == "exceeded");
                        self.record.resets_at = full.filter_map(reset_time).max();
                    }
                    Incoming::Notification(_) => {}
                    Incoming::Request(request, responder) => match self.answer(&request.method, &request.params).await {
                        Some(answer) => responder.respond(answer)?,
                        None => responder.respond_with_error(acp::Error::method_not_found())?,
                    },
                },
                Some(note) = self.uplink.notes.recv() => {
                    self.unsaid.push(note);
                    self.was_interrupted = true;
                    self.interrupt()?;
                }
                reply = &mut reply => return reply,
            }
        }
    }

    /// Ends the turn, as Escape does. It is the one way to steer that every agent has.
    fn interrupt(&self) -> acp::Result<()> {
        let Some(id) = &self.id else { return Ok(()) };
        self.agent
            .send_notification(UntypedMessage::new("session/cancel", json!({"sessionId": id}))?)
    }
}
