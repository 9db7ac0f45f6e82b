//! Delivers notices and cards. Each chat has a sender of its own, so one that must wait holds up no other.
//!
//! A row is marked sent only after the platform accepts it. A crash in between repeats the
//! message: better a second card than a silent gate.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use channels::{Delivery, Message, Place, SendError};
use tokio::time::{Instant, sleep, timeout_at};

use super::messages::Writer;
use super::{Conversation, Line, cards};
use crate::app::App;
use crate::chats::{self, Chat};
use crate::ids::ChatId;
use crate::notices::{self, Card, Notice, Queued};
use crate::store::Topic;
use crate::{refusal, workers};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(super) async fn run(conversation: Arc<Conversation>) {
    let (store, channels) = (&conversation.app.store, conversation.channel_names());
    let due = |_| async { notices::chats_due(&mut *store.read().await?, &channels).await };
    workers::run("chat", store.wakeups(Topic::Outbox), due, |chat| {
        serve(conversation.clone(), chat)
    })
    .await;
}

async fn serve(conversation: Arc<Conversation>, id: ChatId) -> Result<()> {
    let app = &*conversation.app;
    let chat = chats::get(&mut *app.store.read().await?, id).await?;
    let sender = Sender { app, line: conversation.line(&chat.channel)?, place: chat.place(), chat };
    let mut pause = FIRST_PAUSE;
    loop {
        match sender.send_next().await.map_err(anyhow::Error::downcast::<SendError>) {
            Ok(true) => pause = FIRST_PAUSE,
            Ok(false) => return Ok(()),
            Err(Err(ours)) => return Err(ours),
            Err(Ok(SendError::RateLimited(wait))) => sleep(wait).await,
            Err(Ok(SendError::Moved(to))) => {
                return app
                    .store
                    .change(async |tx| chats::moved(tx, &sender.chat, &to).await)
                    .await;
            }
            Err(Ok(error)) => {
                if pause == FIRST_PAUSE {
                    tracing::warn!(
                        "{}: a message will be sent again: {error}",
                        sender.chat.channel
                    );
                }
                sleep(pause).await;
                pause = (pause * 2).min(LONGEST_PAUSE);
            }
        }
    }
}

struct Sender<'a> {
    app: &'a App,
    line: &'a Line,
    chat: Chat,
    place: Place,
}

impl Sender<'_> {
    /// Returns whether there may be more. Messages go in order, and before cards that only need an edit.
    async fn send_next(&self) -> Result<bool> {
        let store = &self.app.store;
        let mut wakeups = store.wakeups(Topic::Outbox);
        let queued = notices::next(&mut *store.read().await?, self.chat.id).await?;
        if let Some(queued) = queued {
            self.send_notice(queued).await?;
            return Ok(true);
        }
        let Some(card) = notices::next_card(&mut *store.read().await?, self.chat.id).await? else {
            return Ok(false);
        };
        match self.next_progress_edit().filter(|at| !card.is_urgent() && *at > Instant::now()) {
            Some(at) => drop(timeout_at(at, wakeups.next()).await),
            None => self.send_card(card, None).await?,
        }
        Ok(true)
    }

    /// Progress gets at most half of what the chat allows.
    fn next_progress_edit(&self) -> Option<Instant> {
        let rates = self.line.channel.capabilities().rates;
        let rates = if self.place.direct { rates.direct } else { rates.group };
        let gap = rates.iter().map(|rate| rate.per.div_f32(rate.count as f32) * 2).max()?;
        Some(*self.line.last_card.lock().get(&self.place.chat)? + gap)
    }

    async fn send_notice(&self, mut queued: Queued) -> Result<()> {
        let store = &self.app.store;
        if let Notice::Card(id) | Notice::Attention { card: id, .. } = queued.notice {
            let card = notices::card(&mut *store.read().await?, id).await?;
            let is_first = matches!(queued.notice, Notice::Card(_));
            if card.is_behind() && (card.message_id.is_none() || !is_first) {
                return self.send_card(card, queued.reply_to.as_deref()).await;
            }
            queued.reply_to = card.message_id;
        }
        let writer = Writer { app: self.app, line: self.line, chat: &self.chat };
        // One that cannot be written must not block those behind it.
        let message = writer
            .write(&queued.notice)
            .await
            .unwrap_or_else(|error| Some(writer.lines(&[refusal::explain(&error)])));
        let parts = message
            .map(|message| message.split(self.line.channel.capabilities().max_text))
            .unwrap_or_default();
        for (index, part) in parts.iter().enumerate().skip(queued.parts_sent as usize) {
            self.line.pacer.turn(&self.place).await;
            let reply_to = queued.reply_to.as_deref().filter(|_| index == 0);
            self.post(
                &format!("n{}.{index}", queued.id),
                reply_to,
                queued.only_for.as_deref(),
                part,
            )
            .await?;
            if index + 1 < parts.len() {
                let mut tx = store.write_quickly().await?;
                notices::mark_part_sent(&mut tx, queued.id).await?;
                tx.commit().await?;
            }
        }
        let mut tx = store.write_quickly().await?;
        notices::remove(&mut tx, queued.id).await?;
        tx.commit().await
    }

    async fn send_card(&self, card: Card, reply_to: Option<&str>) -> Result<()> {
        let store = &self.app.store;
        // The wait comes first, so that what goes out is the job as it is then.
        self.line.pacer.turn(&self.place).await;
        let mut db = store.read().await?;
        let mut card = notices::card(&mut db, card.id).await?;
        let message =
            cards::render(&mut db, card.subject, self.line.channel.capabilities()).await?;
        drop(db);
        let mut is_sent = true;
        match &card.message_id {
            None => {
                card.message_id = self
                    .post(&format!("c{}.{}", card.id, card.sent_rev), reply_to, None, &message)
                    .await?
            }
            Some(id) => match self.line.channel.edit(&self.place, id, &message).await {
                Err(SendError::MessageGone) => (card.message_id, is_sent) = (None, false),
                edited => drop(self.unless_refused(edited)?),
            },
        }
        if is_sent {
            card.sent_rev = card.wanted_rev;
        }
        self.line.last_card.lock().insert(self.place.chat.clone(), Instant::now());
        let mut tx = store.write_quickly().await?;
        notices::mark_card(&mut tx, &card).await?;
        tx.commit().await
    }

    async fn post(
        &self,
        key: &str,
        reply_to: Option<&str>,
        only_for: Option<&str>,
        message: &Message,
    ) -> Result<Option<String>> {
        self.unless_refused(
            self.line
                .channel
                .send(Delivery { place: &self.place, key, reply_to, only_for }, message)
                .await,
        )
    }

    /// What the platform will never take, as when the bot was blocked, is given up.
    fn unless_refused<T>(&self, outcome: Result<T, SendError>) -> Result<Option<T>> {
        match outcome {
            Err(error @ (SendError::Refused(_) | SendError::MessageGone)) => {
                tracing::warn!(
                    "{}: chat {} refused a message: {error}",
                    self.chat.channel,
                    self.place.chat
                );
                Ok(None)
            }
            outcome => Ok(Some(outcome?)),
        }
    }
}
