//! The WebSocket: posts as they are made, and after each connection those that were missed.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message as Frame};

use super::{Mattermost, WRONG_TOKEN, inbound, setup};
use crate::backoff::Backoff;
use crate::{CommandHint, Inbox, Link, Person, Recent, SendError, rest};

/// After this much silence we ping, and after as much again the socket counts as dead.
const HEARTBEAT: Duration = Duration::from_secs(12);

pub async fn run(server: &Mattermost, inbox: &dyn Inbox, menu: &[CommandHint]) {
    let mut listener = Listener {
        server,
        inbox,
        backoff: Backoff::default(),
        connection: String::new(),
        next_seq: 0,
    };
    loop {
        let Err(error) = listener.session(menu).await;
        match error {
            SendError::Unauthorized => {
                return inbox.report(Link::Down { cause: WRONG_TOKEN.to_owned() });
            }
            error => inbox.report(Link::Down {
                cause: format!("lost {}: {error}. Trying again.", server.url),
            }),
        }
        listener.backoff.pause().await;
    }
}

struct Listener<'a> {
    server: &'a Mattermost,
    inbox: &'a dyn Inbox,
    backoff: Backoff,
    /// With these the server replays a short gap, from chats that we do not know yet too.
    connection: String,
    next_seq: i64,
}

fn broken(error: impl std::error::Error + 'static) -> SendError {
    SendError::Transient(rest::root_cause(&error))
}

impl Listener<'_> {
    async fn session(&mut self, menu: &[CommandHint]) -> Result<Infallible, SendError> {
        let me = self.server.me().await?;
        setup::register_command(self.server, menu).await;
        let address = self.server.address(&format!(
            "api/v4/websocket?connection_id={}&sequence_number={}",
            self.connection, self.next_seq
        ));
        let mut request =
            address.replacen("http", "ws", 1).into_client_request().map_err(broken)?;
        request.headers_mut().insert(
            "authorization",
            format!("Bearer {}", self.server.token).parse().map_err(broken)?,
        );
        let (mut socket, _) = match timeout(
            HEARTBEAT,
            tokio_tungstenite::connect_async_with_config(request, None, true),
        )
        .await
        .map_err(broken)?
        {
            Err(tungstenite::Error::Http(response)) if response.status() == 401 => {
                return Err(SendError::Unauthorized);
            }
            connected => connected.map_err(broken)?,
        };
        self.inbox.report(Link::Up { bot: format!("@{}", me.name) });
        // New posts wait in the socket meanwhile, which keeps them in order.
        self.catch_up(me).await;

        let mut has_pinged = false;
        loop {
            let frame = match timeout(HEARTBEAT, socket.next()).await {
                Ok(Some(frame)) => frame.map_err(broken)?,
                Ok(None) => {
                    return Err(SendError::Transient("it closed the connection".to_owned()));
                }
                Err(_) if has_pinged => {
                    return Err(SendError::Transient("it went silent".to_owned()));
                }
                Err(_) => {
                    has_pinged = true;
                    timeout(HEARTBEAT, socket.send(Frame::Ping(Vec::new().into())))
                        .await
                        .map_err(broken)?
                        .map_err(broken)?;
                    continue;
                }
            };
            has_pinged = false;
            if let Frame::Text(frame) = frame {
                self.read(&serde_json::from_str(&frame).unwrap_or_default(), me).await?;
            }
        }
    }

    async fn read(&mut self, frame: &Value, me: &Person) -> Result<(), SendError> {
        self.backoff.reset();
        if let Some(connection) =
            rest::text(&frame["data"]["connection_id"]).filter(|_| frame["event"] == "hello")
        {
            connection.clone_into(&mut self.connection);
        }
        if let Some(event) = inbound::posted(frame, me) {
            self.inbox.store(vec![event]).await.map_err(broken)?;
        }
        self.next_seq = frame["seq"].as_i64().map_or(self.next_seq, |seq| seq + 1);
        Ok(())
    }

    /// A channel's history includes its threads, so each is read once, from the earliest time.
    async fn catch_up(&self, me: &Person) {
        let mut recent = self.inbox.recent().await;
        recent.sort_by(|a, b| (&a.place.chat, a.since).cmp(&(&b.place.chat, b.since)));
        recent.dedup_by(|a, b| a.place.chat == b.place.chat);
        let mut names = HashMap::new();
        for recent in recent {
            recent.log_if_unread("mattermost", self.read_history(&recent, me, &mut names).await);
        }
    }

    async fn read_history(
        &self,
        Recent { place, since }: &Recent,
        me: &Person,
        names: &mut HashMap<String, String>,
    ) -> Result<(), SendError> {
        let get = async |path: String| rest::patiently(|| self.server.get(&path)).await;
        let list = get(format!("channels/{}/posts?since={since}", place.chat)).await?;
        // It also lists old posts that were edited or answered since.
        let is_new = |post: &&Value| post["create_at"].as_i64().is_some_and(|at| at >= *since);
        let mut posts: Vec<_> = list["posts"]
            .as_object()
            .into_iter()
            .flat_map(|posts| posts.values())
            .filter(is_new)
            .collect();
        posts.sort_by_key(|post| post["create_at"].as_i64());
        let mut events: Vec<_> =
            posts.iter().filter_map(|post| inbound::message(post, "", place.direct, me)).collect();
        for sender in events.iter_mut().map(|event| &mut event.sender) {
            if !names.contains_key(&sender.id) {
                let user = get(format!("users/{}", sender.id)).await?;
                names.insert(
                    sender.id.clone(),
                    user["username"].as_str().unwrap_or_default().to_owned(),
                );
            }
            sender.name.clone_from(&names[&sender.id]);
        }
        self.inbox.store(events).await.map_err(broken)
    }
}
