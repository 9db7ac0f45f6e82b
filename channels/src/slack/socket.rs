//! Socket Mode. slack-morphism keeps the socket open, pings it and reconnects.
//!
//! We read its frames ourselves: its own reader acknowledges an envelope that it cannot parse,
//! which would lose a message whenever Slack adds a kind of block.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};
use slack_morphism::prelude::*;
use slack_morphism::socket_mode::clients_manager::SlackSocketModeClientsManagerFactory;
use tokio::sync::Notify;

use super::api::{WRONG_APP_TOKEN, WRONG_BOT_TOKEN};
use super::{Shared, inbound};
use crate::backoff::Backoff;
use crate::{Event, Inbox, Link, Recent, SendError, rest};

/// A name is not worth missing the three seconds that Slack allows for an acknowledgement.
const NAME_TIMEOUT: Duration = Duration::from_secs(1);
const MOST_PAGES: usize = 10;

pub async fn run(slack: Arc<Shared>, inbox: Arc<dyn Inbox>) {
    let mut backoff = Backoff::default();
    loop {
        let checked = async {
            let me = slack
                .api
                .post("auth.test", json!({}))
                .await
                .map_err(|error| (error, WRONG_BOT_TOKEN))?;
            slack.api.try_app_token().await.map(|()| me).map_err(|error| (error, WRONG_APP_TOKEN))
        };
        match checked.await {
            Ok(me) => stay_connected(&slack, &inbox, &me, &mut backoff).await,
            Err((SendError::Unauthorized, cause)) => {
                return inbox.report(Link::Down { cause: cause.to_owned() });
            }
            Err((SendError::RateLimited(wait), _)) => tokio::time::sleep(wait).await,
            Err((error, _)) => inbox.report(Link::Down {
                cause: format!("cannot reach Slack: {error}. Trying again."),
            }),
        }
        backoff.pause().await;
    }
}

/// Returns when the socket has closed or gone silent.
async fn stay_connected(
    slack: &Arc<Shared>,
    inbox: &Arc<dyn Inbox>,
    me: &Value,
    backoff: &mut Backoff,
) {
    let reader = Arc::new(Reader {
        slack: slack.clone(),
        inbox: inbox.clone(),
        me: me["user_id"].as_str().unwrap_or_default().to_owned(),
        names: Mutex::default(),
        greeted: Notify::new(),
        closed: Notify::new(),
    });
    let environment = Arc::new(SlackClientEventsListenerEnvironment::new(slack.api.client.clone()));
    let sockets = slack.api.connector.new_clients_manager(environment);
    // One socket keeps the order of events.
    let config = SlackClientSocketModeConfig::new()
        .with_max_connections_count(1)
        .with_reconnect_timeout_in_seconds(5);
    let config = config.with_ping_interval_in_seconds(10).with_ping_failure_threshold_times(2);
    let _ = sockets.register_new_token(&config, slack.api.app_token.clone(), reader.clone()).await;
    let connected = async {
        sockets.start().await;
        reader.greeted.notified().await;
    };
    if tokio::time::timeout(Duration::from_secs(30), connected).await.is_ok() {
        backoff.reset();
        inbox.report(Link::Up { bot: format!("@{}", me["user"].as_str().unwrap_or_default()) });
        let catch_up = async {
            for recent in inbox.recent().await {
                recent.log_if_unread("slack", reader.catch_up(&recent).await);
            }
            std::future::pending().await
        };
        tokio::select! {
            () = reader.closed.notified() => {}
            () = catch_up => {}
        }
    } else {
        inbox.report(Link::Down {
            cause: "cannot open a Socket Mode connection. Trying again.".to_owned(),
        });
    }
    sockets.shutdown().await;
}

struct Reader {
    slack: Arc<Shared>,
    inbox: Arc<dyn Inbox>,
    me: String,
    names: Mutex<HashMap<String, String>>,
    greeted: Notify,
    closed: Notify,
}

#[async_trait]
impl SlackSocketModeClientListener for Reader {
    /// What it returns is the acknowledgement. Without one, Slack sends the event again.
    async fn on_message(&self, _: &SlackSocketModeWssClientId, frame: String) -> Option<String> {
        let frame: Value = serde_json::from_str(&frame).ok()?;
        let payload = &frame["payload"];
        let event = match frame["type"].as_str()? {
            "hello" => return self.signal(&self.greeted),
            "disconnect" => return self.signal(&self.closed),
            "events_api" => {
                self.message(
                    &payload["event"],
                    payload["event"]["channel"].as_str().unwrap_or_default(),
                )
                .await
            }
            "slash_commands" => inbound::command(payload).inspect(|event| {
                self.slack.private.remember(
                    &event.place.chat,
                    &event.sender.id,
                    payload["response_url"].as_str().unwrap_or_default(),
                );
            }),
            "interactive" => inbound::interaction(payload),
            _ => None,
        };
        if let Some(event) = event {
            self.inbox
                .store(vec![event])
                .await
                .inspect_err(|error| tracing::error!("slack: {error}"))
                .ok()?;
        }
        Some(json!({"envelope_id": frame["envelope_id"]}).to_string())
    }

    async fn on_error(&self, _: Box<dyn std::error::Error + Send + Sync>) {}

    async fn on_disconnect(&self, _: &SlackSocketModeWssClientId) {
        self.closed.notify_one();
    }
}

impl Reader {
    fn signal(&self, signal: &Notify) -> Option<String> {
        signal.notify_one();
        None
    }

    async fn message(&self, message: &Value, chat: &str) -> Option<Event> {
        let mut event = inbound::message(message, chat, &self.me)?;
        let known = self.names.lock().get(&event.sender.id).cloned();
        event.sender.name = match known {
            Some(name) => name,
            None => {
                let asked = tokio::time::timeout(
                    NAME_TIMEOUT,
                    self.slack.api.get("users.info", &[("user", &event.sender.id)]),
                )
                .await;
                let user = asked.ok().and_then(Result::ok).unwrap_or_default();
                let name = user["user"]["name"].as_str().unwrap_or(&event.sender.id).to_owned();
                self.names.lock().insert(event.sender.id.clone(), name.clone());
                name
            }
        };
        Some(event)
    }

    async fn catch_up(&self, Recent { place, since }: &Recent) -> Result<(), SendError> {
        let oldest = format!("{}.{:03}000", since / 1000, since % 1000);
        let (method, root) =
            place.thread.as_deref().map_or(("conversations.history", ""), |message| {
                ("conversations.replies", crate::threads::root_of(message))
            });
        let (mut missed, mut cursor) = (Vec::new(), String::new());
        for _ in 0..MOST_PAGES {
            let arguments = [
                ("channel", &*place.chat),
                ("ts", root),
                ("oldest", &oldest),
                ("limit", "200"),
                ("cursor", &cursor),
            ];
            let page = rest::patiently(|| self.slack.api.get(method, &arguments)).await?;
            missed.extend(page["messages"].as_array().cloned().unwrap_or_default());
            let Some(next) = rest::text(&page["response_metadata"]["next_cursor"]) else { break };
            cursor = next.to_owned();
        }
        // A thread's root comes back whatever its age.
        missed.retain(|message| message["ts"].as_str().is_some_and(|ts| *ts > *oldest));
        missed.sort_by(|a, b| a["ts"].as_str().cmp(&b["ts"].as_str()));
        let mut events = Vec::new();
        for message in &missed {
            events.extend(self.message(message, &place.chat).await);
        }
        self.inbox.store(events).await.map_err(|error| SendError::Transient(error.to_string()))
    }
}
