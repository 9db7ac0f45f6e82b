//! The web chat, as one more channel. Being its own platform, it also keeps the messages.
//!
//! Each user has one direct chat, whose id is theirs.

use anyhow::Result;
use async_trait::async_trait;
use channels::{
    Addressed, Capabilities, Channel, CommandHint, Delivery, Event, EventKind, File, Inbox,
    Message, Person, Place, PressReply, Rates, Said, SendError, TextLimit, Unit,
};
use sqlx::types::Json;
use tokio::sync::broadcast;

use crate::conversation::Intake;
use crate::people::User;
use crate::store::{Db, Store, Topic, Tx};

pub const CHANNEL: &str = "web";
/// Starts the key of a message that the user wrote.
const OWN: &str = "own:";
const MOST_SHOWN: u32 = 200;

pub struct WebChat {
    store: Store,
    intake: Intake,
    /// Signs that are not kept, with the chat that each is for.
    signs: broadcast::Sender<(String, Sign)>,
}

#[derive(Clone)]
pub enum Sign {
    Typing,
    /// The answer to a press.
    Told(String),
}

#[derive(sqlx::FromRow)]
pub struct Stored {
    pub id: i64,
    pub rev: i64,
    /// The user wrote it.
    pub own: bool,
    #[sqlx(json)]
    pub message: Message,
    /// The id of the message that it answers.
    pub answers: Option<i64>,
    pub file_name: Option<String>,
}

pub fn person(user: &User) -> Person {
    Person { id: user.id.to_string(), name: user.name.clone() }
}

impl WebChat {
    pub fn new(store: Store) -> Self {
        Self {
            intake: Intake::new(store.clone(), CHANNEL),
            store,
            signs: broadcast::Sender::new(64),
        }
    }

    pub fn signs(&self) -> broadcast::Receiver<(String, Sign)> {
        self.signs.subscribe()
    }

    /// `key` comes from the browser, so that sending again after a lost answer changes nothing.
    pub async fn say(&self, user: &User, key: &str, typed: &str) -> Result<()> {
        let typed = typed.replace("\r\n", "\n");
        let (addressed, text) = Addressed::in_direct_chat(&typed);
        let mut tx = self.store.write().await?;
        let shown = Message::plain(&typed);
        let id = format!("{OWN}{key}");
        keep(&mut tx, &user.id.to_string(), &id, None, &shown).await?;
        let said = Said { id: Some(id), addressed, ..Said::command(text) };
        self.intake.add(&mut tx, &[event(user, key, EventKind::Said(said))]).await?;
        tx.commit().await
    }

    pub async fn press(&self, user: &User, key: &str, button: String) -> Result<()> {
        let kind =
            EventKind::Pressed { button, message: String::new(), token: user.id.to_string() };
        Ok(self.intake.store(vec![event(user, key, kind)]).await?)
    }

    /// The latest messages that changed after `rev`, oldest first.
    pub async fn since(&self, db: &mut Db, user: &User, rev: i64) -> Result<Vec<Stored>> {
        let query = sqlx::query_as(
            "SELECT *, (SELECT id FROM web_messages WHERE chat = ?1 AND key = latest.reply_to) AS answers
             FROM (SELECT id, rev, own, message, reply_to, file_name FROM web_messages
                   WHERE chat = ?1 AND rev > ?2 ORDER BY rev DESC LIMIT ?3) AS latest
             ORDER BY rev",
        );
        Ok(query.bind(user.id.to_string()).bind(rev).bind(MOST_SHOWN).fetch_all(db).await?)
    }

    pub async fn file(&self, user: &User, id: i64) -> Result<Option<File>> {
        let query = sqlx::query_as(
            "SELECT file_name, file FROM web_messages WHERE id = ? AND chat = ? AND file IS NOT NULL",
        );
        let found = query
            .bind(id)
            .bind(user.id.to_string())
            .fetch_optional(&mut *self.store.read().await?)
            .await?;
        Ok(found.map(|(name, content)| File { name, content }))
    }
}

fn event(user: &User, key: &str, kind: EventKind) -> Event {
    let place = Place { chat: user.id.to_string(), thread: None, direct: true };
    Event { key: format!("{}:{key}", user.id), place, sender: person(user), kind }
}

async fn keep(
    tx: &mut Tx,
    chat: &str,
    key: &str,
    reply_to: Option<&str>,
    message: &Message,
) -> Result<()> {
    sqlx::query(
        "INSERT INTO web_messages (chat, rev, key, own, message, file_name, file, reply_to)
         VALUES (?1, (SELECT coalesce(max(rev), 0) + 1 FROM web_messages WHERE chat = ?1), ?2, ?3, ?4, ?5, ?6, ?7)
         ON CONFLICT DO UPDATE SET rev = excluded.rev, message = excluded.message",
    )
    .bind(chat)
    .bind(key)
    .bind(key.starts_with(OWN))
    .bind(Json(Message { blocks: message.blocks.clone(), buttons: message.buttons.clone(), ..Message::default() }))
    .bind(message.file.as_ref().map(|file| &file.name))
    .bind(message.file.as_ref().map(|file| &file.content)).bind(reply_to)
    .execute(tx.db())
    .await?;
    tx.wake(Topic::WebChat);
    Ok(())
}

#[async_trait]
impl Channel for WebChat {
    fn name(&self) -> &'static str {
        CHANNEL
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            max_text: TextLimit { max: 100_000, unit: Unit::Bytes },
            command_prefix: "/",
            buttons: true,
            dialogs: false,
            threads: false,
            rates: Rates::UNLIMITED,
        }
    }

    /// The page's handlers bring the events in, through [`WebChat::say`] and [`WebChat::press`].
    async fn listen(&self, _: std::sync::Arc<dyn Inbox>, _: &[CommandHint]) {}

    /// A message's id is its key, so sending it twice only rewrites it.
    async fn send(&self, delivery: Delivery<'_>, message: &Message) -> Result<String, SendError> {
        let Delivery { place, key, reply_to, .. } = delivery;
        let written = async {
            let mut tx = self.store.write_quickly().await?;
            keep(&mut tx, &place.chat, key, reply_to, message).await?;
            tx.commit().await
        };
        written.await.map_err(|error| SendError::Transient(format!("{error:#}")))?;
        Ok(key.to_owned())
    }

    async fn edit(&self, place: &Place, id: &str, message: &Message) -> Result<(), SendError> {
        self.send(Delivery { place, key: id, reply_to: None, only_for: None }, message)
            .await
            .map(drop)
    }

    async fn answer_press(&self, token: &str, reply: PressReply) -> Result<(), SendError> {
        if let PressReply::Tell(text) = reply {
            let _ = self.signs.send((token.to_owned(), Sign::Told(text)));
        }
        Ok(())
    }

    async fn typing(&self, place: &Place, _: Option<&str>) -> Result<(), SendError> {
        let _ = self.signs.send((place.chat.clone(), Sign::Typing));
        Ok(())
    }
}
