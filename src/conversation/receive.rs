//! Finds out who sent an event and where its answer goes, and passes it on.

use std::panic::AssertUnwindSafe;

use anyhow::{Result, anyhow};
use channels::{Addressed, Event, EventKind, PressReply};
use futures_util::FutureExt;

use super::Line;
use super::grammar::{self, Command, Meaning};
use crate::admissions;
use crate::app::App;
use crate::chats::{self, Chat};
use crate::notices::{self, Origin};
use crate::people::{Actor, accounts};
use crate::refusal::{self, RefusalKind};
use crate::sign_in::SignUp;
use crate::store::Tx;
use crate::text::{Text, Voice};

/// A stranger who floods a chat gets no more replies while this many wait.
const MOST_REPLIES_TO_STRANGERS: u32 = 5;
const MOST_WRONG_CODES: u32 = 5;

/// One event from a paired person.
pub struct Exchange<'a> {
    pub app: &'a App,
    pub line: &'a Line,
    pub event: &'a Event,
    pub chat: &'a Chat,
    pub origin: &'a Origin,
    pub actor: Actor,
}

impl Exchange<'_> {
    /// For what the sender alone sees.
    pub fn own_voice(&self) -> Voice {
        own_voice(self.line, self.chat, Some(&self.actor))
    }
}

fn own_voice(line: &Line, chat: &Chat, actor: Option<&Actor>) -> Voice {
    line.voice(actor.and_then(|actor| actor.user.language.as_deref()).or(chat.language.as_deref()))
}

/// The message that answers go under.
fn answered(event: &Event, has_threads: bool) -> Option<String> {
    match (&event.kind, event.place.direct, has_threads) {
        // Quoting tells a group who is being answered. With threads it would hide the answer in one.
        (EventKind::Said(said), false, false) => said.id.clone(),
        (EventKind::Said(said), true, true) => said.id.clone().filter(|_| said.reply_to.is_some()),
        (EventKind::Pressed { message, .. } | EventKind::Filled { message, .. }, ..) => {
            Some(message.clone()).filter(|id| !id.is_empty())
        }
        (EventKind::Said(_) | EventKind::Moved { .. }, ..) => None,
    }
}

/// A refusal, or a fault of ours, undoes this event alone and is told to its sender.
pub async fn receive(tx: &mut Tx, app: &App, line: &Line, event: &Event) -> Result<PressReply> {
    let is_message = matches!(&event.kind, EventKind::Said(said) if said.id.is_some());
    let known = accounts::identify(tx.db(), line.channel.name(), &event.sender).await?;
    let chat =
        chats::hear(tx, line.channel.name(), &event.place, known.as_ref(), is_message).await?;
    let origin =
        Origin { chat: chat.id, message: answered(event, line.channel.capabilities().threads) };
    let voice = own_voice(line, &chat, known.as_ref());
    let guarded = async |tx: &mut Tx| {
        let handled = AssertUnwindSafe(handle(tx, app, line, event, (&chat, &origin), known))
            .catch_unwind()
            .await;
        handled.unwrap_or_else(|_| Err(anyhow!("handling a chat event panicked")))
    };
    let error = match tx.attempt(guarded).await? {
        Ok(reply) => return Ok(reply),
        Err(error) => error,
    };
    let text = refusal::explain(&error);
    match (&event.kind, refusal::kind_of(&error)) {
        (EventKind::Pressed { .. }, _) => return Ok(PressReply::Tell(text.plain(voice))),
        // Someone who may not act is only talking with their colleagues.
        (
            EventKind::Said(said),
            Some(RefusalKind::Unauthenticated | RefusalKind::Denied | RefusalKind::NotFound),
        ) if said.addressed == Addressed::No => {}
        (_, Some(RefusalKind::Unauthenticated | RefusalKind::Throttled)) => {
            turn_away(tx, app, event, &chat, &origin, text).await?
        }
        _ => notices::reply_to_one(tx, &origin, Some(&event.sender.id), text.into()).await?,
    }
    Ok(PressReply::Quiet)
}

async fn turn_away(
    tx: &mut Tx,
    app: &App,
    event: &Event,
    chat: &Chat,
    origin: &Origin,
    text: Text,
) -> Result<()> {
    let is_asked = text.key() == "pair-first"
        && app.config.sign_in.sign_up == SignUp::Invitation
        && admissions::ask(tx, chat, &event.sender).await?;
    if notices::sending::backlog(tx.db(), chat.id).await? < MOST_REPLIES_TO_STRANGERS {
        notices::reply_to_one(
            tx,
            origin,
            Some(&event.sender.id),
            if is_asked { text!("pair-asked") } else { text }.into(),
        )
        .await?;
    }
    Ok(())
}

async fn handle(
    tx: &mut Tx,
    app: &App,
    line: &Line,
    event: &Event,
    (chat, origin): (&Chat, &Origin),
    known: Option<Actor>,
) -> Result<PressReply> {
    let actor = match (&event.kind, known) {
        (EventKind::Moved { to }, _) => {
            return chats::moved(tx, chat, to).await.map(|()| PressReply::Quiet);
        }
        (EventKind::Said(said), _)
            if let Meaning::Command(Command::Pair(Some(code))) = grammar::read(said) =>
        {
            let account = format!("{}:{}", chat.channel, event.sender.id);
            app.throttle.attempt(&account, MOST_WRONG_CODES)?;
            let actor = accounts::pair(tx, &chat.channel, &event.sender, code).await?;
            app.throttle.forgive(&account);
            admissions::withdraw(tx, &actor, &event.sender).await?;
            chats::hear(tx, &chat.channel, &event.place, Some(&actor), false).await?;
            actor
        }
        (_, Some(actor)) => actor,
        (_, None) => refuse!(Unauthenticated, "pair-first"),
    };
    let exchange = Exchange { app, line, event, chat, origin, actor };
    match &event.kind {
        EventKind::Said(said) => exchange.hear(tx, said).await.map(|()| PressReply::Quiet),
        EventKind::Pressed { button, .. } => exchange.press(tx, button, None).await,
        EventKind::Filled { button, text, .. } => exchange.press(tx, button, Some(text)).await,
        EventKind::Moved { .. } => Ok(PressReply::Quiet),
    }
}
