//! Stores what channels receive, then handles it in order.
//!
//! An event is marked handled in the transaction that holds its effects and its reply, so it
//! is acted on once. Handling never touches the network: talk is queued for the planner.

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use channels::{Event, EventKind, Inbox, Link, NotStored, Recent};
use parking_lot::Mutex;
use sqlx::types::Json;

use super::Conversation;
use super::grammar::{self, Command, Meaning};
use super::receive::receive;
use crate::store::{Store, Topic, Tx};
use crate::{chats, clock, workers};

/// Small, because a press waits for the batch before it.
const BATCH: u32 = 8;
/// Well past the time for which any platform repeats an event.
const KEYS_KEPT: i64 = 7 * clock::DAY;

/// One channel's way into the inbox.
pub struct Intake {
    store: Store,
    channel: &'static str,
    link: Mutex<Option<Link>>,
}

impl Intake {
    pub fn new(store: Store, channel: &'static str) -> Self {
        Self { store, channel, link: Mutex::default() }
    }

    pub async fn add(&self, tx: &mut Tx, events: &[Event]) -> Result<()> {
        let insert = sqlx::query(
            "INSERT OR IGNORE INTO inbox (channel, key, at, event) SELECT ?, value ->> 'key', ?, value FROM json_each(?)",
        );
        insert.bind(self.channel).bind(clock::now()).bind(Json(events)).execute(tx.db()).await?;
        tx.wake(Topic::Inbox);
        Ok(())
    }
}

#[async_trait]
impl Inbox for Intake {
    async fn store(&self, events: Vec<Event>) -> Result<(), NotStored> {
        self.store
            .change(async |tx| self.add(tx, &events).await)
            .await
            .map_err(|error| NotStored(format!("{error:#}")))
    }

    async fn recent(&self) -> Vec<Recent> {
        let recent = async { chats::recent(&mut *self.store.read().await?, self.channel).await };
        recent
            .await
            .inspect_err(|error| tracing::error!("{}: cannot catch up: {error:#}", self.channel))
            .unwrap_or_default()
    }

    fn report(&self, link: Link) {
        if self.link.lock().replace(link.clone()).as_ref() != Some(&link) {
            match link {
                Link::Up { bot } => tracing::info!("{}: connected as {bot}", self.channel),
                Link::Down { cause } => tracing::warn!("{}: {cause}", self.channel),
            }
        }
    }
}

pub(super) async fn run(conversation: Arc<Conversation>) {
    let mut wakeups = conversation.app.store.wakeups(Topic::Inbox);
    loop {
        match pass(&conversation).await {
            Ok(true) => {}
            Ok(false) => wakeups.next().await,
            Err(error) => workers::pause("the inbox", &error).await,
        }
    }
}

/// Returns whether there may be more.
async fn pass(conversation: &Conversation) -> Result<bool> {
    let store = &conversation.app.store;
    let pending = sqlx::query_as::<_, (i64, String, Json<Event>)>(
        "SELECT id, channel, event FROM inbox INDEXED BY inbox_pending
         WHERE event IS NOT NULL AND channel IN (SELECT value FROM json_each(?)) ORDER BY id LIMIT ?",
    );
    let pending = pending
        .bind(Json(conversation.channel_names()))
        .bind(BATCH)
        .fetch_all(&mut *store.read().await?)
        .await?;
    if pending.is_empty() {
        return Ok(false);
    }
    let only_looks = |event: &Event| matches!(&event.kind, EventKind::Said(said) if matches!(grammar::read(said), Meaning::Command(Command::Show(_))));
    let mut tx = if pending.iter().all(|(_, _, event)| only_looks(event)) {
        store.write_quickly().await?
    } else {
        store.write().await?
    };
    let mut press_replies = Vec::new();
    for (id, channel, event) in &pending {
        let line = conversation.line(channel)?;
        let reply = receive(&mut tx, &conversation.app, line, event).await?;
        if let EventKind::Pressed { token, .. } = &event.kind {
            press_replies.push((line.channel.clone(), token.clone(), reply));
        }
        // Each event also retires the oldest keys, so the table needs no job of its own to stay small.
        let handled = sqlx::query(
            "UPDATE inbox SET event = NULL WHERE id = ?;
             DELETE FROM inbox WHERE id IN (SELECT id FROM inbox ORDER BY id LIMIT 2) AND event IS NULL AND at < ?",
        );
        handled.bind(id).bind(clock::now() - KEYS_KEPT).execute(tx.db()).await?;
    }
    tx.commit().await?;
    for (channel, token, reply) in press_replies {
        // A press made before a restart is too old to answer, and has been acted on all the same.
        tokio::spawn(async move { channel.answer_press(&token, reply).await });
    }
    Ok(pending.len() == BATCH as usize)
}
