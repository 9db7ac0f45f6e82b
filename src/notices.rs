//! The outbox: typed notices and cards that wait to be shown in a chat.
//!
//! Subjects write here, in the transaction that made the news. Only `conversation` turns it into words.
//! A card is rendered when it is sent, so a burst of changes is one edit.

use anyhow::Result;
use channels::Person;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::ids::{CardId, ChatId, DecisionId, JobId, PlanId, Subject, UserId};
use crate::store::{Db, Topic, Tx};
use crate::text::Text;
use crate::workflow::CommitId;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Lines(Vec<Text>),
    /// A model's Markdown.
    Answer(String),
    /// Posts a card for the first time, in its turn among the messages.
    Card(CardId),
    /// Edits notify nobody, so a question also gets a short reply under its card.
    Attention {
        card: CardId,
        decision: DecisionId,
    },
    AskReason {
        person: Person,
        job: JobId,
    },
    Diff {
        job: JobId,
        base: CommitId,
        head: CommitId,
    },
    /// All that a job's card shows only the end of.
    Output(JobId),
    WholePlan(PlanId),
}

impl From<Text> for Notice {
    fn from(text: Text) -> Self {
        Self::Lines(vec![text])
    }
}

/// Where a request came from, and so where its answer goes.
#[derive(Clone, Debug)]
pub struct Origin {
    pub chat: ChatId,
    pub message: Option<String>,
}

#[derive(Debug, sqlx::FromRow)]
pub struct Queued {
    pub id: i64,
    #[sqlx(json)]
    pub notice: Notice,
    pub reply_to: Option<String>,
    pub only_for: Option<String>,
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

/// Progress may wait for a quiet moment, so that it never uses up the rate that an approval needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum News {
    Progress,
    Urgent,
}

pub async fn reply(tx: &mut Tx, origin: &Origin, notice: impl Into<Notice>) -> Result<()> {
    reply_to_one(tx, origin, None, notice.into()).await
}

/// Where the platform can, only the person with the id `only_for` sees it.
pub async fn reply_to_one(
    tx: &mut Tx,
    origin: &Origin,
    only_for: Option<&str>,
    notice: Notice,
) -> Result<()> {
    let insert =
        sqlx::query("INSERT INTO outbox (chat_id, notice, reply_to, only_for) VALUES (?, ?, ?, ?)");
    insert
        .bind(origin.chat)
        .bind(Json(notice))
        .bind(&origin.message)
        .bind(only_for)
        .execute(tx.db())
        .await?;
    tx.wake(Topic::Outbox);
    Ok(())
}

/// Posts a new copy of `subject`'s card.
pub async fn show(tx: &mut Tx, origin: &Origin, to: UserId, subject: Subject) -> Result<()> {
    let insert = sqlx::query_scalar(
        "INSERT INTO cards (chat_id, subject, shown_to) VALUES (?, ?, ?) RETURNING id",
    );
    let card =
        insert.bind(origin.chat).bind(subject.to_string()).bind(to).fetch_one(tx.db()).await?;
    reply(tx, origin, Notice::Card(card)).await
}

/// Brings every copy of a card up to date. A job's also goes to each chat that follows `project`.
pub async fn touch(tx: &mut Tx, subject: Subject, project: &str, news: News) -> Result<()> {
    let touched = sqlx::query(
        "UPDATE cards SET wanted_rev = wanted_rev + 1, urgent_rev = iif(?3, wanted_rev + 1, urgent_rev)
         WHERE subject = ?1 AND (EXISTS (SELECT 1 FROM access WHERE user_id = shown_to AND project = ?2)
                                 OR NOT (SELECT direct FROM chats WHERE id = chat_id))",
    );
    let mut count = touched
        .bind(subject.to_string())
        .bind(project)
        .bind(news == News::Urgent)
        .execute(tx.db())
        .await?
        .rows_affected();
    if let Subject::Job(_) = subject {
        let followers = sqlx::query(
            "INSERT INTO cards (chat_id, subject, shown_to)
             SELECT id, ?1, used_by FROM chats JOIN access ON user_id = used_by AND access.project = chats.project
             WHERE chats.project = ?2 AND id NOT IN (SELECT chat_id FROM cards WHERE subject = ?1)",
        );
        count += followers
            .bind(subject.to_string())
            .bind(project)
            .execute(tx.db())
            .await?
            .rows_affected();
    }
    if count > 0 {
        tx.wake(Topic::Outbox);
    }
    Ok(())
}

/// Replies under the newest copy in each chat. Call it after [`touch`].
pub async fn call_attention(tx: &mut Tx, subject: Subject, decision: DecisionId) -> Result<()> {
    let copies = sqlx::query_as(
        "SELECT chat_id, max(id) FROM cards WHERE subject = ? AND wanted_rev > sent_rev GROUP BY chat_id",
    );
    for (chat, card) in copies.bind(subject.to_string()).fetch_all(tx.db()).await? {
        reply(tx, &Origin { chat, message: None }, Notice::Attention { card, decision }).await?;
    }
    Ok(())
}

/// What the card that is the message `message_id` is about.
pub async fn subject_of(db: &mut Db, chat: ChatId, message_id: &str) -> Result<Option<Subject>> {
    let query =
        sqlx::query_as::<_, Card>("SELECT * FROM cards WHERE chat_id = ? AND message_id = ?");
    Ok(query.bind(chat).bind(message_id).fetch_optional(db).await?.map(|card| card.subject))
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

pub async fn card(db: &mut Db, id: CardId) -> Result<Card> {
    Ok(sqlx::query_as("SELECT * FROM cards WHERE id = ?").bind(id).fetch_one(db).await?)
}

pub async fn backlog(db: &mut Db, chat: ChatId) -> Result<u32> {
    Ok(sqlx::query_scalar("SELECT count(*) FROM outbox WHERE chat_id = ?")
        .bind(chat)
        .fetch_one(db)
        .await?)
}

pub async fn mark_part_sent(tx: &mut Tx, id: i64) -> Result<()> {
    sqlx::query("UPDATE outbox SET parts_sent = parts_sent + 1 WHERE id = ?")
        .bind(id)
        .execute(tx.db())
        .await?;
    Ok(())
}

pub async fn remove(tx: &mut Tx, id: i64) -> Result<()> {
    sqlx::query("DELETE FROM outbox WHERE id = ?").bind(id).execute(tx.db()).await?;
    Ok(())
}

/// Stores `card`'s `message_id` and `sent_rev`.
pub async fn mark_card(tx: &mut Tx, card: &Card) -> Result<()> {
    let update = sqlx::query("UPDATE cards SET message_id = ?, sent_rev = ? WHERE id = ?");
    update.bind(&card.message_id).bind(card.sent_rev).bind(card.id).execute(tx.db()).await?;
    Ok(())
}
