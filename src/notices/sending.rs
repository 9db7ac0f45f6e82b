//! The sender's side of the outbox: what is due, and what has gone.

use anyhow::Result;
use sqlx::types::Json;

use super::Notice;
use crate::clock;
use crate::ids::{CardId, ChatId, Subject};
use crate::store::{Db, Tx};

const SET_ASIDE_FOR: i64 = 7 * clock::DAY;

#[derive(Debug, sqlx::FromRow)]
pub struct Queued {
    pub id: i64,
    #[sqlx(json)]
    pub notice: Notice,
    pub reply_to: Option<String>,
    pub only_for: Option<String>,
    pub turn_id: Option<i64>,
    pub parts_sent: u32,
}

#[derive(Debug, sqlx::FromRow)]
pub struct Card {
    pub id: CardId,
    #[sqlx(try_from = "String")]
    pub subject: Subject,
    pub message_id: Option<String>,
    pub wanted_rev: i64,
    pub sent_rev: i64,
    urgent_rev: i64,
}

impl Card {
    pub fn is_behind(&self) -> bool {
        self.wanted_rev > self.sent_rev
    }

    pub fn is_urgent(&self) -> bool {
        self.urgent_rev > self.sent_rev || self.message_id.is_none()
    }
}

/// The chats on these channels that have something to be sent.
pub async fn chats_due(db: &mut Db, channels: &[&str]) -> Result<Vec<ChatId>> {
    let query = sqlx::query_scalar(
        "SELECT id FROM chats
         WHERE id IN (SELECT chat_id FROM outbox UNION SELECT chat_id FROM cards WHERE wanted_rev > sent_rev)
           AND +channel IN (SELECT value FROM json_each(?))",
    );
    Ok(query.bind(Json(channels)).fetch_all(db).await?)
}

pub async fn next(db: &mut Db, chat: ChatId) -> Result<Option<Queued>> {
    Ok(sqlx::query_as("SELECT * FROM outbox WHERE chat_id = ? ORDER BY id LIMIT 1")
        .bind(chat)
        .fetch_optional(db)
        .await?)
}

/// The card that most needs sending: an urgent one, else the one that has fallen furthest behind.
pub async fn next_card(db: &mut Db, chat: ChatId) -> Result<Option<Card>> {
    let query = sqlx::query_as(
        "SELECT * FROM cards INDEXED BY cards_behind WHERE chat_id = ? AND wanted_rev > sent_rev
         ORDER BY iif(urgent_rev > sent_rev OR message_id IS NULL, -1e9, sent_rev - wanted_rev), id LIMIT 1",
    );
    Ok(query.bind(chat).fetch_optional(db).await?)
}

/// `None` once its project has been deleted.
pub async fn card(db: &mut Db, id: CardId) -> Result<Option<Card>> {
    Ok(sqlx::query_as("SELECT * FROM cards WHERE id = ?").bind(id).fetch_optional(db).await?)
}

pub async fn backlog(db: &mut Db, chat: ChatId) -> Result<u32> {
    Ok(sqlx::query_scalar("SELECT count(*) FROM outbox WHERE chat_id = ?")
        .bind(chat)
        .fetch_one(db)
        .await?)
}

/// One more part of the notice has gone.
pub async fn mark_sent(tx: &mut Tx, id: i64, was_last: bool) -> Result<()> {
    let sql = if was_last {
        "DELETE FROM outbox WHERE id = ?"
    } else {
        "UPDATE outbox SET parts_sent = parts_sent + 1 WHERE id = ?"
    };
    sqlx::query(sql).bind(id).execute(tx.db()).await?;
    Ok(())
}

/// Stores `card`'s `message_id` and `sent_rev`.
pub async fn mark_card(tx: &mut Tx, card: &Card) -> Result<()> {
    let update = sqlx::query("UPDATE cards SET message_id = ?, sent_rev = ? WHERE id = ?");
    update.bind(&card.message_id).bind(card.sent_rev).bind(card.id).execute(tx.db()).await?;
    Ok(())
}

pub async fn mark_out(tx: &mut Tx, card: CardId, is_out: bool) -> Result<()> {
    sqlx::query("UPDATE cards SET is_out = ? WHERE id = ?")
        .bind(is_out)
        .bind(card)
        .execute(tx.db())
        .await?;
    Ok(())
}

pub async fn is_out(db: &mut Db, subject: Subject) -> Result<bool> {
    Ok(sqlx::query("SELECT 1 FROM cards WHERE subject = ? AND is_out")
        .bind(subject.to_string())
        .fetch_optional(db)
        .await?
        .is_some())
}

pub async fn mark_about(
    tx: &mut Tx,
    chat: ChatId,
    message_id: &str,
    subject: Subject,
) -> Result<()> {
    sqlx::query("INSERT OR REPLACE INTO sent_about VALUES (?, ?, ?)")
        .bind(chat)
        .bind(message_id)
        .bind(subject.to_string())
        .execute(tx.db())
        .await?;
    Ok(())
}

/// Keeps, for a week, a message that its platform will never take.
pub async fn set_aside(tx: &mut Tx, chat: ChatId, cause: &str, text: &str) -> Result<()> {
    let keep = sqlx::query(
        "INSERT INTO set_aside VALUES (?1, ?2, ?3, ?4); DELETE FROM set_aside WHERE at < ?2 - ?5",
    );
    keep.bind(chat)
        .bind(clock::now())
        .bind(cause)
        .bind(text)
        .bind(SET_ASIDE_FOR)
        .execute(tx.db())
        .await?;
    Ok(())
}

/// By channel, chat and cause: how many.
pub async fn set_aside_lately(db: &mut Db) -> Result<Vec<(String, String, String, i64)>> {
    let query = sqlx::query_as(
        "SELECT channel, chat, cause, count(*) FROM set_aside JOIN chats ON id = chat_id WHERE at > ? GROUP BY 1, 2, 3 ORDER BY 4 DESC LIMIT 5",
    );
    Ok(query.bind(clock::now() - SET_ASIDE_FOR).fetch_all(db).await?)
}
