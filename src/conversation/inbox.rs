//! Stores what channels receive, then handles it in order.
//!
//! An event is marked handled in the transaction that holds its effects and its reply, so it
//! is acted on once. Handling never touches the network: talk is queued for the planner.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use async_trait::async_trait;
use channels::{Addressed, Event, EventKind, Inbox, Link, NotStored, PressReply};
use futures_util::FutureExt;
use parking_lot::Mutex;
use sqlx::types::Json;

use super::grammar::{self, Command, Meaning};
use super::{Conversation, Line};
use crate::app::App;
use crate::chats::{self, Chat};
use crate::notices::{self, Origin};
use crate::people::{Actor, accounts};
use crate::store::{Store, Topic, Tx};
use crate::{clock, refusal, workers};

const BATCH: u32 = 64;
/// Well past the time for which any platform repeats an event.
const KEYS_KEPT: i64 = 7 * clock::DAY;
/// A stranger who floods a chat gets no more replies while this many wait.
const MOST_REPLIES_TO_STRANGERS: u32 = 5;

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

    fn report(&self, link: Link) {
        if self.link.lock().replace(link.clone()).as_ref() != Some(&link) {
            match link {
                Link::Up { bot } => tracing::info!("{}: connected as {bot}", self.channel),
                Link::Down { cause } => tracing::warn!("{}: {cause}", self.channel),
            }
        }
    }
}

/// One event from a paired person.
pub struct Exchange<'a> {
    pub app: &'a App,
    pub line: &'a Line,
    pub event: &'a Event,
    pub chat: Chat,
    pub origin: Origin,
    pub actor: Actor,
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

/// A refusal, or a fault of ours, undoes this event alone and is told to its sender.
async fn receive(tx: &mut Tx, app: &App, line: &Line, event: &Event) -> Result<PressReply> {
    let chat = chats::at(tx, line.channel.name(), &event.place).await?;
    // Quoting tells a group who is being answered. In a direct chat it is only noise.
    let message = if let (EventKind::Said(said), false) = (&event.kind, chat.direct) {
        Some(said.id.clone())
    } else {
        None
    };
    let origin = Origin { chat: chat.id, message };
    let guarded = async |tx: &mut Tx| {
        let handled = AssertUnwindSafe(handle(tx, app, line, event, chat, origin.clone()))
            .catch_unwind()
            .await;
        handled.unwrap_or_else(|_| Err(anyhow!("handling a chat event panicked")))
    };
    let error = match tx.attempt(guarded).await? {
        Ok(reply) => return Ok(reply),
        Err(error) => error,
    };
    let text = refusal::explain(&error);
    if let EventKind::Pressed { .. } = event.kind {
        return Ok(PressReply::Tell(text.plain(line.voice())));
    }
    let is_stranger = refusal::kind_of(&error) == Some(refusal::RefusalKind::Unauthenticated);
    if !is_stranger || notices::backlog(tx.db(), origin.chat).await? < MOST_REPLIES_TO_STRANGERS {
        notices::reply_to_one(tx, &origin, Some(&event.sender.id), text.into()).await?;
    }
    Ok(PressReply::Quiet)
}

async fn handle(
    tx: &mut Tx,
    app: &App,
    line: &Line,
    event: &Event,
    chat: Chat,
    origin: Origin,
) -> Result<PressReply> {
    let channel = line.channel.name();
    let known = accounts::identify(tx.db(), channel, &event.sender).await?;
    let actor = match (&event.kind, known) {
        (EventKind::Moved { to }, _) => {
            return chats::moved(tx, &chat, to).await.map(|()| PressReply::Quiet);
        }
        (EventKind::Said(said), _)
            if let Meaning::Command(Command::Pair(code)) = grammar::read(said) =>
        {
            accounts::pair(tx, channel, &event.sender, code).await?
        }
        (_, Some(actor)) => actor,
        (EventKind::Said(said), None) if said.addressed == Addressed::No => {
            return Ok(PressReply::Quiet);
        }
        (_, None) => refuse!(Unauthenticated, "pair-first"),
    };
    let exchange = Exchange { app, line, event, chat, origin, actor };
    match &event.kind {
        EventKind::Said(said) => exchange.hear(tx, said).await.map(|()| PressReply::Quiet),
        EventKind::Pressed { button, .. } => exchange.press(tx, button, None).await,
        EventKind::Filled { button, text } => exchange.press(tx, button, Some(text)).await,
        EventKind::Moved { .. } => Ok(PressReply::Quiet),
    }
}
