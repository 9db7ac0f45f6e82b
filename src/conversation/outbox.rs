//! Delivers notices and cards. Each chat has a sender of its own, so one that must wait holds up no other.
//!
//! A row is marked sent only after the platform accepts it. A crash in between repeats the
//! message: better a second card than a silent gate.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use channels::{Call, Delivery, Message, Place, SendError};
use tokio::time::{sleep, timeout_at};

use super::messages::Writer;
use super::planner::turns;
use super::{Conversation, Line, cards};
use crate::app::App;
use crate::chats::{self, Chat};
use crate::ids::{ChatId, Subject};
use crate::notices::Notice;
use crate::notices::sending::{self, Card, Queued};
use crate::store::Topic;
use crate::text::Voice;
use crate::{refusal, workers};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(super) async fn run(conversation: Arc<Conversation>) {
    let (store, channels) = (&conversation.app.store, conversation.channel_names());
    let due = |_| async { sending::chats_due(&mut *store.read().await?, &channels).await };
    workers::run("chat", store.wakeups(Topic::Outbox), due, |chat| {
        serve(conversation.clone(), chat)
    })
    .await;
}

async fn serve(conversation: Arc<Conversation>, id: ChatId) -> Result<()> {
    let app = &*conversation.app;
    let chat = chats::get(&mut *app.store.read().await?, id).await?;
    let mut sender =
        Sender { app, line: conversation.line(&chat.channel)?, place: chat.place(), chat };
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
    async fn send_next(&mut self) -> Result<bool> {
        let store = &self.app.store;
        let mut wakeups = store.wakeups(Topic::Outbox);
        let mut db = store.read().await?;
        let queued = sending::next(&mut db, self.chat.id).await?;
        let card =
            if queued.is_none() { sending::next_card(&mut db, self.chat.id).await? } else { None };
        // Its language may have changed.
        self.chat = chats::get(&mut db, self.chat.id).await?;
        drop(db);
        match (queued, card) {
            (Some(queued), _) => self.send_notice(queued).await?,
            (None, Some(card)) => {
                match self.line.pacer.progress_at(&self.place).filter(|_| !card.is_urgent()) {
                    Some(at) => drop(timeout_at(at, wakeups.next()).await),
                    None => self.send_card(card, None).await?,
                }
            }
            (None, None) => return Ok(false),
        }
        Ok(true)
    }

    async fn send_notice(&self, mut queued: Queued) -> Result<()> {
        let store = &self.app.store;
        let mut about = match queued.notice {
            Notice::AskReason { job, .. }
            | Notice::Offer { job, .. }
            | Notice::Diff { job, .. }
            | Notice::Output(job) => Some(Subject::Job(job)),
            _ => None,
        };
        if let Notice::Card(id)
        | Notice::CardUnder { under: id, .. }
        | Notice::Attention { card: id, .. }
        | Notice::Offered { card: id, .. }
        | Notice::Picture { card: id, .. } = queued.notice
        {
            let card = sending::card(&mut *store.read().await?, id).await?;
            let Some(card) = card else { return self.pass_over(&queued).await };
            let is_first = matches!(queued.notice, Notice::Card(_));
            if card.is_behind() && (card.message_id.is_none() || !is_first) {
                return self.send_card(card, queued.reply_to.as_deref()).await;
            }
            (queued.reply_to, about) =
                (card.message_id.filter(|id| !id.is_empty()), Some(card.subject));
        }
        if let Notice::CardUnder { card, .. } = queued.notice {
            let card = sending::card(&mut *store.read().await?, card).await?;
            if let Some(card) = card.filter(|card| card.is_behind() && card.message_id.is_none()) {
                return self.send_card(card, queued.reply_to.as_deref()).await;
            }
        }
        let writer =
            Writer { app: self.app, line: self.line, chat: &self.chat, voice: self.voice() };
        // One that cannot be written must not block those behind it.
        let messages = writer
            .write(&queued.notice)
            .await
            .unwrap_or_else(|error| vec![writer.lines(&[refusal::explain(&error)])]);
        let parts: Vec<_> =
            messages.into_iter().flat_map(|message| self.line.channel.split(message)).collect();
        let has_threads = self.line.channel.capabilities().threads;
        for (index, part) in parts.iter().enumerate().skip(queued.parts_sent as usize) {
            let turn = queued.turn_id.filter(|_| index == 0);
            let draft = match turn {
                Some(turn) => turns::draft_id(&mut *store.read().await?, turn).await?,
                None => None,
            };
            self.line
                .pacer
                .turn(&self.place, if draft.is_some() { Call::Edit } else { Call::Send })
                .await;
            let delivery = Delivery {
                place: &self.place,
                key: &format!("n{}.{index}", queued.id),
                reply_to: queued.reply_to.as_deref().filter(|_| index == 0 || has_threads),
                only_for: queued.only_for.as_deref(),
            };
            let sent = self.put(delivery, draft, part).await?;

            let mut tx = store.write_quickly().await?;
            if let Some((id, subject)) = sent.as_ref().zip(about) {
                sending::mark_about(&mut tx, self.chat.id, id, subject).await?;
            }
            if let (Some(id), Some(turn), Notice::Draft(_)) = (&sent, turn, &queued.notice) {
                turns::set_draft_id(&mut tx, turn, id).await?;
            }
            sending::mark_sent(&mut tx, queued.id, index + 1 == parts.len()).await?;
            tx.commit().await?;
        }
        if parts.len() > queued.parts_sent as usize {
            return Ok(());
        }
        self.pass_over(&queued).await
    }

    async fn pass_over(&self, queued: &Queued) -> Result<()> {
        let mut tx = self.app.store.write_quickly().await?;
        sending::mark_sent(&mut tx, queued.id, true).await?;
        tx.commit().await
    }

    async fn send_card(&self, card: Card, reply_to: Option<&str>) -> Result<()> {
        let store = &self.app.store;
        // The wait comes first, so that what goes out is the job as it is then.
        self.line
            .pacer
            .turn(&self.place, if card.message_id.is_some() { Call::Edit } else { Call::Send })
            .await;
        let mut db = store.read().await?;
        let Some(mut card) = sending::card(&mut db, card.id).await? else { return Ok(()) };
        let message =
            cards::render(&mut db, card.subject, &self.chat, self.line, self.voice()).await?;
        drop(db);
        let delivery = Delivery {
            place: &self.place,
            // By content: a platform that took a newer card for a repeat would keep the stale one.
            key: &format!("c{}.{}", card.id, card.wanted_rev),
            reply_to,
            only_for: None,
        };
        // `run` must not confirm a plan whose card is still waiting its turn, and may come before the platform answers.
        let is_new_plan = card.message_id.is_none() && matches!(card.subject, Subject::Plan(_));
        let mark_out = async |is_out| {
            store.change(async |tx| sending::mark_out(tx, card.id, is_out).await).await
        };
        if is_new_plan {
            mark_out(true).await?;
        }
        let sent = self.put(delivery, card.message_id.clone(), &message).await;
        if is_new_plan && !matches!(sent, Ok(Some(_))) {
            mark_out(false).await?;
        }
        card.message_id = sent?.or(card.message_id);
        card.sent_rev = card.wanted_rev;
        let mut tx = store.write_quickly().await?;
        sending::mark_card(&mut tx, &card).await?;
        tx.commit().await
    }

    fn voice(&self) -> Voice {
        self.line.voice(self.chat.language.as_deref())
    }

    /// Edits the message `old`, or posts anew if there is none or it is gone. Returns its id.
    /// What the platform will never take, as when the bot was blocked, is set aside.
    async fn put(
        &self,
        delivery: Delivery<'_>,
        old: Option<String>,
        message: &Message,
    ) -> Result<Option<String>> {
        let channel = &self.line.channel;
        let outcome = match old {
            None => channel.send(delivery, message).await,
            Some(id) => match channel.edit(&self.place, &id, message).await {
                Err(SendError::MessageGone) => {
                    self.line.pacer.turn(&self.place, Call::Send).await;
                    channel.send(delivery, message).await
                }
                edited => edited.map(|()| id),
            },
        };
        let Err(error @ (SendError::Refused(_) | SendError::MessageGone | SendError::TooLarge)) =
            outcome
        else {
            return Ok(Some(outcome?));
        };
        tracing::warn!(
            "{}: chat {} refused a message, which is set aside: {error}",
            self.chat.channel,
            self.place.chat
        );
        let mut tx = self.app.store.write_quickly().await?;
        sending::set_aside(&mut tx, self.chat.id, &error.to_string(), &message.text()).await?;
        tx.commit().await.map(|()| None)
    }
}
